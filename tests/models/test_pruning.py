import math
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import enuf
from enuf.models.trie.assembly import ngram_of
from enuf.models.trie.links import layers, no_links
from enuf.models.trie.prune import context_probabilities
from tests.models.plain import Plain, arpa_texts, corpora, load_text

TEXT = ["a b c", "a b d", "b c", "a a b", "c", "d a b c"]


@given(corpora, st.integers(1, 4), st.floats(0, 1), st.sampled_from(["kneser-ney", "katz", "mle"]))
def test_a_pruned_model_has_its_size_and_sums_to_one(corpus, order, share, estimator):
    model = enuf.train(corpus, order=order, estimator=estimator)
    size = model.sizes[0] + round(share * sum(model.sizes[1:]))
    pruned = model.prune(size=size)
    before, after = Plain.of(model), Plain.of(pruned)
    assert sum(pruned.sizes) == size
    assert after.log10 == pytest.approx(
        {ngram: before.log10[ngram] for ngram in after.log10}, abs=1e-5
    )
    assert all({n[:-1], n[1:]} <= after.log10.keys() for n in after.log10 if len(n) > 1)
    assert [after.total(h) for h in after.histories()] == pytest.approx(
        [1] * len([*after.histories()]), abs=1e-4
    )


@given(arpa_texts())
def test_any_file_can_be_pruned_and_its_sums_checked(text):
    model, plain = load_text(text), Plain(text)
    info = model.info()
    assert info.worst_sum == pytest.approx(plain.total(info.worst_context.split()), abs=1e-4)
    errors = [abs(plain.total(history) - 1) for history in plain.histories()]
    assert max(errors) <= abs(info.worst_sum - 1) + 1e-4
    pruned = model.prune(threshold=1e-3)
    pruned.trie.check(len(pruned.vocabulary))
    assert not math.isnan(pruned.log10("a b z a"))


def test_contexts_are_weighted_as_in_the_models_own_text():
    model = enuf.train(TEXT)
    links = no_links(model.trie)
    weights = context_probabilities(model.trie, links, list(layers(model.trie, links)))
    seen = Counter()
    for sentence in model.generate(20_000):
        words = ("<s>", *sentence.split())
        seen.update([*zip(words), *zip(words, words[1:], strict=False), *[()] * len(words)])  # noqa: RUF007
    for context, weight in enumerate(weights[:-1]):
        ngram = tuple(model.vocabulary[word] for word in ngram_of(model.trie, context))
        assert weight == pytest.approx(seen[ngram] / seen[()], abs=0.01)


def test_the_threshold_is_the_relative_rise_in_perplexity():
    model = enuf.train(TEXT, order=2)
    smaller, links = model.prune(size=sum(model.sizes) - 1), no_links(model.trie)
    before, after = Plain.of(model), Plain.of(smaller)
    [(context, _)] = before.log10.keys() - after.log10.keys()
    weights = context_probabilities(model.trie, links, list(layers(model.trie, links)))
    pairs = [(before.after([context], w), after.after([context], w)) for w in before.words]
    rise = (
        10 ** (weights[model.vocabulary.index(context)] * sum(10**p * (p - q) for p, q in pairs))
        - 1
    )
    assert model.prune(threshold=0.98 * rise).sizes == model.sizes
    assert sum(model.prune(threshold=1.02 * rise).sizes) < sum(model.sizes)


def test_a_model_of_one_line_stays_valid(tmp_path):
    enuf.train(["a b c"]).prune(threshold=10).save(tmp_path / "small.arpa")
    assert enuf.load(tmp_path / "small.arpa").sizes == (6, 0, 0)


def test_mass_kept_for_unseen_words_stays_theirs():
    model = enuf.train(TEXT, vocab_size=1000)
    assert model.info().normalised
    assert model.prune(threshold=1e-2).info().normalised
    assert model.prune(threshold=0).log10("a z b") == pytest.approx(model.log10("a z b"), abs=1e-4)


@pytest.mark.parametrize("options", [{"size": 2}, {"threshold": -1}, {"size": 9, "threshold": 1}])
def test_bad_targets_are_refused(options):
    with pytest.raises(enuf.UsageError):
        enuf.train(TEXT).prune(**options)


def test_it_beats_count_pruning_on_austen(shared):
    pruned = enuf.train(shared / "austen/austen.txt").prune(size=14_588 + 60_568 + 60_206)
    assert pruned.score(shared / "austen/ja-pers-clean.txt").perplexity < 251.31
