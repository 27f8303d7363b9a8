"""The names and numbers of the `kenlm` module, for any of our models and for KenLM's own files.

As there, a sentence is split on white space and nothing else is done to it, and a probability of
zero is -99. Call `install` before a program that says `import kenlm` is imported.
"""

import math
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from enuf.api.load import is_arpa, text_model
from enuf.base.errors import EnufError
from enuf.data.text.characters import character_kinds
from enuf.data.text.vocabulary import BEGIN, END, MARKS, UNKNOWN
from enuf.models.ngram import model as ngram
from enuf.models.ngram.stored_model import StoredModel
from enuf.models.ngram.text_model import TextModel
from enuf.models.stores.calls import KENLM_ZERO, Calls
from enuf.models.stores.word_hashes import word_table

__all__ = [
    "ARPALoadComplain",
    "Config",
    "FullScoreReturn",
    "LanguageModel",
    "LoadMethod",
    "Model",
    "State",
    "install",
]

_FOREIGN = "the state belongs to another model"


def install() -> None:
    """Make `import kenlm` give this module, in this process and in those that it forks."""
    sys.modules["kenlm"] = sys.modules[__name__]


class LoadMethod:
    LAZY, POPULATE_OR_LAZY, POPULATE_OR_READ, READ, PARALLEL_READ = range(5)


class ARPALoadComplain:
    ALL, EXPENSIVE, NONE = range(3)


@dataclass
class Config:
    """These change nothing: a binary file is always mapped, and nothing is printed."""

    load_method: int = LoadMethod.POPULATE_OR_READ
    show_progress: bool = True
    arpa_complain: int = ARPALoadComplain.ALL


@dataclass(frozen=True, slots=True)
class FullScoreReturn:
    log_prob: float
    ngram_length: int
    oov: bool


class State(bytearray):
    """What a model remembers of the words so far. It starts as no history at all."""

    __slots__ = ()

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(bytes(self))

    def __bool__(self) -> bool:
        return True

    def __lt__(self, other: Any) -> bool:
        return (len(self), bytes(self)) < (len(other), bytes(other))

    def __gt__(self, other: Any) -> bool:
        return (len(self), bytes(self)) > (len(other), bytes(other))

    def __le__(self, other: Any) -> bool:
        return not self > other

    def __ge__(self, other: Any) -> bool:
        return not self < other


class Model:
    """A KenLM binary, ARPA or .enuf file; or a model in memory, such as a mixture."""

    def __init__(
        self, path: str | bytes | os.PathLike[str] | TextModel, config: Config | None = None
    ) -> None:
        if isinstance(path, TextModel):
            self.model, self.path = path, os.fsencode(path.file.path if path.file else "")
        else:
            self.model, self.path = _opened(os.fsdecode(path)), os.fsencode(os.path.abspath(path))  # noqa: PTH100
        self._from_file = not isinstance(path, TextModel)
        self._calls = _calls_of(self.model)

    @property
    def order(self) -> int:
        return self.model.order

    def score(self, sentence: str | bytes, bos: bool = True, eos: bool = True) -> float:
        """The log10 probability of a sentence, with or without its start and its end."""
        total: float = self._calls.sentence(sentence, bos, eos)
        if total == total:
            return total
        scores = [0, *(row[0] for row in self.full_scores(sentence, bos, eos))]
        return float(np.cumsum(scores, dtype=np.float32)[-1])

    def perplexity(self, sentence: str | bytes) -> float:
        return math.pow(10, -self.score(sentence) / (len(_words_of(sentence)) + 1))

    def full_scores(
        self, sentence: str | bytes, bos: bool = True, eos: bool = True
    ) -> Iterator[tuple[float, int, bool]]:
        """Each word's log10 probability, its matched order, and whether it is unknown."""
        step, state = self._calls.step, self._beginning if bos else b""
        for word in _words_of(sentence):
            log10, state, matched, id = step(state, word)
            yield log10, matched, id == UNKNOWN
        if eos:
            log10, _, matched, _ = step(state, MARKS[END])
            yield log10, matched, False

    def BeginSentenceWrite(self, state: State) -> None:
        state[:] = self._beginning

    def NullContextWrite(self, state: State) -> None:
        state[:] = b""

    def BaseScore(self, in_state: State, word: str, out_state: State) -> float:
        """The log10 probability of one word. The state after it is written to `out_state`."""
        log10: float = self._calls.step_into(in_state, word, out_state)
        if log10 != log10:
            raise ValueError(_FOREIGN)
        return log10

    def BaseFullScore(self, in_state: State, word: str, out_state: State) -> FullScoreReturn:
        log10, out_state[:], matched, id = self._calls.step(bytes(memoryview(in_state)), word)
        if log10 != log10:
            raise ValueError(_FOREIGN)
        return FullScoreReturn(log10, matched, id == UNKNOWN)

    def __contains__(self, word: str | bytes) -> bool:
        return self._calls.word_id(word) != UNKNOWN

    def __repr__(self) -> str:
        return f"<Model from {os.fsencode(Path(os.fsdecode(self.path)).name)!r}>"

    def __reduce__(self) -> tuple[type["Model"], tuple[Any, ...]]:
        return Model, (self.path if self._from_file else self.model,)

    @cached_property
    def _beginning(self) -> bytes:
        return self.model.begin()


class LanguageModel(Model):
    pass


class _Stepped:
    """`Calls` for a model that has no Store, through its own steps."""

    def __init__(self, model: TextModel) -> None:
        self._model = model

    def word_id(self, word: str | bytes) -> int:
        return int(self._model.vocabulary.ids([_decoded(word)])[0])

    def step(self, state: bytes, word: str | bytes) -> tuple[float, bytes, int, int]:
        if _decoded(word) == MARKS[BEGIN]:
            return KENLM_ZERO, self._model.begin(), 1, BEGIN
        log10, after, matched, id = self._model._advance(state, _decoded(word))
        return KENLM_ZERO if log10 == -math.inf else log10, after, matched, id

    def step_into(self, state: bytearray, word: str, after: bytearray) -> float:
        log10, after[:], _, _ = self.step(bytes(memoryview(state)), word)
        return log10

    def sentence(self, text: str | bytes, opens: bool, closes: bool) -> float:
        return math.nan


def _opened(path: str) -> TextModel:
    try:
        # Only this module ever scores <s>, so only here is its probability kept.
        return ngram.Model.of_arpa(path, keep_begin=True) if is_arpa(path) else text_model(path)
    except EnufError as error:
        raise OSError(f"Cannot read model '{path}' ({error})") from None


def _calls_of(model: TextModel) -> Calls | _Stepped:
    if not isinstance(model, StoredModel):
        return _Stepped(model)
    space, letter = character_kinds("whitespace")[[ord(" "), ord("a")]]
    kinds = np.array([space if bytes([byte]).isspace() else letter for byte in range(256)])
    words = word_table(model.vocabulary, as_written=True)
    return Calls(model.store, model.order, words, kinds, as_kenlm=True)


def _words_of(sentence: str | bytes) -> list[bytes]:
    return (sentence if isinstance(sentence, bytes) else str.encode(sentence)).split()


def _decoded(word: str | bytes) -> str:
    return word.decode(errors="replace") if isinstance(word, bytes) else word
