import gzip
import math
import random
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import enuf
from enuf.data import decoding
from enuf.models.formats.arpa_parser import LineError, parse_lines
from tests.models.plain import Plain, arpa_texts, corpora, load_text

ARPA = """\\data\\
ngram 1=5
ngram 2=3

\\1-grams:
-1.5\t<unk>\t0
-99\t<s>\t-0.5
-0.7\t</s>\t0
-0.6\ta\t-0.25
-0.8\tb\t-0.125

\\2-grams:
-0.1\t<s> a
-0.2\ta b
-0.3\tb </s>

\\end\\
"""


def scores(model, words):
    return model.score([words], per="token").rows["log10"].tolist()


@given(arpa_texts(), st.lists(st.sampled_from("abcz"), min_size=1, max_size=12))
@settings(max_examples=100)
def test_irregular_files_score_by_the_back_off_rule(text, words):
    model = load_text(text)
    model.trie.check(len(model.vocabulary))
    assert scores(model, words) == pytest.approx(Plain(text).sentence(words), abs=1e-4)


@given(corpora, st.integers(1, 5))
def test_what_we_write_reads_back(tmp_path_factory, corpus, order):
    path = tmp_path_factory.getbasetemp() / "round.arpa.gz"
    model = enuf.train([*corpus, ["a b", "<U+0020>", "\\end\\"]], order=order, output=path)
    again = enuf.load(path)
    assert list(again.vocabulary) == list(model.vocabulary)
    for name, array in model.trie.arrays.items():
        np.testing.assert_allclose(again.trie.arrays[name], array, atol=2e-7)


def test_the_public_models_equal_kenlm_or_the_plain_rule(shared, peer):
    kenlm, loaded_by_kenlm = peer("kenlm"), 0
    paths = [p for p in (shared / "arpa").glob("*/*") if p.suffix not in (".txt", ".iarpa")]
    assert len(paths) == 18
    for path in paths:
        model, plain, rng = enuf.load(path), Plain.read(path), random.Random(0)
        try:
            theirs = kenlm.Model(str(path))
            loaded_by_kenlm += 1
        except OSError:
            theirs = None
        listed = [*plain.log10, ("never-seen",)]
        for _ in range(30):
            words = [w for ngram in rng.choices(listed, k=5) for w in ngram if "s>" not in w]
            ours = scores(model, words)
            assert not words or ours == pytest.approx(plain.sentence(words), abs=1e-4), path
            if theirs and words:
                expected = [score for score, _, _ in theirs.full_scores(" ".join(words))]
                assert ours == pytest.approx(expected, abs=1e-4), path
    assert loaded_by_kenlm >= 5


@pytest.mark.parametrize(
    "change",
    [
        lambda t: t.replace("\n", "\r\n"),
        lambda t: t.replace("\n", "\r"),
        lambda t: "\ufeff" + t,
        lambda t: t.replace("\t", "  ").replace("\n", " \n "),
        lambda t: t.replace("\n\n", "\n").rstrip(),
        lambda t: t.replace("\n", "\n\n"),
        lambda t: t.replace("ngram 1=5", "ngram  1 =   5"),
        lambda t: "Made by hand. It starts at \\data\\\n\\1-grams:\n\\end\\\n" + t,
        lambda t: t.replace("<unk>", "<UNK>"),
        lambda t: t.replace("-0.25", "-2.5E-01").replace("-0.2\t", "-.2\t").replace("\t0\n", "\n"),
        lambda t: t.replace("-99", "-inf").replace("a b", "a b\t-7"),
        lambda t: gzip.compress(t.encode()),
    ],
)
def test_other_spellings_give_the_same_model(change, monkeypatch):
    monkeypatch.setattr(decoding, "CHUNK_BYTES", 16)
    model = load_text(change(ARPA))
    assert scores(model, ["a", "b", "a", "a", "z"]) == pytest.approx(
        [-0.1, -0.2, -0.725, -0.85, -1.75, -0.7]
    )
    assert model.notices == ()


@pytest.mark.parametrize("chunk", [16, 1 << 20])
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\end\\\n", "", "line 17: the file is cut short"),
        ("-0.3\tb </s>\n\n\\end\\\n", "", "line 15: the header counts 3 2-grams, but"),
        ("b </s>\n\n\\end\\\n", "b", "line 15: expected a log10 probability, 2 words"),
        ("2=3", "2=2", "line 17: the header counts 2 2-grams, but they end here after 3"),
        ("1=5", "1=999999999999999999", "line 12: the header counts 999,999,999,999,999,999"),
        ("2=3", "3=3", "line 3: expected ngram 2=COUNT"),
        ("\\2-grams:", "\\3-grams:", "line 12: expected \\2-grams: but found \\3-grams:"),
        ("-0.2\t", "nan\t", "line 14: the log10 probability is not a number"),
        ("-0.2\t", "-0,2\t", "line 14: the log10 probability is not a number"),
        ("-0.2\t", "0.2\t", "line 14: the log10 probability is above 0"),
        ("-0.25", "NaN", "line 9: after 1 word there must be nothing, or"),
        ("-0.25", "inf", "line 9: after 1 word"),
        ("a b", "a b 0 0", "line 14: after 2 words"),
        ("a b", "a z", "line 14: 'z' is not among the unigrams"),
        ("\tb\t", "\ta\t", "line 10: 'a' is listed twice"),
        ("b </s>", "a b", "line 17: the 2-grams above list 'a b' twice"),
        ("\\data\\", "iARPA\n\\data\\", "line 1: iARPA is IRSTLM's own format"),
        ("\\data\\", "data", "not a model"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(old, new, message, chunk, monkeypatch):
    monkeypatch.setattr(decoding, "CHUNK_BYTES", chunk)
    with pytest.raises(enuf.DataError, match=re.escape(message)):
        load_text(ARPA.replace(old, new))


def test_only_white_space_parts_words():
    words = ["a\x01b", "\x85\xa0à", "long" * 9, "!"]
    lines = "".join(f"-1 {word}\t-1\n" for word in words)
    model = load_text(f"\\data\\\nngram 1=4\n\\1-grams:\n{lines}\\end\\")
    assert sorted(model.vocabulary[3:]) == sorted(words)


def test_missing_marks_get_a_notice():
    model = load_text("\\data\\\nngram 1=1\n\\1-grams:\n0 a\n\\end\\\n")
    assert scores(model, ["a", "z"]) == [0, -100, -100]
    assert ["no <unk>" in model.notices[0], "no </s>" in model.notices[1]] == [True, True]


def test_another_encoding_is_read_when_named(tmp_path):
    (path := tmp_path / "old.lm").write_bytes(ARPA.replace("b", "é").encode("latin-1"))
    with pytest.raises(enuf.DataError, match="line 10: not utf-8"):
        enuf.load(path)
    assert "é" in enuf.load(path, encoding="latin-1").vocabulary


@given(st.floats(-98, 0), st.sampled_from(["r", ".3f", ".7g", ".17e", ".25f"]))
@settings(max_examples=300)
def test_numbers_equal_pythons(number, form):
    text = repr(number) if form == "r" else format(number, form)
    assert parse_lines(f"{text} a".encode(), 1).log10[0] == pytest.approx(
        float(text), rel=1e-7, abs=1e-30
    )


@given(st.text("+-.01eEinf", min_size=1, max_size=6))
@settings(max_examples=500)
def test_only_numbers_are_numbers(text):
    try:
        expected = float(text)
    except ValueError:
        expected = math.nan
    if expected <= 0:
        assert parse_lines(f"{text} a".encode(), 1).log10[0] <= 0
    elif not expected <= 1e-3:
        with pytest.raises(LineError):
            parse_lines(f"{text} a".encode(), 1)


@given(
    st.integers(0, len(ARPA)),
    st.integers(0, 12),
    st.binary(max_size=6) | st.sampled_from([b"\n", b" ", b"9", b"<s>"]),
)
@settings(max_examples=400)
def test_a_damaged_file_loads_or_is_refused(at, cut, inserted):
    try:
        model = load_text(ARPA[:at].encode() + inserted + ARPA[at + cut :].encode())
    except enuf.DataError as error:
        assert "model.arpa" in str(error)
    else:
        model.trie.check(len(model.vocabulary))
        assert not math.isnan(model.log10("a b z"))
