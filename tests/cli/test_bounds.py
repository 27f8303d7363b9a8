import json
import subprocess
import sys

import pytest
from pytest import approx

from enuf.api.bounds import bounds

SIZE = ("--bins", "10k", "--instances", "3e4")


@pytest.fixture
def answer(cli):
    return lambda *options: json.loads(cli("bounds", *SIZE, "--json", *options).out)


def test_json(answer):
    result = answer("--target", "empty_bins=1%")
    assert (result["slots"], result["instances_per_slot"], result["floor"]) == (10_000, 3, 0.1)
    assert list(result["cases"]) == ["uniform", "zipf", "any"]
    assert result["cases"]["zipf"]["error"]["now"] == approx(0.14798, abs=1e-5)
    assert result["cases"]["uniform"]["empty_bins"]["needed"] == 46_050


def test_each_size_is_the_least_that_reaches_its_target():
    options = {"bins": 500, "values": 5, "q": 0.7, "noise": 0.1, "skew": (0.01, 0.2)}
    result = bounds(instances=1, **options)
    for name in ("zipf", "skewed"):
        needed = result.cases[name].error.needed
        before, at = (bounds(instances=m, **options).cases[name] for m in (needed - 1, needed))
        assert before.error.now > 0.31 >= at.error.now
        assert at.error_without_noise.needed < needed


@pytest.mark.parametrize("target", ["0.1", "5%"])
def test_no_size_reaches_the_floor(cli, answer, target):
    cases = answer("--target", f"error={target}")["cases"]
    assert [case["error"]["needed"] for case in cases.values()] == [None] * 3
    assert "other bins" in cli("bounds", *SIZE, "--target", f"error={target}").out


def test_printed_bounds_are_named_and_marked(cli, answer):
    cases = answer("--printed", "--skew", "0.01,0.5")["cases"]
    assert cases["printed_any"]["empty_bins"]["now"] < 0.05 < cases["any"]["empty_bins"]["now"]
    assert cases["printed_skewed"]["empty_bins"]["now"] < cases["skewed"]["empty_bins"]["now"]
    assert "Not a true bound" in cli("bounds", *SIZE, "--printed").out


def test_simulations(cli, answer):
    for case in list(answer("--simulations", 5, "--noise", 0.1)["cases"].values())[:2]:
        assert case["simulated"]["error"] == approx(case["error"]["now"], abs=0.005)
    assert "in 2 simulations" in cli("bounds", *SIZE, "--simulations", 2, "--burstiness", 0.5).out


def test_the_terminal_and_str_show_the_same(cli):
    shown = cli("bounds", *SIZE, "--noise", "10%").out
    assert shown.split() == str(bounds(bins=10_000, instances=30_000, noise=0.1)).split()
    assert "4.98%" in shown
    assert "without noise" in shown


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "options",
    [
        {"bins": 1, "instances": 0},
        {"bins": 1, "instances": 10**15, "q": 0.500001},
        {"bins": 10**15, "instances": 10**15, "zipf": 10},
        {"bins": 10**5, "instances": 10**9, "values": 10**6, "q": 0.1},
        {"bins": 7, "instances": 9, "q": 1},
        {"bins": 7, "instances": 9, "q": 1 / 3, "values": 3},
    ],
)
def test_extremes_stay_between_the_floor_and_the_bound(options):
    result = bounds(**options)
    for case in result.cases.values():
        assert result.floor - 1e-9 <= case.error.now <= result.cases["any"].error.now + 1e-9


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--bins 0", "bins must be"),
        ("--bins 1.5", "must be a whole number"),
        ("--bins inf", "must be a number"),
        ("--instances many", "must be a number"),
        ("--instances 1e30", "instances must be"),
        ("--values 1", "values must be"),
        ("--q 0.3", "q must be from 0.5 to 1"),
        ("--q nan", "q must be"),
        ("--zipf -1", "exponent"),
        ("--noise 0.5", "become random"),
        ("--skew 0.1", "two numbers"),
        ("--skew 0.1,2", "beta must be"),
        ("--target 0.1", "METRIC=VALUE"),
        ("--target accuracy=0.9", "empty_bins, error"),
        ("--target error=12", "from 0 to 1"),
        ("--burstiness 0.5", "needs simulations"),
        ("--bins 1G --simulations 2", "at most"),
    ],
)
def test_bad_usage_gets_one_line(cli, options, cause):
    result = cli("bounds", *SIZE, *options.split())
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert cause in result.err


def test_nothing_is_compiled():
    code = (
        f"import sys, enuf.cli; enuf.cli.main(['bounds', *{SIZE}]); print('numba' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).split()[-1] == b"False"
