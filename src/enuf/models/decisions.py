"""Choosing a value for each labelled instance, at the finest level whose evidence is confident."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np

from enuf.base.arrays import MISSING, Array, Floats, Integers, offsets_of
from enuf.base.bisection import bisect
from enuf.base.kernel import inline, kernel
from enuf.counting.bins.instances import History, Placed
from enuf.counting.counts import Counts
from enuf.estimators.estimator import Shares

_NEARLY = 1e-7  # fractional counts that differ by less are tied
_SLOT, _BACK, _RADIX, _FIRST_KEY, _LAST_KEY = range(5)  # the columns of History.steps


class Evidence(NamedTuple):
    """The counts and shares of all levels, end to end. The mode learner has no shares."""

    start: Integers
    value: Integers
    seen: Array
    own: Floats
    rest: Floats

    @classmethod
    def of(cls, counts: Counts, shares: list[Shares]) -> Self:
        levels = counts.levels
        firsts = offsets_of(np.array([level.entries for level in levels]))
        starts = [level.start[:-1] + first for level, first in zip(levels, firsts, strict=False)]
        return cls(
            np.concatenate([*starts, firsts[-1:]]),
            np.concatenate([level.value for level in levels]),
            np.concatenate([level.count for level in levels]),
            np.concatenate([np.empty(0), *(each.own for each in shares)]),
            np.concatenate([np.empty(0), *(each.rest for each in shares)]),
        )


class Choices(NamedTuple):
    """For each instance."""

    value: Integers
    probability: Floats
    depth: Integers
    """The level that decided."""
    deepest: Integers
    """The finest level with any data for it."""
    distribution: Floats
    """The probability of every value, if that was asked for."""


@dataclass(frozen=True)
class Decider:
    evidence: Evidence
    nested: bool
    confidence: float | None = None
    seed: int = 0

    def decide(self, placed: Placed, rows: Integers, distribution: bool = False) -> Choices:
        """Decide the rows in turn. An indicator that is a label reads the earlier decisions."""
        size, bins = len(rows), len(self.evidence.start) - 1
        choices = Choices(
            np.empty(size, np.int32),
            np.empty(size),
            np.empty(size, np.int32),
            np.empty(size, np.int32),
            np.zeros((size if distribution else 0, placed.values)),
        )
        work = _Work(
            np.empty(len(placed.bins), np.int64),
            placed.first_slot,
            np.zeros(placed.values),
            np.empty(placed.values, np.int64),
            np.empty(placed.values, np.int64),
            np.full(bins, MISSING, np.int32),
        )
        position = np.empty(0, np.int32) if placed.position is None else placed.position
        margin = NormalDist().inv_cdf(self.confidence or 0.5)
        arguments = placed.history, position, placed.first_bin, self.evidence, self.nested
        _decide(rows, *arguments, margin, self.seed % 2**31, work, choices)
        return choices


class _Work(NamedTuple):
    bins: Integers
    """The present instance's bin in each slot, numbered as in Evidence."""
    first_slot: Integers
    score: Floats
    """By value. Between uses, all are zero."""
    scored: Integers
    tied: Integers
    precedent: Integers
    """By bin: an earlier instance whose decision that bin settled."""


@kernel
def _decide(
    rows: Integers,
    history: History,
    position: Integers,
    first_bin: Integers,
    evidence: Evidence,
    nested: bool,
    margin: float,
    seed: int,
    work: _Work,
    choices: Choices,
) -> None:
    """Fill in the `choices` for each of `rows`, in turn.

    Each is decided at its finest level with a confident lead. Where one bin settles a decision
    alone, later instances in that bin copy it from their `precedent`.
    """
    for i in range(len(rows)):
        _find_bins(i, rows, history, position, first_bin, choices.value, work.bins)
        deepest = _finest_with_data(evidence, work)
        sole_bin = _sole_bin(deepest, work)
        choices.deepest[i] = deepest
        earlier = work.precedent[sole_bin] if sole_bin != MISSING else MISSING
        if earlier != MISSING:
            choices.value[i], choices.depth[i] = choices.value[earlier], choices.depth[earlier]
            choices.probability[i] = choices.probability[earlier]
            continue
        depth = deepest
        scored = _pool(depth, evidence, work)
        while depth > 0 and not (scored and _is_confident(scored, margin, work)):
            _clear(scored, work)
            depth -= 1
            scored = _pool(depth, evidence, work)
        choices.depth[i] = depth
        if len(evidence.rest):
            _clear(scored, work)
            _choose_likeliest(i, depth, seed, evidence, work, choices)
            consulted = 0
        else:
            consulted = _choose_mode(i, depth, scored, seed, evidence, work, choices)
        settled_alone = sole_bin != MISSING and (nested or consulted == deepest)
        if settled_alone and not len(choices.distribution):
            work.precedent[sole_bin] = i


@inline
def _finest_with_data(evidence: Evidence, work: _Work) -> int:
    """The finest depth at which one of the instance's bins has a count. Depth 0 always has."""
    for depth in range(len(work.first_slot) - 2, 0, -1):
        for slot in range(work.first_slot[depth], work.first_slot[depth + 1]):
            here = work.bins[slot]
            if here >= 0:
                if work.precedent[here] != MISSING:
                    return depth
                for entry in range(evidence.start[here], evidence.start[here + 1]):
                    if evidence.seen[entry] > 0:
                        return depth
    return 0


@inline
def _sole_bin(depth: int, work: _Work) -> int:
    """The instance's bin at this depth, or MISSING if the level pools several."""
    slot = work.first_slot[depth]
    return int(work.bins[slot]) if work.first_slot[depth + 1] == slot + 1 else MISSING


@inline
def _find_bins(
    i: int,
    rows: Integers,
    history: History,
    position: Integers,
    first_bin: Integers,
    decided: Integers,
    bins: Integers,
) -> None:
    """Set `bins` to those of instance i, finishing any that read the labels `decided` so far."""
    row, steps = rows[i], history.steps
    for slot in range(len(bins)):
        bins[slot] = history.stems[slot, row]
    for step in range(len(steps)):
        slot, back, radix = steps[step, _SLOT], steps[step, _BACK], steps[step, _RADIX]
        low, high = steps[step, _FIRST_KEY], steps[step, _LAST_KEY]
        symbol = 0 if position[row] < back else MISSING
        if symbol == MISSING and i >= back and rows[i - back] == row - back:
            symbol = history.symbols[step, decided[i - back]]
        key = bins[slot] * radix + symbol if min(symbol, bins[slot]) >= 0 else MISSING
        found = bisect(history.keys, low, high, key)
        bins[slot] = found - low if found != MISSING else MISSING
    for slot in range(len(bins)):
        if bins[slot] >= 0:
            bins[slot] += first_bin[slot]


@inline
def _pool(depth: int, evidence: Evidence, work: _Work) -> int:
    """Score each value with its count in the instance's bins at a level. How many have one?"""
    scored = 0
    for slot in range(work.first_slot[depth], work.first_slot[depth + 1]):
        here = work.bins[slot]
        if here >= 0:
            for entry in range(evidence.start[here], evidence.start[here + 1]):
                value = evidence.value[entry]
                if evidence.seen[entry] > 0:
                    if work.score[value] == 0:
                        work.scored[scored] = value
                        scored += 1
                    work.score[value] += evidence.seen[entry]
    return scored


@inline
def _pool_tied(depth: int, tied: int, evidence: Evidence, work: _Work) -> int:
    """`_pool` for the tied values only, as a coarse bin may hold a great many others."""
    scored = 0
    for place in range(tied):
        value = work.tied[place]
        for slot in range(work.first_slot[depth], work.first_slot[depth + 1]):
            here = work.bins[slot]
            if here >= 0:
                entry = bisect(
                    evidence.value, evidence.start[here], evidence.start[here + 1], value
                )
                work.score[value] += evidence.seen[entry] if entry != MISSING else 0
        work.scored[scored] = value
        scored += work.score[value] > 0
    return scored


@inline
def _clear(scored: int, work: _Work) -> None:
    """Set the scores of the first `scored` listed values back to zero."""
    for place in range(scored):
        work.score[work.scored[place]] = 0


@inline
def _is_confident(scored: int, margin: float, work: _Work) -> bool:
    """A sign test of the commonest value against the next."""
    best = second = 0.0
    for place in range(scored):
        score = work.score[work.scored[place]]
        best, second = max(best, score), max(second, min(best, score))
    return best - second >= margin * math.sqrt(best + second)


@inline
def _choose_mode(
    i: int, depth: int, scored: int, seed: int, evidence: Evidence, work: _Work, choices: Choices
) -> int:
    """The commonest of the scored values. Gives the coarsest depth that had a say.

    Coarser levels break a tie, and then the seed. Depth 0 does not, so that a chain of one level
    is Lauer's learner. A tie in a pooled level goes straight to depth 0, as in Collins and Brooks.
    """
    best = total = 0.0
    for place in range(scored):
        value = work.tied[place] = work.scored[place]
        best, total = max(best, work.score[value]), total + work.score[value]
    choices.probability[i] = best / total
    if len(choices.distribution):
        for place in range(scored):
            choices.distribution[i, work.tied[place]] = work.score[work.tied[place]] / total
    tied, consulted = _keep_best(scored, work), depth
    _clear(scored, work)
    while tied > 1:
        pooled = scored > 0 and work.first_slot[consulted + 1] > work.first_slot[consulted] + 1
        if consulted <= 1 and not pooled:
            break
        consulted = 0 if pooled else consulted - 1
        scored = _pool_tied(consulted, tied, evidence, work)
        tied = _keep_best(tied, work)
        _clear(scored, work)
    choices.depth[i] = consulted if tied == 1 and consulted else depth
    choices.value[i] = _draw(tied, depth, seed, work)
    return consulted


@inline
def _choose_likeliest(
    i: int, depth: int, seed: int, evidence: Evidence, work: _Work, choices: Choices
) -> None:
    """The likeliest value by the shares. A level's bins have a say in proportion to their size."""
    carried, values = 1.0, len(work.score)
    for level in range(depth, -1, -1):
        total = passed_on = 0.0
        for slot in range(work.first_slot[level], work.first_slot[level + 1]):
            total += _size(work.bins[slot], evidence)
        for slot in range(work.first_slot[level], work.first_slot[level + 1]):
            here = work.bins[slot]
            size = _size(here, evidence)
            if size > 0:
                passed_on += size / total * evidence.rest[here]
                for entry in range(evidence.start[here], evidence.start[here + 1]):
                    work.score[evidence.value[entry]] += (
                        carried * size / total * evidence.own[entry]
                    )
        carried *= passed_on if total > 0 else 1.0
    for value in range(values):
        work.score[value] += carried / values
        work.tied[value] = value
        if len(choices.distribution):
            choices.distribution[i, value] = work.score[value]
    choices.value[i] = _draw(_keep_best(values, work), depth, seed, work)
    choices.probability[i] = work.score[choices.value[i]]
    for value in range(values):
        work.score[value] = 0


@inline
def _size(here: int, evidence: Evidence) -> float:
    """How many instances a bin holds. A MISSING bin holds none."""
    size = 0.0
    if here >= 0:
        for entry in range(evidence.start[here], evidence.start[here + 1]):
            size += evidence.seen[entry]
    return size


@inline
def _keep_best(tied: int, work: _Work) -> int:
    """Of the first `tied` values, keep those with the best score. How many are there?"""
    best, kept = work.score[work.tied[0]], 0
    for place in range(tied):
        best = max(best, work.score[work.tied[place]])
    for place in range(tied):
        if work.score[work.tied[place]] >= best - _NEARLY * abs(best):
            work.tied[kept] = work.tied[place]
            kept += 1
    return kept


@inline
def _draw(tied: int, depth: int, seed: int, work: _Work) -> int:
    """One of the tied values at random, but always the same one for the same bins."""
    mixed = np.uint64(seed)
    for slot in range(work.first_slot[depth], work.first_slot[depth + 1]):
        mixed = (mixed + np.uint64(work.bins[slot] + 2)) * np.uint64(0x9E3779B97F4A7C15)
        mixed = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(0xBF58476D1CE4E5B9)
    return int(work.tied[np.int64(mixed >> np.uint64(33)) % max(tied, 1)])
