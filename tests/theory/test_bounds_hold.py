"""Each corrected bound against exact values."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from enuf.base.errors import DataError, UsageError
from enuf.theory.distributions import Bins, analyser_error, optimal_error
from enuf.theory.empty import empty_bound, empty_mass, estimate_skew, skewed_bound
from enuf.theory.guarantees import error_bound, majority_bound, twice_optimal_bound
from enuf.theory.inverse import instances_needed
from enuf.theory.mode import ModeLearner, expected_error

sizes = st.integers(0, 30) | st.integers(0, 100_000)


def distributions(least=2, most=8):
    weights = st.lists(st.integers(0, 10) | st.integers(0, 1000), min_size=least, max_size=most)
    return weights.filter(any).map(lambda each: np.array(each) / sum(each))


@given(distributions(1, 30), sizes)
def test_empty_bound(p, m):
    assert empty_mass(p, m) == approx(p @ (1 - p) ** m, abs=1e-12)
    assert empty_mass(p, m) <= empty_bound(len(p), m) + 1e-12
    assert empty_bound(len(p), m + 1) <= empty_bound(len(p), m) <= len(p) / (math.e * max(m, 1e-9))
    if m < len(p):
        assert empty_bound(len(p), m) == approx(empty_mass(Bins.uniform(len(p)), m))


@given(distributions(2, 30), sizes, st.integers(1, 30))
def test_skewed_bound(p, m, common):
    common = min(common, len(p))
    c = min(np.sort(p)[:-common].sum(), 1)
    assert empty_mass(p, m) <= skewed_bound(len(p), m, c, common / len(p)) + 1e-12


@given(distributions(2, 4))
def test_bounds_in_a_bin_with_data(q):
    errors = ModeLearner(q).bin_error(np.arange(600))
    assert errors[1] == approx(1 - q @ q, abs=1e-9)
    assert (np.diff(errors[:441]) <= 1e-9).all()
    assert errors[1:].max() <= twice_optimal_bound(1 - q.max(), len(q)) + 1e-9
    assert twice_optimal_bound(1 - q.max(), len(q)) <= 2 * (1 - q.max())
    assert all(errors[n] <= majority_bound(q.max(), n) + 1e-9 for n in range(60))


@given(st.floats(0.5, 1), st.integers(0, 200))
def test_u_1_bounds_odd_n_when_q_is_at_least_half(q, half):
    assert majority_bound(q, 2 * half + 1) <= majority_bound(q, 1) + 1e-12


@given(st.data(), distributions(1, 3), st.integers(2, 3), sizes, st.sampled_from([0, 0.1, 0.4]))
def test_error_bound(data, p, values, m, noise):
    q = [data.draw(distributions(values, values)) for _ in p]
    floor, exact = optimal_error(p, q), expected_error(p, q, m, noise=noise)
    assert floor - 1e-9 <= exact <= error_bound(len(p), m, floor, values, noise=noise) + 1e-9
    known = error_bound(len(p), m, floor, values, noise=noise, empty=empty_mass(p, m))
    assert exact <= known + 1e-9


@given(st.integers(0, 10**15))
def test_the_inverse_finds_the_least_size(answer):
    assert instances_needed(lambda m: float(m < answer), 0.5) == answer


def test_a_target_that_is_never_met():
    assert instances_needed(lambda m: skewed_bound(10**15, m, 0.1, 0.01), 0.05) is None


@pytest.mark.parametrize("exponent", [0, 0.5, 1, 2, 10])
@pytest.mark.parametrize("bins", [1, 256, 257, 300_000])
def test_grouped_bins_give_the_plain_sum(bins, exponent):
    p = np.arange(1.0, bins + 1) ** -exponent
    p /= p.sum()
    for m in (1, 1000, 10**6):
        assert empty_mass(Bins.zipf(bins, exponent), m) == approx(p @ (1 - p) ** m, abs=1e-6)
        assert empty_mass(p, m) == approx(p @ (1 - p) ** m, abs=1e-6)


def test_estimated_skew_is_near_the_truth_and_tightens_the_bound():
    p = np.arange(1.0, 100_001) ** -1.3
    p /= p.sum()
    counts = np.random.default_rng(0).multinomial(20_000, p)
    for m in (20_000, 200_000):
        skew = estimate_skew(counts, instances=m)
        common = np.argsort(-counts)[: skew.common]
        assert skew.c == approx(1 - p[common].sum(), abs=0.01)
        assert skew.beta == skew.common / len(p)
        bound = skewed_bound(len(p), m, skew.c, skew.beta)
        assert empty_mass(p, m) < bound < empty_bound(len(p), m) / 2


def test_skew_at_the_extremes():
    assert estimate_skew([1, 1, 1]).c == 1
    assert estimate_skew([50, 50], bins=10).c == 0
    assert estimate_skew([0.5, 0.25]).c == 1
    with pytest.raises(DataError):
        estimate_skew([0, 0])


def test_error_of_a_known_distribution():
    p, q = [0.8, 0.2], [[0.9, 0.1], [0.3, 0.7]]
    assert optimal_error(p, q) == approx(0.14) == analyser_error(p, q, q)
    assert analyser_error(p, q, [[1, 0], [1, 0]]) == approx(0.22)
    assert analyser_error(p, q, [[1, 0], [2, 2]]) == approx(0.18)
    with pytest.raises(UsageError, match="add up to 1"):
        optimal_error([0.5, 0.6], q)
    with pytest.raises(UsageError, match="one for each bin"):
        optimal_error([1], q)
