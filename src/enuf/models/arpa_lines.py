"""A block of ARPA lines to numbers and the places of words."""

from typing import NamedTuple

import numpy as np

from enuf.base.arrays import Array, Bytes, Floats, Integers
from enuf.base.kernel import inline, kernel
from enuf.data.spans import Spans, padded
from enuf.data.tokenizer import character_kinds, split

_LINE_END, _PLUS, _MINUS, _POINT, _ZERO, _E = b"\n+-.0e"
_LOWER_CASE = 32
_TENTHS = 10.0 ** -np.arange(-40, 61)  # _TENTHS[40 + k] is 10 ** -k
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
        spelt = text[begin[word] : end[word]].tobytes().decode()
        before = np.count_nonzero(text[: begin[word]] == _LINE_END)
        return LineError(before, f"{spelt[:40]!r} {cause}")


def parse_lines(lines: str, n: int) -> Lines:
    text = padded(lines.encode() + b"\n")
    begin, end = np.empty((2, len(text)), np.int64)
    fields = split(text, character_kinds("whitespace"), begin, end)
    numbers = np.empty((2, fields // (n + 2) + 1), np.float32)
    rows, line_ends, fault = _parse(text, begin[:fields], end[:fields], n, numbers)
    if fault:
        raise LineError(line_ends, _CAUSES[fault].format(n=n).replace(" 1 words", " 1 word"))
    words = Spans(text, begin[: rows * n], end[: rows * n])
    return Lines(words, numbers[0, :rows], numbers[1, :rows], line_ends - 1)


@inline
def _digits(text: Bytes, at: int, number: float) -> tuple[int, float]:
    """Append the digits from text[at] on to a number, and give where they end."""
    while True:
        digit = np.int64(text[np.uint64(at)]) - _ZERO
        if digit < 0 or digit > 9:
            return at, number
        at, number = at + 1, number * 10 + float(digit)


@inline
def _logarithm(text: Bytes, begin: int, end: int) -> float:
    """The number in text[begin:end], or NaN. The tools' ways to write log 0 give -inf."""
    sign = text[begin]
    first = begin + (sign == _MINUS or sign == _PLUS)  # noqa: SIM109
    at, size = _digits(text, first, 0.0)
    digits, decimals = at - first, 0
    if text[at] == _POINT:
        point = at + 1
        at, size = _digits(text, point, size)
        decimals = at - point
    if not 0 < digits + decimals <= 60:
        word = (text[first] << 16 | text[first + 1] << 8 | text[first + 2]) | 0x202020
        infinite = sign == _MINUS and word == 0x696E66 and (end - first == 3 or end - first == 8)
        return -np.inf if infinite else np.nan
    if at < end and text[at] | _LOWER_CASE == _E:
        down = text[at + 1] == _MINUS
        first = at + 1 + (down or text[at + 1] == _PLUS)
        at, power = _digits(text, first, 0.0)
        if at == first:
            return np.nan
        decimals += int(min(power, 999.0)) * (1 if down else -1)
    if at != end:
        return np.nan
    size *= float(_TENTHS[40 + max(-40, min(decimals, 60))])
    if sign != _MINUS:
        return size
    return -np.inf if 99 <= np.float32(size) < 100 or size > 1e30 else -size


@kernel
def _parse(
    text: Bytes, begin: Integers, end: Integers, n: int, numbers: Array
) -> tuple[int, int, int]:
    """Read each line's numbers, and move the places of its words to the front of `begin` and `end`.

    The last field is a line end. Gives the n-grams and lines that were read, and any fault.
    """
    rows = lines = field = 0
    while field < len(begin):
        first = field
        while text[np.uint64(begin[np.uint64(field)])] != _LINE_END:
            field += 1
        if field > first:
            if not n + 1 <= field - first <= n + 2:
                return rows, lines, _FIELDS
            log10, backoff = _logarithm(text, begin[first], end[first]), 0.0
            if field - first == n + 2:
                backoff = _logarithm(text, begin[field - 1], end[field - 1])
            if not log10 <= _ROUNDING:
                return rows, lines, _ABOVE_ONE if log10 > 0 else _NUMBER
            if not backoff < 99:
                return rows, lines, _WEIGHT
            numbers[0, rows], numbers[1, rows] = min(log10, 0.0), backoff
            for k in range(n):
                word, place = np.uint64(first + 1 + k), np.uint64(rows * n + k)
                begin[place], end[place] = begin[word], end[word]
            rows += 1
        field, lines = field + 1, lines + 1
    return rows, lines, _FINE
