import json

import pytest

ROWS = "verb,prep,y\n" + "eat,with,V\neat,of,N\nsee,of,N\n" * 40 + "see,with,=1+1\nsee,at,\n"


@pytest.fixture
def table(tmp_path):
    (tmp_path / "rows.csv").write_text(ROWS)
    return tmp_path / "rows.csv"


def test_train_score_and_predict(cli, table, tmp_path):
    model, classes, new = tmp_path / "m.enuf", tmp_path / "classes.tsv", tmp_path / "new.csv"
    classes.write_text("eat\tfood\ndine\tfood\n")
    new.write_text("Prep;Verb\nwith;dine\nwith;see\nto;go\n")
    bins = ["--bins", "verb,prep", "--bins", "verb:kind,prep", "--classes", f"kind={classes}"]
    trained = cli("train", table, "--label", "y", *bins, "-o", model)
    assert trained.out.endswith("3 labels and 6 bins from 121 instances\n")
    assert "skipped: 1, the first at" in trained.err and "row 123" in trained.err
    score = json.loads(cli("score", model, table, "--json").out)
    assert (score["error"], score["instances"], score["skipped"]) == (0, 121, 1)
    assert "accuracy  100.00%" in cli("score", model, table).out
    assert [line.split("\t")[::2] for line in cli("predict", model, new).out.splitlines()] == [
        ["label", "level"],
        ["V", "verb:kind,prep"],
        ["'=1+1", "verb,prep"],
        ["N", "(none)"],
    ]
    assert json.loads(cli("predict", model, new, "--json").out.split("\n")[1])["label"] == "=1+1"


def test_forecast_json(cli, table):
    done = cli(
        "forecast", table, "--label", "y", "--bins", "verb", "--target", "error=1%", "--json"
    )
    result = json.loads(done.out)
    assert list(result["metrics"]) == ["error", "empty_bins"]
    assert result["floor"]["low"] < 1 / 3 < result["floor"]["high"]
    assert (result["instances"], result["target"]["verdict"]) == (121, "unreachable")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--label Label", "the columns are verb, prep, y"),
        ("--label y --order 2", "--order is not an option"),
        ("--label y --classes map.tsv", "NAME=FILE"),
        ("--bins verb", "name the label"),
    ],
)
def test_bad_usage_writes_nothing(cli, table, tmp_path, options, message):
    done = cli("train", table, *options.split(), "-o", tmp_path / "m.enuf")
    assert done.status == 2 and message in done.err and len(done.err.splitlines()) == 1
    assert not (tmp_path / "m.enuf").exists()
