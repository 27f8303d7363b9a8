"""The program in a shell: redirections, terminals, locales and limits."""

import os
import re
import subprocess
import sys

import pytest

import enuf

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses a POSIX shell and /dev")
PROGRESS = re.compile("enuf: (compiling|reading)")
RED = "\x1b[31m"


@pytest.fixture
def shell(tmp_path):
    (tmp_path / "a.txt").write_text(f"the cat sat\nthe {RED}dog sat\n")
    (tmp_path / "runs.csv").write_text("n,正解率\n1,0.5\n2,0.6\n4,0.65\n", "utf-8")

    def run(line, **streams):
        script = f'enuf() {{ "{sys.executable}" -m enuf "$@"; }}; {line}'
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
        done = subprocess.run(["sh", "-c", script], cwd=tmp_path, encoding="utf-8", **streams)
        said = [line for line in done.stderr.splitlines() if not PROGRESS.match(line)]
        return done.returncode, done.stdout, said

    return run


@pytest.mark.parametrize("output", ["/dev/stdout >>", "/dev/fd/3 3>>"])
def test_a_log_is_appended_to(output, shell, tmp_path):
    select = "enuf select a.txt --like a.txt --by perplexity --keep 2"
    assert shell(f"echo old > log; {select} -o {output} log")[0] == 0
    assert (tmp_path / "log").read_text() == "old\n" + (tmp_path / "a.txt").read_text()


@pytest.mark.parametrize("line", ["counts a.txt -o -", "predict m.enuf the"])
def test_a_terminal_gets_no_escape_codes(line, shell, tmp_path):
    enuf.train(tmp_path / "a.txt", output=tmp_path / "m.enuf")
    screen, terminal = os.openpty()
    assert shell(f"enuf {line}", stdout=terminal)[0] == 0
    shown = os.read(screen, 1 << 16).decode()
    os.close(screen), os.close(terminal)
    assert r"\u001b[31mdog" in shown
    assert RED not in shown


def test_a_narrow_locale_keeps_the_text(shell):
    narrow = "export PYTHONIOENCODING=cp1252; enuf forecast --curve"
    assert "正解率 is 0.6" in shell(f"{narrow} runs.csv")[1]
    status, _, (line,) = shell(f"{narrow} 無い.csv")
    assert (status, line.endswith("no such file or directory")) == (1, True)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("enuf forecast --curve runs.csv >&-", "standard output is closed"),
        ("enuf forecast --curve - <&-", "standard input is closed"),
        ("enuf forecast --curve runs.csv > /dev/full", "output: no space left on device"),
        ("ulimit -v 200000; enuf train a.txt -o m.enuf", "out of memory"),
    ],
)
def test_what_the_system_denies_is_one_line(line, said, shell):
    status, _, (message,) = shell(line)
    assert status == 1
    assert message.startswith(f"enuf: {said}")


def test_standard_error_may_be_closed(shell):
    status, out, _ = shell("enuf forecast --curve runs.csv 2>&-")
    assert (status, "is 0.6" in out) == (0, True)
