"""Running every step of a lesson without a browser."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from dessandbox.experiment.cache import Cache
from dessandbox.experiment.scene import Scene
from dessandbox.lessons import data
from dessandbox.lessons.files import Lesson, LessonError, in_step, read_lesson
from dessandbox.lessons.rules import ScreenValues, all_errors
from dessandbox.lessons.steps import Step
from dessandbox.screens.link import Link
from dessandbox.screens.pages import screen
from dessandbox.work import report

VALUES = Cache(10 * 10**6)


def check_lesson(path: Path) -> list[str]:
    """Every error in a lesson file, each with the file, the step and the cause."""
    try:
        return errors_in(read_lesson(path))
    except LessonError as error:
        return error.errors


def errors_in(lesson: Lesson, own: Scene | None = None) -> list[str]:
    """`own` is the host's scene, whose data a step may name."""
    found = list(lesson.errors)
    for number, step in enumerate(lesson.steps, start=1):
        errors = all_errors(step, values_of(step, False, own), values_of(step, True, own))
        found += [in_step(lesson.path, number, step.title, error) for error in errors]
    return found


def values_of(step: Step, revealed: bool, own: Scene | None) -> ScreenValues:
    """The values of a step's screen, before or after its answer is `revealed`. They are cached for all visitors."""
    settings = step.settings(revealed)
    key = step.page, *sorted(settings.items())
    values = VALUES.get(key, lambda: _values(step.page, settings, own))
    if values.failure:  # the cause may be temporary, such as a full memory
        VALUES.forget(key.__eq__)
    return values


def _values(page: str, settings: Mapping[str, str], own: Scene | None) -> ScreenValues:
    report("Working out the lesson's numbers", 0, 1)
    values = ScreenValues.of(screen(Link(page, dict(settings), data.supplied(settings, own))))
    return replace(values, facts=dict(values.facts))  # lazy facts would keep their scene in memory
