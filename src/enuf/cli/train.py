from typing import Any

import click

from enuf.cli import _options as options
from enuf.cli._console import print_json, print_notices, showing_progress


@click.command()
@options.inputs
@options.output
@options.order
@click.option("--estimator", default="kneser-ney", help="How counts become probabilities.")
@click.option(
    "--prune",
    type=options.Separated(click.INT),
    default=(),
    help="For each order, drop n-grams seen at most this often: 0,1,1.",
)
@click.option("--vocab", type=options.PATH, help="A file of words. Any other word becomes <unk>.")
@click.option("--vocab-size", type=int, help="Charge unknown words as one of this many words.")
@click.option("--min-count", default=1, help="Words seen less often become <unk>.")
@click.option("--max-vocab", type=int, help="Keep only this many of the commonest words.")
@options.tokenizing
@options.reading
@options.seed
@options.threads
@options.as_json
def command(inputs: tuple[str, ...], as_json: bool, threads: int | None, **settings: Any) -> None:
    """Train a model and save it."""
    from enuf.api.train import train

    with showing_progress(threads):
        model = train(*inputs, **settings)
    print_notices(model.notices)
    if as_json:
        print_json({"order": model.order, "ngrams": model.sizes, **model.training})
    else:
        sizes = f"{sum(model.sizes):,} n-grams from {model.training['instances']:,} tokens"
        click.echo(f"{settings['output']}: order {model.order}, {sizes}")
