"""Each test runs a copy of the package in fresh processes, with one kernel added to it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import enuf

KERNEL = """
from enuf.base.kernel import kernel
from enuf.constant import STEP

@kernel
def stepped(number):
    return number + STEP

if __name__ == "enuf.added":
    print(stepped(1), stepped(0.5), sum(stepped.stats.cache_hits.values()))
"""


@pytest.fixture
def package(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__")
    folder = shutil.copytree(Path(enuf.__file__).parent, tmp_path / "enuf", ignore=ignored)
    (folder / "added.py").write_text(KERNEL)
    (folder / "constant.py").write_text("STEP = 1")
    assert run(folder) == "2 1.5 0"
    return folder


def run(package):
    """The kernel's two results, and how many of its signatures came from the cache."""
    env = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    command = [sys.executable, "-B", "-c", "import enuf.added"]
    return subprocess.check_output(command, cwd=package.parent, env=env, text=True).strip()


def test_a_change_to_another_file_recompiles_and_leaves_nothing_stale(package):
    assert run(package) == "2 1.5 2"
    (package / "constant.py").write_text("STEP = 7")
    assert run(package) == "8 7.5 0"
    assert len(list(package.rglob("*.kernel"))) == 2


def test_a_damaged_or_unwritable_cache_means_compiling(package):
    damaged, blocked = package.rglob("*.kernel")
    damaged.write_bytes(damaged.read_bytes()[:-9])
    blocked.unlink()
    blocked.mkdir()
    assert run(package) == "2 1.5 0"
    assert run(package) == "2 1.5 1"
