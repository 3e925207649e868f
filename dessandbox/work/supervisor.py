"""What long work asks of its process. A server installs a supervisor, to share itself among visitors."""

import threading
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager, nullcontext
from typing import TypeVar

from dessandbox.work.reporting import Listener

R = TypeVar("R")


class Supervisor:
    """A script's supervisor, which allows everything. The functions below say what each method is for."""

    def claim(self, nbytes: float, what: str, advice: str) -> None:
        pass

    def waiting_for(self, threads: Collection[threading.Thread]) -> AbstractContextManager[None]:
        return nullcontext()

    def helper_listener(self, listener: Listener) -> Listener:
        return listener

    def is_crowded(self) -> bool:
        return False

    def run(self, function: Callable[[], R], what: str) -> R:
        return function()


current = Supervisor()


def claim(nbytes: float, what: str, advice: str) -> None:
    """Wait until `nbytes` more fit, or raise a `UserError` that ends in the `advice`."""
    current.claim(nbytes, what, advice)


def waiting_for(threads: Collection[threading.Thread]) -> AbstractContextManager[None]:
    """Within this block, the caller only waits for the work of these threads. The collection may change meanwhile."""
    return current.waiting_for(threads)


def helper_listener(listener: Listener) -> Listener:
    """The `listener` for threads that help the caller, extended to pause them while it is not the caller's turn."""
    return current.helper_listener(listener)


def is_crowded() -> bool:
    """Whether other visitors keep all cores busy."""
    return current.is_crowded()


def run(function: Callable[[], R], what: str) -> R:
    """Call `function`, perhaps in another process. It must be small to send, and take seconds at most."""
    return current.run(function, what)
