"""A table of runs, as curves."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from enuf.base.arrays import Array, Floats
from enuf.base.errors import DataError
from enuf.data.tables.table import Table, listed, match_names
from enuf.forecasting.extrapolating.scale import names_a_good_rate, says
from enuf.forecasting.measuring.measurement import Curve
from enuf.forecasting.runs import hints
from enuf.forecasting.runs.grouping import Grouping, group_runs
from enuf.forecasting.runs.layouts import read_layout
from enuf.forecasting.runs.scores import Scores, find_scores
from enuf.forecasting.runs.sizes import find_sizes

_LARGEST = 1e100
_MODEL = re.compile("model|learner|family|estimator|algorithm|classifier|regressor")


@dataclass(frozen=True)
class Series:
    """One score of one model, at each size."""

    name: str
    """Its entry in a forecast, such as accuracy[ridge]."""
    score: str
    model: str
    """What sets it apart from the score's other curves, if there are any."""
    curve: Curve
    training: Curve | None
    """The same score on the training data."""
    shares: bool
    """Whether the cells had % signs."""
    family: str
    """The model's name, where a column gives it."""
    repeats: float
    """How many runs a size has, on average."""


@dataclass(frozen=True)
class Runs:
    series: tuple[Series, ...]
    noun: str
    """What the sizes count."""
    assumptions: tuple[str, ...]
    """How the table was read."""
    notices: tuple[str, ...]


def read_runs(
    source: Any,
    size: str | None = None,
    score: str | None = None,
    by: str | None = None,
    format: str | None = None,
    encoding: str = "utf-8",
) -> Runs:
    """`size`, `score` and `by` name columns, and `by` may name several with commas."""
    table = read_layout(source, [size] if size else [], format, encoding)
    keys = [by] if by and match_names(by, table.names) else by.split(",") if by else []
    keys = [table.find(key.strip()) for key in keys]
    sizes = find_sizes(table, size, keys + match_names(score or "", table.names))
    held_out, training = find_scores(table, sizes, score, keys)
    used = {sizes.column, *(name for each in (*held_out, *training) for name in each.columns)}
    others = [name for name in table.names if name not in used and name not in keys]

    series = []
    by_gaps: dict[bytes, Grouping] = {}  # scores of the same runs have the same curves
    for scores in held_out:
        _check(table, sizes.column, sizes.values, scores)
        if (gaps := np.isnan(scores.by_row).tobytes()) not in by_gaps:
            by_gaps[gaps] = group_runs(table, others, sizes.values, scores.by_row, keys)
        grouping, twin = by_gaps[gaps], _twin(scores, training)
        for label in dict.fromkeys(grouping.labels.tolist()):
            rows = grouping.kept & (grouping.labels == label)
            if curve := _curve(sizes.values, scores, rows):
                model = ", ".join(filter(None, (scores.model, label)))
                name = f"{scores.name}[{model}]" if label else scores.entry or scores.name
                trained = _curve(sizes.values, twin, rows) if twin else None
                named = [table.texts(it)[rows.argmax()] for it in others if says(it, _MODEL)]
                known = np.isfinite(scores.values[rows]).sum() / len(curve.values)
                facts = scores.shares, " ".join([*named, scores.model]).strip(), float(known)
                series.append(Series(name, scores.name, model, curve, trained, *facts))

    assumptions = _assumptions(table, sizes.column, others, list(by_gaps.values()))
    return Runs(tuple(series), sizes.noun, assumptions, table.notices)


def _assumptions(
    table: Table, size: str, others: list[str], groupings: list[Grouping]
) -> tuple[str, ...]:
    assumptions = [f"Sizes are in the column {size!r}, and today's size is the largest."]
    if apart := listed(dict.fromkeys(name for each in groupings for name in each.by)):
        assumptions.append(f"There is a curve for each value of {apart}.")
    if progress := next((each.progress for each in groupings if each.progress), None):
        assumptions.append(f"A run's score is that of its last {progress}.")
    raised = [
        name
        for name in others
        if says(name, hints.SETTING)
        and not hints.is_bookkeeping(name)
        and name not in groupings[0].by
        and table.is_flat(name)
        and len(set(table.texts(name)) - {""}) > 1
    ]
    also = f"in size and {listed(raised)}" if raised else "only in size"
    assumptions.append(
        f"{'The runs of a curve' if apart else 'The runs'} differ {also}, "
        "and were scored on the same held-out data."
    )
    return tuple(assumptions)


def _check(table: Table, size: str, sizes: Floats, scores: Scores) -> None:
    scored = ~np.isnan(scores.values).all(axis=1)
    values = scores.by_row
    small, large = (values > 0.3) & (values <= 1), (values > 30) & (values <= 100)
    mixed = names_a_good_rate(scores.name) and large.any() and (small | large)[scored].all()
    for column, bad, problem in (
        (scores.columns[0], small & mixed, "a fraction among percentages"),
        (size, scored & np.isnan(sizes), "a run has a score, but no size"),
        (
            scores.columns[0],
            (np.abs(scores.values) > _LARGEST).any(axis=1),
            "a score must be finite",
        ),
    ):
        if bad.any():
            raise DataError(f"{table.place(int(bad.argmax()))}, column {column!r}: {problem}")
    if not (scored & (sizes > 0)).any():
        raise DataError(f"{table.name}: column {scores.columns[0]!r} holds no scores")


def _twin(scores: Scores, training: list[Scores]) -> Scores | None:
    words = hints.without_split(scores.name)
    return next((each for each in training if hints.without_split(each.name) == words), None)


def _curve(sizes: Floats, scores: Scores, rows: Array) -> Curve | None:
    """The mean at each size. A run with no training data has no place on a logarithmic scale."""
    known = (np.abs(scores.values) <= _LARGEST) & (rows & (sizes > 0))[:, None]
    if not known.any():
        return None
    values = scores.values[known]
    distinct, which, runs = np.unique(
        sizes[known.nonzero()[0]], return_inverse=True, return_counts=True
    )
    means = np.bincount(which, values) / runs
    variance = np.square(values - means[which]).sum() / max(runs.sum() - len(runs), 1)
    return Curve(distinct, means, float(np.sqrt(variance / runs[-1])))
