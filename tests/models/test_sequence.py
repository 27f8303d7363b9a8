from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from enuf.counting.counts import Counts
from enuf.counting.keyed import Keyed
from enuf.counting.ngrams.count import count_ngrams, locate_ngrams
from enuf.data.text.vocabulary import BEGIN, END
from enuf.estimators.dirichlet import Dirichlet
from enuf.estimators.evaluate import probabilities
from enuf.estimators.kneser_ney import KneserNey
from enuf.models.decisions import Evidence
from enuf.models.sequence import Candidates, Transitions

STATES = 3


def marked(sequences):
    return np.concatenate([[BEGIN, *np.add(each, 3), END] for each in sequences]).astype(np.uint32)


def every_state(weights):
    rows = len(weights)
    states = np.tile(np.arange(STATES, dtype=np.int32), rows)
    return Candidates(np.arange(rows + 1) * STATES, states, weights.ravel())


@given(st.integers(0, 10**6), st.integers(1, 5))
def test_with_no_beam_it_finds_the_likeliest_of_all_sequences(seed, length):
    random = np.random.default_rng(seed)
    training, weights = random.integers(0, STATES, (6, 4)), random.random((length, STATES))
    model = Transitions.of(training.ravel(), STATES, np.arange(7) * 4, KneserNey())
    found = model.decode(every_state(weights), np.arange(length), np.array([0, length]), 0.0)

    counts = Counts(count_ngrams(marked(training), STATES + 3, 3), STATES + 2)
    paths = list(product(range(STATES), repeat=length))
    steps = probabilities(counts, KneserNey(), locate_ngrams(counts, marked(paths)))
    scores = steps.reshape(len(paths), -1).prod(1) * weights[np.arange(length), paths].prod(1)
    assert scores[paths.index(tuple(found))] == pytest.approx(scores.max(), rel=1e-4)


def test_long_sequences_neither_underflow_nor_run_out_of_room():
    cycle = np.arange(60_000) % STATES
    model = Transitions.of(cycle[:30], STATES, np.array([0, 30]), KneserNey())
    unhelpful = every_state(np.full((1, STATES), 1e-3))
    found = model.decode(unhelpful, 0 * cycle, np.array([0, 3, 45_000, 60_000]), 1e-3)
    assert (found == cycle).all()


def test_candidates_have_the_chains_probabilities():
    chain = Keyed.of([np.array([5, 5, 5, 8])], np.array([0, 0, 1, 2]), STATES)
    shares = [Dirichlet((1e-9, 1)).shares(chain.counts, depth) for depth in range(2)]
    evidence = Evidence.of(chain.counts, shares)
    found = Candidates.of(evidence, np.array([[0, 1], [0, -1]]), STATES, least=0.2)
    assert found.start.tolist() == [0, 2, 5]
    assert found.state.tolist() == [0, 1, 0, 1, 2]
    assert found.weight == pytest.approx([2.5 / 4, 1.25 / 4, 0.5, 0.25, 0.25])
