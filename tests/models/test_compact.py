"""The compact layout, its quantiser and its file."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import enuf
from enuf.base.container import read_container, write_container
from enuf.models.ngram.compact_model import CompactModel
from enuf.models.stores.quantise import quantise
from enuf.models.trie.suffixes import with_suffixes
from tests import reference
from tests.models.plain import Plain, arpa_texts, load_text

TRAIN, TEST = reference.zipf_lines(1, lines=3000), reference.zipf_lines(2, lines=300)


@given(st.lists(st.sampled_from([0, -np.inf]) | st.floats(-20, 2, width=32)), st.integers(2, 6))
def test_each_number_has_about_the_nearest_code_and_zeros_stay_exact(numbers, bits):
    numbers = np.array(numbers, np.float32)
    table, codes = quantise(numbers, bits, np.ones(len(numbers)))
    special = (numbers == 0) | np.isinf(numbers)
    assert len(table) <= 2**bits
    np.testing.assert_array_equal(table[codes][special], numbers[special])
    for number, code in zip(numbers[~special], codes[~special], strict=True):
        assert abs(table[code] - number) <= abs(table[codes[~special]] - number).min() + 1e-3


def test_a_normal_sample_has_the_error_that_max_tabulated():
    numbers = np.random.default_rng(0).normal(-5, 1, 100_000).astype(np.float32)
    table, codes = quantise(numbers, 4, np.ones(len(numbers)))
    assert np.mean((table[codes] - numbers) ** 2) == pytest.approx(0.009497, rel=0.03)


@given(arpa_texts(), st.lists(st.sampled_from("abcd"), min_size=1, max_size=12))
def test_an_irregular_model_with_few_numbers_loses_nothing(text, words):
    model, expected = load_text(text), Plain(text).sentence(words)
    closed = Plain.of(enuf.Model(with_suffixes(model.trie)[0], model.vocabulary))
    assert all(ngram[1:] in closed.log10 for ngram in closed.log10 if ngram[1:])
    compact = CompactModel.of(model)
    for each in compact, compact.unpacked(), model:
        state, stepped = each.begin(), []
        for word in [*words, "</s>"]:
            log10, state = each.step(state, word)
            stepped.append(log10)
        assert stepped == pytest.approx(expected, abs=0.01)
        assert each.score([words], per="token").rows["log10"] == pytest.approx(expected, abs=0.01)


@pytest.fixture(scope="module")
def full():
    return enuf.train(TRAIN, order=5, lower=True)


@pytest.fixture(scope="module")
def saved(full, tmp_path_factory):
    enuf.convert(full, compact=True, output=(path := tmp_path_factory.mktemp("it") / "lm.bin"))
    return path


def test_it_is_small_and_close_and_keeps_its_facts(full, saved):
    compact = enuf.load(saved)
    assert saved.stat().st_size < 2.5 * sum(full.sizes)
    assert compact.score(TEST).perplexity == pytest.approx(full.score(TEST).perplexity, rel=0.003)
    assert (compact.tokenizer, compact.training) == (full.tokenizer, full.training)
    for name in "orders", "start", "value":
        np.testing.assert_array_equal(compact.unpacked().trie.arrays[name], full.trie.arrays[name])


def test_only_a_compact_file_has_the_second_version(full, saved, tmp_path):
    enuf.convert(saved, output=tmp_path / "full.enuf")
    assert b'"enuf":"2"' in saved.read_bytes()
    assert b'"enuf":"1"' in (tmp_path / "full.enuf").read_bytes()
    for name in "lm.arpa", "lm.enuf.gz":
        with pytest.raises(enuf.UsageError):
            enuf.convert(full, compact=True, output=tmp_path / name)


def test_a_closed_vocabulary_stays_closed(full, tmp_path):
    compact = enuf.convert(full, unk="none", compact=True, output=tmp_path / "lm.enuf")
    assert compact.step(b"", "unseen")[0] == pytest.approx(-100, abs=0.1)


@given(st.data())
def test_forged_arrays_are_refused_or_harmless(saved, data):
    container, path = read_container(saved), saved.with_name("forged.enuf")
    arrays = {name: array.copy() for name, array in container.arrays.items()}
    array = arrays[data.draw(st.sampled_from(["levels", "levels", "data", "data", "words"]))]
    at, size = data.draw(st.integers(0, len(array) - 1)), data.draw(st.sampled_from([1, 1, 5000]))
    array[at : at + size] = data.draw(st.integers(0, 255) | st.just(np.iinfo(array.dtype).max))
    write_container(path, container.kind, container.facts, arrays, 2)
    try:
        model = enuf.load(path)
        tokens = model.ids("\n".join(TEST))
        assert len(model.score_ids(tokens)[0]) == len(tokens)
        with suppress(enuf.UsageError):
            model.step(model.step(model.begin(), "w1")[1], "w2")
        model.unpacked().score_ids(tokens)
    except enuf.DataError as error:
        assert "damaged" in str(error)
