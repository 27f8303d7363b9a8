import json
from math import comb

import numpy as np
import pytest
from scipy.stats import binomtest

import enuf


def within(rows, score, margin):
    """In hundredths, so that nothing is rounded."""
    right = (k for k in range(rows + 1) if abs(100 * k - rows * score) <= rows * margin)
    return sum(comb(rows, k) * score**k * (100 - score) ** (rows - k) for k in right) / 100**rows


@pytest.mark.parametrize(("score", "margin"), [(90, 3), (50, 8), (99, 2), (3, 5), (75, 20)])
def test_the_rows_for_a_margin_agree_with_exact_sums(score, margin):
    rows = enuf.testsize(score=f"{score}%", margin=f"{margin}%").rows
    assert within(rows - 1, score, margin) < 0.95
    assert all(within(more, score, margin) >= 0.95 for more in range(rows, rows + 150))


@pytest.mark.parametrize(
    ("score", "detect", "disagreement"), [(0.9, 0.01, None), (0.6, 0.2, None), (0.9, 0.02, 0.03)]
)
def test_the_power_agrees_with_a_simulation(score, detect, disagreement):
    found = enuf.testsize(score=score, detect=detect, disagreement=disagreement)
    shares = [(found.disagreement + sign * detect) / 2 for sign in (1, -1)]
    draws = np.random.default_rng(0).multinomial(found.rows, [*shares, 1 - sum(shares)], 3000)
    shown = [won > lost and binomtest(won, won + lost).pvalue <= 0.05 for won, lost, _ in draws]
    assert np.mean(shown) == pytest.approx(0.8, abs=0.02)


def test_the_command_gives_what_the_verb_does(cli):
    run = cli("testsize", "--score", "90%", "--margin", "1%", "--json")
    assert json.loads(run.out) == enuf.testsize(score=0.9, margin=0.01).to_dict()
    for odd in ["--margin", "1%", "--detect", "1%"], [], ["--detect", "20%"], ["--margin", "1"]:
        run = cli("testsize", "--score", "90%", *odd)
        assert run.status == 2 and run.err.count("\n") == 1
