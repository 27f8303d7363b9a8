"""Which way a score improves, its unit and its range, from its name and its values."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np

from enuf.base.arrays import Floats
from enuf.forecasting.measuring.measurement import Curve
from enuf.metrics.metric import Unit

_GOOD_RATES = re.compile(
    r"acc\d?|accuracy|f\d?|fscore|precision|recall|sensitivity|specificity|au(c|roc|prc)|m?ap\d?"
    r"|mrr|ndcg|m?iou|dice|em|match|r2|(sacre)?bleu\d?|rouge[l\d]?|chrf|las|uas"
)
_BAD_RATES = re.compile(r"error|err|wer|cer|eer|s?mape")
_CORRELATIONS = re.compile(r"pearsonr?|spearmanr?|corr|correlation|kappa|mcc")
_LOSSES = re.compile(r"loss|perplexity|ppl|entropy|nll|bits|bpc|bpb|r?mse|mae|squared|absolute")
_PERCENT = re.compile(r"%|pct|percent(age)?")
_NOT_A_RATE = re.compile(r"\([^%]*\)|(mean|median|avg|rms|max|abs)[ _.-]?err", re.IGNORECASE)
_GROWING = 0.25  # a count that still rises as size to this power has no ceiling in sight


@dataclass(frozen=True)
class Scale:
    rising: bool
    unit: Unit = "score"
    least: float = -np.inf
    most: float = np.inf
    grows: bool = False
    """Whether it is an amount, such as a vocabulary, that need not level off."""


def words_of(name: str) -> list[str]:
    """The words of val/topAcc1 are val, top and acc1."""
    name = re.sub(r"(?i)\br[ _^-]?(squared|2)\b", "r2", unicodedata.normalize("NFKC", name))
    apart = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name)
    return re.findall(r"[^\W\d_]+\d?|[%#]", apart.lower())


def says(name: str, *words: re.Pattern[str]) -> bool:
    """Whether a name has one of these words."""
    return any(each.fullmatch(word) for word in words_of(name) for each in words)


def names_a_score(name: str) -> bool:
    return says(name, _GOOD_RATES, _BAD_RATES, _CORRELATIONS, _LOSSES)


def names_a_good_rate(name: str) -> bool:
    return says(name, _GOOD_RATES)


def says_percent(name: str) -> bool:
    return says(name, _PERCENT)


def guess_scale(
    name: str, curves: list[Curve], higher_is_better: bool | None = None, *, shares: bool = False
) -> Scale:
    """One scale for the curves of one score. `shares` were written with % signs: 12% is 0.12."""
    values = np.concatenate([curve.values for curve in curves])
    low, high = values.min(), values.max()
    loss, bad = says(name, _LOSSES), says(name, _BAD_RATES)
    good = says(name, _GOOD_RATES) and not (loss or bad)
    rising = higher_is_better
    if rising is None and names_a_score(name):
        rising = not (bad or loss) or bool(low < 0 >= high)  # scikit-learn negates its losses
    elif rising is None:
        rising = bool(sum(curve.values[-1] - curve.values[0] for curve in curves) >= 0)

    if low < 0:
        bounded = (good or says(name, _CORRELATIONS)) and high <= 1
        return Scale(rising, most=1 if bounded else 0 if high <= 0 else np.inf)
    is_rate = good or (bad and not loss and not (high > 1 and _NOT_A_RATE.search(name)))
    if says_percent(name) and not shares and high <= 100:
        return Scale(rising, "percent", 0, 100)
    if high <= 1 and (is_rate or shares):
        return Scale(rising, "rate", 0, 1)
    if is_rate and high <= 100 and not shares:
        return Scale(rising, "percent", 0, 100)
    if not rising or loss or not high:
        return Scale(rising, least=0)
    if high <= 1:
        return Scale(rising, "score", 0, 1)
    is_whole = bool((values == values.round()).all())
    if low > 0 and (is_whole or high > 100) and min(map(_elasticity, curves)) > _GROWING:
        return Scale(rising, "count" if is_whole else "score", 0, grows=True)
    return Scale(rising, "score", 0, 100 if high <= 100 else np.inf)


def _elasticity(curve: Curve) -> float:
    """The power of the size that the last few values follow."""
    steps: Floats = np.log(curve.instances[-3:])
    return float(np.log(curve.values[-1] / curve.values[-len(steps)]) / (np.ptp(steps) or np.inf))
