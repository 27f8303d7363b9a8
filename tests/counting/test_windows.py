from itertools import pairwise, permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from enuf.counting.windows import count_windows


@given(st.integers(0, 10**6), st.integers(1, 12))
def test_it_counts_each_pair_within_reach_and_within_a_document(seed, reach):
    random = np.random.default_rng(seed)
    tokens, documents = random.integers(0, 4, 20, np.int32), np.array([0, 1, 9, 20])
    members = random.integers(0, 3, (2, 4)) / 2
    expected = np.zeros((2, 4))
    for first, last in pairwise(documents):
        for at, other in permutations(range(first, last), 2):
            expected[:, tokens[other]] += members[:, tokens[at]] * (abs(at - other) <= reach)
    found = count_windows(tokens, documents, csr_array(members), reach)
    assert found.toarray() == pytest.approx(expected)
