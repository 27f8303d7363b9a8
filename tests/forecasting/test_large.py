"""A forecast in parts measures the same curve as one in memory."""

import numpy as np
import pytest

from enuf import DataError, UsageError, forecast
from enuf.data.inputs import Reading
from enuf.estimators.registry import find_estimator
from enuf.forecasting.measuring.designs import Effort
from enuf.forecasting.study import Task, run_study
from enuf.forecasting.tasks import text_in_parts as large
from enuf.forecasting.tasks.text import TextTask
from enuf.models.ngram.training import Recipe
from enuf.scale import job, spilling, spool
from enuf.scale.job import Job, Resources


def documents(count, lines):
    random = np.random.default_rng(0)
    words = random.zipf(1.3, (count, lines, 12)) % 500
    return ["\n".join(" ".join(f"w{w}" for w in line) for line in each) for each in words]


@pytest.fixture
def in_parts(monkeypatch):
    monkeypatch.setattr(job.Job, "fits", lambda *_: False)
    monkeypatch.setattr(spilling, "task_room", lambda *_: 150_000)
    monkeypatch.setattr(spool, "_PART_TOKENS", 1000)
    monkeypatch.setattr(Task, "effort", Effort(training=1, testing=3000))


@pytest.mark.parametrize(
    ("text", "estimator"),
    [
        (documents(8, 50) + documents(2, 50), "kneser-ney"),
        (documents(1, 400), "katz"),
    ],
    ids=["with copies", "one document"],
)
def test_the_curves_are_those_of_a_study_in_memory(in_parts, text, estimator):
    recipe, chosen = Recipe(Reading(), 3, vocab_size=10_000), find_estimator(estimator)
    study = large.study_within(Job([text], recipe, Resources()), chosen, seed=1)
    expected = run_study(TextTask(recipe.read([text]), chosen, 1), 1)
    assert (study.instances, study.documents) == (expected.instances, expected.documents)
    assert study.evidence.pilot == expected.evidence.pilot
    for name, curve in expected.evidence.curves.items():
        np.testing.assert_allclose(study.evidence.curves[name].instances, curve.instances)
        np.testing.assert_allclose(study.evidence.curves[name].values, curve.values, 1e-5)
    for name, projection in expected.projections.items():
        np.testing.assert_allclose(study.projections[name].now, projection.now, 0.03)
    assert "studied in parts" in study.assumptions[-1]


def test_copies_are_found_in_a_sample_of_the_sentences(in_parts, monkeypatch):
    monkeypatch.setattr(large, "_REPEATS_BYTES", 600)
    text = documents(6, 50) + documents(2, 50)
    result = forecast(text, order=1, memory="1M")
    assert "one sentence of every 4" in result.assumptions[-1]
    assert any(warning.startswith("1,300 tokens are in dupl") for warning in result.warnings)


def test_the_next_word_needs_memory():
    with pytest.raises(UsageError, match="only in memory"):
        forecast(documents(8, 200), top=3, memory="1M")


def test_drift_is_found_as_in_memory(in_parts):
    early = documents(6, 40)
    text = early + [
        each.replace("w1 ", "x ").replace("w2 ", "y ") for each in documents(12, 40)[6:]
    ]
    recipe, chosen = Recipe(Reading(), 2), find_estimator("kneser-ney")
    found = large.study_within(Job([text], recipe, Resources()), chosen).evidence.pilot
    expected = run_study(TextTask(recipe.read([text]), chosen)).evidence.pilot
    assert found.drift == pytest.approx(expected.drift, abs=0.2)
    assert found.drift > 0.5


def test_one_long_sentence_is_refused_and_not_called_too_little(in_parts):
    with pytest.raises(DataError, match="a sentence of 2,002 tokens"):
        forecast(["a b " * 1000])
