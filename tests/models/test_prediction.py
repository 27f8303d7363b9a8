from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

import enuf
from enuf.models.ngram.text_model import TextModel
from tests.models.plain import Plain, arpa_texts, load_text

TEXT = ["a b c", "a b d", "b c", "a a b", "c", "d a b c"]


@given(
    arpa_texts(), st.lists(st.sampled_from("abcz"), max_size=5), st.integers(0, 7), st.booleans()
)
def test_predictions_are_the_best_by_the_back_off_rule(text, context, top, start):
    model, plain = load_text(text), Plain(text)
    expected = {w: 10 ** plain.after(["<s>"] * start + context, w) for w in plain.words}
    found = model.predict(context, top=top, start=start)
    assert [p for _, p in found] == pytest.approx(
        sorted(expected.values())[::-1][: top or None], 1e-4
    )
    assert dict(found) == pytest.approx({word: expected[word] for word, _ in found}, 1e-4)
    assert len(dict(found)) == len(found)


@pytest.mark.parametrize("context", ["", "a", "z a b", "a\nb"])
def test_any_model_predicts_from_its_scores(context):
    model = enuf.train(TEXT)
    history = model.history(context)
    assert TextModel.distribution(model, history) == pytest.approx(
        model.distribution(history), 1e-5
    )
    assert sum(p for _, p in model.predict(context, top=0)) == pytest.approx(1)


def test_a_space_counts_in_the_context_of_a_character_model():
    model = enuf.train(["ab cd"] * 3, tokenize="chars")
    assert [model.predict(context)[0].value for context in ("ab", "ab ")] == [" ", "c"]
    assert model.generate(prefix="ab ", temperature=0) == ["ab cd"]


@pytest.mark.parametrize("estimator", ["kneser-ney", "katz"])
@pytest.mark.parametrize(("temperature", "top_k"), [(1, None), (0.6, None), (3, None), (2, 3)])
def test_samples_follow_the_distribution(estimator, temperature, top_k):
    model, draws = enuf.train(TEXT, estimator=estimator), 20_000
    plain = Plain.of(model)
    best = sorted(plain.words, key=lambda word: -plain.after(["a", "b"], word))[:top_k]
    shares = [10 ** (plain.after(["a", "b"], word) / temperature) for word in best]
    options = {"prefix": "a b", "max_tokens": 1, "temperature": temperature, "top_k": top_k}
    seen = Counter(text[4:] or "</s>" for text in model.generate(draws, **options))
    assert set(seen) <= set(best)
    expected = [draws * share / sum(shares) for share in shares]
    assert chisquare([seen[word] for word in best], expected).pvalue > 1e-3


def test_whole_sentences_come_as_often_as_they_score():
    model = enuf.train(TEXT)
    for sentence, seen in Counter(model.generate(50_000)).most_common(8):
        assert seen / 50_000 == pytest.approx(10 ** model.log10(sentence), rel=0.12)


def test_a_context_that_hides_the_mass_below_it_is_still_exact():
    model = load_text(
        "\\data\\\nngram 1=4\nngram 2=1\n\\1-grams:\n0 a 6\n-6.5 b\n-6.5 c\n-99 </s>\n"
        "\\2-grams:\n-99 a a\n\\end\\"
    )
    assert set(model.generate(40, prefix="a", max_tokens=1)) == {"a b", "a c"}


def test_generation_is_seeded_and_ends():
    model = enuf.train(TEXT)
    assert model.generate(20, seed=1) == model.generate(30, seed=1)[:20] != model.generate(20)
    assert model.generate(prefix="new a", temperature=0) == ["new a b c"]
    assert model.generate(prefix="a", temperature=1e-6) == ["a b c"]
    endless = load_text("\\data\\\nngram 1=1\n\\1-grams:\n0 a\n\\end\\")
    assert endless.generate(max_tokens=3) == ["a a a"]


@pytest.mark.parametrize(
    "options", [{"temperature": -1}, {"temperature": float("nan")}, {"top_k": 0}, {"seed": -1}]
)
def test_bad_options_are_refused(options):
    with pytest.raises(enuf.UsageError):
        enuf.train(TEXT).generate(**options)
