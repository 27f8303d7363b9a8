"""The n-gram model that users hold: it scores text, and saves itself."""

import math
from collections.abc import Iterator, Mapping, Sequence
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
from enuf.data.text.vocabulary import BEGIN, CAPITAL_UNKNOWN, END, MARKS, UNKNOWN, Vocabulary
from enuf.models.ngram.text_model import TextModel, probabilities_of
from enuf.models.trie.predict import contexts_after, likeliest
from enuf.models.trie.score import score_tokens
from enuf.models.trie.score_one import SingleScorer, State, packed
from enuf.models.trie.trie import Trie

if TYPE_CHECKING:
    from enuf.models.ngram.info import Info

KIND = "ngram"


@dataclass(frozen=True, eq=False, repr=False)
class Model(TextModel):
    """A back-off n-gram model. It never changes, so threads and processes can share it."""

    trie: Trie
    vocabulary: Vocabulary
    tokenizer: Tokenizer = field(default_factory=Tokenizer)
    training: Mapping[str, Any] = field(default_factory=dict)
    """How the model was made: its estimator, parameters and data sizes."""
    notices: tuple[str, ...] = ()

    @property
    def order(self) -> int:
        return self.trie.order

    @property
    def sizes(self) -> tuple[int, ...]:
        """The number of n-grams of each order."""
        return tuple(np.diff(self.trie.orders).tolist())

    def score_ids(self, tokens: Ids) -> tuple[Floats, Bytes]:
        return score_tokens(self.trie, self.checked(tokens))

    def log10(self, sentence: str | Sequence[str]) -> float:
        total = self._single.score_line(sentence) if type(sentence) is str else math.nan
        return super().log10(sentence) if math.isnan(total) else total

    def begin(self, *, sentence: bool = True) -> State:
        """The state at the start of a sentence, or with no history at all."""
        return packed(BEGIN) if sentence and self.order > 1 else b""

    def step(self, state: State, word: str) -> tuple[float, State]:
        """The log10 probability of one more word, or of "</s>", and the state after it."""
        return self._single.step(state, word)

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
        pruned = {**target, "ngrams_before": sum(self.sizes)}
        return replace(self, trie=trie, training={**self.training, "entropy_pruning": pruned})

    def info(self, *, threads: int | None = None, progress: Progress | None = None) -> "Info":
        """Sizes, how the model was made, and whether each context sums to 1."""
        from enuf.models.ngram.info import inspect

        with working(threads, progress):
            return inspect(self, self.trie, self.training)

    def save(
        self, path: PathName, *, threads: int | None = None, progress: Progress | None = None
    ) -> None:
        """Write .enuf, .arpa or compressed .arpa, by the extension. A failure changes nothing."""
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
        require(tuple(vocabulary[: len(MARKS)]) == MARKS, "the sentence marks are missing")
        trie = Trie(**arrays)
        trie.check(len(vocabulary))
        facts = container.facts
        if facts.get("unknown") == CAPITAL_UNKNOWN:
            vocabulary.unknown = CAPITAL_UNKNOWN
        return cls(trie, vocabulary, Tokenizer(**facts["tokenizer"]), dict(facts["training"]))

    @classmethod
    def of_arpa(cls, path: PathName, encoding: str = "utf-8") -> Self:
        from enuf.models.formats.arpa_reader import read_arpa

        arpa = read_arpa(path, encoding)
        return cls(arpa.trie, arpa.vocabulary, arpa.tokenizer, notices=arpa.notices)

    def __repr__(self) -> str:
        words, ngrams = len(self.vocabulary), sum(self.sizes)
        return f"<Model of order {self.order}: {words:,} words, {ngrams:,} n-grams>"

    def __reduce__(self) -> tuple[type[Self], tuple[Any, ...]]:
        return type(self), (self.trie, self.vocabulary, self.tokenizer, self.training, self.notices)

    @cached_property
    def _single(self) -> SingleScorer:
        return SingleScorer(self.trie, self.vocabulary, self.tokenizer)


def model_format(path: PathName) -> str:
    """The format in which a model of this name is written."""
    suffix = format_suffix(path)
    if suffix == ".arpa" or (suffix == ".enuf" and not str(path).lower().endswith(COMPRESSIONS)):
        return suffix
    raise UsageError(f"{path}: a model's name ends in .enuf, .arpa or .arpa.gz")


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
    facts = {"tokenizer": asdict(tokenizer), "training": dict(training)}
    spelling = {} if vocabulary.unknown == MARKS[UNKNOWN] else {"unknown": vocabulary.unknown}
    write_container(path, kind, facts | spelling, arrays)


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
