"""Which rows are one curve: models and settings are kept apart, and only repeats are averaged."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc

from enuf.base.arrays import Array, Floats, Integers
from enuf.base.errors import DataError, UsageError
from enuf.data.tables.table import Table, listed
from enuf.forecasting.extrapolating.scale import says
from enuf.forecasting.measuring.pilot import LEAST_SIZES
from enuf.forecasting.runs import hints
from enuf.forecasting.runs.cells import looks_like_size

_CHANCE = 0.001
_NUMBER = re.compile(r"\d+(\.\d+)?[kKM]?")
_SIZE_TAG = re.compile(r"(?<![a-z])(n|size)[_=-]?$")
_NUMBERED_REPEAT = re.compile(r"(?i)(?<![a-z])(seed|fold|run|trial|rep|s|r)[ _=-]?\d+")


class Grouping(NamedTuple):
    labels: Array
    """For each row, the name of its curve. It is empty if there is only one."""
    kept: Array
    """Whether a row is a run's result, and not a checkpoint on the way."""
    by: list[str]
    progress: str | None
    """The column that orders the checkpoints, if there are any."""


def group_runs(
    table: Table, others: list[str], sizes: Floats, scores: Floats, by: list[str]
) -> Grouping:
    """`others` are the columns with no role yet, and `by` those that the user says name curves."""
    rows = np.flatnonzero((sizes > 0) & np.isfinite(scores))
    names = [*by, *filter(table.is_flat, others)]
    texts = {name: _tidied(table.texts(name), sizes) for name in names}
    runs = _Runs(sizes[rows], scores[rows], {name: it[rows] for name, it in texts.items()})
    if not by:
        for name in others:
            if name in texts and (stems := _stems(texts[name], sizes)) is not None:
                texts[name], runs.texts[name] = stems, stems[rows]
        by = runs.separating()
    progress, kept = runs.progress(by), np.ones(table.rows, bool)
    if progress:
        steps = np.nan_to_num(table.numbers(progress), nan=-np.inf)
        run = _ids([sizes, *(texts[name] for name in (*by, *runs.repeats))])
        last = np.full(run.max() + 1, -np.inf)
        np.maximum.at(last, run[rows], steps[rows])
        kept = steps == last[run]
    if swept := runs.swept(by):
        raise UsageError(
            f"{table.name}: runs of one size differ in {listed(swept)}, so they are not repeats; "
            "keep the best of each size, or name the curves with --by"
        )
    if not progress and runs.hides_curves(by):
        raise DataError(
            f"{table.name}: runs of one size lie too far apart to be repeats; add a column that "
            "names the model, or the seed"
        )
    parts = [[_label(name, text) for text in texts[name].tolist()] for name in by]
    labels = [", ".join(each) for each in zip(*parts, strict=True)] or [""] * table.rows
    return Grouping(np.array(labels), kept, by, progress)


class _Runs:
    """The rows that have a size and a score."""

    def __init__(self, sizes: Floats, scores: Floats, texts: dict[str, Array]) -> None:
        self.sizes, self.scores, self.texts = sizes, scores, texts
        self.repeats = [
            name
            for name in texts
            if says(name, hints.REPEAT) or (says(name, hints.SERIAL) and self._is_repeat(name))
        ]

    def separating(self) -> list[str]:
        """The columns that tell curves apart. Of those that say the same, words come first."""
        by: list[str] = []
        names = [
            name
            for name in self.texts
            if name not in self.repeats and not says(name, hints.SPREAD, hints.PROGRESS, hints.COST)
        ]
        for name in sorted(names, key=lambda it: (self._is_numbered(it), self._count([it]))):
            if self._count([*by, name]) > self._count(by) and self._separates(by, name):
                by.append(name)
        return sorted(by, key=list(self.texts).index)

    def progress(self, by: list[str]) -> str | None:
        """The column of epochs or steps, if each run was scored several times as it went on."""
        run = _ids([self.sizes, *(self.texts[name] for name in (*by, *self.repeats))])
        for name, texts in self.texts.items():
            if name in by or not says(name, hints.PROGRESS):
                continue
            try:
                steps = _centred(texts.astype(float), run)
            except ValueError:
                continue
            scores = _centred(self.scores, run)
            several = _ids([run, texts]).max(initial=0) + 1 >= 2 * (run.max(initial=0) + 1)
            follows = abs(steps @ scores) > 0.5 * np.linalg.norm(steps) * np.linalg.norm(scores)
            if several and (follows or self._is_crossed([*by, name])):
                return name
        return None

    def swept(self, by: list[str]) -> list[str]:
        """Settings that were searched at each size, and so make neither curves nor repeats."""
        if self.progress(by):
            return []
        return [
            name
            for name in self.texts
            if says(name, hints.SETTING)
            and not (says(name, re.compile("norm|length")) or hints.is_bookkeeping(name))
            and self._count([*by, name], self.sizes) > self._count(by, self.sizes)
            and not self._is_crossed([*by, name])
        ]

    def hides_curves(self, by: list[str]) -> bool:
        """Whether the first, second and third runs of each size form curves that nothing names."""
        if self.repeats or self._count(by, self.sizes) == len(self.sizes):
            return False
        point = self._ids(by, self.sizes)
        order = np.argsort(point, kind="stable")
        turn = np.empty_like(point)
        turn[order] = np.arange(len(point)) - np.searchsorted(point[order], point[order])
        return _Runs(self.sizes, self.scores, self.texts | {"": turn})._lie_far_apart(by, "")

    def _separates(self, by: list[str], name: str) -> bool:
        if self._count([*by, name], self.sizes) == self._count(by, self.sizes):
            return self._lie_apart(by, name)
        if not self._is_crossed([*by, name]):
            return False
        known = [*by, *(each for each in self.repeats if self._is_crossed([each]))]
        needed = self._count([*known, name], self.sizes) > self._count(known, self.sizes)
        is_choice = says(name, hints.SETTING) or not self._is_numbered(name)
        # A choice is tried equally often at each size. The host or the user just falls as it may.
        is_even = np.ptp(np.bincount(self._ids([*by, name], self.sizes))) == 0
        chance = self._effect(by, name)[0]
        return bool(is_even or chance < 0.05) if needed and is_choice else chance < _CHANCE

    def _lie_apart(self, by: list[str], name: str) -> bool:
        """Curves with no size in common, unlike a setting that was raised along with the size."""
        curve = self._ids([*by, name])
        if self._lengths(curve).min() < LEAST_SIZES:
            return False
        order = np.lexsort([self.sizes, self._ids(by)])
        interleaved = np.count_nonzero(np.diff(curve[order])) > curve.max()
        return bool(interleaved) or not any(it[:1].isdigit() for it in self.texts[name].tolist())

    def _is_repeat(self, name: str) -> bool:
        return (
            self._is_numbered(name)
            and self._is_crossed([name])
            and not self._lie_far_apart([], name)
        )

    def _lie_far_apart(self, by: list[str], name: str) -> bool:
        """Folds differ too, but by little beside the score, or beside what more data does."""
        chance, spread = self._effect(by, name)
        means = self.scores - _centred(self.scores, _ids([self.sizes]))
        return chance < _CHANCE and spread > max(np.ptp(means) / 2, np.abs(means).mean() / 20)

    def _is_numbered(self, name: str) -> bool:
        """Whether its values differ only in a number, or are single letters."""
        levels = set(self.texts[name].tolist())
        return len({re.sub(r"[-+\d.e]+$|\d+|^.$", "", level) for level in levels}) <= 1

    def _is_crossed(self, names: list[str]) -> bool:
        """Whether these columns leave whole curves: one at least, and a good part of the rows."""
        curve = self._ids(names)
        enough = max(min(LEAST_SIZES, len(np.unique(self.sizes))), 2)
        long = self._lengths(curve)[curve] >= enough
        return bool(len(long)) and bool(long.mean() >= 0.4)

    def _effect(self, by: list[str], name: str) -> tuple[float, float]:
        """How often chance would set this column's curves so far apart, and how far they are.

        It is an analysis of covariance: each curve gets its own offset and slope.
        """
        point, curve = self._ids(by, self.sizes), self._ids([*by, name])
        apart = _centred(self.scores, point)
        left, steps = _centred(apart, curve), _centred(np.log(self.sizes), curve)
        slopes = np.bincount(curve, left * steps) / np.maximum(np.bincount(curve, steps**2), 1e-12)
        left -= slopes[curve] * steps
        unexplained = float(left @ left)
        explained = max(float(apart @ apart) - unexplained, 0)
        used = 2 * (self._count([*by, name]) - self._count(by))
        free = len(apart) - self._count(by, self.sizes) - used
        ratio = explained * free / max(used * unexplained, 1e-300) if explained > 1e-20 else 0
        chance = fdtrc(used, free, ratio) if min(used, free) > 0 else 1
        return float(chance), float(np.sqrt(explained / len(apart)))

    def _lengths(self, curve: Integers) -> Integers:
        """How many sizes each curve has."""
        return np.bincount(curve[np.unique(_ids([curve, self.sizes]), return_index=True)[1]])

    def _ids(self, names: list[str], *more: Array) -> Integers:
        return _ids([np.zeros(len(self.sizes)), *(self.texts[name] for name in names), *more])

    def _count(self, names: list[str], *more: Array) -> int:
        return int(self._ids(names, *more).max(initial=-1)) + 1


def _ids(columns: Iterable[Array]) -> Integers:
    """A number for each row, the same where all these columns are."""
    ids: Array = np.array(0)
    for column in columns:
        own = np.unique(column, return_inverse=True)[1]
        ids = np.unique(ids * len(column) + own, return_inverse=True)[1]
    return ids


def _centred(values: Floats, groups: Integers) -> Floats:
    centred: Floats = values - (np.bincount(groups, values) / np.bincount(groups))[groups]
    return centred


def _tidied(cells: list[str], sizes: Floats) -> Array:
    """One spelling for BERT and bert, and a merged cell's value in each of its rows."""
    first: dict[str, str] = {}
    spelling = {}
    for cell in dict.fromkeys(cells):
        plain = unicodedata.normalize("NFKC", cell).casefold().strip().rstrip(".")
        spelling[cell] = first.setdefault(plain, cell.strip())
    texts = np.array([spelling[cell] for cell in cells])
    starts = np.append(True, np.diff(sizes) * np.diff(sizes[:2]) < 0)  # where sizes begin again
    if starts.sum() > 1 and np.array_equal(starts, texts != ""):
        texts = texts[starts][np.cumsum(starts) - 1]
    return texts


def _stems(texts: Array, sizes: Floats) -> Array | None:
    """Run names without their size and seed: bert for bert-2k-seed1. None if they hold no size."""
    stems = list(_without_sizes(texts.tolist(), sizes.tolist()))
    changed = sum(stem != text for stem, text in zip(stems, texts.tolist(), strict=True))
    if 2 * changed <= len(stems):
        return None
    return np.array([re.sub(r"^[\W_]+|[\W_]+$", "", _NUMBERED_REPEAT.sub("", it)) for it in stems])


def _without_sizes(texts: list[str], sizes: list[float]) -> Iterator[str]:
    for text, size in zip(texts, sizes, strict=True):
        units = ((1, ""), (100, ""), (1e3, "k"), (1e6, "m"))  # a fraction is in percent by now
        forms = {f"{size / unit:.12g}{letter}" for unit, letter in units}
        found = [it for it in _NUMBER.finditer(text) if it[0].lower() in forms]
        if found:
            text = _SIZE_TAG.sub("", text[: found[-1].start()]) + text[found[-1].end() :]
        yield text


def _label(name: str, text: str) -> str:
    """A model's name says enough, but a number needs its column's."""
    is_bare = looks_like_size(text) or text.lower() in ("", "true", "false", "yes", "no", "none")
    return f"{name}={text}" if is_bare else text
