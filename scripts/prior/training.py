"""Fitting the prior's networks, by Adam on the pinball loss."""

import pickle
from itertools import pairwise

import numpy as np

from benchmarks.harness import SCRATCH
from enuf.forecasting.extrapolating.encoding import OCTAVES, Curves, encode
from enuf.forecasting.extrapolating.prior import QUANTILES, activations, as_quantiles
from scripts.prior import bank, examples
from scripts.prior.pilots import own_pilots

NETWORKS, WIDTH, BATCH = 4, 96, 256
EXAMPLES, AT_ONCE = 600_000, 100_000
RATE, DECAY = 3e-3, 0.1
SHARES = {"lcdb": 0.73, "simulations": 0.12, "fine_tuning": 0.04, "own": 0.11}


def sources(without):
    """`without` lists the folds of LCDB and the fine-tuning tasks to leave out."""
    found = {}
    for name in "lcdb", "simulations", "fine_tuning":
        if not (path := SCRATCH / f"{name}.pickle").exists():
            path.write_bytes(pickle.dumps(getattr(bank, name)()))
        whole = pickle.loads(path.read_bytes())
        kept = {key: it[~np.isin(whole["fold"], without)] for key, it in whole.items()}
        found[name] = examples.Published(kept, varied=name == "lcdb")
    return found | {"own": examples.Own(own_pilots())}


def drawn(found, count, random):
    """Inputs, targets, and how much each target counts."""
    parts = [each.draw(int(SHARES[name] * count), random) for name, each in found.items()]
    curves = Curves._make(map(np.concatenate, zip(*(it for it, _ in parts), strict=True)))
    future = np.concatenate([it for _, it in parts])
    inputs, level, offset, unit = encode(examples.with_signals_hidden(curves, random))
    targets = np.log((future + offset) / level) / unit
    # A miss counts by its size in points, or in per cent of a loss, but not wholly.
    size = unit * np.where(curves.is_rate[:, None], level, 0.25)
    weights = np.isfinite(targets) * (size / np.median(size, axis=0)).clip(0.02, 10) ** 0.5
    return inputs, np.nan_to_num(targets).astype(np.float32), weights.astype(np.float32)


def gradients(layers, inputs, targets, weights):
    *given, outputs = activations(layers, inputs)
    levels = QUANTILES[:, None].astype(np.float32)
    slopes = ((as_quantiles(outputs) > targets[..., None, :]) - levels) * weights[..., None, :]
    median, below, above = np.moveaxis(slopes, -2, 0)
    _, *opening = np.split(0.5 + 0.5 * np.tanh(outputs / 2), 3, axis=-1)
    back = np.concatenate([median + below + above, -below * opening[0], above * opening[1]], -1)
    found = []
    for (matrix, _), before in zip(layers[::-1], given[::-1], strict=True):
        found += [back.sum(axis=1, keepdims=True), before.swapaxes(1, 2) @ back]
        back = (back @ matrix.swapaxes(1, 2)) * (before > 0) if before is not inputs else None
    return found[::-1]


def train(without=()):
    random, found = np.random.default_rng(0), sources(without)
    widths = drawn(found, 100, random)[0].shape[1], WIDTH, WIDTH, len(QUANTILES) * len(OCTAVES)
    layers = [
        (
            random.normal(0, a**-0.5, (NETWORKS, a, b)).astype(np.float32),
            np.zeros((NETWORKS, 1, b), np.float32),
        )
        for a, b in pairwise(widths)
    ]
    arrays = [each for layer in layers for each in layer]
    means, squares = ([np.zeros_like(it) for it in arrays] for _ in range(2))
    steps, each_draw = 2 * EXAMPLES // BATCH, 2 * AT_ONCE // BATCH
    for step in range(steps):
        if step % each_draw == 0:
            data = drawn(found, AT_ONCE, random)
        rows = random.integers(len(data[0]), size=(NETWORKS, BATCH))
        rate = RATE * min(step / 100, 1 - step / steps)
        slopes = gradients(layers, *(each[rows] for each in data))
        for array, slope, mean, square in zip(arrays, slopes, means, squares, strict=True):
            mean += 0.1 * (slope - mean)
            square += max(0.01, 1 / (step + 1)) * (slope * slope - square)
            array -= rate * (mean / (np.sqrt(square) + 1e-8) + DECAY * array * (array.shape[1] > 1))
    return layers


def save(layers, path):
    np.savez_compressed(path, *(each.astype(np.float16) for layer in layers for each in layer))
