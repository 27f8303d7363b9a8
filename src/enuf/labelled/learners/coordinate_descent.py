"""Dual coordinate descent (Hsieh and others, 2008), for all of a linear model's outputs at once."""

import numpy as np

from enuf.base.arrays import Floats, Integers
from enuf.base.hashing import below, mix
from enuf.base.intrinsics import prefetch
from enuf.base.kernel import inline, kernel
from enuf.labelled.features.features import Sparse
from enuf.labelled.features.weighting import Weighting

_COST_OF_TEXT, _COST_OF_OTHERS = 0.5, 4.0  # the SVM's C, for rows of length about 1
_AMPLE_ROWS, _LEAST_COST = 40_000, 0.25
_TOLERANCE = 0.01
_MOST_EPOCHS = 60
_INTERCEPT = 0.5


def ridge_for(weighting: Weighting, rows: int) -> float:
    """Many rows of few features hardly feel the penalty, and converge much faster with it."""
    cost = _COST_OF_TEXT if weighting.has_text else _COST_OF_OTHERS
    return 1 / (2 * min(cost, max(_AMPLE_ROWS / rows, _LEAST_COST)))


@kernel
def solve(
    x: Sparse,
    rows: Integers,
    targets: Floats,
    ridge: float,
    is_hinge: bool,
    seed: int,
    weights: Floats,
) -> None:
    """Fit `weights`, which start at zero, to these rows of x and their `targets`.

    The last row of weights is the intercept's. The loss is squared, and with `is_hinge` it is zero
    past a target of 1 or -1.
    """
    duals, order, first = np.zeros_like(targets), np.arange(len(rows)), 0.0
    for place in range(len(rows)):
        for k in range(targets.shape[1]):
            duals[0, k] += targets[place, k]
    for k in range(targets.shape[1]):
        weights[-1, k], duals[0, k] = duals[0, k] / len(rows) / _INTERCEPT, 0
    for epoch in range(_MOST_EPOCHS):
        for turn in range(len(order)):
            other = below(mix(mix(seed, epoch), turn), turn + 1)
            order[turn], order[other] = order[other], order[turn]
        gain = _epoch(x, rows, targets, ridge, is_hinge, order, duals, weights)
        first = max(first, gain)
        if gain <= _TOLERANCE * ridge * first:
            break


@kernel
def _epoch(
    x: Sparse,
    rows: Integers,
    targets: Floats,
    ridge: float,
    is_hinge: bool,
    order: Integers,
    duals: Floats,
    weights: Floats,
) -> float:
    """One step on each row's dual variables, in this order. Gives the dual objective's gain.

    weights = the sum of duals[row] * x[row] holds before and after. Under the hinge loss, a dual
    keeps its target's sign.
    """
    outputs = targets.shape[1]
    step, gain = np.empty(outputs, np.float32), 0.0
    for turn in range(len(order)):
        place, following = order[turn], rows[order[min(turn + 1, len(order) - 1)]]
        row = rows[place]
        prefetch(x.column, x.start[following])
        prefetch(x.value, x.start[following])
        curvature = ridge + row_margins(x, row, weights, step)
        moved = 0.0
        for k in range(outputs):
            dual = (
                duals[place, k]
                + (targets[place, k] - step[k] - ridge * duals[place, k]) / curvature
            )
            dual = 0.0 if is_hinge and dual * targets[place, k] < 0 else dual
            step[k], duals[place, k] = dual - duals[place, k], dual
            moved += step[k] * step[k]
        if moved:
            gain += moved * curvature
            for at in range(np.uint64(x.start[row]), np.uint64(x.start[row + 1])):
                feature, value = np.uint64(x.column[at]), x.value[at]
                if outputs == 1:
                    weights[feature, 0] += value * step[0]
                else:
                    for k in range(outputs):
                        weights[feature, k] += value * step[k]
            for k in range(outputs):
                weights[-1, k] += _INTERCEPT * step[k]
    return gain


@kernel
def multiply(x: Sparse, weights: Floats, margins: Floats) -> None:
    """margins = x @ weights, with the intercept."""
    for row in range(len(margins)):
        row_margins(x, row, weights, margins[row])


@inline
def row_margins(x: Sparse, row: int, weights: Floats, out: Floats) -> float:
    """Set `out` to one row's margins, and give the row's squared length."""
    squared, alone = np.float32(_INTERCEPT**2), np.float32(0)
    for k in range(len(out)):
        out[k] = _INTERCEPT * weights[-1, k]
    for at in range(np.uint64(x.start[row]), np.uint64(x.start[row + 1])):
        feature, value = np.uint64(x.column[at]), x.value[at]
        squared += value * value
        if len(out) == 1:  # in a register, which is three times as fast
            alone += value * weights[feature, 0]
        else:
            for k in range(len(out)):
                out[k] += value * weights[feature, k]
    out[0] += alone
    return float(squared)
