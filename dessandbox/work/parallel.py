"""Spreading work over threads and processes."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

from joblib import effective_n_jobs

from dessandbox.work import supervisor
from dessandbox.work.blas import one_blas_thread
from dessandbox.work.processes import may_start_processes, new_processes
from dessandbox.work.reporting import report, set_within

T = TypeVar("T")
R = TypeVar("R")

# Work stays in the caller's thread for this long. Anything shorter does not pay for starting workers.
SECONDS_BEFORE_THREADS = 0.01
SECONDS_BEFORE_PROCESSES = 0.5

_n_jobs: ContextVar[int] = ContextVar("n_jobs", default=-1)
_shared_processes = cache(new_processes)
_effective = cache(effective_n_jobs)


def workers(n_jobs: int) -> AbstractContextManager[None]:
    """Within this block, use `n_jobs` cores in place of all. Results do not depend on it."""
    return set_within(_n_jobs, n_jobs)


def n_workers() -> int:
    """How many cores long work may use here."""
    return 1 if supervisor.is_crowded() else _effective(_n_jobs.get())


def parallel_map(function: Callable[[T], R], items: Sequence[T], what: str, *, processes: bool = False) -> Iterator[R]:
    """Map `function` over `items` in order, on all cores once the work proves long enough to pay for them."""
    for done, result in enumerate(_results(function, items, processes), start=1):
        report(what, done, len(items))
        yield result


def as_finished(function: Callable[[T], R], items: Sequence[T], n_jobs: int) -> Generator[R, None, None]:
    """Map `function` over long tasks on `n_jobs` processes, and yield each result as soon as it is there.

    The processes are this caller's own, so closing the generator ends the running tasks at once.
    """
    n_jobs = min(_effective(n_jobs), len(items))
    if n_jobs <= 1 or not may_start_processes():
        yield from map(function, items)
        return
    executor = new_processes(n_jobs)
    try:
        yield from _spread(executor, function, ([item] for item in items), n_jobs, ordered=False)
    finally:
        executor.shutdown(kill_workers=True)


def _results(function: Callable[[T], R], items: Sequence[T], processes: bool) -> Iterator[R]:
    threshold = SECONDS_BEFORE_PROCESSES if processes else SECONDS_BEFORE_THREADS
    started = time.perf_counter()
    for done, item in enumerate(items):
        elapsed = time.perf_counter() - started
        pace = elapsed / max(done, 1)
        worth_it = done > 0 and elapsed > threshold and pace * (len(items) - done - 1) > 2 * threshold
        if worth_it and (n_jobs := n_workers()) > 1:
            size = max(1, int(threshold / 5 / pace))  # long enough to outweigh sending, short enough to take turns
            batches = (items[start : start + size] for start in range(done, len(items), size))
            with _executor(n_jobs, processes) as executor:
                yield from _spread(executor, function, batches, n_jobs, ordered=True)
            return
        yield function(item)


def _spread(
    executor: Executor, function: Callable[[T], R], batches: Iterable[Sequence[T]], n_jobs: int, *, ordered: bool
) -> Iterator[R]:
    """Only a few batches wait at a time, so callers take turns, and one who gives up disturbs nobody."""
    waiting: deque[Future[list[R]]] = deque()

    def take() -> list[R]:
        future = waiting[0] if ordered else wait(waiting, return_when=FIRST_COMPLETED).done.pop()
        waiting.remove(future)
        return future.result()

    for batch in batches:
        waiting.append(executor.submit(_map, function, batch))
        if len(waiting) > 2 * n_jobs:
            yield from take()
    while waiting:
        yield from take()


def _map(function: Callable[[T], R], batch: Sequence[T]) -> list[R]:
    with workers(1), one_blas_thread():
        return [function(item) for item in batch]


@contextmanager
def _executor(n_jobs: int, processes: bool) -> Iterator[Executor]:
    if processes and may_start_processes():
        try:
            yield _shared_processes(n_jobs)
        except BrokenExecutor:
            _shared_processes.cache_clear()  # a worker was killed; the next caller gets new ones
            raise
    else:
        threads = ThreadPoolExecutor(n_jobs)
        try:
            yield threads
        finally:
            threads.shutdown(cancel_futures=True)
