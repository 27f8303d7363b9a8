"""Whole curves to learn from: published ones, and simulations. Each has evenly spaced octaves."""

import numpy as np
import pandas as pd

from benchmarks.harness import DATA
from enuf.forecasting.extrapolating.signals import family_of

LENGTH = 64
CURVES = DATA / "curves"
BY_POINT = ("given", "truth", "training", "spread")
# Our own learners are tested on these, so nothing may be learnt from them.
_TESTED_ON = ("letter", "nursery", "spambase", "kin8nm", "phoneme")


def _bank(records):
    """Arrays by name, with a row for each curve. A missing point is NaN."""
    return {name: np.array([each[name] for each in records]) for name in records[0]}


def _record(rows, truth, step, **facts):
    first = np.log2(rows[0, 0])
    grid = first + step * np.arange(LENGTH)

    def on_grid(table, column):
        return np.interp(
            grid - 0.03,
            np.log2(table[:, 0]) - 0.03 * np.r_[np.ones(len(table) - 1), 0],
            table[:, column],
            right=np.nan,
        )

    points = on_grid(rows, 1), on_grid(truth, 1), on_grid(rows, 2), on_grid(rows, 3)
    return (
        dict(zip(BY_POINT, np.float32(points), strict=True))
        | {"first": first, "step": step}
        | facts
    )


def _runs(name):
    """For each curve, by seed: a table of size, score, training score and spread."""
    rows = pd.read_csv(CURVES / f"{name}.csv.gz", dtype={"seed": str, "dataset": str})
    rows = rows[
        ~(rows.get("runs", pd.Series(5, rows.index)) < 5) & (rows.learner != "DummyClassifier")
    ]
    table = rows.reindex(columns=["size", "value", "train_value", "sd"]).to_numpy(float, copy=True)
    table[rows.metric == "auc", 1:3] = 1 - table[rows.metric == "auc", 1:3]
    found = {}
    for (*key, seed), places in rows.groupby(
        ["collection", "metric", "dataset", "learner", "seed"]
    ).indices.items():
        found.setdefault(tuple(key), {})[seed] = table[places]
    return found


def lcdb():
    """LCDB's means, and its single runs, whose truth is the mean on the same test set."""
    about = pd.read_csv(CURVES / "lcdb_datasets.csv", dtype={"dataset": str}).set_index("dataset")
    about, records = (
        about.assign(share=1 / about.groupby("family").fold.transform("size")).to_dict("index"),
        [],
    )
    for name, step in ("lcdb10", 0.5), ("lcdb11", 0.25):
        for (_, metric, dataset, learner), runs in _runs(name).items():
            facts = about[dataset]
            if facts["family"] in _TESTED_ON:
                continue
            known = {
                "is_rate": metric != "log_loss",
                "family": family_of(learner),
                "classes": facts["classes"],
                "baseline": facts["majority_error"] if metric == "error" else np.nan,
                "fold": str(facts["fold"]),
            }
            weight = facts["share"] ** 0.5 * {"error": 1, "auc": 0.3, "log_loss": 0.1}[metric]
            for seed, run in runs.items():
                same = [it[:, :2] for other, it in runs.items() if other[0] == seed[0]]
                truth = (
                    pd.DataFrame(np.concatenate(same)).groupby(0, as_index=False).mean().to_numpy()
                )
                if len(run) > 4:
                    own = {
                        "task": f"{name} {metric} {dataset} {seed}",
                        "is_mean": seed == "mean",
                        "weight": weight * (1 if seed == "mean" else 0.12),
                    }
                    records.append(_record(run, truth, step, **known, **own))
    return _bank(records)


def _without_signals(**facts):
    unknown = {
        "is_rate": False,
        "family": -1,
        "classes": np.nan,
        "baseline": np.nan,
        "is_mean": False,
    }
    return unknown | {"fold": "", "weight": 1.0} | facts


def fine_tuning():
    """Each task is a fold of its own."""
    curves = {
        key: next(iter(runs.values()))
        for key, runs in _runs("neural").items()
        if key[0] == "finetune"
    }
    return _bank(
        [
            _record(run, run, 1.0, **_without_signals(task=key[2], fold=key[2]))
            for key, run in curves.items()
        ]
    )


def simulations(count=20_000):
    """Smooth curves such as networks give: a plateau, a power law that may bend, and a floor."""
    random, records = np.random.default_rng(0), []
    for number in range(count):
        step, is_rate = random.choice([0.25, 0.35, 0.5, 1.0]), random.random() < 0.6
        octave = step * np.arange(LENGTH)
        exponent, start = np.exp(random.normal(-1.0, 0.55)), random.uniform(-8, 8)
        sharpness = np.exp(random.normal(0.3, 0.5))
        fall = exponent * np.logaddexp2(0, (octave - start) * sharpness) / sharpness
        for _ in range(random.poisson(0.8)):
            change, at, width = (
                exponent * random.uniform(-0.7, 0.7),
                start + random.uniform(0, 16),
                random.uniform(0.3, 2),
            )
            fall += change * width * np.logaddexp2(0, (octave - at) / width)
        top = random.uniform(0.5, 1) if is_rate else 10 ** random.uniform(-1, 1)
        floor = top * random.beta(1.0, 2.5) * (random.random() < 0.9)
        truth = floor + (top - floor) * 2.0 ** -np.maximum.accumulate(fall)
        truth[octave > 20] = np.nan
        roughness = np.exp(random.uniform(-7.5, -3.7))
        wander = np.convolve(random.normal(size=LENGTH + 5), np.ones(6) / 6**0.5, "valid")
        truth *= np.exp(roughness * random.random() * wander)
        given = truth * np.exp(roughness * random.normal(size=LENGTH))
        given, truth = (np.minimum(it, 1 if is_rate else np.inf) for it in (given, truth))
        points = np.float32([given, truth, *np.full((2, LENGTH), np.nan)])
        first = random.choice([random.uniform(5, 14), random.uniform(14, 26)])
        records.append(
            dict(zip(BY_POINT, points, strict=True))
            | _without_signals(first=first, step=step, is_rate=is_rate, task=str(number))
        )
    return _bank(records)
