"""enuf bounds"""

from decimal import Decimal
from typing import Any

import click

from enuf.cli import _options
from enuf.cli._console import print_json, showing_progress

_SUFFIXES = {"k": "e3", "K": "e3", "M": "e6", "G": "e9", "%": "e-2"}


def _number(text: str) -> float:
    """A number as people write it: 0.05, 5%, 1e6 or 1.2M."""
    try:
        return float(Decimal(text[:-1] + _SUFFIXES.get(text[-1:], text[-1:])))
    except ArithmeticError:
        raise click.BadParameter(f"{text!r} is not a number") from None


def _size(text: str) -> int:
    if not (number := _number(text)).is_integer():
        raise click.BadParameter(f"{text!r} is not a whole number")
    return int(number)


def _target(text: str) -> tuple[str, float]:
    metric, equals, value = text.partition("=")
    if not equals:
        raise click.BadParameter(f"write METRIC=VALUE, such as error=0.12, not {text!r}")
    return metric.strip(), _number(value)


@click.command(short_help="What theory says about B bins and M instances.")
@click.option("--bins", required=True, type=_size, metavar="B", help="How many bins there can be.")
@click.option(
    "--instances", required=True, type=_size, metavar="M", help="Training instances, such as 1.2M."
)
@click.option("--values", default="2", type=_size, metavar="K", help="How many values there are.")
@click.option(
    "--q", default="0.9", type=_number, metavar="RATE",
    help="The probability of each bin's likeliest value. The floor is 1 - q.",
)  # fmt: skip
@click.option("--zipf", default=1.0, help="The exponent of the Zipf bins.")
@click.option(
    "--noise", default="0", type=_number, metavar="RATE", help="The share of wrong training labels."
)
@click.option(
    "--skew", type=_options.Separated(click.FLOAT), metavar="C,BETA",
    help="Also bound the case where a share BETA of the bins holds all but C of the probability.",
)  # fmt: skip
@click.option(
    "--target", multiple=True, type=_target, metavar="METRIC=VALUE",
    help="A goal for error or empty_bins.  [default: one point above the floor, and 5%]",
)  # fmt: skip
@click.option("--printed", is_flag=True, help="Also show the paper's bounds, which are false.")
@click.option("--simulations", default=0, help="Check the exact values on this many training sets.")
@click.option(
    "--burstiness", default="0", type=_number, metavar="RATE",
    help="In simulations, the share of instances that repeat one in the same document of 100.",
)  # fmt: skip
@_options.seed
@_options.as_json
def command(target: tuple[tuple[str, float], ...], as_json: bool, **options: Any) -> None:
    """The empty-bin mass and error to expect from B bins and M instances, and how many
    instances a target needs. It reads no data: once you have some, use `enuf forecast`.
    """
    from enuf.api.bounds import bounds

    with showing_progress(kernels=False):
        result = bounds(target=dict(target), **options)
    if as_json:
        print_json(result)
        return

    from rich.console import Console

    from enuf.report.bounds import bounds_view

    Console(highlight=False).print(bounds_view(result))
