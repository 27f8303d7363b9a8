"""Published tables, other tools, and the tuned estimators' optima."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import enuf
from enuf.counting.spectrum import Frequencies, bin_spectra
from enuf.data.folds import hold_out
from enuf.data.inputs import Reading
from enuf.estimators.evaluate import probabilities
from enuf.estimators.katz import Katz
from enuf.estimators.registry import find_estimator
from enuf.estimators.simple_good_turing import power_law_slope
from enuf.estimators.tuning import Trial
from enuf.models.ngram.training import Recipe
from tests.estimators.plain import Plain, generated

TRAIN, TEST = generated(1), generated(3, 60)


@pytest.mark.parametrize(
    ("table", "slope", "unseen"),
    [("prosody", -1.389374, 0.003883244), ("chinese-plurals", -1.964591, 0.04090978)],
)
def test_simple_good_turing_matches_gale_and_sampson(shared, table, slope, unseen):
    r, n = np.loadtxt(shared / "good-turing" / f"{table}.txt", int).T
    expected = dict(np.loadtxt(shared / "good-turing" / f"{table}.expected.tsv", skiprows=1))
    found = enuf.r_star(zip(r, n, strict=True))
    assert found.pop(0) / (r @ n) == pytest.approx(unseen, rel=1e-6)
    assert found == pytest.approx(expected, rel=1e-6)
    assert power_law_slope(Frequencies(r, n)) == pytest.approx(slope, abs=1e-6)


@pytest.mark.parametrize("name", ["mle", "laplace", "lidstone"])
def test_matches_nltk(peer, name):
    """With one <s> that is no value, and in contexts that were seen."""
    lm, plain = peer("nltk.lm"), Plain(TRAIN, 3)
    vocabulary = lm.Vocabulary(plain.words - {"<unk>"}, unk_label="<unk>")
    kinds = {"mle": (lm.MLE,), "laplace": (lm.Laplace,), "lidstone": (lm.Lidstone, 0.1)}
    theirs = kinds[name][0](*kinds[name][1:], 3, vocabulary=vocabulary)
    theirs.counts.update([[(*history, word) for history, word in plain.instances]])
    ours = enuf.train(TRAIN, estimator=name, lambda_=0.1 if name == "lidstone" else None)
    found = 10 ** ours.score(TEST, per="token").rows["log10"]
    seen = [(p, h, w) for p, (h, w) in zip(found, plain.read(TEST), strict=True) if h in plain.bins]
    assert len(seen) > 200
    expected = [theirs.unmasked_score(word, history) for _, history, word in seen]
    assert [p for p, _, _ in seen] == pytest.approx(expected, rel=1e-5, abs=0)


def test_tuned_kneser_ney_beats_the_closed_form_on_the_penn_treebank(shared):
    folder = shared / "lm" / "ptb"
    options = {"order": 5, "estimator": "kneser-ney-tuned", "held_out": folder / "ptb.valid.txt"}
    model = enuf.train(folder / "ptb.train.txt.gz", **options)
    assert model.score(folder / "ptb.test.txt").perplexity < 140.8  # the closed form has 141.19


def test_pruned_katz_backs_off_at_low_counts():
    plain = Plain(TRAIN, 3)
    p = plain.katz(Katz(), thresholds=(0, 1, 2))
    model = enuf.train(TRAIN, estimator="katz", prune=(0, 1, 2))
    found = 10 ** model.score(TEST, per="token").rows["log10"]
    assert found == pytest.approx([p(*each) for each in plain.read(TEST)], rel=1e-5)
    assert model.sizes[2] == sum(n for r, n in plain.spectrum(plain.bins, 2).items() if r > 2)


def test_katz_is_exact_where_backing_off_would_give_far_more():
    """After "x", nearly all mass backs off to "y", which is also kept at a tiny probability."""
    text = ["y"] * 200_000 + ["x y"] * 2 + [f"x {i}" for i in range(3000)]
    model = enuf.train(text, order=2, estimator="katz", prune=(0, 1))
    ratio = model.training["parameters"][1]["ratios"][1]
    found = dict(model.predict("x", top=0))
    assert found["y"] == pytest.approx(2 * ratio / 3002, rel=1e-6)
    assert sum(found.values()) == pytest.approx(1, abs=1e-5)


@pytest.fixture(scope="module")
def trial():
    recipe = Recipe(Reading())
    text = recipe.read([generated(4, 3000)])
    return Trial.of(text, recipe.read_like(text, generated(5, 3000)))


def nats(trial, estimator):
    return -np.log(probabilities(trial.counts, estimator, trial.located)).mean()


def test_tuned_lambda_is_the_best(trial):
    best = find_estimator("lidstone").fitted(trial)
    for factor in (0.9, 1.1):
        assert nats(trial, best) < nats(trial, replace(best, lambda_=best.lambda_ * factor))


def test_fitted_weights_are_the_best(trial):
    best = find_estimator("interpolation").fitted(trial)
    for index, factor in product(range(4), (0.7, 1.4)):
        weights = np.array(best.weights)
        weights[index] *= factor
        moved = replace(best, weights=weights / weights.sum())
        assert nats(trial, best) < nats(trial, moved) + 1e-4
    assert nats(trial, find_estimator("general-interpolation").fitted(trial)) < nats(trial, best)


def test_tuned_discounts_are_the_best(trial):
    best = find_estimator("kneser-ney-tuned").fitted(trial)
    for depth, k in product((1, 2), range(3)):
        for step in (-0.1, 0.1):
            discounts = np.array(best.discounts)
            discounts[depth, k] = min(discounts[depth, k] + step, k + 0.999)
            assert nats(trial, best) < nats(trial, replace(best, discounts=discounts)) + 1e-6


def test_given_weights_are_the_chapters_mixture():
    model = enuf.train(
        ["a b", "a c", "a b"], order=2, estimator="interpolation", weights=[0.2, 0.8]
    )
    unigram = 0.9 * 2 / 9 + 0.1 / 5  # unknown words get the share of one more token
    assert dict(model.predict("a"))["b"] == pytest.approx(0.2 * unigram + 0.8 * 2 / 3)


def test_a_split_is_of_whole_documents_and_follows_the_seed():
    text = Recipe(Reading()).read([[f"d{i} " * (5 + i % 7) for i in range(100)]])
    kept, held = hold_out(text, 0.1, 0)
    assert kept.sizes.sum() + held.sizes.sum() == text.sizes.sum()
    assert held.sizes.sum() / text.sizes.sum() == pytest.approx(0.1, abs=0.01)
    assert np.intersect1d(kept.corpus.tokens, held.corpus.tokens).tolist() == [1, 2]
    assert np.array_equal(held.corpus.tokens, hold_out(text, 0.1, 0)[1].corpus.tokens)
    assert not np.array_equal(held.corpus.tokens, hold_out(text, 0.1, 1)[1].corpus.tokens)


def test_spectra():
    count = np.array([0, 1, 1, 0.5, 2.5, 7, 5000, 5000])
    seen = Frequencies.of(count)
    assert (seen.r.tolist(), seen.n.tolist()) == ([1, 3, 7, 5000], [3, 1, 1, 2])
    spectra = bin_spectra(np.array([0, 3, 3, 6, 8]), count, np.array([2, -1, 0, 1, 2]), 2)
    assert spectra.T.tolist() == [[10, 1, 2], [0, 0, 0], [2, 2, 0], [0, 0, 0], [10, 1, 2]]
