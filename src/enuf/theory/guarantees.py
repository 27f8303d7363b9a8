"""Upper bounds on the mode learner's expected error."""

import math

from enuf.base.errors import check_whole
from enuf.theory.distributions import check_between
from enuf.theory.empty import empty_bound
from enuf.theory.noise import noisy_error, signal


def majority_bound(q: float, n: int) -> float:
    """U_n, for a bin with n instances: at worst, only a strict majority finds the best value."""
    from scipy.special import bdtrc

    check_between("q", q, 0, 1)
    check_whole("n", n, 0)
    return 1 - q * float(bdtrc(n // 2, n, q))


def printed_majority_bound(q: float) -> float:
    """U_1, which Lauer gives as a bound on every U_n. That holds for odd n and q of 1/2 or more."""
    return 1 - q * q


def twice_optimal_bound(floor: float, values: float = math.inf) -> float:
    """The most error in bins that have data: that of one instance a bin, under twice the floor."""
    guess = 1 - 1 / values
    check_between("the floor", floor, 0, guess + 1e-12)
    return floor * (2 - floor / guess) if floor else 0.0


def error_bound(
    bins: float,
    instances: float,
    floor: float,
    values: int = 2,
    *,
    noise: float = 0.0,
    empty: float | None = None,
) -> float:
    """The most error over all distributions with this floor. `empty` is a known bound on w.

    It is the lesser of two bounds. The first guesses in empty bins and is twice optimal in the
    others, which at worst hold all of the floor. The second, which falls to the floor, adds the
    standard error of each bin's frequencies.
    """
    check_whole("values", values, 2)
    guess = 1 - 1 / values
    seen = 1 - (empty_bound(bins, instances) if empty is None else empty)
    in_seen = twice_optimal_bound(floor / seen, values) if floor < guess * seen else guess
    # Learning from one noisy label errs as often as testing against one.
    first = (1 - seen) * guess + seen * noisy_error(in_seen, noise, values)
    second = floor + math.sqrt(2 * guess * bins / (instances + 1)) / signal(noise, values)
    return min(first, second)
