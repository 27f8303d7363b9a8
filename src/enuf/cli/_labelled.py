"""The options for labelled data, and what the commands print for a classifier."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from enuf.cli._console import print_json, print_notices, showing_progress
from enuf.cli._options import together

if TYPE_CHECKING:
    from enuf.labelled.classifier import Classifier

_BATCH = 1 << 16


def _class_maps(_: click.Context, __: click.Parameter, given: Sequence[str]) -> Any:
    if len(given) == 1 and "=" not in given[0]:  # for text, which has only one map
        return Path(given[0])
    pairs = [each.partition("=") for each in given]
    if not all(name and path for name, _, path in pairs):
        raise click.BadParameter("write it as NAME=FILE")
    return {name: path for name, _, path in pairs} or None


label = click.option("--label", metavar="COL", help="The column to predict, in a table.")
bins = click.option(
    "--bins",
    multiple=True,
    metavar="COL,COL",
    callback=lambda _, __, given: given or None,
    help="A level of bins; repeat it, finest first. Pool bin sets with +. A column can be a "
    "neighbour, upos[-1], or transformed, form:lower:suffix3.  [default: chosen from the data]",
)
columns = click.option(
    "--columns", metavar="COL,COL", help="Names for the columns of a table with no header."
)
learning = together(
    click.option("--group", metavar="COL", help="Rows that agree in this column are a document."),
    click.option(
        "--classes",
        multiple=True,
        metavar="NAME=FILE",
        callback=_class_maps,
        help="A file of words and their classes, for bins such as verb:NAME. "
        "For text: FILE, to use classes or stems as history.",
    ),
    click.option(
        "--confidence",
        type=float,
        help="Back off to a coarser level unless this sure of the commonest label, such as 0.9.",
    ),
    columns,
)
training = together(label, bins, learning)
forecasting = together(
    training,
    click.option("--noise", metavar="RATE", help="Suppose this share of training labels is wrong."),
    click.option(
        "--floor", metavar="RATE", help="The least error, if known: say, how often people disagree."
    ),
)
comparing = together(
    label,
    click.option(
        "--chain",
        "chains",
        multiple=True,
        metavar="'COL,COL > COL'",
        callback=lambda _, __, given: given or None,
        help="A candidate chain of bins, finest level first; repeat it.",
    ),
    learning,
)

TABLE_OPTIONS = ("label", "bins", "chains", "group", "classes", "confidence", "columns")
_SHARED = ("estimator", "format", "encoding", "seed", "output", "noise", "floor", "at")


def for_table(settings: dict[str, Any]) -> dict[str, Any]:
    """The settings that were typed, for a command on a table. One for text is refused."""
    context = click.get_current_context()
    typed = {
        name: value
        for name, value in settings.items()
        if context.get_parameter_source(name) is not click.core.ParameterSource.DEFAULT
    }
    for name in typed.keys() - {*TABLE_OPTIONS, *_SHARED}:
        raise click.UsageError(f"--{name.replace('_', '-')} is for text, not for labelled data")
    return typed


def for_text(settings: dict[str, Any]) -> dict[str, Any]:
    """The settings without those for tables, which are refused if they were typed."""
    for name in TABLE_OPTIONS:
        if settings.get(name) is not None:
            raise click.UsageError(f"--{name.replace('chains', 'chain')} goes with --label")
    return {name: value for name, value in settings.items() if name not in TABLE_OPTIONS}


def train(inputs: Sequence[Path], settings: dict[str, Any], as_json: bool) -> None:
    from enuf.api.labelled import train_classifier

    with showing_progress():
        model = train_classifier(*inputs, **for_table(settings))
    print_notices(model.notices)
    info = model.info()
    if as_json:
        print_json(info)
    else:
        sizes = "{values:,} labels and {bins:,} bins from {instances:,} instances".format(**info)
        click.echo(f"{settings['output']}: {sizes}")


def score(
    model: "Classifier", inputs: Sequence[Path], settings: dict[str, Any], as_json: bool
) -> None:
    from enuf.report.labelled import describe_evaluation

    with showing_progress():
        evaluation = model.evaluate(inputs, **for_table(settings))
    print_notices(evaluation.notices)
    if as_json:
        print_json(evaluation)
    else:
        click.echo(describe_evaluation(evaluation))


def predict(
    model: "Classifier", inputs: Sequence[str | Path], settings: dict[str, Any], as_json: bool
) -> None:
    """A line for each row of the table, as TSV or JSON lines."""
    from enuf.report.labelled import decision_columns
    from enuf.report.rows import json_rows, tsv_header, tsv_rows

    with showing_progress():
        decisions = model.decide(inputs, **for_table(settings))
    for first in range(0, len(decisions.labels), _BATCH):
        rows = decision_columns(decisions, slice(first, first + _BATCH))
        if first == 0 and not as_json:
            sys.stdout.buffer.write(tsv_header(rows))
        sys.stdout.buffer.write((json_rows if as_json else tsv_rows)(rows).data)
