"""A regression's score as a rate, so that the prior can use what it knows of errors."""

from dataclasses import dataclass, replace
from typing import ClassVar

from enuf.base.arrays import Floats
from enuf.forecasting.extrapolating.scale import Scale
from enuf.forecasting.extrapolating.signals import Signals
from enuf.forecasting.measuring.measurement import Curve
from enuf.metrics.metric import Metric


@dataclass(frozen=True)
class Unexplained:
    """Half of the share of variance that a model leaves. It runs like a two-class error."""

    SCALE: ClassVar = Scale(False, "rate", 0, 1)
    metric: Metric
    baseline: float
    """The score of always answering the mean."""

    def of(self, curve: Curve) -> Curve:
        shares = self._share(curve.values)
        noise = self._share(curve.values[-1:] + curve.noise) - shares[-1]
        return Curve(curve.instances, shares, abs(float(noise[0])))

    def signals(self, signals: Signals) -> Signals:
        training, rival = (it and self.of(it) for it in (signals.training, signals.rival))
        return replace(signals, training=training, rival=rival, classes=2, baseline=0.5)

    def score(self, shares: Floats) -> Floats:
        return self.metric.from_loss(self._whole * (2 * shares) ** (1 / self._power))

    def _share(self, scores: Floats) -> Floats:
        return (self.metric.loss(scores) / self._whole) ** self._power / 2

    @property
    def _whole(self) -> float:
        return float(self.metric.loss(self.baseline)) or 1.0

    @property
    def _power(self) -> int:
        """R-squared is in variances already. The others are in the label's own unit."""
        return 1 if self.metric.higher_is_better else 2
