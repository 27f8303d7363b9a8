"""The task of a labelled table: the best of several learners at each size."""

from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np

from enuf.base.arrays import Floats, Integers
from enuf.data.documents import Documents
from enuf.data.folds import Folds
from enuf.forecasting.extrapolating.projection import Projection
from enuf.forecasting.extrapolating.signals import TRAINING_ROWS, Signals
from enuf.forecasting.measuring.curves import MEASURING, Measurements, Scorer
from enuf.forecasting.measuring.designs import Effort, Size, sparing
from enuf.forecasting.measuring.measurement import Curve, Measurement, Statistics
from enuf.forecasting.measuring.pilot import Evidence, Pilot
from enuf.forecasting.measuring.selection import as_chosen, chances, could_win
from enuf.forecasting.study import Study
from enuf.forecasting.tasks.rows import RowsTask
from enuf.labelled.dataset import Dataset
from enuf.labelled.features.fields import Text
from enuf.labelled.race import Race
from enuf.labelled.remarks import harder_end, put_in_words
from enuf.metrics.error import wrong

_FINAL_SIZES = 2  # the largest, which are kept for the learners that could win


class TableTask(RowsTask[Documents]):
    noun = "rows"
    effort = Effort(training=50_000, testing=100_000, rounds=4)

    def __init__(self, dataset: Dataset, seed: int = 0) -> None:
        self.dataset, self.holdout, self.data = dataset, dataset.holdout, dataset.holdout.documents
        self._goal, self._seed, self._running = dataset.goal, seed, list(dataset.learners)
        self._opens = dataset.features.opens if dataset.goal.labels.kind == "tags" else None
        self._tests: list[Integers] = []
        self._misses: list[Integers] = []

    def shuffled_design(self, folds: Folds[Documents]) -> list[Size]:
        return sparing(folds, self.effort)

    def scorer(self, example: Documents) -> Scorer[Documents]:
        return self._scores

    def _scores(self, training: Documents, test: Documents) -> dict[str, Statistics | float]:
        goal, rows = self._goal, training.rows
        sample, boost = self.dataset.sample(rows, self._seed), goal.boost(rows)
        own = (
            rows[:: 1 + len(rows) // TRAINING_ROWS]
            if self._opens is None
            else rows[: 10 * TRAINING_ROWS]
        )
        both, found = np.concatenate([test.rows, own]), dict[str, Statistics | float]()
        for learner in self._running:
            said = learner.test(sample, both, boost, goal.needs_probabilities)
            outcome = goal.outcome(both, said, self._opens)
            trained = outcome.part(slice(len(test.rows), None))
            if learner is self._running[0] and goal.labels.kind in ("classes", "sets"):
                self._misses.append(test.rows[wrong(outcome)[: len(test.rows)]])
                self._tests.append(test.rows)
            for name, statistics in goal.statistics(outcome).items():
                found[f"{name}[{learner.name}]"] = statistics
                found[f"training {name}[{learner.name}]"] = goal.metrics[name].of(trained)
        return found

    def measure(self, folds: Folds[Documents], pilot: Pilot) -> Race:
        """A race: all the learners try the small sizes, and those that could win go on."""
        sizes, found, goal = self.design(folds), Measurements(), self._goal
        heats = len(sizes) - _FINAL_SIZES if len(self._running) > 1 and len(sizes) > 4 else 0
        if heats:
            found = self._measured(folds, sizes[:heats], "trying each learner")
            if all(curves := self._of(found, goal.main)):
                going_on = could_win(curves, partial(self._loss, pilot))
                self._running = list(compress(self._running, going_on))
        finals = self._measured(folds, sizes[heats:], MEASURING)
        found |= {name: found.get(name, []) + each for name, each in finals.items()}

        def by_learner(name: str) -> dict[str, Curve]:
            points = {it.name: found.get(f"{name}[{it.name}]") for it in self.dataset.learners}
            return {learner: Curve.of(each) for learner, each in points.items() if each}

        has_words = any(isinstance(each, Text) for each in self.dataset.features.fields)
        baseline, classes = (goal.baseline() or ("", None))[1], len(goal.names) or None
        return Race(
            pilot,
            self._as_chosen(found, pilot),
            goal.metrics,
            {name: by_learner(name) for name in goal.metrics},
            {name: by_learner(f"training {name}") for name in goal.metrics},
            tuple(each.name for each in self._running),
            Signals(" on words" * has_words, classes=classes, baseline=baseline),
        )

    def _measured(self, folds: Folds[Documents], sizes: list[Size], stage: str) -> Measurements:
        """The largest first, so that the threads finish together."""
        return self.measurements(folds, sizes[::-1], stage)

    def _of(self, found: Measurements, name: str) -> list[list[Measurement]]:
        return [found.get(f"{name}[{each.name}]", []) for each in self._running]

    def _loss(self, pilot: Pilot, scores: Floats) -> Floats:
        """Never quite zero, so that it has a logarithm."""
        metric = self._goal.metrics[self._goal.main]
        return metric.loss(scores) + (1 / pilot.instances if metric.unit == "rate" else 1e-300)

    def _as_chosen(self, found: Measurements, pilot: Pilot) -> dict[str, Curve]:
        """A metric that the data leaves undefined, such as AUC with one class, is left out."""
        by_size = {it: list(zip(*self._of(found, it), strict=False)) for it in self._goal.metrics}
        main = by_size[self._goal.main]
        chosen = [chances(rivals, partial(self._loss, pilot), self._seed) for rivals in main]
        whole = {name: each for name, each in by_size.items() if len(each) == len(main) > 0}
        return {name: Curve.of(list(map(as_chosen, each, chosen))) for name, each in whole.items()}

    def shuffled_drift(self, folds: Folds[Documents], evidence: Race) -> float:
        """One finalist is enough to show it."""
        name, finalists, first = evidence.main, self._running, evidence.finalists[0]
        if name not in evidence.curves:
            return 0.0
        own, self._running = {f"{name}[{first}]": evidence.tested[name][first]}, finalists[:1]
        drift = super().shuffled_drift(folds, Evidence(evidence.pilot, own))
        self._running = finalists
        return drift

    def project(self, evidence: Race) -> dict[str, Projection]:
        return {name: evidence.envelope(name) for name in evidence.curves}

    def finish(self, study: Study) -> Study:
        study, race = super().finish(study), study.evidence
        study = replace(study, warnings=(*self.dataset.notices, *study.warnings))
        if not study.projections:
            return replace(study, learner=self._running[0].name)
        harder = harder_end(self.dataset, self._tests, self._misses)
        study = replace(study, learners=race.scores_today(), warnings=(*study.warnings, *harder))
        return put_in_words(study, self.dataset, self._running, race.losses)
