"""`enuf.train`."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from enuf.base.errors import UsageError, check_whole
from enuf.base.files import PathName, check_output
from enuf.base.work import Progress, working
from enuf.data.inputs import Input, Reading, check_apart
from enuf.data.text.tokenizer import Tokenizer
from enuf.estimators.estimator import Estimator
from enuf.estimators.registry import find_estimator
from enuf.models.formats.count_files import holds_counts
from enuf.models.ngram.class_model import ClassModel, check_name
from enuf.models.ngram.model import Model, model_format
from enuf.models.ngram.training import Recipe
from enuf.models.trie.build import thresholds
from enuf.scale.job import Job, Resources
from enuf.scale.training import train_within

if TYPE_CHECKING:
    from enuf.labelled.classifier import Classifier


def train(
    *inputs: Any,
    output: PathName | None = None,
    order: int = 3,
    estimator: str | Estimator | None = None,
    lambda_: float | None = None,
    weights: Sequence[float] | None = None,
    cutoff: int | None = None,
    held_out: Input | None = None,
    prune: Sequence[int] = (),
    vocab: PathName | Iterable[str] | None = None,
    vocab_size: int | None = None,
    min_count: int = 1,
    max_vocab: int | None = None,
    classes: Any = None,
    tokenize: str | None = None,
    lower: bool | None = None,
    sentences: str | None = None,
    format: str | None = None,
    field: str = "text",
    encoding: str = "utf-8",
    label: str | None = None,
    bins: Any = None,
    group: str | None = None,
    confidence: float | None = None,
    columns: Sequence[str] | None = None,
    memory: int | str | None = None,
    scheduler: Any = None,
    scratch: PathName | None = None,
    resumable: bool = False,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> "Model | ClassModel | Classifier":
    """Train an n-gram model on files, folders, iterables of strings or token lists, or count files.

    The estimator is Kneser-Ney unless another is named; `lambda_`, `weights` and `cutoff` are its
    settings. One with free parameters tunes them on `held_out`, or on some of the documents.
    With a `label`, train a classifier on a table.

    Input that will not fit in `memory` (such as "2G"; by default, what is available) is built in
    parts, through files under `scratch`. A `scheduler` (a Dask address or Client, or an Executor)
    runs the parts. `resumable` keeps the files after an interruption, for the same call to go on.
    """
    if not inputs:
        raise UsageError("give at least one input")
    check_whole("seed", seed, 0)
    settings = {"lambda_": lambda_, "weights": weights, "cutoff": cutoff}
    if label is None or any(value is not None for value in settings.values()):
        estimator = find_estimator("kneser-ney" if estimator is None else estimator, **settings)
    for_table = {"bins": bins, "group": group, "confidence": confidence, "columns": columns}
    if label is not None:
        from enuf.api.labelled import train_classifier  # it needs the [tables] extra

        for_text = {"held_out": held_out, "vocab": vocab, "vocab_size": vocab_size, "lower": lower}
        for_text |= {"max_vocab": max_vocab, "tokenize": tokenize, "sentences": sentences}
        for_text |= {"memory": memory, "scheduler": scheduler, "scratch": scratch}
        _refuse(for_text | {"prune": prune or None}, "is for text, not for labelled data")
        shared = {"output": output, "format": format, "encoding": encoding, "seed": seed}
        options: dict[str, Any] = for_table | shared
        with working(threads, progress):
            return train_classifier(
                *inputs, label=label, estimator=estimator, classes=classes, **options
            )
    _refuse(for_table, "goes with a label")
    assert isinstance(estimator, Estimator)
    if held_out is not None and not estimator.needs_held_out:
        raise UsageError(f"{estimator.name} has nothing to tune on held-out text")
    check_apart("held-out", held_out, inputs)
    listed = holds_counts(inputs, format)
    tokenizer = Tokenizer().but(tokenize, lower, sentences)
    reading = Reading(tokenizer, None if listed else format, field, encoding)
    recipe = Recipe(reading, order, vocab, vocab_size, min_count, max_vocab, classes)
    prune = thresholds(prune, order)
    if output is not None:
        (model_format if classes is None else check_name)(output)
        check_output(output, [*inputs, vocab, held_out, classes])
    resources = Resources(memory, scheduler, scratch, resumable)
    with working(threads, progress):
        job = Job(inputs, recipe, resources, output, listed=listed, settings=(estimator, prune))
        return train_within(job, estimator, prune, held_out, seed)


def _refuse(options: dict[str, Any], why: str) -> None:
    for name, value in options.items():
        if value is not None:
            raise UsageError(f"{name} {why}")
