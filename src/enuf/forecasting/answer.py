"""From projected curves to the answer: the sizes asked about, the target and the plan."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from enuf.base.defaults import AT
from enuf.base.errors import OptionError, UsageError, check_choice
from enuf.base.parsing import TargetLike, metric_and_value, number, priced
from enuf.forecasting.extrapolating.projection import MOST_FACTOR, STEPS, Projection
from enuf.forecasting.odds import IN_SIGHT, chance_of, cheapest_step, size_where
from enuf.forecasting.results import (
    Answer,
    MetricForecast,
    Plan,
    Point,
    Target,
    Verdict,
)
from enuf.forecasting.study import Study
from enuf.forecasting.verdict import put_in_words

_SURE, _NEARLY = 0.9, 0.95
_ROUND_COST = 0.5  # unless it is given: as much as half of today's data
_LONGEST_STEP = 10  # forecasts are at their best up to this factor


@dataclass(frozen=True)
class Question:
    at: tuple[float, ...] = AT
    target: tuple[str, float] | None = None
    cost: float | None = None
    min_gain: float | None = None
    round_cost: float | None = None
    currency: str | None = None
    percents: frozenset[str] = frozenset()
    """Which of "target" and "min_gain" were written with a % sign."""

    @classmethod
    def of(
        cls,
        at: float | Iterable[float] = AT,
        target: TargetLike | None = None,
        cost: float | str | None = None,
        min_gain: float | str | None = None,
        round_cost: float | str | None = None,
    ) -> "Question":
        """The question as users put it, checked."""
        factors = tuple(at) if isinstance(at, Iterable) else (at,)
        if not factors or not all(isinstance(f, Real) and 1 <= f <= MOST_FACTOR for f in factors):
            raise UsageError(f"at must hold factors from 1 to {MOST_FACTOR:,.0f}, not {at!r}")
        gain = None if min_gain is None else number("min_gain", min_gain)
        if gain is not None and gain <= 0:
            raise UsageError(f"min_gain must be above 0, not {min_gain!r}")
        (price, currency), (each_round, _) = priced("cost", cost), priced("round_cost", round_cost)
        if each_round is not None and not price:
            raise OptionError("round_cost", "needs a cost above 0 to be weighed against")
        whole = tuple(int(factor) if factor == int(factor) else float(factor) for factor in factors)
        given = {"target": target, "min_gain": min_gain}
        percents = frozenset(name for name, value in given.items() if "%" in str(value))
        return cls(
            whole,
            None if target is None else metric_and_value(target),
            price,
            gain,
            each_round,
            currency,
            percents,
        )

    def check_metric(self, names: Iterable[str]) -> str:
        """The target's metric as `names` spell it. Any other is refused, so call this early."""
        choices = list(names)
        choices += [alias for alias, name in _ALIASES.items() if name in choices]
        if not self.target:
            return ""
        spellings = {name.casefold(): name for name in choices} | {name: name for name in choices}
        asked = spellings.get(self.target[0]) or spellings.get(self.target[0].casefold())
        check_choice("the target's metric", asked or self.target[0], choices)
        return str(asked)


_ALIASES = {"perplexity": "cross_entropy", "accuracy": "error", "coverage": "unseen_words"}


def conclude(study: Study, question: Question) -> Answer:
    projections = dict(study.projections)
    if study.floor and (error := projections.get("error")):
        projections["error"] = error.within(min(study.floor.low, error.now))
    study = replace(study, projections=projections)
    target = _target(study, question)
    reach = max(*question.at, 1.5 * ((target and target.instances) or 0) / study.instances, 10)
    forecast = Answer(
        verdict=(),
        instances=study.instances,
        documents=study.documents,
        noun=study.noun,
        metrics={
            name: _metric(projection, () if study.too_little else question.at, reach)
            for name, projection in projections.items()
        },
        floor=study.floor,
        target=target,
        plan=None if study.too_little or not projections else _plan(study, question, target),
        sources=study.sources,
        spectrum=study.spectrum,
        facts=study.facts,
        assumptions=study.assumptions,
        warnings=(*study.warnings, *([] if study.too_little else _worsening(projections))),
        learner=study.learner,
        slices=study.slices,
        suspects=study.suspects,
        learners=study.learners if study.learner else None,
    )
    return replace(forecast, verdict=put_in_words(forecast, study.remarks, study.model))


def _worsening(projections: dict[str, Projection]) -> Iterator[str]:
    for projection in projections.values():
        values = projection.curve.values * (-1 if projection.rising else 1)
        recent = values[len(values) // 3 :]
        if recent[-1] - recent.min() > max(2 * projection.curve.noise, np.ptp(values) / 5):
            yield (
                f"The measured {projection.label} gets worse with more data. Until that is "
                "explained, expect little from collecting more."
            )


def _metric(projection: Projection, factors: tuple[float, ...], reach: float) -> MetricForecast:
    curve = zip(projection.curve.instances, projection.curve.values, strict=True)
    today = projection.stopped or projection.at(1)
    grid = np.geomspace(1, min(reach, MOST_FACTOR), 41) if factors else np.empty(0)
    return MetricForecast(
        projection.label,
        projection.unit,
        projection.rising,
        projection.now,
        today.low,
        today.high,
        tuple(Point(_shown(size), float(value)) for size, value in curve),
        tuple(map(projection.at, factors)),
        tuple(map(projection.at, grid.tolist())),
        projection.stopped.instances if projection.stopped else None,
    )


def _shown(size: float) -> Any:
    """A size as a whole number, unless it is as small as half an hour or 2.5% of the data."""
    return round(size) if size >= 5 or size == round(size) else round(float(size), 6)


def _target(study: Study, question: Question) -> Target | None:
    if question.target is None:
        return None
    asked, value = question.target
    if not study.projections:
        return Target(asked, value, "unknown", None, None, None, asked, value)
    asked = question.check_metric([*study.projections, *study.rivals])
    name = asked if asked in study.projections or asked in study.rivals else _ALIASES[asked]
    targets = [
        _target_on(study, question, each if asked == name else asked, each, value)
        for each in study.rivals.get(name, (name,))
    ]
    return min(
        targets,
        key=lambda it: (it.verdict != "reached", it.instances or math.inf, -(it.best_chance or 0)),
    )


def _whole(projection: Projection) -> int:
    """What 100% is, in a curve's unit."""
    return 100 if projection.unit == "percent" or projection.most == 100 else 1


def _in_unit(projection: Projection, asked: str, value: float, *, percent: bool) -> float:
    """A target as the curve's own values are written. `percent` says that it had a % sign."""
    values, whole = projection.curve.values, _whole(projection)
    if percent and whole == 1 and projection.unit == "score" and np.abs(values).min() > 1:
        raise UsageError(
            f"{asked} runs from {values[0]:g} to {values[-1]:g}, so write its target without %"
        )
    if percent or whole == 1 or not 0 < value <= 1 or values.max() <= 1:
        return round(value * whole, 12) if percent else value
    if projection.rising or asked == "accuracy":  # 0.85 for a column of 61 to 77
        return round(value * 100, 12) if value < values.min() or not projection.rising else value
    if value * 100 < values.max():
        raise UsageError(
            f"{asked} is in percent, so a target of {value:g} could be {value * 100:g}% or "
            f"{value:g}%; write it with its % sign"
        )
    return value


def _target_on(study: Study, question: Question, asked: str, name: str, value: float) -> Target:
    projection = study.projections[name]
    whole = _whole(projection)
    value = _in_unit(projection, asked, value, percent="target" in question.percents)
    if projection.unit == "rate" and not 0 <= value <= 1:
        raise UsageError(
            f"a target for {asked} lies from 0 to 1, such as 0.05 or 5%, not {value:g}"
        )
    least = {"perplexity": 1, "cross_entropy": 0, "word_types": 0}.get(asked, -math.inf)
    if projection.unit != "score" and value < least:
        raise UsageError(f"a target for {asked} is at least {least}, not {value:g}")
    goal = value if name == asked else math.log2(value) if asked == "perplexity" else whole - value

    sign = -1 if projection.rising else 1
    optimistic, pessimistic = (projection.low, projection.high)[::sign]
    needed, low, high = (
        size_where(sign * line, sign * goal, study.instances)
        for line in (projection.value, optimistic, pessimistic)
    )
    floor = study.floor if name == "error" else None
    verdict: Verdict = "reachable"
    if sign * projection.now <= sign * goal:
        verdict = "reached"
    elif study.too_little:
        verdict, needed, low, high = "unknown", None, None, None
    elif floor and goal < floor.low:
        verdict, needed, low, high = "unreachable", None, None, None
    elif needed is None:
        verdict = "unknown"
    elif floor and goal < floor.high and high is None:
        verdict = "unknown"  # the floor may lie above it, and the curve may never get there
    target = Target(asked, value, verdict, needed, low, high, name, goal)
    if study.too_little or verdict == "unreachable":
        return target
    chance, have = chance_of(projection, goal), study.instances
    best = float(chance[IN_SIGHT][-1])
    sure, nearly = (size_where(-chance, -each, have) for each in (_SURE, _NEARLY * best))
    return replace(target, sure=sure, chance_now=float(chance[0]), best_chance=best, best_at=nearly)


def _plan(study: Study, question: Question, target: Target | None) -> Plan:
    name = target.plotted_on if target else next(iter(study.projections))
    projection, have = study.projections[name], study.instances
    usual = {"rate": 0.005, "percent": 0.5, "bits": 0.1}.get(
        projection.unit, 0.01 * abs(projection.now) or 0.01
    )
    min_gain = question.min_gain or float(f"{usual:.1g}")
    if "min_gain" in question.percents:
        min_gain *= _whole(projection)
    gains = np.abs(np.interp(STEPS + np.log(2), STEPS, projection.value) - projection.value)
    plateau = size_where(gains, min_gain, have)

    # A curve that stopped short may meet the target with the data that there is.
    if target and (target.verdict in ("reached", "unreachable") or target.instances == have):
        goal = have
    elif target and target.instances:
        each_round = _ROUND_COST
        if question.cost and question.round_cost is not None:
            each_round = question.round_cost / (question.cost * have)
        goal = round(have * cheapest_step(chance_of(projection, target.plotted_at), each_round))
    else:
        goal = min(plateau or 2 * have, 2 * have)
    collect = min(goal, _LONGEST_STEP * have) - have

    def price(size: int | None) -> float | None:
        return None if question.cost is None or size is None else question.cost * (size - have)

    sizes = (target.instances, target.low, target.high) if target else (None, None, None)
    prices = price(have + collect), price(sizes[0]), price(sizes[1]), price(sizes[2])
    chosen = None
    if study.saving and target and target.verdict == "reachable" and target.instances:
        chosen = math.ceil((target.instances - have) * study.saving)
    plan = Plan(name, min_gain, plateau, collect, question.cost, *prices, chosen)
    return replace(plan, price_chosen=price(chosen and have + chosen), currency=question.currency)
