"""A cache that is bounded in bytes, and computes a value once however many visitors ask at the same time."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from dessandbox.work import report

T = TypeVar("T")


class Cache:
    """Keys are small, exact values. The least recently used entries go first, but never the newest."""

    def __init__(self, budget: int, shared: tuple[object, ...] = ()) -> None:
        self.budget = budget
        self._shared = {id(thing) for thing in shared}  # things that values point to, but do not own
        self._entries: OrderedDict[Hashable, tuple[Any, int, int]] = OrderedDict()
        self._running: dict[Hashable, threading.Event] = {}
        self._lock = threading.Lock()
        self.nbytes = 0

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        while True:
            with self._lock:
                if key in self._entries:
                    value, own, _ = self._entries[key]
                    self._store(key, value, own)
                    return value
                if (running := self._running.get(key)) is None:
                    running = self._running[key] = threading.Event()
                    break
            # If the other visitor gives up or fails, the loop hands the work to this one.
            while not running.wait(0.25):
                report("Waiting for the same work for another visitor", 0, 1)
        try:
            value = compute()
            size = footprint(value, set(self._shared))
            with self._lock:
                self._store(key, value, size)
            return value
        finally:
            with self._lock:
                self._running.pop(key).set()

    def _store(self, key: Hashable, value: Any, own: int) -> None:
        # A value with a cache of its own keeps growing, so it is weighed anew at each use.
        size = own + (value.cache.nbytes if hasattr(value, "cache") else 0)
        self.nbytes += size - self._entries.pop(key, (None, 0, 0))[2]
        self._entries[key] = value, own, size
        while len(self._entries) > 1 and self.nbytes > self.budget:
            self.nbytes -= self._entries.popitem(last=False)[1][2]


def footprint(thing: Any, seen: set[int]) -> int:
    """Roughly the bytes that `thing` holds on to."""
    if id(thing) in seen or isinstance(thing, int | float | type | None):
        return 0
    seen.add(id(thing))
    if isinstance(thing, np.ndarray):
        return 120 + thing.nbytes * (8 if thing.dtype == object else 1)
    if isinstance(thing, pd.DataFrame | pd.Series):
        return 8 * thing.size
    if isinstance(thing, str | bytes):
        return len(thing)
    if hasattr(thing, "node_count"):  # a fitted tree keeps its arrays out of sight
        return thing.node_count * (64 + 8 * thing.max_n_classes)
    if isinstance(thing, partial):
        return footprint(thing.args, seen)
    parts = (
        thing
        if isinstance(thing, list | tuple)
        else (thing if isinstance(thing, dict) else getattr(thing, "__dict__", {})).values()
    )
    return 200 + sum(40 + footprint(part, seen) for part in list(parts))
