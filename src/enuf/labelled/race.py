"""The curves of several learners on one table, and the forecast for the best at each size."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from enuf.base.arrays import Floats
from enuf.forecasting.extrapolating.projection import FACTORS, Projection
from enuf.forecasting.extrapolating.score import project_metric
from enuf.forecasting.extrapolating.signals import Signals, best_of
from enuf.forecasting.measuring.measurement import Curve
from enuf.forecasting.measuring.pilot import Evidence
from enuf.metrics.metric import Metric

_BEHIND, _LEVEL = 1.03, 0.03
_WIDENING = 1.15  # real tables surprise more than the pilots that the prior learnt from


@dataclass(frozen=True)
class Race(Evidence):
    """`curves` are those of the learner that the data would choose at each size."""

    metrics: dict[str, Metric]
    """The first chooses the learner."""
    tested: dict[str, dict[str, Curve]]
    """By metric and learner. A learner that was dropped has a shorter curve."""
    trained: dict[str, dict[str, Curve]]
    """The same on the training rows."""
    finalists: tuple[str, ...]
    known: Signals
    """What holds for all the learners. Its baseline is an error or an RMSE."""

    @property
    def main(self) -> str:
        return next(iter(self.metrics))

    def signals(self, name: str, learner: str) -> Signals:
        metric, curves = self.metrics[name], self.tested[name]
        others = [curve for other, curve in curves.items() if other != learner]
        loss = self.known.baseline
        baselines = {
            "error": loss,
            "accuracy": loss and 1 - loss,
            "rmse": loss,
            "mae": loss,
            "r2": 0,
        }
        return replace(
            self.known,
            model=learner + self.known.model * (learner == "linear"),
            training=self.trained[name].get(learner),
            rival=best_of(others, curves[learner].instances, metric.higher_is_better),
            baseline=baselines.get(name),
        )

    def projected(self, name: str, learner: str) -> Projection:
        curve, signals = self.tested[name][learner], self.signals(name, learner)
        return project_metric(self.metrics[name], curve, self.pilot, signals)

    @cached_property
    def losses(self) -> Floats:
        """The main metric's forecast, by finalist and factor."""
        lines = [self.projected(self.main, each).value for each in self.finalists]
        return self.metrics[self.main].loss(np.array(lines))

    def envelope(self, name: str) -> Projection:
        """At each size, the forecast of the learner that is expected to be the best there."""
        metric, each = self.metrics[name], [self.projected(name, it) for it in self.finalists]
        value, *ends = metric.loss(np.array([[it.value, it.low, it.high] for it in each])).swapaxes(
            0, 1
        )
        # Of forecasts that are nearly level, the lowest is likely to be the one that errs.
        weights = np.exp(
            -(self.losses / np.maximum(self.losses.min(axis=0), 1e-300) - 1).clip(0, 99) / _LEVEL
        )
        value, bad = (np.average(it, 0, weights) for it in (value, np.max(ends, axis=0)))
        lines = np.array([np.min(ends, axis=(0, 1)), value, bad])
        lines = value + (lines - value) * np.interp(np.log10(FACTORS), (0, 1), (1, _WIDENING))
        # The best of several scores is also the luckiest, and the chosen curve shows by how much.
        last = metric.loss(np.array([it.curve.values[-1] for it in each]))
        luck = metric.loss(self.curves[name].values[-1]) - np.average(last, 0, weights[:, 0])
        losses = lines + np.maximum(luck, 0)
        losses[:2] = np.minimum.accumulate(losses[:2], axis=1)
        good, value, bad = metric.from_loss(losses)
        low, high = np.sort([good, bad], axis=0)
        joined = replace(each[0], curve=self.curves[name], value=value, low=low, high=high)
        return joined.within(metric.least, metric.most)

    def scores_today(self) -> dict[str, float]:
        """That of a learner that was dropped is forecast from the small sizes, and stays behind."""
        metric, behind = self.metrics[self.main], _BEHIND * self.losses[:, 0].min()
        losses = {
            it: metric.loss(self.projected(self.main, it).now) for it in self.tested[self.main]
        }
        return {
            learner: float(
                metric.from_loss(loss if learner in self.finalists else np.maximum(loss, behind))
            )
            for learner, loss in losses.items()
        }
