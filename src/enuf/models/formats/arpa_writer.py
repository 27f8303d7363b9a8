"""N-grams to ARPA or count files. Threads fill blocks of lines, which are written in order."""

from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np

from enuf.base.arrays import Bytes, Floats, Ids, Integers, frozen
from enuf.base.intrinsics import AHEAD, prefetch, store8
from enuf.base.kernel import inline, kernel
from enuf.base.work import parallel_map, report
from enuf.data.text.spans import PADDING, Spans, copy_span
from enuf.data.text.tokenizer import Tokenizer
from enuf.data.text.vocabulary import Vocabulary
from enuf.models.formats.arpa_tokenizer import naming_line
from enuf.models.formats.arpa_words import escaped
from enuf.models.trie.trie import Trie

_BLOCK_LINES = 1 << 14
_NUMBERS_ROOM = 32  # two numbers, their tabs and the line end
# The four digits of each number below 10,000, as the bytes of one integer.
_DIGITS = sum(
    (np.arange(10_000, dtype=np.uint64) // 10 ** (3 - place) % 10 + ord("0")) << 8 * place
    for place in range(4)
)
_TAB, _LINE_END, _SPACE, _MINUS, _POINT, _ZERO, _NINE = b"\t\n -.09"


def write_arpa(file: BinaryIO, trie: Trie, vocabulary: Vocabulary, tokenizer: Tokenizer) -> None:
    absent = int(not vocabulary.unknown)  # <unk> is the first entry
    if not absent and vocabulary.unknown not in vocabulary:
        words = [vocabulary.unknown, *list(vocabulary)[1:]]
        vocabulary = Vocabulary(Spans.of(map(str.encode, words)))
    sizes = "".join(
        f"ngram {n}={size}\n" for n, size in enumerate(np.diff(trie.orders.clip(absent)), 1)
    )
    file.write(f"\\data\\\n{sizes}".encode())
    _write_orders(file, trie, np.empty(0, np.uint32), vocabulary, absent)
    file.write(b"\n\\end\\\n" + naming_line(tokenizer))


def write_counts(
    file: BinaryIO,
    orders: Integers,
    start: Integers,
    value: Ids,
    count: Integers,
    vocabulary: Vocabulary,
) -> None:
    """Each n-gram that was seen, a tab and its count. The arrays are laid out as in a Trie."""
    none = np.empty(0, np.float32)
    _write_orders(file, Trie(orders, start, value, none, none), count, vocabulary)


def _write_orders(
    file: BinaryIO, trie: Trie, count: Integers, vocabulary: Vocabulary, skipped: int = 0
) -> None:
    text, begin, end = escaped(vocabulary.spans)
    places = np.stack([begin, end], axis=1)
    for n in range(1, trie.order + 1):
        if not len(count):
            file.write(f"\n\\{n}-grams:\n".encode())
        entries = trie.entries(n)

        def block(first: int, n: int = n, entries: slice = entries) -> list[Bytes]:
            report("writing", first / len(trie.value))
            last = min(first + _BLOCK_LINES, entries.stop)
            return list(_lines(trie, frozen(count), text, places, n, first, last))

        for pieces in parallel_map(
            block, range(max(entries.start, skipped), entries.stop, _BLOCK_LINES)
        ):
            file.writelines(piece.data for piece in pieces)


def _lines(
    trie: Trie, count: Integers, text: Bytes, places: Integers, n: int, first: int, last: int
) -> Iterator[Bytes]:
    path = np.full(n, first)
    for depth in reversed(range(n - 1)):
        path[depth] = (
            np.searchsorted(trie.start, trie.start.dtype.type(path[depth + 1]), "right") - 1
        )
    room = _BLOCK_LINES * (_NUMBERS_ROOM + 8 * n)
    while path[-1] < last:
        out = np.empty(room + PADDING, np.uint8)
        size = _format_lines(
            path, last, trie.start, trie.value, trie.log10, trie.backoff, count, text, places, out
        )
        room *= 2
        yield out[:size]


@inline
def _put_number(number: float, out: Bytes, at: int) -> int:
    """Eight digits, of which seven are decimals below 10. From -99 down means zero."""
    if number == 0:
        out[at] = _ZERO
        return at + 1
    out[at] = _MINUS
    at += number < 0
    size = abs(np.float64(number))
    if 99 <= size < np.inf:  # readers take -99 for zero
        out[at], out[at + 1], out[at + 2] = _ZERO + 1, _ZERO, _ZERO
        return at + 3
    if not size < 99:
        out[at], out[at + 1] = _NINE, _NINE
        return at + 2
    scaled, whole = np.uint64(size * 1e7 + 0.5), np.uint64(1)
    if scaled >= 10**8:
        scaled, whole = np.uint64(size * 1e6 + 0.5), np.uint64(2)
    upper, lower = scaled // np.uint64(10_000), scaled % np.uint64(10_000)
    digits = _DIGITS[upper] | _DIGITS[lower] << np.uint64(32)  # type: ignore[index]
    store8(out, at, digits)
    store8(
        out,
        at + np.int64(whole),
        digits >> np.uint64(8) * whole << np.uint64(8) | np.uint64(_POINT),
    )
    return at + 9


@inline
def _put_whole(number: Any, out: Bytes, at: int) -> int:
    """Write a whole number's digits at out[at:], and give their end."""
    end, left = at + 1, number // 10
    while left:
        end, left = end + 1, left // 10
    for place in range(end - 1, at - 1, -1):
        out[place], number = _ZERO + number % 10, number // 10
    return end


@kernel
def _format_lines(
    path: Integers,
    last: int,
    start: Integers,
    value: Ids,
    log10: Floats,
    backoff: Floats,
    count: Integers,
    text: Bytes,
    places: Integers,
    out: Bytes,
) -> int:
    """Write lines from entry path[-1] up to `last`, or until `out` is full, and give their size.

    path[d] is the entry for the first d + 1 words of the current n-gram. It moves with the lines.
    The lines are ARPA's if there are no counts.
    """
    n, at = len(path), 0
    while path[n - 1] < last:
        entry = np.uint64(path[n - 1])
        prefetch(places, 2 * value[min(path[n - 1] + AHEAD, last - 1)])
        for depth in range(n - 2, -1, -1):
            context = path[depth]
            context += start[np.uint64(context + 1)] <= path[depth + 1]
            while start[np.uint64(context + 1)] <= path[depth + 1]:
                context += 1
            path[depth] = context
        line = at
        if at + _NUMBERS_ROOM + PADDING > len(out):
            return line
        if not len(count):
            at = _put_number(log10[entry], out, at)
            out[np.uint64(at)] = _TAB
            at += 1
        for depth in range(n):
            word = value[np.uint64(path[depth])]
            begin, end = places[word, 0], places[word, 1]
            if at + end - begin + _NUMBERS_ROOM + PADDING > len(out):
                return line
            at = copy_span(text, begin, end, out, at) + 1
            out[np.uint64(at - 1)] = _SPACE if depth < n - 1 else _TAB
        if entry < len(backoff):
            at = _put_number(backoff[entry], out, at) + 1
        elif len(count):
            at = _put_whole(np.int64(count[entry]), out, at) + 1 if count[entry] else line
        if at > line:
            out[np.uint64(at - 1)] = _LINE_END
        path[n - 1] += 1
    return at
