import io
import json

import pytest

import enuf
from enuf.cli.console import write


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("a b c\na b d\nb c\na b c\n")
    enuf.train("a.txt", output="a.enuf")
    enuf.train(["x y", "x a y"], order=2, output="b.arpa")
    return tmp_path


def test_convert_goes_both_ways(cli):
    assert cli("convert", "a.enuf", "-o", "a.arpa.gz").status == 0
    assert cli("convert", "a.arpa.gz", "-o", "again.enuf", "--lower").status == 0
    expected = enuf.load("a.enuf").log10("a b z")
    assert enuf.load("again.enuf").log10("A B Z") == pytest.approx(expected, abs=1e-5)
    assert cli("convert", "a.enuf", "-o", "a.enuf").status == 2


def test_info_checks_the_sums(cli, folder):
    facts = json.loads(cli("info", "a.enuf", "--json").out)
    assert (facts["ngrams"], facts["normalised"]) == ([7, 7, 6], True)
    assert "kneser-ney" in cli("info", "a.enuf").out
    text = (folder / "b.arpa").read_text()
    (folder / "bad.arpa").write_text(text.replace("\tx a\n", "\tx <unk>\n"))
    out = cli("info", "bad.arpa").out
    assert "1 of 6 contexts do not" in out
    assert "after 'x'" in out


def test_mix_then_prune(cli):
    mixed = json.loads(
        cli("mix", "a.enuf", "b.arpa", "-o", "m.arpa", "--tune", "a.txt", "--json").out
    )
    assert mixed["weights"][0] > 0.9
    assert (
        "0.2500  b.arpa" in cli("mix", "a.enuf", "b.arpa", "-o", "m.enuf", "--weights", "3,1").out
    )
    assert "15 n-grams of" in cli("prune", "m.enuf", "-o", "p.enuf", "--size", 15).out
    assert "all " in cli("info", "p.enuf").out


def test_predict_and_generate(cli):
    whole = json.loads(cli("predict", "a.enuf", "a b", "--top", 0, "--json").out)
    assert whole[0]["value"] == "c"
    assert sum(row["probability"] for row in whole) == pytest.approx(1)
    assert cli("predict", "a.enuf", "a b", "--top", 1).out.startswith("c\t0.")
    assert cli("generate", "a.enuf", "--temperature", 0, "-n", 2).out == "a b c\na b c\n"
    expected = enuf.load("a.enuf").generate(5, seed=3)
    assert json.loads(cli("generate", "a.enuf", "--seed", 3, "-n", 5, "--json").out) == expected


def test_records_keep_their_fields(cli, folder):
    first = '{"id": 12345678901234567890, "text": "a b\\nc", "x": {"tokens": 1.10}} '
    (folder / "in.jsonl").write_text(f'{first}\n\n{{"text": null}}\n')
    out = cli("score", "a.enuf", "in.jsonl", "--per", "document").out
    assert out.startswith(first[:-2])
    rows = [json.loads(line) for line in out.splitlines()]
    assert rows[0]["log10"] == pytest.approx(enuf.load("a.enuf").score("a b\nc").log10)
    assert [(row["tokens"], row["perplexity"] is None) for row in rows] == [(5, False), (1, False)]
    (folder / "out.jsonl").write_text(out)
    again = json.loads(cli("score", "b.arpa", "out.jsonl", "--per", "document").out.splitlines()[0])
    assert (again["oov"], again["enuf_oov"]) == (0, 2)


def test_a_field_is_never_replaced(cli, folder):
    (folder / "in.jsonl").write_text('{"text": "a"}\n{"text": "b", "oov": 7}\n')
    command = "score", "a.enuf", "in.jsonl", "--per", "document"
    assert "in.jsonl, line 2: the record already has the field 'oov'" in cli(*command).err
    assert '"oov": 7,"lm_log10"' in cli(*command, "--prefix", "lm_").out


def test_select_prints_or_writes(cli, folder):
    (folder / "pool.txt").write_text("x y\na b c\ny x x\n")
    command = "select", "pool.txt", "--like", "a.enuf", "--max-perplexity", 3
    assert cli(*command).out == "a b c\n"
    assert json.loads(cli(*command, "--json").out)["text"] == "a b c"
    assert json.loads(cli(*command, "--json", "-o", "out.txt").out)["kept"] == 1
    assert (folder / "out.txt").read_text() == "a b c\n"


def test_a_classifier_is_used_where_it_can_be(cli, folder):
    (folder / "t.csv").write_text("word,label\n" + "x,yes\ny,no\n" * 5)
    assert cli("train", "t.csv", "--label", "label", "-o", "c.enuf").status == 0
    assert json.loads(cli("info", "c.enuf", "--json").out)["instances"] == 10
    assert cli("info", "c.enuf").status == cli("score", "c.enuf", "t.csv").status == 0
    assert cli("predict", "c.enuf", "t.csv").out.splitlines()[1].startswith("yes")
    assert cli("generate", "c.enuf").err == "enuf: c.enuf: not a model of text\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "not a model"), (b"mmap lm http", "the model is damaged: it is cut short")],
)
def test_what_is_no_model_is_named(cli, folder, content, cause):
    (folder / "lm.bin").write_bytes(content)
    assert cli("info", "lm.bin").err.startswith(f"enuf: lm.bin: {cause}")


def test_a_terminal_is_sent_no_control_characters(monkeypatch):
    class Terminal(io.BytesIO):
        def isatty(self):
            return True

    monkeypatch.setattr("sys.stdout", io.TextIOWrapper(screen := Terminal()))
    write(["\x1b[2J\x9bé\t\n".encode()])
    assert screen.getvalue().decode() == "\\u001b[2J\\u009bé\t\n"


def test_a_class_model_is_used_where_it_can_be(cli):
    model = enuf.train("a.txt", classes={"a": "X", "b": "X"}, output="k.enuf")
    assert json.loads(cli("info", "k.enuf", "--json").out)["order"] == 3
    whole = json.loads(cli("predict", "k.enuf", "a b", "--top", 0, "--json").out)
    assert sum(row["probability"] for row in whole) == pytest.approx(1, abs=1e-5)
    assert enuf.mix("k.enuf", model).log10("a b") == pytest.approx(model.log10("a b"))
    for command in ("convert", "k.enuf"), ("prune", "k.enuf"), ("mix", "k.enuf", "a.enuf"):
        assert "whose histories are words" in cli(*command, "-o", "out.arpa").err


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("top", [0, 2])
def test_a_huge_back_off_weight_does_not_overflow(tmp_path, top):
    (path := tmp_path / "forged.arpa").write_text(
        "\\data\\\nngram 1=3\nngram 2=1\n\\1-grams:\n-99 <s>\n-1 </s>\n-1 a 98\n"
        "\\2-grams:\n-1 a a\n\\end\\\n"
    )
    assert enuf.load(path).predict("a", top=top)[0].probability == pytest.approx(1e38)
