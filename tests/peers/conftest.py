import shutil
import subprocess

import pytest


@pytest.fixture(scope="session")
def program(need):
    """program(name, *arguments, text=...) runs one of KenLM's programs, and gives its output."""

    def run(name, *arguments, text=""):
        command = [need(shutil.which(name), name), *map(str, arguments)]
        return subprocess.run(
            command, input=text, capture_output=True, text=True, check=True
        ).stdout

    return run
