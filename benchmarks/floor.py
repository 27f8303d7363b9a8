"""How often the floor's bracket holds the true r_opt, and how wide it is.

Run `python -m benchmarks.floor [REPEATS]`. Every figure is seeded and none is a timing.
"""

import sys
from itertools import product

import numpy as np

from benchmarks.harness import DATA
from enuf.theory.distributions import optimal_error, peaked
from enuf.theory.empty import empty_mass
from enuf.theory.floor import bracket_floor
from enuf.theory.simulation import Sample, draw

BROWN = DATA / "brown"
FOLDS = 32
EXPONENTS = {"uniform": 0, "Zipf": 1}
# (bins, instances): from bins that are nearly all empty to a few that are very full.
SIZES = [(5, 5000), (100, 3200), (1000, 30000), (1000, 5000), (5000, 5000), (20000, 3200)]
VALUES = [2, 5, 40]


def worlds(bins, values, random):
    """Kinds of value distribution. Only the first two have the prior that the estimate assumes."""
    base = 1 / np.arange(1, values + 1)
    yield random.dirichlet(np.full(values, 0.5 / values), bins)
    yield random.dirichlet(3 * base / base.sum(), bins)
    same = random.permuted(np.tile(peaked(0.8, values), (bins, 1)), axis=1)
    yield same
    pure = random.random((bins, 1)) < 0.6
    yield np.where(pure, same > 0.5, 1 / values)


def held_out(sample):
    """The mode learner's error on folds of whole documents, and its standard error."""
    fold = sample.document % FOLDS
    seen, bin = np.unique(sample.bin, return_inverse=True)
    total = np.zeros((len(seen), sample.values))
    np.add.at(total, (bin, sample.value), 1)
    errors = []
    for index in range(FOLDS):
        test = fold == index
        tested, row = np.unique(bin[test], return_inverse=True)
        rest = total[tested]
        np.subtract.at(rest, (row, sample.value[test]), 1)
        overall = np.bincount(sample.value[~test], minlength=sample.values) / len(fold)
        errors.append(np.mean((rest + overall).argmax(axis=1)[row] != sample.value[test]))
    return np.mean(errors), np.std(errors, ddof=1) / FOLDS**0.5


def trials(exponent, burstiness, by_document, repeats, sizes=SIZES):
    """A row for each simulation: empty-bin mass, true floor, low, high and estimate."""
    random = np.random.default_rng(2027)
    rows = []
    for (bins, instances), values, _ in product(sizes, VALUES, range(repeats)):
        p = np.arange(1.0, bins + 1) ** -exponent
        p /= p.sum()
        for q in worlds(bins, values, random):
            sample = draw(p, q, instances, burstiness=burstiness, document_size=50, seed=random)
            error = held_out(sample) if by_document else None
            floor = bracket_floor(sample.level(), values, held_out=error)
            truth = optimal_error(p, q)
            rows.append((empty_mass(p, instances), truth, floor.low, floor.high, floor.estimate))
    return np.array(rows)


def coverage(rows):
    _, truth, low, high, _ = rows.T
    return np.mean((low <= truth) & (truth <= high))


def brown():
    """Real documents: tagging each word by itself. The true floor is unknown, but the same."""
    print("\n| Brown documents | Words | Low | Estimate | High |\n|---|---|---|---|---|")
    paths = np.random.default_rng(0).permutation(sorted(BROWN.glob("c???")))
    for documents in (32, 128, len(paths)):
        texts = [path.read_text("ascii").split() for path in paths[:documents]]
        pairs = zip(*(token.rsplit("/", 1) for text in texts for token in text), strict=True)
        word, tag = (np.unique(column, return_inverse=True)[1] for column in pairs)
        document = np.repeat(np.arange(documents), [len(text) for text in texts])
        sample = Sample(word, tag, document, word.max() + 1, tag.max() + 1)
        floor = bracket_floor(sample.level(), sample.values, held_out=held_out(sample))
        ends = f"{floor.low:.1%} | {floor.estimate:.1%} | {floor.high:.1%}"
        print(f"| {documents} | {len(word):,} | {ends} |")


def main(repeats=10):
    print("| Bins | Repeats | Upper end | Runs | Held | Width: w < 5% | 5-30% | > 30% | Miss |")
    print("|---|---|---|---|---|---|---|---|---|")
    settings = [(0, False), (0, True), (0.5, False), (0.5, True), (0.9, True)]
    for (burstiness, by_document), name in product(settings, EXPONENTS):
        rows = trials(EXPONENTS[name], burstiness, by_document, repeats)
        empty, truth, low, high, estimate = rows.T
        band = np.digitize(empty, [0.05, 0.3])
        widths = [
            f"{100 * (high - low)[band == i].mean():.1f}" if i in band else "" for i in range(3)
        ]
        print(
            f"| {name} | {burstiness:.0%} | {'held out' if by_document else 'leave-one-out'} "
            f"| {len(rows)} | {coverage(rows):.1%} | {' | '.join(widths)} "
            f"| {100 * np.abs(estimate - truth).mean():.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
    if BROWN.is_dir():
        brown()
