"""Texts that are copies or near copies of each other, found by MinHash (Broder, 1997)."""

import math

import numpy as np

from enuf.base.arrays import Array, Floats, Integers
from enuf.base.hashing import mix
from enuf.base.kernel import kernel
from enuf.base.work import parallel_ranges

BY_CHANCE = 0.05
"""What is expected to recur less often than this, and does, is a copy."""

_HASHES, _BAND = 32, 4  # a pair that shares 80% of its shingles meets in a band 98 times in 100
_ALIKE = 0.7
_LEAST_SHINGLES = 8
_MOST_VARIANTS = 50  # more are a template, which new data will follow too
_DEPENDENCE = 0.5  # in a phrase, words carry about half of the bits that they do alone
_MULTIPLIERS = np.random.default_rng(0).integers(2**31, size=_HASHES, dtype=np.uint32) * 2 + 1


def find_copies(tokens: Integers, offsets: Integers, marks: int = 0) -> Integers:
    """For each text, the first that it is a copy or a near copy of, which may be itself.

    Text i is tokens[offsets[i]:offsets[i + 1]]. Ids below `marks` are passed over, so that line
    ends do not matter. A short, common phrase recurs by chance, and is no copy.
    """
    texts, seen = len(offsets) - 1, np.bincount(tokens, minlength=marks + 1)
    seen[:marks] = 0
    shares = seen / max(seen.sum(), 1)
    bits = -np.log2(np.maximum(shares, 1e-300)) * (seen > 0)
    # A shingle is long enough that two unrelated texts seldom share one.
    needed = math.log2(len(tokens) / max(texts, 1) + 1) + 6
    length = math.ceil(needed / max(-math.log2(shares @ shares + 1e-300), 0.25))
    whole, surprisal = np.empty(texts, np.uint64), np.empty(texts)
    signatures, shingles = np.empty((texts, _HASHES), np.uint16), np.empty(texts, np.int64)
    outputs = whole, surprisal, signatures, shingles
    parallel_ranges(_sign, texts, tokens, offsets, marks, bits, length, _MULTIPLIERS, *outputs)

    is_rare = _DEPENDENCE * surprisal > math.log2(max(texts, 1) / BY_CHANCE)
    exact = np.where(is_rare, firsts_of(whole), np.arange(texts))
    long = np.flatnonzero(is_rare & (shingles >= _LEAST_SHINGLES) & (exact == np.arange(texts)))
    near, signatures = np.arange(texts), signatures[long]
    for band in signatures.view(np.uint64).T:
        other = firsts_of(band)
        met = np.flatnonzero(other != np.arange(len(long)))
        met = met[(signatures[met] == signatures[other[met]]).mean(axis=1) >= _ALIKE]
        join(near, long[met], long[other[met]])
    is_template = np.bincount(near, minlength=texts)[near] > _MOST_VARIANTS
    return np.where(is_template, np.arange(texts), near)[exact]


def firsts_of(keys: Array) -> Integers:
    """For each key, the place of the first that equals it."""
    order = np.argsort(keys)
    opens = np.flatnonzero(np.append(True, keys[order][1:] != keys[order][:-1])[: len(keys)])
    firsts = np.empty(len(keys), np.int64)
    firsts[order] = np.repeat(np.minimum.reduceat(order, opens), np.diff(opens, append=len(keys)))
    return firsts


@kernel
def join(first: Integers, these: Integers, those: Integers) -> None:
    """Union-find. `first` names the first member of each item's set; join these pairs' sets."""
    for pair in range(len(these)):
        a, b = these[pair], those[pair]
        while first[a] != a or first[b] != b:
            first[a], first[b] = first[first[a]], first[first[b]]
            a, b = first[a], first[b]
        first[max(a, b)] = min(a, b)
    for item in range(len(first)):
        first[item] = first[first[item]]


@kernel
def _sign(
    first: int,
    last: int,
    tokens: Integers,
    offsets: Integers,
    marks: int,
    bits: Floats,
    length: int,
    multipliers: Array,
    whole: Array,
    surprisal: Floats,
    signatures: Array,
    shingles: Integers,
) -> None:
    """For these texts: a hash, the sum of `bits`, and the least of each hash over the shingles.

    A shingle is `length` tokens. Its hash rolls: each token is shifted out after that many more.
    """
    least, shift = np.empty(_HASHES, np.uint32), np.uint64(-(-64 // length))
    for text in range(first, last):
        state, window, total, words = np.uint64(0), np.uint64(0), 0.0, 0
        least[:] = 0xFFFFFFFF
        for token in tokens[offsets[text] : offsets[text + 1]]:
            if token < marks:
                continue
            own = mix(0, token)
            state, total, words = mix(state, own), total + bits[token], words + 1
            window = (window << (shift - np.uint64(1)) << np.uint64(1)) + own
            shingle = np.uint32(mix(0, window) >> np.uint64(32))
            for k in range(_HASHES):
                least[k] = min(least[k], np.uint32(shingle * multipliers[k]))
        whole[text], surprisal[text], shingles[text] = state, total, words - length + 1
        for k in range(_HASHES):
            signatures[text, k] = mix(0, least[k]) & np.uint64(0xFFFF)
