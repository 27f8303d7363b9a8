"""How much does the size for a target 10x away depend on the seed?

python -m benchmarks.backtest_seeds [REPORT|CHOICE]
"""

import sys

import numpy as np

from benchmarks.backtest_trials import tasks_of
from enuf.base.work import working
from enuf.data.folds import LEAST_FOLDS
from enuf.forecasting.crossover import first_crossing
from enuf.forecasting.extrapolating.projection import FACTORS

SEEDS = 10
PILOTS = {"table": 4000, "text": 100_000}  # in rows and in characters


def spread(pilot):
    """The largest size over the smallest. The target is the median forecast at 10x."""
    ahead = [next(iter(pilot.study(seed).projections.values())) for seed in range(SEEDS)]
    target = np.median([each.at(10).value for each in ahead])
    sizes = [first_crossing(FACTORS * it.instances, it.value - target) or np.inf for it in ahead]
    return max(sizes) / min(sizes)


def main(role="REPORT"):
    random, spreads = np.random.default_rng(0), {kind: [] for kind in PILOTS}
    for kind, corpus, task, build in tasks_of(role):
        if kind == "table" or task == "words-3":
            lengths, problem_of = build(random)
            order = random.permutation(len(lengths))
            enough = np.searchsorted(np.cumsum(lengths[order]), PILOTS[kind]) + 1
            taken = order[: max(enough, LEAST_FOLDS) if kind == "table" else enough]
            with working(threads=1):
                spreads[kind].append(spread(problem_of(np.sort(taken))))
            print(f"{spreads[kind][-1]:6.2f}  {corpus}, {task}", flush=True)
    for kind, found in spreads.items():
        print(f"{kind}: the median is {np.median(found):.2f}, of {len(found)} tasks")


if __name__ == "__main__":
    main(*sys.argv[1:])
