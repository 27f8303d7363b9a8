"""Running the stages of a build on an Executor: local threads, or a Dask cluster."""

import logging
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from queue import Empty, SimpleQueue
from typing import Any

import numpy as np

from enuf.base.arrays import Array
from enuf.base.errors import DataError, UsageError, import_extra
from enuf.base.work import report, thread_count, working
from enuf.scale.scratch import Scratch

Task = Callable[..., Array | None]
"""task(scratch, part, ...) writes that part of some arrays, and may give a few whole numbers."""

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60
_WATCH_SECONDS = 2
_SHARE_OF_WORKER = 0.5  # Dask pauses a worker well before it reaches its limit


@dataclass(frozen=True)
class Workers:
    executor: Executor
    slots: int
    """How many tasks run at once."""
    limit: float | None = None
    """The memory for each task in another process. None where tasks share this one's."""
    watch: Callable[[], None] = lambda: None
    """Called while no task ends. It raises if none ever will."""
    _stages: Iterator[int] = field(default_factory=count, init=False)
    """Numbers the stages' checkpoints. A resumed job runs the same stages in the same order."""

    def room(self, spare: int) -> int:
        """The bytes that a task may use."""
        return spare // self.slots if self.limit is None else int(min(self.limit, spare))

    def check(self, scratch: Scratch) -> None:
        """Refuse at once a scratch folder that only this machine has."""
        if not next(self._results([self.executor.submit(scratch.has, "owner")])):
            raise DataError(
                f"{scratch.parent}: the workers cannot see this folder; "
                "give --scratch a shared one, or a URL"
            )

    def run(
        self, scratch: Scratch, stage: str, task: Task, arguments: Iterable[tuple[Any, ...]]
    ) -> list[Array]:
        """One task for each tuple of arguments. Those that an earlier try finished are skipped."""
        futures, record = [], f"finished{next(self._stages)}"
        try:
            for part, given in enumerate(arguments):
                futures.append(self.executor.submit(_once, scratch, record, task, part, *given))
            for done, _ in enumerate(self._results(futures)):
                report(stage, done / len(futures))
            return [future.result() for future in futures]
        finally:
            for future in futures:
                future.cancel()

    def _results(self, futures: list[Future[Any]]) -> Iterator[Any]:
        """In the order that they end. Dask's futures wait for ever once the last worker is gone."""
        ended: SimpleQueue[Future[Any]] = SimpleQueue()
        for future in futures:
            future.add_done_callback(ended.put)
        for _ in futures:
            while True:
                try:
                    future = ended.get(timeout=_WATCH_SECONDS)
                    break
                except Empty:
                    self.watch()
            yield future.result()


def _once(scratch: Scratch, record: str, task: Task, part: int, *arguments: Any) -> Array:
    if not scratch.has(record, part):
        with working(threads=1):
            result = task(scratch, part, *arguments)
        scratch.write(record, part, np.asarray([] if result is None else result, np.int64))
    return scratch.read(record, part, np.int64)


@contextmanager
def start_workers(scheduler: Any) -> Iterator[Workers]:
    """Local threads; or a Dask address or Client; or any other Executor."""
    if isinstance(scheduler, Executor):
        yield Workers(scheduler, thread_count())
    elif scheduler is None:
        with ThreadPoolExecutor(thread_count()) as pool:
            yield Workers(pool, thread_count())
    else:
        with connect(scheduler) as client:
            workers = client.run_on_scheduler(_capacities)
            limit = min((memory or np.inf) / threads for threads, memory in workers)
            slots = sum(threads for threads, _ in workers)
            executor = client.get_executor(pure=False, retries=1)
            yield Workers(executor, slots, limit * _SHARE_OF_WORKER, partial(_await_worker, client))


@contextmanager
def connect(scheduler: Any) -> Iterator[Any]:
    """A Dask client that has a worker. What goes wrong with the cluster becomes one line."""
    dask = import_extra("distributed", "cluster")
    if not isinstance(scheduler, str | dask.Client):
        raise UsageError("scheduler must be an address, a Dask Client or an Executor")
    name = scheduler if isinstance(scheduler, str) else scheduler.scheduler.address
    with ExitStack() as stack:
        try:
            client: Any = scheduler
            if isinstance(scheduler, str):
                dask.comm.get_address_host_port(scheduler)  # a Client hangs on a malformed one
                log = logging.getLogger("distributed")  # it prints tracebacks beside our line
                stack.callback(log.setLevel, log.level)
                log.setLevel(logging.CRITICAL)
                client = dask.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
                stack.callback(client.close)
        except (OSError, ValueError):
            raise DataError(f"{name}: no Dask scheduler answers at this address") from None
        try:
            _await_worker(client)
            yield client
        except dask.KilledWorker:
            raise DataError(f"{name}: workers keep dying on one task; try less --memory") from None
        except (dask.comm.CommClosedError, CancelledError):
            raise DataError(f"{name}: the connection to the scheduler was lost") from None
        except ImportError as error:
            raise DataError(f"{name}: the cluster lacks a package: {error}") from None


def _await_worker(client: Any) -> None:
    if client.scheduler is None:
        raise CancelledError
    try:
        client.wait_for_workers(1, timeout=_WORKER_SECONDS)
    except TimeoutError:
        problem = f"the scheduler has had no workers for {_WORKER_SECONDS} seconds"
        raise DataError(f"{client.scheduler.address}: {problem}") from None


def _capacities(dask_scheduler: Any) -> list[tuple[int, int]]:
    return [(worker.nthreads, worker.memory_limit) for worker in dask_scheduler.workers.values()]
