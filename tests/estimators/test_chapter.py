import math

import pytest

from examples.chapter6 import main


def test_the_example_finds_the_chapters_figures(shared):
    (words, bigrams, trigrams), table, scores = main(shared / "austen")
    assert (words.instances, words.observed) == (617_091 + 1, 14_585 + 1)  # with </s>
    assert bigrams.observed == pytest.approx(199_253, abs=3)
    expected = [138_740, 25_415, 10_531, 5_997, 3_565], [404_213, 32_514, 10_056]
    for counted, n in zip((bigrams, trigrams), expected, strict=True):
        assert [counted.frequencies[r + 1] for r in range(len(n))] == pytest.approx(n, abs=3)
    assert table.truth[2:] == pytest.approx([r - 0.75 for r in range(2, 10)], rel=0.1)
    bits = {order: math.log2(score.perplexity_known) for order, score in scores.items()}
    assert 7.5 < bits[3] < min(bits[2], bits[4]) < 8.1  # four words are too many for this corpus
