"""Label noise: with probability `noise`, a label becomes one of the other values at random."""

from typing import TypeVar

from enuf.base.arrays import Floats
from enuf.base.errors import UsageError

Rate = TypeVar("Rate", float, Floats)


def signal(noise: float, values: int) -> float:
    """The factor by which noise shrinks the gap between any two values' probabilities."""
    if noise == 0:
        return 1.0
    limit = 1 - 1 / values
    if not 0 < noise < limit:
        raise UsageError(
            f"noise must be at least 0 and below {limit:g}, where labels with {values:,} values "
            f"become random, not {noise!r}"
        )
    return 1 - noise / limit


def noisy_probability(q: Rate, noise: float, values: int) -> Rate:
    """How often a value with probability q appears as the label."""
    return signal(noise, values) * q + noise / max(values - 1, 1)


def noisy_error(error: float, noise: float, values: int) -> float:
    """The error that noisy test labels show for a predictor with this true error."""
    return noise + signal(noise, values) * error
