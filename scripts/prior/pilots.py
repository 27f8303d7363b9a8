"""Pilots of our own learners, measured as a forecast measures them, beside what more data gave."""

import pickle
from itertools import chain

import numpy as np

from benchmarks.harness import SCRATCH
from enuf.base.errors import EnufError
from enuf.base.work import working
from enuf.data.tables.read import read_table
from enuf.forecasting.extrapolating.scale import Scale
from enuf.forecasting.measuring.measurement import Curve
from enuf.forecasting.measuring.pilot import Pilot
from enuf.labelled.table_task import TableTask
from enuf.labelled.training import columns_of, dataset_of
from scripts.prior import tasks

CACHE = SCRATCH / "pilots"
_ROWS, _LEAST = 32_000, 150


def own_pilots():
    """For each learner and metric: its task's family, its scale, curve, signals and truth."""
    CACHE.mkdir(exist_ok=True)
    if not (CACHE / "done").exists():
        for number, (family, rows) in enumerate(chain(tasks.texts(), tasks.tables())):
            if not (path := CACHE / f"{number:03}.pickle").exists():
                with working(1):
                    path.write_bytes(pickle.dumps(list(_measure(family, rows, number))))
        (CACHE / "done").touch()
    return [
        each for path in sorted(CACHE.glob("*.pickle")) for each in pickle.loads(path.read_bytes())
    ]


def _dataset(rows):
    metrics = ["rmse"] if rows.y.dtype.kind == "f" else ["error", "macro_f1"]
    options = {"metric": metrics, "features": list(rows.columns.drop("y"))}
    return dataset_of(columns_of(read_table(rows), "y", options), options)


def _truth(rows):
    """By metric and learner, the score on the last quarter after training on more and more."""
    dataset, pool = _dataset(rows), len(rows) * 3 // 4
    goal, test, sizes = dataset.goal, np.arange(pool, len(rows)), pool >> np.arange(7, -1, -1)
    sizes, found = sizes[sizes >= _LEAST / 2], {}
    for size in sizes:
        samples = [
            dataset.sample(np.arange(size) + it * size, 0) for it in range(min(pool // size, 3))
        ]
        for learner in dataset.learners:
            outcomes = [
                goal.outcome(test, it.fitted(learner).predict(dataset.features, test), None)
                for it in samples
            ]
            for name, metric in goal.metrics.items():
                found.setdefault((name, learner.name), []).append(
                    np.mean(list(map(metric.of, outcomes)))
                )
    return {key: Curve(sizes.astype(float), np.array(values), 0.0) for key, values in found.items()}


def _measure(family, rows, seed):
    rows, random = (
        rows.sample(min(len(rows), _ROWS), random_state=seed),
        np.random.default_rng(seed),
    )
    truth, pool = _truth(rows), len(rows) * 3 // 4
    for size in (
        np.geomspace(_LEAST, max(pool / 5, _LEAST), 12 if "text" in rows else 5)
        * 1.2 ** random.random()
    ):
        try:
            task = TableTask(
                _dataset(rows.iloc[random.choice(pool, int(size), replace=False)]), seed
            )
        except EnufError:
            continue
        folds = task.deal(seed)
        race = task.measure(folds, Pilot.of(folds, "rows"))
        for name, learner in truth:
            if learner in race.finalists and name in race.curves:
                metric, curve = race.metrics[name], race.tested[name][learner]
                scale = Scale(metric.higher_is_better, metric.unit, metric.least, metric.most)
                yield family, scale, curve, race.signals(name, learner), truth[name, learner]


if __name__ == "__main__":
    print(len(own_pilots()), "pilots")
