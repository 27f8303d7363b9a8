import shutil
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from enuf.cli import _estimating, _labelled, _resources
from enuf.cli import _options as options
from enuf.cli._console import print_json, print_notices, showing_progress


@click.command()
@click.argument("inputs", nargs=-1, type=options.PATH, metavar="INPUT...")
@click.option(
    "--at",
    type=options.Separated(click.FLOAT),
    default="2,10,100",
    metavar="FACTOR,...",
    help="Forecast for these multiples of the data.",
)
@click.option("--target", metavar="METRIC=VALUE", help="Such as perplexity=150 or error=5%.")
@click.option("--cost", type=float, help="The price of one instance: a token, or a row.")
@click.option(
    "--min-gain",
    metavar="AMOUNT",
    help="The least gain that is worth a doubling.  [default: 0.1 bits, or 0.5%]",
)
@click.option(
    "--report",
    type=options.PATH,
    metavar="F.html",
    help="Also write the forecast as a page to share.",
)
@options.order
@click.option("--estimator", help=f"{_estimating.NAMES}.  [default: kneser-ney; for labels, mode]")
@_estimating.settings
@click.option(
    "--vocab-size", default=1_000_000, help="Charge unknown words as one of this many words."
)
@click.option("--top", type=int, metavar="K", help="Also forecast next-word and top-K error.")
@options.tokenizing
@_labelled.forecasting
@click.option("--curve", type=options.PATH, help="A table of sizes and scores measured elsewhere.")
@click.option("--size", metavar="COL", help="The curve's sizes.  [default: by name, or the first]")
@click.option("--score", metavar="COL", help="The curve's scores.  [default: all other numbers]")
@click.option(
    "--higher-is-better/--lower-is-better",
    default=None,
    help="Which way the curve's scores improve.  [default: by their name, or their trend]",
)
@options.reading
@_resources.options
@options.seed
@options.threads
@options.as_json
@click.pass_context
def command(
    context: click.Context, /, inputs: tuple[Path, ...], as_json: bool, **settings: Any
) -> None:
    """Say how much better more data would make a model, and how much a target needs."""
    from enuf.api.forecast import forecast
    from enuf.report.forecast import describe

    given = {
        name: value
        for name, value in settings.items()
        if context.get_parameter_source(name) != ParameterSource.DEFAULT
    }
    _estimating.fold_settings(given)
    with showing_progress():
        result = forecast(*inputs, **given)
    print_notices(result.warnings)
    if as_json:
        print_json(result.to_dict())
    else:
        click.echo(describe(result, min(shutil.get_terminal_size((100, 0)).columns, 100)))
