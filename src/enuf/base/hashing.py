"""Hashing and random numbers for kernels. Stored models depend on the exact values."""

from typing import Any

import numpy as np

from enuf.base.kernel import inline


@inline
def mix(state: Any, number: Any) -> Any:
    """A 64-bit hash of a hash so far and one more number, by SplitMix64's finaliser."""
    mixed = np.uint64(state) + (np.uint64(number) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return mixed ^ (mixed >> np.uint64(31))


@inline
def below(hashed: Any, bound: int) -> int:
    """A whole number from 0 up to `bound`, which is under 2 ** 32, from a hash's high half."""
    return np.int64((hashed >> np.uint64(32)) * np.uint64(bound) >> np.uint64(32))  # type: ignore[return-value]
