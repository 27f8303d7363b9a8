"""A Trie as a Store. A cell of a state is a context's entry, or MISSING if it is not listed."""

from typing import Any, NamedTuple

import numpy as np

from enuf.base.arrays import MISSING, Bytes, Floats, Ids, Integers
from enuf.base.intrinsics import prefetch
from enuf.base.kernel import method
from enuf.counting.lookup import find_one
from enuf.models.stores.bits import or_zero
from enuf.models.stores.store import Step
from enuf.models.trie.score import score_range


class Flat(NamedTuple):
    orders: Integers
    start: Integers
    value: Ids
    log10: Floats
    backoff: Floats

    @method
    def score_range(
        self, first: int, last: int, tokens: Ids, scores: Floats, matched: Bytes
    ) -> None:
        orders, start, value, log10, backoff = self
        score_range(first, last, orders, start, value, log10, backoff, tokens, scores, matched)

    @method
    def advance(self, state: Integers, word: int, after: Integers, zero: float) -> Step:
        orders, start, value, log10, backoff = self
        for k, context in enumerate(state):  # no look-up depends on another, so all load at once
            if context != MISSING:
                if not orders[k] <= context < orders[k + 1]:
                    return np.nan, 0, 0
                low, high = np.int64(start[context]), np.int64(start[context + 1])
                after[k + 1] = guess = low + np.int64((high - low) * (word / orders[1]))
                prefetch(value, guess)
                prefetch(log10, guess)
                prefetch(start, guess)
        after[0], matched, weight = word, 1, np.float32(0)
        for k, context in enumerate(state):
            entry: Any = MISSING
            if context != MISSING:
                low, high = np.int64(start[context]), np.int64(start[context + 1])
                entry = find_one(value, orders[1], low, high, word, after[k + 1])  # type: ignore[arg-type]
                weight += or_zero(backoff[context], zero)
            if entry != MISSING:
                matched, weight = k + 2, np.float32(0)
            after[k + 1] = entry
        kept = min(matched, len(orders) - 2)
        while kept:
            entry = after[kept - 1]
            if entry != MISSING and (start[entry] < start[entry + 1] or backoff[entry] != 0):
                break
            kept -= 1
        return or_zero(log10[after[matched - 1]], zero) + weight, matched, kept
