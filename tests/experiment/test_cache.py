import gc
import threading
import time
import tracemalloc

import numpy as np
import pytest

import dessandbox as ds
from dessandbox.experiment.cache import Cache
from dessandbox.experiment.spec import Spec


def test_visitors_who_ask_at_once_cause_one_computation():
    cache, calls, results = Cache(10**6), [], []

    def compute():
        calls.append(time.sleep(0.1))
        return object()

    visitors = [threading.Thread(target=lambda: results.append(cache.get("key", compute))) for _ in range(30)]
    for visitor in visitors:
        visitor.start()
    for visitor in visitors:
        visitor.join()
    assert (len(calls), len(results), len(set(results))) == (1, 30, 1)


def test_the_least_recently_used_goes_first_and_a_failure_is_forgotten():
    cache = Cache(10**6)
    for key in range(20):
        cache.get(key, lambda: {"values": np.zeros(20_000)})
        assert isinstance(cache.get(0, lambda: "anew"), dict)
    assert cache.get(1, lambda: "anew") == "anew"
    with pytest.raises(ZeroDivisionError):
        cache.get("key", lambda: 1 / 0)
    assert cache.get("key", lambda: 1) == 1


def test_the_memory_really_held_keeps_to_the_budget_as_scenes_grow():
    def visit(cache, seed):
        setup = ds.Setup("segment", "bagged-stumps", size=40, seed=seed)
        scene = cache.get(setup, lambda: ds.Scene(setup).cached)
        for id in ("knop", "knora-u"):  # the first reads the members' probabilities
            scene.outcome(Spec(id))
        cache.get(setup, None)

    visit(Cache(0), 99)  # so that imports do not count
    cache = Cache(20 * 10**6)
    tracemalloc.start()
    try:
        with ds.workers(1):
            for seed in range(8):
                visit(cache, seed)
        gc.collect()
        held = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert cache.budget / 3 < held < cache.budget
