import sys
from pathlib import Path
from typing import Any

import click

from enuf.cli import _options as options
from enuf.cli._console import print_json, print_notices, showing_progress


@click.command()
@options.model
@click.option("-n", "--count", default=1, help="How many sentences.")
@click.option("--prefix", default="", help="Start each sentence with this text.")
@click.option("--temperature", default=1.0, help="Below 1 favours likely words; 0 takes the best.")
@click.option("--top-k", type=int, help="Draw each word from only this many of the likeliest.")
@click.option("--max-tokens", default=1000, help="End a sentence after this many new tokens.")
@options.seed
@options.tokenizing
@options.as_json
def command(
    model: Path,
    as_json: bool,
    tokenize: str | None,
    lower: bool | None,
    sentences: str | None,
    **settings: Any,
) -> None:
    """Sample sentences from a model."""
    from enuf.api.load import backoff_model, retokenized
    from enuf.models.trie import sample as generation
    from enuf.report.rows import write_text

    with showing_progress():
        loaded = retokenized(backoff_model(model), tokenize, lower, sentences)
        made = generation.sentences(loaded, **settings)
        if as_json:
            print_json(list(made))
        else:
            write_text(sys.stdout.buffer, (f"{sentence}\n".encode() for sentence in made))
    print_notices(loaded.notices)
