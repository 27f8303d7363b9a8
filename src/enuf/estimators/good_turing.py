"""Good-Turing estimation (Good, 1953): r* = (r + 1) N_(r+1) / N_r, and N_1 for the unseen."""

from dataclasses import dataclass

import numpy as np

from enuf.base.arrays import Floats
from enuf.base.errors import check_whole
from enuf.counting.spectrum import Frequencies
from enuf.estimators.katz import MAX_CUTOFF
from enuf.estimators.one_level import Adjusted, OneLevel


@dataclass(frozen=True)
class GoodTuring(OneLevel, built_in=True):
    name = "good-turing"
    cutoff: int = 10
    """Larger counts stay as they are, until all are renormalised."""

    def __post_init__(self) -> None:
        check_whole("cutoff", self.cutoff, 1, MAX_CUTOFF)

    def adjusted(self, frequencies: Frequencies, depth: int) -> Adjusted:
        n = frequencies.up_to(self.cutoff + 1)
        k = max(int(np.cumprod(n[1:] > 0).sum()) - 1, 0)
        table, r = np.arange(k + 3.0), np.arange(1, k + 1)
        table[r] = (r + 1) * n[r + 1] / n[r]
        notice = f"the counts are too few for a cut-off of {self.cutoff}, so it is {k}"
        return renormalised(table, frequencies, None if k == self.cutoff else notice)


def renormalised(table: Floats, frequencies: Frequencies, notice: str | None) -> Adjusted:
    """Give the unseen entries N_1 in all, and scale the others' r* so that the sum is N.

    An entry that is alone in its bin tells of empty bins, not of what is new in the others.
    """
    instances, once = frequencies.instances, frequencies.up_to(1)[1]
    new = once - frequencies.lone
    if once == instances:
        once = new = instances / 2
        notice = "nothing was seen twice, so unseen values get half of the probability"
    elif not new:
        once, new = max(once, 0.5), 0.5
        if frequencies.unseen:
            notice = "no value is rare in its bin, so unseen values share half an instance"
    table = table * (instances - once) / (Adjusted(table).at(frequencies.r) @ frequencies.n)
    table[0] = new / max(frequencies.unseen, 1)
    return Adjusted(table, notice)
