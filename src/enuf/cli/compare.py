from pathlib import Path
from typing import Any

import click

from enuf.cli import _estimating, _labelled
from enuf.cli import _options as options
from enuf.cli._console import print_json, print_notices, showing_progress


def _joined(_: click.Context, __: click.Parameter, lists: Any) -> tuple[Any, ...] | None:
    return sum(lists, ()) or None


@click.command()
@options.inputs
@click.option("--test", type=options.PATH, help="The text to score.  [default: each fold in turn]")
@click.option("--folds", type=int, help="How many folds of whole documents.  [default: 5]")
@click.option(
    "--estimators",
    "--estimator",
    "estimator",
    type=options.Separated(click.STRING),
    multiple=True,
    callback=_joined,
    metavar="NAME,...",
    help=f"Any of {_estimating.NAMES}.  [default: all]",
)
@click.option(
    "--orders",
    "--order",
    type=options.Separated(click.INT),
    multiple=True,
    callback=_joined,
    default=["1,2,3"],
    help="The n-gram orders to compare.",
)
@click.option(
    "--forecast/--no-forecast",
    default=True,
    help="Also say at what size a higher order overtakes the best.",
)
@click.option(
    "--at",
    type=options.Separated(click.FLOAT),
    default="2,10,100",
    metavar="FACTOR,...",
    help="Forecast for these multiples of the data.",
)
@_estimating.settings
@_estimating.held_out
@_estimating.vocabulary
@options.tokenizing
@_labelled.comparing
@options.reading
@options.seed
@options.threads
@options.as_json
def command(inputs: tuple[Path, ...], as_json: bool, threads: int | None, **settings: Any) -> None:
    """Compare estimators and orders on text, or chains of bins on a table."""
    from enuf.api.compare import Comparison, compare
    from enuf.report.comparison import describe_comparison
    from enuf.report.labelled import describe_advice

    if settings["label"] is None:
        settings = _estimating.for_text(settings)
    else:
        settings["estimator"], *others = settings["estimator"] or [None]
        if others:
            raise click.UsageError("chains are compared with one estimator")
        _estimating.fold_settings(settings)
        settings = _labelled.for_table(settings)
    with showing_progress(threads):
        result = compare(*inputs, **settings)
    if isinstance(result, Comparison):
        print_notices([*result.notices, *(result.advice.warnings if result.advice else ())])
        text = describe_comparison(result)
    else:
        print_notices(result.warnings)
        text = describe_advice(result)
    if as_json:
        print_json(result)
    else:
        click.echo(text)
