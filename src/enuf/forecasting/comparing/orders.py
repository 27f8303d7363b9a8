"""The trade-off between n-gram orders."""

from collections.abc import Sequence
from dataclasses import replace

from enuf.base.defaults import AT
from enuf.base.errors import UsageError
from enuf.counting.ngrams.count import NgramInstances
from enuf.estimators.estimator import Estimator
from enuf.forecasting.crossover import Advice, advise
from enuf.forecasting.study import run_study
from enuf.forecasting.tasks.text import TextTask


def compare_orders(
    text: NgramInstances,
    orders: Sequence[int],
    estimator: Estimator,
    at: tuple[float, ...] = AT,
    seed: int = 0,
) -> Advice:
    """Which order has the least cross-entropy today, and where a higher one overtakes it."""
    named = {f"order {order}": replace(text, order=order) for order in orders}
    if len(named) < 2:
        raise UsageError("give at least two orders to compare")
    studies = {
        name: run_study(TextTask(each, estimator, seed), seed) for name, each in named.items()
    }
    return advise(studies, "cross_entropy", lambda a, b: named[a].order > named[b].order, at)
