"""`enuf.testsize`."""

from dataclasses import dataclass, field
from typing import Unpack

from enuf.api import verb_options as groups
from enuf.api.verb import settle, verb
from enuf.base.errors import OptionError, UsageError
from enuf.base.parsing import number
from enuf.base.results import OPTIONAL, Result
from enuf.theory.sample_size import rows_for_margin, rows_to_detect

_LEAST = 1e-4


@dataclass(frozen=True)
class RowsNeeded(Result):
    rows: int
    verdict: str
    score: float
    confidence: float
    margin: float | None = field(default=None, metadata=OPTIONAL)
    detect: float | None = field(default=None, metadata=OPTIONAL)
    power: float | None = field(default=None, metadata=OPTIONAL)
    disagreement: float | None = field(default=None, metadata=OPTIONAL)

    def __str__(self) -> str:
        return self.verdict


@verb
def testsize(**given: Unpack[groups.TestSizeOptions]) -> RowsNeeded:
    """How many independent test rows it takes to measure an accuracy, or to compare two models."""
    options = settle(given, groups.TestSizeOptions, "testsize")
    if ("margin" in given) == ("detect" in given):
        raise UsageError("give either a margin for one score, or a difference to detect")
    score, confidence = (
        _rate("score", options["score"]),
        _rate("confidence", options["confidence"], 0.5),
    )
    if "margin" in given:
        for name in {"power", "disagreement"} & given.keys():
            raise OptionError(name, "is for a difference to detect, not for a margin")
        margin = _rate("margin", options["margin"], most=0.5)
        rows = rows_for_margin(score, margin, confidence)
        verdict = (
            f"Test on {rows:,} rows. If the true score is {_shown(score)}, the measured one is "
            f"then within {_points(margin)} of it {_shown(confidence)} of the time."
        )
        return RowsNeeded(rows, verdict, score, confidence, margin)
    detect, power = (
        _rate("detect", options["detect"], most=1 - score),
        _rate("power", options["power"], 0.5),
    )
    better, supposed = score + detect, "if their mistakes are unrelated; similar models need fewer"
    disagreement = score * (1 - better) + better * (1 - score)
    if "disagreement" in given:
        most = min(score + better, 2 - score - better)
        disagreement = _rate("disagreement", options["disagreement"], detect, most)
        supposed = f"if only one of them is right on {_shown(disagreement)} of rows"
    rows = rows_to_detect(detect, disagreement, confidence, power)
    verdict = (
        f"Test both models on the same {rows:,} rows. A paired test at {_shown(confidence)} "
        f"confidence then tells {_shown(better)} from {_shown(score)} with a chance of "
        f"{_shown(power)}, {supposed}."
    )
    return RowsNeeded(rows, verdict, score, confidence, None, detect, power, disagreement)


def _rate(name: str, given: object, least: float = _LEAST, most: float = 1 - _LEAST) -> float:
    if not least <= (value := number(name, given)) <= most + 1e-12:
        raise OptionError(name, f"must lie from {_shown(least)} to {_shown(most)}, not {given!r}")
    return min(value, most)


def _shown(rate: float) -> str:
    return f"{100 * rate:.6g}%"


def _points(rate: float) -> str:
    return f"{100 * rate:.6g} point{'s' * (rate != 0.01)}"
