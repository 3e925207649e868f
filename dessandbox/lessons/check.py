"""Running every step of a lesson without a browser."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from dessandbox.experiment.cache import Cache
from dessandbox.experiment.cached_scene import CachedScene
from dessandbox.lessons import data, markup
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


def errors_in(lesson: Lesson, hosted: CachedScene | None = None) -> list[str]:
    """`hosted` is the host's scene, whose data a step may name."""
    found = list(lesson.errors)
    for place, text in _marked_up_texts(lesson):
        found += [f"{place}, {error}" for error in markup.formula_errors(text)]
    for number, step in enumerate(lesson.steps, start=1):
        errors = all_errors(step, values_of(step, False, hosted), values_of(step, True, hosted))
        found += [in_step(lesson.path, number, step.title, error) for error in errors]
    return found


def warnings_in(lesson: Lesson) -> list[str]:
    """The markup that is shown as it was typed. That is no error, since the author may have meant it as text."""
    found = [(place, kind) for place, text in _marked_up_texts(lesson) for kind in markup.unsupported(text)]
    for place, text in _plain_texts(lesson):
        if markup.has_markup(text) or markup.unsupported(text):
            found.append((place, "Markdown"))
    return [f"{place}, {kind} is shown as it was typed." for place, kind in dict.fromkeys(found)]


def _marked_up_texts(lesson: Lesson) -> Iterator[tuple[str, str]]:
    """Each text that takes Markdown, after the words that say where it stands."""
    yield f"{lesson.path.name}: in about", lesson.about
    for number, step in enumerate(lesson.steps, start=1):
        for key in ("look", "question", "task", "live", "answer"):
            yield in_step(lesson.path, number, step.title, f"in {key}"), getattr(step, key)


def _plain_texts(lesson: Lesson) -> Iterator[tuple[str, str]]:
    yield f"{lesson.path.name}: in title", lesson.title
    for number, step in enumerate(lesson.steps, start=1):
        yield in_step(lesson.path, number, step.title, "in title"), step.title
        for choice in step.choices:
            yield in_step(lesson.path, number, step.title, "in choices"), choice


def values_of(step: Step, revealed: bool, hosted: CachedScene | None) -> ScreenValues:
    """The values of a step's screen, before or after its answer is `revealed`. They are cached for all visitors."""
    settings = step.settings(revealed)
    key = step.page, *sorted(settings.items())
    values = VALUES.get(key, lambda: _values(step.page, settings, hosted))
    if values.failure:  # the cause may be temporary, such as a full memory
        VALUES.forget(key.__eq__)
    return values


def _values(page: str, settings: Mapping[str, str], hosted: CachedScene | None) -> ScreenValues:
    report("Working out the lesson's numbers", 0, 1)
    values = ScreenValues.of(screen(Link(page, dict(settings), data.supplied(settings, hosted))))
    return replace(values, facts=dict(values.facts))  # lazy facts would keep their scene in memory
