"""Known distributions of bins and of values, and the error that they allow."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from enuf.base.arrays import Floats
from enuf.base.errors import UsageError, check_whole

_ZIPF_HEAD = 256  # ranks that are summed one by one
_MOST_GROUPS = 4096  # beyond this, probabilities within 0.1% of each other are merged


@dataclass(frozen=True)
class Bins:
    """How instances fall into bins: `number[i]` bins have probability `p[i]` each.

    Grouping makes a sum over a billion bins as quick as one over a thousand, to within 1e-6.
    """

    p: Floats
    number: Floats

    @property
    def mass(self) -> Floats:
        return self.p * self.number

    @classmethod
    def uniform(cls, bins: int) -> Self:
        check_whole("bins", bins, 1)
        return cls(np.array([1 / bins]), np.array([float(bins)]))

    @classmethod
    def zipf(cls, bins: int, exponent: float = 1.0) -> Self:
        """The bin of rank r has probability in proportion to r ** -exponent."""
        check_whole("bins", bins, 1)
        check_between("the Zipf exponent", exponent, 0, 10)
        rank = np.arange(1.0, min(bins, _ZIPF_HEAD) + 1)
        number = np.ones_like(rank)
        if bins > _ZIPF_HEAD:  # the sum over the other ranks is an integral over log rank
            first, last = np.log([_ZIPF_HEAD + 0.5, bins + 0.5])
            nodes, weights = unit_quadrature(8 + int(12 * (last - first)))
            tail = np.exp(first + nodes * (last - first))
            rank, number = np.append(rank, tail), np.append(number, tail * weights * (last - first))
        return cls(rank**-exponent / (number @ rank**-exponent), number)

    @classmethod
    def of(cls, p: "ArrayLike | Bins") -> "Bins":
        """Any probabilities, one for each bin."""
        if isinstance(p, Bins):
            return p
        each = probabilities("p", p).ravel()
        each, number = np.unique(each[each > 0], return_counts=True)
        if len(each) <= _MOST_GROUPS:
            return cls(each, number.astype(float))
        _, group = np.unique(np.rint(1000 * np.log(each)), return_inverse=True)
        merged = np.bincount(group, number).astype(float)
        return cls(np.bincount(group, each * number) / merged, merged)


def peaked(q: float, values: int = 2) -> Floats:
    """A bin's values when the likeliest has probability q and the others share the rest evenly."""
    check_whole("values", values, 2)
    check_between(f"with {values:,} values, q", q, 1 / values, 1)
    return np.append(q, np.full(values - 1, min((1 - q) / (values - 1), q)))


def optimal_error(p: ArrayLike, q: ArrayLike) -> float:
    """r_opt. Bin b has probability p[b], and q[b] is the distribution of its values."""
    weight, truth = table(p, q)
    return float(weight @ (1 - truth.max(axis=1)))


def analyser_error(p: ArrayLike, q: ArrayLike, scores: ArrayLike) -> float:
    """The paper's R(p): the error of choosing the value with the top score, ties at random."""
    weight, truth = table(p, q)
    scores = np.asarray(scores)
    if scores.shape != truth.shape:
        raise UsageError(f"scores must have the shape {truth.shape}, not {scores.shape}")
    chosen = scores == scores.max(axis=1, keepdims=True)
    return float(weight @ (1 - (truth * chosen).sum(axis=1) / chosen.sum(axis=1)))


def table(p: ArrayLike, q: ArrayLike) -> tuple[Floats, Floats]:
    """p and q as checked arrays, with a row of q for each bin. One row may stand for them all."""
    weight, truth = probabilities("p", p), probabilities("q", q)
    if weight.ndim != 1 or truth.shape[:-1] not in ((), weight.shape):
        raise UsageError("q must be one distribution, or one for each bin of p")
    return weight, np.broadcast_to(truth, (len(weight), truth.shape[-1]))


def probabilities(name: str, given: ArrayLike) -> Floats:
    array = np.atleast_1d(np.asarray(given, np.float64))
    total = array.sum(axis=-1, keepdims=True)
    if not ((array >= 0).all() and np.allclose(total, 1)):
        raise UsageError(f"{name} must be probabilities that add up to 1")
    return np.asarray(array / total)


def check_between(name: str, value: float, least: float, most: float) -> None:
    if not least <= value <= most:
        raise UsageError(f"{name} must be from {least:g} to {most:g}, not {value!r}")


def unit_quadrature(size: int) -> tuple[Floats, Floats]:
    """Gauss-Legendre nodes and weights on (0, 1), exact below degree 2 * size."""
    nodes, weights = np.polynomial.legendre.leggauss(size)
    return (nodes + 1) / 2, weights / 2
