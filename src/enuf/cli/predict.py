import sys
from pathlib import Path
from typing import Any

import click

from enuf.cli import _labelled
from enuf.cli import _options as options
from enuf.cli._console import print_json, print_notices, showing_progress


@click.command()
@options.model
@click.argument("context", default="", metavar="CONTEXT|TABLE")
@click.option("--top", default=10, help="How many words to show. 0 shows them all.")
@click.option(
    "--start/--no-start", default=True, help="Whether the context is the start of its sentence."
)
@options.tokenizing
@_labelled.columns
@click.option("--format", help="The table's format.  [default: from the extension]")
@click.option("--encoding", default="utf-8", help="The table's encoding.")
@options.as_json
def command(model: Path, context: str, as_json: bool, **settings: Any) -> None:
    """Show the likeliest words after a context, or a label for each row of a table."""
    import numpy as np

    from enuf.api.load import load, retokenized
    from enuf.data.text.spans import Spans
    from enuf.models.ngram.text_model import TextModel
    from enuf.report.rows import tsv_rows, write_text

    with showing_progress():
        loaded = load(model)
    if not isinstance(loaded, TextModel):
        if not context:
            raise click.UsageError(f"{model} is a classifier: give it a table to label")
        _labelled.predict(loaded, [context], settings, as_json)
        return
    _labelled.for_text(settings)
    with showing_progress():
        loaded = retokenized(loaded, settings["tokenize"], settings["lower"], settings["sentences"])
        predictions = loaded.predict(context, top=settings["top"], start=settings["start"])
    print_notices(loaded.notices)
    if as_json:
        print_json([prediction._asdict() for prediction in predictions])
        return
    values = Spans.of(value.encode() for value, _ in predictions)
    shares = np.array([probability for _, probability in predictions], np.float32)
    write_text(sys.stdout.buffer, [tsv_rows({"value": values, "probability": shares}).data])
