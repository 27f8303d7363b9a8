"""The future of a score of which only the name and the curve are known."""

from dataclasses import replace

import numpy as np

from enuf.forecasting.extrapolating.blend import Blend, Trend, box_cox, fading
from enuf.forecasting.extrapolating.projection import STEPS, Projection
from enuf.forecasting.extrapolating.scale import Scale, guess_scale
from enuf.forecasting.extrapolating.weights import WEIGHTS
from enuf.forecasting.measuring.measurement import Curve
from enuf.forecasting.measuring.pilot import Pilot
from enuf.metrics.metric import Metric

# A log-normal prior on the exponent, and a little for curves that steepen or stop short.
_FADING, _STEEPENING = np.geomspace(0.02, 3, 70), np.linspace(-1, -0.05, 20)
_EXPONENTS = np.append(_STEEPENING, _FADING)[:, None]
_LOG_PRIOR = np.append(np.full(20, -4), np.maximum(-((np.log(_FADING / 0.15) / 0.7) ** 2) / 2, -3))
_REACH = 0.8


def score_blend(curve: Curve, pilot: Pilot, least: float = -np.inf) -> Blend:
    """Power laws a m^-b + c, with c at least `least`, averaged over the exponents that fit.

    A clean curve settles b. A rough one leaves it to the prior.
    """
    steps, values = np.log(curve.instances / pilot.instances), curve.values
    weights = fading(steps, max(_REACH, np.ptp(steps[-3:]) / 2))
    shapes = -np.expm1(-_EXPONENTS * steps) / _EXPONENTS
    centred = shapes - (shapes @ weights)[:, None]
    slopes = centred * weights @ (values - values[-1]) / np.maximum(centred**2 @ weights, 1e-12)
    levels = values @ weights - slopes * (shapes @ weights)
    misfits = (levels[:, None] + slopes[:, None] * shapes - values) ** 2 @ weights
    log_fit = -max(len(steps) - 2, 0) / 2 * np.log(misfits + 1e-8 * np.var(values) + 1e-300)

    falls = np.minimum(slopes, 0)[:, None]
    slowest = np.maximum(-falls / np.maximum(levels - least, 1e-12)[:, None], _FADING[0])
    exponents = np.maximum(_EXPONENTS, slowest)  # ahead, every slope fades
    changes = falls * -np.expm1(-exponents * STEPS) / exponents
    log_belief = log_fit + _LOG_PRIOR
    belief = np.exp(log_belief - log_belief.max())
    belief /= belief.sum()

    change = belief @ changes
    scatter = float(np.sqrt(belief @ misfits * len(steps) / max(len(steps) - 3, 1)))
    deviations = {
        "exponent": np.sqrt(belief @ (changes - change) ** 2),
        "scatter": scatter * box_cox(0.2),
    }
    trend = Trend(float(belief @ levels), float(belief @ slopes))
    return Blend(trend, max(curve.noise, scatter), pilot, {}, change, deviations)


def project_score(
    name: str, curve: Curve, pilot: Pilot, higher_is_better: bool | None = None
) -> Projection:
    """The name tells which way is better, unless that is given, and what range the score has."""
    return project_on(guess_scale(name, [curve], higher_is_better), name, curve, pilot)


def project_on(scale: Scale, name: str, curve: Curve, pilot: Pilot) -> Projection:
    if scale.grows:
        return _project_growth(scale, name, curve, pilot)
    rising, unit, least, most = scale.rising, scale.unit, scale.least, scale.most
    values = curve.values
    sign = -1 if rising else 1
    falling = replace(curve, values=sign * values)
    blend = score_blend(falling, pilot, -most if rising else least)
    value, good_end, bad_end = sign * blend.lines(WEIGHTS["score"])
    if np.isfinite(best := most if rising else least):  # the good end nears it, and never meets it
        room = np.maximum(sign * (value - best), 1e-300)
        with np.errstate(over="ignore"):
            good_end = best + sign * room * np.exp(-np.abs(value - good_end) / room)
    low, high = (bad_end, good_end) if rising else (good_end, bad_end)
    projection = Projection(name, unit, curve, pilot.instances, value, low, high, rising=rising)
    return replace(projection.within(least, most), most=most)


def _project_growth(scale: Scale, name: str, curve: Curve, pilot: Pilot) -> Projection:
    """An amount grows as a power of the size, as in Heaps' law, and it is the power that fades."""
    logs = Curve(curve.instances, np.log(curve.values), curve.noise / curve.values[-1])
    ahead = project_on(Scale(rising=True), name, logs, pilot)
    value, low, high = curve.values[-1] * np.exp(
        np.minimum(np.array([ahead.value, ahead.low, ahead.high]) - ahead.now, 2 * STEPS + 1)
    )
    return Projection(name, scale.unit, curve, pilot.instances, value, low, high, rising=True)


def project_rate(label: str, curve: Curve, pilot: Pilot) -> Projection:
    """An error rate, by its curve alone."""
    return replace(project_score("error", curve, pilot), label=label)


def project_metric(metric: Metric, curve: Curve, pilot: Pilot) -> Projection:
    scale = Scale(metric.higher_is_better, metric.unit, metric.least, metric.most)
    return project_on(scale, metric.label, curve, pilot)
