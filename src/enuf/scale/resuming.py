"""Finding an interrupted job's scratch folder again, and knowing whether it can be trusted.

A folder is named after its output, so the next job with that output resumes it or clears it.
"""

import os
import platform
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import orjson
import xxhash

from enuf import __version__
from enuf.base.errors import DataError
from enuf.base.files import STANDARD_STREAM, PathName, is_stream
from enuf.base.urls import url_of, version_of
from enuf.base.work import parallel_map
from enuf.data.text.spans import PADDING
from enuf.models.ngram.model import read_words
from enuf.scale.budget import Budget
from enuf.scale.buffered_text import Held
from enuf.scale.scratch import Scratch
from enuf.scale.spilling import Spilled, task_room
from enuf.scale.spool import ListedSpool, Spool
from enuf.scale.workers import Workers


def scratch_for(output: PathName | None, place: PathName | None) -> Scratch:
    parent, name = Path(tempfile.gettempdir()), secrets.token_hex(8)
    if output is not None and not is_stream(output):
        path = Path(output)
        parent = path.resolve().parent  # the temporary folder is often itself memory
        name = _digest([platform.node(), path.resolve()])
    return Scratch.at(url_of(place or "") or str(place or parent), f".enuf-{name}")


def identity(recipe: Held, settings: object) -> str:
    """The same for the same settings on the same files. A stream is never the same again."""
    words = recipe.text.fixed and recipe.text.fixed.spans.text[:-PADDING].tobytes()
    shape = replace(recipe, vocab=None), recipe.reading.tokenizer.definition
    stamps = [_stamp(file) for file in recipe.text.files]
    return _digest([__version__, shape, words, settings, stamps])


def was_begun(scratch: Scratch) -> bool:
    return scratch.has("owner") or scratch.has("plan")


def begin(job: str, spilled: Spilled) -> None:
    """Write all that `resume` needs beside the spilled input."""
    spelling, _, ends = spilled.vocabulary.spans
    spilled.scratch.write("spelling", 0, spelling[:-PADDING])
    spilled.scratch.write("ends", 0, ends)
    plan = orjson.dumps([job, asdict(spilled.spool), spilled.notices, spilled.vocabulary.unknown])
    spilled.scratch.write("plan", 0, np.frombuffer(plan, np.uint8))


def resume(
    job: str, workers: Workers, scratch: Scratch, budget: Budget, *, listed: bool
) -> Spilled | None:
    """What this same job spilled before, if it is sound and was not cut for more memory."""
    if not scratch.has("plan") or not all(parallel_map(scratch.is_sound, scratch.files())):
        return None
    planned, *plan = orjson.loads(scratch.read("plan", 0, np.uint8).data)
    if planned != job:
        return None
    facts, notices, unknown = plan
    spool = (ListedSpool if listed else Spool)(**facts)
    if spool.room > 1.1 * task_room(spool, workers, budget):
        return None
    words = read_words(scratch.read("spelling", 0, np.uint8), scratch.read("ends", 0, np.int64))
    words.unknown = unknown
    return Spilled(workers, scratch, spool, words, (*notices, "resumed an interrupted build"))


def clear(scratch: Scratch) -> None:
    scratch.discard("plan")  # first, so that half a folder is never resumed
    scratch.discard(*{file.partition(".")[0] for file in scratch.files()} - {"owner"})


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
        if resumable and scratch.has("plan"):
            scratch.discard("owner")
        else:
            scratch.remove()


def _digest(parts: object) -> str:
    return xxhash.xxh3_64_hexdigest(ascii(parts).encode())


def _stamp(file: Path) -> object:
    """What changes when the file does."""
    if url := url_of(file):
        return version_of(url) or secrets.token_hex(8)
    if str(file) == STANDARD_STREAM or not file.is_file():
        return secrets.token_hex(8)
    return str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns
