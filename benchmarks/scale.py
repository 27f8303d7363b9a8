"""Builds in parts: against lmplz at the same peak, and from 30 to 300 million generated tokens.

python -m benchmarks.scale [novels] [volume] [growth]. `growth` needs about 30 GB of disk.
"""

import filecmp
import sys
from collections import Counter
from pathlib import Path
from unittest.mock import patch

import numpy as np

import enuf
from benchmarks.harness import ENUF, SCRATCH, count_tokens, header, novels, row, run
from enuf.scale.scratch import Scratch


def generated(tokens: int) -> Path:
    """Made-up text with a spectrum like English: phrases, and the words in them, follow Zipf."""
    path, random = SCRATCH / f"generated-{tokens}.txt", np.random.default_rng(0)
    if path.exists():
        return path
    with path.open("wb") as file:
        for _ in range(tokens // 1_000_000):
            phrases = np.exp(random.uniform(0, 26, 400_000)).astype(np.uint64)
            lengths = 1 + (_uniform(phrases) * 5).astype(int)
            place = np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)
            draws = _uniform(np.repeat(phrases, lengths) * 8 + place.astype(np.uint64) + 2**50)
            # Ranks fall as 1 / r for the commonest 8,000 words, and about as 1 / r² beyond.
            ranks = np.where(draws < 0.9, 8000 ** (draws / 0.9), 8000 * (10 - 10 * draws) ** -1.1)
            ranks = np.minimum(ranks[:1_000_000] + 26**2, 26**7 - 1).astype(np.int64)
            digits = ranks[:, None] // 26 ** np.arange(8)
            letters = np.where(digits, ord("a") + digits % 26, 0).astype(np.uint8)
            letters[:, -1] = np.where(random.random(len(ranks)) < 1 / 22, ord("\n"), ord(" "))
            file.write(letters[letters > 0].tobytes())
        file.write(b"\n")
    return path


def _uniform(numbers):
    """A fixed draw from [0, 1) for each number."""
    for _ in range(2):
        numbers = (numbers ^ numbers >> 31) * 0x9E3779B97F4A7C15
    return (numbers >> 11) / 2**53


def against_lmplz() -> None:
    text, ours, theirs = novels(), SCRATCH / "parts.arpa", SCRATCH / "whole.arpa"
    header(f"Order 5 in 400 MB, on the novels ({count_tokens(text):,} tokens)")
    train = f"{ENUF} train {text} --order 5"
    lmplz = run(f"lmplz -o 5 -S 380M -T {SCRATCH} < {text} > {theirs}", 2, (theirs,))
    row("Text to ARPA", run(f"{train} --memory 400M -o {ours}", 3, (ours,)), "lmplz", lmplz)
    row("The same with no budget", run(f"{train} -o {theirs}", 3, (theirs,)), "lmplz", lmplz)
    assert filecmp.cmp(ours, theirs, shallow=False)
    ours.unlink(), theirs.unlink()


def volume() -> None:
    """Bytes through the scratch folder. They do not depend on the machine's speed."""
    moved, held = Counter(), {}

    class Counting(Scratch):
        def _put(self, file, *pieces):
            super()._put(file, *pieces)
            held[file] = sum(map(len, pieces))
            moved["written"] += held[file]
            moved["peak"] = max(moved["peak"], sum(held.values()))

        def _get(self, file, at, into):
            moved["read"] += len(into)
            return super()._get(file, at, into)

        def _delete(self, files):
            super()._delete(files)
            held.update(dict.fromkeys(files, 0))

    print(
        "\n### Bytes a token\n\n| Text | Order | N-grams | Peak scratch | Written | Read | Model |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|")
    output = SCRATCH / "volume.enuf"
    for text, order in ((novels(), 3), (novels(), 5), (generated(30_000_000), 5)):
        moved.clear(), held.clear()
        with patch.object(Scratch, "at", lambda *_: Counting(str(SCRATCH / "volume"))):
            model = enuf.train(text, output=output, order=order, memory="1G", threads=1)
        sizes = (
            sum(model.sizes),
            moved["peak"],
            moved["written"],
            moved["read"],
            output.stat().st_size,
        )
        cells = " | ".join(f"{size / model.training['instances']:.1f}" for size in sizes)
        print(f"| {text.stem} | {order} | {cells} |")
        output.unlink()


def growth() -> None:
    header("Order 5 on generated text")
    output = SCRATCH / "growth.enuf"
    for tokens, memory in ((30_000_000, "4G"), (30_000_000, "600M"), (300_000_000, "4G")):
        command = f"{ENUF} train {generated(tokens)} --order 5 --memory {memory} -o {output}"
        timing = run(command, 1 + (tokens < 10**8), (output,))
        row(f"{tokens:,} tokens in {memory}: {timing.wall / tokens * 1e9:.0f} ns each", timing)
    output.unlink()
    generated(300_000_000).unlink()


if __name__ == "__main__":
    parts = {"novels": against_lmplz, "volume": volume, "growth": growth}
    for name in sys.argv[1:] or parts:
        parts[name]()
