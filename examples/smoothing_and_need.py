"""How do smoothing and back-off change the data that a task needs?

    python examples/smoothing_and_need.py TABLE LABEL "FINE > COARSE" [ESTIMATOR ...]

The baseline is Lauer's mode learner on the finest level alone. For each other learner, this
measures the size at which its curve reaches the error that the baseline has at its largest size.
"""

import sys

import numpy as np

import enuf
from enuf.forecasting.crossover import first_crossing

table, label, chain, *estimators = sys.argv[1:]
finest = chain.partition(">")[0].strip()
learners = [(finest, "mode"), (chain, "mode"), *((chain, name) for name in estimators)]

curves = {}
for bins, estimator in learners:
    forecast = enuf.forecast(table, label=label, bins=bins, estimator=estimator)
    points = forecast.metrics["error"].curve
    curves[f"{estimator}: {bins}"] = np.array([(p.instances, p.value) for p in points]).T

sizes, baseline = next(iter(curves.values()))
width, shown = max(map(len, curves)), [0, len(sizes) // 2, -1]
print(" " * width, *(f"{size:9,.0f}" for size in sizes[shown]), f"  to reach {baseline[-1]:.1%}")
for name, (sizes, errors) in curves.items():
    needed = first_crossing(sizes, errors - baseline[-1] - 1e-12)
    need = "more" if needed is None else f"{needed:,} ({needed / sizes[-1]:.0%})"
    bound = "under " if errors[0] < baseline[-1] else ""
    print(name.ljust(width), *(f"{error:9.1%}" for error in errors[shown]), f"  {bound}{need}")
