"""Sums over the n-grams that share a suffix. They go from shard to run to the suffix's shard."""

import numpy as np

from enuf.base.arrays import Array, Ids, Integers
from enuf.base.kernel import kernel
from enuf.counting.spectrum import bin_totals
from enuf.data.text.vocabulary import BEGIN
from enuf.scale.counting import Exchange, Shards
from enuf.scale.scratch import Places, Scratch, between
from enuf.scale.workers import Workers


def pass_down(
    workers: Workers,
    scratch: Scratch,
    what: str,
    finer: tuple[Shards, Exchange],
    exchange: Exchange,
    but: int = 0,
) -> None:
    """Send each finer entry's count, all `but` so many, to its suffix. See `received`."""
    level, order = finer[0], f"order {finer[0].depth + 1}"
    workers.run(scratch, f"sending {what} of {order}", _send, [(level, but)] * level.shards)
    relaying = [(level, *each) for each in zip(finer[1].to_runs(), exchange.run_sizes, strict=True)]
    workers.run(scratch, f"relaying {what} of {order}", _relay, relaying)
    scratch.discard(level.name("sent"))


def received(scratch: Scratch, shard: int, level: Shards, places: Places) -> Array:
    """For each of a shard's entries, the sum of what was passed down to it."""
    sums = np.zeros(level.edges[shard + 1] - level.edges[shard], level.count_type)
    entry = scratch.read(level.name("entry"), shard, np.uint32)
    _add_at(sums, entry, scratch.gather(level.name("down"), places, level.count_type))
    return sums


def complete_in_parts(
    workers: Workers, scratch: Scratch, levels: list[tuple[Shards, Exchange]]
) -> int:
    """`completed`, for counts that were read from files. Gives the number of instances."""
    for depth in reversed(range(len(levels))):
        (level, exchange), order = levels[depth], f"order {depth + 1}"
        finer = levels[depth + 1][0] if depth + 1 < len(levels) else None
        if finer:
            pass_down(workers, scratch, "counts", levels[depth + 1], exchange)
            workers.run(scratch, f"summing contexts of {order}", _total, [(finer,)] * finer.shards)
        raising = [(level, finer, places) for places in exchange.to_shards()]
        sums = workers.run(scratch, f"completing {order}", _raise, raising)
        scratch.discard(*level.names("following"))
    return int(np.sum(sums))


def _send(scratch: Scratch, shard: int, level: Shards, but: int) -> None:
    entry = scratch.read(level.name("entry"), shard, np.uint32)
    count = scratch.read(level.name("count"), shard, level.count_type)
    sent = np.empty(len(entry), level.count_type)
    _give_once(entry, count, but, sent)
    scratch.write(level.name("sent"), shard, sent)


def _relay(scratch: Scratch, run: int, level: Shards, places: Places, rows: int) -> None:
    sums = np.zeros(rows, level.count_type)
    sent = scratch.gather(level.name("sent"), places, level.count_type)
    _add_at(sums, scratch.read(level.name("coarser"), run, np.uint32), sent)
    scratch.write(f"down{level.depth - 1}", run, sums)


def _total(scratch: Scratch, shard: int, level: Shards) -> None:
    first, last = level.own_bins(shard)
    start = level.starts(scratch, first, last + 1)
    totals = bin_totals(start - start[0], level.counts(scratch, start[0], start[-1]))
    scratch.write(f"following{level.depth - 1}", shard, totals.astype(level.count_type))


def _raise(
    scratch: Scratch,
    shard: int,
    level: Shards,
    finer: Shards | None,
    places: Places,
) -> Integers:
    """This rewrites `count`, but to raise it twice changes nothing."""
    first, last = level.edges[shard : shard + 2]
    count = level.counts(scratch, first, last)
    if finer:
        count = np.maximum(count, received(scratch, shard, level, places))
        where = between(finer.bin_edges, first, last)
        count = np.maximum(count, scratch.gather(level.name("following"), where, count.dtype))
    if level.depth == 0 and first <= BEGIN < last:
        count[BEGIN - first] = 0
    scratch.write(level.name("count"), shard, count)
    return np.array([count.sum()])


@kernel
def _give_once(entry: Ids, count: Array, but: int, sent: Array) -> None:
    """The first row of each entry carries its count, so that the runs do not send it twice."""
    for row in range(len(entry)):
        sent[row] = max(count[entry[row]] - but, 0)
        count[entry[row]] = 0


@kernel
def _add_at(totals: Array, index: Ids, amounts: Array) -> None:
    """np.add.at(totals, index, amounts), without the GIL."""
    for i in range(len(index)):
        totals[index[i]] += amounts[i]
