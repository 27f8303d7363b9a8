import numpy as np
import pytest

from enuf.counting.keyed import Keyed, key_of
from enuf.estimators.dirichlet import Dirichlet
from enuf.estimators.evaluate import probabilities


def test_fractional_counts_back_off_through_any_keys():
    keys, value = np.array([10**15, 10**15, 7, -1]), np.array([1, 0, 0, 0])
    chain = Keyed.of([keys], value, 2, np.array([0.75, 0.25, 1, 2]))
    located = chain.locate([np.array([10**15, 7, 8, -1])], 1)
    overall = (0.75 + 0.5) / 5
    expected = [(0.75 + overall) / 2, overall / 2, overall, overall]
    assert probabilities(chain.counts, Dirichlet(), located) == pytest.approx(expected)


def test_a_key_is_missing_if_any_part_is():
    parts = (np.array([1, -1, 2]), 3), (np.array([4, 0, -1]), 5)
    assert key_of(*parts).tolist() == [9, -1, -1]
