"""Stolcke's relative-entropy pruning.

Dropping an n-gram costs the change in its context's distribution, times the probability of that
context. The textbook takes this probability from the lower orders, which in a Kneser-Ney model
mean something else. Here it is how often the model itself meets the context in the text that it
generates, which needs no counts and is right for any estimator.
"""

from numbers import Real

import numpy as np

from enuf.base.arrays import Array, Floats, Integers
from enuf.base.errors import UsageError, check_whole
from enuf.base.indexing import owners
from enuf.base.intrinsics import AHEAD, prefetch
from enuf.base.kernel import kernel
from enuf.base.work import parallel_map, parallel_ranges, report
from enuf.data.text.vocabulary import BEGIN, END
from enuf.models.trie.links import (
    LN10,
    Layer,
    chunks,
    layers,
    no_links,
    normalised,
    probabilities,
)
from enuf.models.trie.trie import Trie

THRESHOLD = 1e-8

_SETTLING_STEPS = 2
_TINY = 1e-30


def check_target(threshold: float | None, size: int | None) -> None:
    if threshold is not None and size is not None:
        raise UsageError("give a threshold or a size, not both")
    if size is not None:
        check_whole("size", size, 1)
    elif threshold is not None and not (isinstance(threshold, Real) and 0 <= threshold < np.inf):
        raise UsageError(f"threshold must be a number of at least 0, not {threshold!r}")


def prune(trie: Trie, threshold: float, size: int | None) -> Trie:
    """Drop the n-grams that raise perplexity by less than this fraction, or all but `size`."""
    if size is None:
        return _keeping(trie, worth_of(trie) >= np.log1p(threshold))
    if size < trie.words:
        raise UsageError(f"size must be at least the {trie.words:,} unigrams, which all stay")
    return keep_best(trie, worth_of(trie), size)


def keep_best(trie: Trie, worth: Floats, size: int) -> Trie:
    least = np.partition(worth, max(len(worth) - size, 0))[max(len(worth) - size, 0)]
    kept = worth > least
    # Among equals, contexts and suffixes come before the n-grams that need them.
    kept[np.flatnonzero(worth == least)[: size - np.count_nonzero(kept)]] = True
    return _keeping(trie, kept)


def _keeping(trie: Trie, kept: Array) -> Trie:
    report("pruning", 0.9)
    return normalised(trie.keeping(kept))


def worth_of(trie: Trie) -> Floats:
    """The relative entropy that each entry saves, or that any n-gram which needs it saves.

    An n-gram needs its context, and KenLM's hash tables fill up if many lack their suffix.
    """
    links = no_links(trie)
    found = list(layers(trie, links))
    worth = np.full(len(trie.value), np.inf, np.float32)
    with np.errstate(all="ignore"):
        weights = context_probabilities(trie, links, found) if found else np.empty(0)
        for layer in found:
            _relative_entropy(trie, layer, weights[layer.contexts], worth[layer.entries])
    _pass_down(trie.start, links, worth)
    return worth


def _relative_entropy(trie: Trie, layer: Layer, weights: Floats, out: Floats) -> None:
    log10 = trie.log10[layer.entries]
    own, lower = layer.sums(log10), layer.sums(layer.lower)
    left, left_below = np.maximum(1 - own, _TINY), np.maximum(1 - lower, _TINY)

    def task(chunk: slice) -> None:
        h = owners(layer.start, chunk)
        p, q = probabilities(log10[chunk]), probabilities(layer.lower[chunk])
        rest, rest_below = left[h], left_below[h]
        backoff = (rest + p) / (rest_below + q)
        loss = p * np.log((p + _TINY) / (backoff * q + _TINY))
        loss += rest * np.log(rest / rest_below / backoff)
        out[chunk] = np.nan_to_num(np.maximum(weights[h] * loss, 0), nan=np.inf)

    list(parallel_map(task, chunks(len(out))))


def context_probabilities(trie: Trie, links: Integers, found: list[Layer]) -> Floats:
    """How often the words before a token end in each context, in the model's own text.

    The model is a Markov chain whose state is the longest context that matches. A few steps from
    the unigram distribution bring it close to its stationary one.
    """
    contexts = len(trie.backoff)
    own, backoff = _powers_of_ten(trie.log10), _powers_of_ten(trie.backoff)
    lower = _powers_of_ten(trie.log10[: trie.words], *(layer.lower for layer in found))
    ended = np.flatnonzero(trie.value[:contexts] == END)
    states, following = np.zeros((2, contexts + 1))
    states[-1] = 1
    for step in range(steps := trie.order + _SETTLING_STEPS):
        report("pruning", 0.8 * step / steps)
        # After a few words, only the contexts of that length have any mass.
        met, reached = (int(trie.orders[min(n, trie.order - 1)]) for n in (step, step + 1))
        following[:reached], following[-1] = 0, 0
        _back_off(links, backoff[:met], states)
        following[: trie.words] = states[-1] * own[: trie.words]
        _step(trie.start, links, own, lower, backoff, states[:met], following)
        following[BEGIN], following[ended] = following[ended].sum(), 0
        states, following = following, states
        _rescale(states[:reached])
    _back_off(links, np.ones_like(backoff), states)
    return states


def _powers_of_ten(*parts: Floats) -> Floats:
    """10 ** each number, end to end."""
    out = np.empty(sum(map(len, parts)), np.float32)
    targets = np.split(out, np.cumsum([len(part) for part in parts[:-1]], dtype=int))

    def task(first: int, last: int, part: Floats, target: Floats) -> None:
        piece = np.multiply(part[first:last], np.float32(LN10), out=target[first:last])
        np.exp(piece, out=piece)

    for part, target in zip(parts, targets, strict=True):
        parallel_ranges(task, len(part), part, target)
    return out


def _rescale(states: Floats) -> None:
    """Make them a distribution again, after rounding."""
    total = np.maximum(states, 0, out=states).sum()
    states *= 1 / total


@kernel
def _back_off(links: Integers, backoff: Floats, states: Floats) -> None:
    """Add to each context's mass that which reaches it from longer ones."""
    for context in range(len(backoff) - 1, -1, -1):
        prefetch(states, np.int64(links[max(context - AHEAD, 0)]))
        states[links[context]] += states[context] * backoff[context]


@kernel
def _step(
    start: Integers,
    links: Integers,
    own: Floats,
    lower: Floats,
    backoff: Floats,
    mass: Floats,
    following: Floats,
) -> None:
    """Move the mass on by one word. A context's own words are taken back from its suffix."""
    for context in range(len(mass)):
        for entry in range(np.int64(start[context]), np.int64(start[context + 1])):
            prefetch(following, np.int64(links[min(entry + AHEAD, len(links) - 1)]))
            state = entry if entry < len(backoff) else links[entry]
            following[state] += mass[context] * own[entry]
            following[links[entry]] -= mass[context] * backoff[context] * lower[entry]


@kernel
def _pass_down(start: Integers, links: Integers, worth: Array) -> None:
    """Make each context and suffix worth at least as much as the n-grams that need it."""
    for context in range(len(start) - 2, -1, -1):
        for entry in range(np.int64(start[context + 1]) - 1, np.int64(start[context]) - 1, -1):
            prefetch(worth, np.int64(links[max(entry - AHEAD, 0)]))
            worth[context] = max(worth[context], worth[entry])
            worth[links[entry]] = max(worth[links[entry]], worth[entry])
