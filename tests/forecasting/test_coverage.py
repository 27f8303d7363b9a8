"""How often the 90% intervals hold, for each kind of task, on simulations with a known truth.

With 40 seeds, an honest interval holds under 32 times once in 65 tries.
"""

import numpy as np
import pytest
from scipy.stats import norm
from sklearn.naive_bayes import GaussianNB

import enuf

SEEDS, LEAST = 40, 32


def holds(result, name, today, tenfold):
    metric = result.metrics[name]
    now, ahead = metric.band[0], metric.forecast[1]
    return now.low <= today <= now.high, ahead.low <= tenfold <= ahead.high


def check(trial):
    held = np.sum([trial(np.random.default_rng(seed)) for seed in range(SEEDS)], axis=0)
    assert held.min() >= LEAST, held


def two_clouds(random, rows=3000):
    """Two classes whose means are 2 apart, so the least error is 15.9% and the best AUC 92.1%."""
    y = random.integers(2, size=rows)
    return random.normal(size=(rows, 4)) + y[:, None], y


ACCURACY, AUC = norm.cdf(1), norm.cdf(2**0.5)


@pytest.mark.parametrize(
    ("scoring", "truth"), [(None, 1 - ACCURACY), ("accuracy", ACCURACY), ("roc_auc", AUC)]
)
def test_an_estimator(scoring, truth):
    def trial(random):
        result = enuf.forecast(GaussianNB(), *two_clouds(random), scoring=scoring, threads=1)
        return holds(result, scoring or "error", truth, truth)

    check(trial)


@pytest.mark.parametrize("rows", [3000, 10_000])
def test_a_function_that_gives_one_number(rows):
    def accuracy(x, y, test_x, test_y):
        return np.mean((test_x.sum(axis=1) > x.sum(axis=1).mean()) == test_y)

    check(
        lambda it: holds(enuf.forecast(accuracy, *two_clouds(it, rows)), "score", *[ACCURACY] * 2)
    )


def words(random, count, exponent=1.2, types=None):
    """From an open vocabulary, or a closed one of so many types."""
    if types is None:
        return random.zipf(exponent, count) % 10**6
    weights = np.arange(1, types + 1) ** -exponent
    return random.choice(types, count, p=weights / weights.sum())


def holds_ahead(result, name, tenfold):
    ahead = result.metrics[name].forecast[1]
    return [ahead.low <= tenfold <= ahead.high]


@pytest.mark.parametrize("types", [None, 3000])
def test_bins(types):
    """The weights are fitted across tasks, so each seed is another task."""

    def trial(random):
        exponent, labels = random.uniform(1.1, 1.6), random.integers(2, 6)
        noise = random.uniform(0, 0.2)

        def rows(count):
            word = words(random, count, exponent, types)
            return {"word": word, "y": (word + (random.random(count) < noise)) % labels}

        truth = enuf.train(rows(30_000), label="y", bins="word").evaluate(rows(100_000)).error
        return holds_ahead(enuf.forecast(rows(3000), label="y", bins="word"), "error", truth)

    check(trial)


@pytest.mark.parametrize(
    ("memory", "seeds", "types"), [(None, SEEDS, None), (None, SEEDS, 3000), ("1M", 4, None)]
)
def test_text(memory, seeds, types):
    """A study in parts is slow, and gives the curves of one in memory. A few seeds do for it."""
    random, options = np.random.default_rng(SEEDS), {"order": 2, "vocab_size": 10**6}

    def text(count):
        return words(random, (count, 20), types=types).tolist()

    truth = enuf.train(text(5000), **options).score(text(10_000)).cross_entropy
    results = (enuf.forecast(text(500), memory=memory, **options) for _ in range(seeds))
    held = sum(holds_ahead(result, "cross_entropy", truth)[0] for result in results)
    assert held >= seeds * LEAST // SEEDS


def test_a_system():
    def phrases(random, count):
        word = words(random, count) % 40
        attaches = np.where((word % 2 == 1) ^ (random.random(count) < 0.2), "V", "N")
        others = dict.fromkeys(["verb", "noun", "object"], ["it"] * count)
        return others | {"preposition": word, "label": attaches}

    def trial(random):
        system = enuf.train_system("attachment", phrases(random, 2000))
        cases = phrases(random, 2000) if random.random() < 0.5 else None
        return holds(system.forecast(cases), "error", 0.2, 0.2)

    check(trial)


def test_a_table_of_runs():
    sizes = np.repeat(250 * 2 ** np.arange(5), 3)

    def trial(random):
        exponent = random.uniform(0.2, 0.5)
        today, tenfold, *runs = 0.1 + 0.1 * (np.append([4000, 40_000], sizes) / 4000) ** -exponent
        curve = {"size": sizes, "error": runs + random.normal(0, 0.005, len(sizes))}
        return holds(enuf.forecast(curve=curve), "error", today, tenfold)

    check(trial)
