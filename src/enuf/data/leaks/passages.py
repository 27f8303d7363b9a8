"""Text that occurs twice. Held-out data that was also trained on flatters every curve."""

import numpy as np

from enuf.base.arrays import Array, Ids, Integers, offsets_of
from enuf.base.kernel import kernel
from enuf.data.leaks.near_copies import find_copies
from enuf.data.text.corpus import Corpus
from enuf.data.text.vocabulary import MARKS

# In words. Shorter sentences and passages recur by chance.
_SENTENCE, _LEAST_PASSAGE, _PASSAGE = 10, 20, 60
_LETTERS_A_WORD = 5
_COPIED = 0.8


def find_repeats(corpus: Corpus) -> tuple[Array, float]:
    """Which documents are copies of earlier text, and the others' share of repeated sentences."""
    word = _LETTERS_A_WORD if corpus.tokenizer.tokenize == "chars" else 1
    hashes, lengths = _sentences(corpus)
    starts = offsets_of(lengths)
    firsts = np.searchsorted(starts, corpus.documents)
    owner = np.repeat(np.arange(len(firsts) - 1), np.diff(firsts))

    # A passage runs from each sentence until it is long enough, or its document ends.
    ends = np.minimum(np.searchsorted(starts, starts[:-1] + _PASSAGE * word), firsts[owner + 1])
    sums = np.append(np.uint64(0), np.cumsum(hashes))
    judged = starts[ends] - starts[:-1] >= _LEAST_PASSAGE * word
    copied = _seen_earlier(sums[ends] - sums[:-1], owner, judged)
    copies = np.bincount(owner, lengths * copied) > _COPIED * np.bincount(owner, lengths * judged)
    copies |= find_copies(corpus.tokens, corpus.documents, len(MARKS)) != np.arange(len(copies))

    kept = ~copies[owner]
    repeated = _seen_earlier(hashes, owner, kept & (lengths >= _SENTENCE * word))
    return copies, float(lengths[repeated].sum() / lengths[kept].sum())


def overlap(training: Corpus, test: Corpus) -> float:
    """The share of the test's tokens in sentences that training has, and that are not short."""
    word = _LETTERS_A_WORD if test.tokenizer.tokenize == "chars" else 1
    (known, _), (hashes, lengths) = map(_sentences, (training, test))
    return float(
        lengths[np.isin(hashes, known) & (lengths >= _SENTENCE * word)].sum() / lengths.sum()
    )


def _sentences(corpus: Corpus) -> tuple[Array, Integers]:
    """Each one's hash and length."""
    starts = np.append(corpus.sentence_starts, len(corpus.tokens))
    hashes = np.empty(len(starts) - 1, np.uint64)
    _hash_sentences(corpus.tokens, starts, hashes)
    return hashes, np.diff(starts)


def _seen_earlier(hashes: Array, owner: Integers, judged: Array) -> Array:
    """Which of the judged hashes also occur in an earlier document."""
    places = np.flatnonzero(judged)
    places = places[np.argsort(hashes[places])]
    first = np.flatnonzero(np.diff(hashes[places], prepend=np.uint64(0)))
    runs = np.diff(first, append=len(places))
    seen = np.zeros(len(hashes), bool)
    seen[places] = owner[places] > np.repeat(np.minimum.reduceat(owner[places], first), runs)
    return seen


@kernel
def _hash_sentences(tokens: Ids, starts: Integers, hashes: Array) -> None:
    """A 64-bit hash of the tokens of each sentence, in their order."""
    for sentence in range(len(hashes)):
        state = np.uint64(1)
        for token in tokens[starts[sentence] : starts[sentence + 1]]:
            state = (state + np.uint64(token)) * np.uint64(0x9E3779B97F4A7C15)
            state ^= state >> np.uint64(32)
        hashes[sentence] = state
