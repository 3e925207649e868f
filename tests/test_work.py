import os
import threading
import time

import pytest

from dessandbox.work import parallel_map, progress, serial_map, workers


def slow_identity(item):
    time.sleep(0.02)
    return item, os.getpid(), threading.get_ident()


@pytest.mark.parametrize("processes", [False, True])
def test_long_work_spreads_and_keeps_its_order(processes):
    reports = []
    with workers(2), progress(lambda *report: reports.append(report)):
        results = list(parallel_map(slow_identity, range(100), "Working", processes=processes))
    assert [item for item, *_ in results] == list(range(100))
    assert len({tuple(where) for _, *where in results}) > 1
    assert reports[-1] == ("Working", 100, 100)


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
