import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from enuf.api.system import system
from enuf.data.tables.table import Column
from enuf.systems.readers.examples import Examples
from enuf.systems.system import interval


@pytest.mark.parametrize("right", [0, 130, 200])
def test_the_interval_is_wilsons_for_independent_cases(right):
    wilson = binomtest(right, 200).proportion_ci(0.9, "wilson")
    assert interval(np.arange(200) < right, np.ones(200, int)) == pytest.approx(wilson, abs=1e-3)


def test_copies_within_a_document_do_not_narrow_the_interval():
    right = np.arange(200) < 130
    alone = interval(right, np.ones(200, int))
    assert interval(np.repeat(right, 9), np.full(200, 9)) == pytest.approx(alone)


@given(st.lists(st.integers(1, 30), min_size=1, max_size=9), st.integers(1, 40))
def test_cutting_keeps_every_row_and_every_sentence(lengths, most):
    opens = np.concatenate([np.arange(length) == 0 for length in lengths])
    rows = np.arange(len(opens))
    whole = Examples({"row": Column(rows, None)}, np.unique([0, lengths[0], len(rows)]), opens)
    cut = whole.cut(most)
    assert (cut.opens == opens).all()
    assert cut.sizes.max() < most + max(lengths)
    backwards = cut.take(np.arange(len(cut.sizes))[::-1])
    assert sorted(backwards["row"].ids) == rows.tolist()
    assert backwards.opens[backwards.documents[:-1]].all()


@pytest.mark.parametrize("copies", [1, 60])
@pytest.mark.parametrize(
    "name", ["tagger", "senses", "attachment", "compounds", "class-attachment"]
)
def test_every_system_forecasts_or_says_that_it_cannot(name, copies, file, roget, request):
    tagged = "we/PRP eat/VBP trout/NN soup/NN with/IN bread/NN\nfish/NN dish/NN of/IN tin/NN\n"
    phrases = "eat soup with spoon V\neat dish of fish N\n"
    contexts = "word,sense,text\nbass,415 Music,a <head>bass</head> tune\n"
    train, test, options = {
        "tagger": (tagged, tagged, {}),
        "senses": ("a violin tune\n", contexts, {"roget": roget}),
        "attachment": (tagged, phrases, {}),
        "compounds": (tagged, "trout soup dish L\n", {"roget": roget}),
        "class-attachment": (phrases, phrases, {}),
    }[name]
    if name == "class-attachment":
        options["wordnet"] = request.getfixturevalue("wordnet")
    test = file("test.csv" if name == "senses" else "test.txt", test)
    result = system(name, train=file("train.txt", train * copies), test=test, at=10, **options)
    assert result.accuracy == 1
    ahead = [each for metric in result.forecast.metrics.values() for each in metric.forecast]
    assert len(ahead) == (copies > 1)
    assert all(0 <= each.low <= each.value <= each.high <= 1 for each in ahead)
