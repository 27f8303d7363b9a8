"""The chain of bins for a table whose user named none.

To cross all the columns would leave most new rows in empty bins. So indicators are added one at a
time, each for what it tells of held-out labels, and the chain backs off in the reverse order.
"""

import math
import re
from functools import reduce

import numpy as np

from enuf.base.arrays import MISSING, Floats, Integers
from enuf.base.errors import DataError, UsageError
from enuf.base.work import report
from enuf.counting.bins.arrangement import Arrangement
from enuf.counting.bins.chain import Chain, Indicator
from enuf.counting.bins.instances import level_of
from enuf.counting.bins.transforms import transform
from enuf.counting.counts import Level
from enuf.data.tables.arrow import matches, ranks
from enuf.data.tables.numbers import Numerals
from enuf.data.tables.table import Column, Table, listed

_MOST_ROWS = 200_000
_MOST_LEVELS = 8
_PATIENCE = 2  # a column may tell something only together with the next
_FEW_NUMBERS = 12  # so few distinct numbers are categories as they stand
_STEPS = (2, 8, 32)  # about how many steps span a numeric column
_LEAST_RECURRING = 0.05
_PRIOR = 2.0  # how many rows a coarser level's opinion is worth
_MARGIN = 2.0  # in standard errors
_ID = re.compile(r"(.*[ _.-])?(id|index)|unnamed: 0", re.IGNORECASE)


def choose_chain(table: Table, label: str, group: str | None) -> tuple[Chain, str, Level | None]:
    """The chain, a notice that names it, and its finest bins crossed with the columns left out."""
    names = [name for name in table.names if name not in (label, group) and table.is_flat(name)]
    if not names:
        raise DataError(f"{table.name}: there is no column beside {label!r} to make bins from")
    report("choosing the bins")
    arrangement, value = Arrangement.of(table, group, False), table.labels(label).ids
    documents = np.arange(table.rows)
    if arrangement.document is not None and np.ptp(arrangement.document):
        documents[arrangement.order] = arrangement.document
    rows = np.flatnonzero(value >= 0)
    rows = np.random.default_rng(0).choice(rows, min(len(rows), _MOST_ROWS), replace=False)

    symbols, prose = {}, [name for name in names if _is_prose(table, name)]
    for name in (name for name in names if name not in prose):
        column = table.column(name)
        indicators, mark = _candidates(table, name)
        for indicator in indicators:
            texts, _ = transform(column.values, indicator.transforms, {}, mark)
            symbols[indicator] = Column(column.ids[rows], texts).rewritten(texts).ids
    value, documents = value[rows], documents[rows]
    # An id never recurs, so it would look safer than a column that helps only in company.
    recurring = {
        indicator: ids
        for indicator, ids in symbols.items()
        if (_elsewhere(ids, documents) > 0).mean() > _LEAST_RECURRING
    }
    chosen, helps = _select(recurring or symbols, value, documents)
    if prose and not helps:
        raise UsageError(
            f"{table.name}: {prose[0]!r} is free text, and no other column predicts {label!r}. "
            "Forecast your own text classifier, with --curve or from Python, or pool the words "
            f"with --bins {listed(prose[:1])}:lower:words"
        )
    notice = f"with no --bins, these were chosen from the data: {listed(map(str, chosen))}"
    used, widest = {each.column for each in chosen}, None
    if unused := {each.column: each for each in recurring if each.column not in used}:
        notice += f". More data may make others worth adding: {listed(unused)}"
        bins = reduce(_crossed, (symbols[each] + 1 for each in [*chosen, *unused.values()]))
        widest = level_of(bins, value, int(value.max()) + 1)
    if prose:
        notice += f". Free text is not used: {listed(prose)}"
    levels = tuple((tuple(chosen[:size]),) for size in range(len(chosen) + 1))
    return Chain(label, levels), notice, widest


def _candidates(table: Table, name: str) -> tuple[list[Indicator], str]:
    """The column as it is and, if it is a measurement, in steps of a few widths; and its mark."""
    column, whole = table.column(name), Indicator(name)
    numerals = Numerals.of(column.values)
    numbers = numerals.read(".")
    known = numbers[np.isfinite(numbers)]
    if len(known) <= _FEW_NUMBERS or len(known) < 0.9 * len(numbers) or _ID.fullmatch(name):
        return [whole], "."
    if (mark := table.decimal_mark(name)) != ".":
        known = numerals.read(mark)[np.isfinite(numbers)]
    if len(known) == len(column.ids) and (np.diff(np.sort(known)) == 1).mean() > 0.5:
        return [whole], mark  # row numbers, which would give the label away in a sorted file
    low, high = np.quantile(known, [0.05, 0.95])
    if not 1e-9 < high - low < 1e18:
        return [whole], mark
    widths = (2.0 ** round(math.log2((high - low) / steps)) for steps in _STEPS)
    steps = (f"step{np.format_float_positional(width, trim='-')}" for width in widths)
    return [whole, *(Indicator(name, transforms=(step,)) for step in steps)], mark


def _is_prose(table: Table, name: str) -> bool:
    texts = table.column(name).values
    varied = len(texts) > table.rows / 2 and matches(texts, r"\s").mean() > 0.5
    return varied and table.as_numbers(name) is None


def _select(
    symbols: dict[Indicator, Integers], value: Integers, documents: Integers
) -> tuple[list[Indicator], bool]:
    """At least one indicator, the most telling first, and whether they beat having none."""
    values = int(value.max()) + 1

    def refined(bins: Integers, coarser: Floats) -> Floats:
        """The probability of each row's label, from the other documents' rows in its bin."""
        size, same = (_elsewhere(it, documents) for it in (bins, _crossed(bins, value)))
        return np.asarray((same + _PRIOR * coarser) / (size + _PRIOR))

    bins: Integers = np.zeros(len(value), np.int32)
    best = present = refined(bins, np.full(len(value), 1 / values))
    chosen: list[Indicator] = []
    kept, fallback = 0, list(symbols)[:1]
    while len(chosen) < min(len(symbols), _MOST_LEVELS, kept + _PATIENCE):
        trials = {}
        for indicator in (each for each in symbols if each not in chosen):
            finer = _crossed(bins, symbols[indicator])
            if _splits(finer, bins) or not chosen:
                trials[indicator] = np.log(refined(finer, present)).sum()
        if not trials:
            break
        chosen.append(max(trials, key=trials.__getitem__))
        bins = _crossed(bins, symbols[chosen[-1]])
        present = refined(bins, present)
        gains = np.log(present / best)
        if len(chosen) == 1 and gains.sum() > math.log(len(symbols)):
            fallback = chosen[:1]  # with less, the best of many columns is only the luckiest
        if gains.sum() > _MARGIN * gains.std() * math.sqrt(len(gains)):
            best, kept = present, len(chosen)
    return chosen[:kept] or fallback, kept > 0


def _splits(finer: Integers, bins: Integers) -> bool:
    return bool(finer.max() + 1 > np.count_nonzero(np.bincount(bins[finer >= 0])))


def _crossed(first: Integers, second: Integers) -> Integers:
    keys = first * np.int64(int(second.max()) + 1) + second
    return ranks(np.where((first < 0) | (second < 0), MISSING, keys))[1]


def _elsewhere(bins: Integers, documents: Integers) -> Integers:
    """For each row, how many rows of other documents are in its bin."""
    everywhere, here = (np.bincount(it + 1)[it + 1] for it in (bins, _crossed(bins, documents)))
    return everywhere - here
