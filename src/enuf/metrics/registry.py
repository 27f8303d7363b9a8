"""The metrics of labelled data, by the names that users give."""

import re
from collections.abc import Iterable

from enuf.base.errors import check_choice
from enuf.metrics import entity_f1, error, f1, log_loss, macro_f1, ranking, regression
from enuf.metrics.metric import Metric

METRICS: dict[str, Metric] = {
    "error": error.ERROR,
    "accuracy": error.ACCURACY,
    "f1": f1.F1,
    "macro_f1": macro_f1.MACRO_F1,
    "precision": f1.PRECISION,
    "recall": f1.RECALL,
    "auc": ranking.AUC,
    "average_precision": ranking.AVERAGE_PRECISION,
    "log_loss": log_loss.LOG_LOSS,
    "entity_f1": entity_f1.ENTITY_F1,
    "rmse": regression.RMSE,
    "mae": regression.MAE,
    "r2": regression.R2,
}


def metric_names(given: str | Iterable[str] | None) -> list[str]:
    """As the table spells them, such as macro_f1 for Macro-F1. Any other is refused."""
    typed = [
        it.strip()
        for each in ([given] if isinstance(given, str) else given or ())
        for it in str(each).split(",")
    ]
    names = [re.sub("[- ]", "_", each.casefold()) for each in typed]
    for name, each in zip(names, typed, strict=True):
        check_choice("a metric", name if name in METRICS else each, METRICS)
    return list(dict.fromkeys(names))
