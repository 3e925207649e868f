"""Running every step of a lesson without a browser."""

import json
import logging
import tempfile
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from dessandbox import children, launcher
from dessandbox.ui.lessons.files import Lesson, LessonError, in_step, read_lesson
from dessandbox.ui.lessons.screens import Screen, all_slips
from dessandbox.ui.lessons.steps import Step
from dessandbox.work import report

SCREEN_SECONDS = 600

_log = logging.getLogger(__name__)
_worker = ThreadPoolExecutor(1)
_lock = threading.Lock()
_checked: dict[Path, tuple[Lesson, Future[dict[str, list[str]]]]] = {}


def check_lesson(path: Path) -> list[str]:
    """Every slip of a lesson file, each with the file, the step and the cause. Not for use within the server."""
    try:
        lesson = read_lesson(path)
    except LessonError as error:
        return error.slips
    slips = list(lesson.slips)
    for number, step in enumerate(lesson.steps, start=1):
        report(f"Checking {path.name}", number - 1, len(lesson.steps))
        slips += [in_step(path, number, step.title, slip) for slip in _check_step(step)]
    report(f"Checking {path.name}", len(lesson.steps), len(lesson.steps))
    return slips


def _check_step(step: Step) -> list[str]:
    start = _screen(step.page, step.settings(False))
    end = start if step.end == step.start else _screen(step.page, step.settings(True))
    return all_slips(step, start, end)


def _screen(page: str, settings: Mapping[str, str]) -> Screen:
    """The real app draws it, so that nothing is worked out a second way."""
    from streamlit.testing.v1 import AppTest  # the server never needs it

    logging.getLogger("streamlit.runtime.scriptrunner_utils.script_run_context").disabled = True  # "no context"
    app = AppTest.from_file(launcher.app_path(), default_timeout=SCREEN_SECONDS)
    app.query_params.update(settings)
    app.session_state["next_page"] = page
    return Screen.of(app.run().session_state["run"])


def check_once(lessons: Sequence[Lesson]) -> list[Future[dict[str, list[str]]]]:
    """For the server: the coming slips of these lessons, by path. Each version of a lesson is run once for all.

    They run in another process, since Streamlit's harness takes over the one that it is in.
    """
    with _lock:
        new = [lesson for lesson in lessons if lesson.path not in _checked or _checked[lesson.path][0] != lesson]
        if new:
            future = _worker.submit(_check_apart, [lesson.path for lesson in new])
            _checked.update({lesson.path: (lesson, future) for lesson in new})
        return [_checked[lesson.path][1] for lesson in lessons]


def _check_apart(paths: list[Path]) -> dict[str, list[str]]:
    with tempfile.TemporaryDirectory(prefix="dessandbox-") as folder:
        found = Path(folder, "slips.json")
        with Path(folder, "log").open("w+b") as log:
            children.start(children.pack(_write_slips, paths, found, launcher.hosted), log).wait()
        if found.exists():
            return json.loads(found.read_text("utf-8"))
        _log.error("Checking the lessons failed:\n%s", Path(folder, "log").read_text("utf-8", "replace"))
    return {str(path): [f"{path.name} could not be checked. Try: dessandbox check {path.name}"] for path in paths}


def _write_slips(paths: list[Path], found: Path, hosted: launcher.Hosted | None) -> None:
    launcher.hosted = hosted  # a step may name the host's own data
    found.write_text(json.dumps({str(path): check_lesson(path) for path in paths}), "utf-8")
