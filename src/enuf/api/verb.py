"""How an option is declared, and the one place where options are checked."""

import inspect
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from functools import cache, wraps
from typing import Any, NamedTuple, ParamSpec, TypeVar, cast, get_args

from enuf.base.errors import OptionError, check_whole
from enuf.base.work import working

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")
Group = TypeVar("Group", bound=Mapping[str, Any])


class Option(NamedTuple):
    """The annotation of a key in a group of options. The command line is made from these."""

    help: str
    default: Any = None
    kind: type | None = str
    """What the command reads it as. None for an option that only Python has."""
    metavar: str | None = None
    commas: bool = False
    """Whether it is a list, typed with commas."""
    repeat: bool = False
    """Whether it can be typed several times."""
    flags: tuple[str, ...] = ()
    """Its flags, where they are not its name with hyphens."""
    required: bool = False


@cache
def options_in(group: type) -> dict[str, Option]:
    return {name: get_args(hint)[1] for name, hint in group.__annotations__.items()}


def verb(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """For a function of `**options: Unpack[Group]`, which gets those that were really given.

    It refuses any other option, sets the threads and the progress, and lists the options in the
    function's signature for `help` and notebooks.
    """
    signature = inspect.signature(function)
    *named, rest = signature.parameters.values()
    (group,) = get_args(rest.annotation)
    declared = options_in(group)

    @wraps(function)
    def checked(*arguments: Any, **given: Any) -> Returned:
        own = {each.name: given.pop(each.name) for each in named if each.name in given}
        _refuse_others(given, group, function.__name__)
        options = {name: it for name, it in given.items() if not _is_default(it, declared[name])}
        check_whole("seed", options.get("seed", 0), 0)
        with working(options.get("threads"), options.get("progress")):
            return function(*arguments, **own, **options)

    listed = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=option.default)
        for name, option in declared.items()
    ]
    cast(Any, checked).__signature__ = signature.replace(parameters=[*named, *listed])
    return checked


def settle(given: Mapping[str, Any], group: type[Group], use: str) -> Group:
    """Every option of the group that suits this use, with the defaults. Others are refused."""
    _refuse_others(given, group, use)
    for name, option in options_in(group).items():
        if option.required and name not in given:
            raise OptionError(name, f"is needed for {use}")
    return cast(
        Group, {name: given.get(name, it.default) for name, it in options_in(group).items()}
    )


def pick(options: Mapping[str, Any], *groups: type) -> dict[str, Any]:
    """The options of these groups, to pass on as keywords."""
    names = {name for group in groups for name in options_in(group)}
    return {name: value for name, value in options.items() if name in names}


def _refuse_others(given: Mapping[str, Any], group: type, use: str) -> None:
    for name in sorted(given.keys() - options_in(group).keys()):
        close = get_close_matches(name, options_in(group), 1, 0.8)
        raise OptionError(name, f"is not an option for {use}", *close)


def _is_default(value: object, option: Option) -> bool:
    plain = isinstance(value, str | int | float | tuple)
    return value is None or (
        plain and type(value) is type(option.default) and value == option.default
    )
