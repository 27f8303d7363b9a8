"""Which indicators make the bins of each level, as users write them.

verb,prep            a bin for each pair
verb,prep+noun,prep  one level that pools two bin sets
verb,prep > prep     two levels, finest first
upos[-1]             the row before;  word[-5..5] is each word in a window
word:lower:suffix3   transforms, from left to right; any other name is a word-to-class map
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from numbers import Integral
from typing import Any

from enuf.base.errors import UsageError

MOST_OFFSET = 1000
MOST_INDICATORS = 256


@dataclass(frozen=True, order=True)
class Indicator:
    column: str
    first: int = 0
    last: int = 0
    """The rows that it reads, counted from the instance's own. A window leaves that one out."""
    transforms: tuple[str, ...] = ()

    @property
    def is_window(self) -> bool:
        return self.first < self.last

    def __str__(self) -> str:
        rows = f"[{self.first}..{self.last}]" if self.is_window else f"[{self.first}]"
        return ":".join([self.column + rows.removeprefix("[0]"), *self.transforms])


BinSet = tuple[Indicator, ...]


@dataclass(frozen=True)
class Chain:
    label: str
    levels: tuple[tuple[BinSet, ...], ...]
    """The bin sets of each depth. As in Counts, depth 0 has one bin and no indicators."""

    @classmethod
    def parse(
        cls, label: str, bins: Any, names: Sequence[str], find: Callable[[str], str]
    ) -> "Chain":
        """`bins` has the levels, finest first: each is a text as above, or a list of indicators.

        A number stands for the column in that place, from 0. `find` gives a column's real name.
        """
        levels = []
        for level in [bins] if isinstance(bins, str | Integral) else bins:
            parts = [level] if isinstance(level, str | Integral) else level
            text = ",".join(_spelt(part, names) for part in parts)
            levels += _parse_levels(text, names, find)
        if not levels:
            raise UsageError("name the columns that make the bins, with --bins")
        return cls(label, (((),), *reversed(levels)))

    def __post_init__(self) -> None:
        for indicator in self.indicators:
            if indicator.column == self.label and (indicator.last >= 0 or indicator.is_window):
                raise UsageError(
                    f"{indicator} cannot be an indicator: only earlier labels are known, "
                    f"one by one, such as {self.label}[-1]"
                )

    @property
    def indicators(self) -> list[Indicator]:
        return sorted({each for level in self.levels for bin_set in level for each in bin_set})

    @property
    def names(self) -> list[str]:
        """The name of each depth."""
        sets = ([",".join(map(str, bin_set)) for bin_set in level] for level in self.levels)
        return ["+".join(level) or "(none)" for level in sets]

    @property
    def reads_neighbours(self) -> bool:
        return any(each.first or each.last for each in self.indicators)

    @property
    def reads_labels(self) -> bool:
        return any(each.column == self.label for each in self.indicators)

    @property
    def refines(self) -> bool:
        """Whether each level's indicators settle those of the coarser levels, in any data."""
        return all(_settles(fine, coarse) for coarse, fine in pairwise(self.levels))

    def is_finer_than(self, other: "Chain") -> bool:
        """Whether its finest level has a bin set that none of the other's settles."""
        mine, theirs = self.levels[-1], other.levels[-1]
        return not all(any(_settles([fine], [coarse]) for fine in theirs) for coarse in mine)

    def __str__(self) -> str:
        return " > ".join(reversed(self.names[1:]))


def _settles(fine: Sequence[BinSet], coarse: Sequence[BinSet]) -> bool:
    known = {each for bin_set in fine for each in bin_set}
    return all({each, replace(each, transforms=())} & known for it in coarse for each in it)


def _spelt(part: object, names: Sequence[str]) -> str:
    if isinstance(part, Integral) and 0 <= int(part) < len(names):
        return names[int(part)]
    if not isinstance(part, str):
        raise UsageError(f"bins must hold column names, or places below {len(names)}, not {part!r}")
    return part


def _parse_levels(
    text: str, names: Sequence[str], find: Callable[[str], str]
) -> list[tuple[BinSet, ...]]:
    # Real names come first, so that one may hold a comma, a colon or a bracket.
    known = "".join(f"{re.escape(name)}|" for name in sorted(names, key=len, reverse=True))
    indicator = re.compile(
        rf"\s*+(?P<column>{known}[^,+>:\[\]]++)\s*+"
        r"(?:\[\s*(?P<first>[-+]?\d{1,9})\s*(?:\.\.\s*(?P<last>[-+]?\d{1,9})\s*)?\])?"
        r"(?P<transforms>(?::[\w.-]++)*+)\s*+(?P<end>[,+>]|\Z)"
    )
    levels: list[list[list[Indicator]]] = [[[]]]
    place, end = 0, ","
    while end:
        found = indicator.match(text, place)
        if not found:
            raise UsageError(
                f"cannot read the bins {text[:200]!r}: "
                "write them like verb,prep or upos[-1],form:suffix3"
            )
        first = int(found["first"] or 0)
        last = int(found["last"] or first)
        if not -MOST_OFFSET <= first <= last <= MOST_OFFSET:
            raise UsageError(f"{text}: offsets must rise, within {MOST_OFFSET:,} rows either way")
        column = found["column"] if found["column"] in names else found["column"].rstrip()
        transforms = tuple(found["transforms"].split(":")[1:])
        levels[-1][-1].append(Indicator(find(column), first, last, transforms))
        if len(levels[-1][-1]) > MOST_INDICATORS:
            raise UsageError(
                f"bins can cross at most {MOST_INDICATORS} columns: choose with --bins"
            )
        place, end = found.end(), found["end"]
        if end == "+":
            levels[-1].append([])
        elif end == ">":
            levels.append([[]])
    return [tuple(tuple(dict.fromkeys(bin_set)) for bin_set in level) for level in levels]
