from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import binom, multinomial

from enuf.base.errors import DataError, UsageError
from enuf.counting.counts import Level
from enuf.theory.distributions import Bins, peaked
from enuf.theory.empty import empty_mass
from enuf.theory.mode import ModeLearner, expected_error
from enuf.theory.noise import noisy_error, noisy_probability
from enuf.theory.rarefaction import rarefied_error
from enuf.theory.simulation import draw, simulate


def shares(counts):
    """Each value's chance of being chosen from these counts."""
    top = counts == np.max(counts, axis=-1, keepdims=True)
    return top / top.sum(axis=-1, keepdims=True)


def enumerated(q, n):
    first = np.indices([n + 1] * (len(q) - 1)).reshape(len(q) - 1, -1).T
    first = first[first.sum(axis=1) <= n]
    counts = np.column_stack([first, n - first.sum(axis=1)])
    return 1 - multinomial.pmf(counts, n, q) @ shares(counts) @ q


@pytest.mark.parametrize(
    ("q", "clean", "noisy"),
    [
        ([0.9, 0.1], [0.18, 0.18, 0.1224, 0.1224, 0.106848], [0.308, 0.2341184, 0.1914739]),
        ([0.5, 0.3, 0.2], [0.62, 0.62, 0.6044, 0.596, 0.590492], [0.634, 0.6227692, 0.6122517]),
    ],
)
def test_reference_errors(q, clean, noisy):
    assert ModeLearner(q).bin_error([1, 2, 3, 4, 5]) == approx(clean, abs=1e-9)
    assert ModeLearner(q, 0.2).bin_error([1, 3, 5]) == approx(noisy, abs=1e-7)
    assert ModeLearner(q).bin_error(0) == approx(1 - 1 / len(q))
    assert ModeLearner(q, 0.2).bin_error(10**6) == 1 - max(q)


def test_bins_with_their_own_values():
    assert expected_error([0.8, 0.2], [[0.9, 0.1], [0.3, 0.7]], 4) == approx(0.19703168, abs=1e-9)


@given(st.lists(st.integers(1, 9), min_size=2, max_size=5), st.integers(1, 12))
def test_small_bins_match_enumeration(weights, n):
    q = np.array(weights) / sum(weights)
    assert ModeLearner(q).bin_error(n) == approx(enumerated(q, n), abs=1e-9)


@pytest.mark.parametrize("q", [[0.51, 0.49], [0.53, 0.47], [0.36, 0.33, 0.31]])
def test_large_bins_match_enumeration(q):
    learner = ModeLearner(q)
    for n in (80, 81, 324, 440, 441, 442, 777):
        assert learner.bin_error(n) == approx(enumerated(q, n), abs=1e-9 if n < 441 else 1e-4)


@pytest.mark.parametrize("n", [10**4 + 1, 10**6 + 1, 10**8 + 1])
def test_near_ties_in_huge_bins(n):
    q = 0.5 + 0.5 / n**0.5
    excess = (2 * q - 1) * binom.cdf(n // 2, n, q)
    assert ModeLearner([q, 1 - q]).bin_error(n) - (1 - q) == approx(excess, rel=0.002)


@pytest.mark.parametrize("m", [0, 1, 7, 100, 3000])
def test_the_mixture_over_bin_sizes(m):
    p, learner, n = np.array([0.9, 0.07, 0.029, 0.001]), ModeLearner([0.55, 0.45]), np.arange(m + 1)
    plain = p @ binom.pmf(n, m, p[:, None]) @ learner.bin_error(n)
    assert learner.error(p, m) == approx(plain, abs=1e-7)
    assert learner.error([1], m) == approx(learner.bin_error(m))


@pytest.mark.parametrize(
    ("q", "noise", "m"),
    [(peaked(0.7), 0, 900), (peaked(0.5, 7), 0.3, 2000), (peaked(0.02, 100_000), 0, 20_000)],
)
def test_the_simulator_agrees(q, noise, m):
    p = 1 / np.arange(1, 301)
    p /= p.sum()
    run = simulate(p, q, m, runs=60, noise=noise)
    assert run.error == approx(
        expected_error(Bins.zipf(300), q, m, noise=noise), abs=4 * run.error_se
    )
    assert run.empty_bins == approx(empty_mass(p, m), abs=4 * run.empty_bins_se + 1e-6)


def test_bursts_keep_the_distribution_but_teach_less():
    p, q = [0.8, 0.2], [[0.9, 0.1], [0.3, 0.7]]
    level = draw(p, q, 200_000, burstiness=0.5, document_size=20).level()
    assert level.count / 200_000 == approx([0.72, 0.08, 0.06, 0.14], abs=0.01)
    copies = draw(p, q, 1000, burstiness=1, document_size=10)
    assert (copies.value == copies.value[copies.document * 10]).all()
    flat = np.full(1000, 0.001)
    bursty = simulate(flat, q[0], 3000, burstiness=0.5)
    assert bursty.error > expected_error(flat, q[0], 3000) + 0.05


def test_error_on_noisy_test_labels():
    q = np.array([0.5, 0.3, 0.2])
    labels = noisy_probability(q, 0.2, 3)
    assert labels == approx(0.8 * q + 0.2 * (1 - q) / 2)
    assert [noisy_error(1 - each, 0.2, 3) for each in q] == approx(1 - labels)
    with pytest.raises(UsageError, match="become random"):
        ModeLearner([0.9, 0.1], 0.5)


def level_of(table):
    table = np.array(table)
    bins, values = table.shape
    value = np.tile(np.arange(values, dtype=np.uint32), bins)
    return Level(np.arange(bins + 1) * values, value, table.ravel())


def thinned(table, keep):
    right = 0
    for row in np.array(table):
        for value in np.flatnonzero(row):
            rest = row - (np.arange(len(row)) == value)
            kept = np.array(list(product(*(range(count + 1) for count in rest))))
            right += row[value] * binom.pmf(kept, rest, keep).prod(axis=1) @ shares(kept)[:, value]
    return 1 - right / np.sum(table)


def test_rarefaction_reference():
    level = level_of([[3, 1, 0], [1, 1, 1], [0, 2, 0]])
    assert rarefied_error(level, 3, 0.5) == approx(0.597222, abs=1e-6)
    assert rarefied_error(level, 3) == approx(4 / 9)
    assert rarefied_error(level_of([[300, 280]]), 2, 0.3) == approx(thinned([[300, 280]], 0.3))
    with pytest.raises(DataError, match="whole counts"):
        rarefied_error(level_of([[0.5, 1]]), 2)


@given(
    st.lists(st.tuples(*[st.integers(0, 5)] * 4), min_size=1, max_size=3).filter(np.any),
    st.sampled_from([0, 0.01, 0.3, 0.9, 1]),
)
def test_rarefaction_matches_enumeration(table, keep):
    assert rarefied_error(level_of(table), 4, keep) == approx(thinned(table, keep), abs=1e-9)
