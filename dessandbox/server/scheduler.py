"""Whose work goes first.

Python runs one thread at a time, so a hundred builds at once would all end late, and hold up every quick answer.
So one task runs at a time: the one that has run the least, of the most urgent. Even two would slow each other down, by
handing the interpreter back and forth. The others pause where they report their progress.
"""

import threading
import time
from bisect import bisect
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import IntEnum

from dessandbox.work import Listener, progress

LEVELS = (0.05, 0.25, 1, 5)  # seconds of work, after each of which a task falls back by one level
# A paused task may hold a lock, so it always gets on a little: after this many seconds for each task that there is.
# With a fixed time, a hundred paused builds would take all the processor in turns.
LONGEST_PAUSE = 0.3
TICK = 0.005
CROWD = 8  # tasks that visitors wait for; one visitor has at most six
CROWDED_FOR = 60  # seconds
WAITING = "Waiting for other visitors' work"


class Priority(IntEnum):
    """The level at which a task starts."""

    NOW = 0  # a visitor waits for it
    LATER = 3  # a visitor has the picture, and waits for more
    PREFETCH = 8  # nobody waits yet


@dataclass(eq=False)
class _Task:
    priority: Priority
    listener: Listener | None = None
    spent: float = 0
    paused: bool = True
    awaits: list[threading.Thread] | None = None
    turn: threading.Event = field(default_factory=threading.Event)

    def step(self, what: str, done: int, total: int) -> None:
        listener = self.listener or (lambda *_: None)
        listener(what, done, total)
        _dispatch(TICK)
        began = time.monotonic()
        while not (self.turn.is_set() or self.awaits is not None):
            self.paused = True
            if self.spent and time.monotonic() - began > LONGEST_PAUSE * len(_tasks):
                break
            if not self.turn.wait(0.2 + TICK * len(_tasks)):
                listener(WAITING, 0, 1)
                _dispatch(TICK)
        self.paused = False


_tasks: dict[threading.Thread, _Task] = {}  # in order of arrival
_lock = threading.Lock()
_dispatched = _crowded_until = 0.0


def _dispatch(unless_within: float = 0) -> None:
    """Give the turns anew."""
    global _dispatched
    with _lock:
        if (elapsed := time.monotonic() - _dispatched) < unless_within:
            return
        _dispatched += elapsed
        ready = {thread: task for thread, task in _tasks.items() if task.awaits is None}
        running = [task for task in ready.values() if not task.paused]
        for task in running:
            task.spent += elapsed / len(running)
        priorities = {thread: task.priority for thread, task in ready.items()}
        for task in _tasks.values():  # work that a visitor waits for is as urgent as her own
            for thread in priorities.keys() & (task.awaits or ()):
                priorities[thread] = min(priorities[thread], task.priority)
        levels = {task: priorities[thread] + bisect(LEVELS, task.spent) for thread, task in ready.items()}
        first = min(levels, key=levels.__getitem__, default=None)
        for task in levels:
            if (task is first) != task.turn.is_set():
                (task.turn.set if task is first else task.turn.clear)()


def is_crowded() -> bool:
    """Whether many visitors have lately been waiting at the same time."""
    return time.monotonic() < _crowded_until


def is_urgent() -> bool:
    """Whether a visitor waits for the caller's work to see her picture."""
    task = _tasks.get(threading.current_thread())
    return task is None or task.priority == Priority.NOW


@contextmanager
def scheduled(priority: Priority, listener: Listener | None = None) -> Iterator[None]:
    """Do this block in its turn. The `listener` hears its progress and its waiting, and may raise to cancel it."""
    global _crowded_until
    task = _Task(priority, listener)
    with _lock:
        _tasks[threading.current_thread()] = task
        if sum(other.priority < Priority.PREFETCH for other in _tasks.values()) >= CROWD:
            _crowded_until = time.monotonic() + CROWDED_FOR
    try:
        _dispatch()
        task.step(WAITING, 0, 1)
        with progress(task.step):
            yield
    finally:
        with _lock:
            del _tasks[threading.current_thread()]
        _dispatch()


@contextmanager
def waiting_for(threads: Iterable[threading.Thread]) -> Iterator[None]:
    """Within this block, the caller gives its turn to these threads."""
    task = _tasks.get(threading.current_thread()) or _Task(Priority.NOW)
    task.awaits = list(threads)
    _dispatch()
    try:
        yield
    finally:
        _dispatch()
        task.awaits = None
