"""Running the trainings and tests of a learning curve."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextvars import copy_context
from dataclasses import dataclass
from itertools import groupby, islice, pairwise
from typing import Any, Generic, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from enuf.base.arrays import Floats, Integers, offsets_of
from enuf.base.kernel import COMPILING
from enuf.base.work import parallel_map, report, working
from enuf.data.folds import Data, Folds
from enuf.forecasting.measuring.designs import Run, Size
from enuf.forecasting.measuring.measurement import (
    Curve,
    Measurement,
    Score,
    Statistics,
    spread_of,
)
from enuf.metrics.metric import mean

Scorer = Callable[[Data, Data], Mapping[str, ArrayLike | Statistics]]
"""Trains on the first and tests on the second. By name, it gives a metric's `Statistics`, or a
loss for each test instance, or one score for them all."""

Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]
Measurements = dict[str, list[Measurement]]

MEASURING = "measuring the learning curve"
_TEST_BLOCK = 200


def on_threads(task: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
    """`parallel_map`, without the stages of each task, which would drown the curve's progress."""
    outside = copy_context()

    def only_compiling(stage: str, _: float | None) -> None:
        if stage == COMPILING:
            outside.copy().run(report, stage)

    def quietly(item: Any) -> Any:
        with working(progress=only_compiling):
            return task(item)

    return parallel_map(quietly, items)


def measure(
    folds: Folds[Data],
    sizes: Sequence[Size],
    prepare: Callable[[Data], Scorer[Data]],
    most_tested: int,
    mapper: Mapper = on_threads,
    stage: str = MEASURING,
    tested: Folds[Data] | None = None,
) -> Measurements:
    """Each metric at each size. `prepare` sees one training set of each size, to tune on.

    A size at which a metric is ever missing or infinite is left out for it. `tested` has the
    folds that the runs are tested on, where those are not `folds`.
    """
    if not sizes:
        return {}
    tested = folds if tested is None else tested
    tests, fold_sizes, test_sizes = _TestSample.of(tested, most_tested), folds.totals, tested.totals
    scorers = list(parallel_map(lambda size: prepare(folds.take(size.example)), sizes))

    def train_and_test(job: tuple[Scorer[Data], Run]) -> dict[str, _Tested]:
        scorer, run = job
        found = scorer(folds.take(run.training), tests.take(run.testing))
        return {name: _Tested.of(each, tests.sizes[run.testing]) for name, each in found.items()}

    jobs = [(scorer, run) for scorer, size in zip(scorers, sizes, strict=True) for run in size.runs]
    finished = np.cumsum([len(run.training) for _, run in jobs])

    def results() -> Iterator[dict[str, _Tested]]:
        for result, done in zip(mapper(train_and_test, jobs), finished, strict=True):
            report(stage, done / finished[-1])
            yield result

    measurements: Measurements = defaultdict(list)
    stream = results()
    for size in sizes:
        found = list(islice(stream, len(size.runs)))
        for name in (name for name in found[0] if all(name in each for each in found)):
            point = _combine(
                size.runs, [each[name] for each in found], fold_sizes, test_sizes, tests.sizes
            )
            if np.isfinite(point.value):
                measurements[name].append(point)
    next(stream, None)  # so that the workers are let go
    return {name: sorted(each, key=lambda it: it.instances) for name, each in measurements.items()}


def curves_of(measurements: Measurements) -> dict[str, Curve]:
    return {name: Curve.of(each) for name, each in measurements.items()}


class _Tested(NamedTuple):
    statistics: Floats
    """A row for each of the run's test folds."""
    score: Score
    is_one_score: bool

    @classmethod
    def of(cls, found: ArrayLike | Statistics, sizes: Integers) -> "_Tested":
        edges = offsets_of(sizes)
        if isinstance(found, Statistics):
            sums = [found.of(slice(*fold)) for fold in pairwise(edges)]
            return cls(np.array(sums, float), found.score, False)
        losses = np.broadcast_to(np.asarray(found, float), edges[-1])
        statistics = np.stack([np.add.reduceat(losses, edges[:-1]), sizes], axis=1)
        return cls(statistics, mean, np.ndim(found) == 0)


def _combine(
    runs: list[Run],
    found: list[_Tested],
    trained_sizes: Integers,
    fold_sizes: Integers,
    tested_sizes: Integers,
) -> Measurement:
    """The mean over rounds. A fold that was sampled for testing counts as the whole fold."""
    rounds, first = runs[-1].round + 1, found[0]
    statistics = np.zeros((len(fold_sizes), *first.statistics.shape[1:]))
    for run, each in zip(runs, found, strict=True):
        statistics[run.testing] += each.statistics / rounds
    tested = np.unique(np.concatenate([run.testing for run in runs]))
    statistics = (statistics[tested].T * (fold_sizes / tested_sizes)[tested]).T

    trained, held_out = np.array(
        [(trained_sizes[run.training].sum(), fold_sizes[run.testing].sum()) for run in runs]
    ).T
    instances = float(np.exp(np.average(np.log(trained), weights=held_out)))
    spread = None
    if first.is_one_score and np.isfinite(statistics).all():
        scores = np.array([mean(each.statistics[0]) for each in found])
        by_round = (list(it) for _, it in groupby(range(len(runs)), lambda i: runs[i].round))
        spread = spread_of([(scores[each], held_out[each]) for each in by_round])
    weights = fold_sizes[tested] / fold_sizes[tested].sum()
    return Measurement(instances, statistics, weights, first.score, spread)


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
