"""The task of counting in bins: error, empty bins, the floor, and the effect of label noise."""

import math
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np

from enuf.base.arrays import Array
from enuf.base.errors import UsageError
from enuf.counting.bins.binning import Binning
from enuf.counting.bins.instances import LabelledInstances, Placed, level_of
from enuf.counting.bins.notices import copy_notices
from enuf.counting.counts import Counts, Level
from enuf.counting.spectrum import bin_totals
from enuf.data.folds import Folds
from enuf.data.tables.arrow import pa, ranks
from enuf.data.tables.table import Table
from enuf.forecasting.crossover import first_crossing
from enuf.forecasting.extrapolating.error import project_error
from enuf.forecasting.extrapolating.power_law import project_rate
from enuf.forecasting.extrapolating.projection import Projection
from enuf.forecasting.extrapolating.unseen import project_unseen
from enuf.forecasting.measuring.curves import Scorer
from enuf.forecasting.measuring.pilot import Evidence, Pilot, drift_of_unseen
from enuf.forecasting.measuring.rarefaction import spectrum_of
from enuf.forecasting.results import Source
from enuf.forecasting.study import Study, Task, gather_evidence
from enuf.forecasting.verdict import rounded
from enuf.labelled.learners.bins import CountRule
from enuf.theory.empty import estimate_skew
from enuf.theory.floor import Floor, bracket_floor
from enuf.theory.noise import noisy_error, signal
from enuf.theory.slots import instances_per_slot, slots

_DATA = "too little data: more can remove it"
_BINS = "the bins: only better indicators can remove it"
_EITHER = "either: too many bins are rare to tell which"
_NEAR_BASELINE = 0.95
_SETTLED = 0.5  # where the floor's bracket spans more of the error, its estimate is a guess
_LEAST_EFFECT = 0.002  # on a flat curve, a smaller rise in error matches any size


class BinsTask(Task[LabelledInstances]):
    """`noise` is a share of training labels to change. `floor` is an outside estimate of it.

    It keeps nothing of the table, so that the table's text can be freed.
    """

    def __init__(
        self,
        table: Table,
        binning: Binning,
        rule: CountRule,
        noise: float = 0.0,
        floor: float | None = None,
    ) -> None:
        self.data, self.binning, self.rule = binning.instances(table), binning, rule
        self.noise, self._given_floor = noise, floor
        self._notices = binning.notices
        if self.data.offsets is None:  # or else copies are held out together
            self._notices += copy_notices(table)
        self._trained_on = self.data.placed
        self._noisy = _with_wrong_labels(table, binning, noise, rule.seed) if noise else None

    def scorer(self, example: LabelledInstances) -> Scorer[LabelledInstances]:
        placed, finest = self._trained_on, self._trained_on.finest
        tuned = self.rule.tuned(replace(example, placed=placed))

        def losses(training: LabelledInstances, test: LabelledInstances) -> dict[str, Array]:
            counts = replace(training, placed=placed).count()
            choices = tuned.decider(self.binning.chain, counts).decide(placed, test.rows)
            wrong, empty = choices.value != test.value, choices.deepest < finest[test.rows]
            return {"error": wrong, "empty_bins": empty, "error_when_empty": wrong & empty}

        return losses

    def measure(self, folds: Folds[LabelledInstances], pilot: Pilot) -> Evidence:
        # Made once here, and not by each thread that first needs them.
        _ = self._trained_on.finest, self._trained_on.layout
        return super().measure(folds, pilot)

    def drift(self, folds: Folds[LabelledInstances], evidence: Evidence) -> float:
        across, pilot, curves = self.across(folds), evidence.pilot, evidence.curves
        if pilot.documents >= pilot.instances and across["error"] > curves["error"].values.max():
            return 0.0  # sorted by label or by bin, which says nothing about new data
        return drift_of_unseen(pilot, curves["empty_bins"], across["empty_bins"])

    def project(self, evidence: Evidence) -> dict[str, Projection]:
        """By the curves alone. `finish` does better for the error, once the floor is known."""
        return {
            "error": project_rate("error", evidence.curves["error"], evidence.pilot),
            "empty_bins": project_unseen(
                "empty bins", evidence.curves["empty_bins"], evidence.pilot
            ),
        }

    def finish(self, study: Study) -> Study:
        counts, error = self.data.count(), study.projections.get("error")
        sizes = bin_totals(counts.levels[-1].start, counts.levels[-1].count)
        warnings = [*self._notices, *study.warnings, *_baseline_warnings(self, counts, error)]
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
            facts=_facts(self, sizes),
            assumptions=assumptions,
            warnings=tuple(warnings),
        )
        if error is None or study.too_little:
            return study
        projections = study.projections | {"error": project_error(study.evidence, floor)}
        study = replace(study, projections=projections)
        return _split(_with_noise(study, self, self._noisy_evidence()) if self.noise else study)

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


def _baseline_warnings(task: BinsTask, counts: Counts, error: Projection | None) -> list[str]:
    """A low error misleads where nearly all rows have one label."""
    level = counts.levels[0]
    label = task.binning.labels[int(level.value[level.count.argmax()])].as_py()
    others = 1 - float(level.count.max() / level.count.sum())
    if not others:
        return [f"Every row has the label {label[:60]!r}, so there is nothing to tell apart yet."]
    if error is None or error.now < _NEAR_BASELINE * others:
        return []
    return [
        f"Always answering {label[:60]!r} has an error of {others:.1%}, and so far these bins do "
        "little or no better."
    ]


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
    if task.binning.widest is None:
        return floor
    # With more data, the columns that were left out may be chosen.
    return replace(floor, low=min(floor.low, bracket_floor(task.binning.widest, counts.values).low))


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
    assert study.floor
    noisy = project_error(evidence, study.floor)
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
