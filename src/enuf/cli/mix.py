from pathlib import Path
from typing import Any

import click

from enuf.cli import _options as options
from enuf.cli._console import print_json, print_notices, showing_progress


@click.command()
@click.argument("models", nargs=-1, required=True, type=options.PATH, metavar="MODEL...")
@options.output
@click.option("--tune", type=options.PATH, help="Find the weights that suit this text best.")
@click.option(
    "--weights",
    type=options.Separated(click.FLOAT),
    help="A weight for each model, such as 0.9,0.1.  [default: equal]",
)
@options.tokenizing
@options.reading
@options.threads
@options.as_json
def command(models: tuple[Path, ...], as_json: bool, threads: int | None, **settings: Any) -> None:
    """Interpolate models, and merge them into one."""
    from enuf.api.models import mix

    with showing_progress(threads):
        mixture = mix(*models, **settings)
    print_notices(mixture.notices)
    words = len(mixture.vocabulary)
    if as_json:
        print_json({"order": mixture.order, "words": words, "weights": mixture.weights})
        return
    click.echo(f"{settings['output']}: order {mixture.order}, {words:,} words")
    for weight, model in zip(mixture.weights, models, strict=True):
        click.echo(f"  {weight:.4f}  {model}")
