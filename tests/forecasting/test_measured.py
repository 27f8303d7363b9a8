import json

import numpy as np
import pytest

from enuf import DataError
from enuf.api.forecast import forecast

SIZES = [250, 500, 1000, 2000, 4000, 8000]
ERRORS = [0.08 + 2 * size**-0.35 for size in SIZES]


def ahead(name, values, **options):
    return forecast(curve={"size": SIZES, name: values}, **options).metrics[name].forecast[1]


def test_a_clean_power_law_is_followed():
    found = ahead("error", ERRORS)
    assert found.instances == 80_000
    assert found.value == pytest.approx(0.08 + 2 * 80_000**-0.35, abs=0.006)
    assert found.low < 0.08 + 2 * 80_000**-0.35 < found.high


@pytest.mark.parametrize(("name", "whole"), [("accuracy", 1), ("val_acc", 100), ("quality", 1)])
def test_a_score_that_rises_mirrors_one_that_falls(name, whole):
    error, score = ahead("error", ERRORS), ahead(name, [whole * (1 - each) for each in ERRORS])
    assert (score.low, score.value) == pytest.approx(
        (whole * (1 - error.high), whole * (1 - error.value))
    )


def test_a_percent_target_suits_a_column_of_percentages():
    curve = {"size": SIZES, "accuracy": [100 * (1 - each) for each in ERRORS]}
    targets = [forecast(curve=curve, target=f"accuracy={it}").target for it in ("87", "87%")]
    assert targets[0].verdict == "reachable"
    assert targets[0] == targets[1]


def test_a_rate_stays_in_its_range():
    found = forecast(curve={"n": SIZES, "f1": [0.5, 0.6, 0.7, 0.8, 0.9, 0.97]}, at=1e6)
    assert found.metrics["f1"].forecast[0].high <= 1


def test_a_curve_that_gets_worse_promises_nothing():
    result = forecast(curve={"size": SIZES, "loss": ERRORS[::-1]}, target="loss=0.2")
    metric = result.metrics["loss"]
    assert metric.forecast[1].value == metric.now < metric.forecast[1].high - 0.05
    assert result.target.verdict == "unknown"
    assert any("worse" in warning for warning in result.warnings)


def test_scatter_widens_the_interval():
    clean, rough = ahead("error", ERRORS), ahead("error", ERRORS + 0.02 * np.array([1, -1] * 3))
    assert rough.high - rough.low > 1.3 * (clean.high - clean.low)


@pytest.mark.parametrize(
    "text",
    [
        "size,score\n100,0.5\n200,0.6\n400,0.65\n",
        "100,0.5\n200,0.6\n400,0.65\n",
        "size;score\r\n400;65%\r\n100;50%\r\n200;60%\r\n",
        "seed,score,model,n_train\n1,.5,a,100\n1,.6,a,200\n2,,a,200\n1,.65,a,400\n1,.1,a,0\n",
    ],
)
def test_files_as_people_save_them(text, cli, tmp_path):
    (tmp_path / "runs.csv").write_text(text)
    metrics = json.loads(cli("forecast", "--curve", tmp_path / "runs.csv", "--json").out)["metrics"]
    expected = forecast(curve={100: 0.5, 200: 0.6, 400: 0.65}).metrics["score"].forecast[1].value
    assert list(metrics) == ["score"]
    assert metrics["score"]["forecast"][1]["value"] == pytest.approx(expected)


def test_two_sizes_are_too_little():
    result = forecast(curve=[(100, 0.5), (200, 0.6)])
    assert result.metrics["score"].forecast == ()
    assert "Too little data" in result.verdict[0]


@pytest.mark.parametrize("size", [-5, 0.5, float("inf")])
def test_a_bad_size_is_placed(size):
    with pytest.raises(DataError, match="row 2, column 'size'"):
        forecast(curve={"size": [10.0, size, 30.0], "score": [1, 2, 3]})


def test_a_curve_that_has_flattened_does_not_plunge():
    found = ahead("error", [0.40, 0.26, 0.18, 0.152, 0.148, 0.150])
    assert 0.08 < found.low < 0.13 < found.value < found.high < 0.19
