import math

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import enuf
from tests.models.plain import Plain, arpa_texts, corpora, load_text

models = st.builds(
    lambda corpus, order, own: enuf.train([*corpus, [own, "a"]], order=order),
    corpora,
    st.integers(1, 3),
    st.sampled_from("xy"),
)


def mixed(plains, weights, history, word):
    return sum(
        weight * 10 ** plain.after(history, word)
        for plain, weight in zip(plains, weights, strict=True)
        if word in plain.words
    )


@given(st.lists(models, min_size=2, max_size=3), st.lists(st.sampled_from("abxyz"), max_size=3))
def test_the_mixture_and_its_merge_sum_to_one(parts, context):
    mixture = enuf.mix(*parts, weights=range(1, len(parts) + 1))
    plains, merged = [Plain.of(part) for part in parts], Plain.of(mixture)
    expected = {w: mixed(plains, mixture.weights, ["<s>", *context], w) for w in merged.words}
    assert sum(expected.values()) == pytest.approx(1, abs=1e-5)
    assert dict(mixture.predict(context, top=0)) == pytest.approx(expected, rel=1e-5)
    scored = mixture.score([[*context, "a"]], per="token").rows["log10"]
    assert scored[-2] == pytest.approx(math.log10(expected["a"]), abs=1e-5)
    assert merged.log10.keys() == {ngram for plain in plains for ngram in plain.log10}
    for (*history, word), log10 in merged.log10.items():
        assert 10**log10 == pytest.approx(mixed(plains, mixture.weights, history, word), rel=1e-5)
        assert merged.total(history) == pytest.approx(1, abs=1e-5)


@given(arpa_texts(), arpa_texts())
@example(  # "b" has nothing left but rounding error for the words that "b b" does not list
    "\\data\\\nngram 1=2\n\\1-grams:\n-0.86 b -0.01\n-1.56 a -0.01\n\\end\\",
    "\\data\\\nngram 1=2\nngram 2=1\nngram 3=3\n\\1-grams:\n-0.01 b -0.01\n-0.52 a -0.01\n"
    "\\2-grams:\n-0.01 a a\n\\3-grams:\n-0.01 a a a\n-0.01 b b a\n-0.07 b b b\n\\end\\",
)
def test_unnormalised_files_merge_into_a_valid_model(first, second):
    merged = enuf.mix(load_text(first), load_text(second)).merged()
    merged.trie.check(len(merged.vocabulary))
    assert merged.info().normalised


def test_tuning_finds_the_best_weights():
    parts = enuf.train(["a b c", "a b"] * 3), enuf.train(["c b a", "x a"] * 3, order=2)
    text = ["a b c", "a b", "a b z", "x a"]
    tuned = enuf.mix(*parts, tune=text)
    others = [enuf.mix(*parts, weights=[w, 100 - w]).score(text).log10 for w in range(1, 100, 2)]
    assert max(others) - 1e-5 <= tuned.score(text).log10 < max(others) + 0.01


def test_a_weight_of_zero_leaves_a_model_out():
    parts = enuf.train(["a b c", "a b"]), enuf.train(["x y"], order=4)
    mixture = enuf.mix(*parts, weights=[1, 0])
    for model in mixture, mixture.merged(), enuf.mix(mixture, mixture).merged():
        assert model.log10("a x b") == pytest.approx(parts[0].log10("a x b"), abs=1e-5)


def test_tokenizers_must_agree_where_they_are_known(tmp_path):
    lowered, cased = (
        enuf.train(["A b"], lower=True),
        enuf.train(["a b"], output=tmp_path / "m.arpa"),
    )
    assert enuf.mix(tmp_path / "m.arpa", lowered).tokenizer.lower
    assert enuf.mix(cased, lowered, lower=True).tokenizer.lower
    with pytest.raises(enuf.UsageError, match="different ways"):
        enuf.mix(cased, lowered)


@pytest.mark.parametrize("weights", [[1], [1, -1], [0, 0], [1, math.nan], [1, math.inf]])
def test_bad_weights_are_refused(weights):
    with pytest.raises(enuf.UsageError):
        enuf.mix(enuf.train(["a"]), enuf.train(["b"]), weights=weights)
