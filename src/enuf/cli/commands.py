"""The commands. Each calls the verb of its name, and says what to print of the result.

They import their views inside the function, so that help stays quick.
"""

import shutil
import textwrap
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import click

import enuf as library
from enuf.api import options as shared
from enuf.api import verb_options as groups
from enuf.base.streams import descriptor_of
from enuf.cli.console import Printout, print_result, showing_progress, write
from enuf.cli.options import PATH, check_commas, options_of

_SYSTEMS = ("tagger", "senses", "attachment", "compounds", "class-attachment")
_LISTS = ("--train", "--test", "--apply")

Inputs = tuple[Path, ...]
Handler = Callable[..., Printout]


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(library.__version__)
def enuf() -> None:
    """How much training data is enough? Forecast it, and train count-based models."""


def command(
    group: type,
    *own: click.Parameter,
    required: Sequence[str] = (),
    kind: type[click.Command] = click.Command,
) -> Callable[[Handler], Handler]:
    """Add a command with its own parameters, its verb's options, and --json."""

    def add(handler: Handler) -> Handler:
        def run(as_json: bool, **given: Any) -> None:
            check_commas(group, given)
            with showing_progress():
                printout = handler(as_json, **given)
            print_result(printout, as_json)

        as_json = click.Option(
            ["--json", "as_json"], is_flag=True, help="Print the result as JSON."
        )
        parameters = [*own, *options_of(group, required), as_json]
        enuf.add_command(kind(handler.__name__, None, run, parameters, handler.__doc__))
        return handler

    return add


def _paths(metavar: str = "INPUT...", required: bool = True) -> click.Argument:
    return click.Argument(["inputs"], required, nargs=-1, type=PATH, metavar=metavar)


def _width() -> int:
    return min(shutil.get_terminal_size((100, 0)).columns, 100)


def _is_piped(options: Mapping[str, Any], as_json: bool, what: str = "model") -> bool:
    """Whether the output takes standard output, which then has room for nothing else."""
    piped = descriptor_of(options["output"]) == 1
    if piped and as_json:
        raise click.UsageError(f"the {what} and the JSON cannot both go to standard output")
    return piped


def _written(summary: tuple[Any, str], notices: Sequence[str], piped: bool) -> Printout:
    return Printout(summary[0], None if piped else summary[1], notices)


_MODEL = click.Argument(["model"], type=PATH)


@command(groups.ForecastOptions, _paths(required=False))
def forecast(_: bool, inputs: Inputs, **options: Any) -> Printout:
    """Say how much better more data would make a model, and how much a target needs."""
    from enuf.report.forecast import describe

    result = library.forecast(*inputs, **options)
    return Printout(result, describe(result, _width()), result.warnings)


@command(groups.DemoOptions, _paths("[INPUT...]", required=False))
def demo(_: bool, inputs: Inputs, **options: Any) -> Printout:
    """Forecast from a tenth of some data, then show the truth.

    With no INPUT, the data is handwritten digits, and State of the Union speeches.
    """
    from enuf.report.demo import describe_demo

    result = library.demo(*inputs, **options)
    pairs = [(it.pilot, it.whole) for it in (result.labelled, result) if it]
    return Printout(result, describe_demo(pairs, is_ours=not inputs))


@command(groups.BoundsOptions)
def bounds(_: bool, **options: Any) -> Printout:
    """Say what theory expects of B bins and M instances.

    It reads no data: once you have some, use `enuf forecast`.
    """
    from enuf.report.bounds import bounds_text

    result = library.bounds(**options)
    return Printout(result, bounds_text(result, _width()))


@command(groups.TestSizeOptions)
def testsize(_: bool, **options: Any) -> Printout:
    """Say how many test rows it takes to measure a score, or to tell two models apart."""
    result = library.testsize(**options)
    return Printout(result, textwrap.fill(result.verdict, _width()))


@command(groups.CompareOptions, _paths())
def compare(_: bool, inputs: Inputs, **options: Any) -> Printout:
    """Compare estimators and orders on text, or chains of bins on a table."""
    from enuf.report.comparison import describe_advice, describe_comparison

    result = library.compare(*inputs, **options)
    if isinstance(result, library.Advice):
        return Printout(result, describe_advice(result), result.warnings)
    notices = result.notices + (result.advice.warnings if result.advice else ())
    return Printout(result, describe_comparison(result), notices)


@command(groups.CountsOptions, _paths())
def counts(as_json: bool, inputs: Inputs, **options: Any) -> Printout:
    """Count n-grams, and show what each estimator makes of a count."""
    from enuf.report.counts import describe_counts

    piped = _is_piped(options, as_json, "counts")
    result = library.counts(*inputs, **options)
    return Printout(result, None if piped else describe_counts(result), result.notices)


@command(groups.TrainOptions, _paths(), required=["output"])
def train(as_json: bool, inputs: Inputs, **options: Any) -> Printout:
    """Train a model on text, n-gram counts or a labelled table, and save it."""
    from enuf.report.models import trained

    piped = _is_piped(options, as_json)
    model = library.train(*inputs, **options)
    return _written(trained(model, options["output"]), model.notices, piped)


_PREFIX = click.Option(
    ["--prefix"], help="Start the names of the fields added to JSONL records with this."
)


@command(groups.ScoreOptions, _MODEL, _paths(), _PREFIX)
def score(as_json: bool, model: Path, inputs: Inputs, prefix: str, **options: Any) -> Printout:
    """Score text or a labelled table with a model."""
    from enuf.report.scores import RowWriter, describe_score

    if options["per"] is None:
        result = library.score(model, *inputs, **options)
        text = describe_score(result) if isinstance(result, library.Score) else str(result)
        return Printout(result, text, result.notices)
    rows = RowWriter(inputs, options["format"], options["per"], prefix, as_json)
    total = library.score(model, *inputs, output=lambda *it: write(rows.lines(*it)), **options)
    return Printout(None, None, (*rows.notices, *total.notices))


_GIVEN = click.Argument(["given"], default="", metavar="CONTEXT|TABLE")


@command(groups.PredictOptions, _MODEL, _GIVEN)
def predict(as_json: bool, model: Path, given: str, **options: Any) -> Printout:
    """Show the likeliest words after a context, or a label for each row of a table."""
    from enuf.report.predictions import decision_lines, word_lines

    loaded = library.load(model)
    result = library.predict(loaded, given, **options)
    if not isinstance(result, list):
        write(decision_lines(result, as_json))
        return Printout(None, None)
    return Printout([each._asdict() for each in result], word_lines(result), loaded.notices)


_COUNT = click.Option(["-n", "--count"], default=1, show_default=True, help="How many sentences.")


@command(groups.GenerateOptions, _MODEL, _COUNT)
def generate(as_json: bool, model: Path, count: int, **options: Any) -> Printout:
    """Sample sentences from a model."""
    from enuf.api.load import text_model

    loaded = text_model(model)
    output = None if as_json else lambda made: write(f"{each}\n".encode() for each in made)
    return Printout(library.generate(loaded, count, output=output, **options), None, loaded.notices)


@command(shared.Work, _MODEL)
def info(_: bool, model: Path, **options: Any) -> Printout:
    """Show a model's sizes and how it was made, and check that each context sums to 1."""
    from enuf.report.models import describe_facts, describe_info

    result = library.info(model, **options)
    if isinstance(result, dict):
        return Printout(result, describe_facts(result))
    return Printout(result, describe_info(result), result.notices)


@command(groups.ConvertOptions, _MODEL, required=["output"])
def convert(as_json: bool, model: Path, **options: Any) -> Printout:
    """Convert a model to ARPA, .enuf or a compact file, or limit its words or its order."""
    from enuf.report.models import converted

    piped = _is_piped(options, as_json)
    result = library.convert(model, **options)
    return _written(converted(result, options["output"]), result.notices, piped)


@command(groups.PruneOptions, _MODEL, required=["output"])
def prune(as_json: bool, model: Path, **options: Any) -> Printout:
    """Shrink a model by dropping the n-grams that matter least."""
    from enuf.report.models import pruned

    piped = _is_piped(options, as_json)
    result = library.prune(model, **options)
    return _written(pruned(result, options["output"]), result.notices, piped)


@command(groups.MixOptions, _paths("MODEL..."), required=["output"])
def mix(as_json: bool, inputs: Inputs, **options: Any) -> Printout:
    """Interpolate models, and merge them into one."""
    from enuf.report.models import mixed

    piped = _is_piped(options, as_json)
    result = library.mix(*inputs, **options)
    return _written(mixed(result, inputs, options["output"]), result.notices, piped)


@command(groups.SelectOptions, _paths("POOL..."))
def select(as_json: bool, inputs: Inputs, output: Path | None, **options: Any) -> Printout:
    """Keep the texts of a pool that are most like some text, or the rows most worth labelling."""
    from enuf.report.scores import kept_lines

    path = None if descriptor_of(output) == 1 else output
    to = path or (lambda kept: write([kept_lines(kept, as_json)]))
    result = library.select(*inputs, output=to, **options)
    summary = (
        f"kept {result.kept:,} of {result.total:,} {'rows' if options['improve'] else 'texts'}"
    )
    if path is None:
        return Printout(None, None, (*result.notices, summary))
    return Printout(result, f"{path}: {summary}", result.notices)


class _WithLists(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Read --train a b as --train a --train b, so that a shell's wildcards work."""
        spelt: list[str] = []
        for argument in args:
            is_name = argument in _SYSTEMS and args[0] not in _SYSTEMS
            if not (is_name or argument.startswith("-")) and len(spelt) > 1 and spelt[-2] in _LISTS:
                spelt.append(spelt[-2])
            spelt.append(argument)
        return super().parse_args(ctx, spelt)


_NAME = click.Argument(["name"], type=click.Choice(_SYSTEMS), metavar="NAME")


@command(groups.SystemOptions, _NAME, kind=_WithLists)
def system(_: bool, name: str, **options: Any) -> Printout:
    """Train one of the five systems of Lauer's Table 1, then measure it or apply it.

    \b
    tagger            parts of speech; learns from tagged text
    senses            word senses; from plain text and --roget, or from labelled contexts
    attachment        where a preposition attaches; from tagged text, or labelled phrases
    compounds         how three nouns are bracketed; from tagged text
    class-attachment  where a preposition attaches; from labelled phrases and --wordnet
    """
    result = library.system(name, **options)
    if isinstance(result, list):
        return Printout(result, "\n".join(result))
    notices = result.notices + (result.forecast.warnings if result.forecast else ())
    return Printout(result, result.describe(_width()), notices)
