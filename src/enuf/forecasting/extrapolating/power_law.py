"""Power laws fitted to a curve, as a term of a blend."""

import numpy as np

from enuf.forecasting.extrapolating.blend import Blend, Trend, box_cox, fading
from enuf.forecasting.extrapolating.projection import STEPS
from enuf.forecasting.measuring.measurement import Curve
from enuf.forecasting.measuring.pilot import Pilot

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
