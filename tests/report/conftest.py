from dataclasses import replace

import numpy as np
import pytest

import enuf

CURVE = {500: 0.71, 1000: 0.76, 2000: 0.80, 4000: 0.825, 8000: 0.845}


@pytest.fixture(scope="session")
def awkward():
    """A name that would be markup, mathematics or a template anywhere that it was not text."""
    return """<script>alert(1)</script></svg> $x^2$ $\\bad{$ "q" &amp; {{ 7*7 }} 正确率"""


@pytest.fixture(scope="session")
def forecasts(awkward):
    """One forecast of each kind, and of each verdict on a target."""
    random = np.random.default_rng(0)
    words = random.zipf(1.4, (400, 12)) % 900
    lines = [" ".join(f"w{word}" for word in line) for line in words]
    x = random.zipf(1.3, 3000) % 400
    y = (x % 2) ^ (random.random(len(x)) < 0.2)
    rows = {awkward: x, "y": y}

    def mistakes(x_train, y_train, x_test, y_test):
        votes = np.bincount(x_train, 2.0 * y_train - 1, minlength=400)
        return {"error": (votes[x_test] > 0) != y_test}

    def labelled(**question):
        return enuf.forecast(rows, label="y", bins=[[awkward]], **question)

    def curve(target):
        table = {"size": list(CURVE), awkward: list(CURVE.values())}
        return enuf.forecast(curve=table, target=(awkward, target), cost=0.25)

    kinds = {
        "text": enuf.forecast(lines, target="perplexity=20", cost=0.001),
        "labelled": labelled(),
        "learner": enuf.forecast(mistakes, x, y),
        "reached": curve(0.75),
        "reachable": curve(0.865),
        "unknown": curve(50),
        "unreachable": labelled(target="error=1%"),
        "two sizes": enuf.forecast(curve={100: 0.5, 200: 0.6}, target="score=0.9"),
        "one line": enuf.forecast(["a"]),
    }
    kinds["nothing held out"] = replace(kinds["one line"], metrics={})
    return kinds
