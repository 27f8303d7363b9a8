import numpy as np
import pytest

import enuf
from enuf import DataError, UsageError, compare
from enuf.counting.ngrams.count import NgramInstances
from enuf.data.inputs import Reading
from enuf.data.text.corpus import read_corpus
from enuf.estimators.registry import find_estimator
from enuf.forecasting.comparing.orders import compare_orders


def rows(size=6000, bins=200, seed=0):
    """`fine` has a floor of 10%, and `coarse` one of 30%."""
    random = np.random.default_rng(seed)
    fine = random.integers(bins, size=size)
    label = (fine % 2) ^ (fine % 8 < 2) ^ (random.random(size) < 0.1)
    return {"fine": fine, "coarse": fine % 2, "y": label}


def forecast(data, target=None, **options):
    return enuf.forecast(data, target=target, **{"label": "y"} | options)


def test_the_facts_the_floor_and_the_split_of_a_known_task():
    found = forecast(rows(), bins=["fine", "coarse"])
    facts = {name: found.facts[name] for name in ("m", "bins", "slots", "m:L")}
    assert facts == {"m": 6000, "bins": 200, "slots": 200, "m:L": 30}
    assert 0.08 < found.floor.low < 0.1 < found.floor.high < 0.12
    now = found.metrics["error"].now
    assert now == pytest.approx(0.1, abs=0.01)
    assert found.facts["removable_error"] + found.facts["irreducible_error"] == pytest.approx(now)
    assert found.sources[1].share > 0.9


def test_empty_bins_are_those_of_the_finest_level():
    found = forecast(rows(3000, 3000), bins=["fine", "coarse"])
    assert found.metrics["empty_bins"].now == pytest.approx(np.exp(-1), abs=0.04)
    assert found.facts["removable_error"] > 0.2 * found.metrics["error"].now


@pytest.mark.parametrize(
    ("size", "bins", "target", "verdict"),
    [
        (6000, "coarse", "error=20%", "unreachable"),
        (6000, "fine", "accuracy=0.8", "reached"),
        (300, "fine", "error=0.1%", "unreachable"),
        (150, "fine", "error=6%", "unknown"),
    ],
)
def test_verdicts_respect_the_floor(size, bins, target, verdict):
    assert forecast(rows(size), target, bins=bins).target.verdict == verdict


def test_an_outside_floor_is_used_unless_the_bins_rule_it_out():
    found = forecast(rows(600), "error=11%", bins="fine", floor="12%")
    assert (found.floor.low, found.floor.high, found.target.verdict) == (0.12, 0.12, "unreachable")
    found = forecast(rows(), bins="coarse", floor=0.1)
    assert found.floor.low > 0.25 and "lower than these bins allow" in found.warnings[-1]


def test_rows_with_a_missing_indicator_keep_the_coarser_floor():
    data = rows()
    data["fine"] = np.where(np.arange(6000) % 2, data["fine"], np.nan)
    found = forecast(data, bins=["fine", "coarse"])
    assert 0.17 < found.floor.low < 0.2 < found.floor.high < 0.23
    assert found.metrics["empty_bins"].now < 0.01


def test_noise_raises_the_error_and_the_need_but_not_the_floor():
    clean, noisy = (forecast(rows(2000), bins="fine", noise=noise) for noise in (None, 0.25))
    assert noisy.floor == clean.floor
    assert noisy.metrics["error_without_noise"].curve == clean.metrics["error"].curve
    assert noisy.metrics["error"].now == pytest.approx(0.19, abs=0.04)
    assert noisy.facts["noise_data_factor"] > 1.5
    with pytest.raises(UsageError, match=r"below 0\.5"):
        forecast(rows(), bins="fine", noise=0.5)


def test_a_file_sorted_by_label_gives_the_answer_of_a_shuffled_one():
    data = rows(2000)
    in_order = {name: column[np.argsort(data["y"])] for name, column in data.items()}
    shuffled, ordered = (forecast(it, bins="fine").metrics["error"] for it in (data, in_order))
    assert shuffled.forecast[0].low <= ordered.forecast[0].value <= shuffled.forecast[0].high


def test_groups_are_held_out_whole():
    author = np.repeat(np.arange(100), 15 + np.arange(100) % 11)
    slips = np.random.default_rng(0).random(len(author)) < 0.08
    data = {"author": author, "name": author, "y": author % 2 ^ slips}
    assert forecast(data, bins="name").metrics["error"].now < 0.1
    found = forecast(data, bins="name", group="author")
    assert found.documents == 100 and found.metrics["error"].now > 0.4


def test_error_is_measured_on_the_models_own_earlier_labels():
    sentence = np.repeat(np.arange(200), 10)
    labels = np.random.default_rng(0).integers(2, size=200)[sentence]
    found = forecast({"s": sentence, "y": labels}, bins="y[-1]", group="s")
    assert found.metrics["error"].now > 0.4  # the true neighbours would give 5%


@pytest.mark.parametrize("size", [1, 2, 7, 50])
@pytest.mark.parametrize("bins", ["fine", "y[-1]", "fine+coarse[-2..2]", "none"])
def test_too_little_data_gets_no_forecast(size, bins):
    found = forecast(rows(size) | {"none": [None] * size}, bins=bins)
    assert found.plan is None and 0 <= found.floor.low <= found.floor.high <= 1


def test_the_crossover_is_forecast_from_little_data_and_seen_in_more():
    chains = ["coarse", "fine"]
    large = compare(rows(8000, 2000), label="y", chains=chains)
    small = compare(rows(800, 2000), label="y", chains=chains)
    assert (small.best, large.best) == ("coarse", "fine")
    (ahead,), (seen,) = small.crossovers, large.crossovers
    assert (ahead.winner, ahead.measured, seen.winner, seen.measured) == (
        "fine",
        False,
        "fine",
        True,
    )
    assert 1000 < seen.instances < 2000  # 0.5 w + 0.17 (1 - w) = 0.3 where w = exp(-m / 2000)
    assert ahead.low < seen.instances < (ahead.high or np.inf)


def test_bins_that_add_nothing_never_overtake():
    advice = compare(rows(2000, 1000), label="y", chains=["fine", "fine > coarse"])
    assert advice.best == "fine > coarse" and all(each.measured for each in advice.crossovers)
    with pytest.raises(DataError, match="too little data"):
        compare(rows(10), label="y", chains=["fine", "coarse"])


def test_orders_are_compared_by_cross_entropy():
    pairs = np.random.default_rng(0).integers(5, size=(600, 2))
    text = NgramInstances(read_corpus([[f"{a} {b} {a + b}" for a, b in pairs]], Reading()), 3)
    advice = compare_orders(text, [1, 3], find_estimator("kneser-ney"))
    assert (advice.best, advice.metric) == ("order 3", "cross_entropy")


def test_coarser_levels_go_on_learning_while_the_finest_is_nearly_empty():
    def table(size):
        random = np.random.default_rng(size)
        word = np.exp(random.uniform(0, 10, size)).astype(int)
        label = np.random.default_rng(0).integers(5, size=30_000)[word]
        return {"word": word, "other": random.integers(10**5, size=size), "y": label}

    bins = ["word,other", "word"]
    pilot = forecast(table(5_000), bins=bins).metrics["error"]
    truth = forecast(table(50_000), bins=bins).metrics["error"].now
    assert pilot.now - pilot.forecast[1].value == pytest.approx(pilot.now - truth, rel=0.3)
