"""Each system on the public corpora. A floor lies a little under the figure in the docs."""

import pytest

from benchmarks import table1
from enuf.api.system import train_system

RUNS = {name: run for runs in table1.SYSTEMS.values() for name, run in runs.items()}


@pytest.mark.parametrize(
    ("name", "least", "baseline"),
    [
        ("`tagger`, Brown", 0.970, 0.902),
        ("`tagger`, EWT xpos", 0.942, 0.838),
        ("`tagger`, EWT upos", 0.948, 0.862),
        ("`attachment`, tagged text", 0.785, 0.595),
        ("`attachment`, labelled", 0.832, 0.590),
        ("`compounds`, Roget only", 0.68, 0.684),
        ("`class-attachment`", 0.83, 0.722),
    ],
)
def test_accuracy(shared, wordnet, name, least, baseline):
    system, test = RUNS[name]()
    result = system.evaluate(test)
    assert result.accuracy > least
    assert result.baseline == pytest.approx(baseline, abs=0.001)


@pytest.mark.parametrize(
    ("word", "unlabelled", "labelled"),
    [("line", 0.52, 0.90), ("interest", 0.52, 0.90), ("hard", 0.60, 0.92), ("serve", 0.66, 0.90)],
)
def test_senses(shared, need, word, unlabelled, labelled):
    need((table1.SYSTEM / "dictd" / "gcide.dict.dz").exists(), "dict-gcide")
    cases = shared / "senseval" / f"{word}.pos.gz"
    assert table1.roget_senses()[0].evaluate(cases).accuracy > unlabelled
    assert train_system("senses", cases).evaluate().accuracy > labelled


def test_a_forecast_from_a_tenth_of_brown_holds_on_all_of_it(shared):
    tagger, test = table1.brown_tagger()
    pilot = train_system("tagger", table1.BROWN[5::10], strip=table1.BROWN_MARKS)
    factor = len(tagger.training) / len(pilot.training)
    (ahead,) = pilot.forecast(test, at=factor).metrics["error"].forecast
    assert ahead.low < 1 - tagger.evaluate(test).accuracy < ahead.high
