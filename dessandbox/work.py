"""Long work: spreading it over cores, and telling the caller how far it is."""

import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

from joblib import effective_n_jobs
from joblib.externals.loky import ProcessPoolExecutor
from threadpoolctl import ThreadpoolController

T = TypeVar("T")
R = TypeVar("R")

Listener = Callable[[str, int, int], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_n_jobs: ContextVar[int] = ContextVar("n_jobs", default=-1)


@contextmanager
def _setting(variable: ContextVar[T], value: T) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def progress(listener: Listener | None) -> AbstractContextManager[None]:
    """Within this block, long steps call `listener(what, done, total)`. It may raise to cancel them."""
    return _setting(_listener, listener)


def workers(n_jobs: int) -> AbstractContextManager[None]:
    """Within this block, use `n_jobs` cores in place of all. Results do not depend on it."""
    return _setting(_n_jobs, n_jobs)


def report(what: str, done: int, total: int) -> None:
    if listener := _listener.get():
        listener(what, done, total)


def serial_map(function: Callable[[T], R], items: Sequence[T], what: str) -> list[R]:
    """Map `function` over `items` one by one. The steps within a call do not report their own progress."""
    outer = _listener.get()
    results: list[R] = []
    with progress(outer and (lambda *_: outer(what, len(results), len(items)))):
        for item in items:
            report(what, len(results), len(items))
            results.append(function(item))
    return results


def parallel_map(function: Callable[[T], R], items: Sequence[T], what: str, *, processes: bool = False) -> Iterator[R]:
    """Map `function` over `items` in order, on all cores once the work proves long enough to pay for them."""
    for done, result in enumerate(_results(function, items, processes), start=1):
        report(what, done, len(items))
        yield result


def _results(function: Callable[[T], R], items: Sequence[T], processes: bool) -> Iterator[R]:
    patience = 0.5 if processes else 0.01
    started = time.perf_counter()
    for done, item in enumerate(items):
        elapsed = time.perf_counter() - started
        pace = elapsed / max(done, 1)
        if done and elapsed > patience and pace * (len(items) - done - 1) > 2 * patience and (n_jobs := _cores()) > 1:
            size = max(1, int(patience / 5 / pace))
            batches = [items[start : start + size] for start in range(done, len(items), size)]
            if processes and not multiprocessing.current_process().daemon:
                yield from _on_processes(function, batches, n_jobs)
            else:
                with ThreadPoolExecutor(n_jobs) as threads:
                    yield from _in_order(threads, function, batches, 2 * n_jobs)
            return
        yield function(item)


def _on_processes(function: Callable[[T], R], batches: list[Sequence[T]], n_jobs: int) -> Iterator[R]:
    try:
        yield from _in_order(_processes(n_jobs), function, batches, 2 * n_jobs)
    except BrokenExecutor:
        _processes.cache_clear()  # a worker was killed; the next caller gets new ones
        raise


def _in_order(executor: Executor, function: Callable[[T], R], batches: list[Sequence[T]], ahead: int) -> Iterator[R]:
    """Only a few batches wait at a time, so callers take turns, and one who gives up disturbs nobody."""
    waiting: deque[Future[list[R]]] = deque()
    for batch in batches:
        waiting.append(executor.submit(_map, function, batch))
        if len(waiting) > ahead:
            yield from waiting.popleft().result()
    for future in waiting:
        yield from future.result()


def _map(function: Callable[[T], R], batch: Sequence[T]) -> list[R]:
    with workers(1):
        return [function(item) for item in batch]


def _cores() -> int:
    return _effective(_n_jobs.get())


_effective = cache(effective_n_jobs)


@cache
def _processes(n_jobs: int) -> Executor:
    return ProcessPoolExecutor(n_jobs, timeout=120, initializer=serve_parent, initargs=(os.getpid(),))


def serve_parent(parent: int) -> None:
    """Make this worker process give way to its parent, and end with it, even after a kill."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    if os.name == "posix":
        os.nice(5)
        threading.Thread(target=watch, daemon=True).start()


def one_blas_thread() -> AbstractContextManager[Any]:
    """Iterative fits amplify rounding, which differs with the number of BLAS threads."""
    return _controller().limit(limits=1, user_api="blas")


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()
