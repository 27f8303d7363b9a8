from pathlib import Path
from typing import Any

import click

from enuf.cli import _options as options
from enuf.cli._console import print_json, print_notices, showing_progress


@click.command()
@options.model
@options.output
@options.tokenizing
@click.option("--encoding", default="utf-8", help="The encoding of an ARPA input.")
@options.threads
@options.as_json
def command(model: Path, as_json: bool, threads: int | None, **settings: Any) -> None:
    """Convert a model between ARPA and .enuf."""
    from enuf.api.models import convert
    from enuf.report.models import describe_sizes

    with showing_progress(threads):
        converted = convert(model, **settings)
    print_notices(converted.notices)
    if as_json:
        print_json({"order": converted.order, "ngrams": converted.sizes})
    else:
        click.echo(f"{settings['output']}: {describe_sizes(converted.sizes)}")
