"""Which data to buy: rows to label, a test set of one's own, slices, and wrong labels."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import enuf
from enuf.buying.budget import split
from enuf.buying.choosing import choose, signatures
from enuf.data import decoding
from enuf.labelled.training import columns_of, dataset_of


def keywords(rows, seed=0, classes=4):
    """One word of each text settles its class, and most such words are rare."""
    random = np.random.default_rng(0)
    spelt = np.array(["".join(it) for it in random.choice(list("abcdefghijklmnop"), (900, 6))])
    words = (np.array([800, 60, 60, 60]) ** np.random.default_rng(seed).random((rows, 4))).astype(
        int
    )
    text = [" ".join(it) for it in spelt[words + np.array([0, 800, 800, 800])]]
    return pd.DataFrame({"text": text, "y": [f"topic{it % classes}" for it in words[:, 0]]})


def test_chosen_rows_teach_more_than_random_ones():
    rows, test = (keywords(4000, seed) for seed in (0, 1))
    start, pool = rows[:150], rows[150:]
    found = enuf.select(pool, improve=enuf.train(start, label="y"), keep=150)
    assert (found.kept, found.total) == (150, 3850)
    chosen, random = (
        enuf.train(pd.concat([start, it]), label="y").evaluate(test).error
        for it in (pd.DataFrame(found.texts), pool[:150])
    )
    assert chosen < 0.95 * random


@pytest.mark.parametrize("format", ["csv", "tsv", "jsonl", "txt", "parquet"])
def test_rows_are_written_as_they_came_without_copies(format, tables, cli, tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "CHUNK_BYTES", 5000)
    enuf.train(tables.tickets(100), label="y", output=(model := tmp_path / "m.enuf"))
    texts = tables.tickets(300, 1)["text"]
    notes = ['a "quoted", note', "two\nlines", "007"] * 300
    pool = pd.DataFrame(
        {"id": range(900), "text": texts + texts + [it.upper() for it in texts], "note": notes}
    )
    path, out = tmp_path / f"pool.{format}", tmp_path / f"out.{format}"
    {
        "csv": lambda: path.write_text("Exported rows\n" + pool.to_csv(index=False, sep=";")),
        "tsv": lambda: pool.to_csv(path, index=False, sep="\t"),
        "jsonl": lambda: pool.to_json(path, orient="records", lines=True),
        "txt": lambda: path.write_text("\n".join(pool.text)),
        "parquet": lambda: pool.to_parquet(path),
    }[format]()
    run = cli("select", path, "--improve", model, "--keep", "5%", "-o", out)
    assert "kept 45 of 900 rows" in run.out, run.err
    chosen = enuf.select(texts, improve=model, keep=180).texts
    found = out.read_text().splitlines() if format == "txt" else enuf.read_table(out).texts("text")
    assert len({it.lower() for it in found} & set(chosen)) == 45
    if format != "parquet":
        assert set(out.read_text().splitlines()) <= set(path.read_text().splitlines())
        assert cli("select", path, "--improve", model, "--keep", 45).out == out.read_text()


@pytest.mark.parametrize("learner", ["forest", "bins"])
def test_the_rows_nearest_the_boundary_are_chosen(learner, tables):
    model = enuf.train(tables.rings(2000), label="y", learner=learner)
    rows = pd.DataFrame(enuf.select(tables.rings(3000, 1), improve=model, keep=100).texts)
    assert 0.7 < (rows.a**2 + rows.b**2).median() < 2.1
    with pytest.raises(enuf.UsageError, match="gives each row a class"):
        enuf.select(rows, improve=enuf.train(tables.prices(50), label="y", learner="linear"))


def test_like_rows_wait_their_turn():
    signature = np.array([0, 0, 0, 1, 2], np.uint64) << np.uint64(62)
    assert choose(np.arange(5.0), signature, 3).tolist() == [0, 3, 4]


def test_signatures_agree_as_far_as_rows_point_the_same_way(tables):
    features = dataset_of(columns_of(enuf.read_table(tables.rings(300)), "y", {}), {}).features
    start, column, value = features.sparse
    x = np.zeros((300, column.max() + 1))
    x[np.repeat(np.arange(300), np.diff(start)), column] = value
    x /= np.linalg.norm(x, axis=1, keepdims=True)
    found = signatures(features, np.arange(300))
    differing = np.bitwise_count(found[1:] ^ found[:-1]) / 64
    assert np.corrcoef(differing, np.arccos((x[1:] * x[:-1]).sum(axis=1)))[0, 1] > 0.75


def test_a_target_gets_two_prices_in_its_currency():
    data = keywords(900)
    now = enuf.forecast(data, label="y").metrics["error"].now
    found = enuf.forecast(data, label="y", target=("error", 0.7 * now), cost="$0.50")
    assert found.plan.price_chosen == found.plan.chosen / 2 < 0.85 * found.plan.price
    assert "enuf select chooses" in " ".join(found.verdict) and "about $" in " ".join(found.verdict)


@pytest.mark.parametrize("learner", ["linear", "bins"])
def test_a_test_set_of_your_own_is_forecast_and_its_overlap_told(learner, tables):
    rows, test = (pd.DataFrame(tables.prices(800, seed)) for seed in (0, 1))
    rows, test = (it.assign(y=it.y > cut) for it, cut in ((rows, 150), (test, 190)))
    test = pd.concat([test[:600], rows[:200]])
    found = enuf.forecast(rows, label="y", test=test, learner=learner)
    measured = enuf.train(rows, label="y", learner=learner).evaluate(test).error
    assert found.instances == 800 and found.facts["test_overlap"] == 0.25
    assert found.metrics["error"].curve[-1].value == pytest.approx(measured, abs=0.01)
    assert "25.0% of the test set" in " ".join(found.warnings)


def test_chosen_rows_are_trained_on_but_never_tested_on(tables):
    rows, test = (pd.DataFrame(tables.rings(6000, seed)) for seed in (0, 1))
    options = {"label": "y", "learner": "forest"}
    hard = pd.DataFrame(
        enuf.select(rows[1000:], improve=enuf.train(rows[:1000], **options), keep=600).texts
    )
    truth = enuf.train(pd.concat([rows[:1000], hard]), **options).evaluate(test).error
    found = enuf.forecast(rows[:1000], chosen=hard, **options)
    assert found.instances == 1600 and found.metrics["error"].now == pytest.approx(truth, abs=0.02)
    mixed = enuf.forecast(pd.concat([rows[:1000], hard]), **options)
    assert "--chosen" in " ".join(mixed.warnings)


def test_the_budget_goes_to_the_starved_class_or_source(cli, tmp_path):
    rows = keywords(1500)
    rows = rows[(rows.y != "topic2") | (rows.index < 100)]
    found = enuf.forecast(rows, label="y", metric="macro_f1", by="y", budget=300)
    first = found.slices[0]
    assert first.name == "topic2" and first.buy > 150 and sum(it.buy for it in found.slices) == 300
    assert first.score == min(it.score for it in found.slices)
    rows.to_csv(tmp_path / "big.csv", index=False)
    other = keywords(60, 1)
    other.assign(text=other.text.str[::-1]).to_csv(tmp_path / "small.csv", index=False)
    inputs = tmp_path / "big.csv", tmp_path / "small.csv"
    run = cli(
        "forecast",
        *inputs,
        "--label",
        "y",
        "--by",
        "source",
        "--json",
        "--report",
        tmp_path / "r.html",
    )
    assert json.loads(run.out)["slices"][0]["name"].endswith("small.csv")
    assert "Which data to buy" in (tmp_path / "r.html").read_text()


@given(
    st.lists(st.tuples(st.integers(1, 30), st.floats(0.01, 1)), min_size=3, max_size=3),
    st.integers(1, 25),
)
def test_no_other_split_of_the_budget_is_much_better(slices, budget):
    sizes, shares = map(np.array, zip(*slices, strict=True))

    def loss(more):
        return shares @ (1 + np.array(more) / sizes) ** -0.4

    found = split(budget, sizes, shares, 0.4)
    others = (it for it in itertools.product(range(budget + 1), repeat=3) if sum(it) == budget)
    assert found.sum() == budget and found.min() >= 0
    assert loss(found) <= 1.06 * min(map(loss, others))


def test_wrong_labels_are_listed_with_their_places(tables):
    clean, data = (tables.tickets(1500, noise=it) for it in (0, 0.15))
    found = enuf.forecast(data, label="y", check_labels=True)
    listed, wrong = found.suspects.rows, np.array(clean["y"]) != data["y"]
    assert np.mean([wrong[it.row] and it.likely == clean["y"][it.row] for it in listed]) > 0.95
    assert len(listed) > wrong.sum() / 2 and listed[0].place.endswith(f"row {listed[0].row + 1}")
    assert found.suspects.gain_from_checking > found.suspects.gain_from_new
    assert "check them first" in " ".join(found.verdict) and "probably wrong" in str(found)
