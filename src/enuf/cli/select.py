import sys
from pathlib import Path
from typing import Any

import click

from enuf.cli import _options as options
from enuf.cli._console import print_json, print_notices, showing_progress


@click.command()
@click.argument("pool", nargs=-1, required=True, type=options.PATH, metavar="POOL...")
@click.option("--like", required=True, type=options.PATH, help="In-domain text, or a model of it.")
@click.option(
    "--against",
    type=options.PATH,
    help="General text, or a model of it.  [default: a sample of the pool]",
)
@click.option(
    "--by",
    metavar="difference|perplexity",
    help="Rank by cross-entropy difference, or by in-domain perplexity.  [default: difference]",
)
@click.option("--keep", help="A share, such as 10% or 0.1, or a number of texts.  [default: 10%]")
@click.option("--max-perplexity", type=float, help="Keep the texts up to this, in a single pass.")
@click.option(
    "-o", "--output", type=options.PATH, help="Write the texts here, and print a summary."
)
@options.order
@options.tokenizing
@options.reading
@options.seed
@options.threads
@options.as_json
def command(
    pool: tuple[Path, ...], output: Path | None, as_json: bool, threads: int | None, **settings: Any
) -> None:
    """Keep the lines or JSONL records of a pool that are most like some text."""
    from enuf.api.select import select
    from enuf.data.text.spans import Spans
    from enuf.models.ngram.selection import Kept
    from enuf.report.rows import json_rows, write_text

    def show(kept: Kept) -> None:
        if as_json and not kept.records:
            texts = Spans.of(map(str.encode, kept.written))
            write_text(sys.stdout.buffer, [json_rows({"text": texts, "score": kept.scores}).data])
        else:
            write_text(sys.stdout.buffer, [kept.lines()])

    output = None if str(output) == "-" else output
    with showing_progress(threads):
        selection = select(*pool, output=output or show, **settings)
    summary = f"kept {selection.kept:,} of {selection.total:,} texts"
    print_notices([*selection.notices, *[summary] * (not output)])
    if output and as_json:
        print_json({name: getattr(selection, name) for name in ("kept", "total", "threshold")})
    elif output:
        click.echo(f"{output}: {summary}")
