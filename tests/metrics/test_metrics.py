"""Every metric against scikit-learn's, or a plain reference, and as a sum over parts."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference

from enuf.api.options import METRIC_NAMES
from enuf.metrics.metric import Outcome
from enuf.metrics.registry import METRICS, metric_names

RANDOM = np.random.default_rng(0)
ROWS = 600


def classes(count, positive=None):
    truth = RANDOM.integers(count, size=ROWS)
    p = np.exp(RANDOM.normal(size=(ROWS, count)) + 1.5 * np.eye(count)[truth])
    p /= p.sum(axis=1, keepdims=True)
    return Outcome(truth, p.argmax(axis=1), tuple("abcde"[:count]), p, positive)


def sets():
    truth = RANDOM.random((ROWS, 4)) < 0.3
    p = (0.3 * truth + 0.7 * RANDOM.random(truth.shape)).clip(0.01, 0.99)
    return Outcome(truth, p > 0.5, tuple("abcd"), p)


TWO, FIVE, SETS = classes(2, 1), classes(5), sets()
Y = 1e9 + RANDOM.normal(size=ROWS)
NUMBERS = Outcome(Y, Y + RANDOM.normal(size=ROWS) / 2, centre=Y[0])
CASES = [
    ("accuracy", FIVE, reference.accuracy_score(*FIVE[:2])),
    ("error", SETS, reference.zero_one_loss(*SETS[:2])),
    ("f1", TWO, reference.f1_score(*TWO[:2])),
    ("f1", SETS, reference.f1_score(*SETS[:2], average="micro")),
    ("macro_f1", FIVE, reference.f1_score(*FIVE[:2], average="macro")),
    ("macro_f1", SETS, reference.f1_score(*SETS[:2], average="macro")),
    ("precision", TWO, reference.precision_score(*TWO[:2])),
    ("precision", FIVE, reference.precision_score(*FIVE[:2], average="macro")),
    ("recall", FIVE._replace(positive=3), reference.recall_score(*FIVE[:2], average=None)[3]),
    ("auc", TWO, reference.roc_auc_score(TWO.truth, TWO.probabilities[:, 1])),
    ("auc", FIVE, reference.roc_auc_score(FIVE.truth, FIVE.probabilities, multi_class="ovr")),
    ("average_precision", SETS, reference.average_precision_score(SETS.truth, SETS.probabilities)),
    ("log_loss", FIVE, reference.log_loss(FIVE.truth, FIVE.probabilities)),
    ("rmse", NUMBERS, reference.root_mean_squared_error(*NUMBERS[:2])),
    ("mae", NUMBERS, reference.mean_absolute_error(*NUMBERS[:2])),
    ("r2", NUMBERS, reference.r2_score(*NUMBERS[:2])),
]


@pytest.mark.parametrize(("name", "outcome", "expected"), CASES)
def test_a_metric_agrees_with_scikit_learn_when_summed_over_parts(name, outcome, expected):
    metric = METRICS[name]
    parts = [metric.statistics(outcome.part(it)) for it in (slice(0, 7), slice(7, None))]
    tolerance = 1e-3 if name in ("auc", "average_precision") else 1e-9  # those are of histograms
    assert metric.score(sum(parts)) == pytest.approx(expected, abs=tolerance)


TAGS = ("O", "B-X", "I-X", "B-Y", "I-Y")


def entities(sentences):
    found = set()
    for number, tags in enumerate(sentences):
        start = None
        for place, tag in enumerate([*tags, "O"]):
            if start is not None and tag != f"I-{tags[start][2:]}":
                found.add((number, start, place, tags[start][2:]))
                start = None
            if start is None and tag != "O":
                start = place
    return found


@given(st.lists(st.lists(st.tuples(*[st.sampled_from(TAGS)] * 2), min_size=1), min_size=1))
def test_entity_f1_counts_whole_entities(sentences):
    truth, said = (entities([[pair[i] for pair in it] for it in sentences]) for i in (0, 1))
    ids = np.array([[TAGS.index(tag) for tag in pair] for each in sentences for pair in each])
    opens = np.concatenate([np.arange(len(each)) == 0 for each in sentences])
    expected = 2 * len(truth & said) / max(len(truth) + len(said), 1)
    assert METRICS["entity_f1"].of(Outcome(*ids.T, TAGS, opens=opens)) == pytest.approx(expected)


def test_the_help_lists_every_metric_and_names_are_read_as_typed():
    assert METRIC_NAMES.split(", ") == list(METRICS)
    assert metric_names(["Macro-F1, AUC", "auc"]) == ["macro_f1", "auc"]
