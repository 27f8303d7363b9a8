"""Numbers to a few bits each, by Lloyd and Max's method."""

import numpy as np

from enuf.base.arrays import Array, Floats, Ids

_CELLS = 1 << 16
_STEPS = 100
_INFINITE, _ZERO, _OTHERS = range(3)


def quantise(log10: Floats, bits: int, weights: Floats) -> tuple[Floats, Ids]:
    """A table of at most 2 ** bits numbers, the most used first, and the code of each `log10`.

    The table has about the least weighted squared error. Zero and minus infinity stay exact.
    """
    finite = np.where(log10 > -np.inf, log10, 0)
    least, most = finite.min(initial=0), finite.max(initial=0)
    cells = ((finite - least) * np.float32(_CELLS / (most - least + 1e-6))).astype(np.intp)
    cells = np.where(finite == 0, log10 == 0, cells + _OTHERS)
    counts = np.bincount(cells, minlength=_OTHERS)
    used, exact = np.flatnonzero(counts), np.count_nonzero(counts[:_OTHERS])
    mass: Array = np.bincount(cells, weights)[used]
    means = np.bincount(cells, log10 * weights)[used] / mass
    groups = np.append(
        np.arange(exact), exact + _groups(means[exact:], mass[exact:], 2**bits - exact)
    )
    table = np.bincount(groups, means * mass) / np.bincount(groups, mass)
    by_use = np.argsort(-np.bincount(groups, counts[used]), kind="stable")
    codes = np.zeros(len(counts), np.uint32)
    codes[used] = np.argsort(by_use)[groups]
    return table[by_use].astype(np.float32), codes[cells]


def _groups(values: Floats, mass: Floats, most: int) -> Ids:
    """The group of each sorted value. They start as dense as is best for a smooth distribution."""
    if len(values) <= most:
        return np.arange(len(values), dtype=np.uint32)
    needs = np.cumsum(np.cbrt(mass * np.gradient(values) ** 2))
    edges = needs.searchsorted(np.linspace(0, needs[-1], most + 1)[1:-1])
    for _ in range(_STEPS):
        firsts = np.union1d(0, edges)
        centres = np.add.reduceat(values * mass, firsts) / np.add.reduceat(mass, firsts)
        edges = values[:-1].searchsorted((centres[:-1] + centres[1:]) / 2)
    return (np.union1d(0, edges).searchsorted(np.arange(len(values)), "right") - 1).astype(
        np.uint32
    )
