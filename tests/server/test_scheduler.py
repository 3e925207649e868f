"""Whose work goes first. A wrong order shows as a wait that never ends, so nothing here is timed."""

import math
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from dessandbox import work
from dessandbox.experiment.cache import Cache
from dessandbox.server import budget, scheduler
from dessandbox.server.scheduler import Priority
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


def test_builds_take_turns_and_do_not_hold_up_an_answer_that_is_quick(tasks):
    builds = [tasks.start(number, Priority.NOW) for number in range(20)]
    wait_for(lambda: len(tasks.working) == 20 and len(tasks.waiting) >= 19)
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
