"""A bracket on the floor r_opt, the least error that one level's bins allow, from counts alone."""

from dataclasses import dataclass

import numpy as np

from enuf.base.arrays import Array, Floats, frozen, offsets_of
from enuf.base.errors import DataError, UsageError
from enuf.base.kernel import kernel
from enuf.counting.counts import Level

# In standard errors. Where the bracket is tight, the ends miss 2.3% and 1% of the time.
_MARGIN_BELOW, _MARGIN_ABOVE = 2.0, 2.33
_CLASSES = 2.0 ** np.arange(10)  # bins of 1, 2, 3-4, 5-8 ... 257-512 instances, then all the rest
_DRAWS, _LEAST_DRAWS = 8192, 256  # from the posterior: in all, and for one class
_RIVALS = 16  # how many values that a bin has not shown may still be its mode


@dataclass(frozen=True)
class Floor:
    """r_opt lies from `low` to `high` with 95% confidence. `estimate` is a best guess between."""

    low: float
    high: float
    estimate: float


def bracket_floor(
    level: Level, values: int, *, held_out: tuple[float, float] | None = None
) -> Floor:
    """The floor of this level's bins, where an instance takes one of `values` values.

    Without `held_out`, instances must be independent. Where they come in documents, give the
    error on held-out documents and its standard error, for any predictor that sees only the bin.
    That error becomes the upper end, and its spread sets the margins of both ends.
    """
    if held_out is not None and not (0 <= held_out[0] <= 1 and held_out[1] >= 0):
        raise UsageError(f"held_out must be an error rate and its standard error, not {held_out}")
    count = level.count.astype(np.float64)
    size, top, squares, right = _summarise(level.start, count)
    instances = float(size.sum())
    if instances <= 0:
        raise DataError("there are no instances, so there is no floor to estimate")
    guess = 1 - 1 / max(values, 1)
    if guess == 0:
        return Floor(0.0, 0.0, 0.0)

    size_class = np.searchsorted(_CLASSES, size)
    mass = np.bincount(size_class, size, len(_CLASSES) + 1)

    def by_class(total: Array) -> Floats:
        return np.bincount(size_class, total, len(mass)) / np.maximum(mass, 1e-300)

    training_error = by_class(size - top)
    # The chance that two instances of a bin differ. Shared instances hide how many pairs there
    # are, so with fractions each instance is also paired with itself, which can only lower it.
    whole = level.count.dtype.kind != "f" or bool((count == np.rint(count)).all())
    others = size - 1 if whole else size
    disagreement = by_class((size**2 - squares) / np.where(others > 0, others, 1))
    # A bin with floor r has disagreement at most 2r - r²/guess. The inverse is too steep to
    # trust near its end.
    from_pairs = guess * (1 - np.sqrt(1 - np.minimum(disagreement / guess, 0.9)))
    least = float(mass @ np.maximum(training_error, from_pairs)) / instances

    left_out = 1 - (right[size > 1].sum() + _right_in_singletons(level, count, size)) / instances
    most, spread = held_out or (left_out, 0.0)
    independent = most * (1 - most) / instances
    effective = instances * independent / spread**2 if spread**2 > independent > 0 else instances
    high = min(wilson(most, effective, _MARGIN_ABOVE), guess)
    low = min(wilson(least, effective, -_MARGIN_BELOW), high)

    # Large bins need no prior: their floor lies between training and leave-one-out error.
    floors = (training_error + by_class(size - right)) / 2
    random = np.random.default_rng(0)
    paired = 1 + np.flatnonzero(mass[1:])
    for index in np.flatnonzero(mass[:-1]):
        draws = max(int(_DRAWS * mass[index] / instances), _LEAST_DRAWS)
        bins = _spread_sample(np.where(size_class == index, size, 0), draws)
        # Singletons show no pairs, so they are taken to be as mixed as the next rarest bins.
        mixed = disagreement[index or paired[0]] if len(paired) else guess / 2
        floors[index] = _posterior_floor(level, count, size, bins, mixed, random)
    # Repeats within documents make bins look purer than they are, and open a gap between
    # leave-one-out and held-out error. In simulations, about half of that gap is floor.
    estimate = mass @ floors / instances + max(most - left_out, 0) / 2
    return Floor(low, high, float(np.clip(estimate, low, high)))


def wilson(rate: float, trials: float, z: float) -> float:
    """One end of Wilson's interval, which keeps a margin even when the rate is 0 or 1."""
    rate, pull = min(max(rate, 0.0), 1.0), z * z / trials
    margin = z * ((rate * (1 - rate) + pull / 4) / trials) ** 0.5
    return float(np.clip(round((rate + pull / 2 + margin) / (1 + pull), 15), 0, 1))


def _summarise(start: Array, count: Array) -> Floats:
    summary = np.zeros((4, len(start) - 1))
    _summarise_bins(frozen(start.astype(np.int64)), count, summary)
    return summary


@kernel
def _summarise_bins(start: Array, count: Array, summary: Array) -> None:
    """Each bin's size, top count, sum of squared counts, and leave-one-out successes."""
    for b in range(len(start) - 1):
        size = squares = top = second = 0.0
        seconds = 0
        for entry in range(start[b], start[b + 1]):
            c = count[entry]
            size += c
            squares += c * c
            loser = min(c, top)
            top = max(c, top)
            if loser > second:
                second, seconds = loser, 1
            elif loser == second:
                seconds += 1
        # Only an instance of the top value can be right, and only if the rest still lead or tie.
        right = top if top - 1 > second else top / (seconds + 1) if top - 1 == second else 0.0
        summary[0, b], summary[1, b], summary[2, b], summary[3, b] = size, top, squares, right


def _right_in_singletons(level: Level, count: Array, size: Array) -> float:
    """Leaving a singleton out empties its bin, so all singletons are treated as one bin."""
    lone = np.repeat(size <= 1, np.diff(level.start))
    pooled = np.bincount(level.value[lone], count[lone]).astype(np.float64)
    pooled_size, _, _, right = _summarise(np.array([0, len(pooled)]), pooled)[:, 0]
    return float(right) if pooled_size > 1 else 0.0


def _spread_sample(weights: Array, draws: int) -> Array:
    """Indices in proportion to their weights, at even steps."""
    running = np.cumsum(weights)
    steps: Array = (np.arange(draws) + 0.5) / draws * running[-1]
    return np.searchsorted(running, steps)


def _posterior_floor(
    level: Level,
    count: Array,
    size: Array,
    bins: Array,
    disagreement: float,
    random: np.random.Generator,
) -> float:
    """The mean of 1 - q over one posterior draw for each of `bins`.

    The prior is a Dirichlet with these bins' mean distribution and pairwise disagreement. A draw
    is a gamma variable for each value, divided by their sum.
    """
    first = level.start[bins].astype(np.int64)
    lengths = level.start[bins + 1].astype(np.int64) - first
    offsets = offsets_of(lengths)
    row = np.repeat(np.arange(len(bins)), lengths)
    entries = np.arange(offsets[-1]) + (first - offsets[:-1])[row]
    value, seen = level.value[entries], count[entries]

    mean = np.bincount(value, seen / size[bins][row]) / len(bins)
    mixing = np.clip(disagreement / max(1 - float(mean @ mean), 1e-9), 1e-4, 1 - 1e-4)
    prior = mean * mixing / (1 - mixing)

    # The values that a bin has not shown: the likeliest one by one, and the rest as a long tail
    # whose largest members come from breaking a stick.
    likeliest = np.argsort(-prior)[:_RIVALS]
    column = np.full(len(prior), len(likeliest))
    column[likeliest] = np.arange(len(likeliest))
    rivals = np.tile(np.append(prior[likeliest], 0), (len(bins), 1))
    rivals[row, column[value]] = 0
    tail = np.maximum(prior.sum() - rivals.sum(1) - np.bincount(row, prior[value]), 1e-9)
    stick = random.random((len(bins), _RIVALS)) ** (1 / tail[:, None])
    pieces = -np.diff(np.cumprod(stick, axis=1), prepend=1)

    shown, rivals, tail = (random.gamma(shape) for shape in (seen + prior[value], rivals, tail))
    largest = np.maximum.reduceat(shown, offsets[:-1])
    largest = np.max([largest, rivals.max(1), tail * pieces.max(1)], axis=0)
    total = np.bincount(row, shown) + rivals.sum(1) + tail
    return float(np.mean((total - largest) / np.maximum(total, 1e-300)))
