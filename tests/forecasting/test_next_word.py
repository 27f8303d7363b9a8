import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import enuf
from enuf.data.text.vocabulary import BEGIN, UNKNOWN
from enuf.models.trie.rank import misses

lines = st.lists(st.text("abcde", min_size=1, max_size=8).map(" ".join), min_size=1, max_size=12)


def plain_misses(model, tokens, top):
    """Score every word after each history."""
    for place, word in enumerate(tokens):
        if word == BEGIN:
            continue
        words = range(len(model.vocabulary))
        scores = np.array([model.score_ids(np.append(tokens[:place], w))[0][-1] for w in words])
        gaps = np.delete(scores, [UNKNOWN, BEGIN]) - scores[word]
        above, level = np.sum(gaps > 1e-5), np.sum(abs(gaps) <= 1e-5)
        # Rounding decides a near tie, so give the least and the most that the miss can be.
        yield (1, 1) if word == UNKNOWN else (above >= top, above + level > top)


@given(lines, lines, st.integers(1, 4), st.integers(1, 4), st.sampled_from([(), (0, 1)]))
def test_misses_match_scoring_every_word(training, test, order, top, prune):
    model = enuf.train(training, order=order, prune=prune[:order])
    tokens = np.concatenate([model.ids(line) for line in test[:3]])
    for found, k in zip(misses(model.trie, tokens, top), (1, top), strict=True):
        least, most = np.array(list(plain_misses(model, tokens, k))).T
        assert (least <= found).all() and (found <= most).all()


def test_tied_words_share_the_miss():
    model = enuf.train(["a b", "a c"], order=2)
    first, few = misses(model.trie, model.ids("a b"), 2)
    assert (first.tolist(), few.tolist()) == ([0, 0.5, 0], [0, 0, 0])


def test_the_floor_holds_that_of_a_known_source():
    random = np.random.default_rng(0)
    text = [f"a {word}" for word in random.choice([*"bcd"], 6000, p=[0.6, 0.3, 0.1])]
    found = enuf.score(enuf.train(text[:3000], order=3), text[3000:], top=2)
    assert (found.error, found.top_k_error) == pytest.approx((0.4 / 3, 0.1 / 3), abs=0.01)
    assert found.error - 0.02 < found.floor.low < 0.4 / 3 < found.floor.high < found.error + 0.02
