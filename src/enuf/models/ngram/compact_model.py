"""A quantised model in its own .enuf file, which is the second version of that format."""

import zlib
from typing import Self, cast

import numpy as np

from enuf.base.arrays import Array, Bytes
from enuf.base.container import Container, require, write_container
from enuf.base.errors import UsageError
from enuf.base.files import COMPRESSIONS, PathName, format_suffix
from enuf.base.work import Progress, working
from enuf.data.text.spans import Spans
from enuf.data.text.vocabulary import Vocabulary
from enuf.models.ngram.model import Model, facts_of, with_facts
from enuf.models.ngram.packed_model import PackedModel
from enuf.models.stores.compact import LEVEL, Compact

KIND = "compact"
_VERSION = 2
_WORD_END = b"\xff"  # which UTF-8 never holds


class CompactModel(PackedModel):
    @classmethod
    def of(cls, model: Model) -> Self:
        from enuf.models.stores.compacting import compacted

        store = compacted(model.trie)
        return cls(store, model.vocabulary, model.tokenizer, model.training, model.notices)

    def save(
        self, path: PathName, *, threads: int | None = None, progress: Progress | None = None
    ) -> None:
        """Write it as it is; or unpack it, for a name that ends in .arpa."""
        if format_suffix(path) == ".arpa":
            return super().save(path, threads=threads, progress=progress)
        check_name(path)
        store, (text, _, ends) = cast(Compact, self.packed), self.vocabulary.spans
        listing = text[: ends[-1] + 1].copy()
        listing[ends] = ord(_WORD_END)
        words = np.frombuffer(zlib.compress(listing.data), np.uint8)
        arrays: dict[str, Array] = {
            "levels": store.levels.view(np.int64),
            "data": store.data,
            "words": words,
        }
        facts = facts_of(self.vocabulary, self.tokenizer, self.training)
        with working(threads, progress):
            return write_container(path, KIND, facts, arrays, _VERSION)

    @classmethod
    def of_container(cls, container: Container) -> Self:
        """Call this inside `checking`."""
        arrays = container.arrays
        require(arrays["levels"].dtype == np.int64, "wrong types")
        vocabulary = _words(arrays["words"])
        store = Compact(arrays["data"], arrays["levels"].view(LEVEL)).opened(len(vocabulary))
        return cls(store, *with_facts(vocabulary, container.facts))


def check_name(path: PathName) -> None:
    if format_suffix(path) in (".arpa", ".lm") or str(path).lower().endswith(COMPRESSIONS):
        raise UsageError(
            f"{path}: a compact model is not ARPA, and is not compressed; name it .enuf"
        )


def _words(packed: Bytes) -> Vocabulary:
    try:
        listing = zlib.decompress(packed.data)
    except zlib.error:
        raise ValueError from None
    listing.replace(_WORD_END, b"\n").decode()
    vocabulary = Vocabulary(Spans.ended_by(_WORD_END, listing))
    require(len(vocabulary) == listing.count(_WORD_END), "a word is listed twice")
    return vocabulary
