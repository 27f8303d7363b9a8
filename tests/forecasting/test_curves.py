from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from enuf.base.arrays import offsets_of
from enuf.base.work import working
from enuf.data.documents import Documents
from enuf.data.folds import FOLDS, deal
from enuf.forecasting.measuring import curves
from enuf.forecasting.measuring.designs import Effort, rotation


def rows(sizes):
    return Documents(np.arange(sum(sizes)), offsets_of(np.array(sizes)))


def measure(folds, prepare, effort=None):
    effort = effort or Effort()
    return curves.curves_of(curves.measure(folds, rotation(folds, effort), prepare, effort.testing))


@given(st.lists(st.integers(0, 300), min_size=1, max_size=60).filter(any), st.integers(0, 9))
def test_every_instance_is_in_one_fold(sizes, seed):
    folds = deal(rows(sizes), seed)
    dealt = np.concatenate([folds.take([fold]).rows for fold in range(len(folds))])
    assert sorted(dealt) == list(range(sum(sizes)))


def test_few_documents_are_cut_into_contiguous_blocks():
    folds = deal(rows([2400, 2400]))
    assert (folds.was_cut, folds.documents, len(folds)) == (True, 2, FOLDS)
    assert all((np.diff(folds.take([fold]).rows) == 1).all() for fold in range(FOLDS))
    assert not deal(rows([100] * 6)).was_cut


def test_each_stratum_is_dealt_evenly():
    strata = np.repeat([0, 1], [48, 240])
    folds = deal(rows([1] * 288), strata=strata)
    assert all(np.bincount(strata[each]).tolist() == [2, 10] for each in folds.members)


@pytest.mark.parametrize("documents", [6, 7, 11, 12, 13, 23, 24, 100])
def test_each_document_is_tested_once_a_size_and_never_on_itself(documents):
    tested = Counter()

    def score(training, test):
        assert not set(training.rows // 10) & set(test.rows // 10)
        tested.update(test.rows.tolist())
        return {"row": test.rows}

    with working(threads=1):
        curve = measure(deal(rows([10] * documents)), lambda _: score, Effort(training=0))["row"]
    assert set(tested.values()) == {len(curve.values)}
    assert curve.values == pytest.approx((10 * documents - 1) / 2)
    assert np.count_nonzero(curve.instances >= documents) >= 5  # in the last tenfold


def test_a_large_curve_costs_a_few_trainings_and_tunes_once_a_size():
    trained, tested, tuned = [], [], []

    def score(training, test):
        trained.append(len(training.rows))
        tested.append(len(test.rows))
        return {"loss": 1.0}

    folds = deal(rows([1000] * 240))
    effort = Effort(training=0, testing=24_000)
    curve = measure(folds, lambda example: tuned.append(example) or score, effort)["loss"]
    assert sum(trained) <= 8 * folds.instances
    assert sum(tested) == 24_000 * len(curve.values)
    assert len(tuned) == len(curve.values)


def test_noise_is_the_standard_error_between_folds():
    losses = np.random.default_rng(0).random(FOLDS)
    found = measure(deal(rows([1] * FOLDS)), lambda _: lambda _, test: {"x": losses[test.rows]})
    assert found["x"].noise == pytest.approx(losses.std(ddof=1) / np.sqrt(FOLDS))


def test_across_tests_each_half_on_the_other():
    def score(training, test):
        return {"gap": abs(training.rows.mean() - test.rows.mean())}

    gap = measure(deal(rows([10] * 40)).halves(), lambda _: score)["gap"]
    assert gap.values == pytest.approx([200], 0.1)


def test_halves_are_taken_within_each_class():
    strata = np.repeat([0, 1], [200, 40])
    halves = deal(rows([1] * 240), strata=strata).halves().members
    assert [np.bincount(strata[half]).tolist() for half in halves] == [[99, 19], [101, 21]]
