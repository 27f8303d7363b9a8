from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import enuf
from enuf.api.text import recipe_of
from enuf.data.leaks.passages import find_repeats


def zipf_documents(count, seed=0, words=200, types=20_000, exponent=1.05, shift=0):
    weights = np.arange(1.0, types + 1) ** -exponent
    drawn = np.random.default_rng(seed).choice(
        types, (count, words // 20, 20), p=weights / weights.sum()
    )
    drawn += (drawn > 50) * shift * np.arange(count)[:, None, None]
    return ["\n".join(" ".join(map(str, line)) for line in text) for text in drawn.tolist()]


@pytest.fixture(scope="module")
def pilot():
    return zipf_documents(60)


@pytest.fixture(scope="module")
def result(pilot):
    return enuf.forecast(pilot)


def width(forecast, metric="cross_entropy"):
    ahead = forecast.metrics[metric].forecast[1]
    return ahead.high - ahead.low


def test_now_and_ten_times_agree_with_trained_models(pilot, result):
    test = zipf_documents(100, seed=1)
    for texts, place in ((pilot, None), (pilot + zipf_documents(540, seed=2), 1)):
        score = enuf.train(texts, vocab_size=1_000_000).score(test)
        truths = {
            "cross_entropy": np.log2(score.perplexity),
            "unseen_words": score.oov / score.tokens,
            "word_types": len(set(" ".join(texts).split())),
        }
        for name, truth in truths.items():
            metric = result.metrics[name]
            if place is None:
                assert metric.now == pytest.approx(truth, rel=0.06 * (name != "word_types"))
            else:
                ahead = metric.forecast[place]
                assert abs(ahead.value - truth) < abs(metric.now - truth) / 2


def test_the_answer_does_not_depend_on_threads(pilot, result):
    assert enuf.forecast(pilot, threads=1) == result


def test_the_sources_add_up(result):
    assert sum(source.share for source in result.sources) == pytest.approx(1)
    assert sum(source.instances for source in result.sources) == pytest.approx(1)
    assert list(result.spectrum) == ["words", "3-grams"]


def test_duplicate_documents_do_not_flatter(pilot, result):
    doubled = enuf.forecast(pilot + pilot)
    assert doubled.instances == 2 * result.instances
    assert doubled.metrics["cross_entropy"].now == result.metrics["cross_entropy"].now
    assert any("duplicates" in warning for warning in doubled.warnings)


def test_a_file_that_repeats_itself_does_not_flatter(pilot, result):
    doubled = enuf.forecast(["\n".join(pilot + pilot)]).metrics["cross_entropy"]
    assert doubled.now == pytest.approx(result.metrics["cross_entropy"].now, abs=0.1)


def test_repeated_sentences_widen_the_interval(pilot, result):
    lines = "\n".join(pilot).splitlines()
    random = np.random.default_rng(0)
    echoing = ["\n".join([text, *random.choice(lines, 3)]) for text in pilot]
    repeated = enuf.forecast(echoing)
    assert any("repeat" in warning for warning in repeated.warnings)
    assert width(repeated) > 1.3 * width(result)


def test_short_sentences_may_recur():
    copies, repeats = find_repeats(recipe_of({}).read([["yes please", "no thanks"] * 50]).corpus)
    assert (copies.any(), repeats) == (False, 0)


def test_drift_widens_the_bad_side():
    drifting = zipf_documents(60, shift=40)
    shuffled = np.random.default_rng(0).permutation(drifting).tolist()
    results = enuf.forecast(drifting), enuf.forecast(shuffled)
    assert [any("drifts" in it for it in each.warnings) for each in results] == [True, False]
    ordered, mixed = (each.metrics["unseen_words"].forecast[1] for each in results)
    assert ordered.value == pytest.approx(mixed.value)
    assert ordered.high > mixed.high + 0.01


def test_few_documents_widen_the_interval(pilot, result):
    few = enuf.forecast(["\n".join(pilot[first::6]) for first in range(6)])
    assert width(few) > width(result)


def test_a_flat_vocabulary_runs_out():
    flat = enuf.forecast(zipf_documents(200, words=20, exponent=0), order=1, at=[10, 100])
    for place, factor in enumerate([10, 100]):
        unseen = np.exp(-4000 * factor / 20_000)
        assert flat.metrics["unseen_words"].forecast[place].value == pytest.approx(unseen, abs=0.03)
    assert flat.metrics["word_types"].forecast[1].value == pytest.approx(20_000, rel=0.15)


def test_an_estimator_with_zeros_still_forecasts_the_rest(pilot):
    found = enuf.forecast(pilot, estimator="mle")
    assert list(found.metrics) == ["unseen_words", "unseen_ngrams", "word_types"]
    assert any("infinite" in warning for warning in found.warnings)


@pytest.mark.parametrize("estimator", ["laplace", "interpolation"])
def test_other_estimators_are_forecast(estimator, pilot):
    bits = enuf.forecast(pilot, estimator=estimator, order=2).metrics["cross_entropy"]
    model = enuf.train(zipf_documents(120, 3), estimator=estimator, order=2, vocab_size=10**6)
    truth = np.log2(model.score(pilot).perplexity)
    assert abs(bits.forecast[0].value - truth) < abs(bits.now - truth) / 2


@pytest.mark.parametrize("text", ["a", "a b c c d d d d d", "a b\na c", "a\n" * 20])
def test_too_little_data_is_an_answer(text):
    found = enuf.forecast([text], target="perplexity=1.01")
    assert found.verdict[0].startswith("Too little data")
    assert found.target.verdict == "unknown"
    assert all(metric.forecast == () for metric in found.metrics.values())
    assert found == enuf.forecast([text], target="perplexity=1.01")


def test_with_no_new_words_the_target_is_already_reached():
    found = enuf.forecast(["a b c"] * 100, target="unseen_words=1%")
    assert found.verdict[0].startswith("Already reached")
    assert found.metrics["word_types"].forecast[-1].value == pytest.approx(3, abs=0.5)


@settings(max_examples=15)
@given(
    st.lists(
        st.tuples(st.text("abc \n", min_size=1).filter(str.strip), st.integers(1, 60)), min_size=1
    ),
    st.integers(1, 4),
)
def test_forecasts_stay_in_range(pieces, order):
    found = enuf.forecast([f"{text} " * times for text, times in pieces], order=order)
    for metric in found.metrics.values():
        for ahead in metric.band:
            most = 1 if metric.unit == "rate" else np.inf
            assert 0 <= ahead.low <= ahead.value <= ahead.high <= most
            assert ahead.value >= metric.now if metric.rising else ahead.value <= metric.now
    assert str(replace(found, verdict=()))
