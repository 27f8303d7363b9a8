"""enuf system"""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from enuf.cli import _options
from enuf.cli._console import print_json, print_notices, showing_progress

_NAMES = ("tagger", "senses", "attachment", "compounds", "class-attachment")
_LISTS = ("--train", "--test", "--apply")


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Read --train a b as --train a --train b, so that a shell's wildcards work."""
        spelt: list[str] = []
        for argument in args:
            is_path = not argument.startswith("-") and (argument not in _NAMES or args[0] in _NAMES)
            if is_path and len(spelt) > 1 and spelt[-2] in _LISTS:
                spelt.append(spelt[-2])
            spelt.append(argument)
        return super().parse_args(ctx, spelt)


def _paths(
    name: str, help: str, required: bool = False
) -> Callable[[_options.Command], _options.Command]:
    return click.option(
        name, multiple=True, required=required, type=_options.PATH, metavar="INPUT...", help=help
    )


@click.command(cls=_Command, short_help="Run one of the five systems of Lauer's Table 1.")
@click.argument("name", type=click.Choice(_NAMES), metavar="NAME")
@_paths("--train", "The data to learn from.", required=True)
@_paths("--test", "Labelled cases to measure it on.  [default: cross-validate]")
@_paths("--apply", "Print a decision for each of these new cases, and measure nothing.")
@click.option("--forecast", is_flag=True, help="Also forecast the error with more training data.")
@click.option(
    "--at", type=_options.Separated(click.FLOAT), metavar="FACTOR,...",
    help="Forecast for these multiples of the data.  [default: 2,10,100]",
)  # fmt: skip
@click.option("--target", metavar="METRIC=VALUE", help="Forecast the data for error or accuracy.")
@click.option("--label", help="tagger: the column of tags.  [default: tag, upos or the second]")
@click.option("--strip", metavar="REGEX", help="tagger: cut what matches from each tag.")
@click.option("--tokenize", metavar="whitespace|words", help="tagger: how --apply cuts its text.")
@click.option("--sentences", metavar="lines|split", help="tagger: how --apply finds sentences.")
@click.option("--roget", type=_options.PATH, help="senses, compounds: Roget's Thesaurus of 1911.")
@click.option("--categories", type=_options.PATH, help="senses: a table of word, sense, category.")
@click.option("--wordnet", type=_options.PATH, help="compounds, class-attachment: its folder.")
@click.option(
    "--model", metavar="dependency|adjacency|both",
    help="compounds: which pairs to compare.  [default: both]",
)  # fmt: skip
@click.option(
    "--words/--no-words", default=None,
    help="compounds: use the nouns themselves, as well as their classes.  [default: words]",
)  # fmt: skip
@click.option("--confidence", type=float, help="class-attachment: what the t-test must reach.")
@click.option("--encoding", default="utf-8", help="The inputs' encoding.")
@_options.seed
@_options.threads
@_options.as_json
def command(
    name: str,
    train: tuple[Path, ...],
    test: tuple[Path, ...],
    apply: tuple[Path, ...],
    threads: int | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Train the system NAME, then measure it or apply it.

    \b
    tagger            parts of speech; learns from tagged text
    senses            word senses; from plain text and --roget, or from labelled contexts
    attachment        where a preposition attaches; from tagged text, or labelled phrases
    compounds         how three nouns are bracketed; from tagged text
    class-attachment  where a preposition attaches; from labelled phrases and --wordnet
    """
    from enuf.api.system import system, train_system

    if not apply:
        with showing_progress(threads):
            result = system(name, train=train, test=test or None, **options)
        print_notices([*result.notices, *(result.forecast.warnings if result.forecast else ())])
        if as_json:
            print_json(result.to_dict())
            return
        from enuf.report.system import describe_system

        click.echo(describe_system(result, min(shutil.get_terminal_size().columns, 100)))
        return

    del options["seed"]
    if any([test, *map(options.pop, ("forecast", "at", "target"))]):
        raise click.UsageError("--apply measures nothing: leave out --test and the forecast")
    with showing_progress(threads):
        decisions = train_system(name, train, **options).apply(apply)
    if as_json:
        print_json(decisions)
    else:
        click.echo("\n".join(decisions))
