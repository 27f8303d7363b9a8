"""The other forecasters in the back-test. Each gives a value for a trial, a metric and a size."""

import numpy as np
from scipy.stats import binom

EXPONENTS = np.geomspace(0.005, 3, 200)


def fit_power_law(curve, size):
    """a m^-b + c by least squares, with a and c at least 0, over the curve's last tenfold."""
    recent = curve.instances >= curve.instances[-1] / 11
    sizes, values = curve.instances[recent] / curve.instances[-1], curve.values[recent]
    powers = sizes ** -EXPONENTS[:, None]
    centred = powers - powers.mean(axis=1, keepdims=True)
    a = np.maximum(centred @ values / np.maximum((centred**2).sum(axis=1), 1e-30), 0)
    c = values.mean() - a * powers.mean(axis=1)
    a, c = np.where(c < 0, powers @ values / (powers**2).sum(axis=1), a), np.maximum(c, 0)
    best = np.square(a[:, None] * powers + c[:, None] - values).sum(axis=1).argmin()
    return a[best] * (size / curve.instances[-1]) ** -EXPONENTS[best] + c[best]


def last_value(trial, metric, size):
    return trial.usual[metric].values[-1]


def power_law(trial, metric, size):
    return None if metric == "word_types" else fit_power_law(trial.usual[metric], size)


def heaps(trial, metric, size):
    """Types grow as m^beta, so the unseen rate falls as m^(beta - 1)."""
    if metric not in ("word_types", "unseen_words"):
        return None
    types = trial.usual["word_types"]
    beta, log_k = np.polyfit(np.log(types.instances), np.log(types.values), 1)
    expected = np.exp(log_k) * size**beta
    return expected if metric == "word_types" else beta * expected / size


def chao(trial, metric, size):
    """Chao's estimate of the unseen types, found at an even rate."""
    if (f := trial.frequencies.get(metric)) is None:
        return None
    hidden = f[1] ** 2 / (2 * max(f[2], 1))
    left = np.exp(-(size / trial.instances - 1) * f[1] / max(hidden, 1))
    return (
        f[1:].sum() + hidden * (1 - left)
        if metric == "word_types"
        else f[1] / trial.instances * left
    )


def good_toulmin(trial, metric, size):
    """The Good-Toulmin series, with the binomial smoothing of Orlitsky, Suresh and Wu (2016)."""
    if (f := trial.frequencies.get(metric)) is None:
        return None
    t, r = size / trial.instances - 1, np.arange(1, len(f) - 1)
    terms = np.ceil(np.log(trial.instances * t**2 / (t - 1)) / np.log(9)) if t > 1 else 0
    smoothed = f[r] * (binom.sf(r - 1, terms, 2 / (t + 2)) if t > 1 else 1)
    if metric == "word_types":
        return f[1:].sum() + max(-((-t) ** r) @ smoothed, 0)
    return np.clip((r * (-t) ** (r - 1)) @ smoothed / trial.instances, 0, 1)


RIVALS = {
    "Last value": last_value,
    "Power law": power_law,
    "Heaps' law": heaps,
    "Chao": chao,
    "Smoothed Good-Toulmin": good_toulmin,
}
