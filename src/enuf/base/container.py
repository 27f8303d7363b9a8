"""The .enuf file: flat arrays in the safetensors layout, checksummed and memory-mapped.

The last array holds an XXH3 checksum of the header and one of each other array.
"""

import mmap
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson
import xxhash

from enuf.base.arrays import Array, Bytes
from enuf.base.errors import DataError, EnufError
from enuf.base.files import PathName, open_output
from enuf.base.work import parallel_map

VERSION = 2
"""The newest that can be read. A file has the oldest that can hold it."""

_TYPES = {
    "F64": "<f8",
    "I64": "<i8",
    "U64": "<u8",
    "F32": "<f4",
    "I32": "<i4",
    "U32": "<u4",
    "U8": "u1",
}
_TYPE_NAMES = {np.dtype(code): name for name, code in _TYPES.items()}
_CHECKSUMS = "checksums"
_MAX_HEADER = 100_000_000
_WRITE_BYTES = 1 << 22  # small enough to be still in the cache when it has been hashed


class Streamed(NamedTuple):
    """An array that is written a piece at a time."""

    dtype: np.dtype[Any]
    size: int
    pieces: Iterable[Array]


@dataclass(frozen=True)
class Container:
    kind: str
    """What sort of model the file holds."""
    facts: dict[str, Any]
    arrays: dict[str, Array]
    """Read-only views of the file. Check each before a kernel indexes with it."""


def write_container(
    path: PathName,
    kind: str,
    facts: Mapping[str, Any],
    arrays: Mapping[str, Array | Streamed],
    version: int = 1,
) -> None:
    streams = {
        name: array if isinstance(array, Streamed) else Streamed(array.dtype, array.size, [array])
        for name, array in sorted(arrays.items(), key=lambda item: -item[1].dtype.itemsize)
    }
    checksums: list[bytes] = []
    layout = {**streams, _CHECKSUMS: Streamed(np.dtype("u1"), 8 * (len(streams) + 1), [])}
    text = orjson.dumps(facts, option=orjson.OPT_SERIALIZE_NUMPY).decode()
    header: dict[str, Any] = {"__metadata__": {"enuf": str(version), "kind": kind, "facts": text}}
    end = 0
    for name, (dtype, size, _) in layout.items():
        begin, end = end, end + size * dtype.itemsize
        header[name] = {"dtype": _TYPE_NAMES[dtype], "shape": [size], "data_offsets": [begin, end]}
    head = orjson.dumps(header)
    head += b" " * (-(8 + len(head)) % 64)
    with open_output(path) as file:
        file.write(len(head).to_bytes(8, "little") + head)
        checksums.append(xxhash.xxh3_64_digest(head))
        for stream in streams.values():
            checksum = xxhash.xxh3_64()
            for piece in stream.pieces:
                data = np.ascontiguousarray(piece, stream.dtype).reshape(-1).view(np.uint8).data
                for at in range(0, len(data), _WRITE_BYTES):
                    checksum.update(data[at : at + _WRITE_BYTES])
                    file.write(data[at : at + _WRITE_BYTES])
            checksums.append(checksum.digest())
        file.write(b"".join(checksums))


def map_file(path: PathName) -> Bytes:
    """A file's bytes, read-only, which are fetched from the disk as they are used."""
    try:
        with Path(path).open("rb") as file:
            return np.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), np.uint8)
    except OSError as error:
        raise DataError(f"{path}: {str(error.strerror).lower()}") from None
    except ValueError:  # an empty file cannot be mapped
        return np.empty(0, np.uint8)


def read_container(path: PathName, *, verify: bool = True) -> Container:
    """Without `verify`, for a file just written, no page of the arrays is read."""
    data = map_file(path)
    head_size = int.from_bytes(data[:8].data, "little")
    if data[8:9].tobytes() != b"{" or head_size > _MAX_HEADER:
        raise DataError(f"{path}: not an enuf model")
    with checking(path):
        require(8 + head_size <= len(data), "it is cut short")
        head, body = data[8 : 8 + head_size], data[8 + head_size :]
        header = orjson.loads(head.data)
        about = header.pop("__metadata__", {})
        if "enuf" not in about:
            raise DataError(f"{path}: not an enuf model")
        if int(about["enuf"]) > VERSION:
            raise DataError(f"{path}: written in the newer format {about['enuf']}; upgrade enuf")
        arrays, at = {}, 0
        for name, place in header.items():
            begin, end = place["data_offsets"]
            require(begin == at <= end, "its arrays overlap")
            require(end <= len(body), "it is cut short")
            arrays[name], at = body[begin:end].view(_TYPES[place["dtype"]]), end
            require(arrays[name].flags.aligned, "its arrays are not aligned")
        require(at == len(body), "it has bytes past its end")
        expected = arrays.pop(_CHECKSUMS).tobytes()
        parts = [part.data for part in (head, *arrays.values())]
        found = b"".join(parallel_map(xxhash.xxh3_64_digest, parts)) if verify else expected
        require(found == expected, "a checksum fails")
        return Container(about["kind"], dict(orjson.loads(about["facts"])), arrays)


class _DamageError(Exception):
    pass


def require(holds: object, cause: str) -> None:
    """Inside `checking`, refuse the file unless this holds."""
    if not holds:
        raise _DamageError(cause)


def stored(arrays: Mapping[str, Array], name: str, dtype: Any, shape: tuple[int, ...]) -> Array:
    """Inside `checking`, a copy of an array, which must have this type and shape and be finite."""
    array = arrays[name].reshape(shape)
    require(array.dtype == dtype and np.isfinite(array).all(), f"its {name} make no sense")
    return array.copy()


def stored_offsets(array: Array, pieces: int, size: int) -> Array:
    """Inside `checking`, where each of so many pieces starts, and then `size`."""
    offsets = array.astype(np.int64)
    fits = len(offsets) == pieces + 1 and offsets[0] == 0 and offsets[-1] == size
    require(fits and (offsets[:-1] <= offsets[1:]).all(), "its offsets do not fit")
    return offsets


@contextmanager
def checking(path: PathName) -> Iterator[None]:
    """Turn whatever goes wrong while a file's contents are taken apart into one clear error."""
    try:
        yield
    except _DamageError as error:
        raise DataError(f"{path}: the model is damaged: {error}") from None
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
        if isinstance(error, EnufError) and str(error).startswith(str(path)):
            raise
        raise DataError(f"{path}: the model is damaged: its contents make no sense") from None
