"""Whole processes: signals, pipes, kills, caches, threads and workers."""

import multiprocessing
import os
import random
import re
import resource
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from operator import methodcaller
from pathlib import Path

import pytest

import enuf
from tests import reference

ENUF = [sys.executable, "-m", "enuf"]
LINES = reference.zipf_lines(5, lines=20_000, types=5000)
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("hosts")
    (path / "text.txt").write_text("\n".join(LINES))
    enuf.train(path / "text.txt", order=5, output=path / "model.enuf").score(LINES[:5], per="token")
    return path


def test_help_loads_no_heavy_library():
    code = (
        "import sys, enuf.cli as c; c.main(['--help']); print({'numpy', 'rich'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).endswith("set()\n")


def test_every_public_name_exists():
    assert all(getattr(enuf, name) is not None for name in enuf.__all__)


def test_a_closed_pipe_ends_quietly(folder):
    command = [*ENUF, "score", "model.enuf", "text.txt", "--per", "token"]
    with subprocess.Popen(command, cwd=folder, **PIPES) as process:
        process.stdout.readline()
        process.stdout.close()
        said = [it for it in process.stderr if not re.search("compiling|reading|scoring", it)]
    assert (process.returncode, said) == (0, [])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_nothing_behind(tmp_path, number):
    command = [*ENUF, "train", "-", "-o", "model.enuf"]
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.PIPE, **PIPES) as process:
        process.stdin.write("a b c\n" * 1_000_000)  # returns once the command is reading
        process.send_signal(number)
        assert process.wait(60) == 130
        assert process.stderr.read().endswith("enuf: interrupted\n")
    assert not list(tmp_path.iterdir())


def test_a_full_disk_spares_the_old_model(folder, tmp_path):
    (tmp_path / "model.arpa").write_text("old")
    done = subprocess.run(
        [*ENUF, "train", folder / "text.txt", "-o", "model.arpa"],
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6)),
        **PIPES,
    )
    assert done.returncode == 1
    assert "model.arpa: cannot write" in done.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_killed_save_leaves_the_old_model_or_the_new(folder, tmp_path):
    models = [enuf.load(folder / "model.enuf"), enuf.train(LINES, order=4)]
    target, moments = tmp_path / "model.enuf", random.Random(0)
    models[0].save(target)
    for _ in range(20):
        if (child := os.fork()) == 0:
            try:
                while True:
                    for model in models:
                        model.save(target)
            finally:
                os._exit(1)
        time.sleep(moments.uniform(0.001, 0.08))
        os.kill(child, signal.SIGKILL)
        assert os.waitpid(child, 0)[1] == signal.SIGKILL
        assert enuf.load(target).sizes in [model.sizes for model in models]


@pytest.mark.parametrize("pool", ["threads", "fork", "spawn"])
def test_workers_share_a_model(folder, pool):
    model, tasks = enuf.load(folder / "model.enuf"), [LINES[i::4] for i in range(4)]
    wanted = [model.score(lines) for lines in tasks]
    workers = (
        ThreadPoolExecutor(4)
        if pool == "threads"
        else ProcessPoolExecutor(2, multiprocessing.get_context(pool))
    )
    with workers:
        assert [
            workers.submit(methodcaller("score", lines), model).result() for lines in tasks
        ] == wanted
        assert list(workers.map(model.log10, LINES[:50])) == list(map(model.log10, LINES[:50]))


def test_several_first_runs_at_once_compile_and_agree(folder, tmp_path):
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    command = [*ENUF, "score", "model.enuf", "text.txt"]
    first = [subprocess.Popen(command, cwd=folder, env=env, **PIPES) for _ in range(3)]
    results = [process.communicate() for process in first]
    later = subprocess.run(command, cwd=folder, env=env, **PIPES)
    assert {out for out, _ in results} == {later.stdout} and "perplexity" in later.stdout
    assert any("compiling" in err for _, err in results) and "compiling" not in later.stderr


def test_it_runs_with_nowhere_to_keep_compiled_code(folder, tmp_path):
    # Files in place of folders stop even root from writing there.
    package = tmp_path / "site" / "enuf"
    shutil.copytree(
        Path(enuf.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__")
    )
    for marker in package.rglob("__init__.py"):
        (marker.parent / "__pycache__").touch()
    (tmp_path / "home").touch()
    env = {"PYTHONPATH": str(package.parent), "HOME": str(tmp_path / "home")}
    done = subprocess.run([*ENUF, "score", "model.enuf", "text.txt"], cwd=folder, env=env, **PIPES)
    assert "perplexity" in done.stdout, done.stderr
