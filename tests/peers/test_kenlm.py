import shutil
import subprocess

import numpy as np
import pytest

import enuf


@pytest.fixture(scope="module")
def austen(shared):
    def lines(name):
        return list(filter(str.strip, (shared / "austen" / name).read_text().splitlines()))

    return lines("austen.txt"), lines("ja-pers-clean.txt")


def kenlm_rows(model, lines):
    return np.array([row for line in lines for row in model.full_scores(line)]).T


@pytest.mark.parametrize(("order", "prune"), [(2, ()), (5, ()), (3, (0, 1, 1))])
def test_kenlm_reads_our_arpa_and_agrees_on_every_token(peer, austen, tmp_path, order, prune):
    model = enuf.train(austen[0], order=order, prune=prune, output=tmp_path / "model.arpa")
    log10, matched, oov = kenlm_rows(peer("kenlm").Model(str(tmp_path / "model.arpa")), austen[1])
    rows = model.score(austen[1], per="token").rows
    np.testing.assert_allclose(rows["log10"], log10, atol=3e-6)
    np.testing.assert_array_equal(rows["order"], matched)
    np.testing.assert_array_equal(rows["oov"], oov)


def test_lmplz_trains_the_same_model(peer, need, austen, tmp_path):
    command = [
        need(shutil.which("lmplz"), "lmplz"),
        "-o",
        "4",
        "-S",
        "200M",
        "--vocab_pad",
        "50000",
    ]
    with (tmp_path / "model.arpa").open("w") as arpa:
        subprocess.run(
            command, input="\n".join(austen[0]) + "\n", stdout=arpa, text=True, check=True
        )
    log10 = kenlm_rows(peer("kenlm").Model(str(tmp_path / "model.arpa")), austen[1])[0]
    ours = enuf.train(austen[0], order=4, vocab_size=50_000).score(austen[1], per="token")
    np.testing.assert_allclose(ours.rows["log10"], log10, atol=1e-5)


def test_arpa_remembers_its_tokenizer_in_a_way_that_kenlm_accepts(peer, tmp_path):
    path = tmp_path / "model.arpa"
    model = enuf.train(
        ["Go on. Stop, now."], tokenize="words", lower=True, sentences="split", output=path
    )
    assert enuf.load(path).tokenizer == model.tokenizer
    assert peer("kenlm").Model(str(path)).score("stop , now .") == pytest.approx(
        model.log10("Stop, now."), abs=1e-5
    )
