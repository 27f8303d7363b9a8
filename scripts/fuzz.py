"""Feed mutated files to a parser: python scripts/fuzz.py TARGET... [--seconds 600] [--seed 0].

A run fails on any error but an EnufError, on an index out of bounds in a kernel, on a case that
takes too long, and on one that passes the memory cap. The case is then left in the file that the
run named when it began. To add a parser, write a function under @target.
"""

import argparse
import faulthandler
import os
import random
import re
import resource
import shutil
import subprocess
import tempfile
import time
import warnings
from collections import Counter, deque
from itertools import product
from pathlib import Path

# Kernels with bounds checks get a cache of their own.
os.environ["NUMBA_BOUNDSCHECK"] = "1"
os.environ["NUMBA_CACHE_DIR"] = (CACHE := tempfile.TemporaryDirectory()).name
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np

import enuf
from enuf.base.work import working
from enuf.data import decoding

TARGETS = {}
CASE_SECONDS = 120  # a case may be the first to need some kernel compiled
TEXT = [
    "the cat sat",
    "the dog sat down",
    "a naïve cat",
    "dog and cat and dog",
    "supercalifragilistic",
]
ODD = [
    *b'| |\t|\n|\r|\r\n|\0|\xff|\xfe|\xc3|\xef\xbb\xbf|\\|"|,'.split(b"|"),
    *b"- . e 0 1 -1 -99 98 nan inf -inf 1e999 4294967295".split(),
    *b"<s> </s> <unk> <UNK> <U+0020> <U+003C>".split(),
    b"9" * 18,
    b"9" * 400,
]


def target(suffix, binary=False):
    """Register a function of a scratch folder that gives (valid files as bytes, read(path))."""
    return lambda function: TARGETS.setdefault(function.__name__, (suffix, function, binary))


@target(".arpa")
def arpa(folder):
    samples = []
    for order in 1, 2, 3, 5:
        enuf.train(TEXT, order=order, lower=order == 2, output=folder / "sample.arpa")
        samples.append((folder / "sample.arpa").read_bytes())

    def read(path):
        model = enuf.load(path)
        model.trie.check(len(model.vocabulary))
        model.score(TEXT), model.predict("the"), model.generate(3, max_tokens=20), model.info()
        for made in model.prune(threshold=1e-3), enuf.mix(model, model).merged():
            made.save(folder / "made.arpa")
            enuf.load(folder / "made.arpa")

    return samples, read


@target(".bin", binary=True)
def kenlm_binary(folder):
    """It needs KenLM's build_binary."""
    rng, words, samples = random.Random(0), " ".join(TEXT).split(), []
    lines = [" ".join(rng.choices(words, k=5)) for _ in range(40)]
    kinds = "probing", "trie", "-q 3 -b 2 trie", "-a 64 trie", "-q 2 -b 3 -a 64 trie"
    for order, kind, listing in product((2, 3, 5), kinds, ([], ["-v"])):
        enuf.train(lines, order=order, output=(arpa := folder / "sample.arpa"))
        command = ["build_binary", "-S", "20M", *listing, *kind.split(), arpa, folder / "sample"]
        subprocess.run(command, check=True, capture_output=True)
        samples.append((folder / "sample").read_bytes())

    @np.errstate(over="ignore", invalid="ignore")  # a probability's bytes can be any number
    def read(path):
        model = enuf.load(path)
        model.score(lines, per="token"), model.info(), model.distribution([3])
        enuf.kenlm.Model(model).score(lines[0])
        enuf.convert(model, vocab=words, output=folder / "made.arpa")
        enuf.load(folder / "made.arpa")

    return samples, read


def overwritten(data, rng):
    """A few changes that move nothing, since a binary file of another length is soon refused."""
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 5])):
        at = rng.randrange(88, rng.choice([160, len(data), len(data)]))
        size = min(rng.choice([1, 1, 4, 8, 100]), len(data) - at)
        flipped = bytes([data[at] ^ 1 << rng.randrange(8)])
        new = rng.choice([flipped, flipped, rng.randbytes(size), bytes(size), b"\xff" * size])
        data[at : at + len(new)] = new
    return bytes(data)


def mutated(data, rng):
    """A few changes to bytes, fields or lines."""
    for _ in range(rng.choice([1, 1, 1, 2, 3, 8])):
        pattern = rng.choice([rb"(?s).", rb"\S+|\s+", rb"\S+|\s+", rb"\d+|\D", rb".*\n|.+"])
        units = re.findall(pattern, data) or [b""]
        i, j = rng.randrange(len(units)), rng.randrange(len(units))
        match rng.randrange(8):
            case 0:
                del units[i : i + rng.choice([1, 1, 2, 9, len(units)])]
            case 1:
                units[i], units[j] = units[j], units[i]
            case 2:
                units.insert(i, units[j] * rng.choice([1, 1, 2, 100]))
            case 3:
                units[i] = rng.randbytes(len(units[i]))
            case 4:
                units.insert(i, rng.choice(ODD))
            case 5:
                units[i] = rng.choice(ODD)
            case _:
                units[i] = units[j]
        data = b"".join(units)[: 1 << 20]
    return data


def fuzz(name, seconds, seed, megabytes):
    suffix, prepare, binary = TARGETS[name]
    folder, rng, outcomes = (
        Path(tempfile.mkdtemp(prefix="enuf-fuzz-")),
        random.Random(seed),
        Counter(),
    )
    print(f"each case is written to {(case := folder / f'case{suffix}')}", flush=True)
    samples, read = prepare(folder)
    for sample in samples:
        case.write_bytes(sample)
        read(case)
    resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20, megabytes << 20))
    valid, end = deque(samples, 200), time.monotonic() + seconds
    while time.monotonic() < end:
        data = (overwritten if binary else mutated)(rng.choice(rng.choice([samples, valid])), rng)
        case.write_bytes(data)
        decoding.CHUNK_BYTES = rng.choice([64, 1 << 20, 1 << 20])
        faulthandler.dump_traceback_later(CASE_SECONDS, exit=True)
        try:
            read(case)
        except enuf.EnufError as error:
            assert case.name in str(error) and "\n" not in str(error), error
            outcomes["refused"] += 1
        else:
            outcomes["read"] += 1
            valid.append(data)  # so that changes pile up
    faulthandler.cancel_dump_traceback_later()
    shutil.rmtree(folder)
    print(f"{name}: no fault in {outcomes.total():,} cases: {dict(outcomes)}")


def main(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("targets", nargs="+", choices=TARGETS)
    parser.add_argument("--seconds", type=float, default=600, help="for each target")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--megabytes", type=int, default=2000, help="the memory cap")
    given = parser.parse_args()
    faulthandler.enable()
    warnings.simplefilter("error", RuntimeWarning)
    with working(threads=1):
        for name in given.targets:
            fuzz(name, given.seconds, given.seed, given.megabytes)


if __name__ == "__main__":
    main(__doc__)
