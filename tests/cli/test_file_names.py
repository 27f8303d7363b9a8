import json
import os

import pytest

import enuf


def test_a_name_that_is_not_utf8_is_still_reported(cli, tmp_path):
    text, model = tmp_path / os.fsdecode(b"caf\xe9.txt"), tmp_path / "model.enuf"
    text.write_text("a b\n")
    enuf.train(text, output=model)
    row = json.loads(cli("score", model, text, "--per", "document", "--json").out)
    assert row["source"].endswith("caf\\udce9.txt")


def test_a_name_cannot_steer_the_terminal(cli, tmp_path):
    run = cli("counts", tmp_path / "a\x1b]0;title\x07\n.txt")
    assert run.err.endswith("a\\x1b]0;title\\x07 .txt: no such file or directory\n")


@pytest.mark.parametrize("spelt", [str, lambda path: path])
def test_an_output_in_a_list_of_inputs_is_refused(tmp_path, spelt):
    (text := tmp_path / "a.txt").write_text("a b\n")
    with pytest.raises(enuf.UsageError, match="also an input"):
        enuf.counts([spelt(text)], output=text)
    assert text.read_text() == "a b\n"


@pytest.mark.parametrize("name", ["a.counts", "a.txt"])
def test_count_files_in_a_folder_or_a_list_are_counts(tmp_path, name):
    text = ["a b c", "a c"]
    enuf.counts(text, output=tmp_path / name)
    for given in tmp_path, [tmp_path / name], [str(tmp_path / name)]:
        assert enuf.train(given).log10("a b") == pytest.approx(enuf.train(text).log10("a b"))


def test_a_sentence_is_not_taken_for_the_outputs_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for _ in range(2):
        assert enuf.counts(["a b", "."], output="a.counts").instances == 5
