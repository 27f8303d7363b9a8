"""A verb's group of options, as the options of its command."""

import re
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import click

from enuf.api.verb import Option, options_in
from enuf.base.urls import as_path


class _PathOrUrl(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Path:
        return as_path(value)


PATH = _PathOrUrl()

_TYPES = {int: click.INT, float: click.FLOAT, Path: PATH}


def flag_of(name: str) -> str:
    return "--" + name.rstrip("_").replace("_", "-")


def options_of(group: type, required: Sequence[str] = ()) -> list[click.Option]:
    """Each gives None unless it was typed, so that the verb applies the defaults."""
    declared = options_in(group).items()
    return [_option(name, it, name in required) for name, it in declared if it.kind is not None]


def check_commas(group: type, given: Mapping[str, Any]) -> None:
    """Refuse a list of numbers typed with spaces, as lmplz takes it. Its tail looks like inputs."""
    paths = given.get("inputs", ())
    strays = [str(it) for it in paths if re.fullmatch(r"[\d.]*\d,?", str(it)) and not it.exists()]
    for name, option in options_in(group).items():
        if strays and option.commas and option.kind in (int, float) and given.get(name):
            numbers = [*(f"{it:g}" for it in given[name]), *(it.rstrip(",") for it in strays)]
            flag = flag_of(name)
            raise click.UsageError(f"{flag} takes a list with commas: {flag} {','.join(numbers)}")


def _option(name: str, option: Option, required: bool) -> click.Option:
    flag, default, help = flag_of(name), option.default, option.help
    settings: dict[str, Any] = {"default": None}
    if option.kind is bool:
        flag += "" if default is False else f"/--no-{flag[2:]}"
        settings["is_flag"] = True
        default = default and flag_of(name)
    elif option.kind is dict:
        settings = {"multiple": True, "callback": _named_files}
    else:
        kind = _TYPES.get(option.kind or str, click.STRING)
        settings = {"type": _Separated(kind) if option.commas else kind}
        if option.repeat:
            settings |= {"multiple": True, "callback": _joined if option.commas else _if_any}
    if default is not None and default not in ("", ()) and default is not False:
        shown = ",".join(map(str, default)) if isinstance(default, tuple) else default
        help += f"  [default: {shown}]"
    return click.Option(
        [*(option.flags or [flag]), name],
        help=help,
        metavar=option.metavar,
        required=required or option.required,
        **settings,
    )


class _Separated(click.ParamType):  # type: ignore[type-arg]
    """A list typed with commas, such as 0,1,1."""

    def __init__(self, kind: Any) -> None:
        self.kind, self.name = kind, f"{kind.name},..."

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return tuple(self.kind.convert(part.strip(), param, ctx) for part in value.split(","))


def _if_any(_: click.Context, __: click.Parameter, given: Sequence[Any]) -> Any:
    return given or None


def _joined(_: click.Context, __: click.Parameter, lists: Sequence[Any]) -> Any:
    return tuple(chain(*lists)) or None


def _named_files(_: click.Context, __: click.Parameter, given: Sequence[str]) -> Any:
    if len(given) == 1 and "=" not in given[0]:  # for text, which has only one file
        return as_path(given[0])
    pairs = [each.partition("=") for each in given]
    if not all(name and path for name, _, path in pairs):
        raise click.BadParameter("write it as NAME=FILE")
    return {name: as_path(path) for name, _, path in pairs} or None
