"""Spreading work over threads and processes."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, closing
from contextvars import ContextVar
from functools import cache, partial
from typing import TypeVar

from joblib import effective_n_jobs

from dessandbox.work import supervisor
from dessandbox.work.blas import one_blas_thread
from dessandbox.work.processes import WorkerPool, may_start_processes
from dessandbox.work.reporting import progress, report, set_within

T = TypeVar("T")
R = TypeVar("R")

Task = Callable[[], list[R]]  # maps one batch of items

# Work stays in the caller's thread for this long. Anything shorter does not pay for starting workers.
SECONDS_BEFORE_THREADS = 0.01
SECONDS_BEFORE_PROCESSES = 0.5
REPORT_SECONDS = 0.25  # between reports while a caller waits for a result, so that it can be cancelled

_n_jobs: ContextVar[int] = ContextVar("n_jobs", default=-1)
_effective = cache(effective_n_jobs)


def workers(n_jobs: int) -> AbstractContextManager[None]:
    """Within this block, use `n_jobs` cores in place of all. Results do not depend on it."""
    return set_within(_n_jobs, n_jobs)


def n_workers() -> int:
    """How many cores long work may use here."""
    return 1 if supervisor.is_crowded() else _effective(_n_jobs.get())


def parallel_map(function: Callable[[T], R], items: Sequence[T], what: str, *, processes: bool = False) -> Iterator[R]:
    """Map `function` over `items` in order, on all cores once the work proves long enough to pay for them."""
    done = 0

    def report_progress() -> None:
        report(what, done, len(items))

    with closing(_results(function, items, processes, report_progress)) as results:
        for result in results:
            done += 1
            report_progress()
            yield result


def as_finished(function: Callable[[T], R], items: Sequence[T], n_jobs: int) -> Generator[R, None, None]:
    """Map `function` over long tasks on `n_jobs` processes, and yield each result as soon as it is there.

    The processes are this caller's own, so closing the generator ends the running tasks at once.
    """
    n_jobs = min(_effective(n_jobs), len(items))
    if n_jobs <= 1 or not may_start_processes():
        yield from map(function, items)
        return
    with closing(WorkerPool(n_jobs)) as pool:
        tasks = (partial(_map, function, [item]) for item in items)
        yield from _spread(pool.submit, tasks, n_jobs, lambda: None, ordered=False)


def _results(
    function: Callable[[T], R], items: Sequence[T], processes: bool, while_waiting: Callable[[], None]
) -> Generator[R, None, None]:
    """Work in the caller's thread until the rest is worth spreading."""
    threshold = SECONDS_BEFORE_PROCESSES if processes else SECONDS_BEFORE_THREADS
    spent = 0.0
    for done, item in enumerate(items):
        seconds_each = spent / max(done, 1)
        seconds_left = seconds_each * (len(items) - done - 1)
        if spent > threshold and seconds_left > 2 * threshold and (n_jobs := n_workers()) > 1:
            size = max(1, int(threshold / 5 / seconds_each))  # long enough to outweigh sending, short enough to pause
            batches = (items[start : start + size] for start in range(done, len(items), size))
            tasks = (partial(_map, function, batch) for batch in batches)
            if not (processes and may_start_processes()):
                yield from _on_threads(tasks, n_jobs, while_waiting)
                return
            pool = _shared_pool(n_jobs, os.getpid())
            if not pool.is_busy():  # another caller's batches may be long, so working on here beats waiting for them
                yield from _spread(pool.submit, tasks, n_jobs, while_waiting, ordered=True)
                return
        started = time.perf_counter()
        result = function(item)
        spent += time.perf_counter() - started
        yield result


@cache
def _shared_pool(n_jobs: int, pid: int) -> WorkerPool:
    """There is one for each `pid`, since a forked process cannot use its parent's."""
    return WorkerPool(n_jobs)


def _on_threads(tasks: Iterable[Task[R]], n_jobs: int, while_waiting: Callable[[], None]) -> Iterator[R]:
    """The threads pause whenever their caller has to, and stop when it gives up."""
    caller_left = threading.Event()

    def stop_if_left(what: str, done: int, total: int) -> None:
        if caller_left.is_set():
            raise CancelledError

    listener = supervisor.helper_listener(stop_if_left)

    def run(task: Task[R]) -> list[R]:
        with progress(listener):
            report("Starting", 0, 1)
            return task()

    with ThreadPoolExecutor(n_jobs) as threads:
        try:
            yield from _spread(lambda task: threads.submit(run, task), tasks, n_jobs, while_waiting, ordered=True)
        finally:
            caller_left.set()


def _spread(
    submit: Callable[[Task[R]], Future[list[R]]],
    tasks: Iterable[Task[R]],
    n_jobs: int,
    while_waiting: Callable[[], None],
    *,
    ordered: bool,
) -> Iterator[R]:
    """Only a few tasks are submitted at a time, so the work stops soon when its caller pauses or gives up."""
    submitted: deque[Future[list[R]]] = deque()

    def take() -> list[R]:
        awaited = [submitted[0]] if ordered else list(submitted)
        while not (finished := wait(awaited, REPORT_SECONDS, FIRST_COMPLETED).done):
            while_waiting()
        future = finished.pop()
        submitted.remove(future)
        return future.result()

    try:
        for task in tasks:
            submitted.append(submit(task))
            if len(submitted) > 2 * n_jobs:
                yield from take()
        while submitted:
            yield from take()
    finally:
        for future in submitted:
            future.cancel()


def _map(function: Callable[[T], R], batch: Sequence[T]) -> list[R]:
    with workers(1), one_blas_thread():
        return [function(item) for item in batch]
