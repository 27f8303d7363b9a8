import pickle
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import enuf
from enuf import DataError, EnufError, UsageError
from enuf.base.container import read_container, write_container
from enuf.counting.bins.binning import Binning
from enuf.counting.spectrum import bin_totals
from enuf.data.tables.read import read_table
from enuf.estimators.estimator import Estimator, Shares
from enuf.estimators.evaluate import probabilities
from enuf.estimators.registry import ESTIMATORS, find_estimator
from enuf.labelled.classifier import Classifier


@dataclass(frozen=True)
class OneMore(Estimator):
    """Adds one instance from the coarser level to each bin."""

    name = "one-more"

    def shares(self, counts, depth):
        level = counts.levels[depth]
        total = bin_totals(level.start, level.count) + 1
        return Shares(level.count / np.repeat(total, np.diff(level.start)), 1 / total)


def table(rows):
    return dict(zip("aby", zip(*rows, strict=True), strict=True))


def random_rows(size=300, seed=0):
    random = np.random.default_rng(seed)
    a, b = random.integers(12, size=(2, size))
    return {"a": a, "b": b, "y": (a + (b > 8) + (random.random(size) < 0.2)) % 3}


cell = st.sampled_from(["p", "q", "r", None])
rows = st.lists(st.tuples(cell, cell, st.sampled_from("xyz")), min_size=1)


@given(rows, rows, st.sampled_from(["a,b>a", "a,b>a+b>b", "a>b"]))
def test_the_mode_learner_gives_a_mode_of_the_finest_level_with_data(training, test, bins):
    model = Classifier(bins, label="y").fit(table(training))
    decisions, chances = model.decide(table(test)), model.predict_proba(table(test))
    for place, row in enumerate(test):
        for level in [*bins.split(">"), ""]:
            sets = [["ab".index(c) for c in each if c != ","] for each in level.split("+")]
            seen = Counter(
                other[2]
                for columns in sets
                for other in training
                if all(row[c] and row[c] == other[c] for c in columns)
            )
            if seen:
                break
        assert seen[decisions.labels[place]] == max(seen.values())
        assert decisions.probabilities[place] == pytest.approx(max(seen.values()) / seen.total())
        assert chances[place] == pytest.approx([seen[y] / seen.total() for y in model.classes_])
        if list(seen.values()).count(max(seen.values())) == 1:
            assert decisions.levels[place] == (level or "(none)")


def test_ties_are_seeded_fair_and_the_same_throughout_a_bin():
    tied = {"a": np.repeat(np.arange(400), 2), "y": ["x", "y"] * 400}
    first, again, other = (
        Classifier("a", label="y", seed=seed).fit(tied).predict(tied) for seed in (0, 0, 1)
    )
    assert (first == again).all() and (first[::2] == first[1::2]).all()
    assert 0.4 < np.mean(first == "x") < 0.6 and 0.4 < np.mean(first == other) < 0.6


def test_a_coarser_level_breaks_a_tie_but_a_pooled_tie_goes_to_the_commonest_value():
    data = table(["ppx", "ppy", "qpy", "rrx", "ssx"])
    decisions = Classifier("a>b", label="y").fit(data).decide(table(["pp?"]))
    assert (decisions.labels[0], decisions.levels[0]) == ("y", "b")
    assert Classifier("a+a,b>b", label="y").fit(data).predict(table(["pp?"]))[0] == "x"


def test_a_decision_waits_for_a_confident_level():
    data = table(["ppx"] + ["qpy"] * 9)
    for confidence, expected in [(None, ("x", "a")), (0.8, ("x", "a")), (0.9, ("y", "b"))]:
        decisions = Classifier("a>b", label="y", confidence=confidence).fit(data).decide(data)
        assert (decisions.labels[0], decisions.levels[0]) == expected


@pytest.mark.parametrize(
    ("estimator", "bins"), [("kneser-ney", "a,b>a"), (OneMore(), "a,b>a+b[-1..1]>b")]
)
def test_an_estimator_gives_the_probabilities_that_it_gives_anywhere(estimator, bins):
    training, test = read_table(random_rows()), read_table(random_rows(seed=1))
    binning = Binning.of(training, "y", bins)
    counts = binning.instances(training).count()
    expected = probabilities(
        counts, find_estimator(estimator), binning.instances(test).locate(counts)
    )
    model = Classifier(bins, label="y", estimator=estimator).fit(training)
    chances = model.predict_proba(test)
    np.testing.assert_allclose(chances[np.arange(300), random_rows(seed=1)["y"]], expected, 1e-5)
    np.testing.assert_allclose(chances.sum(axis=1), 1, 1e-5)
    np.testing.assert_allclose(chances[np.arange(300), model.predict(test)], chances.max(axis=1))


@pytest.mark.parametrize("name", ESTIMATORS)
def test_every_estimator_learns_a_nested_chain_and_a_pooled_one_or_says_why_not(name):
    test = random_rows(seed=1)
    for bins in ("a,b>a", "a,b>a+b>a"):
        try:
            model = Classifier(bins, label="y", estimator=name).fit(random_rows(2000))
        except UsageError as error:
            assert "+" in bins and "nested" in str(error)
            continue
        np.testing.assert_allclose(model.predict_proba(test).sum(axis=1), 1, 1e-4)
        assert model.score(test) > 0.7


def test_earlier_labels_are_the_models_own(tmp_path):
    (tmp_path / "train").write_text("a/A x/A x/A\nb/B x/B x/B\nb/B\n")
    (tmp_path / "test").write_text("a/B x/B x/B\nb/B x/B\n")
    model = Classifier("word,tag[-1],tag[-2]:lower", label="tag").fit(tmp_path / "train")
    assert "".join(model.predict(tmp_path / "test")) == "AAABB"
    assert model.evaluate(tmp_path / "test").wrong == 3  # the true neighbours would leave 1
    assert "".join(model.predict({"word": [*"axx"]})) == "AAA"


def test_groups_are_decided_apart_and_reported_in_the_tables_order():
    data = {"w": [*"abxx"], "g": [*"1212"], "y": [*"ABAB"]}
    assert "".join(Classifier("w,y[-1]", label="y", group="g").fit(data).predict(data)) == "ABAB"


def test_missing_and_new_labels_are_counted():
    model = Classifier("a", label="y").fit({"a": [*"ppqr"], "y": ["x", " x ", "X", ""]})
    assert model.classes_.tolist() == ["X", "x"]
    assert model.notices == ("rows with no label were skipped: 1, the first at the table, row 4",)
    found = model.evaluate({"a": ["p", None, "p", "p"], "y": ["x", "x", "new", None]})
    assert (found.instances, found.wrong, found.skipped, found.unknown_labels) == (3, 1, 1, 1)
    assert [(each.level, each.instances) for each in found.levels] == [("a", 2), ("(none)", 1)]


def test_it_works_in_scikit_learn(peer):
    selection = peer("sklearn.model_selection")
    data = pd.DataFrame(random_rows(1000))
    X, y = data[["a", "b"]], data["y"]
    assert peer("sklearn.base").is_classifier(Classifier())
    scores = selection.cross_val_score(Classifier(["a"]), X, y, scoring="accuracy")
    assert scores.min() > 0.5
    np.testing.assert_allclose(selection.cross_val_score(Classifier([0]), X.to_numpy(), y), scores)
    assert selection.cross_val_score(Classifier(), X, y, scoring="roc_auc_ovr").min() > 0.7
    search = selection.GridSearchCV(Classifier(), {"bins": ["b", "a"]}, cv=2).fit(X, y)
    assert search.best_params_ == {"bins": "a"}


def test_it_does_not_need_scikit_learn():
    code = "import sys, enuf.labelled.classifier; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.fixture
def saved(tmp_path):
    classes = {"kind": {each: [each % 2, "big"][: 1 + (each > 5)] for each in range(13)}}
    model = Classifier("a,y[-1]>a:kind+b", label="y", classes=classes, estimator=OneMore())
    model.fit(random_rows()).save(tmp_path / "m.enuf")
    return model, tmp_path / "m.enuf"


def test_a_saved_or_pickled_model_is_the_same(saved):
    (model, path), test = saved, random_rows(seed=1)
    test["a"] += 2
    for copy in (enuf.load(path), pickle.loads(pickle.dumps(model))):
        assert copy.info() == model.info() and copy.predict(test).dtype == np.int64
        np.testing.assert_array_equal(copy.predict_proba(test), model.predict_proba(test))


def test_a_file_with_any_array_spoilt_is_refused_or_harmless(saved, tmp_path):
    container, refused = read_container(saved[1]), 0
    for name, array in container.arrays.items():
        for spoilt in (array[:-1], array[::-1], array + array.dtype.type(100), array[:0]):
            arrays = container.arrays | {name: spoilt}
            write_container(tmp_path / "bad.enuf", container.kind, container.facts, arrays)
            try:
                assert len(enuf.load(tmp_path / "bad.enuf").predict(random_rows(20))) == 20
            except EnufError as error:
                refused += "damaged" in str(error)
    assert refused > 2 * len(container.arrays)


def test_forged_facts_are_refused_or_harmless(saved, tmp_path):
    container = read_container(saved[1])
    for name in container.facts:
        for forged in ([], 0, "V0", "longdouble", [[]]):
            facts = container.facts | {name: forged}
            write_container(tmp_path / "bad.enuf", container.kind, facts, container.arrays)
            with suppress(EnufError):
                assert len(enuf.load(tmp_path / "bad.enuf").predict(random_rows(20))) == 20


@pytest.mark.filterwarnings("error")
def test_offsets_that_are_not_numbers_are_refused_quietly(saved, tmp_path):
    container = read_container(saved[1])
    arrays = container.arrays | {"start": container.arrays["start"] * np.nan}
    write_container(tmp_path / "bad.enuf", container.kind, container.facts, arrays)
    with pytest.raises(EnufError, match="offsets do not fit"):
        enuf.load(tmp_path / "bad.enuf")


def test_a_stored_classifier_of_format_1_still_predicts():
    """It learnt the/D cat/N sat/V, twice, with the bins `word,tag[-1] > word:kind+word:suffix2`."""
    model = enuf.load(Path(__file__).parent / "stored" / "v1-classifier.enuf")
    decisions = model.decide({"word": ["the", "dog", "sat", "?"]})
    assert list(decisions.labels[:3]) == ["D", "N", "V"]
    fine, pooled = "word,tag[-1]", "word:kind+word:suffix2"
    assert list(decisions.levels) == [fine, pooled, fine, "(none)"]
    assert decisions.probabilities == pytest.approx([1, 1, 1, 1 / 3])


def test_misuse_is_refused(tmp_path):
    data = random_rows()
    with pytest.raises(UsageError, match="call fit first"):
        Classifier().predict(data)
    with pytest.raises(UsageError, match="confidence"):
        Classifier(label="y", confidence=90).fit(data)
    with pytest.raises(UsageError, match="estimator must be"):
        Classifier(label="y", estimator="best").fit(data)
    with pytest.raises(DataError, match="300 rows, but 2 labels"):
        Classifier().fit(data, [0, 1])
    with pytest.raises(DataError, match="no row has a label"):
        Classifier(label="y").fit({"a": ["p"], "y": [None]})
    with pytest.raises(UsageError, match=r"saved as \.enuf"):
        Classifier(label="y").fit(data).save(tmp_path / "m.arpa")


@pytest.mark.parametrize(
    ("bins", "least"), [("p", 0.7215), ("v,n,p,o > v,n,p+v,p,o+n,p,o > v,p+n,p+p,o > p", 0.841)]
)
def test_prepositional_phrase_attachment(shared, bins, least):
    model = Classifier(bins, label="y", columns="id,v,n,p,o,y").fit(shared / "ppattach/training")
    assert least <= model.score(shared / "ppattach/test") < least + 0.005


def test_a_long_run_of_spaces_in_the_bins_is_refused_without_backtracking():
    with pytest.raises(enuf.UsageError, match="cannot read the bins"):
        enuf.train(
            {"a": ["x"], "y": ["z"]}, label="y", bins=" " * 20_000 + "d" + " " * 20_000 + "]"
        )


def test_a_broken_estimator_is_refused_as_on_text():
    class Broken(enuf.Estimator):
        def shares(self, counts, depth):
            level = counts.levels[depth]
            return enuf.Shares(np.full(level.entries, 5.0), np.ones(level.bins))

    with pytest.raises(enuf.UsageError, match="do not sum to 1"):
        Classifier("x", estimator=Broken()).fit({"x": [1, 2]}, [0, 1])
