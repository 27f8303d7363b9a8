"""Every command and its Python call at three sizes, and training on unusual text.

python -m benchmarks [commands] [calls] [texts] [start]
"""

import gzip
import os
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import kenlm
import numpy as np

import enuf
from benchmarks import kenlm_novels as peer
from benchmarks.harness import (
    DATA,
    ENUF,
    SCRATCH,
    Timing,
    call,
    count_tokens,
    header,
    novels,
    part,
    row,
    run,
    tokenised,
)  # fmt: skip

SIZES = (100_000, 1_000_000, 15_000_000)
ORDER = 4
MODEL, ARPA = peer.MODEL, peer.OUR_ARPA
OUT, OUT_ARPA = SCRATCH / "out.enuf", SCRATCH / "out.arpa"
BOTH = "`lmplz`, `build_binary`"
WORDS = {"tokenize": "words", "lower": True}


def reference_works():
    """Debian's dictionaries, then the novels: the kernels were not tuned on the dictionaries."""
    raw = SCRATCH / "dictionaries-raw.txt"
    if not raw.exists():
        packed = [Path(f"/usr/share/dictd/{name}.dict.dz") for name in ("gcide", "foldoc")]
        texts = [gzip.decompress(path.read_bytes()).decode(errors="ignore") for path in packed]
        raw.write_text("".join(texts), "utf-8")
    return tokenised("reference", raw, novels(), **WORDS)


def commands():
    """Each job as a whole process, then as a call in a process that is already warm."""
    whole = reference_works()
    for size in SIZES:
        text, other = part(whole, size), part(whole, size, from_end=True)
        tune, second = part(whole, 20_000, from_end=True), SCRATCH / "second.enuf"
        enuf.train(other, order=ORDER, output=second)
        lmplz = peer.lmplz(text, ORDER, ("64M", "256M", "1G"))
        binary = peer.build_binary()
        query = run(f"query -v summary {peer.BINARY} < {other}")
        train = partial(enuf.train, text, order=ORDER)
        train(output=MODEL).save(ARPA)
        model = enuf.load(MODEL)
        header(f"{size:,} tokens, order {ORDER}")
        sized = f"{text} --order {ORDER}"
        job(f"train {sized} -o {OUT}", partial(train, output=OUT), BOTH, lmplz + binary)
        job(f"train {sized} -o {OUT_ARPA}", partial(train, output=OUT_ARPA), "`lmplz`", lmplz)
        job(f"score {MODEL} {other}", partial(model.score, other), "`query`", query)
        convert = partial(enuf.convert, ARPA, output=OUT)
        job(f"convert {ARPA} -o {OUT}", convert, "`build_binary`", binary)
        job(f"forecast {sized}", partial(enuf.forecast, text, order=ORDER))
        job(f"counts {sized}", partial(enuf.counts, text, order=ORDER))
        job(f"compare {text} --test {tune}", partial(enuf.compare, text, test=tune))
        job(f"prune {MODEL} -o {OUT}", partial(enuf.prune, model, output=OUT))
        mix = partial(enuf.mix, model, second, tune=tune, output=OUT)
        job(f"mix {MODEL} {second} --tune {tune} -o {OUT}", mix)
        job(f"info {MODEL}", model.info)
        job(f"predict {MODEL} 'of the'", partial(model.predict, "of the"))
        job(f"generate {MODEL}", model.generate)
        job(f"select {text} --like {tune}", partial(enuf.select, text, like=tune))


def job(arguments, function, *against):
    name = f"`{arguments.split()[0]}`" + " to ARPA" * arguments.endswith(OUT_ARPA.name)
    row(name, run(f"{ENUF} {arguments}", 3 if against else 2, (OUT, OUT_ARPA)), *against)
    row("… from Python", call(function, 2, (OUT, OUT_ARPA)), *against)


def calls():
    """Python calls on lists of sentences."""
    text, test = novels(8_000_000), novels(1_000_000, from_end=True).read_text("utf-8").splitlines()
    peer.lmplz(text, 5, ("1G",)), peer.build_binary()
    enuf.train(text, order=5, output=MODEL)
    ours, theirs = enuf.load(MODEL), kenlm.Model(str(peer.BINARY))

    def each(function, items):
        timing = call(lambda: function(items))
        return Timing(timing.wall / len(items), timing.cpu / len(items))

    header("From Python, order 5 on 8M tokens of the novels")
    scored = "`kenlm.Model.score`", each(lambda lines: list(map(theirs.score, lines)), test)
    row("A sentence in a list, `score`", each(ours.score, test), *scored)
    lines, raw = text.read_text("utf-8").splitlines(), DATA / "lm" / "english-novels"
    from_file = "from a file", call(lambda: enuf.train(text, order=5))
    row("Train from strings", call(lambda: enuf.train(lines, order=5)), *from_file)
    lists = [line.split() for line in lines]
    row("Train from token lists", call(lambda: enuf.train(lists, order=5)), *from_file)
    plain = "white space", call(lambda: enuf.train(raw))
    row("Train trigrams, `words` and `lower`", call(lambda: enuf.train(raw, **WORDS)), *plain)


def generated(name, words, per_line):
    path = SCRATCH / f"{name}.txt"
    if not path.exists():
        words = words()
        lines = (" ".join(words[at : at + per_line]) for at in range(0, len(words), per_line))
        path.write_text("\n".join(lines) + "\n", "utf-8")
    return path


def texts():
    """Unusual text beside KenLM: training to a queryable model, then scoring."""
    ten_million = part(reference_works(), 10_000_000)

    def zipf():
        ranks = np.exp(np.random.default_rng(0).random(10_000_000) * np.log(5e7)).astype(int)
        return [f"w{rank:x}" for rank in ranks.tolist()]

    def words():
        return ten_million.read_text("utf-8").split()

    def devanagari():
        letters = {ord("a") + i: 0x915 + i for i in range(26)}
        return ten_million.read_text("utf-8").translate(letters).split()

    russian = sorted(Path("/usr/share/games/fortunes/ru").glob("*.u8"))
    cases = {
        "Russian": (tokenised("russian", *russian, **WORDS), 4),
        "Spelt in Devanagari": (generated("devanagari", devanagari, 20), 4),
        "Characters": (tokenised("characters", novels(3_000_000), tokenize="chars"), 6),
        "Generated, 3M distinct words": (generated("zipf", zipf, 20), 3),
        "Lines of 2 words": (generated("short", words, 2), 4),
        "Lines of 1M words": (generated("long", words, 1_000_000), 4),
    }
    header("Unusual text")
    for name, (text, order) in cases.items():
        label = f"{name}, {count_tokens(text) / 1e6:.1f}M tokens, order {order}"
        theirs = peer.lmplz(text, order) + peer.build_binary()
        row(f"{label}: train", peer.train(text, order, MODEL), BOTH, theirs)
        query = run(f"query -v summary {peer.BINARY} < {text}")
        row("… score", run(f"{ENUF} score {MODEL} {text}"), "`query`", query)


def start():
    """A first run, which compiles, and the run after it."""
    text = novels(100_000)
    enuf.train(text, output=MODEL)
    header("First runs, on 100,000 tokens")
    for arguments in (f"train {text} -o {ARPA}", f"score {MODEL} {text}", f"forecast {text}"):
        cache = tempfile.mkdtemp()
        command = f"NUMBA_CACHE_DIR={cache} {ENUF} {arguments}"
        row(f"`enuf {arguments.split()[0]}`, first", run(command, 1, (ARPA,)))
        row("… later", run(command, 3, (ARPA,)))
        shutil.rmtree(cache)


if __name__ == "__main__":
    print(f"enuf {enuf.__version__} on {os.cpu_count()} cores")
    for section in (commands, calls, texts, start):
        if section.__name__ in sys.argv or len(sys.argv) == 1:
            section()
