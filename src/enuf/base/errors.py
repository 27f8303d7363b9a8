"""The one family of errors. Each message is one line: the file, the place and the cause."""

from collections.abc import Callable, Collection
from importlib import import_module
from numbers import Integral
from typing import Any


class EnufError(Exception):
    """Anything that enuf refuses to do."""


class DataError(EnufError, ValueError):
    """An input or output cannot be used. The command exits with status 1."""


class UsageError(EnufError, ValueError):
    """The options make no sense. The command exits with status 2."""


class OptionError(UsageError):
    """About one option, which Python and the command each spell in their own way."""

    def __init__(self, option: str, problem: str, likely: str | None = None) -> None:
        super().__init__(option, problem, likely)

    def spelt(self, spell: Callable[[str], str]) -> str:
        option, problem, likely = self.args
        return f"{spell(option)} {problem}" + (f"; did you mean {spell(likely)}?" if likely else "")

    def __str__(self) -> str:
        return self.spelt(str)


def check_choice(option: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise UsageError(f"{option} must be one of {', '.join(choices)}, not {value!r}")


def check_whole(option: str, value: object, least: int, most: int | None = None) -> None:
    if isinstance(value, Integral) and least <= int(value) and (most is None or int(value) <= most):
        return
    bounds = f"of at least {least:,}" if most is None else f"from {least:,} to {most:,}"
    raise UsageError(f"{option} must be a whole number {bounds}, not {value!r}")


def import_extra(module: str, extra: str) -> Any:
    """Import an optional dependency, or say which extra installs it."""
    try:
        return import_module(module)
    except ModuleNotFoundError:
        package = module.partition(".")[0]
        raise UsageError(f"this needs {package}: install enuf with the [{extra}] extra") from None
