"""Text to tokens: our tokenizers and outside ones, lower case, and where sentences end."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, compress, count, repeat
from typing import Any, NamedTuple

import numpy as np

from enuf.base.arrays import Ids, Integers, offsets_of
from enuf.base.errors import DataError, UsageError, check_choice
from enuf.data.text.characters import DOCUMENT_BYTE, SENTENCE_BYTE, WHITE_SPACE, find_tokens
from enuf.data.text.segmentation import LAST_SAFE_SPACE, mark_sentences
from enuf.data.text.spans import PADDING, Spans
from enuf.data.text.subwords import (
    SUBWORD_KINDS,
    Subwords,
    checksum,
    define,
    same_checksum,
    subwords,
)
from enuf.data.text.vocabulary import MARKS, UNKNOWN, Vocabulary

TOKENIZERS = ("whitespace", "words", "chars")
SENTENCE_MODES = ("lines", "split", "none")

# A block's first ids are breaks, not words.
LINE_END, SENTENCE_END, DOCUMENT_END, GAP = range(4)
_BREAKS = (b"\n", SENTENCE_BYTE, DOCUMENT_BYTE, b" ")
BREAKS = len(_BREAKS)
ABSENT = "#"
"""Starts a definition that is only the checksum of the real one."""

_SPACES = bytes.maketrans(b"\t\r\v\f\0", b"     ")

_BETWEEN_SENTENCES = {
    "lines": re.compile(rb"(\n|\xff)"),
    "split": re.compile(rb"(\xfe\s*|\n\s*\n\s*|\xff)"),
    "none": re.compile(rb"(\xff)"),
}
_LAST_SPACE = re.compile(rf"(?s).*[{WHITE_SPACE}]")


class Tokens(NamedTuple):
    """A block of text as ids of its own: breaks, then from BREAKS on, its words."""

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
        if definition and self.definition and not same_checksum(changed.checksum, self.checksum):
            raise UsageError("the model was trained with another tokenizer than this one")
        return changed

    def vocabulary(self) -> Vocabulary:
        """What a model knows before it has read anything: the marks, and any subword pieces."""
        return Vocabulary.of(filter(None, self.subwords.pieces.values()) if self.definition else ())

    @property
    def line_ends(self) -> int:
        """How many LINE_ENDs in a row end a sentence, if any do. Subwords have SENTENCE_ENDs."""
        return 0 if self.definition else {"lines": 1, "split": 2, "none": 0}[self.sentences]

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
        if self.sentences == "lines" and self.definition and "\n" in text:
            return text.rfind("\n") + 1
        careful = self.sentences == "split" or self.definition
        found = (LAST_SAFE_SPACE if careful else _LAST_SPACE).match(text)
        return found.end() if found else 0

    def encode(self, text: str, *, opens: bool = True) -> bytes:
        """UTF-8 for `of_text`, with the sentence ends marked if they must be found.

        `opens` says that this is the start of a document.
        """
        if self.sentences != "split":
            return text.encode()
        return SENTENCE_BYTE * opens + mark_sentences(text)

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
        if isinstance(token, str) and self.definition.startswith(ABSENT):
            return token
        number = self.subwords.id(token) if isinstance(token, str) else int(token)
        if isinstance(token, str) and (self.subwords.spell or number is None):
            return token
        if number not in self.subwords.pieces:
            raise DataError(f"the tokenizer has no piece number {token}")
        return self.subwords.pieces[number]

    def _of_subwords(self, text: bytes) -> Tokens:
        """The tokenizer sees each sentence whole, with any line ends inside it."""
        parts = [*_BETWEEN_SENTENCES[self.sentences].split(text), b""]
        sentences, gaps = parts[::2], parts[1::2]
        line_ends = sum(_each_count(each, b"\n") for each in (sentences, gaps))
        if self.sentences == "split":
            sentences = list(map(bytes.rstrip, sentences))
        elif self.sentences == "lines":
            sentences = [line if line.strip() else b"" for line in sentences]
        texts = list(map(bytes.decode, sentences))
        (ids, words), ends = self._pieces(list(map(str.lower, texts)) if self.lower else texts)
        # After each sentence go its line ends, and then its own end or its document's.
        kinds, times = np.full((2, len(gaps), 2), LINE_END)
        kinds[:, 1] = np.where(_each_count(gaps, DOCUMENT_BYTE), DOCUMENT_END, SENTENCE_END)
        times[:, 0], times[:-1, 1], times[-1, 1] = line_ends, 1, 0
        places = np.repeat(ends, times.sum(axis=1))
        return Tokens(np.insert(ids, places, np.repeat(kinds.ravel(), times.ravel())), words)

    def _pieces(self, texts: list[str]) -> tuple[Tokens, Integers]:
        """The texts' pieces end to end, and where those of each text end."""
        encoded = self.subwords.encode(texts)
        numbers = np.fromiter(chain.from_iterable(encoded), np.int64)
        edges = offsets_of(np.fromiter(map(len, encoded), np.int64))
        used = np.flatnonzero(np.bincount(numbers))
        own_ids = np.zeros(used.max(initial=0) + 1, np.uint32)
        own_ids[used] = BREAKS + np.arange(len(used))
        ids, pieces = own_ids[numbers], list(map(self.subwords.pieces.__getitem__, used.tolist()))
        if self.subwords.spell and MARKS[UNKNOWN] in pieces:
            unknown = ids == BREAKS + pieces.index(MARKS[UNKNOWN])
            again = np.diff(offsets_of(unknown)[edges]) > 0
            spelt = chain.from_iterable(self.subwords.spell(list(compress(texts, again))))
            ids[unknown] = BREAKS + len(pieces) + np.arange(np.count_nonzero(unknown))
            pieces += compress(spelt, unknown[np.repeat(again, np.diff(edges))].tolist())
        return Tokens(ids, Spans.of(map(str.encode, pieces))), edges[1:]


def _each_count(texts: list[bytes], byte: bytes) -> Integers:
    return np.fromiter(map(bytes.count, texts, repeat(byte)), np.int64, len(texts))


def _is_a_name(given: str) -> bool:
    return "." not in given and not os.path.exists(given)  # noqa: PTH110
