"""The future of cross-entropy. Most of its fall comes from n-grams that are no longer unseen."""

import numpy as np

from enuf.base.arrays import Floats
from enuf.forecasting.extrapolating.blend import Blend, trend_of
from enuf.forecasting.extrapolating.power_law import score_blend
from enuf.forecasting.extrapolating.projection import Projection
from enuf.forecasting.extrapolating.unseen import unseen_ahead
from enuf.forecasting.extrapolating.weights import WEIGHTS
from enuf.forecasting.measuring.measurement import Curve
from enuf.forecasting.measuring.pilot import Pilot

_BITS_A_WORD = 8  # a word that becomes known also becomes context for the words after it
_MOST_RATIO = 2.5


def by_match(curves: dict[str, Curve], order: int) -> tuple[Floats, Floats]:
    """The share of tokens, and their bits a token of text, by the length of the n-gram found."""
    shares, bits = (
        [curves[f"{name} {depth}"].values[-1] for depth in range(order)]
        for name in ("unseen", "bits unseen")
    )
    return np.diff([0, *shares, 1]), np.diff([0, *bits, curves["cross_entropy"].values[-1]])


def entropy_blend(curves: dict[str, Curve], unseen: list[Curve], pilot: Pilot) -> Blend:
    curve = curves["cross_entropy"]
    trend = trend_of(curve, pilot.instances, curve.values, reach=0.5)
    shares, bits = by_match(curves, len(unseen))
    # A length that no token has costs what its neighbours do.
    found = np.flatnonzero(shares > 1e-9)
    costs = np.interp(np.arange(len(shares)), found, bits[found] / shares[found])
    rates = np.array([unseen_ahead(each, pilot) for each in unseen])
    falls = rates - rates[:, :1]
    matches = -np.diff(costs) @ falls + _BITS_A_WORD * falls[0]
    power_law = score_blend(curve, pilot, least=0).known
    # Longer matches may cost less only because they are commoner words. Then the curve says so.
    terms = {"longer matches": np.maximum(matches, _MOST_RATIO * power_law), "power law": power_law}
    return Blend(trend, curve.noise, pilot, terms)


def project_entropy(
    curves: dict[str, Curve], unseen: list[Curve], pilot: Pilot, kneser_ney: bool
) -> Projection:
    """The weights were fitted to Kneser-Ney. Any other estimator follows its curve alone."""
    curve = curves["cross_entropy"]
    if kneser_ney:
        lines = entropy_blend(curves, unseen, pilot).lines(WEIGHTS["entropy"])
    else:
        lines = score_blend(curve, pilot, least=0).lines(WEIGHTS["score"])
    return Projection("cross-entropy", "bits", curve, pilot.instances, *lines).within(0)
