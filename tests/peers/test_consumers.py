"""Real consumers accept the ARPA files that we train, mix and prune."""

import subprocess
import sys

import pytest

import enuf
from benchmarks.toolkit import brown_lines, hidden_austen


@pytest.fixture(scope="module")
def texts(shared):
    austen = list(filter(str.strip, (shared / "austen/austen.txt").read_text().splitlines()))
    return split(austen), split(brown_lines(shared))


def split(lines):
    return {"train": lines[:8000], "tune": lines[9000:9300], "test": lines[10_000:10_300]}


@pytest.fixture(scope="module")
def models(texts):
    austen, brown = enuf.train(texts[0]["train"], order=4), enuf.train(texts[1]["train"])
    mixed = enuf.mix(austen, brown, tune=texts[0]["tune"] + texts[1]["tune"]).merged()
    return {"austen": austen, "brown": brown, "mixed": mixed, "pruned": mixed.prune(size=60_000)}


@pytest.mark.parametrize("name", ["austen", "mixed", "pruned"])
def test_kenlm_scores_as_we_do(name, models, texts, peer, tmp_path):
    models[name].save(path := tmp_path / "model.arpa")
    theirs = peer("kenlm").Model(str(path))
    for line in texts[0]["test"] + texts[1]["test"]:
        assert theirs.score(line) == pytest.approx(models[name].log10(line), abs=1e-3)
    assert enuf.load(path).info().normalised


def test_kaldi_compiles_them(texts, peer, tmp_path):
    peer("kaldilm")
    austen, brown = enuf.train(texts[0]["tune"], order=4), enuf.train(texts[1]["tune"])
    mixed = enuf.mix(austen, brown).merged()
    for model in austen, mixed, mixed.prune(size=6000):
        model.save(path := tmp_path / "model.arpa")
        command = [sys.executable, "-m", "kaldilm", "--max-order=4", path]  # it aborts on errors
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        assert "skipped" not in done.stderr
        assert done.stdout.count("\n") >= sum(model.sizes) - 2


def test_a_tuned_mixture_beats_both_models(models, texts):
    test = texts[0]["test"] + texts[1]["test"]
    perplexity = {name: model.score(test).perplexity for name, model in models.items()}
    assert perplexity["mixed"] < 0.9 * min(perplexity["austen"], perplexity["brown"])


def test_select_finds_austen_among_brown(shared):
    pool, hidden = hidden_austen(shared)
    found = enuf.select(pool, like=shared / "austen/austen.txt", keep=len(hidden)).texts
    assert len(set(found) & set(hidden)) > 0.5 * len(hidden)
