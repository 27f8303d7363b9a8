"""Modified Kneser-Ney with the discounts that give held-out documents the most probability."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from enuf.base.arrays import Array, Floats, Integers
from enuf.counting.spectrum import bin_spectra, spectrum
from enuf.estimators.evaluate import gather
from enuf.estimators.kneser_ney import KneserNey
from enuf.estimators.tuning import Trial

_BOUNDS = [(0.01, 0.999), (0.01, 1.999), (0.01, 2.999)]
_PULL = 2.0  # towards the closed form, in nats a squared count; it decides where data is scarce


@dataclass(frozen=True)
class KneserNeyTuned(KneserNey, built_in=True):
    name = "kneser-ney-tuned"
    discounts: tuple[tuple[float, ...], ...] | None = None
    """D_1, D_2 and D_3+ at each depth."""

    @property
    def needs_held_out(self) -> bool:
        return self.discounts is None

    def discounts_at(self, depth: int, n: Integers) -> tuple[Floats, str | None]:
        if self.discounts is not None:
            return np.array([0, *self.discounts[depth]]), None
        return super().discounts_at(depth, n)[0], "nothing is held out, so discounts are not tuned"

    def fitted(self, *trials: Trial) -> Self:
        from scipy.optimize import minimize

        counts, held = trials[0].counts, trials[0].sample()
        steps, closed = [], []
        for depth, level in enumerate(counts.levels):
            count = self.counted(counts, depth)
            steps.append(_Step.of(level.start, count, held.bins[depth][0], held.entries[depth][0]))
            closed.append(super().discounts_at(depth, spectrum(count, 4))[0][1:])
        first, bounds = np.ravel(closed), _BOUNDS * len(steps)
        arguments = first, steps, counts.values
        best = minimize(
            _loss, first, arguments, "L-BFGS-B", jac=True, bounds=bounds, options={"ftol": 1e-7}
        )
        return replace(self, discounts=tuple(map(tuple, best.x.reshape(-1, 3).tolist())))


class _Step(NamedTuple):
    """For the held-out instances whose bin has data: p = frequency - D @ taken + D @ freed * p'."""

    reached: Integers
    frequency: Floats
    taken: Floats
    freed: Floats

    @classmethod
    def of(cls, start: Integers, count: Array, bins: Integers, entries: Integers) -> Self:
        spectra = bin_spectra(start, count, bins, 3)
        reached = np.flatnonzero(spectra[0])
        total, seen = spectra[0, reached], np.ceil(gather(count, entries[reached], 0))
        taken = np.minimum(seen, 3) == np.arange(1, 4)[:, None]
        return cls(reached, seen / total, taken / total, spectra[1:, reached] / total)


def _loss(flat: Floats, closed: Floats, steps: list[_Step], values: int) -> tuple[float, Floats]:
    """Minus the log-likelihood, and its gradient by the chain rule from fine to coarse."""
    discounts, gradient = flat.reshape(-1, 3), np.empty((len(steps), 3))
    p, inputs = np.full(len(steps[0].reached), 1 / values), []
    for step, discount in zip(steps, discounts, strict=True):
        coarser, rest = p[step.reached], discount @ step.freed
        p[step.reached] = step.frequency - discount @ step.taken + rest * coarser
        inputs.append((coarser, rest))
    slope = -1 / p
    for depth in reversed(range(len(steps))):
        step, (coarser, rest) = steps[depth], inputs[depth]
        here = slope[step.reached]
        gradient[depth] = step.freed @ (here * coarser) - step.taken @ here
        slope[step.reached] = here * rest
    away = flat - closed
    return float(_PULL * away @ away - np.log(p).sum()), gradient.ravel() + 2 * _PULL * away
