"""Model files: they keep everything, and no damage gets past the door."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file

import enuf
from enuf.base.container import VERSION, read_container, write_container
from enuf.data.text.spans import Spans
from enuf.data.text.vocabulary import Vocabulary
from enuf.models.formats.arpa_words import escaped, unescaped
from tests import reference

LINES = reference.zipf_lines(3, lines=40)
STORED = Path(__file__).parent / "stored"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "model.enuf"
    enuf.train(LINES, output=path)
    return path


@pytest.mark.parametrize(("order", "tokenize"), [(1, "words"), (3, "whitespace"), (20, "chars")])
def test_a_saved_model_is_the_same_model(tmp_path, order, tokenize):
    model = enuf.train(LINES, order=order, tokenize=tokenize, lower=True)
    model.save(tmp_path / "Model.ENUF")
    for again in (enuf.load(tmp_path / "Model.ENUF"), pickle.loads(pickle.dumps(model))):
        assert again.score("W1 w2, w3") == model.score("w1 w2, w3")
        assert (again.sizes, again.training) == (model.sizes, model.training)


def test_it_is_a_safetensors_file(saved):
    np.testing.assert_array_equal(load_file(saved)["log10"], enuf.load(saved).trie.log10)


def test_a_model_of_each_format_version_still_opens():
    expected = json.loads((STORED / "scores.json").read_text())
    assert {name.split("-")[0] for name in expected} == {f"v{n + 1}" for n in range(VERSION)}
    for name, scores in expected.items():
        model = enuf.load(STORED / name)
        assert {text: model.log10(text) for text in scores} == pytest.approx(scores)


@given(st.data())
def test_any_cut_or_changed_byte_is_refused(saved, data):
    whole, path = saved.read_bytes(), saved.with_name("damaged.enuf")
    at = data.draw(st.integers(0, len(whole) - 1) | st.integers(0, 900))
    changed = whole[:at] + bytes([whole[at] ^ data.draw(st.integers(1, 255))]) + whole[at + 1 :]
    for content in (whole[:at], changed, whole + b"\0"):
        path.unlink(missing_ok=True)
        path.write_bytes(content)
        with pytest.raises(enuf.DataError, match=r"damaged\.enuf"):
            enuf.load(path)


@given(st.data())
def test_wrong_arrays_with_right_checksums_are_refused_or_harmless(saved, data):
    container, path = read_container(saved), saved.with_name("forged.enuf")
    arrays = {name: array.copy() for name, array in container.arrays.items()}
    name = data.draw(st.sampled_from(["orders", "start", "value", "word_ends", "words"]))
    array = arrays[name]
    array[data.draw(st.integers(0, len(array) - 1))] = data.draw(
        st.integers(0, 255) | st.just(np.iinfo(array.dtype).max)
    )
    arrays[name] = array[: len(array) - data.draw(st.sampled_from([0, 0, 0, 1]))]
    write_container(path, container.kind, container.facts, arrays)
    try:
        model = enuf.load(path)
    except enuf.DataError as error:
        assert "damaged" in str(error)
    else:
        assert model.score(LINES).tokens == sum(len(line.split()) + 1 for line in LINES)
        model.save(path.with_suffix(".arpa"))


def test_a_newer_format_asks_for_an_upgrade(saved, tmp_path):
    newer = saved.read_bytes().replace(b'"enuf":"1"', b'"enuf":"9"')
    (tmp_path / "newer.enuf").write_bytes(newer)
    with pytest.raises(enuf.DataError, match="newer format 9; upgrade"):
        enuf.load(tmp_path / "newer.enuf")


@given(
    st.lists(
        st.lists(st.sampled_from([*"a<> \t\n\0", "<U+0020>", "U+003C>"]), min_size=1).map("".join)
    )
)
def test_white_space_in_words_is_written_reversibly(words):
    vocabulary = Vocabulary.of(words)
    written = list(Vocabulary(escaped(vocabulary.spans)))
    assert all(len(word.replace("\0", " ").split()) == 1 for word in written)
    assert list(Vocabulary(unescaped(Spans.of(map(str.encode, written))))) == list(vocabulary)


def test_arpa_has_every_back_off_and_long_words(tmp_path):
    long = "x" * 2**20
    enuf.train([f"a {long} b"], order=2, output=tmp_path / "model.arpa")
    text = (tmp_path / "model.arpa").read_text()
    unigrams = [line.split("\t") for line in text.split("\n\n")[1].splitlines()[1:]]
    assert {len(fields) for fields in unigrams} == {3}
    assert f"\ta {long}\n" in text


def test_a_tiny_probability_is_not_written_as_zero(tmp_path):
    path = tmp_path / "model.arpa"
    path.write_text("\\data\\\nngram 1=3\n\n\\1-grams:\n-99 <s>\n-0.3 </s>\n-0.3 a\n\n\\end\\\n")
    enuf.load(path).save(path)
    assert enuf.load(path).log10("new") == pytest.approx(-100.3)
