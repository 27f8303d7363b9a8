"""The options that choose an estimator and its settings."""

from typing import Any

import click

from enuf.cli import _labelled
from enuf.cli import _options as options

NAMES = (
    "mle, laplace, lidstone, expected-likelihood, held-out, deleted, leave-one-out, good-turing, "
    "simple-good-turing, interpolation, general-interpolation, katz, witten-bell, absolute, "
    "kneser-ney, kneser-ney-tuned, or your own as module:Class or file.py:Class"
)

lambda_ = click.option(
    "--lambda", "lambda_", type=float, help="What lidstone adds to a count.  [default: tuned]"
)
weights = click.option(
    "--weights",
    type=options.Separated(click.FLOAT),
    help="For interpolation, from unigrams up: 0.2,0.5,0.3.  [default: fitted]",
)
cutoff = click.option(
    "--cutoff",
    type=int,
    help="The largest count to re-estimate.  [default: 5 for katz, otherwise 10]",
)
settings = options.together(lambda_, weights, cutoff)
held_out = click.option(
    "--held-out",
    type=options.PATH,
    help="Text to tune the estimator on.  [default: a tenth of the documents]",
)
vocabulary = options.together(
    click.option(
        "--vocab", type=options.PATH, help="A file of words. Any other word becomes <unk>."
    ),
    click.option("--vocab-size", type=int, help="Charge unknown words as one of this many words."),
    click.option("--min-count", default=1, help="Words seen less often become <unk>."),
    click.option("--max-vocab", type=int, help="Keep only this many of the commonest words."),
)


def fold_settings(given: dict[str, Any]) -> None:
    """Move any settings among a command's options into its `estimator`."""
    from enuf.estimators.registry import find_estimator

    chosen = {name: given.pop(name, None) for name in ("lambda_", "weights", "cutoff")}
    if any(value is not None for value in chosen.values()):
        given["estimator"] = find_estimator(given.get("estimator") or "kneser-ney", **chosen)


def for_text(settings: dict[str, Any]) -> dict[str, Any]:
    """The settings without those for tables. Text takes one class map, which needs no name."""
    classes = settings["classes"]
    if isinstance(classes, dict):
        classes, *others = classes.values()
        if others:
            raise click.UsageError("text takes one file of --classes")
    return _labelled.for_text(settings | {"classes": None}) | {"classes": classes}
