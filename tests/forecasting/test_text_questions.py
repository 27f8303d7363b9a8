"""A test text of one's own, sources, and other units."""

import numpy as np
import pytest

import enuf


def texts(count, seed, prefix="w"):
    words = (2000 ** np.random.default_rng(seed).random((count, 8, 12)) ** 1.5).astype(int)
    return ["\n".join(" ".join(f"{prefix}{it}" for it in line) for line in each) for each in words]


def test_the_score_on_a_test_text_is_that_of_the_trained_model():
    training, test = texts(200, 0), texts(15, 1) + texts(200, 0)[:5]
    found = enuf.forecast(training, test=test, order=2)
    measured = enuf.train(training, order=2, vocab_size=10**6).score(test).cross_entropy
    assert found.metrics["cross_entropy"].now == pytest.approx(measured, abs=1e-3)
    assert found.facts["test_overlap"] == pytest.approx(0.25)


@pytest.mark.parametrize("test", [None, texts(20, 9, "b")])
def test_the_budget_goes_to_the_source_that_helps_most(test):
    found = enuf.forecast(
        texts(300, 0, "a"), texts(30, 1, "b"), test=test, by="source", budget="3k", order=2
    )
    assert [it.name for it in found.slices] == ["input 2", "input 1"]
    assert found.slices[0].buy > 1500 and sum(it.buy for it in found.slices) == 3000
    assert test or found.slices[0].score > found.slices[1].score


def test_sizes_and_prices_come_in_the_users_unit():
    tokens, documents, sentences = (
        enuf.forecast(texts(100, 0), order=2, target="coverage=97%", unit=unit, cost=f"{cost} EUR")
        for unit, cost in [(None, 1), ("documents", 104), ("sentences", 13)]
    )
    assert (documents.instances, sentences.instances, sentences.noun) == (100, 800, "sentences")
    assert tokens.target.plotted_at == pytest.approx(0.03)
    assert documents.plan.price == pytest.approx(tokens.plan.price, rel=0.02)
    assert " EUR" in " ".join(sentences.verdict)
    with pytest.raises(enuf.UsageError, match="unit must be tokens or documents or sentences"):
        enuf.forecast(texts(100, 0), unit="rows")
