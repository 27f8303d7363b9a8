"""What `enuf.counts` returns."""

from dataclasses import dataclass

from enuf.base.results import Result


@dataclass(frozen=True)
class OrderCounts:
    order: int
    instances: int
    observed: int
    """Distinct n-grams."""
    possible: float
    """The vocabulary's size to the power of the order."""
    frequencies: dict[int, int]
    """N_r, the number of n-grams seen r times, for each r that occurs."""


@dataclass(frozen=True)
class AdjustedCounts:
    """r* at the top order, for r from 0 up. None is unknown, or not a function of r alone."""

    instances: int
    """Those that were counted: all, or one half if the other half is held out."""
    held_out: int
    n_r: list[float]
    """N_0 is the number of unseen n-grams whose context was seen."""
    truth: list[float | None]
    """The mean held-out count of those n-grams, scaled to as much text as was counted."""
    estimators: dict[str, list[float | None]]


@dataclass(frozen=True)
class CountSummary(Result):
    instances: int
    vocab_size: int
    orders: tuple[OrderCounts, ...]
    r_star: AdjustedCounts | None
    notices: tuple[str, ...] = ()
