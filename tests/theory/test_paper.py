"""Lauer's claims: the values that confirm the true ones, and counterexamples to the false."""

import numpy as np
import pytest
from pytest import approx
from scipy.stats import spearmanr

from enuf.theory.distributions import Bins
from enuf.theory.empty import (
    empty_bound,
    empty_mass,
    printed_empty_bound,
    printed_skewed_bound,
    skewed_bound,
)
from enuf.theory.guarantees import majority_bound, printed_majority_bound
from enuf.theory.inverse import instances_needed
from enuf.theory.mode import expected_error
from enuf.theory.slots import (
    instances_per_slot,
    printed_window_instances,
    slots,
    window_instances,
)


def test_uniform_bins_are_not_the_worst():
    assert empty_mass([0.2, 0.8], 4) == approx(0.0832)
    assert empty_mass(Bins.uniform(2), 4) == approx(0.0625)
    assert empty_bound(2, 4) > 0.0832


def test_the_exponential_bound_is_false():
    assert empty_mass([1 / 7, 6 / 7], 6) == approx(0.056660, abs=1e-6)
    assert printed_empty_bound(2, 6) == approx(0.049787, abs=1e-6)
    assert empty_bound(2, 6) > 0.056660


def most_empty(bins, m):
    """The greatest w when all bins but one are equally likely."""
    rare = np.linspace(1 / (m + 1), 1 / bins, 2001)
    rest = 1 - (bins - 1) * rare
    best = np.argmax((bins - 1) * rare * (1 - rare) ** m + rest * (1 - rest) ** m)
    return empty_mass([rare[best]] * (bins - 1) + [rest[best]], m)


def test_with_1000_bins_it_fails_from_1056_instances():
    failures = [m for m in range(1000, 1100) if most_empty(1000, m) > printed_empty_bound(1000, m)]
    assert failures == list(range(1056, 1100))


def test_three_per_bin_can_leave_12_percent_empty():
    assert printed_empty_bound(1000, 3000) < 0.05
    assert most_empty(1000, 3000) == approx(0.122483, abs=1e-6)
    assert instances_needed(lambda m: empty_bound(1000, m), 0.05) / 1000 == approx(7.36, abs=0.005)


def test_the_skewed_bound_is_false():
    assert empty_mass([0.01, 0.14, 0.85], 6) == approx(0.066064, abs=1e-6)
    assert printed_skewed_bound(3, 6, 0.01, 2 / 3) == approx(0.061303, abs=1e-6)
    assert 0.066064 < skewed_bound(3, 6, 0.01, 2 / 3) <= 0.01 + 2 / (np.e * 6)


@pytest.mark.parametrize(("q", "n", "u_n", "u_1"), [(0.9, 2, 0.271, 0.19), (0.4, 3, 0.8592, 0.84)])
def test_u_n_can_exceed_u_1(q, n, u_n, u_1):
    assert majority_bound(q, n) == approx(u_n)
    assert majority_bound(q, 1) == approx(u_1) == printed_majority_bound(q)


@pytest.mark.parametrize(("n", "u_n", "ratio"), [(3, 0.1252, 1.252), (5, 0.107704, 1.07704)])
def test_u_3_and_u_5_are_near_the_floor(n, u_n, ratio):
    assert majority_bound(0.9, n) == approx(u_n)
    assert max(majority_bound(q, n) / (1 - q) for q in np.arange(900, 1000) / 1000) == approx(ratio)


def test_the_77_percent_bound_ignores_empty_bins():
    assert 1 - printed_majority_bound(0.88) == approx(0.7744)
    error = expected_error(Bins.uniform(10**6), [0.88, 0.12], 1_220_000)
    assert 1 - error == approx(0.711316, abs=1e-6)


@pytest.mark.parametrize(
    ("bins", "per_bin", "empty", "error"),
    [
        (Bins.uniform(10_000), 3, 0.04978, 0.15967),
        (Bins.uniform(10_000), 5, 0.00674, 0.12182),
        (Bins.zipf(10_000), 3, 0.09092, 0.14798),
        (Bins.zipf(10_000), 5, 0.05587, 0.13262),
    ],
)
def test_three_to_five_per_bin_stay_above_the_floor(bins, per_bin, empty, error):
    assert empty_mass(bins, per_bin * 10_000) == approx(empty, abs=5e-6)
    assert expected_error(bins, [0.9, 0.1], per_bin * 10_000) == approx(error, abs=5e-6)


@pytest.mark.parametrize(("shape", "per_bin"), [(Bins.uniform, 4.6), (Bins.zipf, 14.8)])
def test_instances_for_one_percent_empty(shape, per_bin):
    needed = instances_needed(lambda m: empty_mass(shape(10_000), m), 0.01)
    assert needed / 10_000 == approx(per_bin, abs=0.05)


def test_instances_in_a_window():
    assert printed_window_instances(100, 10) == 819
    assert window_instances(100, 10) == 855
    for words in range(12):
        pairs = sum(0 < j - i < 5 for i in range(words) for j in range(words))
        assert window_instances(words, 5) == pairs


def test_table_1():
    systems = [
        (4e6, 47 * 47, 47),
        (1e9, 100_000, 1042),
        (754_000 + 468_000, 10**6, 2),
        (35_000, 1043 * 1043, 2),
        (100_000, 20 * 10**6, 2),
    ]
    ratios = [instances_per_slot(*system) for system in systems]
    assert slots(47 * 47, 47) == 47 * 47 * 46
    assert ratios == approx([39.36, 9.606, 1.222, 0.03217, 0.005], rel=2e-4)
    assert spearmanr(ratios, [97, 92, 80, 75, 78]).statistic == approx(0.9)
