"""Ids, labels, counts and markup never become words, and no text is left out."""

import json
import math
import random
import zipfile

import pytest

import enuf

_random = random.Random(0)
WORDS = [f"w{rank}" for rank in range(60)]
LINES = [" ".join(_random.choices(WORDS, k=_random.randint(4, 12))) for _ in range(400)]


def lines_of(pattern):
    return "".join(pattern.format(n=n, text=text) + "\n" for n, text in enumerate(LINES[:20]))


def words_of(model):
    return set(model.vocabulary[3:])


LAYOUTS = {
    "page.html": ('<p class="x">the cat sat</p>', "HTML"),
    "saved.txt": ("<!DOCTYPE html>\n<html><p>the cat</p></html>", "HTML"),
    "letter.txt": (r"{\rtf1\ansi the cat sat\par}", "RTF"),
    "dump.xml": ('<?xml version="1.0"?>\n<doc>the cat</doc>', "XML"),
    "film.srt": ("1\n00:00:01,000 --> 00:00:02,000\nthe cat\n", "subtitles"),
    "export.txt": ("id\ttext\tlabel\n" + lines_of("{n}\t{text}\tpos"), "--format tsv"),
    "export.dat": ('"id","Text"\n' + lines_of("{n},{text}"), "--format csv"),
    "leipzig.txt": (lines_of("{n}\t{text}"), "--format tsv"),
    "rated.txt": (lines_of("{text}\t1"), "--format tsv"),
    "reviews.train": (lines_of("__label__a {text}"), "fastText"),
    "text": (lines_of("1272-128104-{n:04} {text}"), "starts with an id"),
    "uniq.txt": (lines_of("{n:7} {text}"), "starts with a count"),
    "kaldi": (lines_of("utt{n:05} {text}"), "starts with an id"),
    "bigrams.txt": (lines_of("w{n} cat 2"), "--format counts"),
    "ner.txt": (lines_of("w{n} NN B-ORG\nsaid VBD O\n"), "--format columns"),
    "ud.txt": ("# sent_id = 1\n1\tcat" + "\t_" * 8 + "\n\n", "--format conllu"),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_other_layouts_are_named_until_the_format_is_given(tmp_path, name):
    content, cause = LAYOUTS[name]
    (path := tmp_path / name).write_text(content)
    with pytest.raises(enuf.DataError, match=cause):
        enuf.train(path)
    with pytest.raises(enuf.DataError, match=cause):
        enuf.select(path, like=LINES)
    assert words_of(enuf.train(path, format="text")) == set(content.split())


@pytest.mark.parametrize(
    "content",
    [
        "text, like speech, is data\nand so, in a way, is this\n",
        lines_of("\t{text}"),
        lines_of("{text}").replace(" ", "\t"),
        lines_of("{n}. {text}"),
        lines_of("room number 1{n}"),
        lines_of("2024-01-05 {text}"),
    ],
)
def test_prose_is_not_taken_for_them(tmp_path, content):
    (path := tmp_path / "a.txt").write_text(content)
    assert words_of(enuf.train(path)) == set(content.split())


def test_a_table_gives_only_its_text(tmp_path):
    (path := tmp_path / "text.tab").write_text("id\ttext\tlabel\n1\tthe cat\tpos\n2\ta cat\tneg\n")
    assert words_of(enuf.train(path)) == {"the", "a", "cat"}


def test_pdf_and_word_files_are_named(tmp_path):
    (tmp_path / "a.pdf").write_bytes(b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n")
    with zipfile.ZipFile(tmp_path / "a.docx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", "<w:t>the cat</w:t>" * 50)
    for name, kind in ("a.pdf", "PDF"), ("a.docx", "Word"):
        with pytest.raises(enuf.DataError, match=f"a {kind} document"):
            enuf.train(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("b.md", "the dog\n".encode("utf-16"), "--encoding utf-16"),
        ("b.log", "the dog\n".encode("utf-16"), "--encoding utf-16"),
        ("b.md", "the dog ran far away\n".encode("utf-16-le"), "--encoding"),
        ("b.html", b"<p>the dog</p>", "HTML"),
    ],
)
def test_no_text_is_left_out_of_a_folder(tmp_path, name, content, cause):
    (tmp_path / "a.md").write_text("the cat\n")
    (tmp_path / name).write_bytes(content)
    with pytest.raises(enuf.DataError, match=f"{name}.*{cause}"):
        enuf.train(tmp_path)


def test_a_folder_that_is_mostly_pdf_is_refused(tmp_path):
    (tmp_path / "a.md").write_text(lines_of("{text}"))
    (tmp_path / "b.pdf").write_bytes(pdf := b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n")
    assert "b.pdf: a PDF document" in enuf.train(tmp_path).notices[0]
    (tmp_path / "c.pdf").write_bytes(pdf)
    with pytest.raises(enuf.DataError, match="a PDF document"):
        enuf.train(tmp_path)


@pytest.mark.parametrize("orders", [[3], [1, 2, 3]])
def test_counts_need_no_sentence_marks(tmp_path, orders):
    words = " ".join(LINES[:9]).split()
    ngrams = {" ".join(words[at : at + n]) for n in orders for at in range(len(words) - n + 1)}
    (path := tmp_path / "ngrams.txt").write_text("".join(f"{it}\t2\n" for it in sorted(ngrams)))
    assert enuf.train(path).score(LINES) == enuf.train(path, format="counts").score(LINES)


@pytest.mark.parametrize("tokenize", ["whitespace", "words", "chars"])
@pytest.mark.parametrize("pattern", ["<s>{text}</s>", "<s> {text} </s>", "{text}</s> "])
def test_marks_around_a_line_are_marks(tmp_path, tokenize, pattern):
    (path := tmp_path / "a.txt").write_text(lines_of(pattern).rstrip("\n"))
    model, plain = enuf.train(path, tokenize=tokenize), enuf.train(LINES[:20], tokenize=tokenize)
    assert model.score(path).log10 == pytest.approx(plain.score(LINES[:20]).log10)
    assert model.log10(pattern.format(text=LINES[0])) == pytest.approx(plain.log10(LINES[0]))


@pytest.mark.parametrize(
    ("line", "flag"),
    [
        ("今天天气很好，我们去公园散步。", "words"),
        ("床前明月光", "words"),
        ("私は Python で データを分析しています。", "words"),
        ("วันนี้อากาศดีมากเราไปเดินเล่น ที่สวนสาธารณะกันเถอะ", "chars"),
    ],
)
@pytest.mark.parametrize("verb", [enuf.train, enuf.forecast, enuf.counts])
def test_text_with_no_spaces_needs_a_tokenizer(verb, line, flag):
    with pytest.raises(enuf.UsageError, match=f"--tokenize {flag}"):
        verb([line] * 50)
    assert words_of(enuf.train([line] * 50, tokenize="whitespace")) == set(line.split())


@pytest.mark.parametrize(
    "line", ["今天 天气 很 好 ， 我们 去 公园 散步 。", "오늘은 날씨가 좋습니다", "วันนี้ อากาศ ดี มาก"]
)
def test_text_that_is_cut_into_words_does_not(line):
    assert words_of(enuf.train([line] * 50)) == set(line.split())


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".parquet"])
def test_a_forecast_of_labelled_texts_names_the_label(tmp_path, peer, suffix):
    table = peer("pandas").DataFrame({"id": range(400), "text": LINES, "mood": ["a", "b"] * 200})

    def verdict(table):
        path = tmp_path / f"rows{suffix}"
        if suffix == ".jsonl":
            table.to_json(path, orient="records", lines=True)
        else:
            getattr(table, f"to_{suffix[1:]}")(path, index=False)
        return " ".join(enuf.forecast(path).verdict)

    assert "--label mood" in verdict(table)
    assert "--label" not in verdict(table[["id", "text"]])


def test_refusals_name_the_way_out(tmp_path, cli):
    (path := tmp_path / "train.csv").write_text(lines_of("{text}"))
    assert "--format text" in cli("train", path, "-o", tmp_path / "m.arpa").err
    spaced = cli("train", path, "--prune", 0, 0, 1, "-o", tmp_path / "m.arpa")
    assert (spaced.status, "--prune 0,0,1" in spaced.err) == (2, True)


@pytest.mark.parametrize("as_array", [False, True])
def test_records_as_python_writes_them(tmp_path, cli, as_array):
    records = [
        {"text": "the cat", "score": math.nan, "title": "cut \ud83d", "id": 2**64 + 1},
        {"text": math.nan, "score": math.inf},
    ]
    written = json.dumps(records) if as_array else "\n".join(map(json.dumps, records))
    (path := tmp_path / "a.json").write_text(written)
    assert words_of(enuf.train(path, output=tmp_path / "m.enuf")) == {"the", "cat"}
    scored = cli("score", tmp_path / "m.enuf", path, "--per", "document").out.splitlines()
    assert [json.loads(line)["tokens"] for line in scored] == [3, 1]
    assert json.loads(scored[0])["id"] == 2**64 + 1


def test_a_folder_as_spark_writes_it(tmp_path, peer):
    arrow, parquet = peer("pyarrow"), peer("pyarrow.parquet")
    table = arrow.table({"meta": [{"body": line, "n": 1} for line in LINES]})
    for folder in "label=x", "_temporary/0":
        (tmp_path / folder).mkdir(parents=True)
        parquet.write_table(table, tmp_path / folder / "part-0.parquet")
    (tmp_path / "_SUCCESS").touch()
    model = enuf.train(tmp_path, field="meta.body")
    assert model.score(tmp_path, field="meta.body") == enuf.train(LINES).score(LINES)
