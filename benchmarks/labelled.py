"""Labelled data: attachment accuracy, the crossover of two chains, and the forecast's cost.

Run `python -m benchmarks.labelled [accuracy] [crossover] [speed] [memory]`.
"""

import sys
from collections import Counter, defaultdict

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import learning_curve

import enuf
from benchmarks.harness import DATA, ENUF, SCRATCH, call, header, row, run

POOLED = "v,n,p,o > v,n,p+v,p,o+n,p,o > v,p+n,p+p,o > p"
# A coarse chain and a fine one, whose measured curves cross between a tenth of Brown and all of it.
PAIRS = [
    ("word > word:suffix3", "word,tag[-1] > word"),
    ("word > word:suffix3", "word,word[1] > word"),
    ("word:suffix5", "word"),
    ("word:suffix3", "word,tag[-1]"),
]
BINS = ["word,context", "context"]


def accuracy():
    print("\n### Prepositional-phrase attachment\n\n| Chain | Development | Test |\n|---|--:|--:|")
    for bins in ("p", POOLED):
        model = enuf.Classifier(bins, label="y", columns="id,v,n,p,o,y")
        model.fit(DATA / "ppattach" / "training")
        scores = (f"{model.score(DATA / 'ppattach' / name):.2%}" for name in ("devset", "test"))
        print(f"| `{bins}` | {' | '.join(scores)} |")


def crossover():
    """Each tenth is every tenth file of Brown. The whole corpus gives the measured crossover."""
    print("\n### Where the finer chain overtakes, in Brown words\n")
    print("| Coarse | Fine | Measured | First tenth | Median of ten (range) | Interval holds |")
    print("|---|---|--:|--:|--:|--:|")
    files = sorted((DATA / "brown").glob("c[a-r][0-9][0-9]"))

    def find(paths, chains):
        found = enuf.compare(paths, label="tag", chains=chains).crossovers
        return next((each for each in found if each.winner == chains[1]), None)

    def shown(size):
        return f"{round(size, -3):,.0f}" if np.isfinite(size) else "never"

    for chains in PAIRS:
        truth = find(files, chains).instances
        tenths = [find(files[first::10], chains) for first in range(10)]
        sizes = np.array([(each and each.instances) or np.inf for each in tenths])
        held = sum(bool(it and it.low <= truth <= (it.high or np.inf)) for it in tenths)
        spread = f"{shown(np.median(sizes))} ({shown(sizes.min())} to {shown(sizes.max())})"
        cells = [*(f"`{each}`" for each in chains), shown(truth), shown(sizes[0]), spread]
        print(f"| {' | '.join(cells)} | {held} of 10 |", flush=True)


def rows(size, bins):
    """Uniform bins, five labels, and a floor of 16%."""
    random = np.random.default_rng(0)
    which = random.integers(bins, size=size)
    label = np.where(random.random(size) < 0.8, which % 5, random.integers(5, size=size))
    columns = {"word": which // 100, "context": which % 100, "label": label}
    return pd.DataFrame({name: name + pd.Series(ids).astype(str) for name, ids in columns.items()})


class Counters(ClassifierMixin, BaseEstimator):
    """The mode learner with back-off, as it is usually written."""

    def fit(self, X, y):
        counts = defaultdict(Counter)
        for word, context, label in zip(
            X.word.tolist(), X.context.tolist(), y.tolist(), strict=True
        ):
            counts[word, context][label] += 1
            counts[context][label] += 1
        self.modes_ = {key: labels.most_common(1)[0][0] for key, labels in counts.items()}
        self.commonest_, self.classes_ = y.mode()[0], y.unique()
        return self

    def predict(self, X):
        get, pairs = self.modes_.get, zip(X.word.tolist(), X.context.tolist(), strict=True)
        return np.array([get(pair) or get(pair[1], self.commonest_) for pair in pairs])


class Frames(ClassifierMixin, BaseEstimator):
    """The same with no loop over the rows."""

    def fit(self, X, y):
        levels = [level.split(",") for level in BINS]
        counts = (X[level].assign(label=y).value_counts().reset_index() for level in levels)
        self.modes_ = [
            each.drop_duplicates(level)[[*level, "label"]]
            for each, level in zip(counts, levels, strict=True)
        ]
        self.commonest_, self.classes_ = y.mode()[0], y.unique()
        return self

    def predict(self, X):
        fine, coarse = (X.merge(modes, how="left").label for modes in self.modes_)
        return fine.fillna(coarse).fillna(self.commonest_).to_numpy()


def speed():
    """Both start from one data frame and may use every core. The peer has its default 25 fits."""
    header("Forecast of 1M labelled rows in 100,000 bins")
    frame = rows(1_000_000, 100_000)
    X, y = frame[["word", "context"]], frame["label"]
    ours = call(lambda: enuf.forecast(frame, label="label", bins=BINS))
    for name, peer in (("dictionaries", Counters()), ("pandas", Frames())):
        theirs = call(lambda peer=peer: learning_curve(peer, X, y, n_jobs=-1), repeats=1)
        row("`enuf.forecast`", ours, f"`learning_curve`, counting with {name}", theirs)


def memory():
    header("10M labelled rows in 1M bins, from CSV")
    path, model = SCRATCH / "labelled-10M.csv", SCRATCH / "labelled.enuf"
    if not path.exists():
        rows(10_000_000, 1_000_000).to_csv(path, index=False)
    options = f"{path} --label label --bins {BINS[0]} --bins {BINS[1]}"
    row("`enuf train`", run(f"{ENUF} train {options} -o {model}", 2))
    row("`enuf forecast`", run(f"{ENUF} forecast {options}", 2))


if __name__ == "__main__":
    for part in (accuracy, crossover, speed, memory):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
