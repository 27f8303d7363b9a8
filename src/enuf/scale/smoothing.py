"""Smoothing in parts, from the lowest order up.

A shard holds a range of contexts, so the sums over a context are its own. The probability of an
n-gram's suffix comes to it through a run, since a run that has the one also has the other.

Tasks pass these arrays through the scratch folder, one of each for each order:

    count, value, start, entry, coarser   from counting
    adjusted                              from _adjust to _smooth: continuation counts
    probability                           from _smooth to the next order's _pass_up
    below                                 from _pass_up to _smooth: the suffixes' probabilities
    collected                             from _collect to _smooth: `below`, by entry
    log10, pruned, first, backoff         from _smooth to the model
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from enuf.base.arrays import Array, Floats, Ids, Integers, offsets_of
from enuf.counting.spectrum import spectrum
from enuf.data.text.vocabulary import BEGIN
from enuf.estimators.discounting import Discounting
from enuf.estimators.estimator import Shares
from enuf.estimators.katz import back_off
from enuf.models.trie.build import interpolate, pruned_shares, take_log10
from enuf.scale.counting import Exchange, Shards
from enuf.scale.scratch import Places, Scratch, between
from enuf.scale.suffix_sums import pass_down, received
from enuf.scale.workers import Workers


@dataclass(frozen=True)
class _Recipe:
    """What every shard of one level needs."""

    level: Shards
    lower: Shards | None
    estimator: Discounting
    weights: str
    """The array of counts that is smoothed: raw or adjusted."""
    spectrum: Integers
    prune: Sequence[int]
    values: int

    def split(self, start: Integers, count: Array) -> Shares:
        return self.estimator.split(start, count, self.spectrum, self.level.depth, self.values)


def smooth_in_parts(
    workers: Workers,
    scratch: Scratch,
    levels: list[tuple[Shards, Exchange]],
    estimator: Discounting,
    prune: Sequence[int],
    values: int,
) -> list[tuple[Integers, Shares]]:
    """For each order, the edges of the shards that pruning leaves, and what was estimated.

    Each shard writes `log10` and `value` (or `pruned`) for its entries, and `backoff` and `first`
    for their contexts.
    """
    smoothed: list[tuple[Integers, Shares]] = []
    precision = np.float64 if estimator.backs_off else np.float32
    for depth, (level, exchange) in enumerate(levels):
        order, inboxes = f"order {depth + 1}", exchange.to_shards()
        lower, weights = levels[depth - 1][0] if depth else None, "count"
        if estimator.continuation_counts and depth + 1 < len(levels):
            weights = "adjusted"
            # The instances of a finer entry count once here: all the others are passed down.
            pass_down(workers, scratch, "repeats", levels[depth + 1], exchange, but=1)
        adjusting = [(level, places, weights, estimator.largest) for places in inboxes]
        tallies = workers.run(scratch, f"adjusting {order}", _adjust, adjusting)
        if depth:
            linking = [(depth, places, precision) for places in levels[depth - 1][1].to_runs()]
            workers.run(scratch, f"linking {order}", _pass_up, linking)
            if estimator.backs_off:
                workers.run(scratch, f"collecting {order}", _collect, [(level, p) for p in inboxes])
        scratch.discard(*level.names("down coarser"), f"probability{depth - 1}")
        recipe = _Recipe(level, lower, estimator, weights, np.sum(tallies, axis=0), prune, values)
        sizes = workers.run(scratch, f"smoothing {order}", _smooth, [(recipe, p) for p in inboxes])
        scratch.discard(*level.names("below adjusted entry start collected"), f"count{depth - 1}")
        if prune[depth]:
            scratch.discard(level.name("value"))
        found = recipe.split(np.zeros(1, np.uint32), np.zeros(0, level.count_type))
        smoothed.append((offsets_of(np.concatenate(sizes)), found))
    scratch.discard(f"count{len(levels) - 1}")
    return smoothed


def _adjust(
    scratch: Scratch, shard: int, level: Shards, places: Places, weights: str, largest: int
) -> Integers:
    """Write the adjusted counts, if they are wanted, and give the shard's spectrum."""
    count = scratch.read(level.name("count"), shard, level.count_type)
    if weights == "adjusted":
        count -= received(scratch, shard, level, places)
        scratch.write(level.name("adjusted"), shard, count)
    return spectrum(count, largest)


def _pass_up(scratch: Scratch, run: int, depth: int, places: Places, precision: Any) -> None:
    """Give each row the probability of its suffix."""
    probability = scratch.gather(f"probability{depth - 1}", places, precision)
    coarser = scratch.read(f"coarser{depth}", run, np.uint32)
    scratch.write(f"below{depth}", run, probability.take(coarser))


def _collect(scratch: Scratch, shard: int, level: Shards, places: Places) -> None:
    """Katz sums those probabilities over whole bins, so other shards must be able to read them."""
    below = scratch.gather(level.name("below"), places, np.float64)
    entry = scratch.read(level.name("entry"), shard, np.uint32)
    scratch.write(level.name("collected"), shard, below.take(_a_row_of_each(entry)))


def _a_row_of_each(entry: Ids) -> Ids:
    row = np.empty(entry.max(initial=0) + bool(len(entry)), np.uint32)
    row[entry] = np.arange(len(entry), dtype=np.uint32)
    return row


def _smooth(scratch: Scratch, shard: int, recipe: _Recipe, places: Places) -> Integers:
    level, lower, threshold = recipe.level, recipe.lower, recipe.prune[recipe.level.depth]
    first, last = level.edges[shard : shard + 2]
    # A bin may lie across shards. Each of them reads it whole, and it belongs to the first.
    first_bin, (first_own, last_bin) = level.key_edges[shard] >> level.bits, level.own_bins(shard)
    start = level.starts(scratch, first_bin, last_bin + 1)
    begin, end = start[0], start[-1]
    start, mine = (start - begin).astype(np.uint32), slice(first - begin, last - begin)
    shares = recipe.split(start, level.counts(scratch, begin, end, recipe.weights))
    if recipe.estimator.backs_off:
        below = np.zeros(end - begin)
        if lower:
            whole_bins = between(level.edges, begin, end)
            below = scratch.gather(level.name("collected"), whole_bins, np.float64)
        each = np.arange(len(below), dtype=np.uint32)
        back_off(0, len(start) - 1, start, shares.own, shares.rest, each, below)
    own, rest, kept = shares.own, shares.rest, cast(Any, slice(None))
    if threshold:
        count = level.counts(scratch, begin, end)
        own, rest = pruned_shares(shares, start, count, threshold)
        kept = survives(count[mine], threshold if lower else 0)
        value = scratch.read(level.name("value"), shard, np.uint32)
        scratch.write(level.name("pruned"), shard, value[kept])
    del shares
    start = np.clip(start, int(mine.start), int(mine.stop)) - np.uint32(mine.start)

    entry = scratch.read(level.name("entry"), shard, np.uint32)
    below = np.full(len(entry), 1 / recipe.values, own.dtype)
    if lower:
        below = scratch.gather(level.name("below"), places, own.dtype)
    probability = np.empty(last - first, own.dtype)
    interpolate(0, len(rest), start, own[mine], rest, _a_row_of_each(entry), below, probability)
    del own, below
    if level.depth + 1 < len(recipe.prune):
        scratch.write(level.name("probability"), shard, probability.take(entry))
    if not lower and first <= BEGIN < last:
        probability[BEGIN - first] = 0
    probability = probability[kept]
    scratch.write(level.name("log10"), shard, _log10(probability))

    if lower:
        start, rest = start[first_own - first_bin : -1], rest[first_own - first_bin :]
        if threshold:
            start = offsets_of(kept)[start].astype(np.uint32)
        if lower.depth and recipe.prune[lower.depth]:
            count = lower.counts(scratch, first_own, last_bin)
            contexts = survives(count, recipe.prune[lower.depth])
            start, rest = start[contexts], rest[contexts]
        scratch.write(level.name("first"), shard, start)
        scratch.write(level.name("backoff"), shard, _log10(rest))
    return np.array([len(probability)])


def survives(count: Array, threshold: int) -> Array:
    kept: Array = (count > threshold) | (count == 0)
    return kept


def _log10(probability: Floats) -> Floats:
    out = np.empty(len(probability), np.float32)
    take_log10(probability, out)
    return out
