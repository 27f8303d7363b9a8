"""Simple Good-Turing (Gale and Sampson, 1995)."""

from dataclasses import dataclass

import numpy as np

from enuf.counting.spectrum import Frequencies
from enuf.estimators.good_turing import renormalised
from enuf.estimators.one_level import Adjusted, OneLevel

_DEVIATIONS = 1.65
_TABULATED = 4096  # past this count, r* is a straight line to seven digits


@dataclass(frozen=True)
class SimpleGoodTuring(OneLevel, built_in=True):
    """Turing's r* for as long as it differs clearly from that of a power law fitted to N_r."""

    name = "simple-good-turing"

    def adjusted(self, frequencies: Frequencies, depth: int) -> Adjusted:
        if len(frequencies.r) < 2:
            notice = "too few distinct counts to fit a line, so they are only scaled"
            return renormalised(np.arange(3.0), frequencies, notice)
        slope = power_law_slope(frequencies)
        r = np.arange(1, min(int(frequencies.r[-1]), _TABULATED) + 2)
        n = frequencies.up_to(len(r) + 1)
        fitted = r * (1 + 1 / r) ** (slope + 1)
        with np.errstate(divide="ignore", invalid="ignore"):
            ratio = n[r + 1] / n[r]
            turing, deviation = (r + 1) * ratio, (r + 1) * np.sqrt(ratio / n[r] * (1 + ratio))
            clear = (n[r] * n[r + 1] > 0) & (abs(turing - fitted) > _DEVIATIONS * deviation)
        table = np.append(0, np.where(np.logical_and.accumulate(clear), turing, fitted))
        notice = "N_r falls too slowly for Simple Good-Turing: the fitted slope is above -1"
        return renormalised(table, frequencies, notice if slope > -1 else None)


def power_law_slope(frequencies: Frequencies) -> float:
    """The slope of log Z_r on log r, where Z_r spreads N_r over the gaps on either side of r."""
    r = frequencies.r.astype(float)
    neighbours = np.concatenate([[0], r, [2 * r[-1] - r[-2]]])
    z = 2 * frequencies.n / (neighbours[2:] - neighbours[:-2])
    x = np.log(r) - np.log(r).mean()
    return float(x @ np.log(z) / (x @ x))
