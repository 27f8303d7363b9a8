"""One contract for every learner, and each kernel against a plain reference."""

import itertools
import json
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.linear_model import Ridge
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import parametrize_with_checks

import enuf
from enuf.base.container import read_container, write_container
from enuf.labelled.features.features import Sparse
from enuf.labelled.learners.coordinate_descent import solve
from enuf.labelled.learners.registry import LEARNERS
from enuf.labelled.training import columns_of, dataset_of

OWN_WORDS = "it is refused, but in the words that any table gets"
REFUSED_CHECKS = {
    "check_complex_data": "a complex number is read as a category",
    "check_estimators_empty_data_messages": OWN_WORDS,
    "check_fit2d_predict1d": OWN_WORDS,
    "check_supervised_y_2d": "a column of labels is taken without a warning",
}
STORED = Path(__file__).with_name("stored")
TREES = ["forest", "boosting", "ensemble"]
CASES = [
    *((learner, "tickets", "error", 0.08) for learner in ["linear", *TREES]),
    *((learner, "rings", "error", 0.12) for learner in TREES),
    ("bins", "rings", "error", 0.2),
    *((learner, "prices", "rmse", 13) for learner in TREES),
    ("linear", "prices", "rmse", 19),
    *((learner, "themes", "error", 0.05) for learner in ["linear", *TREES]),
]


@pytest.mark.parametrize(("learner", "data", "metric", "most"), CASES)
def test_a_learner_learns_and_comes_back_from_its_file(
    learner, data, metric, most, tables, tmp_path
):
    training, test = (getattr(tables, data)(1500, seed) for seed in (0, 1))
    model = enuf.train(training, label="y", learner=learner, output=tmp_path / "m.enuf")
    assert model.evaluate(test, metric=metric).metrics[metric] < most
    loaded, unlabelled = enuf.load(tmp_path / "m.enuf"), {k: test[k] for k in test if k != "y"}
    assert type(loaded) is type(model) and loaded.info() == model.info()
    assert loaded.predict(unlabelled).tolist() == model.predict(test).tolist()
    one = {name: column[:1] for name, column in unlabelled.items()}
    assert loaded.predict(one).tolist() == model.predict(test)[:1].tolist()


@pytest.mark.parametrize("learner", ["linear", *TREES, "crf"])
def test_no_stored_number_can_take_a_kernel_out_of_bounds(learner, tables, tmp_path):
    """Each array in turn gets a wild value. The file is refused, or it still predicts."""
    data = tables.rings(200) | {"text": tables.tickets(200)["text"]}
    if learner == "crf":
        (data := tmp_path / "t.conll").write_text(tables.entities(40))
    enuf.train(
        data, label="2" if learner == "crf" else "y", learner=learner, output=tmp_path / "m.enuf"
    )
    stored, refused = read_container(tmp_path / "m.enuf"), 0
    for (name, array), wild in itertools.product(stored.arrays.items(), (-7, 10**8)):
        changed = array.copy()
        changed[:: 1 + len(array) // 3] = np.array(wild).astype(array.dtype)
        write_container(
            tmp_path / "bad.enuf", stored.kind, stored.facts, stored.arrays | {name: changed}
        )
        try:
            with np.errstate(all="ignore"):
                assert len(enuf.load(tmp_path / "bad.enuf").predict(data)) >= 200
        except enuf.DataError:
            refused += 1
    assert refused > 5


@pytest.mark.parametrize("is_hinge", [True, False])
def test_coordinate_descent_finds_scikit_learns_optimum(is_hinge):
    random = np.random.default_rng(0)
    x = random.normal(size=(400, 20)) * (random.random((400, 20)) < 0.3) / 3
    y = np.sign(x @ random.normal(size=20) + random.normal(0, 0.3, 400))
    weights, targets = np.zeros((21, 1), np.float32), y.astype(np.float32)[:, None]
    solve(Sparse.of(csr_array(x)), np.arange(400), targets, 1.0, is_hinge, 0, weights)
    peer = (LinearSVC(C=0.5) if is_hinge else Ridge(1.0)).fit(x, y)
    np.testing.assert_allclose(weights[:-1, 0], peer.coef_.ravel(), atol=0.15)


def test_thousands_of_classes_are_learnt_from_shortlists(tables, tmp_path):
    training, test = (tables.tickets(6000, seed, classes=400, noise=0) for seed in (0, 1))
    model = enuf.train(training, label="y", output=tmp_path / "m.enuf")
    assert "model.centroids.start" in read_container(tmp_path / "m.enuf").arrays
    assert enuf.load(tmp_path / "m.enuf").score(test) == model.score(test) > 0.97


def test_the_tagger_agrees_with_a_sum_over_all_sequences(tables, tmp_path):
    (path := tmp_path / "t.conll").write_text(tables.entities(6))
    dataset = dataset_of(columns_of(enuf.read_table(path), "2", {}), {})
    features, rows = dataset.features, np.arange(dataset.features.table.sentences[1])[-5:]
    tagger = LEARNERS["crf"]().fit(dataset.sample(np.arange(rows[-1] + 1, features.table.rows), 0))
    x, (emission, transition) = features.sparse, tagger.chain
    places = (tagger.weighting.place[x.column[x.start[row] : x.start[row + 1]]] for row in rows)
    scores = np.array([emission[each[each >= 0]].sum(axis=0) for each in places])
    paths = np.array(list(itertools.product(range(tagger.outputs), repeat=len(rows))))
    total = scores[np.arange(len(rows)), paths].sum(axis=1) + transition[-1, paths[:, 0]]
    weight = np.exp(total + transition[paths[:, :-1], paths[:, 1:]].sum(axis=1))
    said = tagger.predict(features, rows, probabilities=True)
    assert said.value.tolist() == paths[weight.argmax()].tolist()
    marginals = [np.bincount(each, weight / weight.sum()) for each in paths.T]
    np.testing.assert_allclose(said.probabilities, marginals, atol=1e-3)


@pytest.mark.parametrize("learner", ["linear", *TREES])
def test_probabilities_are_calibrated(learner, tables):
    data = tables.tickets if learner == "linear" else tables.rings
    model, test = enuf.train(data(2000), label="y", learner=learner), data(2000, 1)
    assert model.decide(test).probabilities.mean() == pytest.approx(model.score(test), abs=0.06)


def test_texts_of_any_script_are_cut_into_features():
    random = np.random.default_rng(0)
    good = random.random(600) < 0.5
    filler = ["".join(random.choice(list("的一是在不了有和人这中大为上个"), 9)) for _ in good]
    texts = [
        f"{it[:4]}{'好吃' if is_good else '难吃'}{it[4:]}"
        for it, is_good in zip(filler, good, strict=True)
    ]
    assert enuf.Classifier().fit(texts[:400], good[:400]).score(texts[400:], good[400:]) > 0.97


def test_a_frame_and_its_array_are_the_same_to_a_model(tables):
    import pandas as pd

    data = tables.rings(500)
    X, y = np.column_stack([data["c"], data["a"], data["b"]]), np.char.add(" ", data["y"])
    named = pd.DataFrame(X, columns=["label", "a", "b"])
    expected = enuf.Classifier(learner="forest").fit(X, y).predict(X)
    assert (expected == y).mean() > 0.95  # and so the labels come back as they were given
    for trained, tested in (X, pd.DataFrame(X)), (pd.DataFrame(X), X), (named, X), (named, named):
        assert (enuf.Classifier(learner="forest").fit(trained, y).predict(tested) == expected).all()


@parametrize_with_checks(
    [enuf.Classifier(learner="forest"), enuf.Regressor(learner="forest")],
    expected_failed_checks=lambda _: REFUSED_CHECKS,
)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("path", sorted(STORED.glob("*.enuf")), ids=lambda path: path.stem)
def test_stored_models_keep_their_answers(path):
    answers = json.loads((STORED / "answers.json").read_text())
    found = enuf.load(path).decide(answers["rows"]).probabilities
    np.testing.assert_allclose(found, answers["probabilities"][path.stem], atol=1e-4)
