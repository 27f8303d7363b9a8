"""What commands print: results on standard output, progress and notices on standard error."""

import re
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from threading import Lock
from typing import Any, NamedTuple

import click

from enuf.base.results import Result
from enuf.base.streams import standard_output
from enuf.base.work import working

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_QUIET_SECONDS = 1.0  # quick jobs show no progress
_LOG_SECONDS = 10.0  # between lines, where standard error is not a terminal


class Printout(NamedTuple):
    """What is left to print when a command's work is done. None is nothing."""

    data: Any
    """For --json: a result, or plain data."""
    text: str | None
    notices: Sequence[str] = ()


def print_result(printout: Printout, as_json: bool) -> None:
    data, text, notices = printout
    for notice in notices:
        print_message(f"note: {notice}")
    if as_json and data is not None:
        import orjson

        data = data.to_dict() if isinstance(data, Result) else data
        options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS | orjson.OPT_APPEND_NEWLINE
        write([orjson.dumps(data, option=options, default=str)])
    elif not as_json and text is not None:
        write([f"{text}\n".encode(errors="backslashreplace")])


def write(pieces: Iterable[bytes | memoryview]) -> None:
    standard_output().writelines(pieces)


def print_message(message: str) -> None:
    """One line on standard error. A file's name or text in it cannot steer the terminal."""
    line = " ".join(message.splitlines())
    click.echo(f"enuf: {_CONTROL.sub(lambda found: repr(found[0])[1:-1], line)}", err=True)


@contextmanager
def showing_progress() -> Iterator[None]:
    """Show the progress of the work inside the block. Print results after it."""
    with ExitStack() as stack, working(progress=_Display(stack).update):
        yield


class _Display:
    def __init__(self, stack: ExitStack) -> None:
        self.stack, self.lock = stack, Lock()
        self.next_shown = time.monotonic() + _QUIET_SECONDS
        self.said_compiling = False
        self.bar: Any = None

    def update(self, stage: str, fraction: float | None) -> None:
        with self.lock:
            if stage == "compiling":
                if not self.said_compiling:
                    click.echo(
                        "enuf: compiling for this machine; later runs start at once", sys.stderr
                    )
                self.said_compiling = True
            elif time.monotonic() >= self.next_shown:
                self._show(stage if fraction is None else f"{stage} {fraction:.0%}")

    def _show(self, message: str) -> None:
        if not sys.stderr.isatty():
            click.echo(f"enuf: {message}", err=True)
            self.next_shown = time.monotonic() + _LOG_SECONDS
            return
        from rich.console import Console
        from rich.live import Live
        from rich.spinner import Spinner
        from rich.text import Text

        if self.bar is None:
            self.bar = Spinner("dots")
            console = Console(stderr=True)
            self.stack.enter_context(
                Live(self.bar, console=console, transient=True, redirect_stdout=False)
            )
        self.bar.update(text=Text(message))
