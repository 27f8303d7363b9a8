from dataclasses import replace

import numpy as np
import pytest

from enuf import UsageError
from enuf.forecasting.answer import Question, Study, conclude
from enuf.forecasting.extrapolating.projection import FACTORS, Projection
from enuf.forecasting.measuring.measurement import Curve
from enuf.theory.floor import Floor

# Error halves with each fourfold, and the interval is a factor of 1.25 either way.
LINE = 0.2 / np.sqrt(FACTORS)
CURVE = Curve(np.array([250.0, 500.0]), np.array([0.4, 0.28]), 0.01)
ERROR = Projection("error", "rate", CURVE, 1000, LINE, LINE / 1.25, LINE * 1.25)
STUDY = Study(1000, 1000, {"error": ERROR})


def answer(study=STUDY, **question):
    return conclude(study, Question.of(**question))


@pytest.mark.parametrize("target", ["error=0.1", "Error = 10%", ("error", 0.1), {"accuracy": 0.9}])
def test_a_target_inverts_the_curve_and_its_interval(target):
    found = answer(target=target).target
    assert found.verdict == "reachable"
    assert (found.low, found.instances, found.high) == pytest.approx((2560, 4000, 6250), rel=2e-3)


def test_the_plan_prices_only_what_is_missing():
    plan = answer(target="error=0.1", cost=0.5, min_gain="1%").plan
    assert (plan.price_low, plan.price, plan.price_high) == pytest.approx((780, 1500, 2625), 5e-3)
    assert plan.plateau == pytest.approx(1000 * (20 * (1 - 0.5**0.5)) ** 2, rel=5e-3)
    assert 1560 < plan.collect < 5250  # between the ends of the target's range


def test_a_target_already_met_needs_nothing():
    result = answer(target="error=0.3", cost=1)
    assert (result.target.verdict, result.plan.collect, result.plan.price) == ("reached", 0, 0)
    assert result.verdict[0].startswith("Already reached")


def test_the_floor_bounds_the_forecast_and_settles_targets():
    study = replace(STUDY, floor=Floor(0.08, 0.21, 0.1))
    assert answer(study).metrics["error"].forecast[-1].low == 0.08
    assert answer(study, target="error=0.05").target.verdict == "unreachable"


def test_a_target_past_the_horizon_is_unknown():
    target = answer(target="error=0.001").target
    assert (target.verdict, target.instances) == ("unknown", None)


def test_a_rising_metric_is_inverted_too():
    rising = Projection(
        "f1", "rate", CURVE, 1000, 1 - LINE, 1 - ERROR.high, 1 - ERROR.low, rising=True
    )
    found = answer(Study(1000, 1000, {"f1": rising}), target="f1=0.9").target
    assert (found.low, found.instances, found.high) == pytest.approx((2560, 4000, 6250), rel=2e-3)


@pytest.mark.parametrize(
    "question",
    [
        {"at": 0.5}, {"at": []}, {"at": [float("nan")]}, {"at": "2"}, {"cost": -1},
        {"min_gain": 0}, {"target": "error"}, {"target": "error=x"}, {"target": "error=5"},
        {"target": "loss=1"}, {"target": "error=nan"},
    ],
)  # fmt: skip
def test_nonsense_is_refused(question):
    with pytest.raises(UsageError):
        answer(**question)
