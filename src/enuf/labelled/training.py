"""From a table and the user's options to a trained model, or to the task of forecasting it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from enuf.base.errors import OptionError
from enuf.base.work import report
from enuf.data.tables.table import Table
from enuf.forecasting.study import run_study
from enuf.labelled.bins_model import BinsModel
from enuf.labelled.bins_setup import BinsSetup
from enuf.labelled.columns import Columns
from enuf.labelled.count_rule import CountRule
from enuf.labelled.dataset import Dataset
from enuf.labelled.feature_model import FeatureModel
from enuf.labelled.learners.registry import find_learner
from enuf.labelled.table_task import TableTask
from enuf.labelled.trained import Trained
from enuf.metrics.metric import LabelKind
from enuf.metrics.registry import metric_names

_ONLY_FOR_BINS = ("bins", "estimator", "confidence", "classes", "noise")

Options = Mapping[str, Any]


def wants_bins(options: Options) -> bool:
    """An option that only bins have stands for the learner bins, and is refused with any other."""
    learner, given = (
        options.get("learner"),
        [it for it in _ONLY_FOR_BINS if options.get(it) is not None],
    )
    if given and learner is not None and learner != "bins":
        raise OptionError(given[0], "is only for the learner bins")
    if options.get("bins") is not None and options.get("features") is not None:
        raise OptionError("features", "is not needed where the bins are named")
    find_learner("bins" if given else learner, options.get("encoder"))
    return bool(given) or learner == "bins"


def columns_of(table: Table, label: str, options: Options) -> Columns:
    columns = Columns.of(table, label, *map(options.get, ("features", "ignore", "group", "time")))
    if options.get("bins") is None and not options.get("chains"):
        return columns
    return replace(columns, used=(), others=[*columns.used, *columns.others])  # the bins say which


def dataset_of(columns: Columns, options: Options, kinds: Sequence[LabelKind] = ()) -> Dataset:
    learner = find_learner(options.get("learner"), options.get("encoder"))
    return Dataset.of(
        columns, learner, metric_names(options.get("metric")), options.get("positive"), kinds
    )


def rule_of(options: Options) -> CountRule:
    return CountRule.of(options.get("estimator"), options.get("confidence"), options["seed"])


def bins_of(columns: Columns, options: Options) -> BinsSetup:
    return BinsSetup.of(
        columns, options.get("bins"), options.get("classes"), options.get("encoding", "utf-8")
    )


def train_model(
    table: Table, label: str, options: Options, kinds: Sequence[LabelKind] = ()
) -> Trained:
    """Among several learners, the one that a forecast with these options names."""
    columns, seed = columns_of(table, label, options), options["seed"]
    if not wants_bins(options):
        dataset = dataset_of(columns, options, kinds)
        learners = {each.name: each for each in dataset.learners}
        best = run_study(TableTask(dataset, seed), seed).learner if len(learners) > 1 else None
        if best != "bins":
            report("training the model")
            return FeatureModel.fit(dataset, learners[best] if best else dataset.learners[0], seed)
        columns = replace(columns, used=columns.binnable())
    return BinsModel.fit(table, bins_of(columns, options), rule_of(options))
