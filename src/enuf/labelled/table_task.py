"""The task of a labelled table: the best of several learners at each size."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from enuf.base.arrays import Floats, Integers
from enuf.data.documents import Documents
from enuf.data.folds import Folds
from enuf.forecasting.extrapolating.power_law import project_metric
from enuf.forecasting.extrapolating.projection import FACTORS, Projection
from enuf.forecasting.measuring.curves import Measurements, Scorer, measure
from enuf.forecasting.measuring.designs import Effort, Size, sparing
from enuf.forecasting.measuring.measurement import Curve, Measurement, Statistics
from enuf.forecasting.measuring.pilot import Evidence, Pilot
from enuf.forecasting.measuring.selection import as_chosen, chances, could_win
from enuf.forecasting.study import Study
from enuf.forecasting.tasks.rows import RowsTask
from enuf.labelled.dataset import Dataset
from enuf.labelled.remarks import put_in_words

_BEHIND = 1.03
_FINAL_SIZES = 2  # the largest, which are kept for the learners that could win


@dataclass(frozen=True)
class Race(Evidence):
    """`curves` are those of the learner that the data would choose at each size."""

    by_learner: dict[str, dict[str, Curve]]
    """A learner that was dropped has shorter ones."""
    finalists: tuple[str, ...]


class TableTask(RowsTask[Documents]):
    noun = "rows"
    effort = Effort(training=50_000, testing=100_000, rounds=4)

    def __init__(self, dataset: Dataset, seed: int = 0) -> None:
        self.dataset, self.holdout, self.data = dataset, dataset.holdout, dataset.holdout.documents
        self._goal, self._seed, self._running = dataset.goal, seed, list(dataset.learners)
        self._opens = dataset.features.opens if dataset.goal.labels.kind == "tags" else None

    def shuffled_design(self, folds: Folds[Documents]) -> list[Size]:
        return sparing(folds, self.effort)

    def scorer(self, example: Documents) -> Scorer[Documents]:
        return self._scores

    def _scores(self, training: Documents, test: Documents) -> dict[str, Statistics]:
        goal, features, found = self._goal, self.dataset.features, dict[str, Statistics]()
        sample, boost = self.dataset.sample(training.rows, self._seed), goal.boost(training.rows)
        for learner in self._running:
            said = sample.fitted(learner).predict(
                features, test.rows, boost, goal.needs_probabilities
            )
            statistics = goal.statistics(goal.outcome(test.rows, said, self._opens))
            found |= {f"{name}[{learner.name}]": each for name, each in statistics.items()}
        return found

    def measure(self, folds: Folds[Documents], pilot: Pilot) -> Race:
        """A race: all the learners try the small sizes, and those that could win go on."""
        sizes, found = self.design(folds), Measurements()
        heats = len(sizes) - _FINAL_SIZES if len(self._running) > 1 and len(sizes) > 4 else 0
        if heats:
            found = self._measured(folds, sizes[:heats], "trying each learner")
            if all(curves := self._of(found, self._goal.main)):
                going_on = could_win(curves, partial(self._loss, pilot))
                self._running = [it for it, on in zip(self._running, going_on, strict=True) if on]
        for name, each in self._measured(
            folds, sizes[heats:], "measuring the learning curve"
        ).items():
            found[name] = found.get(name, []) + each
        by_learner = {
            it.name: {
                name: Curve.of(points)
                for name in self._goal.metrics
                if (points := found.get(f"{name}[{it.name}]"))
            }
            for it in self.dataset.learners
        }
        return Race(
            pilot, self._as_chosen(found, pilot), by_learner, tuple(it.name for it in self._running)
        )

    def _measured(self, folds: Folds[Documents], sizes: list[Size], stage: str) -> Measurements:
        """The largest first, so that the threads finish together."""
        return measure(folds, sizes[::-1], self.scorer, self.effort.testing, stage=stage)

    def _of(self, found: Measurements, name: str) -> list[list[Measurement]]:
        return [found.get(f"{name}[{each.name}]", []) for each in self._running]

    def _loss(self, pilot: Pilot, scores: Floats) -> Floats:
        """Never quite zero, so that it has a logarithm."""
        metric = self._goal.metrics[self._goal.main]
        return metric.loss(scores) + (1 / pilot.instances if metric.unit == "rate" else 1e-300)

    def _as_chosen(self, found: Measurements, pilot: Pilot) -> dict[str, Curve]:
        """A metric that the data leaves undefined, such as AUC with one class, is left out."""
        by_size = {
            name: list(zip(*self._of(found, name), strict=False)) for name in self._goal.metrics
        }
        main = by_size[self._goal.main]
        chosen = [chances(rivals, partial(self._loss, pilot), self._seed) for rivals in main]
        whole = {name: each for name, each in by_size.items() if len(each) == len(main) > 0}
        return {name: Curve.of(list(map(as_chosen, each, chosen))) for name, each in whole.items()}

    def across(self, folds: Folds[Documents]) -> dict[str, float]:
        """The simplest finalist is enough to show drift."""
        finalists, self._running = self._running, self._running[:1]
        scores = super().across(folds)
        self._running = finalists
        return scores

    def shuffled_drift(self, folds: Folds[Documents], evidence: Race) -> float:
        name, first = self._goal.main, evidence.finalists[0]
        if name not in evidence.curves:
            return 0.0
        own = {f"{name}[{first}]": evidence.by_learner[first][name]}
        return super().shuffled_drift(folds, replace(evidence, curves=own))

    def project(self, evidence: Race) -> dict[str, Projection]:
        """At each size, the forecast of the learner that is expected to be the best there."""
        leader = self._leaders(evidence)
        return {name: self._envelope(evidence, name, leader) for name in evidence.curves}

    def _projected(self, evidence: Race, learner: str, name: str) -> Projection:
        return project_metric(
            self._goal.metrics[name], evidence.by_learner[learner][name], evidence.pilot
        )

    def _losses(self, evidence: Race) -> Floats:
        """By finalist and factor."""
        lines = [self._projected(evidence, it, self._goal.main).value for it in evidence.finalists]
        return self._loss(evidence.pilot, np.array(lines))

    def _leaders(self, evidence: Race) -> Integers:
        return np.asarray(self._losses(evidence).argmin(axis=0))

    def _envelope(self, evidence: Race, name: str, leader: Integers) -> Projection:
        each = [self._projected(evidence, it, name) for it in evidence.finalists]
        lines = np.array([[it.value, it.low, it.high] for it in each])[
            leader, :, np.arange(len(FACTORS))
        ].T
        # The best of several scores is also the luckiest, and the chosen curve shows by how much.
        chosen, metric = evidence.curves[name], self._goal.metrics[name]
        best = min(
            evidence.finalists,
            key=lambda it: self._loss(
                evidence.pilot, evidence.by_learner[it][self._goal.main].values[-1]
            ),
        )
        luck = metric.loss(chosen.values[-1]) - metric.loss(
            evidence.by_learner[best][name].values[-1]
        )
        value, low, high = metric.from_loss(metric.loss(lines) + np.maximum(luck, 0))
        value = metric.from_loss(np.minimum.accumulate(metric.loss(value)))
        joined = replace(
            each[0],
            curve=chosen,
            value=value,
            low=np.minimum(low, value),
            high=np.maximum(high, value),
        )
        return joined.within(metric.least, metric.most)

    def _scores_today(self, race: Race) -> dict[str, float]:
        """That of a learner that was dropped is forecast from the small sizes, and stays behind."""
        name, metric = self._goal.main, self._goal.metrics[self._goal.main]
        tried = (it for it, own in race.by_learner.items() if name in own)
        losses = {it: metric.loss(self._projected(race, it, name).now) for it in tried}
        behind = _BEHIND * min(float(losses[it]) for it in race.finalists)
        return {
            it: float(metric.from_loss(np.maximum(loss, behind * (it not in race.finalists))))
            for it, loss in losses.items()
        }

    def finish(self, study: Study) -> Study:
        study, race, name = super().finish(study), study.evidence, self._goal.main
        warnings = (*self.dataset.notices, *study.warnings)
        if name not in study.projections:
            return replace(study, learner=self._running[0].name, warnings=warnings)
        study = replace(study, learners=self._scores_today(race), warnings=warnings)
        return put_in_words(study, self.dataset, self._running, self._losses(race))
