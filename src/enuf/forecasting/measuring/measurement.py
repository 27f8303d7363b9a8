"""A score at one training size, with its standard error, from statistics that add up."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from enuf.base.arrays import Floats
from enuf.data.folds import FOLDS
from enuf.metrics.metric import mean

Score = Callable[[Floats], float]

_POOLED_SIZES = 3


class Statistics(NamedTuple):
    """A metric on one run's test instances: their sums for any slice, and the score of a sum."""

    of: Callable[[slice], Floats]
    score: Score


class Spread(NamedTuple):
    """What the differences between runs say about the variance of their mean."""

    variance: float
    freedom: int


@dataclass(frozen=True)
class Measurement:
    instances: float
    """The size of the training sets."""
    statistics: Floats
    """A row for each fold that was tested."""
    weights: Floats
    """Each fold's share of the instances."""
    score: Score = mean
    between_runs: Spread | None = None
    """Where a run gives one score for all its folds, they are not independent evidence."""

    @property
    def value(self) -> float:
        return self.score(self.statistics.sum(axis=0))

    def leaving_out(self) -> Floats:
        """The score without each fold in turn."""
        total = self.statistics.sum(axis=0)
        return np.array([self.score(total - fold) for fold in self.statistics])

    def standard_error(self) -> float:
        """By the jackknife over folds."""
        influence = np.nan_to_num((1 - self.weights) * (self.value - self.leaving_out()))
        return float(np.sqrt(_variance(influence, self.weights)))


@dataclass(frozen=True)
class Curve:
    instances: Floats
    """The training sizes, rising."""
    values: Floats
    noise: float
    """The standard error of the last value."""

    @classmethod
    def of(cls, measurements: Sequence[Measurement]) -> Self:
        sizes, values = np.array([(each.instances, each.value) for each in measurements]).T
        spreads = [each.between_runs for each in measurements[-_POOLED_SIZES:] if each.between_runs]
        if not spreads:
            return cls(sizes, values, measurements[-1].standard_error())
        # The largest size has few runs, so its neighbours help, and Student's t widens the rest.
        freedom = max(sum(each.freedom for each in spreads), 1)
        variance = sum(each.variance * each.freedom for each in spreads) / freedom
        widening = max(student_t(freedom) / student_t(FOLDS - 1), 1)
        return cls(sizes, values, float(np.sqrt(variance)) * widening)

    @classmethod
    def mean(cls, curves: Sequence[Self]) -> Self:
        """Of curves that were measured on the same data, at the larger sizes that all have."""
        shared = slice(-min(len(each.values) for each in curves), None)
        sizes, values = np.mean([(it.instances[shared], it.values[shared]) for it in curves], 0)
        return cls(sizes, values, float(np.mean([each.noise for each in curves])))


def spread_of(rounds: Sequence[tuple[Floats, Floats]]) -> Spread:
    """From each round's scores, one a run, and how many instances each run was tested on."""
    variances = []
    for scores, sizes in rounds:
        weights = sizes / sizes.sum()
        variances.append(_variance(weights * (scores - scores @ weights), weights))
    return Spread(float(np.mean(variances)), sum(len(scores) - 1 for scores, _ in rounds))


def student_t(freedom: float) -> float:
    """The 95th percentile of Student's t, within 4% from two degrees of freedom on."""
    return 1.645 * (1 + 0.93 / freedom + 0.9 / freedom**2)


def _variance(influence: Floats, weights: Floats) -> float:
    return float(influence @ influence) / max(1 - float(weights @ weights), 1e-12)
