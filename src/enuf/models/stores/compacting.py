"""A Trie to the compact layout."""

import numpy as np

from enuf.base.arrays import Array, Bytes, Ids, Integers, frozen
from enuf.base.indexing import owners
from enuf.base.intrinsics import load8, store8
from enuf.base.kernel import inline, kernel
from enuf.base.work import report
from enuf.data.text.vocabulary import BEGIN, END
from enuf.models.stores.compact import (
    BACKOFFS,
    BLOCK,
    CHILDREN,
    COLUMN_BYTES,
    FIRST_CHILD_AT,
    HEADER_BYTES,
    KEYS,
    LEVEL,
    PLACE_BYTES,
    Compact,
)
from enuf.models.stores.quantise import quantise
from enuf.models.trie.assembly import orders_of
from enuf.models.trie.links import probabilities
from enuf.models.trie.suffixes import with_suffixes
from enuf.models.trie.trie import Trie

LOG10_BITS, BACKOFF_BITS = (12, 8, 6, 5, 4), (12, 6)
"""From unigrams up. The last serves the higher orders, which few tokens reach."""

_SPARE = np.zeros(HEADER_BYTES + 8, np.uint8)
_LEAST_JOINT = -30
_LEAST_WEIGHT = 0.01  # of the mean, so that a rare n-gram is never far out


def compacted(trie: Trie) -> Compact:
    """Each number is quantised with the weight of its n-gram's joint probability."""
    trie, links = with_suffixes(trie)
    orders, levels, pieces = orders_of(trie), np.zeros(trie.order + 1, LEVEL), [_SPARE]

    def append(piece: Array) -> int:
        pieces.append(piece.view(np.uint8))
        return sum(map(len, pieces[:-1]))

    places = np.zeros(0, np.uint32)
    joint: Array = np.zeros(1, np.float32)
    for n, order in enumerate(orders, 1):
        report("compacting", (n - 1) / trie.order)
        level, size, contexts = levels[n], len(order.value), owners(order.start)
        fields = np.zeros((3 if n < trie.order else 1, size), np.uint32)
        if n > 1:
            fields[KEYS] = places[links[trie.entries(n)] - trie.orders[n - 2]]
        places = (np.arange(size) - order.start[contexts]).astype(np.uint32)
        joint = joint[contexts] + order.log10
        if n == 1:
            joint[BEGIN] = joint[END]
        weights = probabilities(np.clip(joint, _LEAST_JOINT, 0))
        weights += weights.sum() / max(size, 1) * _LEAST_WEIGHT
        table, codes = quantise(order.log10, LOG10_BITS[:n][-1], weights)
        level["entries"], level["log10_table"] = size, append(table)
        level["log10_bits"] = max(len(table) - 1, 0).bit_length()
        start = np.zeros(0, np.int64)
        if n < trie.order:
            table, fields[BACKOFFS] = quantise(order.backoff, BACKOFF_BITS[:n][-1], weights)
            start = orders[n].start.astype(np.int64)
            level["children"], level["backoff_table"] = start[-1], append(table)
            fields[CHILDREN] = np.diff(start)
            level["usual"] = np.bincount(fields[CHILDREN], minlength=2)[:2].argmax()
        level["headers"] = sum(map(len, pieces))
        level["header_bytes"] = HEADER_BYTES if n < trie.order else PLACE_BYTES + COLUMN_BYTES
        room = (size // BLOCK + 1) * (level["header_bytes"] + BLOCK * 16) + len(_SPARE)
        out = np.zeros(room, np.uint8)
        append(out[: _pack(level, codes, fields, start, out)])
    return Compact(frozen(np.concatenate([*pieces, _SPARE])), frozen(levels)).opened(trie.words)


@inline
def _put(out: Bytes, bit: int, number: int) -> None:
    """Write a number from this bit on, where there are only zeros."""
    store8(out, bit >> 3, load8(out, bit >> 3) | np.uint64(number) << np.uint64(bit & 7))


@kernel
def _pack(level: Array, codes: Ids, fields: Ids, start: Integers, out: Bytes) -> int:
    """Write one order's headers and then its blocks to `out`, and give their size.

    `fields` has a row for each column, with the numbers of children not yet summed.
    """
    blocks, exceptions = (len(codes) + BLOCK - 1) // BLOCK, np.empty(BLOCK, np.int64)
    bit = 8 * blocks * level["header_bytes"]
    for block in range(blocks):
        header, first = block * level["header_bytes"], block * BLOCK
        size = min(BLOCK, len(codes) - first)
        _put(out, 8 * header, level["headers"] + (bit >> 3))
        for i in range(size):
            _put(out, bit + i * level["log10_bits"], codes[first + i])
        bit += BLOCK * level["log10_bits"]
        for column in range(len(fields)):
            at, summed = 8 * (header + PLACE_BYTES + column * COLUMN_BYTES), column == CHILDREN
            count = number = largest = width = 0
            for i in range(size):
                if fields[column, first + i] != level["usual"] * summed:
                    _put(out, at + 8 + i, 1)
                    exceptions[count] = number = number * summed + fields[column, first + i]
                    count, largest = count + 1, max(largest, number)
            while largest >> width:
                width += 1
            _put(out, at, width)
            for i in range(count):
                _put(out, bit + i * width, exceptions[i])
            bit += count * width
        if len(start):
            _put(out, 8 * (header + FIRST_CHILD_AT), start[first])
        bit += -bit % 8
    return int(bit >> 3)
