"""Whose work goes first.

Python runs one thread at a time, so a hundred builds at once would all end late, and hold up every quick answer.
So one task has the turn, and the others pause where they report their progress. Even two would slow each other down,
by handing the interpreter back and forth.

Tasks queue by priority and then by arrival, but one overtakes another while it has had only a fraction of the other's
time. So a short task passes long ones, and long ones take turns, with the earliest ahead so that it ends first.
Nobody waits for a task to pause: one that rarely reports just runs beside the one that has the turn.
"""

import math
import threading
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import IntEnum
from functools import partial

from dessandbox.work import Listener, progress

# To overtake, a task must have had this many times less time than the other. The factor grows with the queue: two
# tasks share almost evenly, but of a hundred equal ones, most get only a quarter of their time before the first ends.
LEAST_FACTOR, GREATEST_FACTOR = 1.5, 4
QUICK = 0.05  # seconds for which a new task is not overtaken
HANDICAP = 0.25  # seconds that a task counts as having had at least, beside a more urgent one
# A paused task may hold a lock, and must end however many others come. So it runs for `SLICE` seconds out of turn,
# after `LONGEST_PAUSE` seconds for each task that there is. All such slices together take a tenth of the time.
LONGEST_PAUSE = 0.3
SLICE = 0.03
TICK = 0.02  # seconds for which a turn lasts, unless a task comes or goes
CROWD = 8  # tasks that visitors wait for; one visitor has at most six
CROWDED_FOR = 60  # seconds
WAITING = "Waiting for other visitors' work"


class Priority(IntEnum):
    NOW = 0  # a visitor waits for it
    LATER = 1  # a visitor has the picture, and waits for more
    PREFETCH = 2  # nobody waits yet, so it gets a turn only when no other task wants one


@dataclass(eq=False)
class Task:
    """One thread's work for one request."""

    priority: Priority
    spent: float = 0  # seconds for which it has run
    lent: float = 0  # seconds for which others have run for it, during its present wait
    awaits: Collection[threading.Thread] | None = None
    is_paused: bool = True
    slice_ends: float = 0
    turn: threading.Event = field(default_factory=threading.Event)

    @property
    def seconds(self) -> float:
        return self.spent + self.lent

    def overtakes(self, other: "Task", factor: float) -> bool:
        """Whether this task goes before one that is ahead of it in the queue."""
        seconds = self.seconds if self.priority == other.priority else max(self.seconds, HANDICAP)
        return other.seconds > max(factor * seconds, QUICK)

    def step(self, listener: Listener | None, what: str, done: int, total: int) -> None:
        """Pass a report of progress on to the `listener`, and wait for the turn."""
        if listener:
            listener(what, done, total)
        _dispatch(unless_within=TICK)
        began = time.monotonic()
        while not self._may_run():
            self.is_paused = True
            if self._is_overdue(time.monotonic() - began):
                self.slice_ends = time.monotonic() + SLICE
                break
            if not self.turn.wait(0.2 + 0.005 * len(_tasks)):  # together, the paused wake at most 200 times a second
                if listener:
                    listener(WAITING, 0, 1)
                _dispatch(unless_within=TICK)  # the task that has the turn may not be reporting
        self.is_paused = False

    def _may_run(self) -> bool:
        return self.turn.is_set() or self.awaits is not None or time.monotonic() < self.slice_ends

    def _is_overdue(self, seconds_paused: float) -> bool:
        can_be_needed = self.priority < Priority.PREFETCH or self.spent > 0
        return can_be_needed and seconds_paused > LONGEST_PAUSE * len(_tasks)


_tasks: dict[threading.Thread, Task] = {}  # in order of arrival
_lock = threading.Lock()
_dispatched = _crowded_until = 0.0


def next_in_turn(tasks: Sequence[Task], n_distinct: int | None = None) -> Task | None:
    """The task that goes first, of these in order of arrival. `n_distinct` counts those that share work as one."""
    queue = sorted(tasks, key=lambda task: task.priority)
    if not queue:
        return None
    first = queue[0]
    if first.priority < Priority.PREFETCH:
        queue = [task for task in queue if task.priority < Priority.PREFETCH]
    factor = min(max(math.sqrt(n_distinct or len(queue)), LEAST_FACTOR), GREATEST_FACTOR)
    for task in queue[1:]:
        if task.overtakes(first, factor):
            first = task
    return first


def _dispatch(unless_within: float = 0) -> None:
    """Count the time since the last call, and give the turn anew."""
    global _dispatched
    with _lock:
        elapsed = time.monotonic() - _dispatched
        if elapsed < unless_within:
            return
        _dispatched += elapsed
        runners = {task: runner for task in _tasks.values() if (runner := _runner_for(task, set()))}
        _charge(runners, elapsed)
        wanted = {runner for task, runner in runners.items() if task.priority < Priority.PREFETCH}
        first = next_in_turn(list(runners), len(wanted))
        chosen = runners[first] if first else None
        for task in _tasks.values():
            if task is chosen:
                task.turn.set()
            elif task.turn.is_set():
                task.turn.clear()


def _runner_for(task: Task, visited: set[Task]) -> Task | None:
    """Who uses this task's turn: itself, or a task that it waits for. None if it waits for another process."""
    awaits = task.awaits
    if awaits is None:
        return task
    visited.add(task)
    for thread in list(awaits):
        other = _tasks.get(thread)
        if other and other not in visited and (runner := _runner_for(other, visited)):
            return runner
    return None


def _charge(runners: dict[Task, Task], elapsed: float) -> None:
    """Divide the time among the tasks that ran. It also counts for those who wait for them, until their wait ends."""
    running = {runner for runner in runners.values() if not runner.is_paused}
    for task, runner in runners.items():
        if runner not in running:
            continue
        if task is runner:
            task.spent += elapsed / len(running)
        else:
            task.lent += elapsed / len(running)


def is_crowded() -> bool:
    """Whether many visitors have lately been waiting at the same time."""
    return time.monotonic() < _crowded_until


def is_urgent() -> bool:
    """Whether a visitor waits for the caller's work to see her picture."""
    task = _tasks.get(threading.current_thread())
    return task is None or task.priority == Priority.NOW


def helper_listener(listener: Listener) -> Listener:
    """As `supervisor.helper_listener`."""
    task = _tasks.get(threading.current_thread())
    return partial(task.step, listener) if task else listener


@contextmanager
def scheduled(priority: Priority, listener: Listener | None = None) -> Iterator[None]:
    """Do this block in its turn. The `listener` hears its progress and its waiting, and may raise to cancel it."""
    global _crowded_until
    task = Task(priority)
    with _lock:
        _tasks[threading.current_thread()] = task
        if sum(other.priority < Priority.PREFETCH for other in _tasks.values()) >= CROWD:
            _crowded_until = time.monotonic() + CROWDED_FOR
    try:
        _dispatch()
        task.step(listener, WAITING, 0, 1)
        with progress(partial(task.step, listener)):
            yield
    finally:
        with _lock:
            del _tasks[threading.current_thread()]
        _dispatch()


@contextmanager
def waiting_for(threads: Collection[threading.Thread]) -> Iterator[None]:
    """Within this block, the caller gives its turn to these threads."""
    task = _tasks.get(threading.current_thread()) or Task(Priority.NOW)
    task.awaits = threads
    _dispatch()
    try:
        yield
    finally:
        _dispatch()
        with _lock:
            task.awaits, task.lent = None, 0
