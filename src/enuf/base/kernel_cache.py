"""Compiled kernels on disk, keyed on the source of the whole package.

Numba's own cache watches only a kernel's file. But a kernel holds copies of the functions and
constants that it uses from other files, so after an upgrade it would run the old ones.
"""

import pickle
import secrets
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import xxhash
from numba.core import caching, serialize
from numba.core.runtime import rtsys

_SUFFIX = ".kernel"
_CHECKSUM_BYTES = 8


@cache
def package_digest() -> str:
    digest = xxhash.xxh3_64(numba.__version__.encode())
    for path in sorted(map(str, Path(__file__).parents[1].rglob("*.py"))):
        digest.update(Path(path).read_bytes())
    return digest.hexdigest()


class PackageCache(caching.FunctionCache):  # type: ignore[misc]
    """Numba chooses the folder and serialises the code. Only the files are ours."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _Files(Path(self.cache_path), self._impl.filename_base)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba would first import its whole compiler, which takes longer than most commands."""
        rtsys.initialize(context)
        return self._load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # a full or read-only disk costs only time
            super().save_overload(signature, compiled)


class _Files:
    """One checksummed file for each signature, so that processes never share an index."""

    def __init__(self, folder: Path, kernel: str) -> None:
        self._folder, self._kernel, self._package = folder, kernel, package_digest()

    def load(self, key: object) -> Any:
        """None, which means compiling, unless the file is there and whole."""
        with suppress(OSError):
            stored = self._path(key).read_bytes()
            checksum, data = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
            if xxhash.xxh3_64_digest(data) == checksum:
                return pickle.loads(data)
        return None

    def save(self, key: object, compiled: object) -> None:
        data = serialize.dumps(compiled)
        unfinished = self._folder / f"{self._package}.{secrets.token_hex(8)}.partial{_SUFFIX}"
        unfinished.write_bytes(xxhash.xxh3_64_digest(data) + data)
        unfinished.replace(self._path(key))
        for path in self._folder.glob(f"*{_SUFFIX}"):
            if not path.name.startswith(self._package):
                path.unlink(missing_ok=True)

    def _path(self, key: object) -> Path:
        signature = xxhash.xxh3_64_hexdigest(repr(key).encode())
        return self._folder / f"{self._package}.{self._kernel}.{signature}{_SUFFIX}"
