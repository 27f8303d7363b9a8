"""Which folds each run of a learning curve trains on, and which it is tested on."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from enuf.base.arrays import Integers
from enuf.data.folds import FOLDS, SPLIT_PARTS, Folds, shuffled

_SHARES = (1 / 24, 1 / 8, 1 / 6, 1 / 4, 1 / 3, 1 / 2, 2 / 3)
_COSTLY_SHARES = (1 / 12, 5 / 6)  # worth their cost only while the data is small
_TRAININGS_A_ROUND = 14  # what a round of all those sizes costs, in trainings on all the data
_SPARING_SHARES, _SPARING_TRAININGS = (1 / 24, 1 / 12, 1 / 6, 1 / 3, 1 / 2, 3 / 4), 6
_ROTATED = 150_000  # past so many documents, one held-out quarter measures well enough
_TEST_SET_SHARES, _TEST_SET_RUNS = (1 / 24, 1 / 12, 1 / 6, 1 / 3, 1 / 2, 1), 3
_FORWARD_SHARES, _FORWARD_RUNS = (1 / 24, 1 / 12, 1 / 6, 1 / 3, 1 / 2, 2 / 3), 4


@dataclass(frozen=True)
class Effort:
    training: int = 16_000_000
    """Instances to train on in all. Small data gets more sizes and rounds within this."""
    testing: int = 300_000
    """The most instances tested at each size."""
    rounds: int = 4
    """The most times that the whole curve is measured, each with the folds in a new order."""
    deals: int = 24
    """The most times that small data is dealt into new folds instead, where runs cost little."""


class Run(NamedTuple):
    round: int
    training: Integers
    testing: Integers


class Size(NamedTuple):
    """One point of a curve. In each round, its runs test no fold twice."""

    runs: list[Run]
    example: Integers
    """One training set of this size, for a learner to tune on."""


def rotation(folds: Folds[Any], effort: Effort) -> list[Size]:
    """Cross-validation at each size, for the price of a few trainings.

    The folds stand in a ring. A run trains on some neighbouring folds and is tested on the next
    ones, and the runs go once round the ring. Every document then counts equally in training and
    in testing at every size, so the luck of the draw cancels out of the curve's slope.
    """
    count = len(folds)
    if count < 2:
        return []
    rounds = effort.training // (_TRAININGS_A_ROUND * folds.instances)
    widths = _widths(_SHARES + (_COSTLY_SHARES if rounds else ()), count)
    random = np.random.default_rng(folds.seed)
    rings = [random.permutation(count) for _ in range(min(max(rounds, 1), effort.rounds))]
    return [Size(list(_go_round(rings, width)), rings[0][:width]) for width in widths]


def sparing(folds: Folds[Any], effort: Effort) -> list[Size]:
    """A rotation with fewer sizes and at most four runs of each, for the price of six trainings.

    Of large data, a quarter of the folds are held out, for the price of two.
    """
    count, rounds = len(folds), effort.training // (_SPARING_TRAININGS * folds.instances)
    if count < 2:
        return []
    random = np.random.default_rng(folds.seed)
    rings = [random.permutation(count) for _ in range(min(max(rounds, 1), effort.rounds))]
    widths = _widths(_SPARING_SHARES, count)
    if count == FOLDS and max(len(folds.sizes), folds.instances // 10) > _ROTATED:
        runs = [Run(0, rings[0][:width], rings[0][widths[-1] :]) for width in widths]
        return [Size([run], run.training) for run in runs]
    return [Size(list(_go_round(rings, it, -(-count // 4))), rings[0][:it]) for it in widths]


def forward(folds: Folds[Any]) -> list[Size]:
    """For folds in order of time. Each part of the last third is tested on its recent past."""
    count = len(folds)
    if count < 2:
        return []
    past = min(round(_FORWARD_SHARES[-1] * count), count - 1)
    tests = np.array_split(np.arange(past, count), min(count - past, _FORWARD_RUNS))
    widths = (width for width in _widths(_FORWARD_SHARES, count) if width <= past)
    runs = ([Run(0, np.arange(it[0] - width, it[0]), it) for it in tests] for width in widths)
    return [Size(each, each[0].training) for each in runs]


def on_test_set(folds: Folds[Any], tests: int) -> list[Size]:
    """Every run is tested on all of so many other folds. The largest trains on everything."""
    order, sizes = shuffled(len(folds), folds.seed), []
    for width in sorted({max(round(share * len(folds)), 1) for share in _TEST_SET_SHARES}):
        firsts = range(min(len(folds) // width, _TEST_SET_RUNS))
        runs = [Run(it, order[it * width :][:width], np.arange(tests)) for it in firsts]
        sizes.append(Size(runs, runs[0].training))
    return sizes


def within_splits(splits: int) -> list[Size]:
    """For folds that `of_splits` made: each test, after more and more of its own training."""
    firsts = np.arange(splits) * (SPLIT_PARTS + 1)
    widths = (SPLIT_PARTS >> halvings for halvings in range(4, -1, -1))
    runs = (
        [Run(0, it + np.arange(width), np.array([it + SPLIT_PARTS])) for it in firsts]
        for width in widths
    )
    return [Size(each, each[0].training) for each in runs]


def _widths(shares: tuple[float, ...], count: int) -> list[int]:
    """How many folds each size trains on."""
    widths = {min(max(round(share * count), 1), count - 1) for share in shares}
    return list(range(1, min(max(*widths, 6) + 1, count))) if count < 12 else sorted(widths)


def _go_round(rings: list[Any], width: int, least_step: int = 1) -> Iterator[Run]:
    for turn, ring in enumerate(rings):
        step = min(max(width, least_step), len(ring) - width)
        for first in range(0, len(ring), step):
            yield Run(turn, np.roll(ring, -first)[-width:], ring[first : first + step])
