import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from enuf import DataError, UsageError
from enuf.api.forecast import forecast

RANDOM = np.random.default_rng(0)
Y = np.repeat([0, 1], 300)  # sorted by label
X = RANDOM.normal(size=(600, 30)) + 0.4 * Y[:, None]


def nearest_mean(x, y, test_x, test_y):
    means = np.array([x[y == label].mean(axis=0) for label in (0, 1)])
    return {"error": np.square(test_x[:, None] - means).sum(axis=2).argmin(axis=1) != test_y}


def test_rows_sorted_by_label_agree_with_shuffled_ones():
    order = RANDOM.permutation(len(Y))
    ours = forecast(nearest_mean, X, Y).metrics["error"].forecast[1]
    shuffled = forecast(nearest_mean, X[order], Y[order]).metrics["error"].forecast[1]
    assert ours.low < shuffled.value < ours.high
    assert ours.low < 0.1367 < ours.high  # the Bayes error


def test_groups_are_never_split():
    groups = np.arange(600) % 40

    def shared(training, test):
        return len(set(training) & set(test))

    result = forecast(shared, groups.tolist(), groups=groups)
    assert result.documents == 40
    assert {point.value for point in result.metrics["score"].curve} == {0}


def test_processes_and_containers_do_not_change_the_answer():
    plain = forecast(GaussianNB(), X, Y, threads=1)
    frame = pd.DataFrame(X, index=RANDOM.permutation(600))
    assert forecast(GaussianNB(), frame, pd.Series(Y), threads=2).metrics == plain.metrics


def test_a_pipeline_takes_texts_and_a_scorer():
    texts = [" ".join(f"w{column}" for column in np.flatnonzero(row > 0)) for row in X]
    pipeline = make_pipeline(CountVectorizer(), MultinomialNB())
    metric = forecast(pipeline, texts, Y, scoring="f1_macro", threads=1).metrics["f1_macro"]
    assert metric.rising
    assert metric.curve[0].value < metric.now <= metric.forecast[-1].value <= 1


def test_a_regressor_is_scored_by_squared_error():
    target = X[:, 0] + RANDOM.normal(size=600)
    metric = forecast(Ridge(), sparse.coo_matrix(X), target, threads=1).metrics["squared_error"]
    assert metric.forecast[1].low < 1 < metric.forecast[1].high  # the variance of the noise


def test_sizes_at_which_the_learner_fails_are_left_out():
    result = forecast(KNeighborsClassifier(61), X, Y, threads=1)
    assert min(point.instances for point in result.metrics["error"].curve) > 60
    assert any("left out" in warning for warning in result.warnings)
    with pytest.raises(ValueError, match="n_neighbors"):
        forecast(KNeighborsClassifier(1000), X, Y, threads=1)


def test_a_handful_of_rows_is_too_little():
    assert (
        "Too little data"
        in forecast(KNeighborsClassifier(1), X[298:302], Y[298:302], threads=1).verdict[0]
    )


def test_misuse_is_named():
    with pytest.raises(DataError, match="equally long"):
        forecast(GaussianNB(), X, Y[:-1])
    with pytest.raises(UsageError, match="must return a number"):
        forecast(lambda training, test: None, X)
    with pytest.raises(UsageError, match="order is not an option for a learner"):
        forecast(GaussianNB(), X, Y, order=2)


def test_the_callers_own_workers_still_work():
    forecast(GaussianNB(), X, Y, threads=2)
    assert len(cross_val_score(GaussianNB(), X, Y, n_jobs=2)) == 5


def test_a_direction_is_refused_where_the_scorer_has_one():
    with pytest.raises(UsageError, match="higher_is_better is not an option"):
        forecast(GaussianNB(), X, Y, scoring="f1", higher_is_better=False)


def test_it_takes_what_learning_curve_takes():
    def now(learner, x, y, **options):
        return [it.now for it in forecast(learner, x, y, threads=1, **options).metrics.values()]

    assert now(SVC(kernel="precomputed"), X @ X.T, Y) == pytest.approx(
        now(SVC(kernel="linear"), X, Y), abs=0.005
    )
    (plain,), weights = now(GaussianNB(), X, Y), {"sample_weight": 1 + 99 * Y}
    assert now(GaussianNB(), X, Y, params=weights)[0] > plain + 0.1
    both = now(GaussianNB(), X, Y, scoring=["accuracy", "f1"])
    assert both == pytest.approx([1 - plain] * 2, abs=0.02)
    sets, each = np.stack([Y, X[:, 0] > 0], axis=1), OneVsRestClassifier(GaussianNB())
    assert now(each, X, sparse.csr_matrix(sets)) == now(each, X, sets)
    rare = np.where(np.arange(600) < 5, 2, Y)
    assert -1 < now(LogisticRegression(), X, rare, scoring="neg_log_loss")[0] < -0.3


def test_drift_is_noticed_for_any_learner():
    turned = np.where(np.arange(600) % 300 < 150, 1, -1)[:, None] * (np.arange(30) < 20) + 0.5
    x = X - 0.4 * Y[:, None] + turned * (Y[:, None] - 0.5) + 2 * turned
    results = [forecast(KNeighborsClassifier(), it, Y, threads=1) for it in (x, X)]
    assert ["drifts" in " ".join(result.warnings) for result in results] == [True, False]
