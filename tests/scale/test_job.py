"""Deciding to spill, and what is left behind when things go wrong."""

import errno
import os
import shutil
import signal
import subprocess
import sys
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

import enuf
from enuf.scale import budget as memory
from enuf.scale import job, spilling, workers
from enuf.scale.scratch import Scratch

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")


def stages_of(*inputs, **options):
    stages = set()
    enuf.train(*inputs, progress=lambda stage, _: stages.add(stage), **options)
    return stages


def interrupt_at(wanted):
    def progress(stage, _):
        if stage == wanted:
            raise KeyboardInterrupt

    return progress


def command(prelude, *arguments):
    """The real program, in a process that has run some Python first."""
    code = f"{prelude}\nfrom enuf.cli import run\nrun()"
    argv = [sys.executable, "-c", code, *map(str, arguments)]
    done = subprocess.run(argv, capture_output=True, text=True)
    return done.returncode, done.stderr.splitlines()[-1:]


def signalled(number):
    return (
        "import os, enuf.scale.workers as w\n"
        f"w.report = lambda stage, _: stage == 'merging order 3' and os.kill(os.getpid(), {number})"
    )


def test_a_stream_spills_by_itself_when_memory_is_short(corpus, expected, tmp_path, monkeypatch):
    assert "merging order 3" not in stages_of(corpus)
    monkeypatch.setattr(job, "SMALL", memory.MB)
    monkeypatch.setattr(memory, "available", lambda: 0)
    monkeypatch.setattr(memory, "_LEAST_SPARE", 2 * memory.MB)
    output = tmp_path / "model.enuf"
    assert "merging order 3" in stages_of(iter([corpus.read_text()]), output=output)
    assert output.read_bytes() == expected


def test_a_model_with_no_output_outlives_its_scratch_folder(corpus, tmp_path):
    model = enuf.train(corpus, memory="2M", scratch=tmp_path)
    assert model.log10("w1 w2 w1") == enuf.train(corpus).log10("w1 w2 w1")
    assert "a memory budget of 2M may not be kept" in model.notices[0]
    assert os.name != "posix" or not any(tmp_path.iterdir())


@pytest.mark.parametrize("option", [("--memory", "2M"), ("--scheduler", "tcp://127.0.0.1:1")])
def test_an_estimator_that_cannot_run_in_parts_says_so(cli, corpus, tmp_path, option):
    done = cli("train", corpus, "-o", tmp_path / "m.enuf", "--estimator", "deleted", *option)
    assert done.status == 2
    assert "deleted works only in memory" in done.err
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a b " * 50_000, "a sentence of 100,002 tokens will not fit"),
        ("\n".join(map(str, range(20_000))), "so many distinct words will not fit"),
    ],
    ids=["sentence", "words"],
)
def test_what_cannot_be_cut_is_refused(tmp_path, monkeypatch, text, cause):
    monkeypatch.setattr(spilling, "SMALL", 0)
    with pytest.raises(enuf.DataError, match=cause):
        enuf.train([text], memory="1M", scratch=tmp_path)
    assert not any(tmp_path.iterdir())


def test_scratch_space_is_checked_first(cli, corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=memory.MB))
    monkeypatch.setattr(spilling.Spool, "write", lambda *_: pytest.fail("work began"))
    done = cli("train", corpus, "-o", tmp_path / "m.enuf", "--memory", "2M")
    assert done.status == 1
    assert f"{tmp_path}: not enough disk space for scratch files: about 2." in done.err
    assert not any(tmp_path.iterdir())


def test_a_disk_that_fills_leaves_the_old_model_and_no_scratch(cli, corpus, tmp_path, monkeypatch):
    put, output = Scratch._put, tmp_path / "m.enuf"

    def filling(self, file, *pieces):
        if file.startswith("value2"):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        put(self, file, *pieces)

    monkeypatch.setattr(Scratch, "_put", filling)
    output.write_text("old")
    done = cli("train", corpus, "-o", output, "--memory", "2M")
    assert done.status == 1
    assert done.err.endswith(f"{tmp_path}: cannot use scratch files: no space left on device\n")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@posix
def test_a_disk_that_fills_during_the_last_write(corpus, tmp_path):
    limit = "import resource\nresource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000,) * 2)"
    output = tmp_path / "m.arpa"
    done = command(limit, "train", corpus, "-o", output, "--memory", "2M")
    assert done == (1, [f"enuf: {output}: cannot write: file too large"])
    assert not any(tmp_path.iterdir())


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_an_interruption_leaves_nothing(name, corpus, tmp_path):
    # A shell's background job starts with the signal ignored.
    prelude = "import signal\nsignal.signal(signal.SIGINT, signal.default_int_handler)\n"
    prelude += "signal.signal(signal.SIGHUP, signal.SIG_DFL)\n" + signalled(getattr(signal, name))
    arguments = "train", corpus, "-o", tmp_path / "m.enuf", "--memory", "2M"
    assert command(prelude, *arguments) == (130, ["enuf: interrupted"])
    assert not any(tmp_path.iterdir())


@posix
def test_a_killed_build_resumes(cli, corpus, expected, tmp_path):
    output = tmp_path / "m.enuf"
    arguments = "train", corpus, "-o", output, "--memory", "2M"
    assert command(signalled(signal.SIGKILL), *arguments)[0] == -signal.SIGKILL
    assert "resumed an interrupted build" in cli(*arguments).err
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [expected]


def test_a_build_can_be_interrupted_at_every_stage(corpus, expected, tmp_path, monkeypatch):
    options = {"output": tmp_path / "m.enuf", "memory": "4M", "resumable": True}
    seen, ran, once = {"compiling", "reading"}, [], workers._once

    def counted(scratch, stage, task, part, *rest):
        return once(scratch, stage, lambda *a: ran.append((stage, part)) or task(*a), part, *rest)

    def progress(stage, _):
        if stage not in seen:
            seen.add(stage)
            raise KeyboardInterrupt

    monkeypatch.setattr(workers, "_once", counted)
    monkeypatch.setattr(Scratch, "is_sound", lambda *_: True)  # for speed
    seen.add("counting")  # which is also the name of the estimate's trial
    while not options["output"].exists():
        with pytest.raises(KeyboardInterrupt) if "assembling" not in seen else nullcontext():
            enuf.train(corpus, progress=progress, **options)
    assert len(seen) > 20
    assert len(ran) == len(set(ran))
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [expected]


@pytest.mark.parametrize("change", ["damaged scratch", "new text"])
def test_a_build_starts_again_if_it_must(corpus, expected, tmp_path, change):
    text, output = tmp_path / "text.txt", tmp_path / "m.enuf"
    text.write_text(corpus.read_text() + "more\n" * (change == "new text"))
    with pytest.raises(KeyboardInterrupt):
        progress = interrupt_at("merging order 3")
        enuf.train(text, output=output, memory="4M", resumable=True, progress=progress)
    if change == "new text":
        shutil.copy(corpus, text)
    else:
        file = next(tmp_path.glob(".enuf-*/count1.0"))
        file.write_bytes(bytes(file.stat().st_size))
    assert "resumed" not in str(enuf.train(text, output=output, memory="4M").notices)
    assert output.read_bytes() == expected


def test_two_builds_cannot_share_an_output(corpus, expected, tmp_path):
    options, refusals = {"output": tmp_path / "m.enuf", "memory": "4M"}, []

    def progress(stage, _):
        if stage == "merging order 3" and not refusals:
            with pytest.raises(enuf.DataError) as refusal:
                enuf.train(["a b"], **options)
            refusals.append(refusal)

    enuf.train(corpus, progress=progress, **options)
    assert refusals[0].match("is building this output")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [expected]
