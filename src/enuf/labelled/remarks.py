"""What the verdict on a labelled table says of its models."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from enuf.base.arrays import Floats, Integers
from enuf.forecasting.extrapolating.projection import FACTORS
from enuf.forecasting.study import Study
from enuf.forecasting.verdict import rounded
from enuf.labelled.dataset import Dataset
from enuf.labelled.features.fields import Text
from enuf.labelled.goal import Goal
from enuf.labelled.learners.learner import Learner

_LEAST_CHOSEN, _BEYOND_CHANCE, _HARDER = 30, 5, 1.4
_CLEAR_LEAD = 0.95
_FARTHEST = 100
_NEAR_BASELINE = 0.95
_FEW_A_CLASS, _FEW_ROWS, _ROOM = 100, 3000, 0.05


def put_in_words(
    study: Study, dataset: Dataset, finalists: Sequence[Learner], losses: Floats
) -> Study:
    """`losses` are by finalist and factor."""
    best, labels = finalists[int(losses[:, 0].argmin())], dataset.goal.labels
    is_choice = len(dataset.learners) > 1
    model = f"the {'best ' * is_choice}model is {best.title} on {dataset.features.in_words()}"
    facts = study.facts | {"features": len({each.name for each in dataset.features.fields})}
    facts |= {} if labels.kind == "numbers" else {"classes": len(labels.names)}
    study = replace(
        study,
        model=model,
        learner=best.name,
        facts=facts,
        assumptions=(
            *study.assumptions,
            "The features stay the same. A better model may need less.",
        ),
        warnings=(*study.warnings, *baseline_warnings(study, dataset.goal)),
    )
    if labels.kind == "tags":
        sentences = int(np.count_nonzero(dataset.features.opens[dataset.holdout.documents.rows]))
        study = replace(
            study.resized(sentences),
            noun="sentences",
            units={"tokens": study.instances},
            facts=facts | {"tokens": study.instances},
        )
    return replace(
        study, remarks=(*_overtaking(study, finalists, losses), *_embeddings(study, dataset))
    )


def baseline_warnings(study: Study, goal: Goal) -> Iterator[str]:
    """Where the main metric is the error, a low one may only mean that one class is common."""
    name, baseline = goal.main, goal.baseline()
    if (
        baseline is None
        or name not in study.projections
        or name not in ("error", "accuracy", "rmse")
    ):
        return
    (answer, loss), now = baseline, study.projections["rmse" if name == "rmse" else "error"].now
    if not loss:
        yield "Every row has the same label, so there is nothing to tell apart yet."
    elif now >= _NEAR_BASELINE * loss:
        score = f"an RMSE of {loss:.4g}" if name == "rmse" else f"an error of {loss:.1%}"
        yield f"Always answering {answer} has {score}, and so far no model does much better."


def harder_end(dataset: Dataset, tests: list[Integers], misses: list[Integers]) -> Iterator[str]:
    """Rows that a model chose are often added at the end, where their errors give them away."""
    holdout, labels = dataset.holdout, dataset.goal.labels
    is_told = holdout.test is not None or holdout.is_chosen is not None
    if not tests or is_told or holdout.is_forward or holdout.is_sorted:
        return
    tested, missed = (
        np.bincount(np.concatenate(it), minlength=len(labels.known)) for it in (tests, misses)
    )
    rows = np.flatnonzero(tested)
    rates, kind = (
        missed[rows] / tested[rows],
        labels.values[rows] if labels.kind == "classes" else 0 * rows,
    )
    excess = rates - (np.bincount(kind, rates) / np.maximum(np.bincount(kind), 1))[kind]
    last, sums = np.arange(1, len(rows)), np.cumsum(excess[::-1])[:-1]
    scores = (
        sums
        / np.sqrt(last * (1 - last / len(rows)))
        / (excess.std() or 1)
        * (last >= _LEAST_CHOSEN)
    )
    at = int(scores.argmax())
    if (
        scores[at] > _BEYOND_CHANCE
        and rates[-last[at] :].mean() > _HARDER * rates[: -last[at]].mean()
    ):
        yield (
            f"The rows from about {dataset.features.table.place(rows[-last[at]])} on are much "
            "harder than the others. If a model picked them, give them as --chosen, so that "
            "they are not tested on. If new rows will be like them, give some as --test."
        )


def _overtaking(study: Study, finalists: Sequence[Learner], losses: Floats) -> Iterator[str]:
    losses = losses[:, FACTORS <= _FARTHEST]
    today, later = int(losses[:, 0].argmin()), int(losses[:, -1].argmin())
    if losses[later, -1] < _CLEAR_LEAD * losses[today, -1]:
        size = study.instances * FACTORS[np.argmax(losses[later] < losses[today])]
        yield (
            f"From about {rounded(size)} {study.noun}, {finalists[later].title} should do "
            "better, and the forecast counts on that."
        )


def _embeddings(study: Study, dataset: Dataset) -> Iterator[str]:
    """A pretrained encoder helps most with few rows for each class."""
    labels, error = dataset.goal.labels, study.projections.get("error")
    has_text = any(type(each) is Text for each in dataset.features.fields)
    is_small = study.instances < max(_FEW_ROWS, _FEW_A_CLASS * len(labels.names))
    if has_text and is_small and error and error.now > _ROOM:
        yield (
            "With so few rows, a pretrained encoder may be worth more than new labels: "
            "try --learner embeddings."
        )
