"""Models of labelled rows, with scikit-learn's interface."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np

from enuf.base.arrays import Array, Floats
from enuf.base.container import Container, require, write_container
from enuf.base.errors import DataError, UsageError, check_whole
from enuf.base.files import PathName, format_suffix
from enuf.base.work import Progress, working
from enuf.data.tables.arrow import pa, to_numpy
from enuf.data.tables.table import Table
from enuf.estimators.estimator import Estimator
from enuf.labelled import bins_model, feature_model
from enuf.labelled.evaluation import Decisions, Evaluation
from enuf.labelled.inputs import Layout, not_fitted
from enuf.labelled.trained import Trained
from enuf.labelled.training import train_model
from enuf.metrics.metric import LabelKind
from enuf.metrics.registry import metric_names


class TableModel:
    """What `Classifier` and `Regressor` share.

    Data is a path or paths, a data frame, a mapping of columns, a list of records, a 2-D array or,
    with `y`, a list of texts. `format` and `encoding` are as in `read_table`.
    """

    _kinds: ClassVar[tuple[LabelKind, ...]]
    label: str | None
    columns: Sequence[str] | None
    seed: int

    def fit(
        self,
        X: Any,
        y: Any = None,
        *,
        threads: int | None = None,
        progress: Progress | None = None,
        **reading: Any,
    ) -> Self:
        """Learn the labels `y`, or else those in the column named by `label`."""
        check_whole("seed", self.seed, 0)
        if y is None and self.label is None:
            raise UsageError(
                "with no label to name a column, fit requires y to be passed, "
                "but the target y is None"
            )
        with working(threads, progress):
            layout, table, label = Layout.of(X, y, self.label, {"columns": self.columns, **reading})
            if y is not None and not layout.has_label_matrix and isinstance(self, Classifier):
                _refuse_continuous(table, label)
            model = train_model(table, label, self.get_params() | reading, self._kinds)
        if y is not None and model.kind == "classes":
            ids, firsts = np.unique(table.labels(label).ids, return_index=True)
            model = replace(model, given=np.asarray(y).ravel()[firsts[ids >= 0]])
        self.fitted_, self.layout_ = model, layout
        return self

    def decide(self, X: Any, **reading: Any) -> Decisions:
        """Each row's label, its probability, and the level that decided it."""
        return Decisions.of(self._fitted, self._table(X, reading))

    def predict(self, X: Any, **reading: Any) -> Array:
        """Several labels come as a list for each row, or as a matrix of 0 and 1 if `y` was one."""
        if self._fitted.kind == "sets" and self.layout_.has_label_matrix:
            return self._fitted.predict(self._table(X, reading), False)[0].value.astype(int)
        return self.decide(X, **reading).labels

    def evaluate(
        self, X: Any, y: Any = None, *, metric: Any = None, positive: object = None, **reading: Any
    ) -> Evaluation:
        """The error, and other metrics, on labelled rows."""
        table = self._table(X, reading, y, labelled=True)
        return Evaluation.of(self._fitted, table, metric_names(metric), positive)

    @property
    def notices(self) -> tuple[str, ...]:
        return self._fitted.notices

    @property
    def n_features_in_(self) -> int:
        return len(self.layout_.names)

    def info(self) -> dict[str, Any]:
        return self._fitted.info()

    def save(self, path: PathName) -> None:
        check_name(path)
        kind, facts, arrays = self._fitted.contents()
        columns, given = self.columns, self._fitted.given.dtype
        facts["columns"] = columns if columns is None or isinstance(columns, str) else list(columns)
        facts["label_type"] = given.name if given.kind in "biuf" else "object"
        write_container(path, kind, facts | {"layout": self.layout_._asdict()}, arrays)

    @staticmethod
    def of_container(container: Container) -> "Classifier | Regressor":
        """Call this inside `checking`."""
        is_bins, columns = container.kind == bins_model.KIND, container.facts["columns"]
        model = (bins_model.read_bins_model if is_bins else feature_model.read_feature_model)(
            container
        )
        require(isinstance(columns, str | list | None), "its columns have no names")
        require(all(isinstance(name, str) for name in columns or ()), "its columns have no names")
        layout = Layout(**container.facts.get("layout", {}))
        require(all(isinstance(name, str) for name in layout.names), "its columns have no names")
        return wrapped(
            model, model.parameters() | {"label": model.label, "columns": columns}, layout
        )

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        for name, value in params.items():
            if name not in self.get_params():
                raise UsageError(f"no parameter is named {name!r}: use {list(self.get_params())}")
            setattr(self, name, value)
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn import utils

        inputs = utils.InputTags(categorical=True, string=True, allow_nan=True)
        tags = utils.Tags("regressor", utils.TargetTags(True), input_tags=inputs)
        if isinstance(self, Regressor):
            return replace(tags, regressor_tags=utils.RegressorTags())
        return replace(tags, estimator_type="classifier", classifier_tags=utils.ClassifierTags())

    def __repr__(self) -> str:
        usual = inspect.signature(type(self)).parameters
        changed = (
            f"{name}={it!r}"
            for name, it in self.get_params().items()
            if it is not usual[name].default
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    @property
    def _fitted(self) -> Trained:
        if "fitted_" not in vars(self):
            raise not_fitted()
        return self.fitted_

    def _table(
        self, X: Any, reading: dict[str, Any], y: Any = None, labelled: bool = False
    ) -> Table:
        model, given = self._fitted, {name: it for name, it in reading.items() if it is not None}
        reading = {"columns": self.columns, "empty_rows": not labelled} | given
        label, owner = model.label if labelled else None, type(self).__name__
        return self.layout_.read(X, y, label, model.columns, reading, owner)


class Classifier(TableModel):
    """Predicts a class, several classes, or the tags of a sequence.

    By default `fit` tries several learners and keeps the best. The parameters are the options of
    `enuf.train`. `bins` has Lauer's levels, finest first, such as ["verb,prep+noun,prep", "prep"].
    """

    _kinds = ("classes", "sets", "tags")

    def __init__(
        self,
        bins: Any = None,
        *,
        label: str | None = None,
        learner: Any = None,
        metric: str | None = None,
        positive: object = None,
        features: Sequence[str] | None = None,
        ignore: Sequence[str] | None = None,
        group: str | None = None,
        time: str | None = None,
        encoder: PathName | None = None,
        estimator: str | Estimator | None = None,
        confidence: float | None = None,
        classes: Mapping[str, Any] | None = None,
        columns: Sequence[str] | None = None,
        seed: int = 0,
    ) -> None:
        self.label, self.learner, self.metric, self.positive = label, learner, metric, positive
        self.features, self.ignore, self.group, self.time = features, ignore, group, time
        self.bins, self.estimator, self.confidence, self.classes = (
            bins,
            estimator,
            confidence,
            classes,
        )
        self.encoder, self.columns, self.seed = encoder, columns, seed

    @property
    def classes_(self) -> Array:
        return self._fitted.given[self._order]

    def predict_proba(self, X: Any, **reading: Any) -> Floats:
        """A row for each row, and a column for each of `classes_`."""
        said, _ = self._fitted.predict(self._table(X, reading), True)
        found = np.asarray(said.probabilities, float)[:, self._order]
        return found if self._fitted.kind == "sets" else found / found.sum(axis=1, keepdims=True)

    def score(self, X: Any, y: Any = None, **reading: Any) -> float:
        """Accuracy, as scikit-learn expects. `evaluate` says more."""
        return self.evaluate(X, y, metric="accuracy", **reading).accuracy or 0.0

    @property
    def _order(self) -> Array:
        given = self._fitted.given
        return np.arange(len(given)) if self.layout_.has_label_matrix else np.argsort(given)


class Regressor(TableModel):
    """Predicts a number. The parameters are the options of `enuf.train`."""

    _kinds = ("numbers",)

    def __init__(
        self,
        *,
        label: str | None = None,
        learner: Any = None,
        metric: str | None = None,
        features: Sequence[str] | None = None,
        ignore: Sequence[str] | None = None,
        group: str | None = None,
        time: str | None = None,
        encoder: PathName | None = None,
        columns: Sequence[str] | None = None,
        seed: int = 0,
    ) -> None:
        self.label, self.learner, self.metric = label, learner, metric
        self.features, self.ignore, self.group, self.time = features, ignore, group, time
        self.encoder, self.columns, self.seed = encoder, columns, seed

    def score(self, X: Any, y: Any = None, **reading: Any) -> float:
        """R-squared, as scikit-learn expects. `evaluate` says more."""
        return self.evaluate(X, y, metric="r2", **reading).metrics["r2"] or 0.0


def wrapped(model: Trained, options: Mapping[str, Any], layout: Layout) -> Classifier | Regressor:
    """A model that is trained already, with those of the options that its class takes."""
    found = Regressor() if model.kind == "numbers" else Classifier()
    found.set_params(**{name: options[name] for name in found.get_params() if name in options})
    found.fitted_, found.layout_ = model, layout
    return found


def _refuse_continuous(table: Table, label: str) -> None:
    if pa.types.is_floating(table.cells[label].type):
        y = to_numpy(table.cells[label])
        if np.isinf(y).any() or len(np.unique(y[y % 1 > 0])) > max(len(y) / 2, 2):
            raise DataError(
                "y is continuous or has an infinity, so it holds no classes: try enuf.Regressor"
            )


def check_name(path: PathName) -> None:
    if not str(path).lower().endswith(".enuf"):
        raise UsageError(
            f"{path}: a model of labelled rows is saved as .enuf, not {format_suffix(path)!r}"
        )
