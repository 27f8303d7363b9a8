"""A back-off model in a layout that is made for scoring: KenLM's, or our compact one."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from enuf.base.arrays import Bytes, Floats, Ids, frozen
from enuf.base.container import checking, require
from enuf.base.errors import DataError
from enuf.base.files import PathName
from enuf.base.kernel import kernel
from enuf.base.work import Progress, parallel_map, ranges, thread_count, working
from enuf.data.text.tokenizer import Tokenizer
from enuf.data.text.vocabulary import BEGIN, Vocabulary
from enuf.models.ngram.mapped import MappedFile, reduced
from enuf.models.ngram.model import Model
from enuf.models.ngram.stored_model import StoredModel
from enuf.models.ngram.text_model import probabilities_of
from enuf.models.stores.store import PackedStore

if TYPE_CHECKING:
    from enuf.models.ngram.info import Info

_ABSURD = 99  # as a log10 back-off weight


@dataclass(frozen=True, eq=False, repr=False)
class PackedModel(StoredModel):
    """A KenLM binary or a compact model. It scores and predicts in place; other jobs unpack it."""

    packed: PackedStore
    vocabulary: Vocabulary
    tokenizer: Tokenizer = field(default_factory=Tokenizer)
    training: Mapping[str, Any] = field(default_factory=dict)
    notices: tuple[str, ...] = ()
    file: MappedFile | None = None

    __reduce__ = reduced

    def __post_init__(self) -> None:
        packed: Any = self.packed  # a pickle's arrays are writable, and would be compiled for anew
        object.__setattr__(self, "packed", packed._make(map(frozen, packed)))

    @classmethod
    def of_kenlm(cls, path: PathName) -> Self:
        from enuf.models.formats.kenlm_reader import read_kenlm

        return cls(*read_kenlm(path))

    @property
    def store(self) -> PackedStore:
        return self.packed

    @property
    def order(self) -> int:
        return len(self.sizes)

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        """The number of n-grams of each order."""
        return self.packed.sizes

    def score_ids(self, tokens: Ids) -> tuple[Floats, Bytes]:
        tokens = frozen(self.checked(tokens))
        log10, matched = np.empty(len(tokens), np.float32), np.empty(len(tokens), np.uint8)
        # Few and long, since each has a memo of its own.
        parts = max(min(thread_count(), len(tokens) >> 16), len(tokens) >> 21, 1)
        task = partial(self.packed.score_range, tokens=tokens, scores=log10, matched=matched)
        list(parallel_map(lambda piece: task(*piece), ranges(len(tokens), parts)))
        return self._sound(log10), matched

    def distribution(self, history: Ids) -> Floats:
        log10, states = np.empty(len(self.vocabulary)), np.empty((2, self.order), np.int64)
        _score_each_word(self.packed, np.array(history, np.uint32), states, log10)
        log10[BEGIN] = -np.inf
        return probabilities_of(self._sound(log10))

    def predict(self, *context: Any, **options: Any) -> Any:
        self._check_spellings()
        return super().predict(*context, **options)

    def unpacked(self, *, spelt: bool = True) -> Model:
        """The same n-grams as a `Model`, in memory. If `spelt`, its words must be readable."""
        if spelt:
            self._check_spellings()
        with checking(self._name):
            trie = self.packed.unpacked()
            trie.check(len(self.vocabulary))
        return Model(trie, self.vocabulary, self.tokenizer, self.training, self.notices)

    def generate(self, count: int = 1, **options: Any) -> list[str]:
        """Sample sentences. The options are those of `enuf.generate`."""
        return self.unpacked().generate(count, **options)

    def prune(self, **options: Any) -> Model:
        """A smaller model, as `enuf.prune` makes."""
        return self.unpacked().prune(**options)

    def info(self, *, threads: int | None = None, progress: Progress | None = None) -> "Info":
        """Sizes, how the model was made, and whether each context sums to 1."""
        with working(threads, progress):
            return replace(self.unpacked(spelt=False).info(), bytes=len(self.packed.data))

    def save(
        self, path: PathName, *, threads: int | None = None, progress: Progress | None = None
    ) -> None:
        """Write .enuf or ARPA, by the name."""
        with working(threads, progress):
            self.unpacked().save(path)

    def __repr__(self) -> str:
        words, ngrams = len(self.vocabulary), sum(self.sizes)
        return f"<{type(self).__name__} of order {self.order}: {words:,} words, {ngrams:,} n-grams>"

    @property
    def _name(self) -> str:
        return self.file.path if self.file else "the model"

    def _sound(self, log10: Floats) -> Floats:
        """The file's numbers were not read when it was opened, so damage may show only now."""
        with checking(self._name):
            require(log10.max(initial=0) < _ABSURD * self.order, "a weight is out of range")
        return log10

    def _check_spellings(self) -> None:
        try:
            self.vocabulary.spans.text.tobytes().decode()
        except UnicodeDecodeError:
            raise DataError(
                f"{self._name}: its words are not UTF-8, so it can only score"
            ) from None


@kernel
def _score_each_word(store: Any, history: Ids, states: Any, log10: Floats) -> None:
    """Fill in the log10 of each word id after this history. `states` is room for two."""
    state, after, kept = states[0], states[1], 0
    for place in range(len(history) + len(log10)):
        word = history[place] if place < len(history) else place - len(history)
        log10[word], _, length = store.advance(state[:kept], word, after, -np.inf)
        if place < len(history):
            state, after, kept = after, state, length
