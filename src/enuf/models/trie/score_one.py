"""Scoring one sentence or one word, where the call costs more than the work.

Numba takes about 0.15 microseconds to accept each array, so these kernels get one table of the
arrays' addresses instead.
"""

import math
from functools import cached_property

import numpy as np
from numba import carray

from enuf.base.arrays import Array, Ids, Integers
from enuf.base.errors import UsageError
from enuf.base.intrinsics import pointer
from enuf.base.kernel import kernel
from enuf.data.text.characters import character_kinds, split
from enuf.data.text.spans import PADDING
from enuf.data.text.tokenizer import Tokenizer
from enuf.data.text.vocabulary import BEGIN, END, MARKS, UNKNOWN, Vocabulary, look_up
from enuf.models.trie.score import score_range
from enuf.models.trie.trie import Trie

State = bytes
"""What a model remembers of the words so far. Hashable; equal states have equal futures."""

_ID_BYTES = 4
_PADDING = bytes(PADDING)
_ORDERS, _START, _VALUE, _LOG10, _BACKOFF, _SLOTS, _WORDS, _WORD_START, _KINDS = range(9)


def packed(id: int) -> State:
    return id.to_bytes(_ID_BYTES, "little")


class SingleScorer:
    def __init__(self, trie: Trie, vocabulary: Vocabulary, tokenizer: Tokenizer) -> None:
        self._vocabulary = vocabulary
        self._lower = tokenizer.lower and not tokenizer.definition
        self._plain = (
            tokenizer.tokenize in ("whitespace", "words") and tokenizer.sentences != "split"
        )
        self._remembered = _ID_BYTES * (trie.order - 1)
        kinds = character_kinds(tokenizer.tokenize if self._plain else "whitespace")
        # Held here for as long as the table points into them.
        self._arrays = [
            *map(np.ascontiguousarray, (*trie.arrays.values(), *vocabulary.arrays, kinds))
        ]
        self._table = np.array([(array.ctypes.data, len(array)) for array in self._arrays])
        self._offset = np.empty(0, trie.start.dtype)  # tells the kernels its type

    def score_line(self, line: str) -> float:
        """The log10 probability of one line of plain words. NaN if it needs the full reader."""
        if not self._plain or "\n" in line or "\r" in line or "\ufeff" in line or "s>" in line:
            return math.nan
        text = (line.lower() if self._lower else line).encode()
        return _score_line(text + _PADDING, self._table, self._offset)

    def step(self, state: State, word: str) -> tuple[float, State]:
        ids = state + self._packed_ids.get(word.lower() if self._lower else word, _UNKNOWN)
        log10, matched = _score_last(ids, self._table, self._offset)
        if not matched:
            raise UsageError("the state belongs to another model")
        return log10, ids[len(ids) - min(_ID_BYTES * matched, self._remembered) :]

    @cached_property
    def _packed_ids(self) -> dict[str, bytes]:
        ids = {word: packed(id) for id, word in enumerate(self._vocabulary)}
        return ids | {MARKS[BEGIN]: _UNKNOWN}


_UNKNOWN = packed(UNKNOWN)


@kernel
def _array(table: Integers, row: int, kind: type[np.generic]) -> Array:
    """The array whose address and length are in this row of the table."""
    return carray(pointer(table[row, 0]), table[row, 1], kind)  # type: ignore[no-any-return]


@kernel
def _score(table: Integers, offset: Integers, tokens: Ids, first: int) -> tuple[float, int]:
    """The total of tokens[first:], and the order that matched the last."""
    scores, matched = np.empty(len(tokens), np.float32), np.empty(len(tokens), np.uint8)
    start = carray(pointer(table[_START, 0]), table[_START, 1], offset.dtype)
    orders, value = _array(table, _ORDERS, np.int64), _array(table, _VALUE, np.uint32)
    log10, backoff = _array(table, _LOG10, np.float32), _array(table, _BACKOFF, np.float32)
    score_range(first, len(tokens), orders, start, value, log10, backoff, tokens, scores, matched)
    total = 0.0
    for i in range(first, len(tokens)):
        total += scores[i]
    return total, matched[-1]


@kernel
def _score_line(line: bytes, table: Integers, offset: Integers) -> float:
    """NaN for a line that is empty, or has a sentence mark or a script not yet classified."""
    text = np.frombuffer(line, np.uint8)
    spans = np.empty((2, len(text)), np.int64)
    words = split(text, _array(table, _KINDS, np.uint8), spans[0], spans[1])
    if words <= 0:
        return np.nan
    tokens = np.empty(words + 2, np.uint32)
    tokens[0], tokens[-1] = BEGIN, END
    slots = carray(pointer(table[_SLOTS, 0]), (table[_SLOTS, 1], 2), np.uint64)
    spellings, start = _array(table, _WORDS, np.uint8), _array(table, _WORD_START, np.int64)
    look_up(text, spans[0, :words], spans[1, :words], slots, spellings, start, 0, 0, tokens[1:-1])
    for token in tokens[1:-1]:
        if UNKNOWN < token <= END:
            return np.nan
    return _score(table, offset, tokens, 1)[0]


@kernel
def _score_last(ids: bytes, table: Integers, offset: Integers) -> tuple[float, int]:
    """The last id's log10 probability and matched order, which is 0 if any id is too large."""
    tokens = np.frombuffer(ids, np.uint32).copy()
    for token in tokens:
        if token >= _array(table, _ORDERS, np.int64)[1]:
            return np.nan, 0
    return _score(table, offset, tokens, len(tokens) - 1)
