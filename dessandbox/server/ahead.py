"""Work that the server does before anybody asks for it."""

import threading
import time
from contextlib import suppress
from queue import SimpleQueue

from dessandbox.lessons.check import values_of
from dessandbox.lessons.guide import Position
from dessandbox.lessons.steps import Step
from dessandbox.methods.compiling import compile_kernels
from dessandbox.screens.link import Link
from dessandbox.screens.pages import screen
from dessandbox.server import budget, launcher
from dessandbox.server.scheduler import Priority
from dessandbox.work import workers

FIRST_VISIT = 4  # seconds for which compiling waits, so that it does not slow the first page

_steps: SimpleQueue[Step] = SimpleQueue()
_asked: set[tuple[str, int]] = set()


def start() -> None:
    threading.Thread(target=_prepare, daemon=True).start()


def prepare_after(here: Position) -> None:
    """While a student reads a step, work out its answer and the next step."""
    for number, step in enumerate(here.lesson.steps, start=1):
        if 0 <= number - here.number <= 1 and (here.id, number) not in _asked:
            _asked.add((here.id, number))
            _steps.put(step)


def _prepare() -> None:
    if launcher.hosted is None:
        with budget.task(Priority.LATER), workers(1):
            screen(Link("explore", {}))
    time.sleep(FIRST_VISIT)
    compile_kernels()
    while step := _steps.get():
        with suppress(Exception), budget.task(Priority.PREFETCH):  # the step itself will show the error
            for revealed in (False, True):
                values_of(step, revealed, launcher.hosted)
