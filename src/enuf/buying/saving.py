"""How many labels choosing would save, from a simulation inside the labelled rows."""

import numpy as np

from enuf.base.arrays import Floats, Integers
from enuf.base.work import report
from enuf.buying.choosing import SHORTLIST, choose, margins_of, signatures
from enuf.data.folds import deal, shuffled
from enuf.forecasting.measuring.curves import on_threads
from enuf.labelled.dataset import Dataset
from enuf.labelled.learners.learner import Learner

_TRIALS = 4
_CHOSEN = 0.1, 0.14, 0.19, 0.25  # shares of the pool: a random start, and then each round
_RANDOM = 0.1, 0.25, 0.5, 1.0
_MOST_ROWS, _LEAST_ROWS = 40_000, 400
_LEAST_SAVING = 0.15


def simulate_saving(dataset: Dataset, learner: Learner, seed: int) -> float | None:
    """The chosen labels that do the work of one random label, if it can be measured."""
    goal, documents = dataset.goal, dataset.holdout.documents
    if goal.labels.kind not in ("classes", "sets") or len(documents.rows) < _LEAST_ROWS:
        return None
    folds = deal(documents, seed, dataset.holdout.strata, whole=True)
    if len(folds) < _TRIALS:
        return None
    parts, trials = np.array_split(np.arange(len(folds)), _TRIALS), []

    def trial(test: Integers) -> Floats:
        pool = folds.take(np.delete(np.arange(len(folds)), test)).rows
        pool = pool[shuffled(len(pool), seed + int(test[0]))[:_MOST_ROWS]]
        return _trial(dataset, learner, pool, folds.take(test).rows[:_MOST_ROWS], seed)

    for statistics in on_threads(trial, parts):
        trials.append(statistics)
        report("simulating chosen labels", len(trials) / _TRIALS)
    metric = goal.metrics[goal.main]
    *random, chosen = metric.loss(np.array(list(map(metric.score, np.sum(trials, axis=0)))))
    worth = np.exp(np.interp(-chosen, -np.minimum.accumulate(random), np.log(_RANDOM)))
    saving = (_CHOSEN[-1] - _CHOSEN[0]) / max(worth - _CHOSEN[0], 1e-9)
    return float(np.clip(saving, _LEAST_SAVING, 1)) if np.isfinite(saving) else None


def grow(
    dataset: Dataset, learner: Learner, have: Integers, pool: Integers, count: int, seed: int
) -> Integers:
    """These rows, and so many more of the pool, which a model of them chooses."""
    others = np.setdiff1d(pool, have)
    margin = margins_of(learner.fit(dataset.sample(have, seed)), dataset.features, others)
    listed = np.argsort(margin, kind="stable")[: SHORTLIST * count]
    places = choose(margin[listed], signatures(dataset.features, others[listed]), count)
    return np.append(have, others[listed][places])


def _trial(dataset: Dataset, learner: Learner, pool: Integers, test: Integers, seed: int) -> Floats:
    """The main metric's statistics after each random size, and then after the chosen rounds."""
    goal, have = dataset.goal, pool[: round(_CHOSEN[0] * len(pool))]
    for share in _CHOSEN[1:]:
        have = grow(dataset, learner, have, pool, round(share * len(pool)) - len(have), seed)
    trainings = [*(pool[: round(share * len(pool))] for share in _RANDOM), have]
    outcomes = (dataset.outcome(learner, rows, test, seed) for rows in trainings)
    return np.array(list(map(goal.metrics[goal.main].statistics, outcomes)))
