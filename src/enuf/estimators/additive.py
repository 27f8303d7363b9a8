"""Maximum likelihood, and the laws that add a constant to every count."""

from dataclasses import dataclass, replace
from numbers import Real
from typing import Self

import numpy as np

from enuf.base.errors import UsageError
from enuf.counting.spectrum import Frequencies, bin_spectra
from enuf.estimators.evaluate import gather
from enuf.estimators.one_level import Adjusted, OneLevel, last_bins
from enuf.estimators.tuning import Trial

_LEAST, _MOST = 1e-20, 1e6


def adding(constant: float, frequencies: Frequencies) -> Adjusted:
    """r* = (r + constant) N / (N + constant B), for N instances and B possible entries."""
    instances, possible = frequencies.instances, frequencies.unseen + frequencies.n.sum()
    return Adjusted((np.arange(2) + constant) * instances / (instances + constant * possible))


@dataclass(frozen=True)
class MaximumLikelihood(OneLevel, built_in=True):
    """The relative frequency. A value that its bin has not seen gets zero."""

    name = "mle"

    def adjusted(self, frequencies: Frequencies, depth: int) -> Adjusted:
        return adding(0, frequencies)


@dataclass(frozen=True)
class Laplace(OneLevel, built_in=True):
    name = "laplace"

    def adjusted(self, frequencies: Frequencies, depth: int) -> Adjusted:
        return adding(1, frequencies)


@dataclass(frozen=True)
class ExpectedLikelihood(OneLevel, built_in=True):
    name = "expected-likelihood"

    def adjusted(self, frequencies: Frequencies, depth: int) -> Adjusted:
        return adding(0.5, frequencies)


@dataclass(frozen=True)
class Lidstone(OneLevel, built_in=True):
    name = "lidstone"
    lambda_: float | None = None
    """What is added. If it is not given, held-out data chooses it."""

    def __post_init__(self) -> None:
        given: object = self.lambda_
        if given is not None and not (isinstance(given, Real) and _LEAST <= float(given) <= _MOST):
            raise UsageError(f"lambda must be from {_LEAST:g} to {_MOST:g}, not {given!r}")

    @property
    def needs_held_out(self) -> bool:
        return self.lambda_ is None

    def adjusted(self, frequencies: Frequencies, depth: int) -> Adjusted:
        if self.lambda_ is not None:
            return adding(self.lambda_, frequencies)
        return adding(0.5, frequencies)._replace(notice="nothing is held out, so lambda is 0.5")

    def fitted(self, *trials: Trial) -> Self:
        from scipy.optimize import minimize_scalar

        counts, held = trials[0].counts, trials[0].sample()
        pairs = []
        for depth, level in enumerate(counts.levels):
            count = last_bins(counts, depth)[1]
            totals = bin_spectra(level.start, count, held.bins[depth], 1)[0]
            pairs.append(np.stack([gather(count, held.entries[depth], 0), totals])[:, totals > 0])
        seen, total = np.concatenate(pairs, axis=1)
        if not len(seen):
            return self
        # One imagined unseen value and one seen keep lambda from its bounds on scarce data.
        seen, total = np.append(seen, [0, 1]), np.append(total, [1, 1])

        def loss(log_lambda: float) -> float:
            added = np.exp(log_lambda)
            return float(-np.log((seen + added) / (total + added * counts.values)).sum())

        bounds = np.log(1e-3 / counts.values), np.log(1e3)
        return replace(self, lambda_=float(np.exp(minimize_scalar(loss, bounds=bounds).x)))
