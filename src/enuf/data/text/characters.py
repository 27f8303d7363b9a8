"""What each character does in a tokenizer, and the kernel that finds tokens by it."""

import unicodedata
from functools import cache

import numpy as np

from enuf.base.arrays import Bytes, Integers
from enuf.base.intrinsics import LANES, count_ones, outside
from enuf.base.kernel import inline, kernel
from enuf.data.text.spans import PADDING, Spans, padded

WHITE_SPACE = " \t\n\r\v\f\0"
SENTENCE_BYTE, DOCUMENT_BYTE = b"\xfe", b"\xff"  # UTF-8 never holds these

# What a character does: it parts tokens, joins its like in a token, or is a token alone.
_UNCLASSIFIED, _SPACE, _LETTER, _ALONE, _APOSTROPHE = range(5)
_PAGE = 256


def find_tokens(text: bytes, tokenize: str) -> Spans:
    """The tokens of some UTF-8. A line end, SENTENCE_BYTE and DOCUMENT_BYTE are each one too."""
    buffer, kinds = padded(text), character_kinds(tokenize)
    begin, end = np.empty((2, len(text) + 1), np.int64)
    while (tokens := split(buffer, kinds, begin, end)) < 0:
        _classify(kinds, -tokens // _PAGE)
    return Spans(buffer, begin[:tokens], end[:tokens])


@cache
def character_kinds(tokenize: str) -> Bytes:
    """What each code point does. `words` classifies a page when it first meets it."""
    default = {"whitespace": _LETTER, "chars": _ALONE, "words": _UNCLASSIFIED}[tokenize]
    kinds = np.full(256 if tokenize == "whitespace" else 0x110000, default, np.uint8)
    if tokenize == "words":
        _classify(kinds, 0)
    if tokenize != "chars":
        kinds[list(WHITE_SPACE.encode())] = _SPACE
    if tokenize == "whitespace":
        kinds[list(SENTENCE_BYTE + DOCUMENT_BYTE)] = _ALONE
    kinds[ord("\n")] = _ALONE
    return kinds


def _classify(kinds: Bytes, page: int) -> None:
    for point in range(page * _PAGE, (page + 1) * _PAGE):
        character = chr(point)
        if character.isspace() or character in "\u200b\ufeff":
            kinds[point] = _SPACE
        elif character in "'’":
            kinds[point] = _APOSTROPHE
        elif unicodedata.name(character, "").startswith(("CJK", "HIRAGANA")):
            kinds[point] = _ALONE  # these scripts put no space between words
        elif unicodedata.category(character)[0] in "LMN" or character in "\u00ad\u200c\u200d":
            kinds[point] = _LETTER
        else:
            kinds[point] = _ALONE


@inline
def _character(text: Bytes, at: int) -> tuple[int, int]:
    """The code point at text[at] and its width in bytes. Our break bytes read as line ends."""
    lead = np.int64(text[at])
    if lead < 0x80:
        return lead, 1  # type: ignore[return-value]
    if lead >= 0xFE:
        return 10, 1
    width = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
    point = lead & (0x7F >> width)
    for follower in range(1, width):
        point = point << 6 | text[at + follower] & 0x3F
    return point, width  # type: ignore[return-value]


@inline
def _split_bytes(text: Bytes, kinds: Bytes, begin: Integers, end: Integers) -> int:
    """`split`, where all bytes from 33 to 253 are letters. It visits only the others."""
    size, tokens, start = len(text) - PADDING, 0, 0
    for block in range(0, size, 64):
        others = np.uint64(0)
        for part in range(0, min(64, size - block), LANES):
            others |= outside(text, block + part, 33, 253) << np.uint64(part)
        while others:
            at = block + count_ones(~others & others - np.uint64(1))
            others &= others - np.uint64(1)
            kind = kinds[text[np.uint64(at)]]
            if at < size and kind != _LETTER:
                begin[np.uint64(tokens)], end[np.uint64(tokens)] = start, at
                tokens, start = tokens + (start < at), at + 1
                begin[np.uint64(tokens)], end[np.uint64(tokens)] = at, start
                tokens += kind == _ALONE
    begin[tokens], end[tokens] = start, size
    return tokens + (start < size)


@kernel
def split(text: Bytes, kinds: Bytes, begin: Integers, end: Integers) -> int:
    """Fill in the tokens' spans and give their number, or minus a code point that has no kind.

    Every step writes both places and moves on only at an edge, so no branch depends on where
    words end. A table of 256 kinds is for bytes: nothing is decoded.
    """
    size = len(text) - PADDING
    if len(kinds) <= 256:
        return _split_bytes(text, kinds, begin, end)
    opened = closed = np.uint64(0)
    at, previous = 0, _SPACE
    while at < size:
        point, width = np.int64(text[np.uint64(at)]), 1
        if point >= 0x80:
            point, width = _character(text, at)  # type: ignore[assignment]
        kind = kinds[np.uint64(point)]
        if kind == _UNCLASSIFIED:
            return -point  # type: ignore[return-value]
        if kind == _APOSTROPHE:
            following = _character(text, at + width)[0]
            if kinds[following] == _UNCLASSIFIED:
                return -following
            kind = _LETTER if previous == _LETTER and kinds[following] == _LETTER else _ALONE
        edge = (kind != _LETTER) | (previous != _LETTER)
        begin[opened], end[closed] = at, at
        opened += np.uint64(edge & (kind != _SPACE))
        closed += np.uint64(edge & (previous != _SPACE))
        at, previous = at + width, kind
    end[closed] = size
    return np.int64(opened)  # type: ignore[return-value]
