"""The folder through which tasks exchange arrays: on a local disk, or at any fsspec URL.

An array is cut into numbered parts. Each part is one file, written whole by one task: its
numbers, then a checksum.
"""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from numpy.typing import DTypeLike

from enuf.base.arrays import Array, Integers, offsets_of
from enuf.base.errors import DataError
from enuf.base.urls import open_store, reaching
from enuf.scale.budget import spell

Places = Integers
"""Rows of (part, first, last): slices of an array's parts."""

_CHECKSUM_BYTES = 8
_UNFINISHED = ".partial"


@dataclass(frozen=True)
class Scratch:
    folder: str

    @staticmethod
    def at(parent: str, name: str) -> "Scratch":
        if "://" in parent:
            return _RemoteScratch(f"{parent.removesuffix('/')}/{name}")
        return Scratch(str(Path(parent, name).absolute()))

    @property
    def parent(self) -> str:
        return self.folder.rpartition("/")[0]

    def write(self, name: str, part: int, array: Array) -> None:
        """The part appears only when it is whole, so a task can be run twice, even at once."""
        data = np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
        self._put(f"{name}.{part}", data, xxhash.xxh3_64_digest(data))

    def read(self, name: str, part: int, dtype: DTypeLike) -> Array:
        size = (self._size(f"{name}.{part}") - _CHECKSUM_BYTES) // np.dtype(dtype).itemsize
        return self.gather(name, np.array([[part, 0, size]]), dtype)

    def gather(self, name: str, places: Places, dtype: DTypeLike) -> Array:
        """These slices, end to end."""
        ends = offsets_of(places[:, 2] - places[:, 1]).tolist()
        array = np.empty(ends[-1], dtype)
        for (part, first, last), at in zip(places.tolist(), ends, strict=False):
            into = array[at : at + last - first].view(np.uint8).data
            if into and self._get(f"{name}.{part}", first * array.itemsize, into) != len(into):
                raise DataError(f"{self.folder}: a scratch file was cut short")
        return array

    def gather_indices(self, name: str, places: Places, bases: Integers) -> Integers:
        """Indices that each part counts from its own base, so that 32 bits hold them."""
        indices = np.repeat(bases[places[:, 0]], places[:, 2] - places[:, 1])
        indices += self.gather(name, places, np.uint32)
        return indices

    def discard(self, *names: str) -> None:
        self._delete([file for file in self.files() if file.partition(".")[0] in names])

    def is_sound(self, file: str) -> bool:
        """Whether a file still holds what was written, as it may not after a power cut."""
        data = np.empty(self._size(file), np.uint8).data
        self._get(file, 0, data)
        return xxhash.xxh3_64_digest(data[:-_CHECKSUM_BYTES]) == data[-_CHECKSUM_BYTES:].tobytes()

    def has(self, name: str, part: int = 0) -> bool:
        return Path(self.folder, f"{name}.{part}").exists()

    def files(self) -> list[str]:
        return [name for name in os.listdir(self.folder) if not name.endswith(_UNFINISHED)]  # noqa: PTH208

    def create(self) -> None:
        folder = Path(self.folder)
        if folder.exists() and hasattr(os, "getuid") and folder.lstat().st_uid != os.getuid():
            raise DataError(f"{folder}: this scratch folder belongs to another user")
        folder.mkdir(0o700, parents=True, exist_ok=True)

    def remove(self) -> None:
        for _ in range(3):  # a worker's last task may add a file meanwhile
            shutil.rmtree(self.folder, ignore_errors=True)

    def check_room(self, size: float) -> None:
        check_room(self.parent, size, "scratch files", "choose another place with --scratch")

    @contextmanager
    def local_file(self) -> Iterator[Path]:
        """A name for a passing file that must be on this machine."""
        yield Path(self.folder, f"whole{_UNFINISHED}")

    def _size(self, file: str) -> int:
        return Path(self.folder, file).stat().st_size

    def _get(self, file: str, at: int, into: memoryview) -> int:
        with Path(self.folder, file).open("rb") as opened:
            opened.seek(at)
            return opened.readinto(into)

    def _put(self, file: str, *pieces: memoryview | bytes) -> None:
        unfinished = Path(self.folder, secrets.token_hex(8) + _UNFINISHED)
        with unfinished.open("xb") as opened:
            opened.writelines(pieces)
        unfinished.replace(Path(self.folder, file))

    def _delete(self, files: list[str]) -> None:
        for file in files:
            Path(self.folder, file).unlink(missing_ok=True)


class _RemoteScratch(Scratch):
    def has(self, name: str, part: int = 0) -> bool:
        return bool(self._call("exists", f"{self.folder}/{name}.{part}"))

    def files(self) -> list[str]:
        paths = self._call("ls", self.folder, detail=False)
        return [path.rpartition("/")[2] for path in paths if not path.endswith(_UNFINISHED)]

    def create(self) -> None:
        self._call("makedirs", self.folder, exist_ok=True)

    def remove(self) -> None:
        for _ in range(3):
            with suppress(DataError):
                self._call("rm", self.folder, recursive=True)

    def check_room(self, size: float) -> None:
        """fsspec cannot tell how much room a store has."""

    @contextmanager
    def local_file(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="enuf-", ignore_cleanup_errors=True) as folder:
            yield Path(folder, "whole")

    def _call(self, method: str, *arguments: Any, **options: Any) -> Any:
        with reaching(self.parent):
            return getattr(open_store(self.folder)[0], method)(*arguments, **options)

    def _size(self, file: str) -> int:
        return int(self._call("size", f"{self.folder}/{file}"))

    def _get(self, file: str, at: int, into: memoryview) -> int:
        data = self._call("cat_file", f"{self.folder}/{file}", start=at, end=at + len(into))
        into[: len(data)] = data
        return len(data)

    def _put(self, file: str, *pieces: memoryview | bytes) -> None:
        unfinished = f"{self.folder}/{secrets.token_hex(8)}{_UNFINISHED}"
        self._call("pipe_file", unfinished, b"".join(pieces))
        self._call("mv", unfinished, f"{self.folder}/{file}")

    def _delete(self, files: list[str]) -> None:
        if files:
            self._call("rm", [f"{self.folder}/{file}" for file in files])


def between(edges: Integers, first: int, last: int) -> Places:
    """Where array[first:last] lies, if part i holds array[edges[i]:edges[i + 1]]."""
    cuts = np.clip(edges, first, last)
    parts = np.flatnonzero(np.diff(cuts))
    return np.stack([parts, cuts[parts] - edges[parts], cuts[parts + 1] - edges[parts]], axis=1)


def check_room(folder: str | Path, size: float, what: str, advice: str) -> None:
    free = shutil.disk_usage(folder).free
    if size > free:
        raise DataError(
            f"{folder}: not enough disk space for {what}: "
            f"about {spell(size)} is needed and {spell(free)} is free; {advice}"
        )
