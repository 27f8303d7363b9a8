"""Counting in parts: each piece of the text is counted alone, and these runs are merged.

Orders are merged from the lowest up. A run's n-gram is a row with the key (merged entry of its
context, last word), so its rows are already sorted. A shard merges one range of keys from every
run, and tells each row which entry it became. Shards are cut by sampled keys, anywhere, so no
word or context can overflow one.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from enuf.base.arrays import Array, Ids, Integers, offset_type, offsets_of
from enuf.base.errors import DataError
from enuf.base.kernel import kernel
from enuf.scale.scratch import Places, Scratch, between
from enuf.scale.spool import Spool
from enuf.scale.workers import Workers

_ROW_BYTES = 64  # the most that any task holds for each row or bin of a shard
_CACHED_ROWS = 1 << 20  # larger shards are slower, until there are very many of them
_MANY_SHARDS = 1024
_SAMPLES = 8  # for each run and shard: a shard is then at most an eighth too large


@dataclass(frozen=True)
class Shards:
    """One merged level. In the scratch folder, each shard has a part of these arrays:

    value, count: of its entries. start: of the bins that begin in it. entry: of its rows.
    """

    depth: int
    key_edges: Integers
    """Shard s has the keys from key_edges[s] up to key_edges[s + 1]."""
    bits: int
    """How many of a key's low bits hold the word."""
    edges: Integers
    """Shard s has the entries edges[s]:edges[s + 1]."""
    count_type: Any

    @property
    def shards(self) -> int:
        return len(self.edges) - 1

    @property
    def bin_edges(self) -> Integers:
        """The parts of `start`. The last also has the end of the last bin."""
        return _bin_edges(self.key_edges, self.bits)

    def own_bins(self, shard: int) -> tuple[int, int]:
        """The first and last of the bins that begin in a shard. They may end in later ones."""
        first, last = -(-self.key_edges[shard : shard + 2] >> self.bits)
        return first, last

    def name(self, array: str) -> str:
        return f"{array}{self.depth}"

    def names(self, arrays: str) -> list[str]:
        return [self.name(array) for array in arrays.split()]

    def counts(self, scratch: Scratch, first: int, last: int, array: str = "count") -> Array:
        return scratch.gather(self.name(array), between(self.edges, first, last), self.count_type)

    def starts(self, scratch: Scratch, first: int, last: int) -> Integers:
        places = between(self.bin_edges, first, last)
        return scratch.gather_indices(self.name("start"), places, self.edges)


class Exchange:
    """The way between the rows of a level as the runs hold them, and as the shards do."""

    def __init__(self, cuts: Integers) -> None:
        """Run r sends its rows cuts[r, s]:cuts[r, s + 1] to shard s."""
        self._cuts, self.run_sizes = cuts, cuts[:, -1].tolist()
        self._stacked = np.cumsum(np.pad(np.diff(cuts), ((1, 0), (0, 0))), axis=0)

    def to_shards(self) -> list[Places]:
        return [_places(*ends) for ends in zip(self._cuts.T, self._cuts.T[1:], strict=False)]

    def to_runs(self) -> list[Places]:
        return [_places(*ends) for ends in zip(self._stacked, self._stacked[1:], strict=False)]


def count_in_parts(
    workers: Workers, scratch: Scratch, spool: Spool
) -> list[tuple[Shards, Exchange]]:
    """The merged levels. Each run's links one level coarser stay in the scratch folder."""
    runs = range(spool.runs)
    workers.run(scratch, "counting", _count_run, [(spool,) for _ in runs])
    scratch.discard(*spool.arrays)
    bits, count_type = spool.words.bit_length(), offset_type(spool.total)
    rows = min(spool.room // _ROW_BYTES + 1, max(_CACHED_ROWS, spool.edges[-1] // _MANY_SHARDS))
    step = max(rows // (_SAMPLES * spool.runs), 1)
    levels: list[tuple[Shards, Exchange]] = []
    for depth in range(spool.order):
        lower = levels[-1][0] if levels else None
        bins = int(lower.edges[-1]) if lower else 1
        if (bins + 1) << bits >= 2**63:
            raise DataError(f"{bins:,} contexts of {spool.words:,} words are too many to index")
        contexts = levels[-1][1].to_runs() if levels else [None] * spool.runs
        order = f"order {depth + 1}"
        given = [(depth, lower, places, bits, step) for places in contexts]
        samples = workers.run(scratch, f"sorting {order}", _key_rows, given)
        # Bins are sampled too, since a long stretch of empty ones takes room as well.
        sample = np.sort(np.concatenate([*samples, np.arange(0, bins, step) << bits]))
        key_edges = np.append(np.union1d(sample[:: rows // step], [0]), bins << bits)
        cuts = workers.run(scratch, f"cutting {order}", _cut, [(depth, key_edges) for _ in runs])
        exchange = Exchange(np.array(cuts))
        given_ = [
            (depth, places, _bin_edges(key_edges, bits), bits, count_type)
            for places in exchange.to_shards()
        ]
        entries = np.concatenate(workers.run(scratch, f"merging {order}", _merge, given_))
        scratch.discard(*(f"{name}{depth}" for name in ("size", "word", "key", "seen")))
        levels.append((Shards(depth, key_edges, bits, offsets_of(entries), count_type), exchange))
    return levels


def _bin_edges(key_edges: Integers, bits: int) -> Integers:
    edges: Integers = -(-key_edges >> bits)
    edges[-1] += 1
    return edges


def _places(first: Integers, last: Integers) -> Places:
    return np.stack([np.arange(len(first)), first, last], axis=1)[last > first]


def _count_run(scratch: Scratch, run: int, spool: Spool) -> None:
    levels, words = spool.count(scratch, run)
    for depth, level in enumerate(levels):
        scratch.write(f"size{depth}", run, np.diff(level.start).astype(np.uint32, copy=False))
        scratch.write(f"word{depth}", run, words.take(level.value))
        scratch.write(f"seen{depth}", run, level.count.astype(offset_type(spool.total), copy=False))
        if level.coarser is not None:
            scratch.write(f"coarser{depth}", run, level.coarser.astype(np.uint32, copy=False))


def _key_rows(
    scratch: Scratch,
    run: int,
    depth: int,
    lower: Shards | None,
    places: Places,
    bits: int,
    step: int,
) -> Integers:
    """Write a run's keys, and give a sample of them."""
    contexts: Integers = np.zeros(1, np.int64)
    if lower:
        contexts = scratch.gather_indices(lower.name("entry"), places, lower.edges)
    contexts <<= bits
    keys = np.repeat(contexts, scratch.read(f"size{depth}", run, np.uint32))
    keys |= scratch.read(f"word{depth}", run, np.uint32)
    scratch.write(f"key{depth}", run, keys)
    return keys[run * 7919 % step :: step]  # staggered, or like runs would give like samples


def _cut(scratch: Scratch, run: int, depth: int, key_edges: Integers) -> Integers:
    return np.searchsorted(scratch.read(f"key{depth}", run, np.int64), key_edges)


def _merge(
    scratch: Scratch,
    shard: int,
    depth: int,
    places: Places,
    bin_edges: Integers,
    bits: int,
    count_type: Any,
) -> Integers:
    keys = scratch.gather(f"key{depth}", places, np.int64)
    ranking = np.argsort(keys, kind="stable")  # Timsort, which merges the sorted runs
    seen = scratch.gather(f"seen{depth}", places, count_type)
    first_bin, last_bin = bin_edges[shard : shard + 2]
    entry, value = np.empty((2, len(keys)), np.uint32)
    count, ends = np.zeros(len(keys), count_type), np.zeros(last_bin - first_bin + 1, np.uint32)
    entries = _join_rows(keys, seen, ranking, bits, first_bin, entry, value, count, ends)
    scratch.write(f"entry{depth}", shard, entry)
    scratch.write(f"value{depth}", shard, value[:entries])
    scratch.write(f"count{depth}", shard, count[:entries])
    scratch.write(f"start{depth}", shard, np.maximum.accumulate(ends[:-1]))
    return np.array([entries])


@kernel
def _join_rows(
    keys: Integers,
    seen: Array,
    ranking: Integers,
    bits: int,
    first_bin: int,
    entry: Ids,
    value: Ids,
    count: Array,
    ends: Ids,
) -> int:
    """Rows with one key become one entry. A bin with any ends at ends[bin - first_bin + 1]."""
    entries, previous = 0, -1
    for rank in range(len(ranking)):
        row = np.uint64(ranking[rank])
        key = keys[row]
        entries += key != previous
        last, previous = np.uint64(entries - 1), key
        entry[row], value[last] = last, key & ((1 << bits) - 1)
        count[last] += seen[row]
        ends[np.uint64((key >> bits) - first_bin + 1)] = entries
    return entries
