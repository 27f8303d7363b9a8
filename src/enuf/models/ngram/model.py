"""The n-gram model that users hold: it scores text, and saves itself."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cache, cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from enuf.base.arrays import MISSING, Array, Bytes, Floats, Ids, Integers
from enuf.base.container import Container, Streamed, require, write_container
from enuf.base.errors import UsageError
from enuf.base.files import COMPRESSIONS, PathName, format_suffix, open_output
from enuf.base.work import Progress, working
from enuf.data.text.spans import PADDING, Spans, padded
from enuf.data.text.tokenizer import Tokenizer
from enuf.data.text.vocabulary import END, MARKS, UNKNOWN, Vocabulary
from enuf.models.ngram.mapped import MappedFile, reduced
from enuf.models.ngram.stored_model import StoredModel
from enuf.models.ngram.text_model import probabilities_of
from enuf.models.stores.flat import Flat
from enuf.models.trie.predict import contexts_after, likeliest
from enuf.models.trie.score import score_tokens
from enuf.models.trie.trie import Trie

if TYPE_CHECKING:
    from enuf.models.ngram.info import Info

KIND = "ngram"


@dataclass(frozen=True, eq=False, repr=False)
class Model(StoredModel):
    """A back-off n-gram model. It never changes, so threads and processes can share it."""

    trie: Trie
    vocabulary: Vocabulary
    tokenizer: Tokenizer = field(default_factory=Tokenizer)
    training: Mapping[str, Any] = field(default_factory=dict)
    """How the model was made: its estimator, parameters and data sizes."""
    notices: tuple[str, ...] = ()
    file: MappedFile | None = None

    __reduce__ = reduced

    @property
    def store(self) -> Flat:
        return Flat(*map(np.ascontiguousarray, self.trie.arrays.values()))

    @property
    def order(self) -> int:
        return self.trie.order

    @property
    def sizes(self) -> tuple[int, ...]:
        """The number of n-grams of each order."""
        return tuple(np.diff(self.trie.orders).tolist())

    def score_ids(self, tokens: Ids) -> tuple[Floats, Bytes]:
        return score_tokens(self.trie, self.checked(tokens))

    def distribution(self, history: Ids) -> Floats:
        trie = self.trie
        log10 = trie.log10[: trie.words].astype(float)
        for context in self.contexts(history):
            if context != MISSING:
                entries = slice(trie.start[context], trie.start[context + 1])
                log10 += trie.backoff[context]
                log10[trie.value[entries]] = trie.log10[entries]
        return probabilities_of(log10)

    def likeliest(self, history: Ids, top: int) -> tuple[Integers, Floats]:
        words, log10 = np.empty(top, np.int64), np.empty(top)
        _, *arrays = self.trie.arrays.values()
        found = likeliest(*arrays, self.ranked, self.contexts(history), words, log10)  # type: ignore[call-arg]
        return words[:found], probabilities_of(log10[:found])

    def contexts(self, history: Ids) -> Integers:
        """The entry of the last word of a history, of its last two, and so on; or MISSING."""
        contexts = np.full(self.order - 1, MISSING)
        contexts_after(self.trie.start, self.trie.value, np.array(history, np.uint32), contexts)
        return contexts

    @cached_property
    def ranked(self) -> Integers:
        """The word ids, from the likeliest unigram down."""
        return np.argsort(-self.trie.log10[: self.trie.words], kind="stable")

    def generate(self, count: int = 1, **options: Any) -> list[str]:
        """Sample sentences. The options are those of `enuf.generate`."""
        return list(self.sample(count, **options))

    def sample(self, count: int, *, prefix: str = "", **options: Any) -> Iterator[str]:
        """`generate`, a sentence at a time."""
        from enuf.models.trie.sample import sample

        contexts, spelling = self.contexts(self.history(prefix)), cache(self.vocabulary.__getitem__)
        for tokens in sample(self.trie, self.ranked, contexts, count, **options):
            words, ends = list(map(spelling, tokens.tolist())), np.flatnonzero(tokens == END)
            for before, end in pairwise([-1, *ends.tolist()]):
                yield self.tokenizer.join(prefix, words[before + 1 : end])

    def prune(
        self,
        *,
        threshold: float | None = None,
        size: int | None = None,
        threads: int | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """A smaller model, as `enuf.prune` makes."""
        from enuf.models.trie.prune import THRESHOLD, check_target, prune

        check_target(threshold, size)
        threshold = THRESHOLD if threshold is None else threshold
        with working(threads, progress):
            trie = prune(self.trie, threshold, size)
        target = {"threshold": threshold} if size is None else {"size": int(size)}
        return self.pruned_to(trie, target)

    def pruned_to(self, trie: Trie, target: Mapping[str, Any]) -> Self:
        """This model with a pruned trie, and a record of what was asked for."""
        pruned = {**target, "ngrams_before": sum(self.sizes)}
        training = {**self.training, "entropy_pruning": pruned}
        return replace(self, trie=trie, training=training, file=None)

    def info(self, *, threads: int | None = None, progress: Progress | None = None) -> "Info":
        """Sizes, how the model was made, and whether each context sums to 1."""
        from enuf.models.ngram.info import inspect

        with working(threads, progress):
            return inspect(self, self.trie, self.training)

    def save(
        self, path: PathName, *, threads: int | None = None, progress: Progress | None = None
    ) -> None:
        """Write .enuf, or ARPA under any other name. A failure changes nothing."""
        with working(threads, progress):
            if model_format(path) == ".enuf":
                write_ngrams(path, self.trie.arrays, self.vocabulary, self.tokenizer, self.training)
                return
            from enuf.models.formats.arpa_writer import write_arpa

            with open_output(path) as file:
                write_arpa(file, self.trie, self.vocabulary, self.tokenizer)

    @classmethod
    def of_container(cls, container: Container) -> Self:
        """Call this inside `checking`."""
        arrays = dict(container.arrays)
        vocabulary = read_words(arrays.pop("words"), arrays.pop("word_ends"))
        trie = Trie(**arrays)
        trie.check(len(vocabulary))
        return cls(trie, *with_facts(vocabulary, container.facts))

    @classmethod
    def of_arpa(cls, path: PathName, encoding: str = "utf-8", *, keep_begin: bool = False) -> Self:
        from enuf.models.formats.arpa_reader import read_arpa

        arpa = read_arpa(path, encoding, keep_begin=keep_begin)
        return cls(arpa.trie, arpa.vocabulary, arpa.tokenizer, notices=arpa.notices)

    def __repr__(self) -> str:
        words, ngrams = len(self.vocabulary), sum(self.sizes)
        return f"<Model of order {self.order}: {words:,} words, {ngrams:,} n-grams>"


def model_format(path: PathName) -> str:
    """The format in which a model of this name is written: ARPA, unless it is .enuf."""
    if format_suffix(path) in (".bin", ".binary", ".klm"):
        raise UsageError(
            f"{path}: enuf reads KenLM's binaries, but writes .enuf, ARPA or --compact"
        )
    if format_suffix(path) != ".enuf":
        return ".arpa"
    if str(path).lower().endswith(COMPRESSIONS):
        raise UsageError(f"{path}: an .enuf model is mapped from disk, so it cannot be compressed")
    return ".enuf"


def write_ngrams(
    path: PathName,
    trie_arrays: Mapping[str, Array | Streamed],
    vocabulary: Vocabulary,
    tokenizer: Tokenizer,
    training: Mapping[str, Any],
    kind: str = KIND,
) -> None:
    text, _, ends = vocabulary.spans
    arrays = {**trie_arrays, "words": text[:-PADDING], "word_ends": ends}
    write_container(path, kind, facts_of(vocabulary, tokenizer, training), arrays)


def facts_of(
    vocabulary: Vocabulary, tokenizer: Tokenizer, training: Mapping[str, Any]
) -> dict[str, Any]:
    spelling = {} if vocabulary.unknown == MARKS[UNKNOWN] else {"unknown": vocabulary.unknown}
    return {"tokenizer": asdict(tokenizer), "training": dict(training), **spelling}


def with_facts(
    vocabulary: Vocabulary, facts: Mapping[str, Any]
) -> tuple[Vocabulary, Tokenizer, dict[str, Any]]:
    """The opposite of `facts_of`. Call this inside `checking`."""
    require(tuple(vocabulary[: len(MARKS)]) == MARKS, "the sentence marks are missing")
    vocabulary.unknown = facts.get("unknown", MARKS[UNKNOWN])
    require(isinstance(vocabulary.unknown, str), "wrong types")
    return vocabulary, Tokenizer(**facts["tokenizer"]), dict(facts["training"])


def read_words(words: Bytes, ends: Array) -> Vocabulary:
    """A vocabulary from a file's arrays: a line end follows each word, at `ends`."""
    require(words.dtype == np.uint8 and ends.dtype == np.int64, "wrong types")
    begins = np.append(0, ends + 1)[:-1]
    inside = np.all((begins >= 0) & (begins <= ends) & (ends < len(words)))
    require(inside and np.all(words[ends] == ord("\n")), "words overlap")
    text = words.tobytes()
    text.decode()
    vocabulary = Vocabulary(Spans(padded(text), begins, ends.copy()))
    require(len(vocabulary) == len(ends), "a word is listed twice")
    return vocabulary
