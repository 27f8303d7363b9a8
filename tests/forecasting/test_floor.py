from dataclasses import astuple, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from benchmarks.floor import coverage, trials
from enuf.base.errors import DataError, UsageError
from enuf.counting.counts import Level
from enuf.theory.distributions import optimal_error
from enuf.theory.floor import Floor, _summarise, bracket_floor
from enuf.theory.simulation import draw

SIZES = [(5, 3200), (300, 3200), (5000, 3200)]


def level_of(table):
    table = np.array(table)
    bin, value = np.nonzero(table)
    start = np.searchsorted(bin, np.arange(len(table) + 1))
    return Level(start, value.astype(np.uint32), table[bin, value])


@pytest.mark.parametrize("exponent", [0, 1])
@pytest.mark.parametrize(
    ("burstiness", "by_document", "miss"), [(0, False, 0.04), (0.5, True, 0.06)]
)
def test_the_bracket_holds_the_true_floor(exponent, burstiness, by_document, miss):
    rows = trials(exponent, burstiness, by_document, 4, SIZES)
    empty, truth, low, high, estimate = rows.T
    assert coverage(rows) >= 0.95
    assert (high - low)[empty < 0.05].mean() < 0.2
    assert np.abs(estimate - truth).mean() < miss


@given(st.lists(st.integers(0, 4), min_size=1, max_size=6).filter(lambda row: sum(row) > 1))
def test_a_bin_summary_matches_leaving_each_instance_out(row):
    row, right = np.array(row, float), 0
    for value in np.flatnonzero(row):
        rest = row - (np.arange(len(row)) == value)
        right += row[value] * (rest[value] == rest.max()) / (rest == rest.max()).sum()
    summary = _summarise(np.array([0, len(row)]), row)[:, 0]
    assert summary == approx([row.sum(), row.max(), row @ row, right])


counts = st.sampled_from([0, 0, 0, 1, 1, 2, 7, 600, 0.25, 1.5, 1e-9])


@pytest.mark.filterwarnings("error")
@given(st.lists(st.tuples(counts, counts, counts), min_size=1, max_size=5).filter(np.any))
def test_any_counts_give_an_ordered_repeatable_bracket(table):
    floor = bracket_floor(level_of(table), 3)
    assert 0 <= floor.low <= floor.estimate <= floor.high <= 1 - 1 / 3
    assert floor == bracket_floor(level_of(table), 3)


def test_empty_bins_zero_entries_and_types_change_nothing():
    dense = Level(
        np.array([0, 0, 2, 4, 4], np.uint32), np.uint32([0, 1, 0, 1]), np.uint32([9, 0, 3, 5])
    )
    plain = bracket_floor(level_of([[9.0, 0], [3, 5]]), 2)
    assert astuple(bracket_floor(dense, 2)) == approx(astuple(plain), abs=0.005)


def test_singletons_reveal_nothing():
    floor = bracket_floor(level_of([[1, 0], [0, 1]] * 500), 2)
    assert (floor.low, floor.high) == (0, 0.5)


def test_pairs_cannot_tell_two_worlds_apart():
    """All bins 80/20, or 36% pure and the rest coin flips: both give these pairs."""
    floor = bracket_floor(level_of(([[2, 0], [0, 2]] * 34 + [[1, 1]] * 32) * 100), 2)
    assert floor.low == approx(0.2, abs=0.01)
    assert floor.high == approx(0.32, abs=0.01)
    assert floor.low < 0.2 < floor.estimate < 0.32 < floor.high


def test_no_errors_seen_still_leaves_a_margin():
    floor = bracket_floor(level_of([[10, 0], [0, 10]]), 2)
    assert floor.low == 0
    assert floor.high > 0.1


def test_shared_instances_do_not_raise_the_lower_end():
    level = draw(np.full(1000, 0.001), [0.8, 0.2], 50_000).level()
    floor = bracket_floor(replace(level, count=level.count / 10), 2)
    assert 0.18 < floor.low < 0.2 < floor.high


def test_as_many_values_as_words():
    p, q = 1 / np.arange(1, 2001), 1 / np.arange(1, 100_001)
    p, q = p / p.sum(), q / q.sum()
    floor = bracket_floor(draw(p, q, 200_000).level(), len(q))
    assert 0.85 < floor.low < optimal_error([1], q) < floor.high < 0.95
    assert floor.estimate == approx(1 - q[0], abs=0.02)


def test_held_out_error_sets_the_upper_end_and_both_margins():
    level = level_of([[800, 200]] * 10)
    steady, shaky = (bracket_floor(level, 2, held_out=(0.25, se)) for se in (0, 0.02))
    assert shaky.low < steady.low < 0.2 < 0.25 < steady.high < shaky.high


def test_degenerate_input():
    assert bracket_floor(level_of([[5]]), 1) == Floor(0, 0, 0)
    with pytest.raises(DataError, match="no instances"):
        bracket_floor(level_of([[0, 0]]), 2)
    with pytest.raises(UsageError, match="held_out"):
        bracket_floor(level_of([[5, 1]]), 2, held_out=(float("nan"), 0))
