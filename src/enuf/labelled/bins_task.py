"""The task of counting in bins: error, empty bins, the floor, and the effect of label noise."""

import math
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from enuf.base.arrays import Array
from enuf.base.errors import OptionError, UsageError
from enuf.counting.bins.binning import Binning
from enuf.counting.bins.chain import Chain
from enuf.counting.bins.instances import LabelledInstances, Placed, level_of
from enuf.counting.counts import Counts, Level
from enuf.counting.spectrum import bin_totals
from enuf.data.folds import Folds
from enuf.data.leaks.holdout import Holdout
from enuf.data.tables.arrow import pa, ranks
from enuf.data.tables.table import Table
from enuf.forecasting.crossover import first_crossing
from enuf.forecasting.extrapolating.error import project_error
from enuf.forecasting.extrapolating.projection import Projection
from enuf.forecasting.extrapolating.score import project_metric, project_rate
from enuf.forecasting.extrapolating.unseen import project_unseen
from enuf.forecasting.measuring.curves import Scorer
from enuf.forecasting.measuring.designs import rotation
from enuf.forecasting.measuring.measurement import Curve
from enuf.forecasting.measuring.pilot import Evidence, Pilot, drift_of_unseen
from enuf.forecasting.measuring.rarefaction import spectrum_of
from enuf.forecasting.results import Source
from enuf.forecasting.study import Study, gather_evidence
from enuf.forecasting.tasks.rows import RowsTask
from enuf.forecasting.verdict import rounded
from enuf.labelled.bins_setup import BinsSetup
from enuf.labelled.columns import Columns
from enuf.labelled.count_rule import CountRule
from enuf.labelled.goal import Goal
from enuf.labelled.learners.learner import Predictions
from enuf.labelled.remarks import baseline_warnings
from enuf.metrics.metric import LabelKind
from enuf.theory.empty import estimate_skew
from enuf.theory.floor import Floor, bracket_floor
from enuf.theory.noise import noisy_error, signal
from enuf.theory.slots import instances_per_slot, slots

_DATA = "too little data: more can remove it"
_BINS = "the bins: only better indicators can remove it"
_EITHER = "either: too many bins are rare to tell which"
_KEPT_CHAINS = 8
_ROWS_IN_DEALS = 200_000
_SETTLED = 0.5  # where the floor's bracket spans more of the error, its estimate is a guess
_LEAST_EFFECT = 0.002  # on a flat curve, a smaller rise in error matches any size


class BinsTask(RowsTask[LabelledInstances]):
    """`noise` is a share of training labels to change. `floor` is an outside estimate of it.

    With a chain that was given, it keeps nothing of the table, whose text can then be freed.
    """

    def __init__(
        self,
        columns: Columns,
        setup: BinsSetup,
        rule: CountRule,
        noise: float = 0.0,
        floor: float | None = None,
        metrics: Sequence[str] = (),
        positive: object = None,
    ) -> None:
        table, binning = columns.table, setup.binning
        if binning.chain.reads_neighbours:
            for name, it in {
                "time": columns.time,
                "test": columns.first_test,
                "chosen": columns.first_chosen,
            }.items():
                if it is not None:
                    raise OptionError(name, "is not for bins that look at neighbouring rows")
            self.data = binning.instances(table)
            self.holdout = Holdout(self.data, is_whole=columns.group is not None)
        else:
            binning = replace(binning, group=None)  # so that the rows keep their numbers
            self.holdout = replace(columns.holdout(setup.labels), strata=None)
            self.data = LabelledInstances(
                **vars(self.holdout.documents), placed=binning.instances(table).placed
            )
        self.binning, self.setup, self.rule = binning, setup, rule
        self.noise, self._given_floor = noise, floor
        self._trained_on = placed = self.data.placed
        self._noisy = _with_wrong_labels(table, binning, noise, rule.seed) if noise else None
        self._candidates = None if noise else setup.candidates
        if self._candidates:
            self._placed = lru_cache(_KEPT_CHAINS)(
                lambda it: Binning.of(table, it.label, it).instances(table).placed
            )
        kind: LabelKind = "classes" if placed.position is None else "tags"
        labels = replace(setup.labels, kind=kind, values=placed.value, known=placed.value >= 0)
        self.goal = Goal.of(
            labels, metrics or ["f1" if positive is not None else "error"], positive
        )

    def scorer(self, example: LabelledInstances) -> Scorer[LabelledInstances]:
        placed, finest, goal = self._trained_on, self._trained_on.finest, self.goal
        tuned = self.rule.tuned(replace(example, placed=placed))
        opens = None if placed.position is None else placed.position == 0

        def losses(training: LabelledInstances, test: LabelledInstances) -> dict[str, Any]:
            # Each run breaks ties in its own way, so that their luck averages out of the curve.
            rule = replace(tuned, seed=tuned.seed + int(training.rows.sum()))
            decider = rule.decider(self.binning.chain, replace(training, placed=placed).count())
            choices = own = decider.decide(placed, test.rows, goal.needs_probabilities)
            if (
                self._candidates
                and (chain := self._candidates.choose(training.rows)[0]) != self.binning.chain
            ):
                anew = replace(training, placed=self._placed(chain))
                decider = self.rule.tuned(anew).decider(chain, anew.count())
                own = decider.decide(anew.placed, test.rows, goal.needs_probabilities)
            wrong, empty = own.value != test.value, choices.deepest < finest[test.rows]
            said = Predictions(
                own.value, own.probability, own.distribution if goal.needs_probabilities else None
            )
            others = goal.statistics(goal.outcome(test.rows, said, opens))
            return others | {"error": wrong, "empty_bins": empty, "error_when_empty": wrong & empty}

        return losses

    def measure(self, folds: Folds[LabelledInstances], pilot: Pilot) -> Evidence:
        # Made once here, and not by each thread that first needs them.
        _ = self._trained_on.finest, self._trained_on.layout
        deals = min(self.effort.deals, _ROWS_IN_DEALS // max(folds.instances, 1))
        costly = self._candidates or self.rule.estimator  # each deal would choose or tune anew
        if deals <= self.effort.rounds or costly or self.holdout.is_forward:
            return super().measure(folds, pilot)
        # On small data, which rows share a fold moves the curve more than the folds' order does.
        once = replace(self.effort, rounds=1)
        dealt = (self.deal(folds.seed * deals + each) for each in range(deals))
        found = [self.curves(each, rotation(each, once)) for each in dealt]
        names = (name for name in found[0] if all(name in each for each in found))
        return Evidence(pilot, {name: Curve.mean([it[name] for it in found]) for name in names})

    def shuffled_drift(self, folds: Folds[LabelledInstances], evidence: Evidence) -> float:
        across, pilot, curves = self.across(folds), evidence.pilot, evidence.curves
        if pilot.documents >= pilot.instances and across["error"] > curves["error"].values.max():
            return 0.0  # sorted by label or by bin, which says nothing about new data
        return drift_of_unseen(pilot, curves["empty_bins"], across["empty_bins"])

    def project(self, evidence: Evidence) -> dict[str, Projection]:
        """By the curves alone. `finish` does better for the error, once the floor is known."""
        known = {name: it for name, it in self.goal.metrics.items() if name in evidence.curves}
        return {
            name: project_metric(it, evidence.curves[name], evidence.pilot)
            for name, it in known.items()
        } | {
            "error": project_rate("error", evidence.curves["error"], evidence.pilot),
            "empty_bins": project_unseen(
                "empty bins", evidence.curves["empty_bins"], evidence.pilot
            ),
        }

    def finish(self, study: Study) -> Study:
        study = super().finish(study)
        counts, error = self.data.count(), study.projections.get("error")
        sizes = bin_totals(counts.levels[-1].start, counts.levels[-1].count)
        warnings = [*self.setup.notices, *study.warnings, *baseline_warnings(study, self.goal)]
        floor = None
        if not _pools_words(self.binning.chain) or self._given_floor is not None:
            floor = _reconciled(_bracket(self, counts, error), self._given_floor, warnings)
        assumptions = study.assumptions
        if self.binning.chain.reads_labels:
            assumptions += (
                "Earlier labels are the model's own predictions; the floor's lower end grants it "
                "the true ones.",
            )
        study = replace(
            study,
            floor=floor,
            spectrum={"bins": spectrum_of(sizes)},
            facts=study.facts | _facts(self, sizes),
            assumptions=assumptions,
            warnings=tuple(warnings),
        )
        if error is not None and not study.too_little:
            study = replace(
                study, projections=study.projections | {"error": _error(study.evidence, floor)}
            )
            study = _with_noise(study, self, self._noisy_evidence()) if self.noise else study
            study = _split(study) if floor and self.goal.main == "error" else study
        scores = {"bins": next(iter(study.projections.values())).now} if study.projections else {}
        return replace(study, learner="bins", learners=scores)

    def _noisy_evidence(self) -> Evidence:
        """Trained on the changed labels, and tested on those that were given."""
        assert self._noisy
        noisy = copy(self)
        noisy._trained_on = self._noisy
        return gather_evidence(noisy, noisy.deal(self.rule.seed))


def _with_wrong_labels(table: Table, binning: Binning, noise: float, seed: int) -> Placed:
    values, value = len(binning.labels), binning.values(table)
    if values == 1:
        raise UsageError("--noise needs at least two different labels")
    signal(noise, values)
    random = np.random.default_rng(seed)
    shift = random.integers(1, values, len(value)) * (random.random(len(value)) < noise)
    labels = binning.labels.take(pa.array((value + shift) % values, mask=value < 0))
    noisy = replace(binning, symbols={}, keys={})  # noisy neighbours make bins of their own
    return noisy.instances(table.with_column(binning.chain.label, labels)).placed


def _reconciled(bracket: Floor, given: float | None, warnings: list[str]) -> Floor:
    """A floor that was given replaces the bracket, unless the counts rule it out."""
    if given is None:
        return bracket
    if given < bracket.low:
        warnings.append(
            f"The floor given, {given:.1%}, is lower than these bins allow: theirs is at least "
            f"{bracket.low:.1%}, and the forecast keeps to that."
        )
        return bracket
    if given > bracket.high:
        warnings.append(f"The floor given, {given:.1%}, is above the error already measured.")
    return Floor(given, given, given)


def _pools_words(chain: Chain) -> bool:
    """Then no two rows have the same bins, and what the counts say of a floor means nothing."""
    return any("words" in each.transforms for each in chain.indicators)


def _error(evidence: Evidence, floor: Floor | None) -> Projection:
    return (
        project_error(evidence, floor)
        if floor
        else project_rate("error", evidence.curves["error"], evidence.pilot)
    )


def _facts(task: BinsTask, sizes: Array) -> dict[str, Any]:
    """Lauer's measures of the finest level. Each pair in a window is an instance of its own."""
    binning, placed = task.binning, task.data.placed
    bins, values = int(np.count_nonzero(sizes)), placed.values
    sets = binning.chain.levels[-1]
    windows = any(it.is_window or "words" in it.transforms for each in sets for it in each)
    m = round(float(sizes.sum())) if windows else len(task.data.rows)
    possible = sum(  # a neighbour can also be the edge of the sentence
        math.prod(len(binning.symbols[it]) + (it.first == it.last != 0) for it in bin_set)
        for bin_set in sets
    )
    facts: dict[str, Any] = {"chain": str(binning.chain), "estimator": task.rule.name, "m": m}
    if placed.position is not None:
        facts["words"] = len(placed.value)
    facts |= {
        "values": values,
        "bins": bins,
        "slots": slots(bins, values),
        "m:L": instances_per_slot(m, bins, values),
        "possible_bins": possible if possible < 2**63 else float(min(possible, 10**300)),
        "skipped": len(placed.value) - len(task.data.rows),
    }
    if bins:
        skew = estimate_skew(sizes, bins=bins)
        facts |= {"skew_c": skew.c, "skew_beta": skew.beta}
    return facts


def _bracket(task: BinsTask, counts: Counts, error: Projection | None) -> Floor:
    instances, held_out = task.data, None
    lone_rows = instances.offsets is None and len(instances.placed.bins) == 2
    if error and not lone_rows:  # leaving one out would not do: it ignores documents and back-off
        held_out = float(error.curve.values[-1]), error.curve.noise
    floor = bracket_floor(_limiting_level(instances, counts), counts.values, held_out=held_out)
    if (widest := task.setup.widest) is None:
        return floor
    # With more data, the columns that were left out may be chosen.
    return replace(floor, low=min(floor.low, bracket_floor(widest, counts.values).low))


def _limiting_level(instances: LabelledInstances, counts: Counts) -> Level:
    """The bins that decide once data is endless: all of a row's bins at its finest level."""
    placed, rows, top = instances.placed, instances.rows, len(counts.levels) - 1
    finest = placed.finest[rows]
    if finest.min() == top and len(placed.bins[placed.slots(top)]) == 1:
        return counts.levels[-1]
    bins = finest.astype(np.int64)
    for depth in np.flatnonzero(np.bincount(finest)).tolist():
        for slot in placed.bins[placed.slots(depth)]:
            here = np.where(finest == depth, slot[rows] + 1, 0)
            bins = ranks(bins * (int(here.max()) + 1) + here)[1].astype(np.int64)
    return level_of(bins, instances.value, counts.values)


def _split(study: Study) -> Study:
    """Today's error: the part that more data can remove, and the part that it never can."""
    floor, now = study.floor, study.projections["error"].now
    assert floor
    stays = min(floor.estimate, now)
    least, most = (100 * max(now - end, 0) for end in (floor.high, floor.low))
    remark = f"With these bins, the floor lies from {floor.low:.1%} to {floor.high:.1%}: "
    remark += f"more data can remove {least:.1f} to {most:.1f} points of error, and no more."
    if floor.low == floor.high:
        remark = (
            f"With a floor of {floor.low:.1%}, more data can remove {most:.1f} points of error."
        )
    parts = {_DATA: now - stays, _BINS: stays}
    if most - least > _SETTLED * 100 * now:
        parts = {_DATA: least / 100, _BINS: now - most / 100, _EITHER: (most - least) / 100}
    return replace(
        study,
        sources=tuple(Source(cause, part / now) for cause, part in parts.items() if now),
        remarks=(remark, *study.remarks),
        facts=study.facts | {"removable_error": now - stays, "irreducible_error": stays},
    )


def _with_noise(study: Study, task: BinsTask, evidence: Evidence) -> Study:
    """`error` becomes that of a learner whose training labels are noisy. The floor is the same."""
    clean = study.projections["error"]
    noisy = _error(evidence, study.floor)
    remark = (
        f"With {100 * task.noise:g}% of training labels wrong, error is {noisy.now:.1%} in place "
        f"of {clean.now:.1%}"
    )
    # The size at which clean labels did as well is measured, so it needs no forecast.
    sizes = np.append(clean.curve.instances, clean.instances)
    worth = first_crossing(sizes, np.append(clean.curve.values, clean.now) - noisy.now)
    factor = 1.0
    if worth and noisy.now - clean.now > _LEAST_EFFECT:
        factor, about = clean.instances / worth, "about" if worth > sizes[0] + 1 else "fewer than"
        remark += f": they are worth {about} {rounded(worth)} clean ones"
    seen = noisy_error(noisy.now, task.noise, task.data.placed.values)
    without = {"error_without_noise": replace(clean, label="error without noise")}
    return replace(
        study,
        projections=study.projections | {"error": noisy} | without,
        remarks=(*study.remarks, f"{remark}. Tested on labels as noisy, it would show {seen:.1%}."),
        facts=study.facts | {"noise": task.noise, "noise_data_factor": factor},
    )
