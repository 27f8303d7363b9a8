"""What holds for every estimator."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import enuf
from enuf.counting.bins.binning import Binning
from enuf.counting.counts import Located
from enuf.counting.lookup import find_entries
from enuf.data.inputs import Reading
from enuf.data.tables.read import read_table
from enuf.data.text.vocabulary import BEGIN
from enuf.estimators.evaluate import probabilities
from enuf.estimators.registry import ESTIMATORS, find_estimator
from enuf.models.ngram.training import Recipe
from tests.estimators.plain import Plain, generated

pytestmark = pytest.mark.parametrize("name", ESTIMATORS)

TRAIN, HELD, TEST = generated(1), generated(2, 300), generated(3, 60)
NEEDS_LINKS = ("katz", "kneser-ney", "kneser-ney-tuned")


def scores(model, text=TEST):
    return model.score(text, per="token").rows["log10"]


def check_proper(model, contexts):
    for context in contexts:
        p = np.delete(model.distribution(model.history(context)), BEGIN)
        assert p.sum() == pytest.approx(1, abs=1e-5), context
        assert p.min() > 0 or model.training["estimator"] == "mle"


@pytest.mark.parametrize(
    ("order", "classes"), [(1, False), (2, False), (3, False), (3, True)], ids=str
)
def test_equals_the_plain_reference(name, order, classes):
    plain = Plain(TRAIN, order, name=(lambda word: word[:3]) if classes else str)
    mapping = {word: word[:3] for word in plain.words if word[0] == "w"} if classes else None
    recipe = Recipe(Reading(), order, classes=mapping)
    text = recipe.read([TRAIN])
    estimator = find_estimator(name).tuned(text, recipe.read_like(text, HELD))
    other = [Plain(HELD, order, plain.words, plain.name)] * (name in ("held-out", "deleted"))
    p = getattr(plain, name.replace("-", "_"))(estimator, *other)
    expected = [p(*instance) for instance in plain.read(TEST)]
    counts = text.count()
    located = recipe.read_like(text, TEST).locate(counts)
    assert probabilities(counts, estimator, located) == pytest.approx(expected, rel=1e-5, abs=0)
    model = enuf.train(TRAIN, order=order, estimator=estimator, classes=mapping)
    assert 10 ** scores(model) == pytest.approx(expected, rel=1e-5, abs=0)


@pytest.mark.parametrize("prune", [(), (0, 1, 1), (1, 2)], ids=str)
def test_sums_to_one_in_seen_and_unseen_bins(name, prune):
    model = enuf.train(TRAIN, estimator=name, prune=prune)
    check_proper(model, ["", "w0", "w0 w1", "w1 w4", "w0 w0", "w250 w251", "new w0", "new new"])


@settings(max_examples=25)
@given(
    st.lists(st.lists(st.sampled_from(["a", "b", "c", "<unk>"]), min_size=1), min_size=1),
    st.integers(1, 4),
    st.integers(1, 12),
    st.integers(0, 2),
)
def test_degenerate_counts_give_a_proper_distribution(name, text, order, copies, prune):
    model = enuf.train(text * copies, order=order, estimator=name, prune=[prune])
    check_proper(model, [[], ["a"], ["b", "a"], ["z"], *text[:3], text[0][:1], text[0][:2]])


def test_a_fallback_is_announced(name):
    closed = ("mle", "laplace", "expected-likelihood", "witten-bell")
    assert bool(enuf.train(["a b c"], estimator=name).notices) == (name not in closed)


def test_a_huge_vocabulary_and_order_give_no_zero(name):
    model = enuf.train(TRAIN, order=8, estimator=name, vocab_size=10**12)
    assert np.isfinite(scores(model)).all() == (name != "mle")


@pytest.mark.parametrize("suffix", [".enuf", ".arpa"])
def test_survives_a_round_trip(name, suffix, tmp_path):
    path = tmp_path / f"model{suffix}"
    model = enuf.train(TRAIN, estimator=name, output=path)
    assert scores(enuf.load(path)) == pytest.approx(scores(model), abs=2e-6)


def test_kenlm_scores_its_arpa_alike(name, tmp_path, peer):
    model = enuf.train(TRAIN, estimator=name, output=tmp_path / "m.arpa")
    theirs = peer("kenlm").Model(str(tmp_path / "m.arpa"))
    found = np.array([each[0] for line in TEST for each in theirs.full_scores(" ".join(line))])
    assert np.where(found < -90, -np.inf, found) == pytest.approx(scores(model), abs=1e-5)


def test_threads_and_pickling_change_nothing(name):
    estimator = pickle.loads(pickle.dumps(find_estimator(name)))
    one, two = (enuf.train(TRAIN, estimator=estimator, threads=n) for n in (1, 2))
    assert np.array_equal(one.trie.log10, two.trie.log10)


@pytest.mark.parametrize("bins", ["a,b > a", "a > b", "a,b > a+b", "a:words > b"])
def test_is_proper_on_labelled_chains(name, bins):
    """These nest, do not nest, pool, and have fractional counts. Some indicators are missing."""
    random = np.random.default_rng(0)
    a = random.choice(["p", "q", "p q", "q r s", *"tuvwxyz", None], 400).tolist()
    b = random.zipf(1.5, 400).astype(str).tolist()
    table = read_table({"a": a, "b": b, "y": random.choice([*"LLLMN"], 400).tolist()})
    rows = Binning.of(table, "y", bins).instances(table)
    training, test = rows.take(np.arange(300)), rows.take(np.arange(250, 400))
    counts = training.count()
    if name in NEEDS_LINKS and not counts.nested:
        with pytest.raises(enuf.UsageError, match="needs nested bins"):
            probabilities(counts, find_estimator(name).tuned(training), test.locate(counts))
        return
    estimator, places = find_estimator(name).tuned(training), test.locate(counts).bins

    def of_value(value):
        entries = [
            find_entries(level, at.ravel(), np.full(at.size, value), 3).reshape(at.shape)
            for level, at in zip(counts.levels, places, strict=True)
        ]
        return probabilities(counts, estimator, Located(places, entries))

    p = np.array([of_value(value) for value in range(counts.values)])
    assert p.sum(axis=0) == pytest.approx(1, abs=1e-5)
    assert p.min() > 0 or (name == "mle" and p.min() == 0)


def test_can_be_forecast(name):
    if name == "mle":
        pytest.skip("its cross-entropy is infinite at any size")
    metric = enuf.forecast(TRAIN, order=2, estimator=name).to_dict()["metrics"]["cross_entropy"]
    assert 3 < metric["forecast"][0]["value"] <= metric["now"] < 25
