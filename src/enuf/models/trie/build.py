"""Counts and an estimator to a back-off model, one order at a time."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from enuf.base.arrays import Array, Floats, Integers, offset_type, offsets_of, release_freed_memory
from enuf.base.errors import UsageError, check_whole
from enuf.base.intrinsics import AHEAD, prefetch
from enuf.base.kernel import kernel
from enuf.base.work import parallel_ranges, report
from enuf.counting.counts import Counts
from enuf.counting.spectrum import bin_totals
from enuf.data.text.vocabulary import BEGIN
from enuf.estimators.estimator import Estimator, Shares
from enuf.estimators.evaluate import checked_shares
from enuf.models.trie.trie import Trie


class Built(NamedTuple):
    trie: Trie
    parameters: list[dict[str, Any]]
    """What the estimator found at each order."""
    notices: list[str]


def thresholds(prune: Sequence[int], order: int) -> list[int]:
    """One count threshold for each order. The last one given serves the higher orders."""
    for threshold in prune:
        check_whole("prune", threshold, 0)
    if len(prune) > order or any(lower > higher for lower, higher in pairwise(prune)):
        raise UsageError(f"prune takes up to {order} counts that never fall, such as 0,1,1")
    return [*prune, *[prune[-1] if len(prune) else 0] * (order - len(prune))]


def build_trie(
    counts: Counts, estimator: Estimator, prune: Sequence[int] = (), *, consume: bool = False
) -> Built:
    """Smooth n-gram counts, leaving out those seen no more often than their order's threshold.

    `consume` empties each level of `counts` when it has been used, to keep the peak memory low.
    """
    order = len(counts.levels)
    prune = thresholds(prune, order)
    estimator = estimator.pruned(prune)
    orders = offsets_of(np.array([level.entries for level in counts.levels]))
    start = np.empty(orders[-2] + 1, offset_type(orders[-1]))
    value = np.empty(orders[-1], np.uint32)
    log10, backoff = np.empty(orders[-1], np.float32), np.empty(orders[-2], np.float32)
    kept = np.ones(orders[-1] * any(prune), bool)
    below: Floats = np.full(1, 1 / counts.values)
    parameters: list[dict[str, Any]] = []
    notices: list[str | None] = []
    start[-1] = orders[-1]
    for depth in range(order):
        report("smoothing", depth / order)
        release_freed_memory(len(value))
        level, shares = counts.levels[depth], checked_shares(estimator, counts, depth)
        these, contexts = slice(*orders[depth : depth + 2]), slice(orders[depth - 1], orders[depth])
        own, rest = pruned_shares(shares, level.start, level.count, prune[depth])
        parameters.append(shares.parameters)
        notices.append(shares.notice)
        if prune[depth] and depth:  # an entry with no count is there as a context
            kept[these] = (level.count > prune[depth]) | (level.count == 0)
        bins, values = level.start, level.value
        coarser = np.zeros(level.entries, np.uint32) if level.coarser is None else level.coarser
        if consume and not estimator.reads_coarser:
            none = np.empty(0, np.uint32)
            counts.levels[depth] = replace(level, start=none, value=none, count=none, coarser=none)
        del level, shares
        # Negative shares cancel, and come in float64. Otherwise work in the model's own array.
        here = log10[these] if own.dtype == np.float32 else np.empty(len(own))
        below = below if depth else below.astype(here.dtype)
        parallel_ranges(interpolate, len(rest), bins, own, rest, coarser, below, here)
        del own, coarser
        if depth:
            take_log10(below, log10[contexts])
            take_log10(rest, backoff[contexts])
            np.add(bins[:-1], start.dtype.type(these.start), out=start[contexts])
        del rest, bins
        value[these], below = values, here
        del values
    take_log10(below, log10[orders[-2] :])
    log10[BEGIN] = -np.inf
    trie = Trie(orders, start, value, log10, backoff)
    return Built(trie.keeping(kept) if any(prune) else trie, parameters, by_order(notices))


def pruned_shares(
    shares: Shares, start: Integers, count: Array, threshold: int
) -> tuple[Floats, Floats]:
    """Own and rest, once the entries seen at most so often have given theirs to the rest."""
    if not threshold:
        return shares.own, shares.rest
    dropped = count <= threshold
    rest = shares.rest + bin_totals(start, shares.own * dropped)
    return shares.own * ~dropped, rest.astype(shares.rest.dtype)


def by_order(notices: Sequence[str | None]) -> list[str]:
    """The notices of the orders from 1 up, with each said once."""
    orders: dict[str, list[str]] = {}
    for order, notice in enumerate(notices, 1):
        if notice:
            orders.setdefault(notice, []).append(str(order))
    return [f"order {', '.join(where)}: {notice}" for notice, where in orders.items()]


def take_log10(probability: Floats, out: Floats) -> None:
    def task(first: int, last: int) -> None:
        with np.errstate(divide="ignore"):
            np.log10(probability[first:last], out=out[first:last])

    parallel_ranges(task, len(out))


@kernel
def interpolate(
    first: int,
    last: int,
    start: Integers,
    own: Floats,
    rest: Floats,
    coarser: Integers,
    below: Floats,
    probability: Floats,
) -> None:
    """p = own + rest * (p one level coarser), for the entries of the bins first:last."""
    for bin in range(first, last):
        for entry in range(start[bin], start[bin + 1]):
            prefetch(below, coarser[min(entry + AHEAD, len(coarser) - 1)])
            probability[entry] = own[entry] + rest[bin] * below[coarser[entry]]
