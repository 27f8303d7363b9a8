"""What a metric is: statistics that add up over instances, and the score of their sum.

F1 or AUC has no value for one instance. But its statistics can be summed over any folds, so the
jackknife gives every metric an interval in the same way.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from enuf.base.arrays import Array, Floats

Unit = Literal["rate", "percent", "bits", "count", "score"]
LabelKind = Literal["classes", "sets", "tags", "numbers"]
"""A row has one class, a set of classes, a tag in a sequence, or a number."""
KINDS_IN_WORDS = {
    "classes": "classes",
    "sets": "rows with several labels",
    "tags": "tagged sequences",
    "numbers": "numbers",
}


class Outcome(NamedTuple):
    """Some test rows: the truth, and what a model said.

    A class or tag is its place in `names`. A set is a row of truth values, one for each name.
    """

    truth: Array
    predicted: Array
    names: tuple[str, ...] = ()
    probabilities: Floats | None = None
    """By row and class, if a metric needs them."""
    positive: int | None = None
    """The class of interest, if there is one."""
    opens: Array | None = None
    """In a sequence, whether each row opens a sentence."""
    centre: float = 0.0
    """A typical number. Sums of squares are taken about it, so that they keep their digits."""

    def by_class(self, values: Array, classes: Array) -> Array:
        """`truth` or `predicted` as a truth value for each row and each of these classes."""
        return values[:, classes] if values.ndim == 2 else values[:, None] == classes

    def part(self, rows: slice | Array) -> "Outcome":
        return self._replace(**{name: getattr(self, name)[rows] for name in self._by_row()})

    @staticmethod
    def joined(parts: Sequence["Outcome"]) -> "Outcome":
        by_row: dict[str, Any] = {
            it: np.concatenate([getattr(each, it) for each in parts]) for it in parts[0]._by_row()
        }
        return parts[0]._replace(**by_row)

    def _by_row(self) -> list[str]:
        names = ("truth", "predicted", "probabilities", "opens")
        return [name for name in names if getattr(self, name) is not None]


def mean(sums: Floats) -> float:
    """From a total and a count."""
    return float(sums[0] / sums[1]) if sums[1] else np.nan


def summed(losses: Array) -> Floats:
    """The statistics of a mean."""
    return np.array([losses.sum(dtype=float), len(losses)])


@dataclass(frozen=True)
class Metric:
    label: str
    """Its name in a sentence."""
    statistics: Callable[[Outcome], Floats]
    score: Callable[[Floats], float] = mean
    kinds: tuple[LabelKind, ...] = ("classes", "sets", "tags")
    unit: Unit = "rate"
    higher_is_better: bool = True
    least: float = 0
    most: float = 1
    needs_probabilities: bool = False
    follows_positive: bool = False
    """Whether it is about the class of interest, if there is one, or else a mean over classes."""
    favours_rare: bool = False
    """Whether a model does better on it by naming rare classes more readily."""

    def from_loss(self, loss: Floats) -> Floats:
        return self.most - loss if self.higher_is_better else self.least + loss

    def of(self, outcome: Outcome) -> float:
        return self.score(self.statistics(outcome))

    def loss(self, score: float | Floats) -> Floats:
        """How far a score is from a perfect one."""
        return np.asarray(self.most - score if self.higher_is_better else score - self.least)
