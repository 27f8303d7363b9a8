from pathlib import Path
from typing import Any

import click

from enuf.cli import _options as options
from enuf.cli._console import print_json, print_notices, showing_progress


@click.command()
@options.model
@options.output
@click.option(
    "--threshold",
    type=float,
    help="Drop an n-gram if that raises perplexity by less than this fraction.  [default: 1e-8]",
)
@click.option("--size", type=int, metavar="NGRAMS", help="Keep this many, unigrams included.")
@options.threads
@options.as_json
def command(model: Path, as_json: bool, threads: int | None, **settings: Any) -> None:
    """Shrink a model by dropping the n-grams that matter least."""
    from enuf.api.models import prune
    from enuf.report.models import describe_sizes

    with showing_progress(threads):
        pruned = prune(model, **settings)
    print_notices(pruned.notices)
    how = pruned.training["entropy_pruning"]
    if as_json:
        print_json({"order": pruned.order, "ngrams": pruned.sizes, **how})
    else:
        click.echo(
            f"{settings['output']}: {describe_sizes(pruned.sizes)} of {how['ngrams_before']:,}"
        )
