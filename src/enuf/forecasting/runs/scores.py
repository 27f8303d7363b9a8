"""Which columns hold scores on held-out data, and which are settings, costs or training scores."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from enuf.base.arrays import Floats
from enuf.base.errors import DataError, UsageError
from enuf.data.tables.table import Table, listed, match_names
from enuf.forecasting.extrapolating.scale import names_a_score, says, says_percent, words_of
from enuf.forecasting.runs import hints
from enuf.forecasting.runs.cells import has_percent_signs, mostly_numbers, read_scores, written
from enuf.forecasting.runs.sizes import Sizes

_NUMBERED = re.compile(r"(?i)[ _.-]?(?<![a-z])(?:fold|seed|split|run|trial|rep)[ _.-]?\d+[ _.-]?")
_END_OF_RANGE = re.compile(r"(?i).+[ _.(-](min|max|low|high|lo|hi)\)?")
_OF_A_MODEL = [  # accuracy[ridge], and a chart that Weights & Biases exported
    re.compile(r"(?P<score>.+?) ?\[(?P<model>[^%]+)\]"),
    re.compile(r"(?P<model>.+) - (?P<score>.+)"),
]
_PROPORTIONAL = 0.85  # an amount that rises as size to this power is a cost, or a part of the data


@dataclass(frozen=True)
class Scores:
    name: str
    columns: tuple[str, ...]
    """Where it was read from."""
    values: Floats
    """By row of the table and by repeat, with NaN for a gap."""
    shares: bool
    """Whether the cells had % signs."""
    model: str = ""
    """In a table with a column for each model, whose these are."""
    entry: str = ""
    """The column's title, where that is not the score's name."""

    @property
    def by_row(self) -> Floats:
        known = ~np.isnan(self.values)
        with np.errstate(invalid="ignore"):
            means: Floats = np.where(known, self.values, 0).sum(axis=1) / known.sum(axis=1)
        return means


def find_scores(
    table: Table, sizes: Sizes, given: str | None, by: list[str]
) -> tuple[list[Scores], list[Scores]]:
    """The scores to forecast, and those on the training data."""
    others = [name for name in table.names if name != sizes.column and name not in by]
    key = _key_column(table, others)
    found = [each for name in others for each in _candidates(table, name, key, given)]
    found = _named_apart(_joining_repeats(found))
    training = [each for each in found if _is_training(each, found)]
    if given:
        chosen = [each for each in found if match_names(given, [each.name, *each.columns[:1]])]
        if not chosen:
            raise UsageError(f"{table.name}: {table.find(given)!r} cannot also hold the scores")
        held_out = [each for each in chosen if not any(each is it for it in training)] or chosen
        return _among(held_out, sizes) or held_out, training
    held_out = [each for each in found if not any(each is it for it in training)]
    if chosen := _among(held_out, sizes):
        return _by_model(chosen), training
    if len(possible := [each for each in held_out if not _is_aside(each)]) == 1:
        return possible, training
    if not found:
        raise DataError(f"{table.name}: a curve needs a column of sizes and a column of scores")
    raise UsageError(
        f"{table.name}: no column looks like a score on held-out data; if one of "
        f"{listed(each.name for each in found)} is, name it with --score"
    )


def _is_named(name: str) -> bool:
    return names_a_score(name) or says(hints.own_part(name), hints.ANY_SCORE)


def _key_column(table: Table, names: list[str]) -> list[str]:
    """In a long table, the columns that say which score a row holds, or on which split."""
    keys = []
    for name in filter(table.is_flat, names):
        levels = set(written(table, name)) - {""}
        splits = all(words_of(level) and not hints.without_split(level) for level in levels)
        scores = 3 * sum(map(names_a_score, levels)) >= len(levels) and not names_a_score(name)
        short = all(len(level) < 60 and not re.search(r"\d{3}", level) for level in levels)
        if levels and short and (scores or (splits and len(levels) > 1)):
            keys.append(name)
    return keys


def _candidates(table: Table, name: str, keys: list[str], given: str | None) -> list[Scores]:
    is_given = given is not None and bool(match_names(given, [name]))
    if not (is_given or mostly_numbers(table, name)):
        return []
    try:
        scores = Scores(name, (name,), read_scores(table, name), has_percent_signs(table, name))
    except DataError:  # a mistyped score must be mended, but an unused column does no harm
        if is_given or (not given and _is_named(name) and not hints.is_bookkeeping(name)):
            raise
        return []
    if hints.is_bookkeeping(name) or says(name, hints.SETTING):
        return [scores]
    is_general = not names_a_score(name) and (is_given or says(name, hints.ANY_SCORE))
    keys = [key for key in keys if is_general or not any(map(names_a_score, table.texts(key)))]
    if not keys:
        return [scores]
    labels = np.array([" ".join(it) for it in zip(*(written(table, k) for k in keys), strict=True)])
    prefix = "train " if hints.is_training(name) else ""
    says_which = any(map(names_a_score, labels.tolist()))
    return [
        replace(
            scores,
            name=f"{prefix}{label}" if says_which else f"{label} {name}",
            entry=name if len(set(labels)) == 1 else "",
            columns=(name, *keys),
            values=np.where((labels == label)[:, None], scores.values, np.nan),
        )
        for label in dict.fromkeys(labels.tolist())
    ]


def _joining_repeats(found: list[Scores]) -> list[Scores]:
    """Columns such as fold1 and fold2, or split0_test_score and split1_test_score, are one."""
    alike = defaultdict(list)
    for each in found:
        stem = _NUMBERED.sub(" ", each.name)
        alike[stem if stem != each.name else (*each.columns, each.name)].append(each)
    return [
        replace(
            first,
            name=str(stem).strip() or "score",
            columns=tuple(column for each in (first, *others) for column in each.columns),
            values=np.hstack([each.values for each in (first, *others)]),
        )
        if others
        else first
        for stem, (first, *others) in alike.items()
    ]


def _named_apart(found: list[Scores]) -> list[Scores]:
    """A long table may have two columns of values, such as val_score and test_score."""
    uses = Counter(each.name for each in found)
    return [
        replace(each, name=f"{each.columns[0]} {each.name}") if uses[each.name] > 1 else each
        for each in found
    ]


def _is_training(scores: Scores, found: list[Scores]) -> bool:
    """Keras and Transformers write loss beside val_loss or eval_loss."""
    if says(scores.name, hints.TRAINING, hints.HELD_OUT):
        return hints.is_training(scores.name) and not _is_aside(scores)
    twins = {f"{split}_{scores.name}" for split in ("val", "eval")}
    return any(each.name in twins for each in found)


def _is_aside(scores: Scores) -> bool:
    name, values = scores.name, scores.values
    if not _is_named(name):
        return hints.is_bookkeeping(name) or says(name, hints.SETTING, hints.DURATION)
    is_count = says(name, hints.PROGRESS) and not (values[np.isfinite(values)] % 1).any()
    return is_count or says(name, hints.SPREAD, hints.COST, hints.SETTING)


def _among(found: list[Scores], sizes: Sizes) -> list[Scores]:
    """Those that are scores, with the named ones first."""
    found = [each for each in found if not np.isnan(each.values).all()]
    found = [each for each in found if not _END_OF_RANGE.fullmatch(each.name)] or found
    unnamed = [it for it in found if not (_is_named(it.name) or says(it.name, hints.SPREAD))]
    found = [each for each in found if not _is_aside(each)]
    named = [each for each in found if _is_named(each.name)]
    varying = [each for each in named if np.nanmin(each.values) < np.nanmax(each.values)]
    trends = [(it, _trend(it.by_row, sizes.values)) for it in unnamed]
    learning = [each for each, trend in trends if trend == "learns" and not _is_aside(each)]
    measured = [each for each in learning if _looks_measured(each.values)]
    if varying:
        return varying + measured
    if not measured:
        return learning if learning and _are_alike(learning) else named
    # With no name to go by, other numbers are scores too if they lie among those that are.
    return [
        each
        for each, trend in trends
        if trend != "other" and any(_are_alike([each, it]) for it in measured)
        if not _is_aside(each) or (trend == "learns" and _looks_measured(each.values))
    ]


def _are_alike(found: list[Scores]) -> bool:
    """Whether they are of one magnitude, as one score of several models is."""
    middles = np.array([np.nanmedian(each.values) for each in found])
    return bool(np.ptp(middles) <= 2 * np.abs(middles).min())


def _trend(values: Floats, sizes: Floats) -> Literal["learns", "wanders", "other"]:
    """A score that learns moves steadily with size, and ever more slowly."""
    known = np.isfinite(values) & (sizes > 0) & (np.abs(values) < 1e100)
    distinct, which = np.unique(sizes[known], return_inverse=True)
    means = np.bincount(which, values[known]) / np.bincount(which)
    if len(np.unique(means)) < max(min(len(means), 3), 2):
        return "other"
    if abs(np.corrcoef(np.log(distinct), means)[0, 1]) < 0.5:
        return "wanders"
    if means[0] <= 0 or means[-1] < 2 * means[0]:
        return "learns"
    power = np.log(means[-1] / means[0]) / np.log(distinct[-1] / distinct[0])
    slows = power < _PROPORTIONAL and np.corrcoef(distinct, means)[0, 1] < 0.999
    return "learns" if slows else "other"


def _looks_measured(values: Floats) -> bool:
    """Settings are whole or round, as 512, 0.3, 0.25 and 3e-5 are."""
    parts = values[np.isfinite(values) & (values != values.round())]
    digits = (f"{abs(part):.5e}"[:7].rstrip("0") for part in parts[:1000])
    return any(len(it) > 3 or (len(it) == 3 and it[-1] != "5") for it in digits)


def _by_model(chosen: list[Scores]) -> list[Scores]:
    """Say which columns of a wide table are the same score of different models."""
    if len(chosen) < 2:
        return chosen
    for pattern in _OF_A_MODEL:
        matches = [found for each in chosen if (found := pattern.fullmatch(each.name))]
        if len(matches) == len(chosen) and all(_is_named(found["score"]) for found in matches):
            return [
                replace(each, name=found["score"], model=found["model"], entry=each.name)
                for each, found in zip(chosen, matches, strict=True)
            ]
    if all(names_a_score(each.name) for each in chosen):
        return _by_qualifier(chosen)
    if any(_is_named(each.name) or says(each.name, hints.HELD_OUT) for each in chosen):
        return chosen
    if not _are_alike(chosen):
        return chosen
    return [replace(each, name="score", model=each.name, entry=each.name) for each in chosen]


def _by_qualifier(chosen: list[Scores]) -> list[Scores]:
    """svm_acc and rf_acc are two models, but macro_f1 and micro_f1 are two scores."""
    words = [hints.without_split(each.name.replace("%", "")) for each in chosen]
    scores = {"_".join(filter(names_a_score, each)) for each in words}
    models = [" ".join(word for word in each if not names_a_score(word)) for each in words]
    if len(scores) > 1 or "loss" in scores or len(set(models) - {""}) < len(chosen):
        return chosen
    if any(says(model, hints.VARIANT, hints.DATA) for model in models) or not _are_alike(chosen):
        return chosen
    (score,) = scores
    percent = " (%)" * any(says_percent(each.name) for each in chosen)
    return [
        replace(each, name=score + percent, model=model, entry=each.name)
        for each, model in zip(chosen, models, strict=True)
    ]
