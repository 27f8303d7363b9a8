"""`Bounds`, and how they look on a terminal."""

from dataclasses import dataclass
from io import StringIO

from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from enuf.base.results import Result
from enuf.theory.simulation import Simulation


@dataclass(frozen=True)
class Outcome:
    """One metric under one assumption. `needed` is None where no size reaches the target."""

    now: float
    needed: int | None


@dataclass(frozen=True)
class Case:
    """What follows from one assumption about how instances fall into bins."""

    empty_bins: Outcome
    error: Outcome
    error_without_noise: Outcome | None = None
    simulated: Simulation | None = None


@dataclass(frozen=True)
class Bounds(Result):
    """The assumptions, and what follows. Errors are the mode learner's, on true labels.

    `cases` holds exact values for "uniform" and "zipf" bins, upper bounds for "any" and "skewed"
    bins, and on request the paper's false bounds as "printed_any" and "printed_skewed".
    """

    bins: int
    values: int
    instances: int
    slots: int
    instances_per_bin: float
    instances_per_slot: float
    q: float
    zipf: float
    noise: float
    burstiness: float
    floor: float
    floor_on_noisy_labels: float
    target: dict[str, float]
    cases: dict[str, Case]

    def __str__(self) -> str:
        return bounds_text(self)


def bounds_text(result: Bounds, width: int = 100) -> str:
    text = StringIO()
    Console(file=text, width=width, force_jupyter=False).print(bounds_view(result))
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def bounds_view(result: Bounds) -> RenderableType:
    names = {
        "uniform": "uniform",
        "zipf": f"Zipf, exponent {result.zipf:g}",
        "any": "any, at most",
        "skewed": "skewed, at most",
        "printed_any": "any, as printed*",
        "printed_skewed": "skewed, as printed*",
    }
    cases = {names[name]: case for name, case in result.cases.items()}
    parts: list[RenderableType] = [
        Text(
            f"{result.instances:,} instances, {result.bins:,} bins, {result.values:,} values: "
            f"{result.slots:,} slots, m:L = {result.instances_per_slot:,.4g}",
            "bold",
        ),
        f"If each bin's likeliest value has probability {result.q:g}, "
        f"the floor is {_percent(result.floor)}.",
    ]
    if result.noise:
        parts.append(
            f"{_percent(result.noise)} of training labels are wrong. Errors are on true labels; "
            f"on noisy ones the floor would read {_percent(result.floor_on_noisy_labels)}."
        )
    parts += ["", _now(cases), "", _needed(result, cases)]
    if result.target["error"] <= result.floor:
        parts += [
            "",
            "The target error is not above the floor: it takes other bins, not more data.",
        ]
    if "printed_any" in result.cases:
        parts += ["", "* Not a true bound. Its error leaves out empty bins and noise."]
    if result.burstiness:
        share = _percent(result.burstiness)
        parts += ["", f"In the simulations alone, {share} of instances repeat within documents."]
    return Group(*parts)


def _now(cases: dict[str, Case]) -> Table:
    table = _table("Now, if bins are", "empty bins", "error")
    for name, case in cases.items():
        table.add_row(name, _percent(case.empty_bins.now), _percent(case.error.now))
        if run := case.simulated:
            table.add_row(
                f"  in {run.runs:,} simulations",
                f"{_percent(run.empty_bins)} ± {100 * run.empty_bins_se:.2f}",
                f"{_percent(run.error)} ± {100 * run.error_se:.2f}",
            )
    return table


def _needed(result: Bounds, cases: dict[str, Case]) -> Table:
    table = _table(
        "Instances needed for",
        f"{100 * result.target['empty_bins']:g}% empty bins",
        f"{100 * result.target['error']:g}% error",
        *(["without noise"] if result.noise else []),
    )
    for name, case in cases.items():
        outcomes = (case.empty_bins, case.error, case.error_without_noise)
        table.add_row(name, *(_size(each) for each in outcomes if each))
    return table


def _table(first: str, *others: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    table.add_column(first, min_width=20, overflow="fold")
    for header in others:
        table.add_column(header, justify="right", overflow="fold")
    return table


def _size(outcome: Outcome) -> str:
    return "out of reach" if outcome.needed is None else f"{outcome.needed:,}"


def _percent(rate: float) -> str:
    return "< 0.01%" if 0 < rate < 5e-5 else f"{rate:.2%}"
