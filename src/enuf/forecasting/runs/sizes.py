"""Which column holds the sizes, and what they count."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from enuf.base.arrays import Array, Floats
from enuf.base.errors import DataError, UsageError
from enuf.data.tables.table import Table, listed
from enuf.forecasting.extrapolating.scale import names_a_score, says, says_percent, words_of
from enuf.forecasting.runs import hints
from enuf.forecasting.runs.cells import MULTIPLES, has_percent_signs, mostly_numbers, read_sizes

_LEAST_SPAN = 2  # sizes multiply, where scores and timestamps move by a part of themselves
_MULTIPLE = re.compile(r"(?<=[(\[_])[kKMB](?=[)\]]|$)|thousand|million|billion")
_JUST_INSTANCES = ("instances", "examples", "samples", "sizes", "abs")


class Sizes(NamedTuple):
    column: str
    values: Floats
    """NaN where a row has none."""
    noun: str


def find_sizes(table: Table, given: str | None, taken: list[str]) -> Sizes:
    """`taken` holds the columns that the user gave another role."""
    column = table.find(given) if given else _choose(table, taken)
    values, unit = read_sizes(table, column)
    if (multiple := _MULTIPLE.search(column)) and np.nanmax(abs(values), initial=0) < 1e4:
        values = (values * MULTIPLES[multiple[0].lower()]).round()
    _refuse(table, column, (values < 0) | (values >= 1e18), "a size must be a number of instances")
    words = words_of(_MULTIPLE.sub(" ", hints.own_part(column)))
    plurals = [word for word in words if re.match(r".{3,}s$", word)]
    noun = unit or next((it for it in plurals[::-1] if it not in _JUST_INSTANCES), "instances")
    largest, parts = np.nanmax(values, initial=0), (values > 0) & (values < 1)
    counts = _is_named(column) and not says_percent(column)
    if has_percent_signs(table, column) or (largest <= 1 and (counts or noun == "instances")):
        if largest > 1 and not all("%" in text for text in table.texts(column) if text):
            raise DataError(f"{table.name}: column {column!r} mixes counts and percentages")
        values, noun = (100 * values).round(9), "percent of the data"
    elif says_percent(column):
        noun = "percent of the data"
    elif counts and noun == "instances" and not _is_whole(values) and not _is_count(words[-1]):
        noun = words[-1]  # data_GB
    elif counts and noun == "instances":
        _refuse(table, column, parts, "a fraction among counts")
    if 0 < (largest := np.nanmax(values, initial=0)) < 50 and largest % 1:
        values, noun = 1000 * values, f"thousandths ({noun})"  # today's size is a whole number
    return Sizes(column, values, noun)


def _refuse(table: Table, column: str, bad: Array, problem: str) -> None:
    if bad.any():
        raise DataError(f"{table.place(int(bad.argmax()))}, column {column!r}: {problem}")


def _is_named(name: str) -> bool:
    """Whether a name is of an amount of training data: n_train, but not hidden_size."""
    own = hints.own_part(name)
    if says(own, hints.DATA) or (says(own, hints.TRAINING) and says(own, hints.AMOUNT)):
        return not says(own, hints.HELD_OUT, hints.SETTING, hints.COST, hints.REPEAT)
    words = words_of(own)
    return bool(words) and all(says(word, hints.AMOUNT, hints.TRAINING) for word in words)


def _is_count(word: str) -> bool:
    return says(word, hints.DATA, hints.AMOUNT, hints.TRAINING)


def _choose(table: Table, taken: list[str]) -> str:
    names = [
        name
        for name in table.names
        if name not in taken
        and table.is_flat(name)
        and mostly_numbers(table, name)
        and not (names_a_score(name) or says(hints.own_part(name), hints.ANY_SCORE))
    ]
    named = {
        name: read_sizes(table, name)[0]
        for name in names
        if _is_named(name) and not says(name, hints.PROGRESS, hints.SPREAD, hints.SERIAL)
    }
    fitting = {name: it for name, it in named.items() if _span(it) > 1 and not _is_index(it)}
    if fitting:
        fitting = _whole_if_any(fitting)
        if not any(says(name, hints.DATA, hints.TRAINING) for name in fitting):
            fitting |= {name: it for name, it in _unnamed(table, names) if _is_large_grid(it)}
        first, *others = fitting.values()
        if all(_in_proportion(first, other) for other in others):
            return max(fitting, key=lambda name: len(np.unique(fitting[name])))
    else:
        unnamed = dict(_unnamed(table, names))
        if len(table.names) == 2 and table.names[0] in _whole_if_any(unnamed):
            return table.names[0]
        wide = {name: it for name, it in unnamed.items() if _span(it) >= _LEAST_SPAN}
        fitting = _whole_if_any(wide) or named
    if len(fitting) == 1:
        return next(iter(fitting))
    if fitting:
        raise UsageError(f"{table.name}: the sizes could be {listed(fitting)}; choose with --size")
    if not names:
        raise DataError(f"{table.name}: a curve needs a column of sizes and a column of scores")
    raise UsageError(
        f"{table.name}: no column says how much data each run had; if one of {listed(names)} "
        "does, name it with --size"
    )


def _unnamed(table: Table, names: list[str]) -> Iterator[tuple[str, Floats]]:
    """The columns whose names do not rule them out."""
    for name in names:
        own = hints.own_part(name)
        if not (hints.is_bookkeeping(own) or says(own, hints.SETTING, hints.HELD_OUT)):
            with suppress(DataError):
                values = read_sizes(table, name)[0]
                if not (name.isdigit() and _is_index(values)):
                    yield name, values


def _whole_if_any(columns: dict[str, Floats]) -> dict[str, Floats]:
    """Counts come before fractions of the data, and before scores."""
    return {name: it for name, it in columns.items() if _is_whole(it)} or columns


def _span(values: Floats) -> float:
    positive = values[values > 0]
    return float(positive.max()) / float(positive.min()) if len(positive) else 0


def _is_large_grid(values: Floats) -> bool:
    """Whether a few large counts were each run several times. Beside D, N may be parameters."""
    few = 2 < len(np.unique(values)) <= len(values) / 2
    return few and _is_whole(values) and values.min() >= 1000 and _span(values) >= _LEAST_SPAN


def _is_whole(values: Floats) -> bool:
    return not (np.isfinite(values) & (values != values.round())).any()


def _is_index(values: Floats) -> bool:
    return len(values) > 2 and np.array_equal(values, np.arange(len(values)))


def _in_proportion(first: Floats, second: Floats) -> bool:
    """Whether two columns are one size in two units, as sentences and tokens are."""
    both = (first > 0) & (second > 0) & np.isfinite(first + second)
    return bool(both.any()) and bool(
        np.ptp(np.log(first[both]) - np.log(second[both])) < np.log(_LEAST_SPAN)
    )
