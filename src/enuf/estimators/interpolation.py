"""Linear interpolation of each level's relative frequencies (Jelinek and Mercer, 1980).

Each bin trusts its own frequencies so far, and leaves the rest to the coarser levels. An empty bin
has no frequencies, so the others' weights then grow in proportion.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from enuf.base.arrays import Array, Floats, Integers
from enuf.base.errors import UsageError
from enuf.base.kernel import inline, kernel
from enuf.base.work import parallel_ranges
from enuf.counting.counts import Counts, Level
from enuf.counting.spectrum import bin_spectra
from enuf.estimators.estimator import Estimator, Shares
from enuf.estimators.evaluate import gather
from enuf.estimators.tuning import Trial

_UNFITTED = "nothing is held out, so the weights are not fitted"
_EVEN = np.full((1, 1), 0.5)
# By bucket, before any fitting: about Witten-Bell's weight, which is mean / (mean + 1).
_USUAL = np.tile(1 / (1 + 2 ** (-np.arange(12) / 2)), (16, 1))
_PRIOR_INSTANCES = 2.0
_ROUNDS, _TOLERANCE = 200, 1e-5  # nats an instance


@dataclass(frozen=True)
class Interpolation(Estimator, built_in=True):
    """p = the sum over levels of weight * relative frequency."""

    name = "interpolation"
    reads_coarser = False
    weights: Sequence[float] | None = None
    """From the coarsest level to the finest, after an optional one for the uniform distribution.

    If they are not given, EM fits them to held-out data.
    """

    def __post_init__(self) -> None:
        if self.weights is None:
            return
        try:
            weights = tuple(map(float, self.weights))
        except (TypeError, ValueError):
            weights = ()
        if not (abs(sum(weights) - 1) < 1e-3 and min(weights) >= 0):
            raise UsageError("weights must be numbers from 0 to 1 that sum to 1: 0.2,0.5,0.3")
        object.__setattr__(self, "weights", weights)

    @property
    def needs_held_out(self) -> bool:
        return self.weights is None

    def shares(self, counts: Counts, depth: int) -> Shares:
        level, levels = counts.levels[depth], len(counts.levels)
        if self.weights is None:
            return Shares(*_trusting(level, _EVEN), notice=_UNFITTED)
        if len(self.weights) - levels not in (0, 1):
            raise UsageError(
                f"give {levels} weights, the coarsest level's first, or {levels + 1} to start with "
                f"the uniform distribution's, not {len(self.weights)}"
            )
        *coarser, weight = self.weights[: len(self.weights) - levels + depth + 1]
        trust = weight / (weight + sum(coarser)) if weight else 0.0
        return Shares(*_trusting(level, np.full((1, 1), trust)), {"weight": weight})

    def fitted(self, *trials: Trial) -> Self:
        weights = np.ones(1)
        for trust in _fit(trials[0], _EVEN):
            weights = np.append(weights * (1 - trust.item()), trust.item())
        return replace(self, weights=weights.tolist())


@dataclass(frozen=True)
class GeneralInterpolation(Estimator, built_in=True):
    """Weights that depend on the bin: on its total, and on the mean count of its values."""

    name = "general-interpolation"
    reads_coarser = False
    trust: tuple[Floats, ...] | None = field(default=None, repr=False, compare=False)
    """For each depth, the weight of a bin's own frequencies, by bucket."""

    @property
    def needs_held_out(self) -> bool:
        return self.trust is None

    def shares(self, counts: Counts, depth: int) -> Shares:
        if self.trust is None:
            return Shares(*_trusting(counts.levels[depth], _USUAL), notice=_UNFITTED)
        return Shares(*_trusting(counts.levels[depth], self.trust[depth]))

    def fitted(self, *trials: Trial) -> Self:
        return replace(self, trust=tuple(_fit(trials[0], _USUAL)))


def bucket(total: Any, distinct: Any, shape: tuple[int, ...]) -> Any:
    """A row for each doubling of the total, and two columns for each of the mean count."""
    row = np.minimum(np.log2(np.maximum(total, 1.0)), shape[0] - 1)
    mean = total / np.maximum(distinct, 1.0)
    column = np.minimum(2 * np.log2(np.maximum(mean, 1.0)), shape[1] - 1)
    return np.floor(row) * shape[1] + np.floor(column)


_bucket = inline(bucket)


def _fit(trial: Trial, prior: Floats) -> list[Floats]:
    """EM: a bucket's trust becomes the share that it explains of the instances that reach it."""
    held, steps = trial.sample(), []
    for level, bins, entries in zip(trial.counts.levels, held.bins, held.entries, strict=True):
        total, distinct = bin_spectra(level.start, level.count, bins, 1)
        sets, who = np.nonzero(total)
        pooled, total, distinct = total.sum(axis=0)[who], total[sets, who], distinct[sets, who]
        seen = gather(level.count, entries[sets, who], 0)
        buckets = bucket(total, distinct, prior.shape).astype(np.int64)
        steps.append((who.copy(), buckets, seen / total, total / pooled))
    size = held.bins[0].shape[1]
    trust, before = np.tile(prior.ravel(), (len(steps), 1)), -np.inf
    for _ in range(_ROUNDS):
        p = [np.full(size, 1 / trial.counts.values)]
        for step, weights in zip(steps, trust, strict=True):
            p.append(p[-1].copy())
            _expect(*step, weights, p[-2], p[-1])
        slope = 1 / p[-1]
        explained, reached = np.zeros_like(trust), np.zeros_like(trust)
        for d in reversed(range(len(steps))):
            _credit(*steps[d], trust[d], p[d], slope.copy(), slope, explained[d], reached[d])
        trust = (explained + _PRIOR_INSTANCES * prior.ravel()) / (reached + _PRIOR_INSTANCES)
        likelihood = np.log(p[-1]).mean()
        if abs(likelihood - before) < _TOLERANCE:
            break
        before = likelihood
    return list(trust.reshape(-1, *prior.shape))


@kernel
def _expect(
    who: Integers,
    buckets: Integers,
    frequency: Floats,
    part: Floats,
    trust: Floats,
    coarser: Floats,
    p: Floats,
) -> None:
    """Move p from `coarser` towards each bin's frequency. Pooled bins each have a part in it."""
    for j, i in enumerate(who):
        p[i] += trust[buckets[j]] * part[j] * (frequency[j] - coarser[i])


@kernel
def _credit(
    who: Integers,
    buckets: Integers,
    frequency: Floats,
    part: Floats,
    trust: Floats,
    coarser: Floats,
    slope: Floats,
    coarser_slope: Floats,
    explained: Floats,
    reached: Floats,
) -> None:
    """`slope` is that of each instance's final log probability against this level's p."""
    for j, i in enumerate(who):
        weight, arriving = trust[buckets[j]], slope[i] * part[j]
        explained[buckets[j]] += arriving * weight * frequency[j]
        reached[buckets[j]] += arriving * (weight * frequency[j] + (1 - weight) * coarser[i])
        coarser_slope[i] -= arriving * weight


def _trusting(level: Level, trust: Floats) -> tuple[Floats, Floats]:
    own, rest = np.empty(level.entries, np.float32), np.empty(level.bins, np.float32)
    parallel_ranges(_weigh, level.bins, level.start, level.count, trust, own, rest)
    return own, rest


@kernel
def _weigh(
    first: int, last: int, start: Integers, count: Array, trust: Floats, own: Floats, rest: Floats
) -> None:
    """own = w * count / total and rest = 1 - w, where w is the trust in a bin of that size."""
    flat = trust.ravel()
    for bin in range(first, last):
        total = distinct = 0.0
        for entry in range(start[bin], start[bin + 1]):
            total += count[entry]
            distinct += count[entry] > 0
        plain = total <= 1 or len(flat) == 1
        weight = flat[0 if plain else int(_bucket(total, distinct, trust.shape))] * (total > 0)
        if weight == 1:  # leave unseen values the share of one more instance
            weight = total / (total + 1)
        for entry in range(start[bin], start[bin + 1]):
            own[entry] = weight * count[entry] / total if total else 0.0
        rest[bin] = 1 - weight
