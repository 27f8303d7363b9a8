"""The study of sizes and scores that were measured elsewhere, such as fine-tuning runs."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from enuf.base.arrays import Floats
from enuf.base.errors import DataError
from enuf.base.files import STANDARD_STREAM
from enuf.forecasting.extrapolating.power_law import project_score
from enuf.forecasting.measuring.measurement import Curve
from enuf.forecasting.measuring.pilot import LEAST_SIZES, Evidence, Pilot
from enuf.forecasting.study import Study

if TYPE_CHECKING:
    from enuf.data.tables.table import Table

_SIZE = re.compile(
    r"(n|m|num|(.*[ _.-])?(size|instance|example|sample|row|token|word|sentence|document)s?"
    r"|n(um)?[ _.-]?train(ing)?)"
)
_NOT_A_SCORE = re.compile(
    r"|unnamed.*|(.*[ _.-])?(seed|run|fold|trial|repeat|rep|id|index|epoch|step|std|sd|se|stderr"
    r"|date|time|second|minute|hour|cost|lr|learning.rate|batch.size)s?"
)
_NUMBER = re.compile(r"\s*[-+−]?[.,]?\d[\d\s.,'’]*([eE][-+]?\d+)?\s*%?\s*")


def study_given_curve(
    source: Any,
    size: str | None = None,
    score: str | None = None,
    higher_is_better: bool | None = None,
    format: str | None = None,
    encoding: str = "utf-8",
) -> Study:
    """`source` is a table, a mapping from size to score, or (size, score) pairs."""
    from enuf.data.tables.read import read_table

    if isinstance(source, Mapping) and all(np.ndim(value) == 0 for value in source.values()):
        source = list(source.items())
    if isinstance(source, list | tuple | np.ndarray) and np.shape(source[:1]) == (1, 2):
        source = {"size": [pair[0] for pair in source], "score": [pair[1] for pair in source]}
    wanted = [name for name in (size, score) if name]
    table = read_table(source, format=format, encoding=encoding, wanted=wanted)
    if all(_NUMBER.fullmatch(name) for name in table.names):  # the first run is not a header
        if str(source) == STANDARD_STREAM:  # which cannot be read twice
            raise DataError(f"{table.name}: start the curve with a header, such as size,score")
        table = read_table(source, format=format, encoding=encoding, columns=["size", "score"])
    size, scores = _choose_columns(table, size, score)

    sizes = table.numbers(size, whole=True)
    curves = {name: _curve(table, size, sizes, name) for name in scores}
    instances = round(max(curve.instances[-1] for curve in curves.values()))
    pilot = Pilot(instances)
    projections = {
        name: project_score(name, curve, pilot, higher_is_better) for name, curve in curves.items()
    }
    study = Study.of(Evidence(pilot, curves), instances, projections)
    short = f"Too little data: a forecast needs {LEAST_SIZES} sizes or more."
    return replace(
        study,
        assumptions=(
            f"Sizes are in the column {size!r}, and today's size is the largest.",
            "The runs differ only in size, and were scored on the same held-out data.",
            "New data will be like the data of these runs.",
        ),
        warnings=(*table.notices, short) if study.too_little else table.notices,
    )


def _choose_columns(table: "Table", size: str | None, score: str | None) -> tuple[str, list[str]]:
    numeric = [
        name
        for name in table.names
        if not _NOT_A_SCORE.fullmatch(name.strip().lower())
        and any(_NUMBER.fullmatch(text) for text in table.texts(name))
    ]
    named = [name for name in numeric if _SIZE.fullmatch(name.strip().lower())]
    size = table.find(size) if size else next(iter(named + numeric), None)
    scores = [table.find(score)] if score else [n for n in numeric if n not in (size, *named)]
    if size is None or not scores:
        raise DataError(f"{table.name}: a curve needs a column of sizes and a column of scores")
    # Scores on the training data say nothing about new data.
    return size, [name for name in scores if not name.lower().startswith("train")] or scores


def _curve(table: "Table", size: str, sizes: Floats, name: str) -> Curve:
    """The mean score at each size. A run with no score is skipped."""
    scores = table.numbers(name)
    scored = ~np.isnan(scores)
    for column, bad, problem in (
        (size, scored & ~((sizes >= 0) & (sizes < 1e18)), "a size must be a number of instances"),
        (size, scored & (sizes > 0) & (sizes < 1), "a size is a count, not a fraction"),
        (name, np.abs(scores) > 1e100, "a score must be finite"),
    ):
        if bad.any():
            raise DataError(f"{table.place(int(bad.argmax()))}, column {column!r}: {problem}")
    scored &= sizes > 0  # a run with no training data has no place on a logarithmic scale
    if not scored.any():
        raise DataError(f"{table.name}: column {name!r} holds no scores")
    distinct, which, runs = np.unique(sizes[scored], return_inverse=True, return_counts=True)
    means = np.bincount(which, scores[scored]) / runs
    spare = max(runs.sum() - len(runs), 1)
    variance = np.square(scores[scored] - means[which]).sum() / spare
    return Curve(distinct, means, float(np.sqrt(variance / runs[-1])))
