"""Work done ahead is bounded, and gives way."""

import threading
import time

import pytest

import dessandbox as ds
from dessandbox.stage import ahead
from dessandbox.stage.pieces import Piece
from dessandbox.work import report
from tests.servers import wait_for


@pytest.fixture
def scene():
    return ds.explore("moons:rows=100", pool="bagged-stumps", size=3)


def plain(key):
    return Piece(key, lambda scene: {})


def test_only_what_a_screen_lacks_is_made_while_a_visitor_waits(scene, monkeypatch):
    monkeypatch.setattr(ahead, "LONG_REQUEST_SECONDS", 600)
    worker, needed, later = ahead.Ahead(), plain("needed"), plain("later")
    with worker.request():
        worker.wish("visitor", scene, [needed], [later])
        wait_for(lambda: needed.is_ready(scene))
        time.sleep(0.2)
        assert not later.is_ready(scene)
    wait_for(lambda: later.is_ready(scene))


def test_a_request_that_needs_what_is_being_made_ahead_takes_it_over(scene):
    worker, begun = ahead.Ahead(), threading.Event()

    def make(scene):
        while threading.current_thread().name == "ahead":
            begun.set()
            report("Working", 0, 1)
        return {}

    piece = Piece("endless", make)
    worker.wish("visitor", scene, [], [piece])
    assert begun.wait(60)
    with worker.request():
        assert piece.packed(scene)


def test_a_scene_that_has_spent_its_allowance_does_not_hold_up_another(scene, monkeypatch):
    monkeypatch.setattr(ahead, "REFILL", 0)
    monkeypatch.setattr(ahead, "ALLOWANCE_SECONDS", 0.01)

    def costly(scene):
        end = time.thread_time() + 0.02
        while time.thread_time() < end:
            pass
        return {}

    worker, other = ahead.Ahead(), ds.explore("xor:rows=100", pool="bagged-stumps", size=3)
    worker.wish("first", scene, [], [Piece("costly", costly), plain("next")])
    wait_for(lambda: worker.is_spent(scene))
    worker.wish("second", other, [], [plain("next")])
    wait_for(lambda: plain("next").is_ready(other))
    assert not plain("next").is_ready(scene)


def test_a_failing_piece_is_told_and_the_work_goes_on(scene):
    def refuse(scene):
        raise ds.UserError("k is too large.")

    worker, bad = ahead.Ahead(), Piece("bad", refuse)
    worker.wish("visitor", scene, [], [bad, plain("next")])
    wait_for(lambda: plain("next").is_ready(scene))
    assert worker.failure(scene, bad) == "k is too large."
