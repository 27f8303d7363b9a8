"""A forecast for each curve of a table of runs, and which of them is the best."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from enuf.base.errors import OptionError
from enuf.data.tables.table import listed
from enuf.forecasting.answer import Question
from enuf.forecasting.crossover import crossovers_of, in_words
from enuf.forecasting.extrapolating.projection import Projection
from enuf.forecasting.extrapolating.scale import guess_scale
from enuf.forecasting.extrapolating.score import project_on
from enuf.forecasting.extrapolating.signals import FAMILIES, Signals, best_of, family_of
from enuf.forecasting.measuring.pilot import LEAST_SIZES, Evidence, Pilot
from enuf.forecasting.odds import HORIZON
from enuf.forecasting.runs.hints import without_split
from enuf.forecasting.runs.runs import Runs, Series
from enuf.forecasting.study import Study

_MOST_TOLD = 3


def study_runs(
    runs: Runs, question: Question, higher_is_better: bool | None = None, family: str | None = None
) -> Study:
    if family is not None and family_of(family) < 0:
        raise OptionError(
            "family", f"must be one of {', '.join(list(FAMILIES)[1:])}, not {family!r}"
        )
    long = [each for each in runs.series if len(each.curve.values) >= LEAST_SIZES]
    series = [replace(it, family=family or it.family) for it in long or runs.series]
    pilot = Pilot(max(map(_largest, series)), runs.noun)
    by_score: dict[str, list[Series]] = defaultdict(list)
    for each in series:
        by_score[each.score].append(each)
    ranked = {score: _ranked(it, pilot, higher_is_better) for score, it in by_score.items()}
    projections = {name: line for lines in ranked.values() for name, line in lines.items()}
    evidence = Evidence(pilot, {each.name: each.curve for each in series})

    warnings = list(runs.notices)
    if not long:
        warnings.append(f"Too little data: a forecast needs {LEAST_SIZES} sizes or more.")
    elif short := [each for each in runs.series if each.name not in projections]:
        last = (f"{it.name} ({it.curve.values[-1]:.4g} at {_largest(it):,})" for it in short)
        warnings.append(f"Not forecast, for want of {LEAST_SIZES} sizes: {listed(last)}.")
    study = replace(
        Study.of(evidence, pilot.instances, projections),
        rivals=_rivals(ranked),
        assumptions=(*runs.assumptions, "New data will be like the data of these runs."),
        warnings=tuple(warnings),
    )
    asked = question.check_metric([*projections, *study.rivals])
    entry = study.rivals.get(asked, (asked,))[0]
    score = next((it for it in ranked if entry in ranked[it]), series[0].score)
    if len(ranked[score]) < 2 or not long:
        return study
    models = {each.name: each.model for each in series}
    lines = {models[name]: line for name, line in ranked[score].items()}
    return replace(study, remarks=tuple(_comparison(lines, study)))


def _largest(series: Series) -> int:
    return max(round(float(series.curve.instances[-1])), 1)


def _ranked(
    series: list[Series], pilot: Pilot, higher_is_better: bool | None
) -> dict[str, Projection]:
    """The forecasts of one score, with the best at today's size first."""
    curves, first = [each.curve for each in series], series[0]
    scale = guess_scale(first.score, curves, higher_is_better, shares=first.shares)
    lines = []
    for each in series:
        curve, others = each.curve, [it for it in curves if it is not each.curve]
        rival, spread = (
            best_of(others, curve.instances, scale.rising),
            curve.noise * each.repeats**0.5,
        )
        signals = Signals(each.family, each.training, rival, spread=spread)
        line = project_on(scale, each.name, curve, Pilot(_largest(each)), signals)
        lines.append(line.carried_to(pilot.instances))
    lines.sort(key=_sure_value, reverse=scale.rising)
    return {line.label: line for line in lines}


def _sure_value(line: Projection) -> float:
    """At today's size. A curve that stops short leads only if its whole interval does."""
    return float((line.low if line.rising else line.high)[0]) if line.stopped else line.now


def _rivals(ranked: dict[str, dict[str, Projection]]) -> dict[str, tuple[str, ...]]:
    """The curves that a target's name stands for. Where it is clear, error stands for val_error."""
    short = {score: "_".join(without_split(score.replace("%", ""))) for score in ranked}
    uses = Counter(short.values())
    names = {name: score for score, name in short.items() if name and uses[name] == 1}
    entries = {name for lines in ranked.values() for name in lines}
    names |= {score: score for score in ranked}
    return {name: tuple(ranked[score]) for name, score in names.items() if name not in entries}


def _some(names: list[str]) -> str:
    rest = len(names) - _MOST_TOLD
    return listed(names[:_MOST_TOLD]) + (f" and {rest} more" if rest > 0 else "")


def _comparison(lines: dict[str, Projection], study: Study) -> Iterator[str]:
    best, *others = lines
    found = crossovers_of(lines, best, others, paired=False)
    close = [it.winner for it in found if not it.measured and it.low <= study.instances]
    is_or_may_be = "should be" if lines[best].stopped else "is"
    lead = f"Of the {len(lines)} curves, the best at today's size {is_or_may_be} {best}"
    yield lead + (f", though {_some(close)} may be as good." if close else ".")
    told = [it for it in found if it.winner not in close or (it.instances or 0) > study.instances]
    told.sort(key=lambda it: (it.measured, it.instances is None))  # what is to come matters most
    yield from (in_words(each, study) for each in told[:_MOST_TOLD])
    if all(each.measured for each in found):
        yield f"No other is forecast to overtake it within {HORIZON:,} times the data."
