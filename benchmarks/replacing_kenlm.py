"""enuf in KenLM's place: python -m benchmarks.replacing_kenlm [binaries] [calls] [beams] [compact]

The models are 5-grams of the first 7M tokens of the novels, and the text is from the last 4M.
Times are CPU times on one thread, the least of a few runs taken in turn.
"""

import gzip
import sys
from functools import partial

import kenlm
import numpy as np

import enuf
from benchmarks.harness import DATA, ENUF, SCRATCH, call, novels, run
from benchmarks.toolkit import kenlm_arpa, made

SMALLEST = "-q 8 -b 8 -a 64 trie"
KINDS = {"probing": "probing", "trie": "trie", "q8": SMALLEST}
TURNS = 3


def arpa():
    return kenlm_arpa(7_000_000, 5)


def new_text():
    return novels(4_000_000, from_end=True)


def binary(source, kind):
    return made(f"{source.stem}.{kind}", f"build_binary {KINDS[kind]} {source} {{}}")


def converted(source, name="", options=""):
    return made(f"{source.stem}{name}.enuf", f"{ENUF} convert {source} {options} -o {{}}")


def in_turn(*jobs):
    """The least CPU time of each job, which gives its Timing."""
    return np.array([[job().cpu for job in jobs] for _ in range(TURNS)]).min(axis=0)


def rates(ours, theirs, text):
    """Million tokens a second for `score` and for `query`, once each has started."""
    score = partial(enuf.load(ours).score, text, threads=1)
    tokens, query = score().tokens / 1e6, f"query -v summary {theirs} <"
    own, whole, start = in_turn(
        partial(call, score, 2),
        partial(run, f"{query} {text}", 1),
        partial(run, f"{query} /dev/null", 1),
    )
    return f"{tokens / own:.1f} | {tokens / (whole - start):.1f} | {(whole - start) / own:.1f}x"


def binaries():
    print(
        "\n| `build_binary` | Size | M tokens a second | `query` | Ratio | Unpacking |\n|---"
        + "|--:" * 5
        + "|"
    )
    for kind, options in KINDS.items():
        path = binary(arpa(), kind)
        size, unpacking = path.stat().st_size / 1e6, call(enuf.load(path).unpacked, 1).cpu
        print(
            f"| `{options}` | {size:.0f} MB | {rates(path, path, new_text())} | {unpacking:.0f} s |"
        )


def pairs():
    """Our file and KenLM's. It holds an ARPA file in hash tables, and we hold one as in .enuf."""
    probing = binary(arpa(), "probing")
    yield "`probing`", probing, probing
    yield f"`{SMALLEST}`", binary(arpa(), "q8"), binary(arpa(), "q8")
    yield "ARPA or `.enuf`, against `probing`", converted(arpa()), probing
    yield (
        "Compact, against the quantised trie",
        converted(arpa(), "-compact", "--compact"),
        binary(arpa(), "q8"),
    )


def calls():
    lines = new_text().read_text("utf-8").splitlines()[:30_000]
    words = " ".join(lines).split()

    def each_word(module, model):
        state, following = module.State(), module.State()
        model.BeginSentenceWrite(state)
        for word in words:
            model.BaseScore(state, word, following)
            state, following = following, state

    def each_sentence(_, model):
        for line in lines:
            model.score(line)

    print(
        "\n| Model | `BaseScore` | KenLM's | Ratio | `score` | KenLM's | Ratio |\n|---"
        + "|--:" * 6
        + "|"
    )
    for name, ours, theirs in pairs():
        both, cells = (
            [(enuf.kenlm, enuf.kenlm.Model(ours)), (kenlm, kenlm.Model(str(theirs)))],
            [name],
        )
        for job, count in (each_word, len(words)), (each_sentence, len(lines)):
            own, other = (
                in_turn(*(partial(call, partial(job, *it), 1) for it in both)) / count * 1e6
            )
            cells += [f"{own:.2f} µs", f"{other:.2f} µs", f"{other / own:.1f}x"]
        print(f"| {' | '.join(cells)} |")


def beams():
    """pyctcdecode on made-up acoustic scores, in which each letter has noisy rivals."""
    from pyctcdecode import build_ctcdecoder, language_model

    labels, rng = ["", *" abcdefghijklmnopqrstuvwxyz"], np.random.default_rng(0)
    words = [
        word
        for word in enuf.load(converted(arpa())).vocabulary
        if word.isalpha() and word.isascii()
    ]
    utterances = []
    for line in new_text().read_text("utf-8").splitlines()[:25]:
        spoken = " ".join(filter(str.isalpha, line.encode("ascii", "ignore").decode().split()))
        frames = [frame for letter in spoken[:150] for frame in (labels.index(letter), 0)]
        utterances.append(
            7 * np.eye(len(labels))[frames] + rng.normal(0, 1.3, (len(frames), len(labels)))
        )

    def decode(module, decoder):
        language_model.kenlm = module
        return [decoder.decode(logits) for logits in utterances if len(logits)]

    print("\n| Model | Beam search | With KenLM | Ratio | Same text |\n|---|--:|--:|--:|---|")
    for name, *paths in list(pairs())[::2]:
        jobs = []
        for module, path in zip((enuf.kenlm, kenlm), paths, strict=True):
            sys.modules["pyctcdecode.decoder"].kenlm = module
            jobs.append(partial(decode, module, build_ctcdecoder(labels, str(path), words)))
        same = "yes" if jobs[0]() == jobs[1]() else "no"
        own, other = in_turn(*(partial(call, job, 1) for job in jobs))
        print(f"| {name} | {own:.2f} s | {other:.2f} s | {other / own:.2f}x | {same} |")


def compact():
    treebank = DATA / "lm" / "ptb"
    (SCRATCH / "ptb.txt").write_bytes(gzip.decompress((treebank / "ptb.train.txt.gz").read_bytes()))
    pruned = made("novels-pruned.arpa", f"{ENUF} prune {converted(arpa())} --size 3M -o {{}}")
    other = made("ptb.arpa", f"{ENUF} train {SCRATCH / 'ptb.txt'} --order 5 -o {{}}")
    held = [(treebank / f"ptb.{part}.txt").read_text() for part in ("valid", "test")]
    (other_text := SCRATCH / "ptb-held-out.txt").write_text("".join(held) * 10)  # enough to time
    print(
        "\n| Model | N-grams | Compact | KenLM's | Smaller by | Perplexity | KenLM's "
        "| M tokens a second | `query` | Ratio |\n|---" + "|--:" * 9 + "|"
    )
    for name, source, text in (
        ("Novels", arpa(), new_text()),
        ("Novels, pruned", pruned, new_text()),
        ("Penn Treebank", other, other_text),
    ):
        full = enuf.load(converted(source))
        paths = converted(source, "-compact", "--compact"), binary(source, "q8")
        own, theirs = (path.stat().st_size / 1e6 for path in paths)
        exact, ngrams = full.score(text).perplexity, sum(full.sizes) / 1e6
        changes = (f"{enuf.score(path, text).perplexity / exact - 1:+.2%}" for path in paths)
        sizes = f"{ngrams:.1f}M | {own:.1f} MB | {theirs:.1f} MB | {theirs / own:.2f}x"
        print(f"| {name} | {sizes} | {' | '.join(changes)} | {rates(*paths, text)} |")


if __name__ == "__main__":
    for part in binaries, calls, beams, compact:
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
