"""Text to tokens: our tokenizers and outside ones, lower case, and where sentences end."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, count, repeat
from typing import Any, NamedTuple

import numpy as np

from enuf.base.arrays import Bytes, Ids, Integers, offsets_of
from enuf.base.errors import DataError, UsageError, check_choice
from enuf.base.kernel import inline, kernel
from enuf.data.spans import PADDING, Spans, padded
from enuf.data.subwords import SUBWORD_KINDS, Subwords, checksum, define, subwords
from enuf.data.vocabulary import Vocabulary

TOKENIZERS = ("whitespace", "words", "chars")
SENTENCE_MODES = ("lines", "split", "none")
WHITE_SPACE = " \t\n\r\v\f\0"

# A block's first ids are breaks, not words. UTF-8 never holds the bytes FE and FF.
LINE_END, SENTENCE_END, DOCUMENT_END, GAP = range(4)
SENTENCE_BYTE, DOCUMENT_BYTE = b"\xfe", b"\xff"
_BREAKS = (b"\n", SENTENCE_BYTE, DOCUMENT_BYTE, b" ")
BREAKS = len(_BREAKS)
ABSENT = "#"
"""Starts a definition that is only the checksum of the real one."""

# What a character does: it parts tokens, joins its like in a token, or is a token alone.
_UNCLASSIFIED, _SPACE, _LETTER, _ALONE, _APOSTROPHE = range(5)
_PAGE = 256
_SPACES = bytes.maketrans(b"\t\r\v\f\0", b"     ")

_CLOSERS = "\"'”’»)\\]"
_TITLES = "Mr Mrs Ms Messrs Dr Prof St Sr Jr Mt No Gen Col Capt Lt Rev Hon Gov Sen Rep vs cf Fig"
_NO_TITLE = "".join(
    rf"(?<!\b{title}\.)" for title in [*_TITLES.split(), "[A-HJ-Z]", r"[A-Za-z]\.[A-Za-z]"]
)
_SENTENCE = re.compile(
    rf"([.!?…।؟。！？](?:(?<=[。！？])[。！？」』{_CLOSERS}]*+"
    rf"|{_NO_TITLE}[{_CLOSERS}]*+(?=\s++[\"'“‘«(\[]*+[^a-zß-ÿα-ωа-џ,;.])))"
)
_BREAK = re.compile(rb"(\n|\xfe[ \t]*|\xff)")
_LAST_SPACE = re.compile(rf"(?s).*[{WHITE_SPACE}]")
_LAST_SAFE_SPACE = re.compile(rf"(?s).*(?:[^\s.!?…।؟{_CLOSERS}](?=[{WHITE_SPACE}])|。(?=\w))")


class Tokens(NamedTuple):
    """A block of text as ids of its own: breaks, then from BREAKS on, its distinct words."""

    ids: Ids
    words: Spans


@dataclass(frozen=True)
class Tokenizer:
    """How text becomes sentences of tokens. A model remembers it."""

    tokenize: str = "whitespace"
    lower: bool = False
    sentences: str = "lines"
    definition: str = field(default="", repr=False)
    """The whole of a SentencePiece or Hugging Face tokenizer."""

    def __post_init__(self) -> None:
        check_choice("tokenize", self.tokenize, SUBWORD_KINDS if self.definition else TOKENIZERS)
        check_choice("sentences", self.sentences, SENTENCE_MODES)

    def but(
        self, tokenize: Any = None, lower: bool | None = None, sentences: str | None = None
    ) -> "Tokenizer":
        """This tokenizer with the options that are not None.

        `tokenize` is a name, or a SentencePiece or Hugging Face tokenizer or its file.
        """
        if tokenize is None:
            kind, definition = self.tokenize, self.definition
        elif isinstance(tokenize, str) and (tokenize in TOKENIZERS or _is_a_name(tokenize)):
            kind, definition = tokenize, ""
        else:
            kind, definition = define(tokenize)
        changed = Tokenizer(
            kind,
            self.lower if lower is None else bool(lower),
            self.sentences if sentences is None else sentences,
            definition,
        )
        if definition and self.definition and changed.checksum != self.checksum:
            raise UsageError("the model was trained with another tokenizer than this one")
        return changed

    @property
    def checksum(self) -> str:
        if self.definition.startswith(ABSENT):
            return self.definition.removeprefix(ABSENT)
        return checksum(self.tokenize, self.definition)

    @property
    def subwords(self) -> Subwords:
        if self.definition.startswith(ABSENT):
            raise UsageError(
                f"ARPA cannot hold the model's {self.tokenize} tokenizer: name its file with "
                "--tokenize, or give --tokenize whitespace for text that is already in pieces"
            )
        return subwords(self.tokenize, self.definition)

    def join(self, opening: str, tokens: Sequence[str]) -> str:
        """Text that starts with `opening` and goes on with these tokens."""
        if self.definition:
            ids = self.subwords.encode([opening.lower() if self.lower else opening])[0]
            return self.subwords.decode(
                [*ids, *(n for n in map(self.subwords.id, tokens) if n is not None)]
            )
        if self.tokenize == "chars":
            return opening + "".join(tokens)
        return " ".join([*opening.split(), *tokens])

    def safe_cut(self, text: str) -> int:
        """How much of this text can be tokenized without seeing what follows it."""
        if self.sentences != "split" and self.tokenize == "chars":
            return len(text)
        if self.sentences != "split" and self.definition and "\n" in text:
            return text.rfind("\n") + 1
        careful = self.sentences == "split" or self.definition
        found = (_LAST_SAFE_SPACE if careful else _LAST_SPACE).match(text)
        return found.end() if found else 0

    def encode(self, text: str) -> bytes:
        """UTF-8 for `of_text`, with the sentence ends marked if they must be found."""
        if self.sentences != "split":
            return text.encode()
        pieces = map(str.encode, _SENTENCE.split(text))
        return SENTENCE_BYTE.join(map(b"".join, zip(pieces, chain(pieces, [b""]), strict=False)))

    def of_text(self, text: bytes) -> Tokens:
        if self.definition:
            return self._of_subwords(text)
        if self.tokenize == "chars":
            text = text.translate(_SPACES)
        buffer, kinds = padded(text), character_kinds(self.tokenize)
        begin, end = np.empty((2, len(text) + 1), np.int64)
        while (tokens := split(buffer, kinds, begin, end)) < 0:
            _classify(kinds, self.tokenize, -tokens // _PAGE)
        distinct = Vocabulary(Spans.of(_BREAKS), room=min(tokens // 8, 1 << 15))
        ids = distinct.add(Spans(buffer, begin[:tokens], end[:tokens]))
        words = distinct.spans.take(slice(BREAKS, None))
        if self.lower and len(words.begin):
            lines = words.text[words.begin[0] : -PADDING].tobytes()
            words = Spans.ended_by(b"\n", lines.decode().lower().encode())
        return Tokens(ids, words)

    def of_token_lists(self, sentences: Iterable[Sequence[str]]) -> Tokens:
        """Sentences that are already in tokens, each a document. Empty tokens are skipped."""
        number: defaultdict[object, int] = defaultdict(count(BREAKS).__next__)
        document_end = object()
        number.update({document_end: DOCUMENT_END, "": GAP})
        ended = chain.from_iterable(chain.from_iterable(zip(sentences, repeat([document_end]))))
        try:
            ids = np.fromiter(map(number.__getitem__, ended), np.uint32)
        except TypeError:
            raise DataError("give strings, or lists of tokens that are strings") from None
        words = list(number)[2:]
        for word in words:
            if not isinstance(word, str | int | np.integer):
                raise DataError(f"a token must be a string or a whole number, not {word!r}")
        spelt = map(self._spelling, words)
        try:
            return Tokens(ids[ids != GAP], Spans.of(map(str.encode, spelt)))
        except UnicodeEncodeError as error:
            raise DataError(f"the token {error.object!r} holds a lone surrogate") from None

    def _spelling(self, token: Any) -> str:
        if not self.definition:
            return str(token).lower() if self.lower else str(token)
        if isinstance(token, str):
            return token
        with suppress(IndexError, OverflowError, TypeError):
            if piece := self.subwords.piece(int(token)):
                return piece
        raise DataError(f"the tokenizer has no piece number {token}")

    def _of_subwords(self, text: bytes) -> Tokens:
        parts = _BREAK.split(text)
        lines = [line.decode() if line.strip() else "" for line in parts[::2]]
        encoded = self.subwords.encode(list(map(str.lower, lines)) if self.lower else lines)
        numbers = np.fromiter(chain.from_iterable(encoded), np.int64)
        used = np.flatnonzero(np.bincount(numbers))
        ends = offsets_of(np.fromiter(map(len, encoded), np.int64))[1:-1]
        breaks = [_BREAKS.index(found[:1]) for found in parts[1::2]]
        own_ids = np.zeros(used.max(initial=0) + 1, np.uint32)
        own_ids[used] = BREAKS + np.arange(len(used))
        pieces = map(str.encode, map(self.subwords.piece, used.tolist()))
        return Tokens(np.insert(own_ids[numbers], ends, breaks), Spans.of(pieces))


def _is_a_name(given: str) -> bool:
    return "." not in given and not os.path.exists(given)  # noqa: PTH110


@cache
def character_kinds(tokenize: str) -> Bytes:
    """What each code point does. `words` classifies a page when it first meets it."""
    default = {"whitespace": _LETTER, "chars": _ALONE, "words": _UNCLASSIFIED}[tokenize]
    kinds = np.full(256 if tokenize == "whitespace" else 0x110000, default, np.uint8)
    if tokenize == "words":
        _classify(kinds, tokenize, 0)
    if tokenize != "chars":
        kinds[list(WHITE_SPACE.encode())] = _SPACE
    if tokenize == "whitespace":
        kinds[list(SENTENCE_BYTE + DOCUMENT_BYTE)] = _ALONE
    kinds[ord("\n")] = _ALONE
    return kinds


def _classify(kinds: Bytes, tokenize: str, page: int) -> None:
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


@kernel
def split(text: Bytes, kinds: Bytes, begin: Integers, end: Integers) -> int:
    """Fill in the tokens' spans and give their number, or minus a code point that has no kind.

    Every step writes both places and moves on only at an edge, so no branch depends on where
    words end. A table of 256 kinds is for bytes: nothing is decoded.
    """
    size = len(text) - PADDING
    decode = len(kinds) > 256
    opened = closed = np.uint64(0)
    at, previous = 0, _SPACE
    while at < size:
        point, width = np.int64(text[np.uint64(at)]), 1
        if decode and point >= 0x80:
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
