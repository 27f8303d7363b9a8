"""Training and scoring beside KenLM, on the tokenised English novels at order 5."""

import enuf
from benchmarks.harness import ENUF, SCRATCH, count_tokens, header, novels, row, run

ARPA, BINARY = SCRATCH / "kenlm.arpa", SCRATCH / "kenlm.bin"
OUR_ARPA, MODEL = SCRATCH / "ours.arpa", SCRATCH / "ours.enuf"


def lmplz(text, order, memories=("256M", "1G")):
    """KenLM's training at its best memory setting. Leaves its model in ARPA."""
    command = f"lmplz -o {order} --discount_fallback -T {SCRATCH} < {text} > {ARPA}"
    return min((run(f"{command} -S {m}", 1, (ARPA,)) for m in memories), key=lambda t: t.wall)


def build_binary():
    return run(f"build_binary {ARPA} {BINARY}", 1, (BINARY,))


def train(text, order, output, options=""):
    return run(f"{ENUF} train {text} --order {order} -o {output} {options}", fresh=(output,))


def score(label, text):
    query = run(f"query -v summary {BINARY} < {text}")
    for threads in (1, 2):
        ours = run(f"{ENUF} score {MODEL} {text} --threads {threads}")
        row(f"{label}, {threads} thread{'s' * (threads > 1)}", ours, "`query`", query)


def main():
    text = novels()
    header(f"The novels: {count_tokens(text):,} words, order 5")
    row("`enuf --help`", run(f"{ENUF} --help"))
    row("Train on one line", start_up := train(novels(1), 5, MODEL))
    estimation = lmplz(text, 5)
    row("Text to ARPA", train(text, 5, OUR_ARPA), "`lmplz`", estimation)
    ours = train(text, 5, MODEL)
    row("Text to a queryable model", ours, "`lmplz`, `build_binary`", estimation + build_binary())
    model = enuf.load(MODEL)
    peak = (ours.peak_mb - start_up.peak_mb) * 2**20 / model.training["instances"]
    sizes = [path.stat().st_size / sum(model.sizes) for path in (MODEL, BINARY)]
    score("Score 10M tokens of the training text", novels(10_000_000, from_end=True))
    lmplz(novels(6_000_000), 5, ("1G",)), build_binary(), train(novels(6_000_000), 5, MODEL)
    score("Score 10M new tokens (model of 6M)", novels(10_000_000, from_end=True))
    print(f"\nTraining peaks {peak:.1f} bytes a token above start-up.")
    print(f"A model takes {sizes[0]:.1f} bytes an n-gram; KenLM's default takes {sizes[1]:.1f}.")
    for path in (ARPA, BINARY, OUR_ARPA, MODEL):
        path.unlink()


if __name__ == "__main__":
    main()
