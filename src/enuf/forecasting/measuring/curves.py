"""Learning curves, measured for the price of a few trainings.

At each size, the folds stand in a ring. A run trains on some neighbouring folds and is tested on
the next ones, and the runs go once round the ring. Every document then counts equally in training
and in testing at every size, so the luck of the draw cancels out of the curve's slope.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextvars import copy_context
from dataclasses import dataclass, replace
from typing import Generic, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from enuf.base.arrays import Floats, Integers, offsets_of
from enuf.base.kernel import COMPILING
from enuf.base.work import parallel_map, report, working
from enuf.forecasting.measuring.folds import Data, Folds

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


class _Run(NamedTuple):
    size: int
    round: int
    training: Integers
    testing: Integers


def measure(
    folds: Folds[Data], prepare: Callable[[Data], Scorer[Data]], effort: Effort | None = None
) -> dict[str, Curve]:
    """A curve for each loss. `prepare` sees one training set of each size, to tune on.

    A size at which a loss is ever missing or infinite is left out of its curve.
    """
    if len(folds) < 2:
        return {}
    effort = effort or Effort()
    widths, rounds = _schedule(len(folds), folds.instances, effort)
    random = np.random.default_rng(folds.seed)
    rings = [random.permutation(len(folds)) for _ in range(rounds)]
    tests = _TestSample.of(folds, effort.testing)
    fold_sizes = np.array([folds.sizes[members].sum() for members in folds.members])

    scorers = list(parallel_map(lambda width: prepare(folds.take(rings[0][:width])), widths))
    runs = [
        _Run(size, turn, training, testing)
        for size, width in enumerate(widths)
        for turn, ring in enumerate(rings)
        for training, testing in _go_round(ring, width)
    ]

    outside = copy_context()

    def only_compiling(stage: str, _: float | None) -> None:
        """The stages of one run would drown the progress of the curve."""
        if stage == COMPILING:
            outside.copy().run(report, stage)

    def score(run: _Run) -> dict[str, Floats]:
        with working(progress=only_compiling):
            losses = scorers[run.size](folds.take(run.training), tests.take(run.testing))
        return {name: tests.means(run.testing, loss) for name, loss in losses.items()}

    shape = len(widths), rounds, len(folds)
    tables: dict[str, Floats] = defaultdict(lambda: np.full(shape, np.nan))
    trained = np.empty(shape)
    finished = np.cumsum([len(run.training) for run in runs])
    for run, means, done in zip(runs, parallel_map(score, runs), finished, strict=True):
        trained[run.size, run.round, run.testing] = fold_sizes[run.training].sum()
        for name, mean in means.items():
            tables[name][run.size, run.round, run.testing] = mean
        report("measuring the learning curve", done / finished[-1])

    weights = fold_sizes / fold_sizes.sum()
    sizes = np.exp(np.log(trained).mean(axis=1) @ weights)
    curves = {}
    for name, table in tables.items():
        by_fold = table.mean(axis=1)
        if len(usable := [size for size in np.argsort(sizes) if np.isfinite(by_fold[size]).all()]):
            noise = _noise(by_fold[usable[-1]], weights)
            curves[name] = Curve(sizes[usable], by_fold[usable] @ weights, noise)
    return curves


def measure_across(folds: Folds[Data], prepare: Callable[[Data], Scorer[Data]]) -> dict[str, float]:
    """Each loss when one half of the input, in its own order, is tested on the other."""
    middle = np.clip(np.searchsorted(np.cumsum(folds.sizes), folds.instances / 2), 1, None)
    halves = replace(folds, members=np.split(np.arange(len(folds.sizes)), [middle]))
    curves = measure(halves, prepare, Effort(rounds=1))
    return {name: float(curve.values[0]) for name, curve in curves.items()}


def _schedule(folds: int, instances: int, effort: Effort) -> tuple[list[int], int]:
    """How many folds to train on at each size, and how many rounds the effort pays for."""
    rounds = effort.training // (14 * instances)  # a round of all sizes costs 14 trainings
    fractions = _FRACTIONS + (_DEAR_FRACTIONS if rounds else ())
    widths = {min(max(round(fraction * folds), 1), folds - 1) for fraction in fractions}
    if folds < 12:
        widths = set(range(1, min(max(*widths, 6) + 1, folds)))
    return sorted(widths), min(max(rounds, 1), effort.rounds)


def _go_round(ring: Integers, width: int) -> Iterator[tuple[Integers, Integers]]:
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
        data, sizes, members = folds.data, folds.sizes, folds.members
        if folds.instances > most:
            fold_of = np.empty(len(sizes), np.int8)
            for fold, documents in enumerate(members):
                fold_of[documents] = fold
            data = data.cut(_TEST_BLOCK)
            sizes = data.sizes
            # Cutting a long sentence adds marks, so a block is placed by its share of the whole.
            middles = (np.cumsum(sizes) - sizes / 2) * (folds.instances / sizes.sum())
            fold_of = fold_of[np.searchsorted(np.cumsum(folds.sizes), middles)]
            random = np.random.default_rng(folds.seed)
            blocks = (np.flatnonzero(fold_of == fold) for fold in range(len(folds)))
            share = most / folds.instances
            members = [
                np.sort(random.choice(each, int(np.ceil(share * len(each))), replace=False))
                for each in blocks
            ]
        return cls(data, members, np.array([sizes[each].sum() for each in members]))

    def take(self, folds: Integers) -> Data:
        return self.data.take(np.concatenate([self.members[fold] for fold in folds]))

    def means(self, folds: Integers, losses: ArrayLike) -> Floats:
        sizes = self.sizes[folds]
        each = np.broadcast_to(np.asarray(losses, float), sizes.sum())
        means: Floats = np.add.reduceat(each, offsets_of(sizes)[:-1]) / sizes
        return means
