"""ARPA files as other tools write them, and as other tools need them."""

import shutil
import subprocess
import sys

import pytest

import enuf

LINES = ["The cat sat", "the dog sat", "The cat ran"]
UPPER = """\\data\\
ngram 1=4
ngram 2=2

\\1-grams:
-0.6020600\t<UNK>\t0
-99\t<s>\t-0.1760913
-0.6020600\t</s>
-0.3010300\tHELLO\t-0.1760913

\\2-grams:
-0.30103\t<s> <UNK>
-0.30103\tHELLO </s>

\\end\\
"""
SYMBOLS = "<eps> 0\n<UNK> 1\nHELLO 2\n#0 3\n<s> 4\n</s> 5\n"


@pytest.mark.parametrize("name", ["m.arpa", "m.arpa.gz"])
def test_the_tokenizer_travels_with_the_file(tmp_path, name):
    model = enuf.train(LINES, lower=True, tokenize="words", output=tmp_path / name)
    assert enuf.load(shutil.copy(tmp_path / name, tmp_path / "copy")).tokenizer == model.tokenizer


def test_nothing_but_white_space_surrounds_the_model(tmp_path, peer):
    model = enuf.train(LINES, lower=True, output=(path := tmp_path / "m.arpa"))
    assert path.read_text().startswith("\\data\\\n")
    assert path.read_text().rstrip().endswith("\\end\\")
    theirs = peer("kenlm").Model(str(path))
    assert theirs.score("the cat") == pytest.approx(model.log10("THE CAT"), abs=1e-5)


def test_the_comment_of_earlier_releases_is_read(tmp_path):
    (path := tmp_path / "m.arpa").write_text(f"# tokenizer: words split lower\n{UPPER}")
    tokenizer = enuf.load(path).tokenizer
    assert (tokenizer.tokenize, tokenizer.sentences, tokenizer.lower) == ("words", "split", True)


@pytest.mark.parametrize("job", ["convert", "through enuf", "prune", "mix", "train", "in parts"])
def test_the_unknown_word_keeps_its_capitals(tmp_path, peer, job):
    (upper := tmp_path / "upper.arpa").write_text(UPPER)
    (symbols := tmp_path / "words.txt").write_text(SYMBOLS)
    out = tmp_path / "out.arpa"
    if job == "through enuf":
        enuf.convert(upper, output=(upper := tmp_path / "upper.enuf"))
    if job in ("convert", "through enuf"):
        enuf.convert(upper, output=out)
    elif job == "prune":
        enuf.prune(upper, threshold=1e-9, output=out)
    elif job == "mix":
        enuf.mix(enuf.train(["HELLO"]), upper, output=out)
    else:
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(1) as workers:
            scheduler = workers if job == "in parts" else None
            enuf.train(["HELLO <UNK> YOU"], vocab=symbols, output=out, scheduler=scheduler)
    assert "<unk>" not in out.read_text()
    assert len(enuf.load(out).vocabulary) == 4
    peer("kaldilm")
    command = [sys.executable, "-m", "kaldilm", f"--read-symbol-table={symbols}"]
    done = subprocess.run([*command, "--disambig-symbol=#0", out], capture_output=True, check=True)
    assert b"skipped" not in done.stderr


def test_of_two_sentence_ends_the_first_counts(tmp_path, peer):
    added = UPPER.replace("1=4", "1=5").replace("-0.6020600\t</s>", "-0.1\t</s>\t0\n-0.6\t</s>")
    (path := tmp_path / "m.arpa").write_text(added)
    model, theirs = enuf.load(path), peer("kenlm").Model(str(path))
    for text in "", "HELLO", "HELLO you":
        assert model.log10(text) == pytest.approx(theirs.score(text), abs=1e-5)


def test_a_word_may_hold_a_form_feed(tmp_path):
    (path := tmp_path / "m.arpa").write_text(UPPER.replace("HELLO", "\fPAGE\v2"))
    model = enuf.load(path)
    assert model.log10(["\fPAGE\v2"]) == pytest.approx(-0.1760913 - 2 * 0.30103)
    model.save(path)
    assert "\fPAGE\v2" in enuf.load(path).vocabulary


@pytest.mark.parametrize("name", ["c.parquet", "c.csv", "c.jsonl", "c.arpa.gz"])
def test_counts_are_not_written_under_the_name_of_another_format(tmp_path, name):
    with pytest.raises(enuf.UsageError, match=r"end the name in \.counts"):
        enuf.counts(LINES, output=tmp_path / name)
    assert not (tmp_path / name).exists()
