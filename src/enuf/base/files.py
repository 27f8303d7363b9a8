"""Opening files: compressed or not, with clear errors, and written whole or not at all."""

import bz2
import io
import lzma
import os
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import Any, BinaryIO, Literal, cast

from enuf.base.errors import DataError, EnufError, UsageError
from enuf.base.members import Members
from enuf.base.streams import descriptor_of, standard_output
from enuf.base.urls import as_path, files_at, open_url, url_of

PathName = str | os.PathLike[str]

STANDARD_STREAM = "-"
COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")
_IN_MEMBERS: dict[type, Any] = {
    bz2.BZ2File: bz2.BZ2Decompressor,
    lzma.LZMAFile: lzma.LZMADecompressor,
}
_IN_USE = (5, 32, 1224)  # Windows' errors for a file that is open or mapped


def display_name(path: PathName) -> str:
    """A name that can be written as UTF-8, whatever bytes the file's own name has."""
    name = "standard input" if str(path) == STANDARD_STREAM else url_of(path) or str(path)
    return name.encode(errors="backslashreplace").decode()


def format_suffix(path: PathName) -> str:
    """The extension in lower case, under any compression: ".csv" for "A.CSV.gz"."""
    name = Path(as_path(path).name.lower())
    return (name.with_suffix("") if name.suffix in COMPRESSIONS else name).suffix


@contextmanager
def open_input(path: PathName) -> Iterator[BinaryIO]:
    """The decompressed bytes of a file, or of standard input for "-"."""
    from xopen import xopen

    with ExitStack() as stack:
        with _reading(path):
            raw = stack.enter_context(_open_raw(path))
            stream: Any = stack.enter_context(xopen(raw, "rb", threads=0))
            if decompressor := _IN_MEMBERS.get(type(stream)):
                stream = io.BufferedReader(Members(raw, decompressor))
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


def _open_raw(path: PathName) -> AbstractContextManager[BinaryIO]:
    if str(path) != STANDARD_STREAM:
        return open_url(url) if (url := url_of(path)) else Path(path).open("rb")
    if sys.stdin is None:
        raise DataError("standard input is closed")
    return nullcontext(sys.stdin.buffer)


def is_folder(path: PathName) -> bool:
    return files_at(url) != [as_path(url)] if (url := url_of(path)) else Path(path).is_dir()


def find_files(path: PathName) -> list[Path]:
    """A file itself, or the files under a folder in name order, hidden ones left out."""
    if url := url_of(path):
        return files_at(url)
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
        found += [file for file in files if not is_stream(file)]  # a pipe would wait for ever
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
    if str(path) == STANDARD_STREAM:
        return
    if url_of(path):
        raise UsageError(f"{path}: an output must be a local file, not a URL")
    target = Path(path)
    files = (file for given in inputs for file in files_of(given) if file.exists())
    if target.is_file() and any(map(target.samefile, files)):
        raise UsageError(f"{path}: the output is also an input; choose another name")
    with _writing(path):
        if target.is_dir():
            raise DataError(f"{path}: cannot write: it is a folder")
        if target.exists() and not os.access(target, os.W_OK):
            raise DataError(f"{path}: cannot write: permission denied")
        if not is_stream(target):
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
def _replacing(target: Path) -> Iterator[BinaryIO]:
    file: BinaryIO
    if (descriptor := descriptor_of(target)) == 1:
        yield (file := standard_output())
        file.flush()
        return
    if is_stream(target):
        file = target.open("wb") if descriptor is None else os.fdopen(os.dup(descriptor), "wb")
        with file:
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
        cause = str(error.strerror or error).lower()
        if getattr(error, "winerror", None) in _IN_USE:
            cause += "; Windows cannot replace a file that is open or a model that is loaded"
        raise DataError(f"{path}: cannot write: {cause}") from None


def is_stream(path: PathName) -> bool:
    """Whether it is a pipe, a device or an open descriptor, and so cannot be replaced."""
    return descriptor_of(path) is not None or (Path(path).exists() and not Path(path).is_file())


def _scratch_beside(target: Path) -> Path:
    return target.with_name(f".enuf-{secrets.token_hex(6)}.partial")
