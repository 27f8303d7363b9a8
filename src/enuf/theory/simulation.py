"""Draw training data from a known distribution, and measure the mode learner on it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from enuf.base.arrays import Integers
from enuf.base.errors import check_whole
from enuf.base.work import report
from enuf.counting.counts import Level
from enuf.theory.distributions import check_between, table
from enuf.theory.noise import signal


@dataclass(frozen=True)
class Sample:
    """The bin, value and document of each instance."""

    bin: Integers
    value: Integers
    document: Integers
    bins: int
    values: int

    def level(self) -> Level:
        entry, count = np.unique(self.bin * self.values + self.value, return_counts=True)
        start = np.searchsorted(entry, np.arange(self.bins + 1) * self.values)
        return Level(start, (entry % self.values).astype(np.uint32), count)


@dataclass(frozen=True)
class Simulation:
    """Means over several training sets, each with its standard error."""

    runs: int
    error: float
    error_se: float
    empty_bins: float
    empty_bins_se: float


def draw(
    p: ArrayLike,
    q: ArrayLike,
    instances: int,
    *,
    noise: float = 0.0,
    burstiness: float = 0.0,
    document_size: int = 100,
    seed: int | np.random.Generator = 0,
) -> Sample:
    """Instances from bins p and values q: one distribution for all bins, or a row for each.

    With probability `burstiness`, an instance repeats an earlier one of its document. Each
    instance still follows p and q, so the floor stays the same, but a document tells less.
    """
    weight, truth = table(p, q)
    bins, values = truth.shape
    check_whole("instances", instances, 0)
    check_whole("document_size", document_size, 1)
    check_between("burstiness", burstiness, 0, 1)
    random = np.random.default_rng(seed)

    bin = random.choice(bins, instances, p=weight)
    if np.ndim(q) == 1:
        value = random.choice(values, instances, p=truth[0])
    else:  # the running sum of all the rows passes through row b between b and b + 1
        entry = np.searchsorted(truth.cumsum(), bin + random.random(instances), "right")
        value = np.clip(entry - bin * values, 0, values - 1)

    source = np.arange(instances)
    document, place = np.divmod(source, document_size)
    if burstiness:
        back = np.ceil(place * random.random(instances)).astype(np.int64)
        source -= back * (random.random(instances) < burstiness)
        while ((earlier := source[source]) != source).any():
            source = earlier
        bin, value = bin[source], value[source]
    if noise:
        redrawn = random.random(instances) >= signal(noise, values)
        value[redrawn] = random.integers(values, size=redrawn.sum())
    return Sample(bin, value, document, bins, values)


def simulate(
    p: ArrayLike,
    q: ArrayLike,
    instances: int,
    *,
    runs: int = 20,
    noise: float = 0.0,
    burstiness: float = 0.0,
    document_size: int = 100,
    seed: int = 0,
) -> Simulation:
    """Train on `runs` samples from `draw`, and score each model against the true distribution."""
    check_whole("runs", runs, 2)
    weight, truth = table(p, q)
    random = np.random.default_rng(seed)
    results = np.empty((runs, 2))
    for run in range(runs):
        report("simulating", run / runs)
        level = draw(
            weight, q, instances,
            noise=noise, burstiness=burstiness, document_size=document_size, seed=random,
        ).level()  # fmt: skip
        bin = np.repeat(np.arange(level.bins), np.diff(level.start))
        top = np.zeros(level.bins, np.int64)
        np.maximum.at(top, bin, level.count)
        is_mode = level.count == top[bin]
        bin, value = bin[is_mode], level.value[is_mode]
        right = weight[bin] @ (truth[bin, value] / np.bincount(bin)[bin])
        empty = weight[top == 0].sum()
        results[run] = 1 - right - empty / truth.shape[1], empty
    mean, se = results.mean(axis=0), results.std(axis=0, ddof=1) / runs**0.5
    return Simulation(runs, float(mean[0]), float(se[0]), float(mean[1]), float(se[1]))
