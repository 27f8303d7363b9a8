import os
import re
import signal
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from enuf.cli import main

# A shell ignores Ctrl-C in background jobs, and the processes that tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

PROGRESS = re.compile(r"compiling|^enuf: [a-z ]+ \d+%$")  # a slow machine shows it

# Seeded, and with no deadline: a kernel's first call compiles it.
settings.register_profile(
    "enuf", derandomize=True, deadline=None, max_examples=50, suppress_health_check=HealthCheck
)
settings.load_profile("enuf")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "shared" in item.fixturenames:
            item.add_marker("corpora")


@pytest.fixture(scope="session")
def need():
    """need(found, what) skips a test whose data or peer is missing. In CI it fails instead."""

    def check(found, what):
        if not found:
            (pytest.fail if os.environ.get("ENUF_NEEDS_ALL") else pytest.skip)(f"needs {what}")
        return found

    return check


@pytest.fixture(scope="session")
def shared(need):
    """The folder of public corpora that lies beside the checkout."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    need(folder.is_dir(), "the corpora in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def peer(need):
    """peer(name) imports another tool's Python module."""
    from importlib import import_module, util

    return lambda name: need(util.find_spec(name), f"the {name} package") and import_module(name)


@pytest.fixture
def cli(capfd):
    """Run the command in this process: cli("train", path, ...) has .status, .out and .err."""

    def run(*arguments):
        capfd.readouterr()
        status = main([str(argument) for argument in arguments])
        out, err = capfd.readouterr()
        lines = [line for line in err.splitlines(keepends=True) if not PROGRESS.search(line)]
        return SimpleNamespace(status=status, out=out, err="".join(lines))

    return run
