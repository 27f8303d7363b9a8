"""What commands print: results on standard output, progress and notices on standard error."""

import re
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from threading import Lock
from typing import Any

import click

from enuf.base.work import working

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_BLAS = "scipy.linalg.cython_blas"
_QUIET_SECONDS = 1.0  # quick jobs show no progress
_LOG_SECONDS = 10.0  # between lines, where standard error is not a terminal


def print_json(result: object) -> None:
    """One line of JSON. Dataclasses and arrays are spelt out; infinity becomes null."""
    import orjson

    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS | orjson.OPT_APPEND_NEWLINE
    click.echo(orjson.dumps(result, option=options, default=str), nl=False)


def print_message(message: str) -> None:
    """One line on standard error. A file's name or text in it cannot steer the terminal."""
    line = " ".join(message.splitlines())
    click.echo(f"enuf: {_CONTROL.sub(lambda found: repr(found[0])[1:-1], line)}", err=True)


def print_notices(notices: Iterable[str]) -> None:
    for notice in notices:
        print_message(f"note: {notice}")


@contextmanager
def showing_progress(threads: int | None = None, *, kernels: bool = True) -> Iterator[None]:
    """Show the progress of the work inside the block. Print results after it."""
    with ExitStack() as stack, working(threads, _Display(stack).update):
        if kernels and _BLAS not in sys.modules:
            _start_numba()
        yield


def _start_numba() -> None:
    """Run a first kernel as if SciPy were absent.

    Numba imports SciPy's BLAS then, if it can. That is a sixth of our start-up, and no kernel of
    ours uses it.
    """
    from enuf.data.text.vocabulary import Vocabulary

    sys.modules[_BLAS] = None  # type: ignore[assignment]
    try:
        Vocabulary.of()
    finally:
        del sys.modules[_BLAS]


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
