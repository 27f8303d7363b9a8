from pathlib import Path
from typing import Any

import click

from enuf.cli import _estimating, _labelled, _resources
from enuf.cli import _options as options
from enuf.cli._console import print_json, print_notices, showing_progress


@click.command()
@options.inputs
@options.output
@options.order
@click.option(
    "--estimator",
    metavar="NAME",
    help=f"How counts become probabilities: {_estimating.NAMES}.  "
    "[default: kneser-ney; with --label, mode]",
)
@_estimating.settings
@_estimating.held_out
@click.option(
    "--prune",
    type=options.Separated(click.INT),
    default=(),
    help="For each order, drop n-grams seen at most this often: 0,1,1.",
)
@_estimating.vocabulary
@options.tokenizing
@_labelled.training
@options.reading
@_resources.options
@_resources.resumable
@options.seed
@options.threads
@options.as_json
def command(inputs: tuple[Path, ...], as_json: bool, threads: int | None, **settings: Any) -> None:
    """Train a model on text, n-gram counts or a labelled table, and save it."""
    from enuf.api.train import train
    from enuf.base.work import working

    _estimating.fold_settings(settings)
    if settings["label"] is not None:
        with working(threads):
            return _labelled.train(inputs, settings, as_json)
    settings = _estimating.for_text(settings)
    with showing_progress(threads):
        model: Any = train(*inputs, **settings)
    print_notices(model.notices)
    if as_json:
        print_json({"order": model.order, "ngrams": model.sizes, **model.training})
    else:
        sizes = f"{sum(model.sizes):,} n-grams from {model.training['instances']:,} tokens"
        click.echo(f"{settings['output']}: order {model.order}, {sizes}")
    return None
