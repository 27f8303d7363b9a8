"""The exact expected error of the mode learner, which picks each bin's commonest training value.

Ties are broken at random, so an empty bin is a guess among all the values.
"""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaln, gammaln, pdtr, xlog1py, xlogy

from enuf.base.arrays import Array, Floats
from enuf.base.errors import UsageError, check_whole
from enuf.theory.distributions import Bins, probabilities, table, unit_quadrature
from enuf.theory.noise import noisy_probability

MOST_TIE_NODES = 32  # exact for ties among 64 values; wider ties hardly ever decide anything
_NEGLIGIBLE = 1e-14
_EXACT_ROOT = 21  # E_n is exact below this number squared, and within 1e-4 from there on
_WINDOW = np.arange(-64, 64)


class ModeLearner:
    """The learner in bins whose values have the distribution q, trained on noisy labels."""

    def __init__(self, q: ArrayLike, noise: float = 0.0) -> None:
        truth = probabilities("q", q)
        if truth.ndim != 1:
            raise UsageError("q must be one distribution")
        distinct, self._number = np.unique(truth, return_counts=True)
        self.floor = float(1 - distinct[-1])
        self._regret = distinct[-1] - distinct
        self._label = noisy_probability(distinct, noise, len(truth))
        self._ties = unit_quadrature(min((len(truth) + 1) // 2, MOST_TIE_NODES))

        # By Chernoff's bound, the error is at the floor from `_settled` instances on.
        lead = np.diff(np.sqrt(self._label[-2:])).sum() ** 2
        self._settled = min(math.log(len(truth) / _NEGLIGIBLE) / max(lead, 1e-300), 1e12)
        sizes, excess = [np.zeros(1)], [np.array([distinct[-1] - 1 / len(truth)])]
        for root in range(0, min(_EXACT_ROOT, math.ceil(self._settled**0.5)), 3):
            sizes.append(np.arange(max(root**2, 1), (root + 3) ** 2, dtype=float))
            excess.append(self._exact_excess(sizes[-1]))
        if self._settled > _EXACT_ROOT**2:
            knots = 2 + int(20 * math.log(self._settled / _EXACT_ROOT**2))
            sizes.append(np.geomspace(_EXACT_ROOT**2, self._settled, knots))
            excess.append(self._poisson_excess(sizes[-1]))
        self._sizes = np.concatenate(sizes)
        self._log_excess = np.log(np.maximum(np.concatenate(excess), 1e-300))

    def bin_error(self, n: ArrayLike) -> Floats:
        """E_n, the expected error in a bin with n training instances."""
        return self.floor + self._excess(np.asarray(n, np.float64))

    def error(self, p: Bins | ArrayLike, instances: int) -> float:
        """R(m): E_n averaged over the binomial size of each bin, and then over the bins."""
        check_whole("instances", instances, 0)
        bins, m = Bins.of(p), float(instances)
        learning = m * bins.p < 2 * self._settled + 64
        share = bins.p[learning, None]
        # A wide binomial is smooth, so every few sizes stand for all. The step is odd because
        # E_n differs between odd and even n.
        step = np.maximum(2 * np.floor((np.sqrt(m * share * (1 - share)) / 3 - 1) / 2) + 1, 1)
        n = np.maximum(np.rint(m * share), -_WINDOW[0] * step) + step * _WINDOW
        possible, n = n <= m, np.minimum(n, m)
        log_chance = xlogy(n, share) + xlog1py(m - n, -share) - betaln(m - n + 1, n + 1)
        chance = possible * np.exp(log_chance - log_chance.max(axis=1, keepdims=True))
        excess = (chance * self._excess(n)).sum(axis=1) / chance.sum(axis=1)
        return self.floor + float(bins.mass[learning] @ excess)

    def _excess(self, n: Array) -> Floats:
        return np.asarray(np.exp(np.interp(n, self._sizes, self._log_excess, right=-np.inf)))

    def _exact_excess(self, sizes: Array) -> Floats:
        """E_n less the floor, for a run of sizes within three standard deviations of its middle.

        If the bin's size is Poisson, the values' counts are independent. Marking each instance
        with a root of unity lets a Fourier transform then pick out each exact size.
        """
        mean = ((sizes[0] ** 0.5 + sizes[-1] ** 0.5) / 2) ** 2
        period = 2 * math.ceil(6 * mean**0.5 + 12)
        count = np.arange(sizes[-1] + 1)
        count = count[count <= mean * self._label[-1] + 9 * (mean * self._label[-1]) ** 0.5 + 20]
        marks = np.exp(-2j * np.pi / period * np.outer(np.arange(period // 2 + 1), count))
        at = (_poisson(count, mean * label) * marks for label in self._label)
        marked = self._regret_of_winner((f.cumsum(axis=1)[:, :-1], f[:, 1:]) for f in at)
        return np.asarray(
            np.fft.irfft(marked, period)[sizes.astype(int) % period] / _poisson(sizes, mean)
        )

    def _poisson_excess(self, sizes: Array) -> Floats:
        """The same for large bins, where a Poisson size is as good as a fixed one."""
        mean = sizes[:, None] * self._label[-1]
        step = np.ceil(np.sqrt(mean) / 6)
        count = np.maximum(np.rint(mean), 1 - _WINDOW[0] * step) + step * _WINDOW
        means = (sizes[:, None] * label for label in self._label)
        running = ((pdtr(count - 1, each), pdtr(count, each)) for each in means)
        regret = self._regret_of_winner((less, upto - less) for less, upto in running)
        return np.asarray(step[:, 0] * regret)

    def _regret_of_winner(self, chances: Iterable[tuple[Array, Array]]) -> Array:
        """The expected regret of the commonest value, when the values' counts are independent.

        For each distinct probability, `chances` gives P(count < j) and P(count = j) along the
        last axis. With a uniform tie-breaker x, a value at j beats each other value with
        probability P(count < j) + x P(count = j).
        """
        nodes, weights = self._ties
        all_beaten, regret = np.ones(1), np.zeros(1)
        for (below, at), number, cost in zip(chances, self._number, self._regret, strict=True):
            beaten = below[..., None] + nodes * at[..., None]
            peers_beaten = beaten ** (number - 1) if number > 1 else 1
            regret = peers_beaten * (regret * beaten + all_beaten * number * cost * at[..., None])
            all_beaten = all_beaten * peers_beaten * beaten
        return np.asarray(regret.sum(axis=-2) @ weights)


def _poisson(count: Array, mean: float) -> Floats:
    return np.asarray(np.exp(xlogy(count, mean) - mean - gammaln(count + 1)))


def expected_error(
    p: Bins | ArrayLike, q: ArrayLike, instances: int, *, noise: float = 0.0
) -> float:
    """R(m) on true labels. q is one distribution of values for all bins, or a row for each."""
    if np.ndim(q) == 1:
        return ModeLearner(q, noise).error(p, instances)
    if isinstance(p, Bins):
        raise UsageError("with a row of q for each bin, p must list each bin's probability")
    weight, truth = table(p, q)
    kinds, kind = np.unique(np.sort(truth), axis=0, return_inverse=True)
    error = 0.0
    for index, row in enumerate(kinds):
        learner, alike = ModeLearner(row, noise), weight[kind.ravel() == index]
        excess = learner.error(Bins(alike, np.ones_like(alike)), instances) - learner.floor
        error += alike.sum() * learner.floor + excess
    return float(error)
