from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from enuf.forecasting.measuring.rarefaction import rarefy, spectrum_of

documents = st.lists(st.lists(st.integers(0, 7), min_size=1, max_size=6), min_size=2, max_size=6)


@given(documents)
def test_curves_equal_the_mean_over_all_subsets(texts):
    found = rarefy(np.concatenate(texts), np.array([len(text) for text in texts]))
    for size, types in enumerate(found.seen().values, 1):
        subsets = [len(set().union(*kept)) for kept in combinations(texts, size)]
        assert types == pytest.approx(np.mean(subsets))
    for size, rate in enumerate(found.unseen().values, 1):
        unseen = 0
        for place, text in enumerate(texts):
            subsets = combinations(texts[:place] + texts[place + 1 :], size)
            known = [set().union(*kept) for kept in subsets]
            unseen += np.mean([sum(word not in each for word in text) for each in known])
        assert rate == pytest.approx(unseen / sum(map(len, texts)))


def test_across_is_the_unseen_rate_between_the_halves():
    assert rarefy(np.array([0, 1, 1, 2, 0, 3, 3, 3]), np.array([2, 2, 2, 2])).across == 6 / 8


def test_spectrum_classes_double():
    spectrum = spectrum_of(np.array([0, 1, 1, 2, 3, 4, 5]))
    assert [(each.least, each.most, each.types) for each in spectrum] == [
        (1, 1, 2), (2, 2, 1), (3, 4, 2), (5, 8, 1),
    ]  # fmt: skip
    assert [each.share for each in spectrum] == pytest.approx([2 / 16, 2 / 16, 7 / 16, 5 / 16])
