"""Programs that were written for KenLM or SRILM, run on enuf."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import enuf
from tests import reference

TRAIN, OTHER = reference.zipf_lines(1, lines=400), reference.zipf_lines(2, lines=100)
INSTALL = "import enuf.kenlm; enuf.kenlm.install()\n"
RUN_TESTS = """
import sys, pytest, kenlm
print(kenlm.__name__)
sys.exit(pytest.main(["-q", "-p", "no:cacheprovider", "--hypothesis-seed=0", *sys.argv[1:]]))
"""
# datatrove finds the files in its cache, so it fetches nothing.
DATATROVE = """
import os, sys
from pathlib import Path
from fsspec.core import strip_protocol
from huggingface_hub import cached_assets_path, hf_hub_url
from datatrove.utils.perplexity import MODEL_REPO, KenlmModel
for name in "en.arpa.bin", "en.sp.model":
    url = strip_protocol(hf_hub_url(MODEL_REPO, f"wikipedia/{name}"))
    cached = cached_assets_path("datatrove") / url.replace("/", "_")
    cached.write_bytes(Path(name).read_bytes())
    Path(f"{cached}.completed").touch()
model = KenlmModel.from_pretrained("wikipedia", "en")
print(type(model.model).__module__, *map(model.get_perplexity, sys.argv[1:]))
"""


def python(code, *arguments, folder):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    env = os.environ | {"HF_HUB_OFFLINE": "1", "HF_ASSETS_CACHE": str(folder / "assets")}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, (done.stdout + done.stderr)[-3000:]
    return done.stdout


def test_pyctcdecodes_own_tests_pass(peer, tmp_path):
    tests = Path(peer("pyctcdecode").__file__).parent / "tests"
    files = tests / "test_decoder.py", tests / "test_language_model.py"
    printed = python(INSTALL + RUN_TESTS, *files, folder=tmp_path)
    assert printed.startswith("enuf.kenlm") and " passed" in printed


def test_datatroves_perplexities_do_not_change(peer, program, tmp_path):
    peer("datatrove"), peer("kenlm")
    lines = [line.translate(str.maketrans("0123456789", "aeioustnrl")) for line in TRAIN]
    with (tmp_path / "en.sp.model").open("wb") as file:
        peer("sentencepiece").SentencePieceTrainer.train(
            sentence_iterator=iter(lines), model_writer=file, vocab_size=30, minloglevel=2
        )
    enuf.train(lines, tokenize=tmp_path / "en.sp.model", order=5, output=tmp_path / "en.arpa")
    program("build_binary", tmp_path / "en.arpa", tmp_path / "en.arpa.bin")
    documents = "\n".join(lines[:9]), "Wé, 12 WA… 東京", ""
    ours, theirs = (
        python(start + DATATROVE, *documents, folder=tmp_path) for start in (INSTALL, "")
    )
    assert ours == f"enuf.{theirs}" and len(set(ours.split())) == 4


def test_vosks_train_mix_and_prune_give_a_file_that_kaldi_compiles(
    peer, cli, tmp_path, monkeypatch
):
    peer("kaldilm")
    monkeypatch.chdir(tmp_path)
    Path("base.txt").write_text("\n".join([*TRAIN, "w1 [unk] w2"]))
    Path("extra.txt").write_text("\n".join([*OTHER, "w1 new"]))
    for command in (
        "train base.txt --order 4 --unk [unk] -o en-230k-0.5.lm.gz",
        "train extra.txt --estimator witten-bell --order 4 -o extra.lm.gz",
        "mix en-230k-0.5.lm.gz extra.lm.gz --weights 0.95,0.05 --unk [unk] -o en-mix.lm.gz",
        "prune en-mix.lm.gz --threshold 3e-5 -o en-mixp.lm.gz",
        "convert en-mixp.lm.gz --order 3 -o small.lm",
    ):
        assert cli(*command.split()).status == 0
    words = sorted({*" ".join(TRAIN + OTHER).split(), "new", "[unk]", "<s>", "</s>", "#0"})
    Path("words.txt").write_text("".join(f"{it} {n}\n" for n, it in enumerate(["<eps>", *words])))
    options = ["--read-symbol-table=words.txt", "--disambig-symbol=#0", "--max-order=3"]
    command = [sys.executable, "-m", "kaldilm", *options, "small.lm"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    model = enuf.load("small.lm")
    assert "skipped" not in done.stderr and done.stdout.count("\n") >= sum(model.sizes) - 3
    assert model.order == 3 and model.info().worst_sum == pytest.approx(1, abs=1e-3)
