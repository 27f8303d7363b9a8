import json

import numpy as np
import pytest
from scipy import stats

import enuf
from enuf.counting import ngrams
from enuf.estimators.registry import ESTIMATORS
from tests.estimators.plain import generated

TRAIN, TEST = generated(1), generated(3, 100)


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in (("train.txt", TRAIN), ("test.txt", TEST)):
        (tmp_path / name).write_text("\n".join(map(" ".join, text)))
    return tmp_path


def test_every_row_is_what_training_and_scoring_give():
    result = enuf.compare(TRAIN, test=TEST, forecast=False, min_count=2)
    assert len(result.results) == 3 * len(ESTIMATORS)
    for row in result.results:
        score = enuf.train(TRAIN, estimator=row.estimator, order=row.order, min_count=2).score(TEST)
        expected = pytest.approx((score.perplexity, score.perplexity_known), rel=1e-4)
        assert (row.perplexity, row.perplexity_known) == expected, row
    assert (result.tokens, result.oov, result.documents) == (score.tokens, score.oov, 100)
    perplexities = [row.perplexity for row in result.results]
    assert perplexities == sorted(perplexities)


def test_the_interval_is_a_paired_t_interval_for_equal_documents():
    test, names = [line[:4] for line in generated(3) if len(line) >= 4], ["absolute", "laplace"]
    best, other = enuf.compare(TRAIN, test=test, estimators=names, orders=2).results
    first, second = (
        enuf.train(TRAIN, order=2, estimator=name).score(test, per="document").rows["perplexity"]
        for name in names
    )
    interval = stats.ttest_rel(np.log(second), np.log(first)).confidence_interval(0.9)
    assert (other.low, other.high) == pytest.approx(np.expm1(interval), rel=1e-4)
    assert other.behind == pytest.approx(other.perplexity / best.perplexity - 1)
    assert (best.low, best.behind, best.high) == (0, 0, 0)
    assert best.spread == pytest.approx(np.quantile(first, [0.1, 0.9]), rel=0.03)


def test_text_is_counted_once_for_all_orders_and_estimators(monkeypatch):
    calls, count = [], ngrams.count_ngrams
    monkeypatch.setattr(ngrams, "count_ngrams", lambda *given: calls.append(1) or count(*given))
    enuf.compare(TRAIN, test=TEST, estimators=["katz", "laplace"], forecast=False)
    assert len(calls) == 1


def test_folds_test_each_document_once_and_never_train_on_it():
    documents = [f"own{i} " * 9 for i in range(20)]
    result = enuf.compare(documents, estimators="kneser-ney", orders=2, folds=4)
    assert (result.folds, result.documents, result.tokens, result.oov) == (4, 20, 200, 180)


def test_zeros_show_as_infinite_with_their_share(cli, files):
    (files / "test.txt").write_text("w0 new new\n")
    common = "compare", "train.txt", "--test", "test.txt", "--estimator", "mle,katz", "--order", 1
    row = cli(*common).out.splitlines()[-1]
    assert row.split()[:3] == ["mle", "1", "infinite"]
    assert "50% of tokens get zero" in row
    last = json.loads(cli(*common, "--json").out)["results"][-1]
    assert (last["perplexity"], last["zeros"]) == (None, 0.5)


def test_orders_come_with_advice(cli, files):
    run = cli(
        "compare",
        "train.txt",
        "--estimator",
        "kneser-ney",
        "--estimator",
        "lidstone",
        "--lambda",
        0.1,
    )
    assert "blocks stand in" in run.err
    assert "5 folds" in run.out
    assert "the best is order 2" in run.out


def test_chains_of_a_table(cli, files):
    a, b = np.random.default_rng(0).integers(4, size=(2, 2000))
    rows = [f"{x},{y},{'LR'[(x + y) % 2]}" for x, y in zip(a, b, strict=True)]
    (files / "rows.csv").write_text("\n".join(["a,b,y", *rows]))
    common = "compare", "rows.csv", "--label", "y", "--chain", "a", "--chain", "a,b", "--json"
    for options in ([], ["--estimator", "lidstone", "--lambda", 0.5]):
        assert json.loads(cli(*common, *options).out)["best"].replace(" ", "") == "a,b"


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ("train.txt --test test.txt --folds 3", 2, "not both"),
        ("train.txt --folds 1", 2, "folds must be"),
        ("train.txt --orders 0,1", 2, "order must be"),
        ("train.txt --estimators katz --lambda 1", 2, "a setting of lidstone"),
        ("train.txt --test missing.txt", 1, "missing.txt: no such file"),
        ("tiny.txt", 1, "too little data for 5 folds"),
    ],
)
def test_bad_input_gets_one_line(cli, files, options, status, message):
    (files / "tiny.txt").write_text("a b\n")
    run = cli("compare", *options.split())
    assert (run.status, run.err.count("\n")) == (status, 1)
    assert message in run.err
