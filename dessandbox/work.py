"""Long work: spreading it over cores, telling the caller how far it is, and asking a server for its turn."""

import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from functools import cache, partial
from typing import Any, TypeVar

import psutil
import scipy.linalg  # noqa: F401  # its BLAS must be loaded to be limited
from joblib import effective_n_jobs
from joblib.externals.loky import ProcessPoolExecutor
from threadpoolctl import ThreadpoolController

T = TypeVar("T")
R = TypeVar("R")

Listener = Callable[[str, int, int], None]

# Seconds for which work stays in the caller's thread. Anything shorter does not pay for starting workers.
THREAD_PATIENCE, PROCESS_PATIENCE = 0.01, 0.5
NICENESS = 5  # of a worker process

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_n_jobs: ContextVar[int] = ContextVar("n_jobs", default=-1)


class Supervisor:
    """What shares a process among many visitors. A script has this one, which allows everything."""

    def claim(self, nbytes: float, what: str, advice: str) -> None:
        """Wait until `nbytes` more fit, or raise a `UserError` that ends in the `advice`."""

    def waiting_for(self, threads: Iterable[threading.Thread]) -> AbstractContextManager[None]:
        """Within this block, the caller only waits for the work of these threads."""
        return nullcontext()

    def is_crowded(self) -> bool:
        """Whether other visitors keep all cores busy."""
        return False

    def run(self, function: Callable[[], R], what: str) -> R:
        """Call `function`, perhaps in another process. It must be small to send, and take seconds at most."""
        return function()


supervisor = Supervisor()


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


@contextmanager
def time_limit(deadline: float) -> Iterator[None]:
    """Leave this block at the first report of progress after the `deadline`, which is a `time.monotonic()`."""
    outer = _listener.get()

    class TimeUp(BaseException):
        """Not an `Exception`, which the work might catch."""

    def check(what: str, done: int, total: int) -> None:
        if outer:
            outer(what, done, total)
        if time.monotonic() > deadline:
            raise TimeUp

    with suppress(TimeUp), progress(check):
        yield


def workers(n_jobs: int) -> AbstractContextManager[None]:
    """Within this block, use `n_jobs` cores in place of all. Results do not depend on it."""
    return _setting(_n_jobs, n_jobs)


def n_workers() -> int:
    """How many cores long work may use here."""
    return 1 if supervisor.is_crowded() else _effective(_n_jobs.get())


def report(what: str, done: int, total: int) -> None:
    """Tell the listener how far a step is. This is also the point at which the step can be cancelled."""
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


def as_finished(function: Callable[[T], R], items: Sequence[T], n_jobs: int) -> Generator[R, None, None]:
    """Map `function` over long tasks on `n_jobs` processes, and yield each result as soon as it is there.

    The processes are this caller's own, so closing the generator ends the running tasks at once.
    """
    n_jobs = min(_effective(n_jobs), len(items))
    if n_jobs <= 1 or not _may_start_processes():
        yield from map(function, items)
        return
    executor = new_processes(n_jobs)
    try:
        yield from _spread(executor, function, ([item] for item in items), n_jobs, ordered=False)
    finally:
        executor.shutdown(kill_workers=True)


def _results(function: Callable[[T], R], items: Sequence[T], processes: bool) -> Iterator[R]:
    patience = PROCESS_PATIENCE if processes else THREAD_PATIENCE
    started = time.perf_counter()
    for done, item in enumerate(items):
        elapsed = time.perf_counter() - started
        pace = elapsed / max(done, 1)
        worth_it = done > 0 and elapsed > patience and pace * (len(items) - done - 1) > 2 * patience
        if worth_it and (n_jobs := n_workers()) > 1:
            size = max(1, int(patience / 5 / pace))  # long enough to outweigh sending, short enough to take turns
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
    if processes and _may_start_processes():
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


def _may_start_processes() -> bool:
    return not multiprocessing.current_process().daemon


def new_processes(n_jobs: int, niceness: int = NICENESS) -> ProcessPoolExecutor:
    """Loky sends tasks with cloudpickle, so they may hold lambdas and whatever a plug-in defines."""
    start = partial(serve_parent, os.getpid(), niceness)
    return ProcessPoolExecutor(n_jobs, timeout=120, initializer=start, env={"OMP_NUM_THREADS": "1"})


_shared_processes = cache(new_processes)
_effective = cache(effective_n_jobs)


def serve_parent(parent: int, niceness: int = NICENESS) -> None:
    end_with_parent(parent)
    give_way(niceness)


def give_way(niceness: int = NICENESS) -> None:
    """Make this process a worker: it yields the cores to its parent, and leaves Ctrl-C to it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        os.nice(niceness)
    keep_one_blas_thread()


def end_with_parent(parent: int) -> None:
    """Make this process end with its parent, even after a kill."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


class _BlasLimit:
    """The limit belongs to the whole process, so only the last thread to leave may lift it."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.holders = 0
        self.undo = ExitStack()

    def __enter__(self) -> None:
        with self.lock:
            limit = _controller().limit(limits=1, user_api="blas")  # each time: some builds keep it by thread
            if self.holders == 0:
                self.undo.push(limit)
            self.holders += 1

    def __exit__(self, *error: Any) -> None:
        with self.lock:
            self.holders -= 1
            if self.holders == 0:
                self.undo.close()


_blas_limit = _BlasLimit()


def one_blas_thread() -> AbstractContextManager[None]:
    """Within this block BLAS uses one thread: iterative fits amplify rounding, which differs with their number."""
    return _blas_limit


@cache
def keep_one_blas_thread() -> None:
    """Limit BLAS to one thread for the life of this process. For the server and for workers."""
    _blas_limit.__enter__()


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()
