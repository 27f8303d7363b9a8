from pathlib import Path

import click

from enuf.cli import _options as options
from enuf.cli._console import print_json, showing_progress


@click.command()
@click.argument("inputs", nargs=-1, type=options.PATH, metavar="[INPUT...]")
@options.seed
@options.threads
@options.as_json
def command(inputs: tuple[Path, ...], seed: int, threads: int | None, as_json: bool) -> None:
    """Forecast from a tenth of a corpus, then show the truth.

    With no INPUT, the corpus is the State of the Union speeches.
    """
    from enuf.api.demo import demo
    from enuf.report.forecast import describe_demo

    with showing_progress(threads):
        result = demo(*inputs, seed=seed)
    if as_json:
        print_json(result.to_dict())
        return
    click.echo(describe_demo(result.pilot, result.whole, "documents" if inputs else "speeches"))
    if not inputs:
        click.echo("\nThe State of the Union texts are from the American Presidency Project.")
    click.echo("Now try your own text: enuf forecast FOLDER --tokenize words --lower")
