"""What a forecast returns. Rates are fractions, and `low` to `high` is a 90% interval."""

from dataclasses import dataclass, field
from typing import Any, Literal

from enuf.base.results import OPTIONAL, UNLISTED, Result
from enuf.metrics.metric import Unit
from enuf.theory.floor import Floor

Verdict = Literal["reached", "reachable", "unreachable", "unknown"]


@dataclass(frozen=True)
class Point:
    """A value measured after training on this many instances."""

    instances: int
    value: float


@dataclass(frozen=True)
class Estimate:
    """A value forecast for `factor` times the instances."""

    factor: float
    instances: int
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class MetricForecast:
    label: str
    unit: Unit
    rising: bool
    """Whether more data raises it."""
    now: float
    """The value expected on a new document after training on all the input."""
    now_low: float
    now_high: float
    curve: tuple[Point, ...]
    forecast: tuple[Estimate, ...]
    """One for each factor asked for; none when there is too little data."""
    band: tuple[Estimate, ...] = field(repr=False, metadata=UNLISTED)
    """The forecast on a fine grid, from today to past the last factor and the target."""
    stops_at: int | None = field(default=None, metadata=UNLISTED)
    """In a table of runs, the size that `now` is for, if this curve stops short of today's."""

    def show(self, value: float) -> str:
        """A value as people read it: 12.3%, 7.41 bits, 52,000."""
        if self.unit in ("rate", "percent"):
            percent = 100 * value if self.unit == "rate" else value
            return f"{percent:.{2 if 0 < percent < 1 else 1}f}%"
        if self.unit == "bits":
            return f"{value:.2f} bits"
        if self.unit == "count" and value != self.now:  # today's is exact, and no other is
            value = float(f"{value:.3g}")
        return f"{value:,.0f}" if self.unit == "count" or abs(value) >= 1000 else f"{value:.4g}"


@dataclass(frozen=True)
class Target:
    """The instances that a target needs in all. None means no size that can be forecast."""

    metric: str
    value: float
    verdict: Verdict
    instances: int | None
    low: int | None
    high: int | None
    plotted_on: str
    """The entry of `metrics` that it belongs to: cross_entropy for a perplexity."""
    plotted_at: float
    """The value in that metric's unit."""
    sure: int | None = None
    """The size with a 90% chance of meeting it. `instances` has 50%, `low` 5% and `high` 95%."""
    chance_now: float | None = None
    best_chance: float | None = None
    """With up to 1,000 times the data."""
    best_at: int | None = None
    """The size that has nineteen twentieths of that chance."""


@dataclass(frozen=True)
class Plan:
    """What to collect, for the target's metric or else the first. Prices need a cost."""

    metric: str
    min_gain: float
    plateau: int | None
    """The size from which a doubling gains less than `min_gain`."""
    collect: int
    """How many more instances to collect before forecasting again."""
    cost: float | None
    """The price of one instance."""
    collect_price: float | None
    price: float | None
    """The price of the instances that the target still needs."""
    price_low: float | None
    price_high: float | None
    chosen: int | None = field(default=None, metadata=OPTIONAL)
    """How many more the target needs if `select` chooses them."""
    price_chosen: float | None = field(default=None, metadata=OPTIONAL)
    currency: str | None = field(default=None, metadata=OPTIONAL)


@dataclass(frozen=True)
class Source:
    """One cause of the first metric's value. The shares of a forecast's sources sum to 1."""

    label: str
    share: float
    instances: float | None = None
    """The fraction of instances that it concerns."""


@dataclass(frozen=True)
class Frequency:
    """How many different things were seen from `least` to `most` times, and their share of all."""

    least: int
    most: int
    types: int
    share: float


@dataclass(frozen=True)
class Slice:
    """A class, a source, or the rows that agree in a column."""

    name: str
    instances: int
    score: float | None
    """The main metric on its own test instances. Of a class, it is its F1 or its recall."""
    gain: float
    """What twice as much of it alone should add to the main metric overall."""
    buy: int | None = None
    """Its share of the budget."""


@dataclass(frozen=True)
class Suspect:
    row: int
    """Its place among the input's rows, from 0."""
    place: str
    label: str
    likely: str
    probability: float
    """That of the likely label, from a model that never saw this row."""


@dataclass(frozen=True)
class Suspects:
    """Labels that are probably wrong. The gains are in the main metric."""

    rows: tuple[Suspect, ...]
    """The likeliest to be wrong come first."""
    gain_from_checking: float
    gain_from_new: float
    """From as many new rows."""


@dataclass(frozen=True)
class Answer(Result):
    """The contents of a `Forecast`."""

    verdict: tuple[str, ...]
    """The answer in plain sentences, the main one first."""
    instances: int
    documents: int
    noun: str
    """What an instance is called, in the plural: tokens, rows."""
    metrics: dict[str, MetricForecast]
    """The main metric comes first. Empty when nothing could be held out."""
    floor: Floor | None
    """It belongs to the metric `error`."""
    target: Target | None
    plan: Plan | None
    sources: tuple[Source, ...]
    spectrum: dict[str, tuple[Frequency, ...]]
    """By what was counted: words, 3-grams, bins."""
    facts: dict[str, Any]
    assumptions: tuple[str, ...]
    warnings: tuple[str, ...]
    learner: str | None = field(default=None, metadata=OPTIONAL)
    """For a table: today's best model."""
    learners: dict[str, float] | None = field(default=None, metadata=OPTIONAL)
    """Today's value of the main metric, for each learner that was tried."""
    slices: tuple[Slice, ...] | None = field(default=None, metadata=OPTIONAL)
    """With `by`. Those whose next instance gains most come first."""
    suspects: Suspects | None = field(default=None, metadata=OPTIONAL)
