"""Using the other cores while the server is crowded.

Python runs one thread at a time, so a class's pools and verdicts would otherwise share one core with every page.
A lone visitor's work stays in the server, since a worker process takes seconds to start.
"""

import threading
from collections.abc import Callable
from concurrent.futures import wait
from functools import cache, partial
from typing import TypeVar

from joblib import cpu_count

from dessandbox import work
from dessandbox.plugins import has_plugins
from dessandbox.server import scheduler
from dessandbox.work.processes import NICENESS, WorkerPool

R = TypeVar("R")

MAX_WORKERS = 2  # for each of the two queues; a worker holds about 200 MB

_starting = threading.Lock()  # or callers who come at once would each start workers


def run(function: Callable[[], R], what: str) -> R:
    """As `Supervisor.run`. A worker has not loaded the plug-ins, so with any, all work stays here."""
    if has_plugins() or not scheduler.is_crowded():
        return function()
    with _starting:
        pool = _pool(scheduler.is_urgent())
    future = pool.submit(partial(_on_one_core, function))
    try:
        with scheduler.waiting_for(()):
            work.report(what, 0, 1)
            while not wait([future], 0.5).done:
                work.report(what, 0, 1)
        return future.result()
    finally:
        future.cancel()  # if the visitor has left before its turn


@cache
def _pool(urgent: bool) -> WorkerPool:
    """Work that no picture waits for has its own queue, and gets only the processor time that is left over."""
    cores = max(1, cpu_count() - 1)  # the server needs one
    return WorkerPool(min(cores, MAX_WORKERS), NICENESS if urgent else 3 * NICENESS)


def _on_one_core(function: Callable[[], R]) -> R:
    with work.workers(1):
        return function()
