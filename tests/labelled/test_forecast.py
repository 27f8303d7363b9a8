"""The forecast of a labelled table, with default options, where the truth is known."""

import json

import numpy as np
import pandas as pd
import pytest

import enuf
from enuf.forecasting.measuring.measurement import Measurement
from enuf.forecasting.measuring.selection import as_chosen, chances


def test_text_gets_a_linear_model_and_the_metric_that_was_asked(tables):
    found = enuf.forecast(tables.tickets(1200), label="y", target="macro_f1=0.999")
    assert list(found.metrics) == ["macro_f1", "error"] and found.floor is None
    assert found.metrics["error"].now == pytest.approx(0.04, abs=0.02)
    assert found.learners == {"linear": pytest.approx(found.metrics["macro_f1"].now)}
    assert "a linear model on words, and its macro-F1 is" in found.verdict[1]
    assert found.target.verdict == "unknown"


def test_the_best_learner_is_named_and_is_the_one_that_train_gives(tables):
    data = tables.rings(1200)
    found = enuf.forecast(data, label="y")
    assert found.learner == min(found.learners, key=found.learners.get) != "linear"
    assert found.learners["linear"] > 0.3 > 0.12 > found.metrics["error"].now
    model = enuf.train(data, label="y")
    assert model.info()["learner"] == found.learner
    assert model.evaluate(tables.rings(5000, 1)).error == pytest.approx(
        found.metrics["error"].now, abs=0.025
    )


def test_a_learner_that_is_behind_today_counts_where_it_will_lead():
    def table(rows):
        x = np.random.default_rng(rows).uniform(-1, 1, (9, rows))
        y = x[:8].sum(axis=0) + 1.1 * np.abs(x[8]) + 0.4 * np.sign(x[0])
        return dict(zip("abcdefghi", x, strict=True)) | {"y": y}

    found, later = (enuf.forecast(table(rows), label="y") for rows in (500, 20_000))
    assert found.learner == "linear" != later.learner
    assert "should do better" in " ".join(found.verdict)
    assert found.metrics["rmse"].forecast[-1].value < 0.8 * found.learners["linear"]


def test_choosing_among_equal_learners_does_not_flatter():
    random, chosen, best = np.random.default_rng(0), [], []
    for seed in range(60):
        wrong = random.binomial(20, 0.5, (6, 24))
        rivals = [
            Measurement(1, np.column_stack([it, np.full(24, 20)]), np.full(24, 1 / 24))
            for it in wrong
        ]
        chosen.append(as_chosen(rivals, chances(rivals, np.asarray, seed)).value)
        best.append(min(each.value for each in rivals))
    assert np.mean(best) < 0.48 and np.mean(chosen) == pytest.approx(0.5, abs=0.008)


def test_a_price_is_a_number_and_numbered_classes_are_not(tables):
    found = enuf.forecast(tables.prices(800), label="y", metric=["r2", "mae"])
    assert list(found.metrics) == ["r2", "mae", "rmse"]
    assert list(enuf.forecast(tables.prices(800), label="y").metrics) == ["rmse"]
    assert found.metrics["rmse"].now == pytest.approx(11, abs=1.5)
    data = tables.tickets(900, classes=30)
    data["y"] = [int(each[5:]) * 7 for each in data["y"]]
    assert list(enuf.forecast(data, label="y").metrics) == ["error"]


@pytest.mark.parametrize("spelt", [list, "|".join, repr])
def test_rows_may_have_several_labels(spelt, tables):
    data = tables.themes(500)
    data["y"] = [spelt(each or ["none"]) for each in data["y"]]
    found = enuf.forecast(data, label="y")
    assert found.facts["classes"] == 5 and found.metrics["f1"].now > 0.9


def test_a_rare_class_is_judged_by_its_own_f1():
    random = np.random.default_rng(0)
    fraud = random.random(4000) < 0.03
    data = {
        "a": random.normal(2 * fraud),
        "b": random.normal(size=4000),
        "y": np.where(fraud, "fraud", "ok"),
    }
    found = enuf.forecast(data, label="y")
    assert list(found.metrics) == ["f1", "average_precision", "error"]
    assert "F1 for 'fraud'" in found.verdict[0] and found.metrics["error"].now < 0.04
    asked = enuf.forecast(data, label="y", metric="f1")
    assert asked.metrics["f1"].now > found.metrics["f1"].now + 0.02


def test_tagged_sequences_get_entity_f1_and_are_priced_by_the_sentence(tables, tmp_path):
    (path := tmp_path / "t.conll").write_text(tables.entities(400))
    found = enuf.forecast(path, label="2", cost=0.5)
    assert (found.instances, found.noun, found.learner) == (400, "sentences", "crf")
    assert found.metrics["entity_f1"].now > 0.97


def test_a_column_of_vectors_is_learnt_from(tmp_path):
    random = np.random.default_rng(0)
    y = random.integers(3, size=400)
    vectors = random.normal(size=(400, 32)) + 4 * np.eye(32)[y]
    pd.DataFrame({"image": vectors.round(3).tolist(), "y": y}).to_csv(
        tmp_path / "t.csv", index=False
    )
    for data in {"image": vectors.tolist(), "y": y}, tmp_path / "t.csv":
        found = enuf.forecast(data, label="y")
        assert "on vectors" in found.verdict[0] and found.metrics["error"].now < 0.04


def test_your_own_estimator_or_pipeline_can_be_named(tables, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(tables.tickets(400)).to_csv("t.csv", index=False)
    (tmp_path / "mine.py").write_text(
        "from sklearn.feature_extraction.text import CountVectorizer\n"
        "from sklearn.naive_bayes import MultinomialNB\n"
        "from sklearn.pipeline import make_pipeline\n"
        "model = make_pipeline(CountVectorizer(), MultinomialNB())\n"
    )
    for name in "mine:model", "mine.py:model", "sklearn.svm:LinearSVC":
        found = json.loads(
            cli("forecast", "t.csv", "--label", "y", "--learner", name, "--json").out
        )
        assert found["learner"] == name and found["metrics"]["error"]["now"] < 0.15
    run = cli("train", "t.csv", "--label", "y", "--learner", "mine:model", "-o", "m.enuf")
    assert run.status == 2 and "pickle" in run.err


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda it: it.assign(y=[f"A{n}" for n in it.index]), {}, "as with an id"),
        (lambda it: it.assign(y=it.index), {}, "--metric rmse"),
        (lambda it: it[["y"]].assign(id=it.index, one=1), {}, r"id \(an id\); one \(never varies"),
        (
            lambda it: it.assign(code=it.y.map({"in": 7, "out": 3})),
            {},
            "'code' gives the label away",
        ),
        (lambda it: it.assign(left=it.a.where(it.y == "in")), {}, "'left' gives the label away"),
        (lambda it: it.assign(y=it.a * 9), {}, "'a' gives the label away"),
        (lambda it: it, {"metric": "rmse"}, "'y': .* is not a number"),
        (lambda it: it, {"metric": "entity_f1"}, "no tags like B-PER"),
        (lambda it: it, {"positive": "yes"}, "the labels are"),
        (lambda it: it, {"learner": "tree"}, "learner must be one of auto"),
        (lambda it: it, {"learner": "linear", "bins": "a"}, "bins is only for the learner bins"),
        (lambda it: it, {"learner": "embeddings"}, "no column holds text"),
        (lambda it: it, {"features": "a,y"}, "cannot be the label"),
    ],
)
def test_what_would_mislead_gets_one_clear_line(change, options, message, tables):
    with pytest.raises(enuf.EnufError, match=message) as caught:
        enuf.forecast(change(pd.DataFrame(tables.rings(400))), label="y", **options)
    assert "\n" not in str(caught.value)


def test_features_and_ignore_choose_the_columns(tables):
    data = tables.rings(400) | {"code": tables.rings(400)["y"]}
    assert enuf.train(data, label="y", learner="forest", ignore="code,c").info()["features"] == [
        "a",
        "b",
        "colour",
    ]
    assert enuf.forecast(data, label="y", features=["code", "a"]).metrics["error"].now == 0


def test_odd_cells_matter_only_in_a_column_that_is_learnt_from(tables):
    data = tables.rings(200) | {"weight": [f"{n} {'kg' if n % 3 else 'lb'}" for n in range(200)]}
    with pytest.raises(enuf.DataError, match="'weight'"):
        enuf.forecast(data, label="y", learner="linear")
    for options in {"bins": "colour"}, {"features": "a", "learner": "linear"}:
        assert enuf.forecast(data, label="y", **options).instances == 200


def test_the_answer_does_not_depend_on_the_threads(tables):
    one, two = (enuf.forecast(tables.rings(600), label="y", threads=it).to_dict() for it in (1, 2))
    assert one == two


@pytest.mark.parametrize("rows", [1, 2, 5, 30])
def test_a_handful_of_rows_is_too_little_but_still_trains(rows, tables):
    data = {name: column[:rows] for name, column in tables.rings(30).items()}
    if rows > 1:
        assert enuf.forecast(data, label="y").verdict[0].startswith("Too little data")
    assert len(enuf.Classifier(label="y").fit(data).predict(data)) == rows


def test_banking77_needs_a_linear_model_and_more_data(shared):
    found = enuf.forecast(
        shared / "labelled/text/banking77.csv.gz", label="label", target="macro_f1=0.95"
    )
    assert found.learner == "linear" and found.metrics["error"].now < 0.1
    assert found.target.verdict == "reachable"


def test_pooled_words_are_forecast_by_their_curve(shared):
    rows = pd.read_csv(shared / "labelled/text/polarity.csv.gz")
    tenth, whole = (
        enuf.forecast(it, label="label", bins="text:lower:words") for it in (rows[::10], rows)
    )
    ahead = tenth.metrics["error"].forecast[1]
    assert tenth.floor is None and ahead.low < whole.metrics["error"].now < ahead.high


def test_a_pretrained_encoder_needs_fewer_rows(shared, need, tmp_path):
    from enuf.base.defaults import ENCODER
    from enuf.labelled.features.encoder import _find

    need(_find(ENCODER, "tokenizer.json", True), f"to download {ENCODER}")
    rows = pd.read_csv(shared / "labelled/text/banking77.csv.gz")
    plain, encoded = (
        enuf.forecast(rows[:1308], label="label", learner=it) for it in ("auto", "embeddings")
    )
    assert "--learner embeddings" in " ".join(plain.verdict)
    assert encoded.metrics["error"].now < plain.metrics["error"].now - 0.05
    enuf.train(rows[:1308], label="label", learner="embeddings", output=tmp_path / "m.enuf")
    assert enuf.score(tmp_path / "m.enuf", rows[-300:]).error < 0.22
    with pytest.raises(enuf.DataError, match="no encoder with"):
        enuf.forecast(rows[:200], label="label", encoder=tmp_path)
