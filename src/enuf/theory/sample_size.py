"""How many test rows a measurement needs, by exact binomial sums."""

from bisect import bisect_left

import numpy as np
from scipy.stats import binom, norm

from enuf.base.arrays import Floats, Integers

_TAIL = 1e-9
_HAIR = 1e-9  # so that a score right on the margin counts as within it


def chance_within(rows: Integers, score: float, margin: float) -> Floats:
    """That the share of right answers among so many rows is within the margin of the true score."""
    least, most = (
        np.ceil(rows * (score - margin) - _HAIR),
        np.floor(rows * (score + margin) + _HAIR),
    )
    return np.asarray(binom.cdf(most, rows, score) - binom.cdf(least - 1, rows, score))


def rows_for_margin(score: float, margin: float, confidence: float) -> int:
    """The fewest from which on that chance is at least the confidence. It rises like a saw."""
    rough = score * (1 - score) * (norm.isf((1 - confidence) / 2) / margin) ** 2
    reach = 3 / margin + 20  # the saw's teeth are about 1 / margin long
    rows = np.arange(max(rough - 2 * reach, 1), rough + 2 * reach).astype(np.int64)
    short = rows[chance_within(rows, score, margin) < confidence]
    return int(short.max(initial=rows[0] - 1)) + 1


def power(rows: int, difference: float, disagreement: float, confidence: float) -> float:
    """The chance that McNemar's exact two-sided test finds the better of two models the better.

    `disagreement` is the share of rows on which exactly one of them is right.
    """
    least, most = (binom.ppf(it, rows, disagreement) for it in (_TAIL, 1 - _TAIL))
    differing = np.arange(least, most + 1)
    needed = binom.isf((1 - confidence) / 2, differing, 0.5)
    found = binom.sf(needed, differing, (1 + difference / disagreement) / 2)
    return float(binom.pmf(differing, rows, disagreement) @ found)


def rows_to_detect(difference: float, disagreement: float, confidence: float, wanted: float) -> int:
    """The fewest rows that give the wanted power."""
    too_few, enough = 0, 1
    while power(enough, difference, disagreement, confidence) < wanted:
        too_few, enough = enough, 2 * enough
    return too_few + bisect_left(
        range(too_few, enough),
        wanted,
        key=lambda it: power(it, difference, disagreement, confidence),
    )
