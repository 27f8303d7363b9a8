import json

import numpy as np
import pytest
from scipy import stats

import enuf
from enuf.counting.ngrams import count as ngrams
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
    perplexities = [row.perplexity_fair for row in result.results]
    assert perplexities == sorted(perplexities)


def test_the_interval_is_a_paired_t_interval_for_equal_documents():
    test, names = [line[:4] for line in generated(3) if len(line) >= 4], ["absolute", "laplace"]
    best, other = enuf.compare(TRAIN, test=test, estimators=names, orders=2, vocab_size=1).results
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
        (". --test test.txt", 2, "test.txt: the test text is also trained or tuned on"),
        ("train.txt --test test.txt --held-out test.txt", 2, "also trained or tuned on"),
        ("train.txt --held-out ./train.txt", 2, "the held-out text is also"),
        ("tiny.txt", 1, "too little data for 5 folds"),
    ],
)
def test_bad_input_gets_one_line(cli, files, options, status, message):
    (files / "tiny.txt").write_text("a b\n")
    run = cli("compare", *options.split())
    assert (run.status, run.err.count("\n")) == (status, 1)
    assert message in run.err


@pytest.mark.parametrize("name", ["katz", "kneser-ney", "laplace"])
def test_the_fair_perplexity_gives_new_words_their_true_share(name):
    test = [["w0", "new", "w1", "w0"], ["w1", "novel"]]
    model, p = enuf.train(TRAIN, order=2, estimator=name), []
    for sentence in test:
        state = model.begin()
        for word in [*sentence, "</s>"]:
            unknown, (log10, state) = model.step(state, "<unk>")[0], model.step(state, word)
            p.append(10**log10 / (1 - 10**unknown) * 6 / 8 if word in model.vocabulary else 2 / 8)
    best = enuf.compare(TRAIN, test=test, estimators=name, orders=2).best
    assert best.perplexity_fair == pytest.approx(1 / stats.gmean(p), rel=1e-4)


def test_fallbacks_are_announced():
    notices = enuf.compare(["a b", "a c"], test=["a b"], estimators="katz", orders=2).notices
    assert any(notice.startswith("katz, order 1, 2: too little data") for notice in notices)


def test_copies_of_a_document_do_not_leak_between_folds():
    documents = [" ".join(f"own{i}-{j}" for j in range(30)) for i in range(20)]
    result = enuf.compare(documents * 2, estimators="kneser-ney", orders=2)
    assert (result.documents, result.oov) == (20, 600)


def test_a_misspelt_keyword_is_named():
    with pytest.raises(enuf.UsageError, match="estimater is not an option"):
        enuf.compare(TRAIN, estimater="katz")


@pytest.mark.parametrize("command", ["counts", "train -o m.enuf --estimator lidstone"])
def test_held_out_text_is_never_trained_on(cli, files, command):
    assert "also trained" in cli(*command.split(), ".", "--held-out", "test.txt").err
