"""Lauer's trade-off as advice: which candidate is best now, and where another overtakes it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from enuf.base.arrays import Floats
from enuf.base.defaults import AT
from enuf.base.errors import DataError
from enuf.base.results import Result
from enuf.forecasting.extrapolating.projection import FACTORS, Projection
from enuf.forecasting.measuring.measurement import Curve
from enuf.forecasting.odds import HORIZON
from enuf.forecasting.results import Estimate, Point
from enuf.forecasting.study import Study
from enuf.forecasting.verdict import rounded
from enuf.metrics.metric import Unit


@dataclass(frozen=True)
class Candidate:
    name: str
    now: float
    curve: tuple[Point, ...]
    forecast: tuple[Estimate, ...]


@dataclass(frozen=True)
class Crossover:
    """The size at which `winner` overtakes `loser`. None is later than can be forecast."""

    winner: str
    loser: str
    instances: int | None
    low: int
    high: int | None
    measured: bool
    """Whether it lies within the data, so that it was seen and not forecast."""


@dataclass(frozen=True)
class Advice(Result):
    verdict: tuple[str, ...]
    metric: str
    unit: Unit
    instances: int
    best: str
    """The best candidate at today's size."""
    candidates: tuple[Candidate, ...]
    crossovers: tuple[Crossover, ...]
    """Between today's best and each other candidate, earliest first."""
    warnings: tuple[str, ...]


def advise(
    studies: Mapping[str, Study],
    metric: str,
    is_finer: Callable[[str, str], bool],
    at: tuple[float, ...] = AT,
) -> Advice:
    """Compare studies of the same data and seed, on a metric where lower is better.

    is_finer(a, b) says whether a tells apart any instances that b cannot. Only then can a end up
    the better, however the two curves slope today.
    """
    study = next(iter(studies.values()))
    if study.too_little or metric not in study.projections:
        raise DataError(f"too little data to compare on: {study.instances:,} {study.noun}")
    lines = {name: each.projections[metric] for name, each in studies.items()}
    best = min(lines, key=lambda name: lines[name].now)
    for name, line in lines.items():
        if not is_finer(name, best):
            lines[name] = replace(
                line,
                value=np.maximum(line.value, lines[best].value),
                high=np.maximum(line.high, lines[best].value),
            )
    crossovers = crossovers_of(lines, best, [name for name in lines if is_finer(name, best)])
    verdict = [f"With today's {study.instances:,} {study.noun}, the best is {best}."]
    verdict += [in_words(each, study) for each in crossovers]
    if all(each.measured for each in crossovers) and len(lines) > 1:
        verdict.append(f"No other is forecast to overtake it within {HORIZON:,} times the data.")
    candidates = tuple(
        Candidate(
            name,
            line.now,
            tuple(map(Point, map(round, line.curve.instances), line.curve.values.tolist())),
            tuple(map(line.at, at)),
        )
        for name, line in lines.items()
    )
    warnings = dict.fromkeys(warning for each in studies.values() for warning in each.warnings)
    return Advice(
        tuple(verdict),
        metric,
        lines[best].unit,
        study.instances,
        best,
        candidates,
        tuple(crossovers),
        tuple(warnings),
    )


def crossovers_of(
    lines: Mapping[str, Projection], best: str, challengers: Iterable[str], *, paired: bool = True
) -> list[Crossover]:
    """Where `best` overtook the others, and where challengers may overtake it, earliest first.

    `paired` curves were measured on the same training and test sets.
    """
    lines = {name: _as_loss(line) for name, line in lines.items()}
    found = [_behind(best, name, lines) for name in lines if name != best]
    found += [_ahead(name, best, lines, paired) for name in challengers]
    return sorted(filter(None, found), key=lambda each: each.instances or np.inf)


def _as_loss(line: Projection) -> Projection:
    if not line.rising:
        return line
    curve = replace(line.curve, values=-line.curve.values)
    return replace(line, curve=curve, value=-line.value, low=-line.high, high=-line.low)


def first_crossing(sizes: Floats, gap: Floats) -> int | None:
    """The first size at which the gap falls below zero, between sizes on a log scale."""
    below = np.flatnonzero(gap < 0)
    if not len(below):
        return None
    around = [below[0], max(below[0] - 1, 0)]
    return round(float(np.exp(np.interp(0, gap[around], np.log(sizes[around])))))


def _measured_gap(first: Curve, second: Curve) -> tuple[Floats, Floats]:
    """The sizes within both curves, and how far the first lies above the second at each."""
    sizes = np.union1d(first.instances, second.instances)
    sizes = sizes[sizes >= max(first.instances[0], second.instances[0])]
    sizes = sizes[sizes <= min(first.instances[-1], second.instances[-1])]
    a, b = (np.interp(np.log(sizes), np.log(it.instances), it.values) for it in (first, second))
    return sizes, a - b


def _behind(winner: str, loser: str, lines: Mapping[str, Projection]) -> Crossover | None:
    """Where the measured curves last changed places."""
    first, second = lines[winner], lines[loser]
    sizes, gap = _measured_gap(first.curve, second.curve)
    if not (first.stopped or second.stopped):
        sizes, gap = np.append(sizes, first.instances), np.append(gap, first.now - second.now)
    last = np.flatnonzero(gap > 0).max(initial=-1)
    if last < 0 or (size := first_crossing(sizes[last:], gap[last:])) is None:
        return None
    return Crossover(winner, loser, size, round(sizes[last]), round(sizes[last + 1]), True)


def _ahead(
    winner: str, loser: str, lines: Mapping[str, Projection], paired: bool
) -> Crossover | None:
    """Where the forecasts cross.

    If both were tested on the same documents, the uncertainty about today's values is shared and
    cancels. What is left of their intervals gives the range.
    """
    near = FACTORS <= HORIZON * 1.001
    first, second = lines[winner], lines[loser]
    halves = [(line.high - line.low)[near] / 2 for line in (first, second)]
    margin = np.sqrt(sum(np.maximum(half**2 - paired * half[0] ** 2, 0) for half in halves))
    sizes, gap = first.instances * FACTORS[near], (first.value - second.value)[near]
    size, low, high = (first_crossing(sizes, gap + side * margin) for side in (0, -1, 1))
    if low is None or (size is None and gap[-1] >= gap[0]):  # not even gaining
        return None
    return Crossover(winner, loser, size, low, high, False)


def in_words(crossover: Crossover, study: Study) -> str:
    winner, loser, size = crossover.winner, crossover.loser, crossover.instances
    if size is None:
        return (
            f"{winner} is gaining, but is unlikely to overtake it before "
            f"{rounded(crossover.low)} {study.noun}, and may never."
        )
    if crossover.measured:
        return f"It overtook {loser} at about {rounded(size)} {study.noun}."
    latest = f"to {rounded(crossover.high)}" if crossover.high else "or more, perhaps never"
    return (
        f"{winner} overtakes it at about {rounded(size)} {study.noun}, "
        f"{size / study.instances:,.1f} times today's (likely {rounded(crossover.low)} {latest})."
    )
