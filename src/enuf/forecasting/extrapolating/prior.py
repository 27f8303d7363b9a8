"""A learned prior over learning curves: small networks that give quantiles of a curve's future.

`python -m scripts.prior` trains them. The curves that they learnt from are credited in the manual.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from enuf.base.arrays import Floats
from enuf.forecasting.extrapolating.encoding import OCTAVES, Curves, encode

WEIGHTS_FILE = Path(__file__).with_name("prior.npz")
QUANTILES = np.array([0.5, 0.05, 0.95])
# By OCTAVES. New data sets surprise more than those that were learnt from, and most far ahead.
_WIDENING = np.array([1, 1, 1, 1.06, 1.15, 1.28, 1.45, 1.6])

Layers = Sequence[tuple[Floats, Floats]]
"""Each layer's weights and biases. The first axis is the networks, whose outputs are averaged."""


@cache
def shipped() -> Layers:
    with np.load(WEIGHTS_FILE) as file:
        arrays = [file[name].astype(np.float32) for name in file]
    return list(zip(arrays[::2], arrays[1::2], strict=True))


def activations(layers: Layers, inputs: Floats) -> list[Floats]:
    """What each layer is given, and last what the networks give."""
    found = [inputs]
    for place, (weights, biases) in enumerate(layers, 1):
        sums = found[-1] @ weights + biases
        found.append(sums if place == len(layers) else np.maximum(sums, 0))
    return found


def as_quantiles(outputs: Floats) -> Floats:
    """From a median and two distances, which the softplus keeps positive, by QUANTILES."""
    median, below, above = np.split(outputs, len(QUANTILES), axis=-1)
    return np.stack([median, median - np.logaddexp(0, below), median + np.logaddexp(0, above)], -2)


def continued(curves: Curves, octaves: Floats) -> Floats:
    """One curve's loss, by QUANTILES, at these distances past its last point."""
    inputs, level, offset, unit = encode(curves)
    logs = as_quantiles(activations(shipped(), inputs)[-1]).mean(axis=0)[0] * unit
    logs = logs[0] + (logs - logs[0]) * _WIDENING
    # Past the last that was learnt, the final slope fades.
    last = np.diff(logs)[:, -1:] / np.diff(OCTAVES)[-1]
    beyond = last * 4 * -np.expm1(-np.maximum(octaves - OCTAVES[-1], 0) / 4)
    lines = np.array([np.interp(octaves, OCTAVES, each) for each in logs]) + beyond
    return np.asarray(np.maximum(level * np.exp(lines.clip(max=20)) - offset, 0))
