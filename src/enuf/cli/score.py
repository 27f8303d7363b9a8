import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from enuf.cli import _labelled
from enuf.cli import _options as options
from enuf.cli._console import print_json, print_notices, showing_progress


@click.command()
@options.model
@options.inputs
@click.option(
    "--per",
    type=click.Choice(["token", "sentence", "document"]),
    help="Print a row for each, as TSV or JSON lines, in place of the totals. "
    "JSONL documents keep their fields.",
)
@click.option("--prefix", help="Start the names of the fields added to JSONL records with this.")
@click.option("--top", type=int, help="Also show how often the next word is not among the best K.")
@options.tokenizing
@options.reading
@_labelled.columns
@options.threads
@options.as_json
def command(
    model: Path, inputs: tuple[Path, ...], as_json: bool, threads: int | None, **settings: Any
) -> None:
    """Score text with a model, or a table with a classifier."""
    from enuf.api.load import load
    from enuf.base.files import find_files
    from enuf.data.inputs import format_of
    from enuf.models.ngram.text_model import TextModel
    from enuf.report.rows import write_text
    from enuf.report.scores import describe_score, score_lines, scored_records

    with showing_progress(threads):
        loaded = load(model)
    if not isinstance(loaded, TextModel):
        _labelled.score(loaded, inputs, settings, as_json)
        return
    settings = _labelled.for_text(settings)
    per, prefix, top = settings.pop("per"), settings.pop("prefix"), settings.pop("top")
    if top is not None and (per or not all(path.is_file() or path.is_dir() for path in inputs)):
        raise click.UsageError("--top needs files that can be read twice, and no --per")
    notices = list(loaded.notices)
    with showing_progress(threads):
        scoring = loaded.scoring(*inputs, per=per, **settings)
        files = (file for given in inputs for file in find_files(given))
        if per == "document" and all(
            format_of(file, settings["format"]) == "jsonl" for file in files
        ):
            write_text(sys.stdout.buffer, scored_records(scoring, prefix, notices))
        else:
            write_text(sys.stdout.buffer, score_lines(scoring, as_json))
        score = scoring.total()
        result = {k: v for k, v in asdict(score).items() if k not in ("rows", "notices")}
        text = describe_score(score)
        if top is not None:
            from enuf.api.load import backoff_model
            from enuf.forecasting.tasks.next_word import next_word_error

            missed = next_word_error(backoff_model(loaded), *inputs, top=top, **settings)
            result |= asdict(missed)
            text += f"\nnext word      wrong {missed.error:.2%}, "
            text += f"not in the top {top:,} {missed.top_k_error:.2%}"
            text += f"\nfloor          {missed.floor.low:.1%} to {missed.floor.high:.1%} wrong, "
            text += "at this order"
    print_notices([*notices, *score.notices])
    if as_json and not per:
        print_json(result)
    elif not per:
        click.echo(text)
