"""What an estimator is."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar, Self

from enuf.base.arrays import Floats
from enuf.counting.counts import Counts, Instances


@dataclass(frozen=True)
class Shares:
    """How each bin of a level shares out its probability.

    p(value | bin) = own[entry] + rest[bin] * p(value | the bin one level coarser)

    A value with no entry has no share of its own, and an empty bin has a rest of 1.
    """

    own: Floats
    rest: Floats
    parameters: dict[str, object] = field(default_factory=dict)
    """What was estimated on the way, such as discounts. A saved model keeps it, as JSON."""
    notice: str | None = None


class Estimator(ABC):
    """Turns a chain's counts into a distribution for each bin, one level at a time."""

    name: ClassVar[str]

    def tuned(self, training: Instances, held_out: Instances | None = None, seed: int = 0) -> Self:
        """This estimator with its free parameters set, ready for any counts of the same chain."""
        return self

    @abstractmethod
    def shares(self, counts: Counts, depth: int) -> Shares:
        """The shares at one depth. Read that level and finer ones: coarser ones may be gone."""
