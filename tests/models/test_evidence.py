import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from enuf.estimators.dirichlet import Dirichlet
from enuf.models.evidence import Profiles


@given(st.integers(0, 10**6))
def test_scores_and_ratios_follow_the_formula(seed):
    random = np.random.default_rng(seed)
    counts = random.integers(0, 3, (3, 5)) + np.array([0.5, 0, 0, 0, 0])
    counts[:, -1] = 0  # a clue that training never saw
    overall = counts.sum(axis=0)
    usual = overall / overall.sum()
    likely = (counts + 2 * usual) / (counts.sum(axis=1, keepdims=True) + 2)
    ratio = np.divide(likely, usual, out=np.ones_like(likely), where=usual > 0)

    profiles = Profiles.of(csr_array(counts), overall, Dirichlet((2,)))
    clues, classes = random.dirichlet(np.ones(5), 4), random.dirichlet(np.ones(3), 4)
    assert profiles.scores(csr_array(clues)) == pytest.approx(clues @ np.log(ratio).T)
    classes[0] = 0
    expected = [1, *((classes @ ratio) * clues).sum(axis=1)[1:]]
    assert profiles.ratios(csr_array(classes), csr_array(clues)) == pytest.approx(expected)
