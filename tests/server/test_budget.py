import math
import threading
from contextlib import suppress

import pytest

import dessandbox as ds
from dessandbox import work
from dessandbox.experiment.cache import footprint
from dessandbox.experiment.memory import pool_bytes
from dessandbox.screens import scenes
from dessandbox.server import budget
from tests.tabs import Tab

MB = budget.MB


@pytest.fixture
def held(monkeypatch):
    """A server with room for 1,000 MB, whose caches hold `held[0]`."""
    held = [0]
    monkeypatch.setattr(budget, "resident", lambda: held[0])
    monkeypatch.setattr(budget, "GROWTH", 1000 * MB)
    budget.start(lambda: held.__setitem__(0, held[0] // 2))
    return held


def test_a_script_has_no_budget():
    work.supervisor.claim(10**15, "This", "Lower it")
    assert budget.spare(10**15) == math.inf


def test_work_waits_until_another_visitors_ends(held):
    events, waiting = [], threading.Event()

    def second():
        with ds.progress(lambda *_: waiting.set()):
            work.supervisor.claim(600 * MB, "This", "Lower it")
        events.append("second starts")

    work.supervisor.claim(600 * MB, "This", "Lower it")
    (thread := threading.Thread(target=second)).start()
    assert waiting.wait(30)
    events.append("first ends")
    budget.release()
    thread.join()
    work.supervisor.claim(800 * MB, "This", "Lower it")  # the ended thread's claim is gone
    assert events == ["first ends", "second starts"]


def test_small_claims_pass_those_that_fill_the_memory(held):
    def is_admitted(megabytes):
        """Whether another visitor gets this at once. She then keeps it."""

        def give_up(what, done, total):
            raise TimeoutError

        def visit():
            with suppress(TimeoutError), ds.progress(give_up):
                work.supervisor.claim(megabytes * MB, "This", "Lower it")
            tried.set()
            over.wait()

        tried, thread = threading.Event(), threading.Thread(target=visit)
        thread.start()
        tried.wait()
        return thread in work.supervisor.current.claims

    over = threading.Event()
    try:
        assert is_admitted(600)
        held[0] = 500 * MB  # the first has taken most of its claim
        assert [is_admitted(megabytes) for megabytes in (300, 100, 100, 50, 20)] == [False, True, False, True, True]
        held[0] = 990 * MB
        assert not is_admitted(20)
    finally:
        over.set()


def test_caches_are_emptied_before_work_is_refused(held):
    held[0] = 600 * MB
    work.supervisor.claim(600 * MB, "This", "Lower it")
    assert held == [300 * MB]
    budget.release()
    held[0] = 2000 * MB
    with pytest.raises(ds.UserError, match="memory is full"):
        work.supervisor.claim(600 * MB, "This", "Lower it")


@pytest.mark.parametrize("recipe", ["bagged-trees", "subspace-svms", "mixed"])
def test_a_pools_size_is_foreseen(recipe, monkeypatch):
    monkeypatch.setattr("dessandbox.experiment.memory.SURELY_SMALL", 0)
    setup = ds.Setup("segment", recipe, size=15, drop_weak=False)
    parts = setup.split()
    assert 0.8 < pool_bytes(setup, parts) / footprint(setup.trial(parts).pool.members) < 3


def test_a_growing_claim_seldom_asks_the_system(held, monkeypatch):
    asked = []
    monkeypatch.setattr(budget, "resident", lambda: asked.append(1) or 0)
    for megabytes in range(100, 800):
        work.supervisor.claim(megabytes * MB, "This", "Lower it")
    assert 5 < len(asked) < 30


@pytest.mark.parametrize(
    ("link", "what"),
    [("pool=subspace-svms&size=999", "This pool"), ("pool=bagged-stumps&size=100&method=meta-des", "META-DES")],
)
def test_work_too_large_for_the_server_is_refused_with_what_to_lower(monkeypatch, link, what):
    monkeypatch.setattr(budget, "MOST_AT_ONCE", 50 * MB)
    monkeypatch.setattr("dessandbox.experiment.memory.SURELY_SMALL", 0)
    budget.start(scenes.forget_all)
    [complaint] = Tab(f"pool?data=segment&{link}").complaints
    assert what in complaint and "Lower the members" in complaint
