"""What every benchmark shares: whole-process timing, corpora, and the table of results."""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

DATA = Path(os.environ.get("ENUF_DATA", Path(__file__).parents[2] / "shared" / "data"))
SCRATCH = Path(os.environ.get("ENUF_SCRATCH", Path(tempfile.gettempdir()) / "enuf-benchmarks"))
SCRATCH.mkdir(parents=True, exist_ok=True)
ENUF = f"{shlex.quote(sys.executable)} -m enuf"


@dataclass(frozen=True)
class Timing:
    wall: float
    cpu: float
    peak_mb: float = float("nan")

    def __add__(self, other):
        return Timing(
            self.wall + other.wall, self.cpu + other.cpu, max(self.peak_mb, other.peak_mb)
        )


def run(command: str, repeats: int = 3, fresh: tuple[Path, ...] = ()) -> Timing:
    """The fastest of a few runs of a shell command. `fresh` files are deleted before each."""
    timings = []
    for _ in range(repeats):
        for path in fresh:
            path.unlink(missing_ok=True)
        with tempfile.NamedTemporaryFile("r") as usage:
            began = time.perf_counter()
            # GNU time reports the child's own peak; wait4 here would include this process's.
            timed = ["time", "-o", usage.name, "-f", "%U %S %M", "bash", "-c", command]
            done = subprocess.run(
                timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
            )
            wall = time.perf_counter() - began
            if done.returncode:
                raise RuntimeError(f"{command}\n{done.stderr[-2000:]}")
            user, system, kilobytes = map(float, usage.read().split())
        timings.append(Timing(wall, user + system, kilobytes / 1024))
    return min(timings, key=lambda timing: timing.wall)


def call(function: Callable[[], object], repeats: int = 3, fresh: tuple[Path, ...] = ()) -> Timing:
    """The fastest of a few calls in this process."""
    timings = []
    for _ in range(repeats):
        for path in fresh:
            path.unlink(missing_ok=True)
        wall, cpu = time.perf_counter(), time.process_time()
        function()
        timings.append(Timing(time.perf_counter() - wall, time.process_time() - cpu))
    return min(timings, key=lambda timing: timing.wall)


def header(title: str) -> None:
    print(f"\n### {title}\n")
    print("| Job | Wall | CPU | Peak | Peer | Its wall | Its peak | Ratio |")
    print("|---|--:|--:|--:|---|--:|--:|--:|", flush=True)


def row(job: str, ours: Timing, peer: str = "", theirs: Timing | None = None) -> None:
    """One line of the Markdown table that `header` began."""
    cells = [job, _duration(ours.wall), _duration(ours.cpu), _megabytes(ours.peak_mb), peer]
    if theirs is None:
        cells += ["", "", ""]
    else:
        ratio = f"{theirs.wall / ours.wall:.1f}x"
        cells += [_duration(theirs.wall), _megabytes(theirs.peak_mb), ratio]
    print(f"| {' | '.join(cells)} |", flush=True)


def _duration(seconds: float) -> str:
    if seconds < 1e-3:
        return f"{seconds * 1e6:.1f} µs"
    return f"{seconds * 1e3:.1f} ms" if seconds < 0.1 else f"{seconds:.2f} s"


def _megabytes(size: float) -> str:
    return "" if np.isnan(size) else f"{size:,.0f} MB"


def tokenised(name: str, *inputs: Path, **tokenizer) -> Path:
    """A scratch file of these inputs as enuf tokenizes them, so that any tool can read it."""
    from enuf.data.inputs import Reading
    from enuf.data.text.corpus import read_corpus
    from enuf.data.text.tokenizer import Tokenizer

    path = SCRATCH / f"{name}.txt"
    if not path.exists():
        corpus = read_corpus(inputs, Reading(Tokenizer(**tokenizer)))
        words = np.array([word.replace(" ", "_") for word in corpus.vocabulary], object)
        text = " ".join(words[corpus.tokens].tolist())
        path.write_text(text[4:-5].replace(" </s> <s> ", "\n") + "\n", "utf-8")
    return path


def novels(tokens: int | None = None, *, from_end: bool = False) -> Path:
    """The English novels in lower-case words, a sentence a line: all, or about this many tokens."""
    options = {"tokenize": "words", "lower": True, "sentences": "split"}
    whole = tokenised("novels", DATA / "lm" / "english-novels", **options)
    return whole if tokens is None else part(whole, tokens, from_end=from_end)


def part(whole: Path, tokens: int, *, from_end: bool = False) -> Path:
    """The first or last lines of a tokenised file, holding about this many tokens."""
    path = SCRATCH / f"{whole.stem}-{'last' if from_end else 'first'}-{tokens}.txt"
    if not path.exists():
        step = -1 if from_end else 1
        lines = whole.read_bytes().splitlines(keepends=True)[::step]
        sizes = np.cumsum([line.count(b" ") + 1 for line in lines])
        path.write_bytes(b"".join(lines[: np.searchsorted(sizes, tokens) + 1][::step]))
    return path


def count_tokens(path: Path) -> int:
    """The words of a tokenised file."""
    text = path.read_bytes()
    return text.count(b" ") + text.count(b"\n")
