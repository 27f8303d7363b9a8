"""Which rows to label next: those that a model is least sure of, and unlike each other."""

import numpy as np

from enuf.base.arrays import Array, Floats, Integers
from enuf.base.hashing import mix
from enuf.base.kernel import kernel
from enuf.data.leaks.near_copies import firsts_of
from enuf.labelled.features.features import Features, Sparse
from enuf.labelled.learners.learner import Predictor

SHORTLIST = 2
"""So many times as many uncertain rows as are wanted are looked at for variety."""

_BITS = 64
_BATCH_CELLS = 1 << 22


def margins(probabilities: Floats, has_sets: bool) -> Floats:
    """How far each row's likeliest class leads the next; of several labels, the closest call."""
    if has_sets or probabilities.shape[1] == 1:
        return np.asarray(np.abs(2 * probabilities - 1).min(axis=1))
    best = np.partition(probabilities, -2, axis=1)
    return np.asarray((best[:, -1] - best[:, -2]) / (best[:, -1] + best[:, -2] + 1e-30))


def margins_of(predictor: Predictor, features: Features, rows: Integers) -> Floats:
    batches = np.array_split(rows, 1 + len(rows) * predictor.outputs // _BATCH_CELLS)
    return np.concatenate(
        [margins(predictor.estimates(features, it), predictor.kind == "sets") for it in batches]
    )


def signatures(features: Features, rows: Integers) -> Array:
    """Charikar's SimHash: rows with like features share most bits, and equal ones all."""
    found = np.empty(len(rows), np.uint64)
    _sign(features.sparse, rows.astype(np.int64), found)
    return found


def choose(margin: Floats, signature: Array, count: int) -> Integers:
    """The places of so many rows. Each cell of like rows gives one before any gives another."""
    order = np.argsort(margin, kind="stable")[: SHORTLIST * count]
    cell = firsts_of(signature[order] >> np.uint64(_BITS - count.bit_length() - 2))
    by_cell = np.argsort(cell, kind="stable")
    turn = np.empty(len(order), np.int64)
    turn[by_cell] = np.arange(len(order)) - np.searchsorted(cell[by_cell], cell[by_cell])
    return order[np.argsort(turn, kind="stable")[:count]]


@kernel
def _sign(x: Sparse, rows: Integers, signature: Array) -> None:
    """For each row, on which side it lies of each of 64 random planes, whose normals are hashes."""
    sides = np.empty(_BITS, np.float32)
    for place in range(len(rows)):
        sides[:] = 0
        for at in range(x.start[rows[place]], x.start[rows[place] + 1]):
            normal, value = mix(0, x.column[at]), x.value[at]
            for bit in range(_BITS):
                sides[bit] += value if normal >> np.uint64(bit) & np.uint64(1) else -value
        signature[place] = 0
        for bit in range(_BITS):
            signature[place] |= np.uint64(sides[bit] > 0) << np.uint64(bit)
