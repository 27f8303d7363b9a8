"""Choosing among learners by their scores on the same folds, without flattering the choice."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from enuf.base.arrays import Floats
from enuf.forecasting.measuring.measurement import Measurement

Loss = Callable[[Floats], Floats]
"""From scores to positive losses."""

_RESAMPLES = 40
_NEAR = 0.03  # in the logarithm of the loss
_CATCHING_UP = 2.5  # how many more steps of e in size a gap may go on closing


def chances(rivals: Sequence[Measurement], loss: Loss, seed: int) -> Floats:
    """By learner and fold: how often it is the best on a bootstrap sample that lacks the fold.

    The choice is then scored on data that did not make it (Tsamardinos and others, 2018).
    """
    folds, random = len(rivals[0].weights), np.random.default_rng(seed)
    wins = np.full((len(rivals), folds), 1e-9)
    if len(rivals) > 1:
        drawn = random.multinomial(folds, np.full(folds, 1 / folds), _RESAMPLES)
        scores = [list(map(it.score, np.tensordot(drawn, it.statistics, 1))) for it in rivals]
        np.add.at(
            wins, np.nan_to_num(loss(np.array(scores)), nan=np.inf).argmin(axis=0), drawn == 0
        )
    return np.asarray(wins / wins.sum(axis=0))


def as_chosen(rivals: Sequence[Measurement], chance: Floats) -> Measurement:
    """Any metric of the learner that is chosen with these `chances`."""
    statistics = np.einsum("lf,lf...->f...", chance, [each.statistics for each in rivals])
    return replace(rivals[0], statistics=statistics)


def could_win(curves: Sequence[Sequence[Measurement]], loss: Loss) -> list[bool]:
    """Whether each learner is level with the leader, or is catching up fast enough to matter."""
    logs = np.log([loss(np.array([it.value for it in each])) for each in curves])
    leader, earlier = logs[:, -1].argmin(), max(logs.shape[1] - 3, 0)
    gaps = logs - logs[leader]
    span = np.log(curves[0][-1].instances / curves[0][earlier].instances)
    closing = np.maximum(gaps[:, earlier] - gaps[:, -1], 0) / max(span, 1e-9)
    without = np.log([loss(each[-1].leaving_out()) for each in curves])
    noise = np.nan_to_num((without - without[leader]).std(axis=1)) * np.sqrt(without.shape[1] - 1)
    return list(gaps[:, -1] - 2 * noise - _CATCHING_UP * closing < _NEAR)
