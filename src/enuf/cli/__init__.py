"""The `enuf` command. Each subcommand is the `command` of the module with its name.

Those modules import the library inside their functions, so that help stays quick.
"""

import gc
import os
import pkgutil
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

import click

from enuf import __version__
from enuf.base.errors import EnufError, UsageError
from enuf.cli._console import print_message


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (module.name for module in pkgutil.iter_modules(__path__))
        return sorted(name for name in names if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"enuf.cli.{cmd_name}").command
        return command


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True}
)
@click.version_option(__version__)
def enuf() -> None:
    """How much training data is enough? Forecast it, and train count-based models."""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and give its exit status: 0 done, 1 bad data, 2 bad usage."""
    try:
        enuf.main(arguments, "enuf", standalone_mode=False)
        sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return 2
    except click.ClickException as error:
        return _fail(error.format_message(), error.exit_code)
    except EnufError as error:
        return _fail(str(error), 2 if isinstance(error, UsageError) else 1)
    except (click.Abort, KeyboardInterrupt):
        return _fail("interrupted", 130)
    except MemoryError:
        return _fail("out of memory", 1)
    except (BrokenPipeError, SystemExit):  # Click turns a closed pipe into SystemExit
        return 0
    except OSError as error:
        return _fail(f"{error.filename or 'output'}: {str(error.strerror or error).lower()}", 1)
    return 0


def run() -> NoReturn:
    """The program: `main` in a process that starts and stops as fast as it can."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin on our cores
    gc.set_threshold(200_000)  # importing Numba makes many objects and no garbage
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that scratch files are removed
    status = main()
    sys.stderr.flush()
    os._exit(status)  # neither wait for a running kernel nor take Numba apart


def _fail(message: str, status: int) -> int:
    print_message(message)
    return status
