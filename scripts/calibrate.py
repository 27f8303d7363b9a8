"""Fit the forecasts' weights on the back-test's CHOICE corpora, and write them into the package.

    python -m scripts.calibrate

Terms are fitted for the least absolute miss. Variances are fitted to the misses of corpora left
out of that fit, then scaled until 90% of those misses lie inside the interval.
"""

import subprocess
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.optimize import brentq, minimize

from benchmarks.backtest_trials import Trial, trials
from enuf.forecasting.extrapolating import weights as calibration
from enuf.forecasting.extrapolating.blend import Blend, Weights
from enuf.forecasting.extrapolating.entropy import entropy_blend
from enuf.forecasting.extrapolating.error import error_blend
from enuf.forecasting.extrapolating.power_law import score_blend
from enuf.forecasting.extrapolating.projection import STEPS
from enuf.forecasting.extrapolating.unseen import to_probit, unseen_blend

RIDGE = 0.003
COVERAGE = 0.9
# A guard must widen the interval even where these corpora say little about it.
LEAST_VARIANCES = {"few documents": 0.25, "tiny pilot": 0.015, "repeats": 1.0, "empty bins": 0.5}


@dataclass(frozen=True)
class Case:
    """An blend, and the truth at one step ahead on the blend's scale."""

    trial: Trial
    blend: Blend
    step: float
    truth: float
    worth: float
    """What a miss of 1 on this scale counts for."""

    def at(self, line):
        return float(np.interp(self.step, STEPS, line + 0 * STEPS))


def cases(family, all_trials):
    for trial in all_trials:
        for blend, metric in blends(family, trial):
            for size, truths in trial.truths:
                if (step := np.log(size / trial.instances)) < np.log(2):
                    continue
                truth, worth = truths[metric], 1.0
                if family == "unseen":
                    truth = float(to_probit(truth, blend.pilot.instances))
                    worth = np.exp(-(truth**2 + blend.trend.level**2) / 4)
                elif family == "entropy":
                    worth = 1 / (blend.noise + 0.1)
                yield Case(trial, blend, step, truth, worth / step)


def blends(family, trial):
    evidence = trial.evidence
    if trial.kind == "text":
        pilot, unseen = evidence.pilot, evidence.unseen()
        if family == "unseen":
            yield unseen_blend(unseen[-1], pilot), "unseen_ngrams"
        if family == "entropy":
            yield entropy_blend(evidence.curves, unseen, pilot), "cross_entropy"
        if family == "unseen" and trial.task.startswith("words"):
            yield unseen_blend(unseen[0], pilot), "unseen_words"
        if family == "score" and trial.task == "words-3":
            yield score_blend(evidence.curves["cross_entropy"], pilot, 0), "cross_entropy"
    elif trial.kind == "table":
        if family == "unseen":
            yield unseen_blend(evidence.curves["empty_bins"], evidence.pilot), "empty_bins"
        if family == "error":
            yield error_blend(evidence, trial.floor), "error"
        if family == "score":
            yield from elsewhere(trial, evidence.curves["error"].noise, evidence.pilot)
    elif family == "score":
        pilot, curves = evidence.pilot, evidence.curves
        yield score_blend(curves["error"], pilot, 0), "error"
        yield from elsewhere(trial, curves["error"].noise, pilot)


def elsewhere(trial, noise, pilot):
    """Curves such as users bring: a mean of five runs at each size, and a rougher single run."""
    smooth = replace(trial.usual["error"], noise=noise)
    luck = np.random.default_rng(trial.instances).normal(0, noise, len(smooth.values))
    for curve in smooth, replace(smooth, values=np.abs(smooth.values + luck)):
        yield score_blend(curve, pilot, 0), "error"


def fit_terms(terms, changes, worth):
    """Least absolute misses, by reweighting, with a little shrinkage."""
    weights = worth
    for _ in range(30):
        normal = terms.T @ (terms * weights[:, None])
        normal += np.diag(RIDGE * normal.diagonal() + 1e-12)
        terms = np.linalg.solve(normal, terms.T @ (weights * changes))
        misses = np.abs(changes - terms @ terms)
        weights = worth / np.maximum(misses, 0.3 * np.median(misses))
    return terms


def fit_variances(squares, known, misses, share):
    """The likeliest variances, if misses follow Student's t with 5 degrees of freedom."""
    scales = squares.mean(axis=0) / np.mean(misses**2) + 1e-30

    def loss(logs):
        variance = (known + squares / scales @ np.exp(logs)) / 2.015**2 + 1e-12
        return share @ (np.log(variance) / 2 + 3 * np.log1p(misses**2 / variance / 5))

    found = minimize(loss, np.full(len(scales), -1.0), bounds=[(-12, 6)] * len(scales))
    return np.where(found.x > -7, np.exp(found.x) / scales, 0) * squares.any(axis=0)


def calibrate(family, all_trials):
    found = list(cases(family, all_trials))
    corpus = np.array([case.trial.corpus for case in found])
    contiguous = np.array([case.trial.contiguous for case in found])
    cut = np.array([case.blend.pilot.was_cut for case in found])
    usual = ~contiguous & ~cut
    size = Counter(corpus[usual])
    share = np.array([size[name] ** -0.5 if size[name] else 0 for name in corpus]) * usual
    share /= share.sum()
    counts = np.array([case.worth for case in found])
    if family == "score":  # bits and rates, so each miss counts against its own curve
        counts /= [abs(case.truth) + 0.1 for case in found]
    worth = share * counts

    names = list(found[0].blend.terms)
    terms = np.array([[case.at(it) for it in case.blend.terms.values()] for case in found])
    wanted = np.array([it.truth - it.blend.trend.level - it.at(it.blend.known) for it in found])

    def gains_without(name):
        fitted = fit_terms(terms, wanted, worth * (corpus != name)) if names else []
        return Weights(dict(zip(names, fitted, strict=True)), {}, {})

    left_out = {name: gains_without(name) for name in set(corpus)}
    changes = [case.blend.change(left_out[case.trial.corpus]) for case in found]
    pairs = list(zip(found, changes, strict=True))
    misses = np.array([it.truth - it.blend.trend.level - it.at(change) for it, change in pairs])
    deviations = [
        {k: it.at(v) for k, v in it.blend.deviations(change).items()} for it, change in pairs
    ]
    squares = np.array([list(each.values()) for each in deviations]) ** 2
    margins = np.array([case.blend.margin() for case in found])
    least = np.array([LEAST_VARIANCES.get(name, 0) for name in deviations[0]])
    variances = least + fit_variances(squares, margins**2 + squares @ least, misses, share)
    room = -np.array([case.at(change) for case, change in pairs])
    best = room + np.array([case.at(case.blend.best_case(change)) for case, change in pairs])
    worst = room + np.array([case.blend.worst_case() for case in found])
    drifts = np.array([case.at(*case.blend.allowances().values()) for case in found])

    def edges(scale, on_drift):
        half = np.sqrt(margins**2 + scale * squares @ variances)
        bad = np.minimum(half, room + margins) + on_drift * drifts
        return np.maximum(-half, best), np.minimum(bad, worst)

    def overshoot(amount, scale, group):
        """The loss whose least is at the 90th percentile of the misses."""
        excess = misses - edges(scale, amount)[1]
        return counts[group] @ np.maximum(COVERAGE * excess, (COVERAGE - 1) * excess)[group]

    def shortfall(scale):
        low, high = edges(scale, allowances["drift"])
        return COVERAGE - share @ ((low <= misses) & (misses <= high))

    scale, allowances = 1.0, {}
    for _ in range(3):
        for name, group, most in (("drift", contiguous & ~cut, 2), ("drift when cut", cut, 5)):
            amounts = np.arange(0.5, most + 0.01, 0.05)
            allowances[name] = min(amounts, key=lambda it: overshoot(it, scale, group))
        scale = brentq(shortfall, 0, 50)
    print(f"{family}: {usual.sum():,} cases, mean miss {worth @ np.abs(misses) / worth.sum():.4f}")
    risk_weights = dict(zip(deviations[0], scale * variances, strict=True))
    fitted = gains_without(None).terms, risk_weights, allowances
    return Weights(*({k: float(f"{v:.3g}") for k, v in each.items()} for each in fitted))


def main():
    all_trials = trials("CHOICE")
    for family in calibration.WEIGHTS:  # in order: the later ones build on the unseen rates
        calibration.WEIGHTS[family] = calibrate(family, all_trials)
    path = Path(calibration.__file__)
    head = path.read_text().partition("WEIGHTS = ")[0]
    path.write_text(f"{head}WEIGHTS = {calibration.WEIGHTS!r}\n")
    subprocess.run(["ruff", "format", "--quiet", path], check=True)


if __name__ == "__main__":
    main()
