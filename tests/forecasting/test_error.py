import numpy as np
import pytest

import enuf


def table(bins, seed=0):
    """Each bin has a label of its own, which one row in ten does not follow."""
    flipped = np.random.default_rng(seed).random(len(bins)) < 0.1
    return {"bin": bins, "label": (bins % 2 == 1) ^ flipped}


def error_of(columns, **options):
    return enuf.forecast(columns, label="label", bins="bin", **options)


def test_a_flat_set_of_bins_fills_up():
    result = error_of(table(np.random.default_rng(1).integers(20_000, size=4000)))
    empty, error = (result.metrics[name].forecast for name in ("empty_bins", "error"))
    assert [it.value for it in empty] == pytest.approx(np.exp([-0.4, -2, -20]), abs=0.03)
    assert error[-1].value == pytest.approx(0.1, abs=0.05)


def test_doubt_about_empty_bins_is_doubt_about_error():
    result = error_of(table(np.random.default_rng(1).integers(300_000, size=5000)))
    empty, error = (result.metrics[name].forecast[-1] for name in ("empty_bins", "error"))
    assert error.high - error.low > 0.15 * (empty.high - empty.low)


def test_rows_sorted_by_label_give_the_same_answer():
    columns = table(np.random.default_rng(1).zipf(1.2, 5000) % 10**6)
    order = np.argsort(columns["label"])
    results = error_of(columns), error_of({name: it[order] for name, it in columns.items()})
    mixed, ordered = (result.metrics["error"].forecast[1] for result in results)
    assert (ordered.low, ordered.high) == pytest.approx((mixed.low, mixed.high), abs=0.015)


def test_drift_takes_away_the_gain_and_no_more():
    bins = np.random.default_rng(1).zipf(1.3, 6000) % 1000 + 1000 * (np.arange(6000) // 500)
    result = error_of(table(bins) | {"day": np.arange(6000) // 50}, group="day")
    error = result.metrics["error"]
    assert any("drifts" in warning for warning in result.warnings)
    assert all(error.now < ahead.high <= error.band[0].high for ahead in error.forecast)


def test_the_size_for_a_target_hardly_depends_on_the_seed():
    columns = table(np.random.default_rng(1).zipf(1.4, 4000) % 10**6)
    target = {"error": error_of(columns).metrics["error"].forecast[1].value}
    sizes = [error_of(columns, target=target, seed=seed).target.instances for seed in range(1, 6)]
    assert max(sizes) < 1.5 * min(sizes)
