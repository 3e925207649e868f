"""A cache that is bounded in bytes, and computes a value once however many visitors ask at the same time."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import partial
from itertools import islice
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from dessandbox import work
from dessandbox.pool.outputs import Outputs

T = TypeVar("T")

OBJECT_BYTES, REFERENCE_BYTES = 200, 40  # about what Python needs for an object, and for an entry in one
MAY_GROW = 16  # of the entries, the last used: only a value that someone is using grows


class Cache:
    """Keys are small, exact values. The least recently used entries go first, but never the newest.

    Values grow after they are stored, so a cache that weighs each only once would not keep to its budget.
    """

    def __init__(self, budget: int, shared: tuple[object, ...] = ()) -> None:
        self.budget, self.nbytes = budget, 0
        self._shared = shared  # things that values point to, but do not own
        self._entries: OrderedDict[Hashable, _Entry] = OrderedDict()
        self._running: dict[Hashable, tuple[threading.Thread, threading.Event]] = {}
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return Cache, (self.budget, self._shared)  # another process starts with an empty one

    def __contains__(self, key: Hashable) -> bool:
        return key in self._entries

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        while True:
            with self._lock:
                if key in self._entries:
                    return self._use(key)
                if key not in self._running:
                    self._running[key] = threading.current_thread(), threading.Event()
                    break
                thread, done = self._running[key]
            # If the other visitor gives up or fails, the loop hands the work to this one.
            with work.supervisor.waiting_for([thread]):
                while not done.is_set():
                    work.report("Waiting for the same work for another visitor", 0, 1)
                    done.wait(0.25)
        try:
            return self.put(key, compute())
        finally:
            with self._lock:
                self._running.pop(key)[1].set()

    def put(self, key: Hashable, value: T) -> T:
        entry = _Entry(value, self._shared)
        with self._lock:
            self.nbytes += entry.nbytes - (self._entries[key].nbytes if key in self._entries else 0)
            self._entries[key] = entry
            return self._use(key)

    def find(self, key: Hashable) -> Any:
        """The value if it is there, and otherwise None. This never waits."""
        with self._lock:
            return self._use(key) if key in self._entries else None

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()
            self.nbytes = 0

    def forget(self, matches: Callable[[Any], bool]) -> None:
        """Drop the entries whose keys match."""
        with self._lock:
            for key in list(filter(matches, self._entries)):
                self.nbytes -= self._entries.pop(key).nbytes

    def _use(self, key: Hashable) -> Any:
        self._entries.move_to_end(key)
        for entry in islice(reversed(self._entries.values()), MAY_GROW):
            if entry.growing:
                self.nbytes += entry.weigh_again()
        while len(self._entries) > 1 and self.nbytes > self.budget:
            self.nbytes -= self._entries.popitem(last=False)[1].nbytes
        return self._entries[key].value


def footprint(value: Any) -> int:
    """Roughly the bytes that a value holds on to."""
    return _Entry(value, ()).nbytes


class _Entry:
    """A value and roughly the bytes that it holds on to.

    Two kinds of part are `growing`: outputs, whose probabilities come on first use, and inner caches.
    """

    def __init__(self, value: Any, shared: tuple[object, ...]) -> None:
        self.value = value
        self.growing: list[Outputs | Cache] = []
        self.nbytes = self._fixed = self._weigh(value, {id(thing) for thing in shared})
        self.weigh_again()

    def weigh_again(self) -> int:
        """Returns by how much the value has grown."""
        before, self.nbytes = self.nbytes, self._fixed + sum(part.nbytes for part in self.growing)
        return self.nbytes - before

    def _weigh(self, thing: Any, seen: set[int]) -> int:
        if id(thing) in seen or isinstance(thing, int | float | type | None):
            return 0
        seen.add(id(thing))
        if isinstance(thing, Outputs | Cache):
            self.growing.append(thing)
            return self._weigh(thing.table, seen) if isinstance(thing, Outputs) else 0
        if isinstance(thing, np.ndarray):
            if isinstance(thing.base, np.ndarray):  # a view keeps the whole of its base alive
                return OBJECT_BYTES + self._weigh(thing.base, seen)
            return OBJECT_BYTES + thing.nbytes
        if isinstance(thing, pd.DataFrame | pd.Series):
            return 8 * thing.size
        if isinstance(thing, str | bytes):
            return len(thing)
        if hasattr(thing, "node_count"):  # a fitted tree keeps its arrays out of sight
            return thing.node_count * (64 + 8 * thing.max_n_classes)
        if isinstance(thing, partial):
            thing = thing.args
        if not isinstance(thing, list | tuple):
            thing = list((thing if isinstance(thing, dict) else getattr(thing, "__dict__", {})).values())
        return OBJECT_BYTES + sum(REFERENCE_BYTES + self._weigh(part, seen) for part in thing)
