"""Power laws a m^-b + c, averaged over the exponents that fit a curve of losses."""

import numpy as np

from enuf.base.arrays import Floats
from enuf.forecasting.extrapolating.blend import fading
from enuf.forecasting.extrapolating.projection import STEPS
from enuf.forecasting.measuring.measurement import Curve

# A log-normal prior on the exponent, and a little for curves that steepen or stop short.
_FADING, _STEEPENING = np.geomspace(0.02, 3, 70), np.linspace(-1, -0.05, 20)
_EXPONENTS = np.append(_STEEPENING, _FADING)[:, None]
_LOG_PRIOR = np.append(np.full(20, -4), np.maximum(-((np.log(_FADING / 0.15) / 0.7) ** 2) / 2, -3))
_REACH = 0.8


def power_law_change(curve: Curve, instances: int) -> Floats:
    """At each of STEPS, with c at least 0. A clean curve settles b, and a rough one does not."""
    steps, values = np.log(curve.instances / instances), curve.values
    weights = fading(steps, max(_REACH, np.ptp(steps[-3:]) / 2))
    shapes = -np.expm1(-_EXPONENTS * steps) / _EXPONENTS
    centred = shapes - (shapes @ weights)[:, None]
    slopes = centred * weights @ (values - values[-1]) / np.maximum(centred**2 @ weights, 1e-12)
    levels = values @ weights - slopes * (shapes @ weights)
    misfits = (levels[:, None] + slopes[:, None] * shapes - values) ** 2 @ weights
    log_fit = -max(len(steps) - 2, 0) / 2 * np.log(misfits + 1e-8 * np.var(values) + 1e-300)
    belief = np.exp(log_fit + _LOG_PRIOR - np.max(log_fit + _LOG_PRIOR))

    falls = np.minimum(slopes, 0)[:, None]
    slowest = np.maximum(-falls / np.maximum(levels, 1e-12)[:, None], _FADING[0])
    exponents = np.maximum(_EXPONENTS, slowest)  # ahead, every slope fades
    change: Floats = belief / belief.sum() @ (falls * -np.expm1(-exponents * STEPS) / exponents)
    return change
