"""What `train`, `forecast` and `compare` do with a table and its label."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from enuf.api import options as shared
from enuf.api import verb_options as groups
from enuf.api.verb import pick
from enuf.base.errors import OptionError, UsageError
from enuf.base.files import check_output
from enuf.base.parsing import share
from enuf.buying.advice import Shopping
from enuf.buying.budget import budget_of
from enuf.data.tables.arrow import pa
from enuf.data.tables.joining import join_tables
from enuf.data.tables.read import read_table
from enuf.data.tables.table import Table
from enuf.estimators.registry import find_estimator
from enuf.forecasting.answer import Question
from enuf.forecasting.crossover import Advice, advise
from enuf.forecasting.study import Study, run_study
from enuf.labelled.bins_task import BinsTask
from enuf.labelled.classifier import Classifier, Regressor, check_name, wrapped
from enuf.labelled.columns import Columns
from enuf.labelled.inputs import Layout, wanted_labels
from enuf.labelled.learners.registry import AUTO, LEARNERS
from enuf.labelled.refusals import check_not_id
from enuf.labelled.table_task import TableTask
from enuf.labelled.training import bins_of, columns_of, dataset_of, rule_of, train_model, wants_bins
from enuf.metrics.registry import METRICS, metric_names
from enuf.theory.floor import Floor


def train_table(inputs: Sequence[Any], given: groups.TableTraining) -> Classifier | Regressor:
    options, output, classes = _with_estimator(given), given["output"], given["classes"]
    wants_bins(options)
    if output is not None:
        check_name(output)
        check_output(output, [*inputs, *(classes.values() if isinstance(classes, Mapping) else ())])
        if given["learner"] not in (None, AUTO, *LEARNERS):
            raise OptionError(
                "output", "cannot hold your own learner, which only pickle could save"
            )
    table = _read(inputs, options)
    model = train_model(table, options["label"], options)
    result = wrapped(model, options, Layout([it for it in table.names if it != model.label]))
    if output is not None:
        result.save(output)
    return result


def study_table(inputs: Sequence[Any], question: Question, given: groups.TableForecast) -> Study:
    options, seed = _with_estimator(given), given["seed"]
    is_bins, noise = wants_bins(options), share("noise", given["noise"] or 0)
    floor = None if given["floor"] is None else share("floor", given["floor"])
    of_bins = ["empty_bins", *(["error_without_noise"] if noise else [])] if is_bins else []
    aimed_at = question.check_metric([*METRICS, *of_bins])
    # With a floor, a target for accuracy is read off the error's curve.
    is_measured = aimed_at in METRICS and not (
        aimed_at == "accuracy" and (is_bins or floor is not None)
    )
    options["metric"] = metric_names([aimed_at] * is_measured + metric_names(given["metric"]))
    columns, budget = _with_other_rows(inputs, options), budget_of(given)
    for name in (it for it in ("by", "check_labels") if is_bins and options[it]):
        raise OptionError(name, "is not for the learner bins")
    if not is_bins:
        dataset = dataset_of(columns, options)
        shopping = Shopping.of(dataset, given["by"], budget, given["check_labels"])
        if floor is not None and "error" not in dataset.goal.metrics:
            raise OptionError("floor", "is a rate of error, which a number does not have")
        study = run_study(TableTask(dataset, seed), seed)
        study = study if floor is None else replace(study, floor=Floor(floor, floor, floor))
        return shopping.advise(study, question, seed)
    setup, asked = bins_of(columns, options), (options["metric"], given["positive"])
    check_not_id(columns.table, setup.labels)
    task = BinsTask(columns, setup, rule_of(options), noise, floor, *asked)
    del columns
    pa.default_memory_pool().release_unused()
    return run_study(task, seed)


def compare_chains(inputs: Sequence[Any], given: groups.ChainComparison) -> Advice:
    """Which chain of bins is best at today's size, and where another overtakes it."""
    if isinstance(given["chains"], str) or len(given["chains"]) < 2:
        raise UsageError("give at least two chains to compare")
    options, at = _with_estimator(given), Question.of(given["at"]).at
    rule, columns = rule_of(options), columns_of(_read(inputs, options), options["label"], options)
    setups = [bins_of(columns, options | {"bins": bins}) for bins in given["chains"]]
    chains = {str(each.binning.chain): each.binning.chain for each in setups}
    if any(chain.reads_neighbours for chain in chains.values()):
        # So that all the chains are tested on the same documents.
        columns = replace(columns, table=columns.table.as_sequence())
    studies = {
        str(it.binning.chain): run_study(BinsTask(columns, it, rule), rule.seed) for it in setups
    }
    return advise(studies, "error", lambda a, b: chains[a].is_finer_than(chains[b]), at)


def source_of(inputs: Sequence[Any]) -> Any:
    if not inputs:
        raise UsageError("give at least one input")
    return inputs[0] if len(inputs) == 1 else inputs


def _read(inputs: Sequence[Any], options: Mapping[str, Any]) -> Table:
    reading = pick(options, shared.TableFiles)
    return read_table(source_of(inputs), wanted=wanted_labels(options["label"]), **reading)


def _with_other_rows(inputs: Sequence[Any], options: Mapping[str, Any]) -> Columns:
    """The inputs, then any chosen rows and then any test set, in one table."""
    tables, firsts = [_read(inputs, options)], dict[str, Any]()
    for name in (it for it in ("chosen", "test") if options[it] is not None):
        firsts[f"first_{name}"] = sum(each.rows for each in tables)
        tables.append(_read([options[name]], options))
    if "first_test" in firsts and options["time"] is not None:
        raise OptionError("time", "is not needed with a test set")
    return replace(columns_of(join_tables(tables), options["label"], options), **firsts)


def _with_estimator(options: Mapping[str, Any]) -> dict[str, Any]:
    """An estimator's settings become part of it."""
    named, settings = options["estimator"], pick(options, shared.EstimatorSettings)
    if any(value is not None for value in settings.values()):
        named = find_estimator("kneser-ney" if named is None else named, **settings)
    return {**options, "estimator": named}
