"""Long work: spreading it over cores, and telling the caller how far it is."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

from joblib import Parallel, delayed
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


def track(items: Sequence[T], what: str) -> Iterator[T]:
    """Go through `items` one by one, reporting progress."""
    for done, item in enumerate(items, start=1):
        yield item
        _report(what, done, len(items))


def spread(
    function: Callable[[T], R], items: Sequence[T], what: str, *, processes: bool = False
) -> Iterator[R]:
    """Map `function` over `items` in order, on all cores once the work proves long enough to pay for them."""
    patience = 0.7 if processes else 0.05
    started = time.perf_counter()
    done = 0
    while done < len(items):
        elapsed = time.perf_counter() - started
        remaining = elapsed / max(done, 1) * (len(items) - done)
        if _n_jobs.get() != 1 and len(items) - done > 1 and elapsed > patience and remaining > 2 * patience:
            break
        yield function(items[done])
        done += 1
        _report(what, done, len(items))
    else:
        return
    # joblib batches short jobs for processes only, so batch them here for threads too.
    size = max(1, int(0.05 * done / elapsed))
    batches = [items[start : start + size] for start in range(done, len(items), size)]
    parallel = (
        worker_processes(_n_jobs.get(), "generator")
        if processes
        else Parallel(_n_jobs.get(), backend="threading", return_as="generator")
    )
    for results in parallel(delayed(_map)(function, batch) for batch in batches):
        yield from results
        done += len(results)
        _report(what, done, len(items))


def worker_processes(n_jobs: int, return_as: str, **options: Any) -> Parallel:
    """joblib's processes, which share the BLAS threads out among them, and end when this process does."""
    return Parallel(
        n_jobs, backend="loky", return_as=return_as, initializer=_follow, initargs=(os.getpid(),), **options
    )


def _follow(parent: int) -> None:
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    if os.getppid() == parent:
        threading.Thread(target=watch, daemon=True).start()


def one_blas_thread() -> AbstractContextManager[Any]:
    """Iterative fits amplify rounding, which differs with the number of BLAS threads."""
    return _controller().limit(limits=1)


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()


def _map(function: Callable[[T], R], batch: Sequence[T]) -> list[R]:
    with workers(1):
        return [function(item) for item in batch]


def _report(what: str, done: int, total: int) -> None:
    if listener := _listener.get():
        listener(what, done, total)
