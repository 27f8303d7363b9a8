"""What an estimator is."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Self

from enuf.base.arrays import Floats, Integers
from enuf.base.errors import UsageError
from enuf.base.work import report
from enuf.counting.counts import Counts, Instances, Level
from enuf.estimators.tuning import Trial, make_trials


@dataclass(frozen=True)
class Shares:
    """How each bin of a level shares out its probability.

    p(value | bin) = own[entry] + rest[bin] * p(value | the bin one level coarser)

    A value with no entry has no share of its own, and an empty bin has a rest of 1. Where a seen
    value gets less than it would inherit, its own share is negative, and the arrays are float64.
    """

    own: Floats
    rest: Floats
    parameters: dict[str, object] = field(default_factory=dict)
    """What was estimated on the way, such as discounts. A saved model keeps it, as JSON."""
    notice: str | None = None


class Estimator(ABC):
    """Turns a chain's counts into a distribution for each bin, one level at a time."""

    name: ClassVar[str]
    reads_coarser: ClassVar[bool] = True
    """If `shares` never reads a coarser level, training frees each level as it goes."""
    two_way: ClassVar[bool] = False
    """Whether `fitted` takes two trials, in which the halves of the data change places."""
    built_in: ClassVar[bool] = False
    """Whether it is one of ours. A subclass does not inherit this: its shares are checked."""

    def __init_subclass__(cls, built_in: bool = False) -> None:
        cls.built_in = built_in
        if "name" not in vars(cls):
            cls.name = cls.__name__

    @abstractmethod
    def shares(self, counts: Counts, depth: int) -> Shares:
        """The shares at one depth."""

    @property
    def needs_held_out(self) -> bool:
        """Whether there are free parameters for `fitted` to set."""
        return False

    def fitted(self, *trials: Trial) -> Self:
        """This estimator with the parameters that suit these held-out instances."""
        return self

    def tuned(self, training: Instances, held_out: Instances | None = None, seed: int = 0) -> Self:
        """This estimator with its free parameters set, ready for any counts of the same chain."""
        if not self.needs_held_out:
            return self
        trials = make_trials(training, held_out, seed, two_way=self.two_way)
        report("tuning")
        return self.fitted(*trials) if trials else self

    def pruned(self, thresholds: Sequence[int]) -> Self:
        """This estimator for a model that drops entries seen at most so often at each depth.

        Whatever own share a dropped entry still has joins the rest of its bin.
        """
        return self

    def links(self, level: Level) -> Integers:
        """The level's links to coarser entries, for an estimator that cannot do without."""
        if level.coarser is None:
            raise UsageError(
                f"{self.name} needs nested bins: each level's columns within the finer one's"
            )
        return level.coarser
