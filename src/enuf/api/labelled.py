"""`train`, `forecast` and `compare` for labelled data. Importing this needs the [tables] extra."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from enuf.base.errors import UsageError
from enuf.base.files import PathName, check_output
from enuf.base.work import Progress, working
from enuf.counting.bins.binning import Binning
from enuf.data.tables.arrow import pa
from enuf.data.tables.read import read_table
from enuf.estimators.estimator import Estimator
from enuf.forecasting.answer import Question, conclude, number
from enuf.forecasting.crossover import Advice, advise
from enuf.forecasting.results import Forecast
from enuf.labelled.bins_task import Task, study_labelled
from enuf.labelled.classifier import Classifier
from enuf.labelled.learners.bins import Learner
from enuf.labelled.storage import check_name


def train_classifier(
    *inputs: Any,
    label: str,
    bins: Any = None,
    output: PathName | None = None,
    estimator: str | Estimator | None = None,
    confidence: float | None = None,
    classes: Mapping[str, Any] | None = None,
    group: str | None = None,
    columns: Sequence[str] | None = None,
    format: str | None = None,
    encoding: str = "utf-8",
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Classifier:
    """Train a `Classifier` on a table, and save it if there is an `output`."""
    if output is not None:
        check_name(output)
        check_output(output, [*inputs, *(classes.values() if isinstance(classes, Mapping) else ())])
    model = Classifier(
        bins,
        label=label,
        estimator=estimator,
        confidence=confidence,
        classes=classes,
        group=group,
        columns=columns,
        seed=seed,
    )
    model.fit(_source(inputs), format=format, encoding=encoding, threads=threads, progress=progress)
    if output is not None:
        model.save(output)
    return model


def forecast_labelled(
    inputs: Sequence[Any],
    question: Question,
    *,
    label: str,
    bins: Any = None,
    estimator: str | Estimator | None = None,
    confidence: float | None = None,
    noise: float | str | None = None,
    floor: float | str | None = None,
    classes: Mapping[str, Any] | None = None,
    group: str | None = None,
    columns: Sequence[str] | None = None,
    format: str | None = None,
    encoding: str = "utf-8",
    seed: int = 0,
) -> Forecast:
    """`noise` supposes that share of training labels wrong. `floor` is an outside estimate."""
    learner = Learner.of(estimator, confidence, seed)
    wrong, least = _rate("noise", noise), _rate("floor", floor)
    question.check_metric(["error", "empty_bins", *["error_without_noise"] * bool(wrong)])
    reading = classes, group, columns, format, encoding
    (task,) = _tasks(inputs, label, [bins], wrong or 0.0, seed, *reading)
    pa.default_memory_pool().release_unused()
    return conclude(study_labelled(task, learner, least), question)


def compare_chains(
    *inputs: Any,
    label: str,
    chains: Sequence[Any],
    at: float | Iterable[float] = (2, 10, 100),
    estimator: str | Estimator | None = None,
    confidence: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
    **reading: Any,
) -> Advice:
    """Which chain of bins is best at today's size, and where another overtakes it.

    A chain is a list of levels, finest first, or a text such as "verb,prep > prep".
    `reading` takes `classes`, `group`, `columns`, `format` and `encoding`.
    """
    if isinstance(chains, str) or len(chains) < 2:
        raise UsageError("give at least two chains to compare")
    learner, question = Learner.of(estimator, confidence, seed), Question.of(at)
    with working(threads, progress):
        tasks = _tasks(inputs, label, chains, 0.0, seed, **reading)
        studies = {str(task.binning.chain): study_labelled(task, learner) for task in tasks}
    named = {str(task.binning.chain): task.binning.chain for task in tasks}
    return advise(studies, "error", lambda a, b: named[a].is_finer_than(named[b]), question.at)


def _tasks(
    inputs: Sequence[Any],
    label: str | None,
    chains: Sequence[Any],
    noise: float,
    seed: int,
    classes: Mapping[str, Any] | None = None,
    group: str | None = None,
    columns: Sequence[str] | None = None,
    format: str | None = None,
    encoding: str = "utf-8",
) -> list[Task]:
    if label is None:
        raise UsageError("name the column of labels with --label")
    source = _source(inputs)
    table = read_table(source, format=format, encoding=encoding, wanted=[label], columns=columns)
    binnings = [
        Binning.of(table, label, bins, group=group, classes=classes, encoding=encoding)
        for bins in chains
    ]
    if any(binning.chain.reads_neighbours for binning in binnings):
        table = table.as_sequence()  # so that all the chains are tested on the same documents
    return [Task.of(table, binning, noise, seed) for binning in binnings]


def _source(inputs: Sequence[Any]) -> Any:
    if not inputs:
        raise UsageError("give at least one input")
    return inputs[0] if len(inputs) == 1 else inputs


def _rate(option: str, given: float | str | None) -> float | None:
    if given is None:
        return None
    if not 0 <= (rate := number(option, given)) < 1:
        raise UsageError(f"{option} is a share of errors, such as 0.1 or 10%, not {given!r}")
    return rate
