import csv
import gzip
import io
import json
from pathlib import Path

import pytest

from tests import reference


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("text.txt").write_text("\n".join(reference.zipf_lines(4)))
    Path("empty.txt").write_text(" \n")
    Path("binary.txt").write_bytes(bytes(range(256)))
    Path("zeros").write_bytes(bytes(100))
    Path("latin.txt").write_bytes("café".encode("latin-1"))
    Path("nothing").mkdir()


def test_train_then_score(cli):
    trained = json.loads(cli("train", "text.txt", "-o", "m.enuf", "--lower", "--json").out)
    score = json.loads(cli("score", "m.enuf", "text.txt", "--json").out)
    assert score["tokens"] == trained["instances"]
    assert score["perplexity"] == pytest.approx(10 ** (-score["log10"] / score["tokens"]))
    assert (score["oov"], score["perplexity_known"]) == (0, score["perplexity"])
    assert f"{score['perplexity']:.4f}" in cli("score", "m.enuf", "text.txt").out


def test_compressed_arpa(cli):
    cli("train", "text.txt", "-o", "m.arpa")
    cli("train", "text.txt", "-o", "m.arpa.gz")
    assert gzip.decompress(Path("m.arpa.gz").read_bytes()) == Path("m.arpa").read_bytes()


def test_rows_are_valid_json_and_tsv_that_stays_text(cli):
    cli("train", "text.txt", "-o", "m.enuf")
    Path("odd.txt").write_text('w1 "q\\ =SUM(A1) - \x1b[31m é')
    rows = cli("score", "m.enuf", "odd.txt", "--per", "token", "--json").out.splitlines()
    tokens = [json.loads(row)["token"] for row in rows]
    assert tokens == ["w1", '"q\\', "=SUM(A1)", "-", "\x1b[31m", "é", "</s>"]
    table = cli("score", "m.enuf", "odd.txt", "--per", "token").out
    cells = [row["token"] for row in csv.DictReader(io.StringIO(table), delimiter="\t")]
    assert cells[:4] == ["w1", '"q\\', "'=SUM(A1)", "-"]


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        ("absent.txt", 1, "absent.txt: no such file"),
        ("empty.txt", 1, "empty.txt: no data"),
        ("nothing", 1, "nothing: the folder holds no files"),
        ("binary.txt", 1, "binary.txt, line"),
        ("zeros", 1, "zeros, line 1: binary"),
        ("latin.txt", 1, "--encoding"),
        ("text.txt --encoding klingon", 2, "klingon"),
        ("text.txt --encoding rot13", 2, "rot13"),
        ("text.txt --order 0", 2, "order"),
        ("text.txt --order 65", 2, "from 1 to 64"),
        ("text.txt --order three", 2, "--order"),
        ("text.txt --prune 1,0", 2, "prune"),
        ("text.txt --prune 0,0,0,1", 2, "prune"),
        ("text.txt --prune -1", 2, "prune"),
        ("text.txt --estimator magic", 2, "kneser-ney"),
        ("text.txt --tokenize bytes", 2, "whitespace"),
        ("text.txt --threads 0", 2, "threads"),
        ("text.txt --vocab-size 0", 2, "vocab"),
        ("text.txt --vocab absent", 1, "absent"),
        ("text.txt --format pdf", 2, "format"),
        ("text.txt --colour", 2, "--colour"),
        ("text.txt m.enuf", 2, "also an input"),
        (".", 2, "also an input"),
    ],
)
def test_bad_input_gets_one_line_and_spares_the_output(cli, arguments, status, said):
    Path("m.enuf").write_text("the old model")
    before = set(Path().iterdir())
    result = cli("train", *arguments.split(), "-o", "m.enuf")
    assert (result.status, result.out, result.err.count("\n")) == (status, "", 1)
    assert said in result.err
    assert Path("m.enuf").read_text() == "the old model"
    assert set(Path().iterdir()) == before


@pytest.mark.parametrize(
    ("output", "said"), [("no/m.enuf", "cannot write"), ("m.bin", ".enuf"), ("m.enuf.gz", ".enuf")]
)
def test_a_bad_output_is_refused_before_the_input_is_read(cli, output, said):
    assert said in cli("train", "absent.txt", "-o", output).err
