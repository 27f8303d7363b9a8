"""Targets in the column's unit, and the verdict on several curves."""

import numpy as np
import pytest

import enuf

SIZES = np.array([500, 1000, 2000, 4000])
RISING, FALLING = [61.2, 68.0, 72.9, 77.1], [38.8, 32.0, 27.1, 22.9]


@pytest.mark.parametrize(
    ("name", "values", "target"),
    [
        ("accuracy", RISING, "accuracy=0.85"),
        ("accuracy", RISING, "accuracy=85"),
        ("score", RISING, "score=85%"),
        ("score", RISING, "score=0.85"),
        ("error", FALLING, "error=15%"),
        ("error", FALLING, "accuracy=0.85"),
        ("val_wer (%)", FALLING, "wer=15"),
        ("quality", [f"{each}%" for each in RISING], "quality=85%"),
    ],
)
def test_a_target_is_read_in_the_columns_unit(name, values, target):
    found = enuf.forecast(curve={"examples": SIZES, name: values}, target=target).target
    plain = enuf.forecast(
        curve={"examples": SIZES, "accuracy": RISING}, target="accuracy=85%"
    ).target
    assert (found.verdict, found.instances) == (
        "reachable",
        pytest.approx(plain.instances, rel=0.02),
    )
    assert found.low < 25_000 < (found.high or np.inf)


@pytest.mark.parametrize(
    ("name", "target", "message"),
    [("wer", "wer=0.15", "could be 15% or 0.15%"), ("loss", "loss=15%", "without %")],
)
def test_a_target_with_two_readings_is_refused(name, target, message):
    with pytest.raises(enuf.UsageError, match=message):
        enuf.forecast(curve={"examples": SIZES, name: FALLING}, target=target)


def test_a_title_can_say_that_small_numbers_are_percentages():
    curve = {"examples": SIZES, "error (%)": [0.9, 0.7, 0.55, 0.45]}
    found = enuf.forecast(curve=curve, target="error=0.3%")
    assert "error (%) is 0.45%" in found.verdict[1]
    assert (found.target.verdict, found.target.value) == ("reachable", 0.3)


def test_a_long_table_says_what_its_values_are():
    rows = {"metric": ["wer"] * 4, "n": SIZES, "value": FALLING}
    found = enuf.forecast(curve=rows, target="wer=15%")
    assert (found.metrics["value"].unit, found.target.value) == ("percent", 15)


def test_a_score_out_of_100_stays_under_it():
    found = enuf.forecast(curve=(SIZES, [61.2, 72.0, 81.9, 89.1]), target="score=95%")
    assert (found.target.value, found.target.verdict) == (95, "reachable")
    assert found.metrics["score"].forecast[-1].high <= 100


def test_a_growing_count_need_not_level_off():
    types = [796, 1358, 1805, 2194, 2539, 2861, 3115, 3371, 3586, 3785]
    found = enuf.forecast(curve={"N": range(2000, 20_001, 2000), "V": types}, at=10)
    (ahead,) = found.metrics["V"].forecast
    assert ahead.low < 11_475 < ahead.high  # as counted in ten times the text
    assert ahead.value == pytest.approx(11_475, rel=0.1)


def simple(size):
    return 0.8 - 2 * size**-0.5


def deep(size):
    return 0.97 - 6.5 * size**-0.4


def table(**sizes):
    models = {"simple": simple, "deep": deep}
    return [
        {"model": name, "n": size, "accuracy": models[name](size)}
        for name, own in sizes.items()
        for size in own
    ]


def test_the_verdict_is_for_the_best_and_gives_the_crossover():
    found = enuf.forecast(curve=table(deep=SIZES, simple=SIZES))
    assert list(found.metrics) == ["accuracy[simple]", "accuracy[deep]"]
    assert "accuracy[simple] is 76.8%" in found.verdict[0]
    size = found.verdict[2].removeprefix("deep overtakes it at about ").split()[0]
    assert 5500 < int(size.replace(",", "")) < 7500  # the two formulas meet at 6,400


@pytest.mark.parametrize(
    ("titles", "lead"),
    [(("svm_acc", "net_acc"), 1), (("svm", "net"), 1), (("macro_f1", "micro_f1"), 0)],
)
def test_columns_are_rivals_only_if_they_are_models(titles, lead):
    curve = {"n": SIZES, titles[0]: simple(SIZES) - 0.1, titles[1]: simple(SIZES)}
    assert enuf.forecast(curve=curve).plan.metric == titles[lead]


def test_a_crossover_that_was_measured():
    found = enuf.forecast(curve=table(simple=8 * SIZES, deep=8 * SIZES))
    assert "It overtook simple at about 6,500 instances." in found.verdict


@pytest.mark.parametrize(
    ("target", "curve", "verdict"),
    [
        ("accuracy=0.85", "accuracy[deep]", "reachable"),
        ("accuracy=0.7", "accuracy[simple]", "reached"),
        ("accuracy[simple]=0.85", "accuracy[simple]", "unknown"),
    ],
)
def test_a_target_is_for_the_curve_that_meets_it_soonest(target, curve, verdict):
    found = enuf.forecast(curve=table(simple=SIZES, deep=SIZES), target=target)
    assert (found.target.plotted_on, found.target.verdict) == (curve, verdict)


def test_a_curve_that_stops_early_claims_only_what_was_measured():
    found = enuf.forecast(curve=table(simple=8 * SIZES, deep=SIZES), target="accuracy=0.83", at=2)
    metric = found.metrics["accuracy[deep]"]
    assert (found.instances, found.target.verdict, found.plan.collect) == (32_000, "reachable", 0)
    assert metric.now == pytest.approx(deep(4000), abs=0.002)
    assert metric.forecast[0].value == pytest.approx(deep(64_000), abs=0.02)
    assert found.verdict[1].startswith("With 4,000 instances, accuracy[deep] is 73.")


def test_a_model_with_too_few_runs_is_named():
    found = enuf.forecast(curve=table(simple=SIZES, deep=[4000]))
    assert list(found.metrics) == ["accuracy[simple]"]
    assert "accuracy[deep] (0.7344 at 4,000)" in found.warnings[0]
