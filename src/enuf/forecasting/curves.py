"""Learning curves, measured for the price of a few trainings.

At each size, the folds stand in a ring. A run trains on some neighbouring folds and is tested on
the next ones, and the runs go once round the ring. Every document then counts equally in training
and in testing at every size, so the luck of the draw cancels out of the curve's slope.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Generic

import numpy as np
from numpy.typing import ArrayLike

from enuf.base.arrays import Floats, Integers, offsets_of
from enuf.base.work import parallel_map, report
from enuf.forecasting.folds import Data, Folds

Scorer = Callable[[Data, Data], Mapping[str, ArrayLike]]
"""Trains on the first and tests on the second. Each loss has a value an instance, or just one."""

_FRACTIONS = (1 / 24, 1 / 8, 1 / 6, 1 / 4, 1 / 3, 1 / 2, 2 / 3)
_DEAR_FRACTIONS = (1 / 12, 5 / 6)  # worth their cost only while the data is small
_TEST_BLOCK = 200


@dataclass(frozen=True)
class Effort:
    training: int = 16_000_000
    """Instances to train on in all. Small data gets more sizes and rounds within this."""
    testing: int = 300_000
    """The most instances tested at each size."""
    rounds: int = 4
    """The most times that the whole curve is measured, each with the folds in a new order."""


@dataclass(frozen=True)
class Curve:
    instances: Floats
    """The training sizes, rising."""
    values: Floats
    noise: float
    """The standard error of the last value."""


def measure(
    folds: Folds[Data], prepare: Callable[[Data], Scorer[Data]], effort: Effort | None = None
) -> dict[str, Curve]:
    """A curve for each loss. `prepare` sees one training set of each size, to tune on."""
    if len(folds) < 2:
        return {}
    effort = effort or Effort()
    widths, rounds = _schedule(len(folds), folds.instances, effort)
    random = np.random.default_rng(folds.seed)
    rings = [random.permutation(len(folds)) for _ in range(rounds)]
    tests = _TestSample.of(folds, effort.testing)
    fold_sizes = np.array([folds.data.sizes[members].sum() for members in folds.members])

    scorers = {width: prepare(folds.take(rings[0][:width])) for width in widths}
    runs = [run for width in widths for ring in rings for run in _runs(ring, width)]

    def score(run: tuple[Integers, Integers]) -> dict[str, Floats]:
        training, testing = run
        losses = scorers[len(training)](folds.take(training), tests.take(testing))
        return {name: tests.means(testing, loss) for name, loss in losses.items()}

    tables: dict[str, Floats] = {}  # each loss by size and test fold
    log_sizes = np.zeros(len(widths))
    weights = fold_sizes / fold_sizes.sum()
    done, work = 0, sum(len(training) for training, _ in runs)
    for (training, testing), means in zip(runs, parallel_map(score, runs), strict=True):
        row = widths.index(len(training))
        log_sizes[row] += np.log(fold_sizes[training].sum()) * weights[testing].sum() / rounds
        for name, mean in means.items():
            table = tables.setdefault(name, np.zeros((len(widths), len(folds))))
            table[row, testing] += mean / rounds
        done += len(training)
        report("measuring the learning curve", done / work)
    rising = np.argsort(log_sizes)
    return {
        name: Curve(
            np.exp(log_sizes)[rising], (table @ weights)[rising], _noise(table[-1], weights)
        )
        for name, table in tables.items()
    }


def _schedule(folds: int, instances: int, effort: Effort) -> tuple[list[int], int]:
    """How many folds to train on at each size, and how many rounds the effort pays for."""
    rounds = effort.training // (14 * instances)  # a round of all sizes costs 14 trainings
    fractions = _FRACTIONS + (_DEAR_FRACTIONS if rounds else ())
    widths = {min(max(round(fraction * folds), 1), folds - 1) for fraction in fractions}
    if folds < 12:
        widths = set(range(1, min(max(*widths, 6) + 1, folds)))
    return sorted(widths), min(max(rounds, 1), effort.rounds)


def _runs(ring: Integers, width: int) -> Iterator[tuple[Integers, Integers]]:
    """Training and test folds, such that each fold is tested once."""
    step = min(width, len(ring) - width)
    for first in range(0, len(ring), step):
        yield np.roll(ring, -first)[-width:], ring[first : first + step]


def _noise(values: Floats, weights: Floats) -> float:
    """The standard error of a weighted mean over folds."""
    deviations = weights * (values - values @ weights)
    return float(np.sqrt(deviations @ deviations / (1 - weights @ weights)))


@dataclass(frozen=True)
class _TestSample(Generic[Data]):
    """The same test instances for every size: all of each fold, or random blocks of it."""

    data: Data
    members: list[Integers]
    sizes: Integers

    @classmethod
    def of(cls, folds: Folds[Data], most: int) -> "_TestSample[Data]":
        data, members = folds.data, folds.members
        if folds.instances > most:
            fold_of = np.empty(len(data.sizes), np.int8)
            for fold, documents in enumerate(members):
                fold_of[documents] = fold
            data = data.cut(_TEST_BLOCK)
            ends = np.cumsum(folds.data.sizes)
            fold_of = fold_of[np.searchsorted(ends, offsets_of(data.sizes)[:-1], side="right")]
            random = np.random.default_rng(folds.seed)
            blocks = (np.flatnonzero(fold_of == fold) for fold in range(len(folds)))
            share = most / folds.instances
            members = [
                np.sort(random.choice(each, int(np.ceil(share * len(each))), replace=False))
                for each in blocks
            ]
        return cls(data, members, np.array([data.sizes[each].sum() for each in members]))

    def take(self, folds: Integers) -> Data:
        return self.data.take(np.concatenate([self.members[fold] for fold in folds]))

    def means(self, folds: Integers, losses: ArrayLike) -> Floats:
        sizes = self.sizes[folds]
        each = np.broadcast_to(np.asarray(losses, float), sizes.sum())
        means: Floats = np.add.reduceat(each, offsets_of(sizes)[:-1]) / sizes
        return means
