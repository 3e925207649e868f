"""A crowded server hands small, long work to other processes, and gets the same answers."""

import math
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import dessandbox as ds
from dessandbox import work
from dessandbox.experiment.spec import Spec
from dessandbox.server import budget, scheduler, workers
from dessandbox.server.scheduler import Priority
from dessandbox.work import processes
from tests.servers import wait_for


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(workers, "MAX_WORKERS", 1)
    budget.start(lambda: None)


@pytest.fixture
def crowded(server, monkeypatch):
    monkeypatch.setattr(scheduler, "_crowded_until", math.inf)


def test_work_stays_in_the_server_until_many_visitors_wait(server):
    done = threading.Event()

    def visit():
        with budget.task(Priority.NOW):
            while not done.wait(0.01):
                work.report("Working", 0, 1)

    with ThreadPoolExecutor(scheduler.CROWD) as threads:
        try:
            for number in range(1, scheduler.CROWD + 1):
                assert work.supervisor.run(os.getpid, "Asking") == os.getpid()
                threads.submit(visit)
                wait_for(lambda number=number: len(scheduler._tasks) == number)
            assert work.supervisor.run(os.getpid, "Asking") != os.getpid()
        finally:
            done.set()


def test_a_scene_from_the_workers_gives_the_same_answers(crowded, monkeypatch):
    def answers():
        scene = ds.Scene(ds.Setup("penguins", "mixed", size=10, seed=3))
        return scene.trial.test.proba, scene.cached.outcome(Spec("random-forest")).proba, scene.verdict().table

    sent, run = [], workers.run
    monkeypatch.setattr(workers, "run", lambda function, what: sent.append(what.split()[0]) or run(function, what))
    remote = answers()
    assert set(sent) == {"Building", "Growing", "Cross-validating"}
    monkeypatch.setattr(work.supervisor, "current", work.supervisor.Supervisor())
    assert all(map(np.array_equal, remote, answers()))


def test_a_large_scene_stays_where_it_can_be_stopped(crowded, monkeypatch):
    monkeypatch.setattr(workers, "run", lambda *_: pytest.fail("it was sent to a worker"))
    assert len(ds.Scene(ds.Setup("moons:rows=20000", "bagged-stumps", size=10)).pool) == 10


def test_an_error_reaches_the_visitor_and_work_that_kills_its_worker_never_runs_in_the_server(crowded, monkeypatch):
    monkeypatch.setattr(processes, "ATTEMPTS", 1)
    server = os.getpid()
    with pytest.raises(ds.UserError, match="no parameter 'q'"):
        work.supervisor.run(lambda: Spec.parse("ola:q=1"), "Asking")
    with pytest.raises(ds.UserError, match="A worker process died"):
        work.supervisor.run(lambda: os.getpid() == server or os.kill(os.getpid(), signal.SIGTERM), "Asking")
    assert work.supervisor.run(os.getpid, "Asking") != server


def test_a_visitor_who_leaves_does_not_wait_for_the_worker(crowded, tmp_path):
    def slow():
        while not (tmp_path / "left").exists():
            time.sleep(0.01)

    def leave(what, done, total):
        if what == "Asking":
            raise InterruptedError

    with pytest.raises(InterruptedError), budget.task(Priority.NOW, leave):
        work.supervisor.run(slow, "Asking")
    (tmp_path / "left").touch()
