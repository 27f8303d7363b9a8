"""Which folds each run of a learning curve trains on, and which it is tested on."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from enuf.base.arrays import Integers
from enuf.data.folds import Folds

_SHARES = (1 / 24, 1 / 8, 1 / 6, 1 / 4, 1 / 3, 1 / 2, 2 / 3)
_COSTLY_SHARES = (1 / 12, 5 / 6)  # worth their cost only while the data is small
_TRAININGS_A_ROUND = 14  # what a round of all those sizes costs, in trainings on all the data


@dataclass(frozen=True)
class Effort:
    training: int = 16_000_000
    """Instances to train on in all. Small data gets more sizes and rounds within this."""
    testing: int = 300_000
    """The most instances tested at each size."""
    rounds: int = 4
    """The most times that the whole curve is measured, each with the folds in a new order."""


class Run(NamedTuple):
    round: int
    training: Integers
    testing: Integers


class Size(NamedTuple):
    """One point of a curve. In each round, its runs test no fold twice."""

    runs: list[Run]
    example: Integers
    """One training set of this size, for a learner to tune on."""


def rotation(folds: Folds[Any], effort: Effort) -> list[Size]:
    """Cross-validation at each size, for the price of a few trainings.

    The folds stand in a ring. A run trains on some neighbouring folds and is tested on the next
    ones, and the runs go once round the ring. Every document then counts equally in training and
    in testing at every size, so the luck of the draw cancels out of the curve's slope.
    """
    count = len(folds)
    if count < 2:
        return []
    rounds = effort.training // (_TRAININGS_A_ROUND * folds.instances)
    shares = _SHARES + (_COSTLY_SHARES if rounds else ())
    widths = {min(max(round(share * count), 1), count - 1) for share in shares}
    if count < 12:
        widths = set(range(1, min(max(*widths, 6) + 1, count)))
    random = np.random.default_rng(folds.seed)
    rings = [random.permutation(count) for _ in range(min(max(rounds, 1), effort.rounds))]
    return [Size(list(_go_round(rings, width)), rings[0][:width]) for width in sorted(widths)]


def _go_round(rings: list[Any], width: int) -> Iterator[Run]:
    for turn, ring in enumerate(rings):
        step = min(width, len(ring) - width)
        for first in range(0, len(ring), step):
            yield Run(turn, np.roll(ring, -first)[-width:], ring[first : first + step])
