"""The chain of bins for a table whose user named none.

To cross all the columns would leave most new rows in empty bins. So indicators are added one at a
time, each for what it tells of held-out labels, and the chain backs off in the reverse order.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Self

import numpy as np

from enuf.base.arrays import MISSING, Floats, Integers
from enuf.base.kernel import inline, kernel
from enuf.base.work import report
from enuf.counting.bins.chain import Chain, Indicator
from enuf.counting.bins.instances import level_of
from enuf.counting.bins.transforms import transform
from enuf.counting.counts import Level
from enuf.data.tables.arrow import ranks
from enuf.data.tables.numbers import Numerals
from enuf.data.tables.table import Column, Table

_MOST_ROWS = 200_000
_MOST_LEVELS = 8
_PATIENCE = 2  # a column may tell something only together with the next
_FEW_NUMBERS = 12  # so few distinct numbers are categories as they stand
_STEPS = (2, 8, 32)  # about how many steps span a numeric column
_LEAST_RECURRING = 0.05
_PRIOR = 2.0  # how many rows a coarser level's opinion is worth
_MARGIN = 2.0  # in standard errors


@dataclass(frozen=True)
class Candidates:
    """Every indicator that a chain may use, from which any set of rows can choose its own."""

    label: str
    indicators: list[Indicator]
    symbols: Integers
    """By indicator and row, from 1. An empty cell is 0."""
    pairs: Integers
    """Likewise, a number for each pair of a symbol and a label."""
    value: Integers
    document: Integers

    @classmethod
    def of(cls, table: Table, label: str, names: Sequence[str], document: Integers) -> Self:
        report("choosing the bins")
        value, symbols = table.labels(label).ids, {}
        for name in names:
            column, (indicators, mark) = table.column(name), _candidates(table, name)
            for indicator in indicators:
                texts, _ = transform(column.values, indicator.transforms, {}, mark)
                symbols[indicator] = Column(column.ids, texts).rewritten(texts).ids + np.int32(1)
        pairs = np.array([_crossed(each, value) + 1 for each in symbols.values()], np.int32)
        return cls(label, list(symbols), np.array(list(symbols.values())), pairs, value, document)

    def choose(self, rows: Integers) -> tuple[Chain, bool]:
        """At least one indicator, the most telling first, and whether they beat having none."""
        rows = self._sampled(rows)
        everything = range(len(self.indicators))
        bins: Integers = np.zeros(len(rows), np.int32)
        uniform = np.full(len(rows), 1 / (self.value.max() + 1))
        best = present = self._refined(rows, bins, uniform, np.ones_like(self.value), self.value)[0]
        # An id never recurs, so it would look safer than a column that helps only in company.
        usable = [
            it for it in everything if self._trial(rows, bins, present, it)[1] > _LEAST_RECURRING
        ]
        usable, chosen, kept = usable or list(everything), list[int](), 0
        fallback = usable[:1]
        while len(chosen) < min(len(usable), _MOST_LEVELS, kept + _PATIENCE):
            trials = {it: self._trial(rows, bins, present, it) for it in usable if it not in chosen}
            scores = {
                it: np.log(found[0]).sum() for it, found in trials.items() if found[2] or not chosen
            }
            if not scores:
                break
            chosen.append(max(scores, key=scores.__getitem__))
            present, finer = (
                trials[chosen[-1]][0],
                _crossed(bins, self.symbols[chosen[-1], rows] - 1),
            )
            gains = np.log(present / best)
            if len(chosen) == 1 and gains.sum() > math.log(len(usable)):
                fallback = chosen[:1]  # with less, the best of many columns is only the luckiest
            if gains.sum() > _MARGIN * gains.std() * math.sqrt(len(gains)):
                best, kept = present, len(chosen)
            order = np.argsort(finer, kind="stable")
            rows, bins, present, best = rows[order], finer[order], present[order], best[order]
        picked = [self.indicators[it] for it in chosen[:kept] or fallback]
        return Chain(
            self.label, tuple((tuple(picked[:size]),) for size in range(len(picked) + 1))
        ), kept > 0

    def left_out(self, chain: Chain, rows: Integers) -> tuple[list[str], Level | None]:
        """The columns that more data may bring in, and the finest bins crossed with them."""
        rows, used = self._sampled(rows), {each.column for each in chain.indicators}
        bins, flat = np.zeros(len(rows), np.int32), np.ones(len(rows))
        unused = {
            each.column: place
            for place, each in enumerate(self.indicators)
            if each.column not in used
            and self._trial(rows, bins, flat, place)[1] > _LEAST_RECURRING
        }
        if not unused:
            return [], None
        places = [*map(self.indicators.index, chain.indicators), *unused.values()]
        crossed = reduce(_crossed, (self.symbols[place, rows] for place in places))
        return list(unused), level_of(crossed, self.value[rows], int(self.value.max()) + 1)

    def _sampled(self, rows: Integers) -> Integers:
        """Not too many, and those of a document together."""
        if len(rows) > _MOST_ROWS:
            rows = np.random.default_rng(0).choice(rows, _MOST_ROWS, replace=False)
        return rows[np.argsort(self.document[rows], kind="stable")].astype(np.int64)

    def _trial(
        self, rows: Integers, bins: Integers, coarser: Floats, place: int
    ) -> tuple[Floats, float, bool]:
        return self._refined(rows, bins, coarser, self.symbols[place], self.pairs[place])

    def _refined(
        self, rows: Integers, bins: Integers, coarser: Floats, symbols: Integers, pairs: Integers
    ) -> tuple[Floats, float, bool]:
        finer = np.empty(len(rows))
        return finer, *_refine(rows, bins, self.document, symbols, pairs, coarser, finer)


def _candidates(table: Table, name: str) -> tuple[list[Indicator], str]:
    """The column as it is and, if it is a measurement, in steps of a few widths; and its mark."""
    column, whole = table.column(name), Indicator(name)
    numerals = Numerals.of(column.values)
    numbers = numerals.read(".")
    known = numbers[np.isfinite(numbers)]
    if len(known) <= _FEW_NUMBERS or len(known) < 0.9 * len(numbers):
        return [whole], "."
    if (mark := table.decimal_mark(name)) != ".":
        known = numerals.read(mark)[np.isfinite(numbers)]
    low, high = np.quantile(known, [0.05, 0.95])
    if not 1e-9 < high - low < 1e18:
        return [whole], mark
    widths = (2.0 ** round(math.log2((high - low) / steps)) for steps in _STEPS)
    steps = (f"step{np.format_float_positional(width, trim='-')}" for width in widths)
    return [whole, *(Indicator(name, transforms=(step,)) for step in steps)], mark


def _crossed(first: Integers, second: Integers) -> Integers:
    keys = first * np.int64(int(second.max()) + 1) + second
    return ranks(np.where((first < 0) | (second < 0), MISSING, keys))[1]


@kernel
def _refine(
    rows: Integers,
    bins: Integers,
    document: Integers,
    symbols: Integers,
    pairs: Integers,
    coarser: Floats,
    finer: Floats,
) -> tuple[float, bool]:
    """Set the probability of each row's label, from other documents' rows with its bin and symbol.

    The rows are in order of bin, and then of document. Gives the share of rows that have any such
    others, and whether the symbols split any bin.
    """
    most_symbol, most_pair = 0, 0
    for row in rows:
        most_symbol, most_pair = max(most_symbol, symbols[row]), max(most_pair, pairs[row])
    size, same = np.zeros(most_symbol + 1, np.int32), np.zeros(most_pair + 1, np.int32)
    first, recurring, splits = 0, 0, False
    while first < len(rows):
        last, distinct = first, 0
        while last < len(rows) and bins[last] == bins[first]:
            distinct += size[symbols[rows[last]]] == 0 < symbols[rows[last]]
            _tally(rows, last, last + 1, symbols, pairs, 1, size, same)
            last += 1
        splits |= distinct > 1 and bins[first] >= 0
        begin = first
        while begin < last:
            end = begin + 1
            while end < last and document[rows[end]] == document[rows[begin]]:
                end += 1
            _tally(rows, begin, end, symbols, pairs, -1, size, same)
            for at in range(begin, end):
                known = bins[at] >= 0 < symbols[rows[at]]
                others, agreeing = known * size[symbols[rows[at]]], known * same[pairs[rows[at]]]
                finer[at] = (agreeing + _PRIOR * coarser[at]) / (others + _PRIOR)
                recurring += others > 0
            _tally(rows, begin, end, symbols, pairs, 1, size, same)
            begin = end
        _tally(rows, first, last, symbols, pairs, -1, size, same)
        first = last
    return recurring / len(rows), splits


@inline
def _tally(
    rows: Integers,
    first: int,
    last: int,
    symbols: Integers,
    pairs: Integers,
    sign: int,
    size: Integers,
    same: Integers,
) -> None:
    """Add these rows to the counts of their symbols and pairs, or take them away."""
    for at in range(first, last):
        size[np.uint32(symbols[rows[at]])] += sign
        same[np.uint32(pairs[rows[at]])] += sign
