"""Several sources of evidence, combined as if they were independent: naive Bayes."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from enuf.base.arrays import Floats
from enuf.counting.counts import Counts
from enuf.counting.keyed import level_of
from enuf.estimators.estimator import Estimator


@dataclass(frozen=True)
class Profiles:
    """log p(clue | class) / p(clue) = lift[class, clue] + unseen[class]

    Here a class is a bin, and a clue is a value.
    """

    lift: Any
    unseen: Floats
    known: Floats
    """1 for each clue that training has seen. The others say nothing."""

    @classmethod
    def of(cls, by_class: Any, overall: Floats, estimator: Estimator) -> Self:
        """From a sparse matrix of each clue's count in each class, and its count anywhere."""
        counts = Counts([level_of(overall[None]), level_of(by_class)], len(overall))
        level, shares = counts.levels[1], estimator.shares(counts, 1)
        spread = np.repeat(shares.rest, np.diff(level.start)) * overall[level.value] / overall.sum()
        lift = csr_array((np.log1p(shares.own / spread), level.value, level.start), by_class.shape)
        return cls(lift, np.log(shares.rest), (overall > 0).astype(float))

    def scores(self, clues: Any) -> Floats:
        """By case and class, from a sparse matrix of each clue's weight in each case."""
        scores: Floats = (clues @ self.lift.T).toarray() + np.outer(clues @ self.known, self.unseen)
        return scores

    def ratios(self, classes: Any, clues: Any) -> Floats:
        """The mean p(clue | class) / p(clue) of each case, given its shares in classes and clues.

        The shares of a case sum to 1, or to 0 where nothing is known. Its ratio is then 1.
        """
        passed_on = classes * np.exp(self.unseen)
        own = ((passed_on @ self.lift.expm1()) * clues).sum(axis=1)
        ratios: Floats = 1 + own + (passed_on - classes).sum(axis=1) * (clues @ self.known)
        return ratios
