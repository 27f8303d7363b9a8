import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from enuf.cli import _options as options
from enuf.cli._console import print_json, print_notices, showing_progress


@click.command()
@options.model
@options.inputs
@click.option(
    "--per",
    type=click.Choice(["token", "sentence", "document"]),
    help="Print a row for each, as TSV or JSON lines, in place of the totals.",
)
@options.tokenizing
@options.reading
@options.threads
@options.as_json
def command(
    model: Path, inputs: tuple[Path, ...], as_json: bool, threads: int | None, **settings: Any
) -> None:
    """Score text with a model."""
    from enuf.api.load import load
    from enuf.report.rows import json_rows, tsv_header, tsv_rows

    with showing_progress(threads):
        scoring = load(model).scoring(*inputs, **settings)
        for batch, (columns, _) in enumerate(scoring):
            if batch == 0 and not as_json:
                sys.stdout.buffer.write(tsv_header(columns))
            sys.stdout.buffer.write((json_rows if as_json else tsv_rows)(columns).data)
        score = scoring.total()
    print_notices(score.notices)
    if settings["per"]:
        return
    if as_json:
        print_json({k: v for k, v in asdict(score).items() if k not in ("rows", "notices")})
        return
    known, unknown = score.perplexity_known, score.oov / score.tokens
    click.echo(
        f"perplexity     {score.perplexity:,.4f} ({known:,.4f} without unknown words)\n"
        f"cross-entropy  {score.cross_entropy:.4f} bits a token\n"
        f"log10          {score.log10:,.2f}\n"
        f"tokens         {score.tokens:,}, of which {score.oov:,} unknown ({unknown:.2%})"
    )
