"""The learned prior, and the odds that are read off a forecast."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import enuf
from enuf.forecasting.extrapolating.prior import QUANTILES, activations, as_quantiles
from enuf.forecasting.extrapolating.projection import FACTORS
from enuf.forecasting.extrapolating.scale import Scale
from enuf.forecasting.extrapolating.score import project_on
from enuf.forecasting.extrapolating.signals import FAMILIES, family_of
from enuf.forecasting.measuring.measurement import Curve
from enuf.forecasting.measuring.pilot import Pilot
from enuf.forecasting.odds import cheapest_step
from scripts.prior.training import gradients

SIZES = 250 * 2 ** np.arange(5)
ERRORS = 0.1 + 3 * SIZES**-0.45


def ahead(columns, name="error", **options):
    found = enuf.forecast(curve={"size": SIZES} | columns, at=10, **options)
    return found.metrics[name].forecast[0]


def test_a_clean_power_law_is_continued():
    found = ahead({"error": ERRORS})
    assert found.low < 0.1 + 3 * 40_000**-0.45 < found.high
    assert found.value == pytest.approx(0.1 + 3 * 40_000**-0.45, abs=0.02)


def test_a_perfect_score_has_reached_any_target():
    found = enuf.forecast(curve={"size": SIZES, "error": [0.1, 0.02, 0, 0, 0]}, target="error=0")
    assert found.target.verdict == "reached"


def test_the_unit_and_the_direction_of_a_score_do_not_matter():
    error, percent = ahead({"error": ERRORS}), ahead({"accuracy": 100 - 100 * ERRORS}, "accuracy")
    assert (percent.value, percent.low) == pytest.approx(
        (100 - 100 * error.value, 100 - 100 * error.high)
    )
    small, large = (ahead({"loss": ERRORS * unit}, "loss").value / unit for unit in (1e-6, 1e6))
    assert small == pytest.approx(large, rel=1e-4)


def test_a_training_score_that_has_met_the_test_score_leaves_little_room():
    met, apart = (
        ahead({"error": ERRORS, "train_error": it})
        for it in (2 * ERRORS[-1] - 0.004 - ERRORS.clip(max=0.3), 0 * ERRORS)
    )
    assert met.value > apart.value + 0.01 and met.high - met.low < apart.high - apart.low


def test_the_family_comes_from_a_column_or_an_option():
    plain, named, told = (
        ahead({"error": ERRORS} | columns, **options).value
        for columns, options in [
            ({}, {}),
            ({"model": ["Random forest"] * 5}, {}),
            ({}, {"family": "forest"}),
        ]
    )
    assert named == told != plain
    assert [list(FAMILIES)[family_of(it)] for it in list(FAMILIES)[1:]] == list(FAMILIES)[1:]


@given(
    st.lists(st.floats(0, 1), min_size=1, max_size=40),
    st.floats(1.01, 30),
    st.sampled_from(
        [Scale(False, "rate", 0, 1), Scale(True, "rate", 0, 1), Scale(True), Scale(False, least=0)]
    ),
)
def test_any_curve_gets_an_ordered_forecast_that_never_worsens(values, ratio, scale):
    sizes = np.geomspace(10, 10 * ratio ** min(len(values), 8), len(values))
    found = project_on(scale, "", Curve(sizes, np.array(values), 0.0), Pilot(round(sizes[-1])))
    assert np.isfinite([found.low, found.high]).all()
    assert (found.low <= found.value + 1e-12).all() and (found.value <= found.high + 1e-12).all()
    assert (np.diff(found.value) * (1 if scale.rising else -1) >= -1e-12).all()


def test_training_follows_the_slope_of_the_pinball_loss():
    random = np.random.default_rng(0)
    layers = [
        (random.normal(size=(1, a, b)), random.normal(size=(1, 1, b))) for a, b in [(4, 5), (5, 6)]
    ]
    inputs, targets, weights = (random.random((1, 20, it)) for it in (4, 2, 2))

    def loss():
        misses = targets[..., None, :] - as_quantiles(activations(layers, inputs)[-1])
        pinball = misses * (QUANTILES[:, None] - (misses < 0))
        return (pinball * weights[..., None, :]).sum()

    found = gradients(layers, inputs, targets, weights)
    for array, slope in zip((it for layer in layers for it in layer), found, strict=True):
        before = loss()
        array[0, 0, 1] += 1e-6
        assert (loss() - before) / 1e-6 == pytest.approx(slope[0, 0, 1], rel=1e-3, abs=1e-3)


@pytest.mark.parametrize(
    ("goal", "verdict", "words"),
    [
        (0.3, "reached", "Already reached"),
        (0.172, "reached", "Probably reached"),
        (0.16, "reachable", "A 90% chance needs about"),
        (0.125, "reachable", "The best chance in sight is"),
        (0.05, "unknown", "not in sight: the best chance is"),
    ],
)
def test_the_sentence_and_the_json_give_the_same_odds(goal, verdict, words):
    found = enuf.forecast(curve={"size": SIZES, "error": ERRORS}, target=("error", goal))
    target = found.target
    assert target.verdict == verdict and words in found.verdict[0]
    assert (target.sure is not None) == (target.best_chance >= 0.9)
    assert (target.instances is not None) == (target.best_chance >= 0.5)
    if target.sure:
        assert target.low <= target.instances <= target.sure <= (target.high or np.inf)


def test_the_step_grows_with_the_price_of_a_round():
    chance = np.clip(np.log(FACTORS / 2) / np.log(4), 0, 1)  # the need lies from 2 to 8 times
    free, usual, dear = (cheapest_step(chance, it) for it in (0, 0.5, 1000))
    assert free < 2.3 < usual < 5 and dear == pytest.approx(8, rel=0.06)
    cheap, costly = (
        enuf.forecast(
            curve={"size": SIZES, "error": ERRORS}, target="error=16%", cost=1, round_cost=it
        ).plan.collect
        for it in (10, 10**5)
    )
    assert cheap < costly
