"""Learning curves as the inputs of the prior's network. Training and forecasting share this."""

from typing import NamedTuple

import numpy as np

from enuf.base.arrays import Array, Floats
from enuf.forecasting.extrapolating.signals import FAMILIES

POINTS = 12
OCTAVES = np.log2([1, 1.4, 2, 4, 10, 30, 100, 1000])
"""How far past the last point the network forecasts."""

_LAGS = np.array([0, 0.5, 1, 1.5, 2, 3, 4, 5.5])
_FEW_LAGS = np.array([0.0, 1, 2, 3.5])
_EXPONENTS = np.array([0.02, 0.1, 0.2, 0.35, 0.5, 0.75, 1.1, 1.7])
_FLAT = 0.004  # a slope, in the logarithm of the loss for each octave


class Curves(NamedTuple):
    """A row for each curve of a loss that cannot fall below 0. An unknown signal is NaN.

    Rows have POINTS points with the sizes rising. A shorter curve repeats its first one, unseen.
    """

    octave: Floats
    """The size's logarithm to base 2."""
    loss: Floats
    seen: Array
    training: Floats
    rival: Floats
    is_rate: Array
    noise: Floats
    """The standard error that all the points share, as they were tested on the same rows."""
    spread: Floats
    classes: Floats
    baseline: Floats
    family: Array


class Encoded(NamedTuple):
    """An output `y` at one of OCTAVES stands for the loss `level * exp(y * unit) - offset`."""

    inputs: Floats
    level: Floats
    offset: Floats
    unit: Floats


def encode(curves: Curves) -> Encoded:
    loss, back = curves.loss, curves.octave[:, -1:] - curves.octave
    noise = np.nan_to_num(curves.noise)[:, None]
    offset = (
        0.01 * loss.max(axis=1, keepdims=True) + noise / 2 + 1e-4 * curves.is_rate[:, None] + 1e-300
    )
    level = loss[:, -1:] + offset
    logs = np.log((loss + offset) / level)
    fits = [
        _polynomial(back, logs, curves.seen, *it)
        for it in ((0.6, 1), (1.5, 1), (4, 1), (1, 2), (3, 2))
    ]
    near, far = fits[0], fits[2]
    pace = np.sqrt(near[:, 1:2] ** 2 + far[:, 1:2] ** 2 / 4 + near[:, -1:] ** 2 + _FLAT**2)

    def paced(changes: Floats) -> Floats:
        return np.asarray(np.arcsinh(changes / pace))

    earlier = _back_by(back, logs, _LAGS)
    laws = _power_laws(back, (loss + offset) / level, curves.seen)
    shape = [
        paced(earlier[:, 1:] / _LAGS[1:]),
        paced(np.diff(earlier) / np.diff(_LAGS)),
        (back[:, :1] - _LAGS[2:] + 1).clip(0, 1),
        *(paced(2 * it[:, :-1]) for it in fits),
        *(np.log(it[:, -1:] / pace + 0.01) / 2 + 1 for it in fits),
        paced(laws[:, :3]),
        laws[:, 3:],
        paced(np.stack([logs.min(axis=1), np.diff(logs).max(axis=1)], axis=1)),
        np.log(pace) + 2.5,
        np.stack([2 * np.log(curves.seen.sum(axis=1) / 5), back[:, -2] - 1], axis=1),
    ]
    tested = _back_by(back, loss, _FEW_LAGS) + offset
    trained, rival = (
        _back_by(back, it, _FEW_LAGS) + offset for it in (curves.training, curves.rival)
    )
    size, rate = curves.octave[:, -1:], np.where(curves.is_rate, 1, np.nan)[:, None]
    classes, lead = np.log2(curves.classes[:, None]), np.log(rival / tested)
    signals = [
        [rate * (np.log(level) + 1.5), rate * (3 * level - 1), rate * (3 * tested[:, -1:] - 1.5)],
        [np.where(size < 21, size / 2 - 4.5, np.nan)],
        [
            (1 - 2 * trained / tested).clip(-2, 2),
            paced(1 - trained[:, :2] / tested[:, :2]) / 2,
            paced(np.diff(trained) / level),
        ],
        [np.arcsinh(3 * lead), paced(np.diff(lead)), paced(lead[:, :1]) / 2],
        [np.log(noise / level + 0.003) + 3 + 0 * curves.noise[:, None], paced(noise / level)],
        [np.log(curves.spread[:, None] / level + 0.001) + 2.5],
        [classes / 2 - 1, (size - classes) / 2 - 3.5],
        [np.arcsinh(3 * np.log(level / (curves.baseline[:, None] + offset)))],
        [
            np.where(
                curves.family[:, None] < 0,
                np.nan,
                curves.family[:, None] == np.arange(len(FAMILIES)),
            )
        ],
    ]
    inputs = np.hstack([*shape, *(_if_known(np.hstack(each)) for each in signals)])
    unit = np.hypot((0.4 + OCTAVES**0.8) * np.hypot(pace, 0.003 * OCTAVES), noise / level)
    return Encoded(inputs.clip(-8, 8).astype(np.float32), level, offset, unit)


def _if_known(block: Floats) -> Floats:
    """A flag, and then the signal or zeros."""
    known = np.isfinite(block).all(axis=1, keepdims=True)
    return np.hstack([known, np.where(known, block, 0)])


def _back_by(back: Floats, values: Floats, lags: Floats) -> Floats:
    """Each curve so many octaves before its end. It is level before its first point."""
    later = (back[:, None] > lags[:, None]).sum(axis=2).clip(1, POINTS - 1)
    rows = np.arange(len(back))[:, None]
    gap = np.maximum(back[rows, later - 1] - back[rows, later], 1e-9)
    share = ((lags - back[rows, later]) / gap).clip(0, 1)
    return np.asarray((1 - share) * values[rows, later] + share * values[rows, later - 1])


def _weights(back: Floats, seen: Array, reach: float) -> Floats:
    weights = seen * np.exp(-back / reach)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _polynomial(back: Floats, values: Floats, seen: Array, reach: float, degree: int) -> Floats:
    """A fit in which recent points count most: its coefficients, and last its misfit."""
    weights = _weights(back, seen, reach)
    powers = np.stack([back**power for power in range(degree + 1)], axis=1)
    weighted, ridge = powers * weights[:, None], np.diag([0, 1e-4, 1e-3][: degree + 1])
    found = np.linalg.solve(weighted @ powers.swapaxes(1, 2) + ridge, weighted @ values[..., None])
    misses = (found * powers).sum(axis=1) - values
    return np.hstack([found[..., 0], np.sqrt((weights * misses**2).sum(axis=1, keepdims=True))])


def _power_laws(back: Floats, values: Floats, seen: Array) -> Floats:
    """Fits of a m^-b + c, averaged over the exponents by how well they fit.

    The columns are its change at the last point, its slope there, its fall for each of the next
    three octaves, and the mean and spread of log b.
    """
    weights, rates = _weights(back, seen, 2.0)[:, None], np.log(2) * _EXPONENTS
    shapes = np.expm1(np.minimum(back, 12)[:, None] * rates[:, None]) / rates[:, None]
    means, mean = (
        (weights * shapes).sum(axis=2),
        (weights[:, 0] * values).sum(axis=1, keepdims=True),
    )
    shapes, centred = shapes - means[..., None], (values - mean)[:, None]
    slopes = (weights * shapes * centred).sum(axis=2) / ((weights * shapes**2).sum(axis=2) + 1e-12)
    misfits = (weights * (slopes[..., None] * shapes - centred) ** 2).sum(axis=2)
    misfits += 1e-4 * misfits.max(axis=1, keepdims=True) + 1e-14
    belief = (misfits / misfits.min(axis=1, keepdims=True)) ** (
        (2 - seen.sum(axis=1, keepdims=True)) / 2
    )
    belief /= belief.sum(axis=1, keepdims=True)
    exponent = np.log(_EXPONENTS / 0.25) + 0 * belief
    parts = [
        mean - slopes * means - 1,
        slopes,
        slopes * -np.expm1(-3 * rates) / rates / 3,
        exponent,
        exponent**2,
    ]
    found = np.stack([(belief * each).sum(axis=1) for each in parts], axis=1)
    found[:, -1] = np.sqrt(np.maximum(found[:, -1] - found[:, -2] ** 2, 0))
    return found
