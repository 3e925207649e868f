"""Keeping a server within its memory.

Work claims what it may take before it starts. A claim that is too large is refused, and one that does not fit beside
what the server holds right now waits its turn. Some memory is kept back for small claims, so that they do not wait for
long work to end.
"""

import ctypes
import gc
import math
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from typing import TypeVar

import psutil

from dessandbox import work
from dessandbox.errors import UserError
from dessandbox.server import scheduler, workers

R = TypeVar("R")

MB = 10**6
MOST_AT_ONCE = 900 * MB  # for one piece of work
GROWTH = 2200 * MB  # for the server and its workers, beyond what it holds at its start
KEPT_BACK = 300 * MB  # of that, for claims that find the rest taken
HEADROOM = 1.1  # so that a claim which grows row by row is seldom made anew
SMALL = 10 * MB  # less than this is not worth asking the system about


@dataclass
class Budget(work.supervisor.Supervisor):
    """`free_caches` is the last resort before a refusal."""

    ceiling: int
    free_caches: Callable[[], None]
    claims: dict[threading.Thread, float] = field(default_factory=dict)
    in_kept_back: set[threading.Thread] = field(default_factory=set)  # whose claims are on the `KEPT_BACK` part
    lock: threading.Lock = field(default_factory=threading.Lock)

    def claim(self, nbytes: float, what: str, advice: str) -> None:
        """A thread has one claim, which lasts until its next one, `release`, or its end.

        What it has really taken by then shows in the server's resident memory.
        """
        if nbytes > MOST_AT_ONCE:
            raise UserError(
                f"{what} could take {nbytes / 10**9:,.1f} GB, and the app allows {MOST_AT_ONCE / 10**9:.1f} GB at a "
                f"time. {advice}, or use the command line."
            )
        if nbytes <= self.claims.get(threading.current_thread(), 0) <= 2 * nbytes:
            return
        release()
        if nbytes <= SMALL or self._admit(HEADROOM * nbytes):
            return
        with self.waiting_for(self.claims):
            while not self._admit(HEADROOM * nbytes):
                work.report("Waiting for other visitors' work to free memory", 0, 1)
                time.sleep(0.2)

    def waiting_for(self, threads: Collection[threading.Thread]) -> AbstractContextManager[None]:
        return scheduler.waiting_for(threads)

    def helper_listener(self, listener: work.Listener) -> work.Listener:
        return scheduler.helper_listener(listener)

    def is_crowded(self) -> bool:
        return scheduler.is_crowded()

    def run(self, function: Callable[[], R], what: str) -> R:
        return workers.run(function, what)

    def _admit(self, nbytes: float) -> bool:
        """Whether there is room now. It raises if waiting cannot help."""
        with self.lock:
            for ended in [thread for thread in self.claims if not thread.is_alive()]:
                del self.claims[ended]
            self.in_kept_back &= self.claims.keys()
            free = self.ceiling - resident()
            if not self.claims:
                self._require_room(nbytes, free)
            elif sum(self.claims.values()) + nbytes > free - KEPT_BACK:
                if not self._fits_in_kept_back(nbytes, free):
                    return False
                self.in_kept_back.add(threading.current_thread())
            self.claims[threading.current_thread()] = nbytes
            return True

    def _fits_in_kept_back(self, nbytes: float, free: float) -> bool:
        """A claim may take half of what is left there, so there is always room for a smaller one."""
        taken = sum(self.claims[thread] for thread in self.in_kept_back)
        return nbytes <= (KEPT_BACK - taken) / 2 and taken + nbytes <= free

    def _require_room(self, nbytes: float, free: float) -> None:
        if nbytes > free:
            self.make_room()
            if resident() + nbytes > self.ceiling:
                raise UserError("The server's memory is full at the moment. Try again in a minute.")

    def make_room(self) -> None:
        self.free_caches()
        gc.collect()
        with suppress(AttributeError, OSError, TypeError):  # only glibc has it, and only glibc needs it
            ctypes.CDLL(None).malloc_trim(0)  # freed memory counts as resident until it is handed back


_reserved: dict[psutil.Process, int] = {}


def start(free_caches: Callable[[], None]) -> None:
    """Hold this process to a budget from now on."""
    work.supervisor.current = Budget(resident() + GROWTH, free_caches)


@contextmanager
def task(priority: scheduler.Priority, listener: work.Listener | None = None) -> Iterator[None]:
    """One request's work. It waits its turn, and gives back its claim at the end."""
    try:
        with scheduler.scheduled(priority, listener):
            yield
    finally:
        release()


def release() -> None:
    if isinstance(budget := work.supervisor.current, Budget):
        with budget.lock:
            budget.claims.pop(threading.current_thread(), None)


def spare(wanted: float) -> float:
    """The bytes that are free right now, after emptying the caches if they are fewer than `wanted`."""
    if not isinstance(budget := work.supervisor.current, Budget):
        return math.inf
    with budget.lock:
        claimed = sum(size for thread, size in budget.claims.items() if thread.is_alive())
        if budget.ceiling - resident() - claimed < wanted:
            budget.make_room()
        return budget.ceiling - resident() - claimed


def reserve(pid: int, nbytes: int) -> None:
    """Count a child process with its own children as holding at least `nbytes`, for as long as it lives."""
    with suppress(psutil.Error):
        _reserved[psutil.Process(pid)] = nbytes


def resident() -> int:
    """The bytes that this process and its descendants hold, or have reserved."""
    total = _held(psutil.Process())
    for process, nbytes in list(_reserved.items()):
        if process.is_running():
            total += max(0, nbytes - _held(process))
        else:
            _reserved.pop(process, None)
    return total


def _held(parent: psutil.Process) -> int:
    total = 0
    with suppress(psutil.Error):
        for process in (parent, *parent.children(recursive=True)):
            with suppress(psutil.Error):  # it has just ended
                total += process.memory_info().rss
    return total
