"""Weischedel et al.: a trigram hidden Markov model for parts of speech."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from enuf.base.arrays import MISSING, Integers, offsets_of
from enuf.base.errors import DataError, UsageError
from enuf.counting.keyed import Keyed, tally
from enuf.data.inputs import Reading
from enuf.data.tables.arrow import Texts, pa, pc, ranks, to_numpy, to_texts
from enuf.data.tables.table import Column
from enuf.data.text.spans import Spans, padded
from enuf.data.text.tokenizer import Tokenizer
from enuf.data.text.vocabulary import Vocabulary
from enuf.estimators.dirichlet import Dirichlet
from enuf.estimators.kneser_ney import KneserNey
from enuf.models.decisions import Evidence
from enuf.models.sequence import Candidates, Transitions
from enuf.systems.readers.examples import Examples, ids_in, texts_of
from enuf.systems.readers.tagged import joined, read_tagged, read_untagged
from enuf.systems.system import System
from enuf.theory.slots import slots

MOST_TAGS = 3000

_SUFFIXES = (1, 2, 3, 4)
_RARE = 10  # words seen up to this often show what an unknown word's spelling means
_COMMON, _MOST_COMMON = 100, 300  # such words get states of their own
_PRIOR = Dirichlet((1, 4, 4, 4, 4, 4, 1, 0.5))  # none, shape, four suffixes, lower case, word
_LEAST = 3e-3  # of the probability of a word's likeliest state
_BEAM = 1e-2


class Tagger(System):
    """Tags a sentence by the likeliest sequence of states. A state is a tag, or a word's tag.

    `label` is the column of tags. What matches the regular expression `strip` is cut from them.
    `tokenize` and `sentences` say how plain text is read, to be tagged.
    """

    name = "tagger"
    noun = "words"
    baseline_name = "each word's commonest tag"

    def __init__(
        self,
        train: Any,
        *,
        label: str | None = None,
        strip: str | None = None,
        tokenize: str = "whitespace",
        sentences: str = "lines",
        encoding: str = "utf-8",
    ) -> None:
        self._label, self._strip = label, strip
        self._reading = Reading(Tokenizer(tokenize, sentences=sentences), encoding=encoding)
        training = self.read(train, labelled=True)
        if (tags := len(training["label"].values)) > MOST_TAGS:
            raise DataError(f"there are {tags:,} tags, past the limit of {MOST_TAGS:,}")
        super().__init__(training)

    def read(self, source: Any, labelled: bool) -> Examples:
        if not labelled:
            return read_untagged(source, self._reading)
        text = read_tagged(source, self._label, self._reading.encoding)
        if not self._strip:
            return text
        tags = text["label"].values
        try:
            stripped = pc.replace_substring_regex(tags, self._strip, "")
        except pa.ArrowInvalid:
            raise UsageError(f"strip must be a regular expression, not {self._strip!r}") from None
        # A tag that is nothing but a mark stays as it is.
        return text.having(
            label=text["label"].rewritten(pc.if_else(pc.equal(stripped, ""), tags, stripped))
        )

    def fit(self, training: Examples) -> None:
        self.labels, tags = training["label"].values, len(training["label"].values)
        pairs, pair = ranks(training["word"].ids.astype(np.int64) * tags + training["label"].ids)
        count, (used, word), tag = np.bincount(pair), ranks(pairs // tags), pairs % tags
        self._words = to_texts(training["word"].values.take(used))
        self._seen = tally(word, tag, (len(used), tags), count)

        *spelling, lower = (Column.of(each) for each in _spellings(self._words))
        seen = np.bincount(lower.ids[word], count)
        commonest = np.argsort(-seen, kind="stable")[:_MOST_COMMON]
        own = np.zeros(len(seen), np.int64)
        own[commonest] = np.arange(2, len(commonest) + 2) * (seen[commonest] >= _COMMON)
        capital = to_numpy(_is_capitalised(self._words))
        kind = np.where(own[lower.ids] > 0, own[lower.ids], capital)
        states, state = ranks(kind[word] * tags + tag)
        if len(states) > MOST_TAGS:  # the table of transitions grows as their square
            states, state = ranks(tag)
        order = np.argsort(-np.bincount(state, count), kind="stable")
        states, state = states[order], np.argsort(order)[state]
        self._tag_of, self._prior = (
            (states % tags).astype(np.int32),
            np.bincount(state, count) / len(training),
        )
        self._transitions = Transitions.of(
            state[pair], len(states), training.sentences, KneserNey()
        )

        # p(state | word) backs off to the word in lower case, then to ever shorter suffixes.
        rare = (seen[lower.ids] <= max(_RARE, seen.min()))[word]
        by_spelling = Keyed.of([it.ids[word] for it in spelling], state, len(states), rare)
        by_word = Keyed.of([lower.ids[word], word], state, len(states), count)
        counts = by_spelling.then(by_word).counts
        depths = range(len(counts.levels))
        self._lexicon = Evidence.of(counts, [_PRIOR.shares(counts, d) for d in depths])
        self._first_bins = offsets_of(np.array([level.bins for level in counts.levels]))[:-1]
        features = [*spelling, lower]
        self._known = self._candidates([*(it.ids for it in features), np.arange(len(used))])
        self._by_feature, self._by_word = (
            [_Index(it.values) for it in features],
            _Index(self._words),
        )

    def decide(self, cases: Examples) -> Column:
        words = to_texts(cases["word"].values)
        row = self._by_word.places(words)
        new = np.flatnonzero(row < 0)
        bins = map(_Index.places, self._by_feature, _spellings(words.take(new)))
        candidates = Candidates.joined([self._known, self._candidates([*bins, row[new]])])
        row[new] = len(self._words) + np.arange(len(new))
        states = self._transitions.decode(
            candidates, row[cases["word"].ids], cases.sentences, _BEAM
        )
        return Column(self._tag_of[states], self.labels)

    def tag(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        """The tags of each list of words."""
        tags = texts_of(self.decide(Examples.of_sentences(sentences))).tolist()
        ends = offsets_of(np.fromiter(map(len, sentences), int)).tolist()
        return [tags[first:last] for first, last in pairwise(ends)]

    def apply(self, source: Any) -> list[str]:
        """Each sentence of some plain text, as word/TAG."""
        text = self.read(source, labelled=False)
        words, tags = (to_texts(it.values.take(it.ids)) for it in (text["word"], self.decide(text)))
        sentences = pa.LargeListArray.from_arrays(text.sentences, joined(words, tags, "/"))
        return list(pc.binary_join(sentences, pa.scalar(" ", pa.large_string())).to_pylist())

    def baseline(self, cases: Examples) -> Column:
        commonest = np.append(self._seen.argmax(axis=1), self._seen.sum(axis=0).argmax())
        return Column(commonest[ids_in(self._words, cases["word"])], self.labels)

    def size(self) -> tuple[int, int]:
        return len(self.training), slots(len(self.labels) ** 2, len(self.labels))

    def _candidates(self, bins: list[Integers]) -> Candidates:
        """By Bayes' rule, p(word | state) is in proportion to p(state | word) / p(state)."""
        within = np.column_stack([np.zeros_like(bins[0]), *bins])
        numbered = np.where(within < 0, MISSING, within + self._first_bins)
        likely = Candidates.of(self._lexicon, numbered, len(self._prior), _LEAST)
        return likely._replace(weight=likely.weight / self._prior[likely.state])


class _Index:
    """Finds texts among known ones. PyArrow would hash all the known ones again on each call."""

    def __init__(self, known: Texts) -> None:
        self._vocabulary = Vocabulary(Spans.of([b""]))  # the first id is that of an unknown text
        self._vocabulary.add(_spans(known))

    def places(self, texts: Texts) -> Integers:
        return self._vocabulary.ids(_spans(texts)).view(np.int32) - 1


def _spans(texts: Texts) -> Spans:
    _, offsets, text = to_texts(texts).buffers()
    ends = np.frombuffer(offsets, np.int64)[texts.offset :][: len(texts) + 1]
    return Spans(padded(text.to_pybytes()), ends[:-1].copy(), ends[1:].copy())


def _is_capitalised(words: Texts) -> Any:
    return pc.utf8_is_upper(pc.utf8_slice_codeunits(words, 0, 1))


def _spellings(words: Texts) -> list[Texts]:
    """Coarsest first: each word's shape, its shape and suffixes, and the word in lower case."""
    lower = pc.utf8_lower(words)
    marks = (
        _is_capitalised(words),
        pc.match_substring_regex(words, "[0-9]"),
        pc.match_substring_regex(words, ".-."),
        pc.not_equal(words, pc.utf8_upper(words)),
    )
    shape = to_texts(pa.array(np.packbits(list(map(to_numpy, marks)), axis=0)[0]))
    suffixes = (pc.utf8_slice_codeunits(lower, -length) for length in _SUFFIXES)
    return [shape, *(joined(shape, it, "/") for it in suffixes), lower]
