"""Worker processes: starting them, replacing one that is killed, and ending them.

Each worker has a pipe of its own. The executors of loky and the standard library share one queue among their workers,
so one killed worker fails everybody's tasks, and a killed parent leaves the queue's semaphores behind.
"""

import faulthandler
import multiprocessing
import os
import pickle
import signal
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.util import Finalize
from queue import SimpleQueue
from typing import Any, TypeVar

import cloudpickle
import psutil
from joblib.externals.loky.backend.process import LokyProcess
from joblib.externals.loky.backend.utils import kill_process_tree

from dessandbox.errors import UserError
from dessandbox.work.blas import keep_one_blas_thread

R = TypeVar("R")

NICENESS = 5  # of a worker process
IDLE_SECONDS = 120  # after which a worker ends, to free its memory
ATTEMPTS = 3  # at a task whose worker dies


class WorkerDiedError(UserError, BrokenExecutor):
    """The worker died at every attempt at one task."""


class _WorkerTraceback(Exception):
    """Where an error was raised in a worker. Pickling the error loses that."""


class WorkerPool:
    """Runs tasks on `n_jobs` processes, which start when they are needed. A killed worker's task is done again.

    Tasks are sent with cloudpickle, so they may hold lambdas and whatever a plug-in defines.
    """

    def __init__(self, n_jobs: int, niceness: int = NICENESS) -> None:
        workers = [_Worker(niceness) for _ in range(n_jobs)]
        self._free: SimpleQueue[_Worker] = SimpleQueue()
        for worker in workers:
            self._free.put(worker)
        self._threads = ThreadPoolExecutor(2 * n_jobs)  # so that a worker's next task is pickled while it works
        self._unfinished: set[Future[Any]] = set()
        # These also run when Python exits, which would otherwise wait for the idle workers.
        self._closers = [Finalize(None, worker.close, exitpriority=0) for worker in workers]

    def submit(self, function: Callable[[], R], /) -> Future[R]:
        future = self._threads.submit(self._run, function)
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)
        return future

    def is_busy(self) -> bool:
        return bool(self._unfinished)

    def close(self) -> None:
        """End the workers at once, and drop the unfinished tasks."""
        for close_worker in self._closers:
            close_worker()
        self._threads.shutdown(cancel_futures=True)

    def _run(self, function: Callable[[], R]) -> R:
        request = cloudpickle.dumps(function)
        worker = self._free.get()
        try:
            reply = worker.ask(request)
        finally:
            self._free.put(worker)
        result, error, where = pickle.loads(reply)
        if error is not None:
            raise error from _WorkerTraceback(where)
        return result


class _Worker:
    """The parent's end of one worker. Its process is replaced whenever it has ended."""

    def __init__(self, niceness: int) -> None:
        self._niceness = niceness
        self._process: LokyProcess | None = None
        self._connection: Connection
        self._is_closed = False
        self._lock = threading.Lock()  # `close` comes from another thread than `ask`

    def ask(self, request: bytes) -> bytes:
        for _ in range(ATTEMPTS):
            connection = self._connect()
            try:
                connection.send_bytes(request)
                return connection.recv_bytes()
            except (EOFError, OSError):
                with self._lock:
                    self._kill()
        raise WorkerDiedError(
            f"A worker process died {ATTEMPTS} times at the same work. It may have run out of memory, or a model may "
            "have crashed. Try fewer rows or members."
        )

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._kill()

    def _connect(self) -> Connection:
        with self._lock:
            if self._is_closed:
                raise CancelledError
            if self._process is None or not self._process.is_alive():
                self._start()
            return self._connection

    def _start(self) -> None:
        """Unlike the standard library's processes, loky's do not run the user's script again."""
        self._connection, workers_end = multiprocessing.Pipe()
        arguments = workers_end, os.getpid(), self._niceness
        process = LokyProcess(target=_answer_requests, args=arguments, env={"OMP_NUM_THREADS": "1"})
        with workers_end:  # once only the worker holds this end, its death ends the pipe
            process.start()
        self._process = process

    def _kill(self) -> None:
        if self._process is not None and self._process.is_alive():
            kill_process_tree(self._process)
        self._process = None


def _answer_requests(connection: Connection, parent: int, niceness: int) -> None:
    """The life of a worker process."""
    end_with_parent(parent)
    become_worker(niceness)
    faulthandler.enable()
    with connection, suppress(EOFError, OSError):  # the parent has ended
        while connection.poll(IDLE_SECONDS):
            connection.send_bytes(_reply(connection.recv_bytes()))


def _reply(request: bytes) -> bytes:
    """The pickled result, error and traceback of a task."""
    try:
        function = pickle.loads(request)
        return cloudpickle.dumps((function(), None, ""))
    except BaseException as error:
        return cloudpickle.dumps((None, error, traceback.format_exc()))


def may_start_processes() -> bool:
    return not multiprocessing.current_process().daemon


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
