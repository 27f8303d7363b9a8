"""The future of cross-entropy. Most of its fall comes from n-grams that are no longer unseen."""

import numpy as np

from enuf.base.arrays import Floats
from enuf.forecasting.extrapolating.blend import Blend, box_cox, level_of_few, trend_of
from enuf.forecasting.extrapolating.power_law import power_law_change
from enuf.forecasting.extrapolating.projection import STEPS, Projection
from enuf.forecasting.extrapolating.scale import Scale
from enuf.forecasting.extrapolating.score import project_on
from enuf.forecasting.extrapolating.unseen import UnseenRate
from enuf.forecasting.extrapolating.weights import WEIGHTS
from enuf.forecasting.measuring.measurement import Curve
from enuf.forecasting.measuring.pilot import Pilot

_MOST_RATIO = 2.5
_RARE = 1.5  # an n-gram that was unseen this many log steps ago is rare now
_PRIOR_TOKENS = 5


def by_match(curves: dict[str, Curve], order: int) -> tuple[Floats, Floats]:
    """The share of tokens, and their bits a token of text, by the length of the n-gram found.

    Each has a row for each length, and a column for each size of the curve.
    """
    bits = curves["cross_entropy"].values

    def split(name: str, whole: Floats) -> Floats:
        unseen = (curves[f"{name} {depth}"].values[-len(bits) :] for depth in range(order))
        return np.diff([0 * whole, *unseen, whole], axis=0)

    return split("unseen", np.ones_like(bits)), split("bits unseen", bits)


def entropy_blend(curves: dict[str, Curve], unseen: list[Curve], pilot: Pilot) -> Blend:
    curve = curves["cross_entropy"]
    trend = trend_of(curve, pilot.instances, curve.values, reach=0.5)
    shares, bits = by_match(curves, len(unseen))
    # A length that no token has costs what its neighbours do.
    found = np.flatnonzero(shares[:, -1] > 1e-9)
    costs = np.interp(np.arange(len(shares)), found, bits[found, -1] / shares[found, -1])
    prior = _PRIOR_TOKENS / pilot.instances
    past_costs = (bits + prior * costs[:, None]) / (shares + prior)
    slopes = [trend_of(curve, pilot.instances, each, reach=1).slope for each in past_costs]

    orders = [UnseenRate.of(each, pilot) for each in unseen]
    rates, rare = (np.array([each.expected(lag) for each in orders]) for lag in (0, _RARE))
    falls = rates - rates[:, :1]
    matches = -np.diff(costs) @ falls
    shares_ahead = np.diff(rates, axis=0, prepend=0, append=1)
    power_law = power_law_change(curve, pilot.instances)
    # Longer matches may cost less only because they are commoner words. Then the curve says so.
    borne_out = np.minimum(_MOST_RATIO * power_law / np.minimum(matches, -1e-9), 1)
    from_counts = {
        "longer matches": matches,
        "known words": falls[0],  # which also become context for the words after them
        "cost of each length": np.cumsum(slopes @ shares_ahead * np.diff(box_cox(0.3), prepend=0)),
        "rare matches": (rare - rare[:, :1])[1:].sum(axis=0),
    }
    terms = {name: borne_out * term for name, term in from_counts.items()}
    terms["power law"] = power_law
    deviations = {
        "level of few": level_of_few(curve.noise, pilot),
        "unseen words": (costs[0] - costs[1]) * orders[0].doubt(),
        "against the power law": matches - power_law,
        "not borne out": (1 - borne_out) * matches,
        "distance": STEPS,
    }
    return Blend(trend, curve.noise, pilot, terms, own_deviations=deviations)


def project_entropy(
    curves: dict[str, Curve], unseen: list[Curve], pilot: Pilot, kneser_ney: bool
) -> Projection:
    """The weights were fitted to Kneser-Ney. Any other estimator follows its curve alone."""
    curve, label = curves["cross_entropy"], "cross-entropy"
    if not kneser_ney:
        return project_on(Scale(False, "bits", 0), label, curve, pilot)
    lines = entropy_blend(curves, unseen, pilot).lines(WEIGHTS["entropy"])
    return Projection(label, "bits", curve, pilot.instances, *lines).within(0)
