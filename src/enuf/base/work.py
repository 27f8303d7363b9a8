"""Threads and progress. A public verb sets both once, for all the work below it."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from itertools import chain, islice, pairwise
from typing import Any, TypeVar

from enuf.base.errors import check_whole
from enuf.base.limits import cpu_quotas

Item = TypeVar("Item")
Result = TypeVar("Result")

Progress = Callable[[str, float | None], None]
"""Called with what is being done, and the fraction that is finished where it is known."""

MAX_THREADS = 1024
_LEAST_PER_TASK = 1 << 16
_MOST_PER_TASK = 1 << 21  # short tasks balance the threads and let Ctrl-C through

_threads: ContextVar[int | None] = ContextVar("threads", default=None)
_progress: ContextVar[Progress | None] = ContextVar("progress", default=None)


@contextmanager
def working(threads: int | None = None, progress: Progress | None = None) -> Iterator[None]:
    """Use these threads and this callback inside the block. None keeps the outer setting."""
    if threads is not None:
        check_whole("threads", threads, 1, MAX_THREADS)
    outer_threads = _threads.set(threads or _threads.get())
    outer_progress = _progress.set(progress or _progress.get())
    try:
        yield
    finally:
        _threads.reset(outer_threads)
        _progress.reset(outer_progress)


def report(stage: str, fraction: float | None = None) -> None:
    if progress := _progress.get():
        progress(stage, fraction)


def thread_count() -> int:
    if threads := _threads.get():
        return threads
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min((cores or 1, *cpu_quotas()))


def parallel_map(task: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`map` on threads, in order, and only a few items ahead. Inside a task, work is serial."""
    threads = thread_count()
    items = iter(items)
    ahead = deque(islice(items, 2 if threads > 1 else 0))
    alone = len(ahead) < 2  # starting threads would cost more than a small task
    items = chain((ahead.popleft() for _ in range(len(ahead))), items)  # which lets each go
    if alone:
        yield from map(task, items)
        return

    def serially(item: Item) -> Result:
        _threads.set(1)
        return task(item)

    # A pool for each call costs little, and leaves no threads for a fork to lose.
    pool = ThreadPoolExecutor(threads)
    running: deque[Future[Result]] = deque()
    try:
        for item in items:
            running.append(pool.submit(copy_context().run, serially, item))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def ranges(size: int, parts: int | None = None) -> list[tuple[int, int]]:
    """Cut range(size) into even pieces: `parts` of them, or as many as suit the threads."""
    if parts is None:
        parts = max(min(4 * thread_count(), size // _LEAST_PER_TASK), size // _MOST_PER_TASK, 1)
    return list(pairwise(size * part // parts for part in range(parts + 1)))


def parallel_ranges(task: Callable[..., Result], size: int, *arguments: Any) -> list[Result]:
    """Run task(first, last, *arguments) over the pieces of range(size)."""
    return list(parallel_map(lambda piece: task(*piece, *arguments), ranges(size)))
