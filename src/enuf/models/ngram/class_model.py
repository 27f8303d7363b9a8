"""A model that predicts words from the classes or stems of the words before."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from enuf.base.arrays import Bytes, Floats, Ids
from enuf.base.container import Container, require
from enuf.base.errors import UsageError
from enuf.base.files import PathName
from enuf.base.work import Progress, working
from enuf.counting.ngrams.class_history import windows
from enuf.data.text.tokenizer import Tokenizer
from enuf.data.text.vocabulary import BEGIN, Vocabulary
from enuf.models.ngram.mapped import MappedFile, reduced
from enuf.models.ngram.model import model_format, read_words, with_facts, write_ngrams
from enuf.models.ngram.text_model import TextModel
from enuf.models.trie.score import score_tokens
from enuf.models.trie.trie import Trie

KIND = "classes"


@dataclass(frozen=True, eq=False, repr=False)
class ClassModel(TextModel):
    trie: Trie
    """Its ids are the words', then the classes'. Only classes and <s> are in contexts."""
    classes: Ids
    """The id that stands for each word in a history."""
    vocabulary: Vocabulary
    tokenizer: Tokenizer = field(default_factory=Tokenizer)
    training: Mapping[str, Any] = field(default_factory=dict)
    notices: tuple[str, ...] = ()
    file: MappedFile | None = None

    __reduce__ = reduced

    @property
    def order(self) -> int:
        return self.trie.order

    @property
    def sizes(self) -> tuple[int, ...]:
        """The number of entries of each order, contexts included."""
        return tuple(np.diff(self.trie.orders).tolist())

    def score_ids(self, tokens: Ids) -> tuple[Floats, Bytes]:
        n = self.order
        rows = windows(self.checked(tokens), self.classes, n)
        log10, matched = score_tokens(self.trie, rows.ravel())
        return log10[n - 1 :: n].copy(), matched[n - 1 :: n].copy()

    def info(self) -> dict[str, Any]:
        return {"order": self.order, "ngrams": self.sizes, **self.training}

    def save(
        self, path: PathName, *, threads: int | None = None, progress: Progress | None = None
    ) -> None:
        check_name(path)
        arrays = self.trie.arrays | {"classes": self.classes}
        with working(threads, progress):
            write_ngrams(path, arrays, self.vocabulary, self.tokenizer, self.training, KIND)

    @classmethod
    def of_container(cls, container: Container) -> Self:
        """Call this inside `checking`."""
        arrays, facts = dict(container.arrays), container.facts
        words = read_words(arrays.pop("words"), arrays.pop("word_ends"))
        classes = arrays.pop("classes")
        require(classes.dtype == np.uint32 and len(classes) == len(words), "wrong classes")
        require(classes[BEGIN] == BEGIN and classes.max() >= len(words), "wrong classes")
        trie = Trie(**arrays)
        trie.check(int(classes.max()) + 1)
        return cls(trie, classes, *with_facts(words, facts))

    def __repr__(self) -> str:
        return f"<ClassModel of order {self.order}: {len(self.vocabulary):,} words>"


def check_name(path: PathName) -> None:
    if model_format(path) != ".enuf":
        raise UsageError(f"{path}: ARPA cannot hold classes as history; save the model as .enuf")
