"""Labels that are probably wrong, and whether checking them beats buying new ones."""

from dataclasses import replace

import numpy as np

from enuf.base.arrays import Floats, Integers
from enuf.base.work import report
from enuf.forecasting.extrapolating.projection import Projection
from enuf.forecasting.results import Suspect, Suspects
from enuf.labelled.dataset import Dataset
from enuf.labelled.goal import Goal
from enuf.labelled.learners.learner import Learner

_LEAST_LEAD = 0.25  # of the likely label's probability over the given one's


def likely_wrong(probabilities: Floats, given: Integers) -> Integers:
    """The places of the rows that another class claims, the surest first.

    As in confident learning (Northcutt and others, 2021), a class claims a row to which it gives as
    much probability as it does to its own rows on average.
    """
    rows, likely = np.arange(len(given)), probabilities.argmax(axis=1)
    own, best = probabilities[rows, given], probabilities[rows, likely]
    usual = np.bincount(given, own, probabilities.shape[1]) / np.maximum(
        np.bincount(given, minlength=probabilities.shape[1]), 1
    )
    claimed = np.flatnonzero((best >= usual[likely]) & (best - own > _LEAST_LEAD))
    return claimed[np.argsort((own - best)[claimed], kind="stable")]


def find_suspects(dataset: Dataset, learner: Learner, overall: Projection, seed: int) -> Suspects:
    report("looking for wrong labels")
    goal, table = dataset.goal, dataset.features.table
    plain = replace(
        dataset,
        goal=Goal.of(goal.labels, ["log_loss"]),
        holdout=replace(dataset.holdout, test=None),
    )
    rows, outcome = plain.held_out(learner, seed)
    assert outcome.probabilities is not None
    places = likely_wrong(outcome.probabilities, outcome.truth)
    likely, chances = (
        outcome.predicted[places],
        outcome.probabilities[places].max(axis=1, initial=0),
    )
    found = zip(rows[places].tolist(), outcome.truth[places], likely, chances.tolist(), strict=True)
    listed = tuple(
        Suspect(row, table.place(row), goal.names[it], goal.names[other], p)
        for row, it, other, p in found
    )
    new = abs(overall.at(1 + len(listed) / len(rows)).value - overall.now)
    return Suspects(listed, _harm(dataset, learner, rows[places], round(chances.sum()), seed), new)


def _harm(dataset: Dataset, learner: Learner, suspects: Integers, wrong: int, seed: int) -> float:
    """What so many wrong labels cost the model, measured by spoiling as many again.

    Correcting the suspects by the model's own answers, and testing on them, would flatter it.
    """
    goal, random = dataset.goal, np.random.default_rng(seed)
    others = np.setdiff1d(dataset.holdout.documents.rows, suspects)
    spoilt, values = (
        random.choice(others, min(wrong, len(others)), replace=False),
        goal.labels.values.copy(),
    )
    values[spoilt] = (
        values[spoilt] + random.integers(1, max(len(goal.names), 2), len(spoilt))
    ) % len(goal.names)
    noisier = replace(dataset, goal=replace(goal, labels=replace(goal.labels, values=values)))
    (rows, before), (_, after) = (each.held_out(learner, seed) for each in (dataset, noisier))
    metric, sound = goal.metrics[goal.main], ~np.isin(rows, suspects)
    scores = [metric.of(each._replace(truth=before.truth).part(sound)) for each in (before, after)]
    return float(max(np.diff(metric.loss(np.array(scores)))[0], 0))


def in_words(suspects: Suspects, overall: Projection) -> str:
    if not suspects.rows:
        return "No label stands out as wrong."
    checking, new = (
        f"{100 * it:.2f} points" if overall.unit == "rate" else f"{it:.2g}"
        for it in (suspects.gain_from_checking, suspects.gain_from_new)
    )
    advice = (
        "check them first"
        if suspects.gain_from_checking > suspects.gain_from_new
        else "new rows come first"
    )
    return (
        f"{len(suspects.rows):,} labels are probably wrong. Checking them should gain the model up "
        f"to {checking}, and as many new rows {new}, so {advice}."
    )
