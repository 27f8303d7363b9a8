"""Options that several commands share. Each has the name of its Python keyword."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


class Separated(click.ParamType):  # type: ignore[type-arg]
    """A list typed with commas, such as 0,1,1."""

    def __init__(self, kind: click.ParamType) -> None:  # type: ignore[type-arg]
        self.kind, self.name = kind, f"{kind.name},..."

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if not isinstance(value, str):
            return value
        return tuple(self.kind.convert(part.strip(), param, ctx) for part in value.split(","))


PATH = click.Path(path_type=Path, allow_dash=True, readable=False)

inputs = click.argument("inputs", nargs=-1, required=True, type=PATH, metavar="INPUT...")
model = click.argument("model", type=PATH)
output = click.option(
    "-o", "--output", required=True, type=PATH, help="The model to write: .enuf, .arpa or .arpa.gz."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
order = click.option("--order", default=3, help="The length of the longest n-gram.")
seed = click.option("--seed", default=0, type=click.IntRange(0), help="Seeds every random choice.")
threads = click.option("--threads", type=int, help="How many threads to use.  [default: all cores]")
reading = together(
    click.option("--format", help="The inputs' format.  [default: from the extension]"),
    click.option("--field", default="text", help="The field of each record that holds the text."),
    click.option("--encoding", default="utf-8", help="The inputs' encoding."),
)
tokenizing = together(
    click.option(
        "--tokenize",
        metavar="whitespace|words|chars|FILE",
        help="How text is cut into tokens. FILE is a SentencePiece .model or a Hugging Face "
        "tokenizer.json.  [default: whitespace, or as the model was trained]",
    ),
    click.option("--lower/--no-lower", default=None, help="Put the text in lower case."),
    click.option(
        "--sentences",
        metavar="lines|split|none",
        help="A sentence is a line, is found by its punctuation, or is a whole document.  "
        "[default: lines, or as the model was trained]",
    ),
)
