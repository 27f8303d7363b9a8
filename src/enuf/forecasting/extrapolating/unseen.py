"""The future of an unseen rate, and of the number of types.

On the probit scale, an unseen rate falls along a nearly straight line in the logarithm of size.
"""

from dataclasses import replace
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from enuf.base.arrays import Floats
from enuf.forecasting.extrapolating.blend import Blend, Trend, box_cox, fading, trend_of
from enuf.forecasting.extrapolating.projection import FACTORS, STEPS, Projection
from enuf.forecasting.extrapolating.weights import WEIGHTS
from enuf.forecasting.measuring.measurement import Curve
from enuf.forecasting.measuring.pilot import FEW_DOCUMENTS, Pilot
from enuf.forecasting.measuring.rarefaction import Rarefaction

_NORMAL = NormalDist()
_PSEUDOCOUNT = 0.2  # keeps rates of 0 and 1 on the scale
_LEAST_UNSEEN = 5
_FLATNESSES = np.linspace(0.05, 1, 20)
_SKEWED, _FLAT = 0.55, 0.85


def to_probit(rates: ArrayLike, instances: int) -> Floats:
    shares = (np.asarray(rates) * instances + _PSEUDOCOUNT) / (instances + 2 * _PSEUDOCOUNT)
    return np.vectorize(_NORMAL.inv_cdf, otypes=[float])(np.clip(shares, 1e-15, 1 - 1e-15))  # type: ignore[no-any-return]


def from_probit(probits: ArrayLike, instances: int) -> Floats:
    shares = np.vectorize(_NORMAL.cdf, otypes=[float])(probits)
    return np.clip((shares * (instances + 2 * _PSEUDOCOUNT) - _PSEUDOCOUNT) / instances, 0, 1)  # type: ignore[no-any-return]


def unseen_blend(curve: Curve, pilot: Pilot) -> Blend:
    probits = to_probit(curve.values, pilot.instances)
    level, slope = trend_of(curve, pilot.instances, probits, reach=0.4)
    earlier = trend_of(curve, pilot.instances, probits, reach=1.5).slope
    slope, rate = min(slope, 0), _NORMAL.cdf(level)
    terms = {
        "slope": slope * box_cox(0.5),
        "bend": (slope - min(earlier, 0)) * box_cox(0.5),
        # What the pilot's own slope says fades, and the slope usual in language takes over.
        "usual slope": max(10 * slope, -1) * (STEPS - box_cox(0.5)),
        "repeats": slope * box_cox(0.3) * np.sqrt(pilot.repeats),
    }
    flat, finite = _running_out(curve, pilot)
    plunge = to_probit(finite, pilot.instances)
    plunge = np.minimum(plunge - plunge[0], slope * STEPS)
    noise = max(curve.noise, np.sqrt(rate * (1 - rate) / pilot.instances))
    return Blend(
        Trend(level, slope),
        min(noise / max(_NORMAL.pdf(level), 1e-15), 1),
        pilot,
        {name: (1 - flat) * gain for name, gain in terms.items()},
        known=flat * plunge,
        own_deviations={
            "running out": plunge - slope * STEPS,
            "distance when rare": (1 - rate) ** 8 * STEPS,
        },
    )


def _running_out(curve: Curve, pilot: Pilot) -> tuple[float, Floats]:
    """How sure it is that the types are a finite, flat set, and the unseen rate ahead if so.

    Fits u = c exp(-a m^r). Equally likely types give r = 1, and language gives under 0.5.
    """
    usable = curve.values * pilot.instances > _LEAST_UNSEEN
    if usable.sum() < 4 or pilot.documents < FEW_DOCUMENTS:
        return 0, 0 * STEPS
    sizes, rates = curve.instances[usable] / pilot.instances, curve.values[usable]
    weights = np.sqrt(fading(np.log(sizes), 1) * np.minimum(rates * pilot.instances, 200))
    fits = [np.polyfit(sizes**r, np.log(rates), 1, w=weights, full=True) for r in _FLATNESSES]
    best = int(np.argmin([fit[1].sum() for fit in fits]))
    flatness, (fall, log_c) = _FLATNESSES[best], fits[best][0]
    if fall > -1e-9:
        return 0, 0 * STEPS
    sure = float(np.clip((flatness - _SKEWED) / (_FLAT - _SKEWED), 0, 1))
    return sure, np.exp(np.minimum(log_c + fall * FACTORS**flatness, 0))


def unseen_ahead(curve: Curve, pilot: Pilot, lag: float = 0) -> Floats:
    """The expected rate at each of STEPS, or `lag` log steps before each."""
    blend = unseen_blend(curve, pilot)
    level, slope = blend.trend
    ahead = np.interp(STEPS - lag, STEPS, blend.change(WEIGHTS["unseen"]))
    return from_probit(level + ahead + slope * np.minimum(STEPS - lag, 0), pilot.instances)


def project_unseen(label: str, curve: Curve, pilot: Pilot) -> Projection:
    lines = from_probit(unseen_blend(curve, pilot).lines(WEIGHTS["unseen"]), pilot.instances)
    return Projection(label, "rate", curve, pilot.instances, *lines)


def project_types(words: Rarefaction, types: int, pilot: Pilot) -> Projection:
    """New types come at the unseen rate of the documents' word lists, where a word counts once."""
    listed = replace(words, instances=words.types * words.spread)
    entries = round(listed.instances.sum())
    rate = project_unseen("", listed.unseen(), replace(pilot, instances=entries))
    found = entries * FACTORS * np.array([rate.value, rate.low, rate.high])
    new = np.cumsum(found[:, 1:] + found[:, :-1], axis=1) * STEPS[1] / 2
    lines = types + np.pad(new, [(0, 0), (1, 0)])
    seen = words.seen()
    curve = replace(seen, values=np.maximum(seen.values - seen.values[-1] + types, 0))  # no marks
    return Projection("word types", "count", curve, pilot.instances, *lines, rising=True)
