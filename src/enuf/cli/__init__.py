"""The `enuf` program: it runs one command, and turns each error into one line."""

import errno
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

import click

from enuf.base.errors import EnufError, OptionError, UsageError
from enuf.base.limits import address_limit
from enuf.cli.commands import enuf
from enuf.cli.console import print_message
from enuf.cli.options import flag_of


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and give its exit status: 0 done, 1 bad data, 2 bad usage."""
    try:
        enuf.main(arguments, "enuf", standalone_mode=False)
        if sys.stdout:
            sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return 2
    except click.ClickException as error:
        return _fail(error.format_message(), error.exit_code)
    except OptionError as error:
        return _fail(error.spelt(flag_of), 2)
    except EnufError as error:
        return _fail(str(error), 2 if isinstance(error, UsageError) else 1)
    except (click.Abort, KeyboardInterrupt):
        return _fail("interrupted", 130)
    except MemoryError:
        return _fail("out of memory", 1)
    except (BrokenPipeError, SystemExit):  # Click turns a closed pipe into SystemExit
        return 0
    except (OSError, ImportError, RuntimeError, SystemError) as error:
        if isinstance(error, OSError) and error.errno not in (None, errno.ENOMEM):
            return _fail(f"{error.filename or 'output'}: {str(error.strerror).lower()}", 1)
        if limit := address_limit():  # loading a library and starting a thread fail like this
            return _fail(f"out of memory within ulimit -v {limit >> 10}: {str(error)[:80]}", 1)
        if not isinstance(error, OSError | ImportError):
            raise
        return _fail(str(error), 1)
    return 0


def run() -> NoReturn:
    """The program: `main` in a process that starts and stops as fast as it can."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin on our cores
    gc.set_threshold(200_000)  # importing Numba makes many objects and no garbage
    for stop in signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM):
        if signal.getsignal(stop) != signal.SIG_IGN:  # as it is under nohup
            signal.signal(stop, signal.default_int_handler)  # so that scratch files are removed
    sys.stderr = sys.stderr or io.StringIO()  # it may be closed
    status = main()
    with suppress(OSError):
        sys.stderr.flush()
    os._exit(status)  # neither wait for a running kernel nor take Numba apart


def _fail(message: str, status: int) -> int:
    with suppress(OSError):  # after a hang-up, there is no terminal to tell
        print_message(message)
    return status
