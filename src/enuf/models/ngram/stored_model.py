"""What the back-off models share, whichever layout holds their n-grams."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from enuf.data.text.characters import character_kinds
from enuf.data.text.vocabulary import BEGIN, MARKS, UNKNOWN
from enuf.models.ngram.text_model import State, TextModel

if TYPE_CHECKING:
    from enuf.models.stores.calls import Calls
    from enuf.models.stores.store import Store


class StoredModel(TextModel):
    @property
    def store(self) -> "Store":
        raise NotImplementedError

    def log10(self, sentence: str | Sequence[str]) -> float:
        total = math.nan
        if type(sentence) is str and self._has_plain_words:
            odd = "\n" in sentence or "\r" in sentence or "\ufeff" in sentence or "s>" in sentence
            line = sentence.lower() if self.tokenizer.lower else sentence
            total = total if odd else self._calls.sentence(line, True, True)
        return super().log10(sentence) if math.isnan(total) else total

    def begin(self, *, sentence: bool = True) -> State:
        return self._calls.step(b"", MARKS[BEGIN])[1] if sentence else b""

    def _advance(self, state: State, word: str) -> tuple[float, State, int, int]:
        return self._calls.step(state, MARKS[UNKNOWN] if word == MARKS[BEGIN] else word)

    @cached_property
    def _has_plain_words(self) -> bool:
        """Whether a line is one sentence, which a kernel can cut into tokens."""
        tokenizer = self.tokenizer
        return tokenizer.tokenize in ("whitespace", "words") and tokenizer.sentences != "split"

    @cached_property
    def _calls(self) -> "Calls":
        from enuf.models.stores.calls import Calls
        from enuf.models.stores.word_hashes import word_table

        kinds = character_kinds(self.tokenizer.tokenize if self._has_plain_words else "whitespace")
        return Calls(self.store, self.order, word_table(self.vocabulary), kinds)
