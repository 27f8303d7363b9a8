"""From an error or a bound as a function of size, to the instances that a target needs."""

from collections.abc import Callable
from math import isqrt

MOST_INSTANCES = 10**15  # a float holds every whole number up to here


def instances_needed(curve: Callable[[int], float], target: float) -> int | None:
    """The least m at which a falling curve is at most `target`. None if 10^15 is too few."""
    if curve(0) <= target:
        return 0
    if curve(MOST_INSTANCES) > target:
        return None
    too_few, enough = 0, MOST_INSTANCES
    while enough - too_few > 1:
        middle = max(isqrt(too_few * enough), too_few + 1)
        too_few, enough = (too_few, middle) if curve(middle) <= target else (middle, enough)
    return enough
