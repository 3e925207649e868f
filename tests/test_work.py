import importlib.util
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import cloudpickle
import psutil
import pytest

from dessandbox.errors import UserError
from dessandbox.work import as_finished, parallel_map, processes, progress, serial_map, time_limit, workers


def slow_identity(item):
    time.sleep(0.02)
    return item, os.getpid(), threading.get_ident()


@pytest.mark.parametrize("in_processes", [False, True])
def test_long_work_spreads_and_keeps_its_order(in_processes):
    reports = []
    with workers(2), progress(lambda *report: reports.append(report)):
        results = list(parallel_map(slow_identity, range(100), "Working", processes=in_processes))
    assert [item for item, *_ in results] == list(range(100))
    assert len({tuple(where) for _, *where in results}) > 1
    assert reports[-1] == ("Working", 100, 100)


def test_a_time_limit_leaves_its_own_block_and_keeps_the_listener():
    heard, done = [], []
    with progress(lambda what, *_: heard.append(what)), time_limit(0):
        with time_limit(float("inf")):
            serial_map(done.append, "ab", "Inner")
        done.append("after the inner block")
    with time_limit(float("inf")):
        serial_map(done.append, "c", "Outer")
    assert (heard, done) == (["Inner"], ["c"])


def test_a_listener_can_cancel():
    done = []

    def stop(what, count, total):
        if count >= 5:
            raise TimeoutError

    with pytest.raises(TimeoutError), progress(stop):
        list(parallel_map(lambda item: done.append(slow_identity(item)), range(200), "Working"))
    assert len(done) < 50


def test_inner_steps_report_as_the_outer_one():
    reports = []
    with progress(lambda *report: reports.append(report)):
        assert serial_map(lambda n: sum(parallel_map(abs, range(n), "Inner")), [2, 3], "Outer") == [1, 3]
    assert set(reports) == {("Outer", 0, 2), ("Outer", 1, 2)}


def test_callers_take_turns_and_one_who_gives_up_disturbs_nobody(monkeypatch):
    monkeypatch.setattr("dessandbox.work.parallel.SECONDS_BEFORE_PROCESSES", 0)
    long_one_spread, short_one_ended = threading.Event(), threading.Event()

    def until_the_other_ends(what, done, total):
        if done > 2:
            long_one_spread.set()
        if short_one_ended.is_set():
            raise TimeoutError

    def visit(n_items, listener=None):
        with workers(2), progress(listener):
            return [item for item, *_ in parallel_map(slow_identity, range(n_items), "Working", processes=True)]

    with ThreadPoolExecutor() as visitors:
        long_one = visitors.submit(visit, 5000, until_the_other_ends)
        assert long_one_spread.wait(120)
        assert visit(10) == list(range(10))
        short_one_ended.set()
        assert visit(20) == list(range(20))
        assert isinstance(long_one.exception(), TimeoutError)


def test_results_come_as_they_finish_from_code_that_workers_cannot_import(tmp_path):
    (tmp_path / "own_rule.py").write_text("import os, time\ndef nap(s):\n    time.sleep(s)\n    return os.getpid()\n")
    spec = importlib.util.spec_from_file_location("own_rule", tmp_path / "own_rule.py")
    module = sys.modules["own_rule"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    cloudpickle.register_pickle_by_value(module)
    with closing(as_finished(module.nap, [3600, 0], 2)) as finished:
        worker = next(finished)
    cloudpickle.unregister_pickle_by_value(sys.modules.pop("own_rule"))
    assert worker != os.getpid()
    assert not psutil.pid_exists(worker)


@pytest.mark.parametrize(
    "spread", [lambda *given: parallel_map(*given, "Working", processes=True), lambda *given: as_finished(*given, 2)]
)
def test_the_work_of_a_killed_worker_is_done_again(tmp_path, monkeypatch, spread):
    monkeypatch.setattr("dessandbox.work.parallel.SECONDS_BEFORE_PROCESSES", 0)
    parent, killed = os.getpid(), tmp_path / "killed"

    def dies_once(item):
        time.sleep(0.02)
        if item > 2 and os.getpid() != parent and not killed.exists():
            killed.touch()
            psutil.Process().kill()
        return item

    with workers(2):
        assert sorted(spread(dies_once, range(50))) == list(range(50))
    assert killed.exists()


def test_a_task_that_always_kills_its_worker_fails_alone_after_a_few_attempts(tmp_path, monkeypatch):
    monkeypatch.setattr(processes, "ATTEMPTS", 2)

    def dies():
        (tmp_path / str(os.getpid())).touch()
        os._exit(9)

    with closing(processes.WorkerPool(1)) as pool:
        deadly, harmless = pool.submit(dies), pool.submit(lambda: "done")
        with pytest.raises(UserError, match="died 2 times"):
            deadly.result()
        assert harmless.result() == "done"
        with pytest.raises(TypeError, match="pickle"):
            pool.submit(lambda: threading.Lock()).result()
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("ending", ["pass", "psutil.Process().kill()"])
def test_a_process_that_ends_with_idle_workers_leaves_nothing_behind(ending):
    start = "import psutil; from dessandbox.work.processes import WorkerPool; print(WorkerPool(1).submit(int).result())"
    ended = subprocess.run([sys.executable, "-uc", f"{start}; {ending}"], capture_output=True, text=True, timeout=100)
    assert (ended.stdout, ended.stderr) == ("0\n", "")  # these close only when all its children have ended


def test_a_worker_ends_with_a_parent_that_was_killed():
    sleeper = [sys.executable, "-c", "import time; time.sleep(600)"]
    with subprocess.Popen(sleeper) as parent:
        code = f"import time, dessandbox.work as w; w.end_with_parent({parent.pid}); print(flush=True); time.sleep(600)"
        with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as worker:
            worker.stdout.readline()
            alive = worker.poll() is None
            parent.kill()
            assert worker.wait(30) == 1
    assert alive


BLAS = """
from threadpoolctl import threadpool_info, threadpool_limits
from dessandbox.work import keep_one_blas_thread, one_blas_thread

def threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}

threadpool_limits(2)
first, second = one_blas_thread(), one_blas_thread()
first.__enter__(), second.__enter__(), first.__exit__()
assert threads() == {1}, "the first caller to leave lifted the second's limit"
second.__exit__()
assert threads() == {2}, "a script keeps its own setting"
with one_blas_thread():
    keep_one_blas_thread()
assert threads() == {1}, "a call undid the server's limit"
"""


def test_overlapping_callers_cannot_lift_each_others_blas_limit():
    assert subprocess.run([sys.executable, "-c", BLAS]).returncode == 0
