"""Lessons are TOML files. docs/writing-lessons.md describes their form."""

import os
import re
import tomllib
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

from dessandbox.errors import UserError
from dessandbox.lessons.claims import suggest
from dessandbox.lessons.formats import step_reader
from dessandbox.lessons.steps import Step

FOLDER = Path(__file__).parent

_KEYS = ("format", "title", "about", "data", "reading", "step")


class LessonError(UserError):
    """A lesson has `errors`, each of which names the file, and the step if it lies in one."""

    def __init__(self, errors: list[str]) -> None:
        super().__init__("\n".join(errors))
        self.errors = errors


@dataclass(frozen=True)
class Lesson:
    """`errors` are those of the file that do not keep it from running."""

    path: Path
    title: str
    about: str
    steps: list[Step]
    errors: list[str]


@dataclass
class Library:
    """The lessons by id, the errors of each file that cannot be read, and `notes` on the folder and the ids."""

    lessons: dict[str, Lesson] = field(default_factory=dict)
    unreadable: dict[Path, list[str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def in_step(path: Path, number: int, title: Any, error: str) -> str:
    """An error message that names the file and the step."""
    named = f" ({title})" if title else ""
    return f"{path.name}, step {number}{named}: {error}"


def id_of(path: Path) -> str:
    """The file's name without a leading number."""
    return re.sub(r"^\d+-", "", path.stem)


def read_lesson(path: Path) -> Lesson:
    """Raises a `LessonError` if the file cannot be run as a lesson."""
    try:
        content = _content(path)
    except UserError as error:
        raise LessonError([f"{path.name}: {error}"]) from None
    unknown = [f"{path.name}: a lesson has no key {key}. {suggest(key, _KEYS)}" for key in content if key not in _KEYS]
    try:
        read_step = step_reader(content)
        _check_outline(content)
    except UserError as error:
        raise LessonError([*unknown, f"{path.name}: {error}"]) from None
    shared: dict[str, Any] = {key: content[key] for key in ("data", "reading") if key in content}
    steps, errors = [], []
    for number, table in enumerate(content["step"], start=1):
        try:
            steps.append(read_step(table, path.parent, shared))
        except UserError as error:
            errors.append(in_step(path, number, table.get("title"), str(error)))
    if errors:
        raise LessonError([*unknown, *errors])
    return Lesson(path, content["title"], content["about"], steps, unknown)


def _content(path: Path) -> dict[str, Any]:
    try:
        text = path.read_text("utf-8-sig")
    except OSError as error:
        raise UserError(f"it cannot be read: {error.strerror}.") from None
    except UnicodeError:
        raise UserError("it must be saved as UTF-8.") from None
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        hint = " Begin each step with [[step]], not [step]." if re.search(r"^\s*\[step\]", text, re.M) else ""
        raise UserError(f"it is not valid TOML: {error}.{hint}") from None


def _check_outline(content: dict[str, Any]) -> None:
    for key in ("title", "about"):
        if not isinstance(content.get(key), str):
            raise UserError(f'it needs {key} = "…" above the first step.')
    steps = content.get("step")
    if isinstance(steps, dict):
        raise UserError("begin each step with [[step]], not [step].")
    if not (steps and isinstance(steps, list) and all(isinstance(step, dict) for step in steps)):
        raise UserError("it has no [[step]].")


def find_lesson(text: str) -> tuple[str, Lesson]:
    """The id and the lesson that a command names, by its file or its id."""
    if (path := Path(text)).suffix == ".toml" or path.is_file():
        return id_of(path), read_lesson(path)
    if text not in (lessons := load_lessons().lessons):
        raise UserError(f"There is no lesson file or id {text!r}. {suggest(text, lessons)}")
    return text, lessons[text]


@cache
def _shipped() -> dict[Path, Lesson]:
    return {path: read_lesson(path) for path in sorted(FOLDER.glob("*.toml"))}


def load_lessons() -> Library:
    """The shipped lessons, and those in the folder DESSANDBOX_LESSONS. These are read each time, as they may change."""
    library, paths = Library(), list(_shipped())
    if named := os.environ.get("DESSANDBOX_LESSONS"):
        folder = Path(named).expanduser()
        if not folder.is_dir():
            library.notes.append("DESSANDBOX_LESSONS must name a folder that exists.")
        paths += sorted(folder.glob("[!.]*.toml"))
    wanted = set(map(id_of, paths))
    for path in paths:
        try:
            lesson = _shipped().get(path) or read_lesson(path)
        except LessonError as error:
            library.unreadable[path] = error.errors
            continue
        if (id := id_of(path)) in library.lessons:
            first = library.lessons[id].title
            id = _numbered(id, taken={*wanted, *library.lessons})
            library.notes.append(
                f"{path.name} has the same id as “{first}”. Both are kept, and its link is ?lesson={id}."
            )
        library.lessons[id] = lesson
    return library


def _numbered(id: str, taken: set[str]) -> str:
    candidates = (f"{id}-{number}" for number in count(2))
    return next(candidate for candidate in candidates if candidate not in taken)
