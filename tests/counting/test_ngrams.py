from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from enuf.base.work import working
from enuf.counting.counts import Level
from enuf.counting.lookup import find_entries
from enuf.counting.ngrams.count import NgramInstances, count_ngrams
from enuf.counting.spectrum import spectrum
from enuf.data.inputs import Reading
from enuf.data.text.corpus import read_corpus
from enuf.data.text.tokenizer import Tokenizer
from tests import reference


def spell(levels, vocabulary):
    """The n-gram of each entry, level by level."""
    grams = [[()]]
    for level in levels:
        bins = np.repeat(np.arange(level.bins), np.diff(level.start))
        grams.append(
            [(*grams[-1][b], vocabulary[int(v)]) for b, v in zip(bins, level.value, strict=True)]
        )
    return grams[1:]


@given(reference.sentences, st.integers(1, 7))
def test_counts_and_links_equal_the_reference(sentences, order):
    corpus = read_corpus([sentences], Reading())
    levels = NgramInstances(corpus, order).count().levels
    grams = spell(levels, corpus.vocabulary)
    found = Counter()
    for depth, level in enumerate(levels):
        found.update(dict(zip(grams[depth], level.count.tolist(), strict=True)))
        if depth:
            assert [grams[depth - 1][e] for e in level.coarser] == [g[1:] for g in grams[depth]]
    assert +found == reference.ngram_counts(sentences, order)


@given(reference.sentences, reference.sentences)
def test_instances_are_located_in_other_counts(training, test):
    instances = NgramInstances(read_corpus([training + test], Reading()), 3)
    counts = instances.take(np.arange(len(training))).count()
    held_out = instances.take(len(training) + np.arange(len(test)))
    entries = held_out.locate(counts).entries[2]
    seen = reference.ngram_counts(training, 3)
    padded = [["", "<s>", *sentence, "</s>"] for sentence in test]
    wanted = [seen[tuple(s[i - 2 : i + 1])] for s in padded for i in range(2, len(s))]
    assert np.append(counts.levels[2].count, 0)[entries].tolist() == wanted
    assert held_out.sizes.tolist() == [len(sentence) + 1 for sentence in test]


def test_threads_change_nothing():
    corpus = read_corpus([reference.zipf_lines(0, lines=30_000)], Reading())
    results = []
    for threads in (1, 3):
        with working(threads):
            results.append(count_ngrams(corpus.tokens, len(corpus.vocabulary), 4))
    for one, many in zip(*results, strict=True):
        for name in ("start", "value", "count", "coarser"):
            np.testing.assert_array_equal(getattr(one, name), getattr(many, name))


@pytest.mark.parametrize("skew", [1, 4, 0.2])
@pytest.mark.parametrize("ids", [3, 40, 5000, 2**31 - 1])
def test_look_up_equals_a_dict_however_values_are_spread(ids, skew):
    rng = np.random.default_rng(ids)
    sizes = [0, *rng.integers(0, 40, 30), 3000, 17, 1, 0]
    rows = [np.unique((rng.random(size) ** skew * ids).astype(np.uint32)) for size in sizes]
    value, owner = np.concatenate(rows), np.repeat(np.arange(len(rows)), list(map(len, rows)))
    level = Level(np.cumsum([0, *map(len, rows)]).astype(np.uint32), value, np.ones(len(value)))
    bins = np.concatenate([owner, owner, rng.integers(-1, len(rows), 3000)])
    values = np.concatenate([value, (value + 1) % ids, rng.choice(value, 3000)])
    plain = {pair: entry for entry, pair in enumerate(zip(owner, value, strict=True))}
    wanted = [plain.get(pair, -1) for pair in zip(bins, values, strict=True)]
    assert find_entries(level, bins, values, ids).tolist() == wanted


def test_austen_as_one_stream(shared):
    corpus = read_corpus([shared / "austen/austen.txt"], Reading(Tokenizer(sentences="none")))
    _, bigrams, trigrams = NgramInstances(corpus, 3).count().levels
    assert (len(corpus.tokens) - 2, len(corpus.vocabulary) - 3) == (617_091, 14_585)
    # The two marks around the stream add two n-grams, each seen once.
    assert bigrams.entries == pytest.approx(199_253, abs=2)
    assert spectrum(bigrams.count, 5)[1:] == pytest.approx(
        [138_740, 25_415, 10_531, 5_997, 3_565], abs=2
    )
    assert spectrum(trigrams.count, 3)[1:] == pytest.approx([404_213, 32_514, 10_056], abs=2)
