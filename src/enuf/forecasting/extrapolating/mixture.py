"""Whether a vocabulary is closed, from a Poisson mixture fitted to its unseen rate.

A type that is expected c times today is unseen at t times the data with chance exp(-c t). So the
unseen rate is an integral over the share of instances at each log c. That share is taken to be
log-normal, with Zipf's law as its limit. A closed vocabulary cuts it off at its rarest type.
"""

from typing import NamedTuple

import numpy as np

from enuf.base.arrays import Floats, Integers
from enuf.forecasting.extrapolating.projection import FACTORS
from enuf.forecasting.measuring.measurement import Curve

_LOG_COUNTS = np.arange(7, -14, -1 / 3)
_CUTS = np.flatnonzero((_LOG_COUNTS > -6) & (_LOG_COUNTS < 2.1))
# Zipf's exponent is 1 / (1 - tilt). The steepest tilts pile up at the cut, as a flat set does.
_TILTS = np.concatenate([np.arange(-24, -2) / 2, np.arange(-12, -5) / 10, np.arange(-20, 41) / 40])
_PRECISIONS = np.array([0, 0.015, 0.03, 0.05, 0.08, 0.13, 0.25])
_SHARES = np.exp(
    _TILTS[:, None, None] * _LOG_COUNTS - _PRECISIONS[:, None] * _LOG_COUNTS**2 / 2
).reshape(-1, len(_LOG_COUNTS))

_CLOSED = 0.03  # the prior chance
_MISFIT = 0.004  # no corpus follows the mixture more closely than this share of its rate
_ROUGHNESS = 0.05  # in standard errors: a curve measured in folds is not quite smooth
_LEAST_UNSEEN, _LEAST_SIZES, _LEAST_SHARE = 3, 4, 1 / 17


class Outlook(NamedTuple):
    """The unseen rate at each of FACTORS, as a share of today's."""

    if_open: Floats
    if_closed: Floats
    closed: float
    """The chance that the vocabulary is closed."""


def outlook_of(curve: Curve, instances: int) -> Outlook | None:
    """Posterior means over a grid of mixtures. None if too little was ever unseen."""
    sizes = np.minimum(curve.instances / instances, 1)
    usable = (curve.values * instances > _LEAST_UNSEEN) & (sizes > _LEAST_SHARE)
    if usable.sum() < _LEAST_SIZES:
        return None
    sizes, rates = sizes[usable], curve.values[usable]
    unseen = _SHARES[:, None] * _chance_unseen(sizes).T
    modelled = np.cumsum(unseen, axis=2)[..., [*_CUTS, -1]].swapaxes(1, 2)
    covariance = _covariance(sizes, rates, instances, curve.noise)
    misfits = _misfits(np.log(modelled / rates), covariance)
    # Where even the best mixture fits badly, the errors are larger than was assumed.
    likelihood = np.exp((misfits.min() - misfits) / 2 / max(misfits.min() / len(sizes), 1)) + 1e-300
    closed, opened = likelihood[:, :-1], likelihood[:, -1:]
    odds = _CLOSED * closed.mean(), (1 - _CLOSED) * opened.mean()
    last = np.array([len(_LOG_COUNTS) - 1])
    return Outlook(_ahead(opened, last), _ahead(closed, _CUTS), float(odds[0] / sum(odds)))


def _chance_unseen(factors: Floats) -> Floats:
    """By log count and factor."""
    return np.exp(-np.outer(np.exp(_LOG_COUNTS), factors))


def _covariance(sizes: Floats, rates: Floats, instances: int, noise: float) -> Floats:
    """Of the logarithms of rates that were rarefied from one sample.

    It is that of Poisson counts, scaled up to the noise that was measured between documents.
    """
    in_neither, steps = np.outer(1 - sizes, 1 - sizes), np.log(sizes)
    rate, slope = (
        np.interp(np.log1p(-in_neither), steps, each)
        for each in (rates, np.minimum(np.gradient(rates, steps), 0))
    )
    poisson = (rate - slope * in_neither / (1 - in_neither)) / np.outer(rates, rates)
    sampling: Floats = poisson * max(noise**2 / rates[-1], 1 / instances)
    own = (_MISFIT * (1 - rates[-1])) ** 2 + _ROUGHNESS**2 * sampling[-1, -1]
    variances, axes = np.linalg.eigh(sampling)
    covariance: Floats = axes * (np.maximum(variances, 0) + own) @ axes.T
    return covariance


def _misfits(residuals: Floats, covariance: Floats) -> Floats:
    """Generalised least squares along the last axis, with the level left free."""
    whitening = np.linalg.inv(np.linalg.cholesky(covariance)).T
    white, level = residuals @ whitening, whitening.sum(axis=0)
    misfits: Floats = np.square(white).sum(axis=-1) - (white @ level) ** 2 / (level @ level)
    return misfits


def _ahead(likelihood: Floats, cuts: Integers) -> Floats:
    """The mean over mixtures, by shape and cut, of the unseen rate as a share of today's."""
    today = np.cumsum(_SHARES * _chance_unseen(FACTORS[:1]).T, axis=1)[:, cuts]
    kept = cuts[:, None] >= np.arange(len(_LOG_COUNTS))
    shares = (likelihood / likelihood.sum() / today @ kept * _SHARES).sum(axis=0)
    rates: Floats = shares @ _chance_unseen(FACTORS)
    return rates
