"""The estimators that can be named."""

from enuf.base.errors import check_choice
from enuf.estimators.estimator import Estimator
from enuf.estimators.kneser_ney import KneserNey

ESTIMATORS: dict[str, type[Estimator]] = {KneserNey.name: KneserNey}


def find_estimator(estimator: str | Estimator) -> Estimator:
    if isinstance(estimator, Estimator):
        return estimator
    check_choice("estimator", estimator, ESTIMATORS)
    return ESTIMATORS[estimator]()
