import numpy as np
import pytest

from enuf.forecasting.extrapolating.mixture import outlook_of
from enuf.forecasting.extrapolating.projection import FACTORS
from enuf.forecasting.measuring.measurement import Curve

TENFOLD = int(np.abs(FACTORS - 10).argmin())


def outlook(types, exponent, instances):
    """From the exact curve of a Zipf vocabulary. Also the true share left at ten times the data."""
    chances = np.arange(1, types + 1) ** -float(exponent)
    chances /= chances.sum()
    sizes = instances * np.append(2 ** (np.arange(-8, 1) / 2), 10)
    *rates, ahead = np.exp(-np.outer(sizes, chances)) @ chances
    left = ahead / max(rates[-1], 1e-300)
    return outlook_of(Curve(sizes[:-1], np.array(rates), 0), instances), left


@pytest.mark.parametrize(("types", "exponent"), [(3000, 1), (20_000, 0.5), (50_000, 0)])
def test_a_closed_vocabulary_is_seen_to_run_out(types, exponent):
    found, left = outlook(types, exponent, 20_000)
    assert found.closed > 0.9
    assert found.if_closed[TENFOLD] == pytest.approx(left, abs=0.03)


def test_an_open_vocabulary_follows_its_power_law():
    found, left = outlook(1_000_000, 1.4, 20_000)
    assert found.closed < 0.05
    assert found.if_open[TENFOLD] == pytest.approx(left, rel=0.15)


def test_a_rate_too_small_to_measure_has_no_outlook():
    assert outlook(10, 0, 20_000)[0] is None
