"""Inputs at URLs, which fsspec opens."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO
from urllib.parse import urlsplit

from enuf.base.errors import DataError, EnufError, import_extra

if TYPE_CHECKING:
    LocalPath = Path
else:
    LocalPath = type(Path())  # Path itself cannot be a base class before Python 3.12

_SCHEME = re.compile(r"(^|::)([a-z][a-z0-9+]+):/+")
_URL = re.compile(r"([a-z]+::)*[a-z][a-z0-9+]+:/")
_WEB = ("http://", "https://")
_VALIDATORS = ("ETag", "Content-MD5", "Digest", "Last-Modified")
_SILENT_SECONDS = 120


class Url(LocalPath):
    """A path that keeps a URL's spelling. Its name and suffix are those of the file it leads to."""

    spelling = ""

    def __str__(self) -> str:
        return self.spelling or super().__str__()

    def __fspath__(self) -> str:
        return str(Path(*self.parts))  # a signed URL is too long for the system to look up


def as_path(path: str | os.PathLike[str]) -> Path:
    """Like Path, which would drop a URL's slashes and take its query for part of its name."""
    if not (url := url_of(path)):
        return Path(path)
    file = _innermost(url)
    found = Url(re.split("[?#]", file)[0] if file.startswith(_WEB) else file)
    found.spelling = url
    return found


def _innermost(url: str) -> str:
    """The link that names the file, in a chain such as simplecache::zip://a.txt::s3://b/c.zip."""
    return next(link for link in url.split("::") if "://" in link)


def url_of(path: str | os.PathLike[str]) -> str | None:
    """The URL that a path stands for, if any. A plain Path has lost the second slash of s3://."""
    if not _URL.match(text := str(path)) or os.path.exists(text):  # noqa: PTH110
        return None
    return text if "://" in text else _SCHEME.sub(r"\1\2://", text).replace("file://", "file:///")


@contextmanager
def reaching(url: str) -> Iterator[None]:
    """A store's faults as one line. Each driver has error classes of its own."""
    try:
        yield
    except (EnufError, MemoryError):
        raise
    except Exception as error:
        cause: Any = error.__cause__ if isinstance(error, FileNotFoundError) else None
        cause = cause or error  # fsspec calls whatever goes wrong with a web server "not found"
        if isinstance(cause, FileNotFoundError):
            problem = "no such file or directory"
        elif status := getattr(cause, "status", None):
            problem = f"the server answered {status} {cause.message}"
        elif "range requests" in str(cause):  # which a zip archive needs
            problem = "the server cannot send part of a file; put simplecache:: before http"
        else:
            problem = str(cause).partition("\n")[0] or type(cause).__name__
        raise DataError(f"{url}: {problem}") from None


def open_store(url: str) -> tuple[Any, str]:
    """The fsspec file system of a URL, and the path in it."""
    options = {}
    for protocol in re.findall(r"(?:^|::)(https?)://", url):
        # By default, aiohttp gives up on any download after five minutes.
        limits = import_extra("aiohttp", "cluster").ClientTimeout
        timeout = limits(sock_connect=_SILENT_SECONDS, sock_read=_SILENT_SECONDS)
        options[protocol] = {"client_kwargs": {"timeout": timeout}}
    with reaching(url):
        store, inside = import_extra("fsspec.core", "cluster").url_to_fs(url, **options)
        store.invalidate_cache()  # others write there too
    return store, inside


def open_url(url: str) -> BinaryIO:
    store, inside = open_store(url)
    with reaching(url):
        if not url.startswith(_WEB):
            return io.BufferedReader(_Download(url, store, store.open(inside, "rb")))
        about = store.info(inside)
        if about.get("mimetype") == "text/html" and urlsplit(about["url"]).path[-1:] in "/":
            raise DataError(f"{url}: a web page that lists a folder; give each file's own URL")
        # One request for the whole file, since not every server can send a part.
        return io.BufferedReader(_Download(url, store, store.open(inside, "rb", block_size=0)))


class _Download(io.RawIOBase):
    """A remote file whose faults are its store's, and not taken for damaged data."""

    def __init__(self, url: str, store: Any, file: Any) -> None:
        self._url, self._store = url, store  # an archive closes when its store is collected
        self._file = file

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with reaching(self._url):
            data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def close(self) -> None:
        self._file.close()
        super().close()


def files_at(url: str) -> list[Path]:
    """The files under a folder, in name order and without hidden ones; or else the URL itself."""
    if _innermost(url).startswith(_WEB):
        return [as_path(url)]
    store, inside = open_store(url)
    with reaching(url):
        found = [] if store.isfile(inside) else store.find(inside)
    names = sorted(name.removeprefix(inside).lstrip("/") for name in found)
    caches, folder, archive = url.partition(_innermost(url))
    folder += "" if folder.endswith("/") else "/"
    shown = (name for name in names if not re.search(r"(^|/)(\.|__MACOSX)", name))
    return [as_path(f"{caches}{folder}{name}{archive}") for name in shown] or [as_path(url)]


def version_of(url: str) -> object | None:
    """What changes when the file does, or None if its store does not say."""
    outermost = url.split("::")[-1]  # an archive's members change only with the archive
    store, inside = open_store(outermost)
    with reaching(url):
        if not outermost.startswith(_WEB):
            return url, store.ukey(inside)
        about = store.info(inside)  # for the web, `ukey` supposes that no file ever changes
    validators = [about[name] for name in _VALIDATORS if name in about]
    return (url, about["size"], validators) if validators else None
