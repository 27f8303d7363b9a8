"""What `train`, `forecast` and `compare` do with a table and its label."""

from collections.abc import Mapping, Sequence
from typing import Any

from enuf.api import options as shared
from enuf.api import verb_options as groups
from enuf.api.verb import pick
from enuf.base.errors import UsageError
from enuf.base.files import check_output
from enuf.base.parsing import share
from enuf.counting.bins.binning import Binning
from enuf.data.tables.arrow import pa
from enuf.data.tables.read import read_table
from enuf.data.tables.table import Table
from enuf.estimators.registry import find_estimator
from enuf.forecasting.answer import Question
from enuf.forecasting.crossover import Advice, advise
from enuf.forecasting.study import Study, run_study
from enuf.labelled.bins_task import BinsTask
from enuf.labelled.classifier import Classifier
from enuf.labelled.learners.bins import CountRule
from enuf.labelled.storage import check_name


def train_table(inputs: Sequence[Any], options: groups.TableTraining) -> Classifier:
    output, classes = options["output"], options["classes"]
    if output is not None:
        check_name(output)
        check_output(output, [*inputs, *(classes.values() if isinstance(classes, Mapping) else ())])
    model = Classifier(
        options["bins"],
        label=options["label"],
        estimator=_estimator(options),
        confidence=options["confidence"],
        classes=classes,
        group=options["group"],
        columns=options["columns"],
        seed=options["seed"],
    )
    model.fit(source_of(inputs), **pick(options, shared.Files))
    if output is not None:
        model.save(output)
    return model


def study_table(inputs: Sequence[Any], question: Question, options: groups.TableForecast) -> Study:
    rule = _rule(options)
    noise = share("noise", options["noise"] or 0)
    floor = None if options["floor"] is None else share("floor", options["floor"])
    question.check_metric(["error", "empty_bins", *(["error_without_noise"] if noise else [])])
    table = _read(inputs, options)
    task = BinsTask(table, _binning(table, options["bins"], options), rule, noise, floor)
    del table
    pa.default_memory_pool().release_unused()
    return run_study(task, options["seed"])


def compare_chains(inputs: Sequence[Any], options: groups.ChainComparison) -> Advice:
    """Which chain of bins is best at today's size, and where another overtakes it."""
    if isinstance(options["chains"], str) or len(options["chains"]) < 2:
        raise UsageError("give at least two chains to compare")
    rule, at = _rule(options), Question.of(options["at"]).at
    table = _read(inputs, options)
    binnings = [_binning(table, bins, options) for bins in options["chains"]]
    if any(binning.chain.reads_neighbours for binning in binnings):
        table = table.as_sequence()  # so that all the chains are tested on the same documents
    chains = {str(each.chain): each.chain for each in binnings}
    studies = {str(it.chain): run_study(BinsTask(table, it, rule), rule.seed) for it in binnings}
    return advise(studies, "error", lambda a, b: chains[a].is_finer_than(chains[b]), at)


def source_of(inputs: Sequence[Any]) -> Any:
    if not inputs:
        raise UsageError("give at least one input")
    return inputs[0] if len(inputs) == 1 else inputs


def _read(inputs: Sequence[Any], options: Mapping[str, Any]) -> Table:
    reading = pick(options, shared.TableFiles)
    return read_table(source_of(inputs), wanted=[options["label"]], **reading)


def _binning(table: Table, bins: Any, options: Mapping[str, Any]) -> Binning:
    settings = {name: options[name] for name in ("group", "classes", "encoding")}
    return Binning.of(table, options["label"], bins, **settings)


def _estimator(options: Mapping[str, Any]) -> Any:
    named, settings = options["estimator"], pick(options, shared.EstimatorSettings)
    if all(value is None for value in settings.values()):
        return named
    return find_estimator("kneser-ney" if named is None else named, **settings)


def _rule(options: Mapping[str, Any]) -> CountRule:
    return CountRule.of(_estimator(options), options["confidence"], options["seed"])
