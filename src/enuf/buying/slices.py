"""Each class's or slice's score, and its share of what more data would gain."""

import numpy as np

from enuf.base.arrays import Floats, Integers, offsets_of
from enuf.base.errors import OptionError
from enuf.buying.budget import slices_of
from enuf.data.tables.table import Table, match_names
from enuf.forecasting.extrapolating.projection import Projection
from enuf.forecasting.results import Slice
from enuf.labelled.dataset import Dataset
from enuf.metrics.confusion import confusion
from enuf.metrics.error import wrong
from enuf.metrics.metric import Outcome

SOURCE = "source"
_MOST_SLICES = 10_000
_PRIOR_ROWS = 10  # a slice's loss is drawn towards the mean, as if it had so many typical rows


def slice_numbers(table: Table, by: str, label: str) -> tuple[list[str], Integers] | None:
    """The slices' names and each row's number, or None where the slices are the classes."""
    if by == SOURCE and not match_names(by, table.names):
        sizes = np.diff([*table.files, table.rows])
        return list(table.files.values()), np.repeat(np.arange(len(sizes)), sizes)
    if by == label or table.find(by) == label:
        return None
    column = table.column(by)
    if len(column.values) > min(_MOST_SLICES, table.rows / 2):
        raise OptionError(
            "by", f"needs a column of a few kinds, and {by!r} has {len(column.values):,}"
        )
    return [*column.values.to_pylist(), "(empty)"], column.ids % (len(column.values) + 1)


def table_slices(
    dataset: Dataset,
    numbers: tuple[list[str], Integers] | None,
    held_out: tuple[Integers, Outcome],
    overall: Projection,
    budget: int | None,
) -> tuple[Slice, ...]:
    (rows, outcome), goal, training = held_out, dataset.goal, dataset.holdout.documents.rows
    if numbers is None:
        sizes, (scores, shares) = goal.class_sizes(training), _of_classes(outcome, goal.main)
        return slices_of(goal.names, sizes, _known(scores), shares, overall, budget)
    names, number = numbers
    sizes, tested = (np.bincount(number[it], minlength=len(names)) for it in (training, rows))
    losses = (
        np.square(outcome.truth - outcome.predicted)
        if goal.labels.kind == "numbers"
        else wrong(outcome)
    )
    mean = (np.bincount(number[rows], losses, len(names)) + _PRIOR_ROWS * losses.mean()) / (
        tested + _PRIOR_ROWS
    )
    parts = np.split(np.argsort(number[rows], kind="stable"), offsets_of(tested)[1:-1])
    scores = np.array(
        [goal.metrics[goal.main].of(outcome.part(it)) if len(it) else np.nan for it in parts]
    )
    kept = np.flatnonzero(sizes + tested)
    return slices_of(
        [names[it] for it in kept],
        sizes[kept],
        _known(scores[kept]),
        (mean * tested)[kept],
        overall,
        budget,
    )


def _of_classes(outcome: Outcome, main: str) -> tuple[Floats, Floats]:
    """Under a mean over classes, each counts alike. Otherwise each counts by its rows."""
    right, predicted, actual = confusion(outcome).reshape(3, -1)
    by_rows = main in ("error", "accuracy", "log_loss")
    cases = actual if by_rows else (predicted + actual) / 2
    with np.errstate(invalid="ignore"):
        scores = right / cases
    loss = (cases - right + _PRIOR_ROWS * (1 - np.nanmean(scores))) / (cases + _PRIOR_ROWS)
    return 1 - scores if main == "error" else scores, loss * (actual if by_rows else 1)


def _known(scores: Floats) -> list[float | None]:
    return [None if np.isnan(each) else each for each in scores.tolist()]
