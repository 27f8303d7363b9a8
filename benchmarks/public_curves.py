"""The forecaster on published learning curves, by the protocol that lies beside them.

python -m benchmarks.public_curves [FOLD...]

Each fold of LCDB, and each fine-tuning task, is forecast by a prior trained here without it.
"""

import runpy
import sys
from functools import cache

import numpy as np

from benchmarks.harness import DATA
from enuf.forecasting.extrapolating import prior
from enuf.forecasting.extrapolating.scale import Scale
from enuf.forecasting.extrapolating.score import project_on
from enuf.forecasting.extrapolating.signals import Signals, best_of
from enuf.forecasting.measuring.measurement import Curve
from enuf.forecasting.measuring.pilot import Pilot
from enuf.forecasting.odds import chance_of
from scripts.prior.training import train

PROTOCOL = runpy.run_path(str(DATA / "curves" / "protocol.py"))
TASKS = {"flan": 1, "wmt19": 2}  # each is left out together with a fold
RIVALS = (
    "LogisticRegression",
    "RandomForest",
    "GradientBoosting",
    "ens.RandomForest",
    "ens.GradientBoosting",
)


@cache
def trained_without(fold):
    return train([str(fold), *(task for task, own in TASKS.items() if own == fold)])


def projection(case, folds, signals=None):
    fold = case.fold if case.facts else TASKS.get(case.group.split()[0], folds[0])
    prior.shipped = lambda: trained_without(fold if fold in folds else folds[0])
    scale = Scale(False, "rate", 0, 1) if case.rate else Scale(False, least=0)
    curve = Curve(case.given.sizes, case.given.values, 0.0)
    return project_on(scale, "", curve, Pilot(round(curve.instances[-1])), signals)


def signals_of(case, curves=None):
    """With `curves`, a linear model, a forest and boosting are rivals, as in a table's forecast."""
    sizes, facts, rivals = case.given.sizes, case.facts, []
    for (*_, learner), runs in curves or ():
        if learner in RIVALS and learner != facts["learner"] and "mean" in runs:
            rivals.append(Curve(runs["mean"].sizes, runs["mean"].values, 0.0))
    known = (
        None if np.isnan(it) else it
        for it in (facts["classes"], facts["majority_error"], case.given.sd[-1])
    )
    return Signals(
        facts["learner"], Curve(sizes, case.given.train, 0.0), best_of(rivals, sizes, False), *known
    )


def lines(found):
    def method(case, factors):
        line, steps = found(case), np.log(np.maximum(factors, 1))
        return np.array(
            [
                np.interp(steps, np.linspace(0, np.log(1e6), len(line.value)), it)
                for it in (line.value, line.low, line.high)
            ]
        )

    return method


def odds(cases, found):
    """For random targets at 2x, 10x and 100x: the chance stated, and how often they were met."""
    random, pairs = np.random.default_rng(0), []
    for case in cases:
        line = found(case)
        for place, factor in (12, 2), (40, 10), (80, 100):
            goal = case.given.values[-1] * np.exp(random.normal(-0.1, 0.15) * np.log(factor))
            if np.isfinite(truth := case.truth.at(factor * case.given.sizes[-1])):
                pairs.append((chance_of(line, goal)[place], truth <= goal))
    stated, met = np.array(pairs).T
    tenth = np.minimum(10 * stated, 9).astype(int)
    return " ".join(
        f"{stated[tenth == it].mean():.0%}: {met[tenth == it].mean():.0%};"
        for it in np.unique(tenth)
    )


def main(folds):
    old, new, neural = (
        PROTOCOL["read"](DATA / "curves" / f"{it}.csv.gz") for it in ("lcdb10", "lcdb11", "neural")
    )
    alone = {"pow3": PROTOCOL["pow3"], "curve alone": lines(lambda case: projection(case, folds))}
    columns = [
        "miss 2x",
        "miss 10x",
        "miss 100x",
        "/pow3",
        "5%",
        "95%",
        "in 2x",
        "in 10x",
        "in 100x",
        "int. score",
        "size off",
    ]

    def show(name, cases, methods):
        title, figures = PROTOCOL["score"](cases, methods)
        print(
            f"\n{name}: {title}\n{figures[columns].to_string(float_format='%.2f', na_rep='')}",
            flush=True,
        )

    for name, curves, one_run in (
        ("1.0, one run", old, True),
        ("1.0, mean", old, False),
        ("1.1, mean", new, False),
    ):
        cases, by_set = PROTOCOL["lcdb_cases"](curves, "error", one_run, folds), {}
        for key, runs in curves.items():
            by_set.setdefault(key[1:3], []).append((key, runs))

        def informed(case, by_set=by_set, one_run=one_run):
            return projection(
                case,
                folds,
                signals_of(case, None if one_run else by_set["error", case.facts["dataset"]]),
            )

        two = lines(
            lambda it: projection(it, folds, Signals(it.facts["learner"], signals_of(it).training))
        )
        show(
            f"LCDB {name}",
            cases,
            alone | {"training score, family": two, "all signals": lines(informed)},
        )
        print("Odds stated and met:", odds(cases, informed))
    if folds == [0]:  # choices are made on this fold alone
        return
    others = {
        "Fine-tuning": {"finetune"},
        "Images": {"scaling-IC"},
        "Language": {"overtrain", "scaling-LM", "scaling-NMT"},
    }
    for name, collections in others.items():
        show(name, PROTOCOL["other_cases"](neural, collections), alone)
    print(PROTOCOL["score_benchmark"](alone).to_string(float_format="%.4f", na_rep=""))


if __name__ == "__main__":
    main(list(map(int, sys.argv[1:])) or [1, 2])
