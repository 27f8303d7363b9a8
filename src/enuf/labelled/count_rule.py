"""How labelled instances are learnt: by Lauer's mode learner, or by any estimator."""

from dataclasses import dataclass, replace
from numbers import Real
from typing import Self

from enuf.base.errors import UsageError, check_whole
from enuf.counting.bins.chain import Chain
from enuf.counting.bins.instances import LabelledInstances
from enuf.counting.counts import Counts
from enuf.estimators.estimator import Estimator, Shares
from enuf.estimators.evaluate import checked_shares
from enuf.estimators.registry import find_estimator
from enuf.models.decisions import Decider, Evidence

MODE = "mode"


@dataclass(frozen=True)
class CountRule:
    estimator: Estimator | None = None
    """None for the mode learner."""
    confidence: float | None = None
    seed: int = 0

    @classmethod
    def of(
        cls,
        estimator: str | Estimator | None = None,
        confidence: float | None = None,
        seed: int = 0,
    ) -> Self:
        """The options as users give them, checked."""
        if confidence is not None and not (isinstance(confidence, Real) and 0.5 <= confidence < 1):
            raise UsageError(f"confidence must be at least 0.5 and below 1, not {confidence!r}")
        check_whole("seed", seed, 0)
        chosen = None if estimator is None or estimator == MODE else find_estimator(estimator)
        return cls(chosen, confidence and float(confidence), int(seed))

    @property
    def name(self) -> str:
        return self.estimator.name if self.estimator else MODE

    def tuned(self, training: LabelledInstances) -> Self:
        if self.estimator is None:
            return self
        return replace(self, estimator=self.estimator.tuned(training, seed=self.seed))

    def shares(self, counts: Counts) -> list[Shares]:
        if self.estimator is None:
            return []
        return [checked_shares(self.estimator, counts, d) for d in range(len(counts.levels))]

    def decider(self, chain: Chain, counts: Counts, shares: list[Shares] | None = None) -> Decider:
        evidence = Evidence.of(counts, self.shares(counts) if shares is None else shares)
        return Decider(evidence, counts.nested and chain.refines, self.confidence, self.seed)
