"""Sampling sentences from a back-off model, without ever summing over the vocabulary.

A draw picks one of the current contexts in proportion to its weighted mass, then one of its
words, and starts again if a longer context has its own probability for that word. This is exact
at any temperature, and whether or not the model sums to 1.
"""

from collections.abc import Iterator
from numbers import Real
from typing import Any

import numpy as np

from enuf.base.arrays import MISSING, Floats, Ids, Integers
from enuf.base.errors import UsageError, check_whole
from enuf.base.kernel import inline, kernel
from enuf.data.text.vocabulary import END
from enuf.models.trie.predict import advance, likeliest, shadowed
from enuf.models.trie.trie import Trie

_BATCH_TOKENS = 1 << 14
_COLDEST = 1e-9
_TRIES = 200  # then list every word: a context can hide nearly all the mass below it


def sample(
    trie: Trie,
    ranked: Integers,
    contexts: Integers,
    count: int,
    *,
    seed: int = 0,
    temperature: float = 1.0,
    top_k: int | None = None,
    max_tokens: int = 1000,
) -> Iterator[Ids]:
    """Batches of sentences that follow these contexts, each ended by </s>."""
    check_whole("count", count, 0, 2**62)
    check_whole("seed", seed, 0)
    check_whole("max_tokens", max_tokens, 1, 10**8)
    if top_k is not None:
        check_whole("top_k", top_k, 1)
    if not isinstance(temperature, Real) or not 0 <= temperature < np.inf:
        raise UsageError(f"temperature must be a number of at least 0, not {temperature!r}")
    if temperature < _COLDEST:
        temperature, top_k = 1, 1
    count, max_tokens, top_k = int(count), int(max_tokens), int(min(top_k or 0, trie.words))
    random = np.random.default_rng(seed)
    # Filled only for the contexts that are met; untouched pages cost no memory.
    cumulative, masses = np.zeros(len(trie.value)), np.zeros(len(trie.backoff) + 1)
    words, scores = np.empty(top_k or trie.words, np.int64), np.empty(top_k or trie.words)
    arrays = trie.start, trie.value, trie.log10, trie.backoff, ranked
    scratch = cumulative, masses, words, scores, np.empty(trie.order), contexts.copy()
    while count:
        out = np.empty(_BATCH_TOKENS + max_tokens + 1, np.uint32)
        settings = count, max_tokens, 1 / float(temperature), 0 if top_k else _TRIES
        size, made = _sentences(arrays, scratch, contexts, *settings, random, out)
        count -= made
        yield out[:size]


@inline
def _accumulate(log10: Floats, power: float, cumulative: Floats) -> float:
    """Set the running sums of p ** power, to some scale, and give the log10 of their total."""
    peak, total = -np.inf, 0.0
    for i in range(len(log10)):
        peak = max(peak, log10[i])
    for i in range(len(log10)):
        total += 10 ** ((log10[i] - peak) * power) if peak > -np.inf else 1
        cumulative[i] = total
    return float(peak + np.log10(total) / power)


@inline
def _pick(cumulative: Floats, uniform: float) -> int:
    """The place that a uniform number from 0 to 1 chooses among running sums."""
    low, high, target = 0, len(cumulative) - 1, uniform * cumulative[-1]
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if cumulative[middle] <= target else (low, middle)
    return low


@inline
def _successors(start: Integers, words: int, contexts: Integers, length: int) -> tuple[int, int]:
    """The range of entries that follow the last `length` words. It may be empty."""
    if length == 0:
        return 0, words
    context = contexts[length - 1]
    if context == MISSING:
        return 0, 0
    return np.int64(start[context]), np.int64(start[context + 1])  # type: ignore[return-value]


@kernel
def _sentences(
    arrays: tuple[Integers, Ids, Floats, Floats, Integers],
    scratch: tuple[Floats, Floats, Integers, Floats, Floats, Integers],
    opening: Integers,
    count: int,
    max_tokens: int,
    power: float,
    tries: int,
    random: np.random.Generator,
    out: Ids,
) -> tuple[int, int]:
    """Fill `out` with whole sentences, and give its size and their number."""
    contexts = scratch[-1]
    size = made = 0
    while made < count and size + max_tokens < len(out):
        for k in range(len(contexts)):
            contexts[k] = opening[k]
        for _ in range(max_tokens):
            word = _draw(arrays, scratch, power, tries, random)
            if word == END:
                break
            out[size], size = word, size + 1
            advance(arrays[0], arrays[1], contexts, word)
        out[size], size, made = END, size + 1, made + 1
    return size, made


@kernel
def _draw(
    arrays: tuple[Integers, Ids, Floats, Floats, Integers],
    scratch: tuple[Floats, Floats, Integers, Floats, Floats, Integers],
    power: float,
    tries: int,
    random: np.random.Generator,
) -> int:
    """One word after the contexts in `scratch`: by rejection for `tries`, then from a full list."""
    start, value, log10, backoff, ranked = arrays
    cumulative, masses, words, scores, levels, contexts = scratch
    weight = 0.0
    for length in range(len(contexts) if tries else -1, -1, -1):
        context = contexts[length - 1] if length else MISSING  # the unigrams' mass comes last
        first, last = _successors(start, len(ranked), contexts, length)
        if first < last and cumulative[last - 1] == 0:
            masses[context] = _accumulate(log10[first:last], power, cumulative[first:last])
        levels[length] = weight + masses[context] if first < last else -np.inf
        weight += backoff[context] if context != MISSING else 0
    if tries and _accumulate(levels, power, levels) > -np.inf:
        for _ in range(tries):
            length = _pick(levels, random.random())
            first, last = _successors(start, len(ranked), contexts, length)
            word: Any = np.int64(value[first + _pick(cumulative[first:last], random.random())])
            if not shadowed(start, value, contexts, length, word):
                return int(word)
    found = likeliest(start, value, log10, backoff, ranked, contexts, words, scores)
    if not found:
        return END
    _accumulate(scores[:found], power, scores)
    return int(words[_pick(scores[:found], random.random())])
