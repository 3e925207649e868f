"""Telling the caller how far long work is, which also lets the caller cancel it."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

Listener = Callable[[str, int, int], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def set_within(variable: ContextVar[T], value: T) -> Iterator[None]:
    """Within this block, the variable has this value."""
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def progress(listener: Listener | None) -> AbstractContextManager[None]:
    """Within this block, long steps call `listener(what, done, total)`. It may raise to cancel them."""
    return set_within(_listener, listener)


@contextmanager
def time_limit(deadline: float) -> Iterator[None]:
    """Leave this block at the first report of progress after the `deadline`, which is a `time.monotonic()`."""
    outer = _listener.get()

    class TimeUp(BaseException):
        """Not an `Exception`, which the work might catch."""

    def check(what: str, done: int, total: int) -> None:
        if outer:
            outer(what, done, total)
        if time.monotonic() > deadline:
            raise TimeUp

    with suppress(TimeUp), progress(check):
        yield


def report(what: str, done: int, total: int) -> None:
    """Tell the listener how far a step is. This is also the point at which the step can be cancelled."""
    if listener := _listener.get():
        listener(what, done, total)


def serial_map(function: Callable[[T], R], items: Sequence[T], what: str) -> list[R]:
    """Map `function` over `items` one by one. The steps within a call do not report their own progress."""
    outer = _listener.get()
    results: list[R] = []
    with progress(outer and (lambda *_: outer(what, len(results), len(items)))):
        for item in items:
            report(what, len(results), len(items))
            results.append(function(item))
    return results
