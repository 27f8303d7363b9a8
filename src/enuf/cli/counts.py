from pathlib import Path
from typing import Any

import click

from enuf.cli import _estimating, _resources
from enuf.cli import _options as options
from enuf.cli._console import print_json, print_notices, showing_progress


@click.command()
@options.inputs
@click.option(
    "-o",
    "--output",
    type=options.PATH,
    help="Write the counts in SRILM's text form: NAME.counts, NAME.counts.gz, or - to print them.",
)
@options.order
@click.option(
    "--held-out",
    type=options.PATH,
    help="Text to check the table of r* against.  [default: half of the documents]",
)
@_estimating.lambda_
@_estimating.cutoff
@_estimating.vocabulary
@options.tokenizing
@options.reading
@_resources.options
@_resources.resumable
@options.seed
@options.threads
@options.as_json
def command(inputs: tuple[Path, ...], as_json: bool, threads: int | None, **settings: Any) -> None:
    """Count n-grams, and show what each estimator makes of a count."""
    from enuf.api.counts import counts

    piped = str(settings["output"]) == "-"
    if piped and as_json:
        raise click.UsageError("the counts and the JSON cannot both go to standard output")
    with showing_progress(threads):
        summary = counts(*inputs, **settings)
    print_notices(summary.notices)
    if as_json:
        print_json(summary)
    elif not piped:
        from enuf.report.counts import describe_counts

        click.echo(describe_counts(summary))
