"""Splitting a budget among slices, each of whose losses falls with its own data."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from enuf.base.arrays import Floats, Integers
from enuf.base.errors import OptionError, check_whole
from enuf.base.parsing import whole
from enuf.forecasting.extrapolating.projection import Projection
from enuf.forecasting.results import Slice

_LEAST_EXPONENT = 0.1
_MOST_TOLD = 3


def budget_of(options: Mapping[str, Any]) -> int | None:
    if options["budget"] is None:
        return None
    if options["by"] is None:
        raise OptionError("budget", "needs by, to say what it is split among")
    check_whole("budget", budget := whole("budget", options["budget"]), 1, 10**15)
    return budget


def slices_of(
    names: Sequence[str],
    sizes: Integers,
    scores: Sequence[float | None],
    shares: Floats,
    overall: Projection,
    budget: int | None,
) -> tuple[Slice, ...]:
    """`shares` say how much of what a doubling gains overall is owed to each slice."""
    doubled, fourfold = (abs(overall.at(factor).value - overall.now) for factor in (2, 4))
    exponent = max(-np.log2(max(fourfold / max(doubled, 1e-300) - 1, 0.25)), _LEAST_EXPONENT)
    gains = doubled * shares / max(shares.sum(), 1e-300)
    bought = (
        [None] * len(names) if budget is None else split(budget, sizes, shares, exponent).tolist()
    )
    order = np.argsort(-shares / np.maximum(sizes, 1), kind="stable")
    return tuple(
        Slice(names[at], int(sizes[at]), scores[at], float(gains[at]), bought[at]) for at in order
    )


def split(budget: int, sizes: Integers, shares: Floats, exponent: float) -> Integers:
    """The whole numbers to add, so that the sum of share * (new size / size) ** -exponent is least.

    Then the last instance bought gains as much in one slice as in another.
    """
    wants = ((shares + 1e-12) * np.maximum(sizes, 1) ** exponent) ** (1 / (1 + exponent))
    order = np.argsort(sizes / wants)
    level = ((budget + np.cumsum(sizes[order])) / np.cumsum(wants[order])).min()
    totals: Integers = np.rint(np.cumsum(np.maximum(level * wants - sizes, 0))).astype(np.int64)
    return np.asarray(np.diff(totals, prepend=0))


def in_words(slices: Sequence[Slice], noun: str) -> str:
    if slices[0].buy is None:
        names = ", ".join(repr(each.name[:40]) for each in slices[:_MOST_TOLD])
        return f"New {noun} gain most in {names}, in that order."
    most = sorted((each for each in slices if each.buy), key=lambda each: -(each.buy or 0))
    parts = [f"{each.buy:,} of {each.name[:40]!r}" for each in most[:_MOST_TOLD]]
    rest = sum(each.buy or 0 for each in most[_MOST_TOLD:])
    return f"Spend the budget on {', '.join(parts)}" + (
        f", and {rest:,} of the others." if rest else "."
    )
