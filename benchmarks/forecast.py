"""A text forecast beside the same learning curve by KenLM: five sizes, each in five folds."""

import sys

from benchmarks.harness import ENUF, SCRATCH, Timing, header, novels, row, run

SHARES = (0.1, 0.325, 0.55, 0.775, 1.0)  # scikit-learn's defaults
FOLDS = 5


def kenlm_curve(text) -> Timing:
    """Only KenLM's own time counts, not that of writing the folds."""
    lines = text.read_bytes().splitlines(keepends=True)
    train, test, model = (SCRATCH / f"curve.{name}" for name in ("train", "test", "arpa"))
    total = Timing(0, 0, 0)
    for fold in range(FOLDS):
        first, last = (len(lines) * edge // FOLDS for edge in (fold, fold + 1))
        test.write_bytes(b"".join(lines[first:last]))
        others = lines[last:] + lines[:first]
        for share in SHARES:
            train.write_bytes(b"".join(others[: round(share * len(others))]))
            total += run(
                f"lmplz -o 3 -S 512M --vocab_pad 1000000 --discount_fallback < {train} > {model}"
                f" && query -v summary {model} < {test}",
                repeats=1,
            )
    return total


def main(sizes=(100_000, 1_000_000, 10_000_000)):
    header("Forecasting a trigram model")
    for tokens in sizes:
        text = novels(tokens)
        ours = run(f"{ENUF} forecast {text} --json")
        row(f"Forecast, {tokens:,} tokens", ours, "KenLM, 5 sizes x 5 folds", kenlm_curve(text))


if __name__ == "__main__":
    main(*([tuple(map(int, sys.argv[1:]))] if sys.argv[1:] else []))
