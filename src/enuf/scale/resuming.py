"""Finding an interrupted job's scratch folder again, and knowing whether it can be trusted.

A folder is named after its output, so the next job with that output resumes it or clears it.
"""

import os
import platform
import secrets
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import xxhash

from enuf import __version__
from enuf.base.errors import DataError
from enuf.base.files import STANDARD_STREAM, PathName, open_store, url_of
from enuf.scale.scratch import Scratch


def scratch_for(output: PathName | None, place: PathName | None) -> Scratch:
    parent, name = Path(tempfile.gettempdir()), secrets.token_hex(8)
    named = output is not None and str(output) != STANDARD_STREAM
    if named and ((path := Path(output or "")).is_file() or not path.exists()):
        parent = path.resolve().parent  # the temporary folder is often itself memory
        name = _digest([platform.node(), path.resolve()])
    return Scratch.at(url_of(place or "") or str(place or parent), f".enuf-{name}")


def identity(files: Sequence[Path], settings: object) -> str:
    """The same for the same settings on the same files. A stream is never the same again."""
    return _digest([__version__, settings, *map(_stamp, files)])


@contextmanager
def owning(scratch: Scratch, *, resumable: bool) -> Iterator[None]:
    """Use the folder alone. It goes at the end, unless a `resumable` job is cut short."""
    import psutil

    scratch.create()
    if scratch.has("owner") and scratch.is_sound("owner.0"):
        process, born = scratch.read("owner", 0, np.float64)
        with suppress(psutil.Error):
            owner = psutil.Process(int(process))
            if abs(owner.create_time() - born) < 2 and owner.status() != psutil.STATUS_ZOMBIE:
                raise DataError(f"{scratch.folder}: process {owner.pid} is building this output")
    try:
        scratch.write("owner", 0, np.array([os.getpid(), psutil.Process().create_time()]))
        yield
        resumable = False
    finally:
        if resumable and scratch.has("spooled"):
            scratch.discard("owner")
        else:
            scratch.remove()


def _digest(parts: object) -> str:
    return xxhash.xxh3_64_hexdigest(ascii(parts).encode())


def _stamp(file: Path) -> object:
    """What changes when the file does."""
    if url := url_of(file):
        store, inside = open_store(url)
        return store.ukey(inside) if store.isfile(inside) else None
    if str(file) == STANDARD_STREAM or not file.is_file():
        return secrets.token_hex(8)
    return str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns
