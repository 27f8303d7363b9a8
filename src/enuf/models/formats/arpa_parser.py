"""A block of ARPA lines to numbers and the places of words, in one pass."""

from typing import NamedTuple

import numpy as np

from enuf.base.arrays import Array, Bytes, Floats, Integers, frozen
from enuf.base.intrinsics import load8
from enuf.base.kernel import inline, kernel
from enuf.data.text.spans import PADDING, Spans

_LINE_END, _PLUS, _MINUS, _POINT, _ZERO, _E = b"\n+-.0e"
_LOWER_CASE = 32
_PARTS = np.isin(np.arange(256), list(b" \t\n\r\0"))  # lmplz leaves form feeds in words
_BLANK = _PARTS & (np.arange(256) != _LINE_END)
_EACH_BYTE = 0x0101010101010101
_PRINTING, _HIGH_BITS = np.uint64(0x21 * _EACH_BYTE), np.uint64(0x80 * _EACH_BYTE)
_PLACES = np.uint64(0x0001020304050607)
_TENTHS = 10.0 ** -np.arange(-40, 61)  # _TENTHS[40 + k] is 10 ** -k
_FULL = 10**17  # further digits would overflow, and change nothing
_ROUNDING = 1e-3  # IRSTLM writes a probability of 1 as a hair more

_FINE, _FIELDS, _NUMBER, _ABOVE_ONE, _WEIGHT = range(5)
_CAUSES = {
    _FIELDS: "expected a log10 probability, {n} words and perhaps a back-off weight",
    _NUMBER: "the log10 probability is not a number",
    _ABOVE_ONE: "the log10 probability is above 0",
    _WEIGHT: "after {n} words there must be nothing, or a log10 back-off weight below 99",
}


class LineError(Exception):
    """Its arguments are the number of lines before the bad one in its block, and the cause."""


class Lines(NamedTuple):
    words: Spans
    """The n words of each n-gram, end to end."""
    log10: Floats
    backoff: Floats
    line_ends: int

    def error(self, word: int, cause: str) -> LineError:
        """An error on the line of this word, which is quoted."""
        text, begin, end = self.words
        spelt = text[begin[word] : end[word]].tobytes().decode(errors="replace")
        before = np.count_nonzero(text[: begin[word]] == _LINE_END)
        return LineError(before, f"{spelt[:40]!r} {cause}")


def parse_lines(lines: bytes, n: int) -> Lines:
    text = frozen(np.frombuffer(lines + b"\n" * (1 + PADDING), np.uint8))
    most = len(lines) // (2 * n + 2) + 2
    places, numbers = np.empty((2, most * n), np.int64), np.empty((2, most), np.float32)
    rows, line_ends, fault = _parse(text, len(lines), n, places[0], places[1], numbers)
    if fault:
        raise LineError(line_ends, _CAUSES[fault].format(n=n).replace(" 1 words", " 1 word"))
    words = Spans(text, *places[:, : rows * n])
    return Lines(words, numbers[0, :rows], numbers[1, :rows], line_ends - 1)


@inline
def _byte(text: Bytes, at: int) -> int:
    """text[at], as a signed number."""
    return np.int64(text[np.uint64(at)])  # type: ignore[return-value]


@inline
def _next_field(text: Bytes, at: int) -> int:
    """The first place from `at` on that is not blank."""
    while _BLANK[_byte(text, at)]:
        at += 1
    return at


@inline
def _field_end(text: Bytes, at: int) -> int:
    """Looks at eight bytes at a time for the first that is a space or below."""
    while True:
        eight = load8(text, at)
        low = (eight - _PRINTING) & ~eight & _HIGH_BITS
        if not low:
            at += 8
            continue
        first = (low & ~(low - np.uint64(1))) >> np.uint64(7)
        at += np.int64(first * _PLACES >> np.uint64(56))  # type: ignore[assignment]
        if _PARTS[_byte(text, at)]:
            return at
        at += 1


@inline
def _digits(text: Bytes, at: int, number: int) -> tuple[int, int, int]:
    """Append the digits from text[at] on: where they end, the number, and how many did not fit."""
    dropped = 0
    while True:
        digit = _byte(text, at) - _ZERO
        if digit < 0 or digit > 9:
            return at, number, dropped
        if number < _FULL:
            number = number * 10 + digit
        else:
            dropped += 1
        at += 1


@inline
def _logarithm(text: Bytes, begin: int) -> tuple[int, float]:
    """Where the field at text[begin] ends, and its number or NaN. Ways to write log 0 give -inf."""
    sign = _byte(text, begin)
    first = begin + (sign == _MINUS or sign == _PLUS)  # noqa: SIM109
    at, whole, exponent = _digits(text, first, np.int64(0))  # type: ignore[arg-type]
    digits = at - first
    if _byte(text, at) == _POINT:
        point = at + 1
        at, whole, dropped = _digits(text, point, whole)
        digits, exponent = digits + at - point, exponent - (at - point - dropped)
    if not digits:
        word = (text[first] << 16 | text[first + 1] << 8 | text[first + 2]) | 0x202020
        at = _field_end(text, first)
        infinite = sign == _MINUS and word == 0x696E66 and (at - first == 3 or at - first == 8)
        return at, -np.inf if infinite else np.nan
    if _byte(text, at) | _LOWER_CASE == _E:
        down = _byte(text, at + 1) == _MINUS
        first = at + 1 + (down or _byte(text, at + 1) == _PLUS)
        at, power, _ = _digits(text, first, np.int64(0))  # type: ignore[arg-type]
        if at == first:
            return at, np.nan
        exponent += -power if down else power
    if not _PARTS[_byte(text, at)]:
        return at, np.nan
    size = whole * float(_TENTHS[40 + max(-40, min(-exponent, 60))])
    if sign != _MINUS:
        return at, size
    return at, -np.inf if 99 <= np.float32(size) < 100 or size > 1e30 else -size


@kernel
def _parse(
    text: Bytes, size: int, n: int, begin: Integers, end: Integers, numbers: Array
) -> tuple[int, int, int]:
    """Read text[:size], which line ends follow. Gives the n-grams and lines read, and any fault."""
    rows = lines = at = 0
    while at <= size:
        at = _next_field(text, at)
        if _byte(text, at) != _LINE_END:
            at, log10 = _logarithm(text, at)
            if not log10 <= _ROUNDING:
                return rows, lines, _ABOVE_ONE if log10 > 0 else _NUMBER
            for word in range(rows * n, rows * n + n):
                if _byte(text, at) == _LINE_END:
                    return rows, lines, _FIELDS
                first = _next_field(text, at + 1)
                at = _field_end(text, first)
                begin[np.uint64(word)], end[np.uint64(word)] = first, at
                if at == first:
                    return rows, lines, _FIELDS
            at, backoff = _next_field(text, at), 0.0
            if _byte(text, at) != _LINE_END:
                at, backoff = _logarithm(text, at)
                at = _next_field(text, at)
            if not backoff < 99 or _byte(text, at) != _LINE_END:
                return rows, lines, _WEIGHT
            numbers[0, rows], numbers[1, rows] = min(log10, 0.0), backoff
            rows += 1
        at, lines = at + 1, lines + 1
    return rows, lines, _FINE
