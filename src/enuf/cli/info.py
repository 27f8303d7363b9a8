import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from enuf.cli import _options as options
from enuf.cli._console import print_json, print_notices, showing_progress


@click.command()
@options.model
@options.threads
@options.as_json
def command(model: Path, as_json: bool, threads: int | None) -> None:
    """Show a model's sizes and how it was made, and check that each context sums to 1."""
    from enuf.api.load import load
    from enuf.models.ngram.class_model import ClassModel
    from enuf.models.ngram.info import Info
    from enuf.report.models import describe_facts, describe_info
    from enuf.report.rows import write_text

    with showing_progress(threads):
        loaded = load(model)
        if isinstance(loaded, ClassModel):
            info: Any = {"order": loaded.order, "ngrams": loaded.sizes, **loaded.training}
        else:
            info = loaded.info()
    print_notices(loaded.notices)
    if as_json:
        facts = asdict(info) if isinstance(info, Info) else info
        print_json({name: value for name, value in facts.items() if name != "notices"})
    else:
        text = describe_info(info) if isinstance(info, Info) else describe_facts(info)
        write_text(sys.stdout.buffer, [f"{text}\n".encode()])
