"""Text to tokens: our tokenizers and outside ones, lower case, and where sentences end."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, count, repeat
from typing import Any, NamedTuple

import numpy as np

from enuf.base.arrays import Ids, offsets_of
from enuf.base.errors import DataError, UsageError, check_choice
from enuf.data.text.characters import DOCUMENT_BYTE, SENTENCE_BYTE, WHITE_SPACE, find_tokens
from enuf.data.text.segmentation import LAST_SAFE_SPACE, mark_sentences
from enuf.data.text.spans import PADDING, Spans
from enuf.data.text.subwords import SUBWORD_KINDS, Subwords, checksum, define, subwords
from enuf.data.text.vocabulary import Vocabulary

TOKENIZERS = ("whitespace", "words", "chars")
SENTENCE_MODES = ("lines", "split", "none")

# A block's first ids are breaks, not words.
LINE_END, SENTENCE_END, DOCUMENT_END, GAP = range(4)
_BREAKS = (b"\n", SENTENCE_BYTE, DOCUMENT_BYTE, b" ")
BREAKS = len(_BREAKS)
ABSENT = "#"
"""Starts a definition that is only the checksum of the real one."""

_SPACES = bytes.maketrans(b"\t\r\v\f\0", b"     ")

_BREAK = re.compile(rb"(\n|\xfe[ \t]*|\xff)")
_LAST_SPACE = re.compile(rf"(?s).*[{WHITE_SPACE}]")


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

    def with_options(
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
        found = (LAST_SAFE_SPACE if careful else _LAST_SPACE).match(text)
        return found.end() if found else 0

    def encode(self, text: str) -> bytes:
        """UTF-8 for `of_text`, with the sentence ends marked if they must be found."""
        return mark_sentences(text) if self.sentences == "split" else text.encode()

    def of_text(self, text: bytes) -> Tokens:
        if self.definition:
            return self._of_subwords(text)
        if self.tokenize == "chars":
            text = text.translate(_SPACES)
        tokens = find_tokens(text, self.tokenize)
        distinct = Vocabulary(Spans.of(_BREAKS), room=min(len(tokens.begin) // 8, 1 << 15))
        ids = distinct.add(tokens)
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
