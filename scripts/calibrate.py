"""Fit the blends' weights on the back-test's CHOICE corpora, and write them into the package.

    python -m scripts.calibrate

Terms are fitted for the least absolute miss. The ends of the interval are fitted by quantile
regression, to the misses of corpora that were left out of that fit.
"""

import subprocess
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from benchmarks.backtest_trials import Trial, trials
from enuf.forecasting.extrapolating import weights as calibration
from enuf.forecasting.extrapolating.blend import Blend, Risks, Weights
from enuf.forecasting.extrapolating.entropy import entropy_blend
from enuf.forecasting.extrapolating.error import error_blend
from enuf.forecasting.extrapolating.projection import STEPS
from enuf.forecasting.extrapolating.unseen import to_probit, unseen_blend

FACTORS = np.array([1, 2, 4, 10, 30, 100])
RIDGE = 0.003
TAIL = 0.05
SIMULATED = 0.35  # the weight of all simulations, where the real corpora have 1
LUCK = 0.7  # the share of a pilot's luck in today's level that the terms need not explain
# A guard must widen the interval even where these corpora say little about it.
LEAST = {
    "few documents": 0.1,
    "tiny pilot": 0.005,
    "repeats": 1.0,
    "empty bins": 0.1,
    "drift": 2.0,
    "new sources": 3.0,
}


@dataclass(frozen=True)
class Case:
    """A blend, and how far the truth is from its level at each of FACTORS."""

    trial: Trial
    blend: Blend
    changes: np.ndarray
    worth: np.ndarray
    """What a miss of 1 counts for. It is 0 where the truth is not known."""


def cases(family, all_trials):
    for trial in all_trials:
        for blend, metric in blends(family, trial):
            truth, level = trial.truth(metric, FACTORS), blend.trend.level
            known, truth = np.isfinite(truth), np.where(np.isfinite(truth), truth, 0)
            worth = 1 / (blend.noise + 0.1) if family == "entropy" else 1
            if family == "unseen":
                truth = to_probit(truth, blend.pilot.instances)
                worth = np.exp(-(truth**2 + level**2) / 4)
            yield Case(trial, blend, (truth - level) * known, worth * known)


def blends(family, trial):
    evidence, pilot = trial.evidence, trial.evidence.pilot
    if family == "unseen" and trial.kind == "table":
        yield unseen_blend(evidence.curves["empty_bins"], pilot), "empty_bins"
    elif family == "unseen":
        yield unseen_blend(evidence.unseen()[-1], pilot), "unseen_ngrams"
        if trial.task.startswith("words"):
            yield unseen_blend(evidence.unseen()[0], pilot), "unseen_words"
    elif family == "entropy" and trial.kind == "text":
        yield entropy_blend(evidence.curves, evidence.unseen(), pilot), "cross_entropy"
    elif family == "error" and trial.kind == "table":
        yield error_blend(evidence, trial.floor), "error"


def sampled(lines):
    """Each line at FACTORS, or each name's."""
    if isinstance(lines[0], dict):
        return {name: sampled([each[name] for each in lines]) for name in lines[0]}
    return np.array([np.interp(np.log(FACTORS), STEPS, line) for line in lines])


def shares(found):
    """A corpus with four times the cases counts twice as much."""
    _, corpus, counts = np.unique(
        [it.trial.source for it in found], return_inverse=True, return_counts=True
    )
    share, simulated = counts[corpus] ** -0.5, np.array([it.trial.is_simulated for it in found])
    if simulated.any():
        share[simulated] *= SIMULATED * share[~simulated].sum() / share[simulated].sum()
    return share[:, None]


def term_fitter(found):
    """Gives the weights with the least absolute miss on every corpus but one."""
    terms = sampled([it.blend.terms for it in found])
    inputs = np.stack(list(terms.values()), axis=-1).reshape(-1, len(terms))
    changes = np.array([it.changes for it in found])
    wanted = (changes - LUCK * changes[:, :1] - sampled([it.blend.known for it in found])).ravel()
    worth = (
        shares(found)
        * [it.worth for it in found]
        * (FACTORS > 1)
        / np.sqrt(np.log(FACTORS.clip(2)))
    )

    def fit(without=None):
        kept = (worth * [[it.trial.source != without] for it in found]).ravel()
        weights = kept
        for _ in range(20):
            normal = inputs.T @ (inputs * weights[:, None])
            normal += np.diag(RIDGE * normal.diagonal())
            fitted = np.linalg.solve(normal, inputs.T @ (weights * wanted))
            misses = np.abs(wanted - inputs @ fitted)
            weights = kept / np.maximum(misses, 0.3 * np.median(misses[kept > 0]))
        return Weights(dict(zip(terms, fitted, strict=True)), {}, {}, {})

    return fit


def fit_ends(found, left_out):
    """The interval's weights with the least pinball loss."""
    each = [it.blend.risks(left_out[it.trial.source]) for it in found]
    risks = Risks(*(sampled([getattr(it, part.name) for it in each]) for part in fields(Risks)))
    changes = np.array([it.changes for it in found])
    unit = risks.margin + np.abs(risks.change) / 5 + 1e-4  # so that wide intervals do not rule
    share = shares(found) * [it.worth > 0 for it in found]
    share[:, 0] *= [not it.blend.pilot.was_cut for it in found]  # today is for the same sources
    share /= share.sum()
    sides = risks.deviations, risks.deviations, risks.allowances
    names = [(side, name) for side, parts in enumerate(sides) for name in parts]
    typical = np.array([(share * np.abs(sides[side][name]) / unit).sum() for side, name in names])
    scales = np.divide(1, typical, out=0 * typical, where=typical > 0)
    powers = np.array([1 if side == 2 else 2 for side, _ in names])

    def weights_of(sizes):
        weights = {}, {}, {}
        for (side, name), weight in zip(names, (sizes * scales) ** powers, strict=True):
            weights[side][name] = LEAST.get(name, 0) + weight
        return Weights({}, *weights)

    def loss(sizes):
        good, bad = risks.ends(weights_of(sizes))
        outside = np.array([good - changes, changes - bad]) / unit
        hinges = (outside + np.sqrt(outside**2 + 0.03**2)) / 2
        return (share * ((bad - good) / unit + hinges.sum(axis=0) / TAIL)).sum()

    start, bounds = np.full(len(names), 0.2), [(0, 5)] * len(names)
    return weights_of(minimize(loss, start, bounds=bounds, options={"maxiter": 40}).x.round(2))


def calibrate(family, all_trials):
    found = list(cases(family, all_trials))
    fit = term_fitter([it for it in found if not it.blend.pilot.was_cut])
    left_out = {source: fit(source) for source in {it.trial.source for it in found}}
    fitted = fit().terms, *fit_ends(found, left_out)[1:]
    return Weights(*({k: float(f"{v:.3g}") for k, v in it.items() if v} for it in fitted))


def main():
    all_trials = [it for it in trials("CHOICE") if not it.contiguous]
    for family in "unseen", "entropy", "error":  # the later ones build on the unseen rates
        calibration.WEIGHTS[family] = calibrate(family, all_trials)
    path = Path(calibration.__file__)
    head = path.read_text().partition("WEIGHTS = ")[0]
    path.write_text(f"{head}WEIGHTS = {calibration.WEIGHTS!r}\n")
    subprocess.run(["ruff", "format", "--quiet", path], check=True)


if __name__ == "__main__":
    main()
