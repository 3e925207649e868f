"""Starting and ending worker processes."""

import multiprocessing
import os
import signal
import threading
import time
from contextlib import suppress
from functools import partial

import psutil
from joblib.externals.loky import ProcessPoolExecutor

from dessandbox.work.blas import keep_one_blas_thread

NICENESS = 5  # of a worker process


def may_start_processes() -> bool:
    return not multiprocessing.current_process().daemon


def new_processes(n_jobs: int, niceness: int = NICENESS) -> ProcessPoolExecutor:
    """Loky sends tasks with cloudpickle, so they may hold lambdas and whatever a plug-in defines."""
    start = partial(_start_worker, os.getpid(), niceness)
    return ProcessPoolExecutor(n_jobs, timeout=120, initializer=start, env={"OMP_NUM_THREADS": "1"})


def _start_worker(parent: int, niceness: int = NICENESS) -> None:
    end_with_parent(parent)
    become_worker(niceness)


def become_worker(niceness: int = NICENESS) -> None:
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
