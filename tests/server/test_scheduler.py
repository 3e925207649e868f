"""Whose work goes first. A wrong order shows as a wait that never ends, so nothing here is timed."""

import math
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from dessandbox import work
from dessandbox.experiment.cache import Cache
from dessandbox.server import budget, scheduler
from dessandbox.server.scheduler import Priority, Task
from tests.servers import wait_for

PATIENCE = 60


class Tasks:
    """Tasks on threads of their own. `waiting` has the names of those that were told to wait."""

    def __init__(self, threads):
        self.threads, self.over = threads, threading.Event()
        self.waiting, self.working, self.cancelled = set(), set(), set()

    def start(self, name, priority, function=None):
        def listen(what, done, total):
            if self.over.is_set() or name in self.cancelled:
                raise InterruptedError
            if what == scheduler.WAITING:
                self.waiting.add(name)

        def run():
            with budget.task(priority, listen):
                return function() if function else self.build(name)

        return self.threads.submit(run)

    def build(self, name, until=lambda: False):
        while not until():
            self.waiting.discard(name)
            self.working.add(name)
            time.sleep(0.002)
            work.report("Building", 0, 1)
        return name


@pytest.fixture
def tasks(monkeypatch):
    monkeypatch.setattr(scheduler, "LONGEST_PAUSE", math.inf)
    budget.start(lambda: None)
    with ThreadPoolExecutor(30) as threads:
        yield (tasks := Tasks(threads))
        tasks.over.set()
    assert not scheduler._tasks


def simulate(*jobs, step=0.01):
    """Run (priority, arrival, seconds of work) by a made-up clock. Gives each one's time from arrival to end."""
    tasks, times, now = [Task(priority) for priority, *_ in jobs], {}, 0
    while len(times) < len(jobs):
        present = [task for at, task in enumerate(tasks) if at not in times and jobs[at][1] <= now]
        now += step
        if task := scheduler.next_in_turn(present):
            task.spent += step
            at = tasks.index(task)
            if task.spent >= jobs[at][2] - step / 2:
                times[at] = now - jobs[at][1]
    return [times[at] for at in range(len(jobs))]


WAITED_FOR = [Priority.NOW, Priority.LATER]


@pytest.mark.parametrize("short", WAITED_FOR)
@pytest.mark.parametrize("long", Priority)
@pytest.mark.parametrize(("n_long", "arrival"), [(1, 0), (1, 0.3), (1, 1), (1, 8), (3, 2), (10, 10)])
def test_a_short_task_takes_at_most_three_times_its_own_time_beside_long_ones(short, long, n_long, arrival):
    *_, seconds = simulate(*[(long, 0, 12)] * n_long, (short, arrival, 0.6), step=0.05)
    assert seconds <= 3 * 0.6


@pytest.mark.parametrize("first", WAITED_FOR)
@pytest.mark.parametrize("second", WAITED_FOR)
def test_long_tasks_take_turns(first, second):
    _, seconds = simulate((first, 0, 200), (second, 10, 20), step=0.1)
    assert seconds <= 3 * 20


@pytest.mark.parametrize("seconds", [0.4, 1.2, 6])
def test_many_equal_tasks_end_one_after_another(seconds):
    ends = simulate(*[(Priority.NOW, 0, seconds)] * 100, step=seconds / 20)
    total = 100 * seconds
    assert ends == sorted(ends)
    assert ends[0] < 0.35 * total  # until then they hold about this share of their memory
    assert sum(ends) / 100 < 0.7 * total  # it is 0.5 if nobody may overtake, and 1 if all share evenly


def test_a_background_does_not_interrupt_a_quick_answer():
    _, answer = simulate((Priority.LATER, 0, 1), (Priority.NOW, 0, 0.3))
    assert answer == pytest.approx(0.3)


@pytest.mark.parametrize("priority", WAITED_FOR)
def test_a_task_passes_a_long_one_that_never_reports(tasks, priority):
    tasks.start("silent", Priority.NOW, lambda: tasks.working.add("silent") or tasks.over.wait())
    wait_for(lambda: "silent" in tasks.working)
    steps = iter(range(100))
    short = tasks.start("short", priority, lambda: tasks.build("short", lambda: next(steps) == 99))
    assert short.result(PATIENCE) == "short"


def test_the_threads_that_help_a_task_pause_and_stop_with_it(tasks):
    helpers, stop = set(), threading.Event()

    def part(number):
        time.sleep(0.02)
        while number > 0 and not stop.wait(0.002):
            helpers.add(number)
            work.report("Working", 0, 1)

    def spread():
        with work.workers(2):
            return list(work.parallel_map(part, range(4), "Working"))

    def have_paused():
        helpers.clear()
        time.sleep(0.05)
        return not helpers

    ahead = tasks.start("ahead", Priority.PREFETCH, spread)
    try:
        wait_for(lambda: len(helpers) == 2)
        tasks.start("visitor", Priority.NOW)
        wait_for(have_paused)
        tasks.cancelled.add("ahead")
        assert isinstance(ahead.exception(PATIENCE), InterruptedError)
    finally:
        stop.set()


def test_a_task_gets_on_although_it_never_has_the_turn(tasks, monkeypatch):
    monkeypatch.setattr(scheduler, "LONGEST_PAUSE", 0.01)
    monkeypatch.setattr(Task, "overtakes", lambda *_: False)
    tasks.start("visitor", Priority.NOW)
    wait_for(lambda: "visitor" in tasks.working)
    assert tasks.start("later", Priority.LATER, lambda: work.serial_map(abs, range(10**4), "Working")).result(PATIENCE)


def test_builds_take_turns_and_do_not_hold_up_an_answer_that_is_quick(tasks):
    builds = [tasks.start(number, Priority.NOW) for number in range(20)]
    wait_for(lambda: len(tasks.working) == 20 and sum(task.is_paused for task in scheduler._tasks.copy().values()) > 17)
    assert tasks.start("answer", Priority.NOW, lambda: "ready").result(PATIENCE) == "ready"
    assert not any(build.done() for build in builds)


def test_a_prefetch_starts_only_when_no_visitor_waits(tasks):
    done = threading.Event()
    tasks.start("visitor", Priority.NOW, lambda: tasks.build("visitor", done.is_set))
    wait_for(lambda: "visitor" in tasks.working)
    ahead = tasks.start("ahead", Priority.PREFETCH, done.is_set)
    wait_for(lambda: "ahead" in tasks.waiting)
    assert tasks.start("later", Priority.LATER, lambda: "verdict").result(PATIENCE) == "verdict"
    done.set()
    assert ahead.result(PATIENCE)


def test_a_visitor_who_needs_a_paused_tasks_cache_entry_lends_it_her_turn(tasks):
    cache, paused = Cache(10**6), threading.Event()
    ahead = tasks.start(
        "ahead", Priority.PREFETCH, lambda: cache.get("key", lambda: tasks.build("ahead", paused.is_set))
    )
    wait_for(lambda: "ahead" in tasks.working)
    for number in range(3):
        tasks.start(number, Priority.LATER)
    wait_for(lambda: "ahead" in tasks.waiting and len(tasks.working) > 2)
    paused.set()
    visitors = [tasks.start(f"visitor {n}", Priority.NOW, lambda: cache.get("key", lambda: "anew")) for n in range(6)]
    assert [task.result(PATIENCE) for task in (*visitors, ahead)] == ["ahead"] * 7


def test_a_visitor_who_needs_a_paused_tasks_memory_lends_it_her_turn(tasks, monkeypatch):
    monkeypatch.setattr(budget, "resident", lambda: 0)
    work.supervisor.current.ceiling, paused = 1000 * budget.MB, threading.Event()

    def large(name):
        work.supervisor.claim(600 * budget.MB, "This", "Lower it")
        return tasks.build(name, paused.is_set)

    tasks.start("ahead", Priority.PREFETCH, lambda: large("ahead"))
    wait_for(lambda: "ahead" in tasks.working)
    tasks.start("build", Priority.LATER)
    wait_for(lambda: "ahead" in tasks.waiting and "build" in tasks.working)
    paused.set()
    assert tasks.start("visitor", Priority.NOW, lambda: large("visitor")).result(PATIENCE) == "visitor"


def test_a_paused_task_that_holds_a_lock_still_gets_on(tasks, monkeypatch):
    monkeypatch.setattr(scheduler, "LONGEST_PAUSE", 0.1)
    lock, wanted = threading.Lock(), threading.Event()

    def holding():
        with lock:
            tasks.build("ahead", wanted.is_set)
            work.report("One more step", 0, 1)

    def needing():
        wanted.set()
        return lock.acquire(timeout=PATIENCE)

    tasks.start("ahead", Priority.PREFETCH, holding)
    wait_for(lambda: "ahead" in tasks.working)
    assert tasks.start("visitor", Priority.NOW, needing).result(2 * PATIENCE)


def test_a_task_that_fails_or_is_cancelled_while_it_waits_leaves_its_place(tasks):
    with pytest.raises(ZeroDivisionError):
        tasks.start("bad", Priority.NOW, lambda: 1 / 0).result(PATIENCE)
    tasks.start("visitor", Priority.NOW)
    wait_for(lambda: "visitor" in tasks.working)
    ahead = tasks.start("ahead", Priority.PREFETCH)
    wait_for(lambda: "ahead" in tasks.waiting)
    tasks.cancelled.add("ahead")
    assert isinstance(ahead.exception(PATIENCE), InterruptedError) and "ahead" not in tasks.working
