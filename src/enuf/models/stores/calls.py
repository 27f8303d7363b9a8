"""Built-in functions that score one word or one sentence, on any Store."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from enuf.base import builtin as api
from enuf.base.arrays import Array, Bytes, Ids
from enuf.base.builtin import FAILED, builtin, is_instance, unbound
from enuf.base.intrinsics import array_at, on_stack, read_only
from enuf.base.kernel import inline
from enuf.counting.ngrams.count import MAX_ORDER
from enuf.data.text.characters import split
from enuf.data.text.spans import PADDING
from enuf.data.text.vocabulary import BEGIN, END, UNKNOWN
from enuf.models.stores.store import Store
from enuf.models.stores.word_hashes import find_word, find_words

CELL_BYTES = 8
KENLM_ZERO = -99.0


class _Bound(NamedTuple):
    store: Store
    order: int
    words: Array
    kinds: Bytes
    as_kenlm: int
    bytes_class: int
    bytearray_class: int


class Calls:
    """Each function is compiled when it is first asked for.

    `words` is a table of word hashes, and `kinds` says how `split` cuts a sentence. `as_kenlm`
    gives that module's numbers: zero is -99, and a sentence is summed in 32 bits.
    """

    def __init__(
        self, store: Store, order: int, words: Array, kinds: Bytes, *, as_kenlm: bool = False
    ) -> None:
        classes = id(bytes), id(bytearray)
        self._bound = _Bound(store, order, words, kinds, int(as_kenlm), *classes)

    @cached_property
    def word_id(self) -> Callable[[str | bytes], int]:
        return builtin(_word_id, (self._bound.words, id(bytes)))

    @cached_property
    def step(self) -> Callable[[bytes, str | bytes], tuple[float, bytes, int, int]]:
        """From a state and a word: its log10, the state after it, its matched order and its id.

        The order is 0 if the state cannot be this model's.
        """
        return builtin(_step, self._bound)

    @cached_property
    def step_into(self) -> Callable[[bytearray, str, bytearray], float]:
        """The same with states that are overwritten. It gives the log10, or else NaN."""
        return builtin(_step_into, self._bound)

    @cached_property
    def sentence(self) -> Callable[[str | bytes, bool, bool], float]:
        """The log10 of a text, with or without <s> and </s>. NaN for one that needs more care."""
        return builtin(_sentence, self._bound)


@inline
def _text_of(given: int, bytes_class: int) -> tuple[int, int]:
    """The address and size of some bytes, or of a string's UTF-8."""
    if bytes_class and is_instance(given, bytes_class):
        return api.bytes_of(given), api.bytes_size(given)
    size = on_stack(1)
    return api.utf8_of(given, size), array_at(size, 1, np.intp)[0]


@inline
def _advance(bound: Any, state: int, size: int, text: int, length: int, after: int) -> Any:
    """`Store.advance` on a state and a word that lie at these addresses, and the word's id."""
    word = find_word(bound.words, array_at(text, length, np.uint8))
    if size % CELL_BYTES or size >= CELL_BYTES * bound.order:
        return np.nan, 0, 0, word
    log10, matched, kept = bound.store.advance(
        array_at(state, size // CELL_BYTES, np.int64),
        word,
        array_at(after, MAX_ORDER, np.int64),
        KENLM_ZERO if bound.as_kenlm else -np.inf,
    )
    return np.float64(log10), matched, kept, word


def _word_id(self: Any, arguments: Any, count: int) -> Any:
    words, bytes_class = unbound(self)
    text, length = _text_of(arguments[0], bytes_class) if count == 1 else (api.set_type_error(), 0)
    if text == FAILED:
        return FAILED
    return api.new_int(find_word(words, array_at(text, length, np.uint8)))


def _step(self: Any, arguments: Any, count: int) -> Any:
    bound, after = unbound(self), on_stack(MAX_ORDER)
    if count != 2 or not is_instance(arguments[0], bound.bytes_class):
        return api.set_type_error()
    text, length = _text_of(arguments[1], bound.bytes_class)
    if text == FAILED:
        return FAILED
    state, size = api.bytes_of(arguments[0]), api.bytes_size(arguments[0])
    log10, matched, kept, word = _advance(bound, state, size, text, length, after)
    result = api.new_tuple(4)
    if result == FAILED:
        return FAILED
    api.set_item(result, 0, api.new_float(log10))
    api.set_item(result, 1, api.new_bytes(after, CELL_BYTES * kept))
    api.set_item(result, 2, api.new_int(matched))
    api.set_item(result, 3, api.new_int(word))
    return result


def _step_into(self: Any, arguments: Any, count: int) -> Any:
    bound, after = unbound(self), on_stack(MAX_ORDER)
    kind = bound.bytearray_class
    if count != 3 or not (is_instance(arguments[0], kind) and is_instance(arguments[2], kind)):
        return api.set_type_error()
    text, length = _text_of(arguments[1], 0)
    if text == FAILED:
        return FAILED
    state, size = api.bytearray_of(arguments[0]), api.bytearray_size(arguments[0])
    log10, _, kept, _ = _advance(bound, state, size, text, length, after)
    if api.resize_bytearray(arguments[2], CELL_BYTES * kept):
        return FAILED
    cells = array_at(api.bytearray_of(arguments[2]), kept, np.int64)
    for cell in range(kept):
        cells[cell] = array_at(after, kept, np.int64)[cell]
    return api.new_float(log10)


def _sentence(self: Any, arguments: Any, count: int) -> Any:
    if count != 3:
        return api.set_type_error()
    bound, opens = unbound(self), api.is_true(arguments[1])
    closes = api.is_true(arguments[2]) if opens >= 0 else -1
    given, length = _text_of(arguments[0], bound.bytes_class) if closes >= 0 else (FAILED, 0)
    if given == FAILED:
        return FAILED
    text, spans = np.zeros(length + PADDING, np.uint8), np.empty((2, length + 1), np.int64)
    for at, byte in enumerate(array_at(given, length, np.uint8)):
        text[at] = byte
    words = split(read_only(text), bound.kinds, spans[0], spans[1])
    if words <= 0:
        return api.new_float(np.nan)
    tokens: Ids = np.empty(opens + words + closes, np.uint32)
    tokens[0], tokens[-1], own = BEGIN, END, tokens[opens : opens + words]
    find_words(bound.words, read_only(text), spans[0], spans[1], own)
    for token in own:
        if UNKNOWN < token <= (BEGIN if bound.as_kenlm else END):
            return api.new_float(np.nan)
    scores, matched = np.empty(len(tokens), np.float32), np.empty(len(tokens), np.uint8)
    bound.store.score_range(0, len(tokens), read_only(tokens), scores, matched)
    exact, rounded = np.float64(0), np.float32(0)
    for score in scores:
        exact, rounded = exact + np.float64(score), rounded + score
    return api.new_float((rounded if rounded > -np.inf else np.nan) if bound.as_kenlm else exact)
