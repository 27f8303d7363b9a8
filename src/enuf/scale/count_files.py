"""Counts that are larger than memory, summed up and written to a count file."""

from collections.abc import Iterator

import numpy as np

from enuf.base.arrays import Array, Integers, offset_type, offsets_of
from enuf.base.container import Streamed, read_container, write_container
from enuf.base.files import PathName, open_output
from enuf.counting.spectrum import Frequencies
from enuf.data.text.vocabulary import BEGIN, END
from enuf.models.formats.arpa_writer import write_counts
from enuf.scale.counting import Shards, count_in_parts
from enuf.scale.mapped import releasing
from enuf.scale.scratch import Scratch
from enuf.scale.spilling import Spilled
from enuf.scale.spool import ListedSpool
from enuf.scale.suffix_sums import complete_in_parts


def counts_in_parts(spilled: Spilled, output: PathName | None) -> list[Frequencies]:
    """Each order's frequencies of frequencies. The counts go to any `output`."""
    workers, scratch, found = spilled.workers, spilled.scratch, []
    levels = count_in_parts(workers, scratch, spilled.spool)
    if isinstance(spilled.spool, ListedSpool):
        complete_in_parts(workers, scratch, levels)
    for level, _ in levels:
        scratch.discard(*level.names("entry coarser down"))
        stage = f"tallying order {level.depth + 1}"
        tables = workers.run(scratch, stage, _frequencies, [(level,)] * level.shards)
        r, n = np.concatenate(tables).reshape(-1, 2).T
        distinct, place = np.unique(r, return_inverse=True)
        found.append(Frequencies(distinct, np.bincount(place, n).astype(np.int64)))
    if output is not None:
        with scratch.local_file() as passing:
            write_container(passing, "counts", {}, _arrays(scratch, [level for level, _ in levels]))
            mapped = read_container(passing, verify=False).arrays
            arrays = mapped["orders"], mapped["start"], mapped["value"], mapped["count"]
            with open_output(output) as file:
                write_counts(releasing(file, mapped["value"]), *arrays, spilled.vocabulary)
    return found


def _frequencies(scratch: Scratch, shard: int, level: Shards) -> Integers:
    table = Frequencies.of(scratch.read(level.name("count"), shard, level.count_type))
    return np.stack([table.r, table.n], axis=1)


def _arrays(scratch: Scratch, levels: list[Shards]) -> dict[str, Array | Streamed]:
    orders = offsets_of(np.array([level.edges[-1] for level in levels]))
    shards = [(level, shard) for level in levels for shard in range(level.shards)]
    words = levels[0].counts(scratch, 0, orders[1])
    words[BEGIN] = words[END]

    def start() -> Iterator[Array]:
        for level, shard in shards[levels[0].shards :]:
            yield orders[level.depth] + level.starts(scratch, *level.own_bins(shard))
        yield orders[-1:]

    def count() -> Iterator[Array]:
        yield words
        for level, shard in shards[levels[0].shards :]:
            yield scratch.read(level.name("count"), shard, level.count_type)

    value = (scratch.read(level.name("value"), shard, np.uint32) for level, shard in shards)
    return {
        "orders": orders,
        "start": Streamed(np.dtype(offset_type(orders[-1])), int(orders[-2]) + 1, start()),
        "value": Streamed(np.dtype(np.uint32), int(orders[-1]), value),
        "count": Streamed(words.dtype, int(orders[-1]), count()),
    }
