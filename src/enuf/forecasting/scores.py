"""The projection of a score of which only the name and the curve are known."""

import re

import numpy as np

from enuf.forecasting.curves import Curve
from enuf.forecasting.guards import Doubts
from enuf.forecasting.projection import Projection, glide, trend_of, with_band

_GOOD_RATES = (
    "acc|accuracy|f1|f|fscore|precision|recall|auc|auroc|map|mrr|ndcg|iou|miou|dice|em|match"
    "|bleu|rouge|chrf|las|uas"
)
_BAD_RATES = "error|err|wer|cer|eer"
_LOSSES = "loss|perplexity|ppl|entropy|nll|bits|bpc|bpb|mse|rmse|mae|squared|absolute"


def project_score(
    name: str, curve: Curve, doubts: Doubts, higher_is_better: bool | None = None
) -> Projection:
    words = re.findall(r"[a-z]+\d?", name.lower())
    good, bad, loss = (
        any(re.fullmatch(names, word) for word in words)
        for names in (_GOOD_RATES, _BAD_RATES, _LOSSES)
    )
    rising = higher_is_better
    if rising is None and (good or bad or loss):
        rising = (good and not (bad or loss)) or "neg" in words
    elif rising is None:
        rising = bool(curve.values[-1] >= curve.values[0])
    sign = -1 if rising else 1
    level, slope, _ = trend_of(curve, doubts.instances, sign * curve.values, 1)
    lines = sign * with_band(
        level + min(slope, 0) * glide(0.3), curve.noise, abs(slope) / 3, doubts
    )
    value, low, high = lines[0], *np.sort(lines[1:], axis=0)
    return Projection(name, "score", curve, doubts.instances, value, low, high, rising)
