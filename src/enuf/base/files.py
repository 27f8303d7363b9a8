"""Opening files: compressed or not, with clear errors, and written whole or not at all."""

import io
import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO, Literal, cast

from enuf.base.errors import DataError, EnufError, UsageError, import_extra

PathName = str | os.PathLike[str]

STANDARD_STREAM = "-"
COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")
_SCHEME = re.compile(r"(^|::)([a-z][a-z0-9+]+):/+")


def url_of(path: PathName) -> str | None:
    """The URL that a path stands for, if any. A Path has lost the second slash of s3://."""
    if not _SCHEME.match(str(path)) or Path(path).exists():
        return None
    return _SCHEME.sub(r"\1\2://", str(path)).replace("file://", "file:///")


def open_store(url: str) -> tuple[Any, str]:
    """The fsspec file system of a URL, and the path in it."""
    try:
        return import_extra("fsspec.core", "cluster").url_to_fs(url)  # type: ignore[no-any-return]
    except UsageError:
        raise
    except (ImportError, ValueError) as error:
        raise DataError(f"{url}: {error}") from None


def display_name(path: PathName) -> str:
    """A name that can be written as UTF-8, whatever bytes the file's own name has."""
    name = "standard input" if str(path) == STANDARD_STREAM else url_of(path) or str(path)
    return name.encode(errors="backslashreplace").decode()


def format_suffix(path: PathName) -> str:
    """The extension in lower case, under any compression: ".csv" for "A.CSV.gz"."""
    name = Path(Path(path).name.lower())
    return (name.with_suffix("") if name.suffix in COMPRESSIONS else name).suffix


@contextmanager
def open_input(path: PathName) -> Iterator[BinaryIO]:
    """The decompressed bytes of a file, or of standard input for "-"."""
    from xopen import xopen

    with ExitStack() as stack:
        with _reading(path):
            piped = str(path) == STANDARD_STREAM
            raw = sys.stdin.buffer if piped else stack.enter_context(_open_raw(path))
            stream = stack.enter_context(xopen(raw, "rb", threads=0))
        yield cast(BinaryIO, _Checked(stream, path))


class _Checked:
    """A stream whose faults are one line. Each decompressor has error classes of its own."""

    def __init__(self, stream: Any, path: PathName) -> None:
        self.read, self.read1 = map(_reading(path), (stream.read, stream.read1))


@contextmanager
def _reading(path: PathName) -> Iterator[None]:
    try:
        yield
    except (EnufError, MemoryError):
        raise
    except Exception as error:
        cause = getattr(error, "strerror", None) or ""
        cause = cause.lower() or f"damaged compressed data ({error})"
        raise DataError(f"{display_name(path)}: {cause}") from None


def _open_raw(path: PathName) -> BinaryIO:
    if not (url := url_of(path)):
        return Path(path).open("rb")
    store, inside = open_store(url)
    try:
        return io.BufferedReader(store.open(inside, "rb"))
    except FileNotFoundError:
        raise DataError(f"{url}: no such file or directory") from None


def find_files(path: PathName) -> list[Path]:
    """A file itself, or the files under a folder in name order, hidden ones left out."""
    if url := url_of(path):
        store, inside = open_store(url)
        if store.isfile(inside):
            return [Path(path)]
        names = [name.removeprefix(inside).lstrip("/") for name in store.find(inside)]
        return sorted(Path(path, n) for n in names if "/." not in f"/{n}") or [Path(path)]
    if str(path) == STANDARD_STREAM or not Path(path).is_dir():
        return [Path(path)]

    def refuse(error: OSError) -> None:
        raise DataError(f"{error.filename}: {str(error.strerror).lower()}")

    found, visited = [], {Path(path).resolve()}
    for folder, folders, names in os.walk(path, onerror=refuse, followlinks=True):
        shown = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        folders.clear()
        for name in shown:  # a link can lead to a folder a second time, or above itself
            real = Path(folder, name).resolve()
            if real not in visited and real not in Path(folder).resolve().parents:
                visited.add(real)
                folders.append(name)
        files = (Path(folder, name) for name in names if not name.startswith("."))
        found += [file for file in files if not _is_stream(file)]  # a pipe would wait for ever
    if not found:
        raise DataError(f"{path}: the folder holds no files")
    return sorted(found)


def files_of(given: Any) -> list[Path]:
    """The files that an input stands for. Text in memory has none, and an iterator is not read."""
    if isinstance(given, str | os.PathLike):
        return find_files(given)
    if isinstance(given, list | tuple) and all(isinstance(item, os.PathLike) for item in given):
        return [file for path in given for file in find_files(path)]
    return []


def check_output(path: PathName, inputs: Iterable[object] = ()) -> None:
    """Refuse, before any work, an output that cannot be written or that is one of the inputs."""
    target = Path(path)
    files = (file for given in inputs for file in files_of(given) if file.exists())
    if target.exists() and any(map(target.samefile, files)):
        raise UsageError(f"{path}: the output is also an input; choose another name")
    with _writing(path):
        if target.is_dir():
            raise DataError(f"{path}: cannot write: it is a folder")
        if target.exists() and not os.access(target, os.W_OK):
            raise DataError(f"{path}: cannot write: permission denied")
        if not _is_stream(target):
            trial = _scratch_beside(target.resolve())
            trial.touch()
            trial.unlink()


@contextmanager
def open_output(path: PathName) -> Iterator[BinaryIO]:
    """Write a file, compressed if its name says so. It takes its name only when it is whole."""
    suffix = Path(path).suffix.lower()
    with _writing(path), _replacing(Path(path)) as file:
        if suffix not in COMPRESSIONS:
            yield file
            return
        from xopen import xopen

        compression = cast(Literal["gz", "bz2", "xz", "zst"], suffix[1:])
        with xopen(file, "wb", format=compression, threads=0) as compressed:
            yield compressed


@contextmanager
def _replacing(target: Path) -> Iterator[io.BufferedWriter]:
    if _is_stream(target):
        with target.open("wb") as file:
            yield file
        return
    target = target.resolve()
    scratch = _scratch_beside(target)
    try:
        with scratch.open("xb") as file:
            if target.exists():
                shutil.copymode(target, scratch)
            yield file
            if target.exists():  # a power cut must not lose both the old file and the new
                file.flush()
                os.fsync(file.fileno())
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def _writing(path: PathName) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise DataError(f"{path}: cannot write: {str(error.strerror or error).lower()}") from None


def _is_stream(target: Path) -> bool:
    return target.exists() and not target.is_file()


def _scratch_beside(target: Path) -> Path:
    return target.with_name(f".enuf-{secrets.token_hex(6)}.partial")
