"""A user's own object, by its name."""

from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from runpy import run_path

from enuf.base.errors import UsageError


def imported(name: str, kind: str) -> object:
    """What module:object or file.py:object names. `kind` says what it is for, in a message."""
    home, _, attribute = name.rpartition(":")
    beside = Path(f"{home}.py")  # a command, unlike python -m, does not look in this folder
    try:
        if home.endswith(".py") or (beside.is_file() and not find_spec(home.partition(".")[0])):
            return run_path(home if home.endswith(".py") else str(beside))[attribute]
        return resolve_name(name)
    except KeyError:
        raise UsageError(f"cannot load the {kind} {name}: {home} has no {attribute!r}") from None
    except (ImportError, AttributeError, ValueError, OSError, SyntaxError) as error:
        raise UsageError(f"cannot load the {kind} {name}: {error}") from None
