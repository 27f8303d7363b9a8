"""Reading text: tokenizers, sentences, documents, and files as people really bring them."""

import bz2
import glob
import gzip
import io
import json
import lzma
import os
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from xopen import xopen

import enuf
from enuf import DataError, UsageError
from enuf.data import decoding
from enuf.data.inputs import Reading, paths_or_texts
from enuf.data.text.corpus import read_corpus
from enuf.data.text.tokenizer import Tokenizer
from enuf.data.text.word_lists import read_vocabulary

CLEAN = "the cat sat\non a mat\n"
WANTED = [["the", "cat", "sat"], ["on", "a", "mat"]]


def spelt(corpus):
    words = [corpus.vocabulary[token] for token in corpus.tokens.tolist()]
    edges = [*corpus.sentence_starts.tolist(), len(words)]
    assert all(words[end - 1] == "</s>" for end in edges[1:])
    return [words[begin + 1 : end - 1] for begin, end in zip(edges, edges[1:], strict=False)]  # noqa: RUF007


def read(*inputs, tokenize="whitespace", lower=False, sentences="lines", **reading):
    return read_corpus(
        list(map(paths_or_texts, inputs)), Reading(Tokenizer(tokenize, lower, sentences), **reading)
    )


@pytest.fixture
def file(tmp_path):
    def write(content, name="text.txt"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        "\n\n" + CLEAN.replace("\n", "\n \t\n\n"),
        "  the\tcat   sat \non\va\fmat",
        "the\0cat sat\non a mat",
        "<s> the cat sat </s>\n<s> on a mat </s>\n<s> </s>\n",
    ],
)
def test_untidy_files_read_like_a_clean_one(file, content):
    corpus = read(file(content))
    assert spelt(corpus) == WANTED
    assert not corpus.notices


@pytest.mark.parametrize(
    ("name", "compress"),
    [("A b [1].TXT.GZ", gzip.compress), ("a.bz2", bz2.compress), ("a.xz", lzma.compress)],
)
def test_compressed_files_and_odd_names(file, name, compress):
    assert spelt(read(file(compress(CLEAN.encode()), name))) == WANTED


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst"])
def test_a_cut_or_garbled_archive_is_refused(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    with xopen(path, "w", threads=0) as out:
        out.write(" ".join(map(str, range(5000))))
    assert len(spelt(read(path))[0]) == 5000
    whole = path.read_bytes()
    for broken in (whole[: len(whole) // 2], whole[:12] + b"\xff" * 99 + whole[111:]):
        path.write_bytes(broken)
        with pytest.raises(DataError, match=rf"a\.{suffix}"):
            read(path)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_standard_input(monkeypatch, pack):
    stream = io.BufferedReader(io.BytesIO(pack(CLEAN.encode())))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stream))
    assert spelt(read("-")) == WANTED


def test_a_folder_gives_its_text_files_as_documents(file, tmp_path):
    file("on a mat", "sub/b.txt")
    file("the cat sat", "a.md")
    file("secret", ".hidden")
    file("secret", ".git/config")
    file("", "empty.txt")
    file(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "cover.png")
    file("file,year\na.md,1900\n", "metadata.csv")
    file('{\n "files": 2\n}', "manifest.json")
    corpus = read(tmp_path)
    assert spelt(corpus) == WANTED
    assert corpus.documents.tolist() == [0, 5, 10]
    assert "left out 3" in corpus.notices[0]


def test_marks_inside_a_line_are_unknown_words():
    corpus = read(["a <s> b </s> c <unk> </s>"])
    assert spelt(corpus) == [["a", "<unk>", "b", "<unk>", "c", "<unk>"]]
    assert "2 times" in corpus.notices[0]


def test_unicode_is_kept_as_it_is():
    tokens = ["e\u0301", "é", "a\u00a0b", "\u2028", "\x85", "\x1c", "日本語", "🙂", "\U0010ffff"]
    assert spelt(read([" ".join(tokens)])) == [tokens]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Don't, 'tis well-known.", "Don't , ' tis well - known ."),
        ("l’été\u00a0à 5€", "l’été à 5 €"),
        ("हिन्दी भाषा।", "हिन्दी भाषा ।"),
        ("日本のカメラ。", "日 本 の カメラ 。"),
        ("d'Ω'", "d'Ω '"),
    ],
)
def test_words(text, tokens):
    assert spelt(read([text], tokenize="words")) == [tokens.split(" ")]


@given(st.text("ab1 .,'éЖ\t", min_size=1).filter(str.strip))
def test_words_match_a_regular_expression(text):
    wanted = re.findall(r"\w+(?:'\w+)*|\S", text)
    assert spelt(read([text], tokenize="words")) == [wanted]


def test_chars_keep_one_space_between_words():
    assert spelt(read([" aé \t 🙂 \nb"], tokenize="chars")) == [["a", "é", " ", "🙂"], ["b"]]
    assert spelt(read(["a\nb"], tokenize="chars", sentences="none")) == [["a", " ", "b"]]


def test_lower_case_is_pythons():
    text = "ÉCOLE ΟΔΟΣ İz The the"
    assert spelt(read([text], lower=True)) == [text.lower().split()]


def test_sentences_are_found_across_lines():
    text = 'Mr. J. Smith came,\ne.g. at 3.5. "Why?" he said. "Go!" She went\n\nTitle\n\n好。走'
    found = [" ".join(words) for words in spelt(read([text], sentences="split"))]
    assert found == [
        "Mr. J. Smith came, e.g. at 3.5.", '"Why?" he said.', '"Go!"', "She went", "Title",
        "好。", "走",
    ]  # fmt: skip


def test_with_no_sentences_a_document_is_one(file):
    assert spelt(read(file(CLEAN), sentences="none")) == [WANTED[0] + WANTED[1]]


@given(
    st.lists(st.sampled_from([*"aB.é🙂'\n\r  ", "\r\n", "<s>", "</s>", "Mr. ", '."']), max_size=60),
    st.sampled_from(["whitespace", "words", "chars"]),
    st.sampled_from(["lines", "split", "none"]),
    st.integers(1, 9),
)
def test_the_size_of_a_block_changes_nothing(tmp_path_factory, pieces, tokenize, sentences, size):
    text, path = "x " + "".join(pieces), tmp_path_factory.mktemp("blocks") / "text.txt"
    path.write_bytes(text.encode())
    wanted = spelt(read([text], tokenize=tokenize, sentences=sentences))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(decoding, "CHUNK_BYTES", size)
        assert spelt(read(path, tokenize=tokenize, sentences=sentences)) == wanted


def test_a_corpus_on_one_line_and_a_huge_token(file):
    corpus = read(file("ab cd " * 500_000 + "x" * 2**20))
    assert len(corpus.tokens) == 1_000_003
    assert corpus.vocabulary[int(corpus.tokens[-2])] == "x" * 2**20


def test_a_token_past_the_limit_is_refused(file):
    with pytest.raises(DataError, match=r"text\.txt, character 3: a token is longer"):
        read(file("a " + "x" * (decoding.MAX_TOKEN + 1)))


def test_another_encoding_must_be_named(file):
    path = file("one\ntwo\ncafé\n".encode("latin-1"))
    with pytest.raises(DataError, match=r"text\.txt, line 3: not utf-8.*--encoding"):
        read(path)
    assert spelt(read(path, encoding="latin-1"))[2] == ["café"]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-32"])
def test_wide_encodings_are_never_misread(file, encoding):
    path = file(CLEAN.encode(encoding))
    with pytest.raises(DataError, match="--encoding"):
        read(path)
    assert spelt(read(path, encoding=encoding)) == WANTED


def test_jsonl_records_are_documents(file):
    records = [{"id": 1, "text": CLEAN}, {"text": None}, {"Text": "x"}]
    corpus = read(file("\n\n".join(map(json.dumps, records)), "a.jsonl"))
    assert spelt(corpus) == [*WANTED, ["x"]]
    assert corpus.documents.tolist() == [0, 10, 13]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{", "not a JSON"),
        ("[1]", "not a JSON object"),
        ('{"body": ""}', "body"),
        ('{"text": 1}', "not text"),
    ],
)
def test_a_bad_record_is_named(file, line, cause):
    with pytest.raises(DataError, match=rf"a\.jsonl, line 2: .*{cause}"):
        read(file('{"text": "a"}\n' + line, "a.jsonl"))


def test_a_column_of_a_table_is_text(file, tmp_path):
    import pandas as pd

    assert spelt(read(file(f'id;Text\n1;"{CLEAN}"\n', "a.csv"))) == WANTED
    pd.DataFrame({"body": ["the cat sat", None, "on a mat"]}).to_parquet(tmp_path / "a.parquet")
    assert spelt(read(tmp_path / "a.parquet", field="body")) == WANTED
    with pytest.raises(DataError, match=r"body.*--field"):
        read(tmp_path / "a.parquet")


def test_annotated_corpora_give_words_or_tags(file):
    tagged = file("The/D cat/N sat/V\n\non/P a/D mat/N\n")
    assert spelt(read(tagged, format="tagged", lower=True)) == WANTED
    assert spelt(read(tagged, format="tagged", field="tag"))[1] == ["P", "D", "N"]
    row = "{}\t{}" + "\t_" * 8 + "\n"
    text = (
        "# newdoc\n"
        + row.format(1, "New York")
        + row.format(2, "b")
        + "\n# newdoc\n"
        + row.format(1, "c")
    )
    corpus = read(file(text, "a.conllu"))
    assert spelt(corpus) == [["New York", "b"], ["c"]]
    assert corpus.documents.tolist() == [0, 4, 7]


def test_iterables(file):
    path = file(CLEAN)
    for given_ in (
        [CLEAN],
        iter(CLEAN.splitlines()),
        WANTED,
        [path],
        [str(path)],
        io.StringIO(CLEAN),
    ):
        assert spelt(read(given_)) == WANTED
    assert spelt(read([["a b", "", "\n"], [7, np.int64(7)]])) == [["a b", "\n"], ["7", "7"]]


@pytest.mark.parametrize(
    "given_",
    [
        [1],
        ["a", ["b"]],
        [["b"], "a"],
        [None],
        [b"a"],
        [[None]],
        [[["a"]]],
        ["\ud800"],
        [["\ud800"]],
    ],
)
def test_items_that_are_not_text_are_refused(given_):
    with pytest.raises(DataError):
        read(given_)


@pytest.mark.parametrize("given_", [3, b"a", {"text": ["a"]}])
def test_inputs_that_are_not_text_are_refused(given_):
    with pytest.raises(UsageError):
        read(given_)


def test_an_exhausted_iterator_is_no_data():
    lines = iter(["a b"])
    read(lines)
    with pytest.raises(DataError, match="no data"):
        read(lines)


def test_ids_do_not_depend_on_the_order_of_the_text():
    lines = [f"word{i} w{i % 7}" for i in range(300)]
    assert list(read(lines).vocabulary) == list(read(lines[::-1]).vocabulary)


@pytest.mark.parametrize("content", ["a\nb\n", "a b", "a 12\nb 3\n", "\ufeffa\r\n\r\nb\r\n<s>\r\n"])
def test_vocabulary_files(file, content):
    assert sorted(read_vocabulary(file(content), Reading())[3:]) == ["a", "b"]


def test_rare_words_become_unknown():
    corpus = read(["a a a b b c"])
    assert spelt(corpus.without_rare_words(min_count=2)) == [[*"aaabb", "<unk>"]]
    assert spelt(corpus.without_rare_words(max_vocab=1)) == [[*"aaa", *["<unk>"] * 3]]


@given(
    st.lists(st.lists(st.integers(1, 40), min_size=1, max_size=4), min_size=1, max_size=4),
    st.integers(1, 20),
)
def test_cutting_keeps_every_word_in_order(documents, most):
    corpus = read(["\n".join(" ".join(map(str, range(n))) for n in d) for d in documents])
    cut = corpus.cut(most)
    assert [w for s in spelt(cut) for w in s] == [w for s in spelt(corpus) for w in s]
    assert np.isin(cut.documents[:-1], cut.sentence_starts).all()
    assert np.diff(cut.documents).max() <= 3 * max(most, 3) + 2
    last = len(cut.documents) - 2
    assert spelt(cut.take(np.array([last, 0])))[-1] in spelt(cut)


def test_a_missing_file_is_named():
    with pytest.raises(DataError, match=r"absent\.txt: no such file"):
        read(Path("absent.txt"))


@pytest.mark.parametrize("size", [1, 2, 5, 1 << 20])
def test_joined_files_and_strings_lose_their_byte_order_marks(file, monkeypatch, size):
    monkeypatch.setattr(decoding, "CHUNK_BYTES", size)
    lines = [f"\ufeff{line}\r\n" for line in CLEAN.splitlines()]
    records = "".join(f"\ufeff{json.dumps({'text': line})}\n" for line in lines)
    for source in file("".join(lines)), file(records, "a.jsonl"), lines, ["".join(lines)]:
        assert spelt(read(source)) == WANTED
    assert spelt(read(file("a\ufeffb \ufeff"))) == [["a\ufeffb", "\ufeff"]]


def test_linked_folders_are_read_once_and_pipes_are_not(file, tmp_path):
    folder = file("the cat sat", "texts/a.txt").parent
    for name in "b", "c":
        (folder / name).symlink_to(file("on a mat", "elsewhere/b.txt").parent)
    (folder / "itself").symlink_to(folder)
    (folder / "above").symlink_to(tmp_path)
    os.mkfifo(folder / "pipe")
    assert spelt(read(folder)) == WANTED


def test_a_model_or_counts_saved_in_the_folder_is_not_text(file):
    folder = file(CLEAN, "texts/a.txt").parent
    model = file("\\data\\\nngram 1=3\n", "texts/model.arpa")
    file("the\t1\n", "texts/a.counts")
    corpus = read(folder)
    assert (spelt(corpus), "left out 2" in corpus.notices[0]) == (WANTED, True)
    with pytest.raises(DataError, match="a model or counts, not text"):
        read(model)


def test_a_list_of_names_is_never_trained_on_as_text(file):
    path = file(CLEAN, "texts/a.txt")
    assert spelt(read([str(path.parent)])) == WANTED
    with pytest.raises(DataError, match=r"misspelt\.txt: no such file"):
        read([str(path), "misspelt.txt"])
    assert spelt(read([".", "..", "/"])) == [["."], [".."], ["/"]]


def test_piped_counts_are_not_taken_for_text(monkeypatch):
    counts = io.BufferedReader(io.BytesIO(b"<s>\t1\n</s>\t1\na\t1\n"))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(counts))
    with pytest.raises(DataError, match="standard input: n-gram counts, not text"):
        read("-")


def test_one_rule_says_which_strings_are_paths(file, tmp_path, monkeypatch):
    file(CLEAN, "notes/my text.txt")
    monkeypatch.chdir(tmp_path)
    for names in (glob.iglob("notes/*"), {"notes/my text.txt"}):  # noqa: PTH207
        assert spelt(read(names)) == WANTED
    for names in (["trian.txt"], ["b.txt", "my text.txt"]):
        with pytest.raises(DataError, match="no such file"):
            read(names)
    with pytest.raises(UsageError, match="could be text or a file"):
        read(["notes"])
    assert spelt(read(["notes", "see a.txt"])) == [["notes"], ["see", "a.txt"]]
    assert spelt(read(["a.txt\n"])) == [["a.txt"]]
    with pytest.raises(UsageError, match="could be text or a file"):
        enuf.train([CLEAN]).score("tset.txt")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("rows.tab", "id\ttext\n1\ta b\n2\tc\n"),
        ("rows.json", '[\n {"id": 1, "text": "a b"},\n {"id": 2,\n "text": "c"}]'),
    ],
)
def test_text_and_tables_agree_on_a_files_format(file, name, content):
    path = file(content, name)
    assert spelt(read(path)) == [["a", "b"], ["c"]]
    assert enuf.read_table(path).texts("text") == ["a b", "c"]
