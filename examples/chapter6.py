"""Chapter 6 of Manning and Schütze (1999), rerun on the chapter's own Austen corpus.

    python examples/chapter6.py FOLDER

FOLDER holds the two files from the book's companion site: austen.txt, five novels to train on, and
ja-pers-clean.txt, Persuasion, to test on. Their lines are not sentences, so each is read as one
stream. Its one <s> and </s> add one to some of the book's counts.
"""

import sys
from pathlib import Path

import enuf

# Mean held-out counts of bigrams seen 1 to 9 times in AP newswire (Church and Gale, 1991).
CHURCH_AND_GALE = [0.448, 1.25, 2.24, 3.23, 4.21, 5.23, 6.21, 7.21, 8.26]
SHOWN = ["mle", "laplace", "deleted", "good-turing", "simple-good-turing"]


def frequencies(training):
    print("Frequencies of frequencies\n")
    print(
        f"order {'tokens':>8} {'types':>8} {'possible':>9}", *(f"{f'N{r}':>8}" for r in range(1, 6))
    )
    orders = enuf.counts(training, order=3, sentences="none").orders
    for each in orders:
        sizes = f"{each.instances:8,} {each.observed:8,} {each.possible:9.2e}"
        print(f"{each.order:5} {sizes}", *(f"{each.frequencies[r]:8,}" for r in range(1, 6)))
    return orders


def adjusted_counts(training):
    print("\nr* for the bigrams of one half of the text, and what the other half shows\n")
    table = enuf.counts(training, order=2, sentences="none").r_star
    columns = {name: table.estimators[name] for name in SHOWN}
    columns["held-out truth"] = table.truth
    columns["r - 0.75"] = [None, *(r - 0.75 for r in range(1, 10))]
    columns["Church and Gale"] = [None, *CHURCH_AND_GALE]
    print(f"{'r':18}", *(f"{r:8}" for r in range(10)))
    for name, cells in columns.items():
        print(f"{name:18}", *(f"{'':8}" if cell is None else f"{cell:8.3g}" for cell in cells))
    return table


def back_off(training, test):
    print("\nKatz back-off on Persuasion\n")
    print("order  cross-entropy  perplexity  without unknown words")
    scores = {}
    for order in (2, 3, 4):
        model = enuf.train(training, order=order, estimator="katz", sentences="none")
        scores[order] = score = model.score(test)
        perplexities = f"{score.perplexity:11.1f} {score.perplexity_known:22.1f}"
        print(f"{order:5} {score.cross_entropy:9.3f} bits {perplexities}")
    return scores


def main(folder):
    training, test = Path(folder, "austen.txt"), Path(folder, "ja-pers-clean.txt")
    return frequencies(training), adjusted_counts(training), back_off(training, test)


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
