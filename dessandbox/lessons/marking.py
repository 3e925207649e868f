"""Marking the files that students have handed in."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from urllib.parse import parse_qsl

import pandas as pd

from dessandbox.errors import UserError
from dessandbox.lessons import data, rules
from dessandbox.lessons.check import values_of
from dessandbox.lessons.files import Lesson
from dessandbox.lessons.hand_in import NAME, SHOWN, read_answers
from dessandbox.lessons.steps import Step
from dessandbox.screens.link import Link, from_address
from dessandbox.screens.pages import screen
from dessandbox.work import report

EARNED = ("right", "done")


def grade(id: str, lesson: Lesson, files: Sequence[Path], say: Callable[[str], None]) -> pd.DataFrame:
    """A row for each file that can be read. `say` is told of each other one, and of a missing or repeated name."""
    rows: list[dict[str, object]] = []
    possible = sum(bool(step.goal or step.choices) for step in lesson.steps)
    for done, path in enumerate(files):
        report("Marking", done, len(files))
        file = os.fsencode(path).decode(errors="backslashreplace")  # a name from a zip file need not be UTF-8
        try:
            answers = read_answers(path, id)
        except UserError as error:
            say(f"{file} is skipped: {error}")
            continue
        cells, marks = {}, []
        for number, step in enumerate(lesson.steps, start=1):
            if step.goal or step.choices:
                marks.append(_mark(step, str(number), answers))
                cells[f"step {number}"] = marks[-1]
            if step.goal or step.question:
                cells[f"step {number} {'link' if step.goal else 'answer'}"] = answers.get(str(number), "")
        score = sum(mark in EARNED for mark in marks)
        if not (name := answers.get(NAME, "").strip()):
            say(f"{file} has no student's name in it.")
        elif same := [row["file"] for row in rows if row["name"] == name]:
            say(f"{file} has the same student's name as {same[0]}.")
        rows.append({"name": name, "file": file, "score": score, "out of": possible} | cells)
    if not rows:
        raise UserError(f"None of these files is a hand-in for {lesson.path.name}.")
    return pd.DataFrame(rows)


def files_in(paths: Sequence[Path], out: Path) -> list[Path]:
    """These files, and all in these folders but the marks. A name says little, since mail and people rename files."""
    files = []
    for path in paths:
        if not path.is_dir():
            files.append(path)
            continue
        for file in sorted(path.rglob("*")):
            is_hidden = any(part.startswith(".") for part in file.relative_to(path).parts)
            is_wanted = file.name.lower().endswith(".json") or not is_hidden
            if is_wanted and not file.is_dir() and file.absolute() != out.absolute():
                files.append(file)
    return files


def _mark(step: Step, number: str, answers: Mapping[str, str]) -> str:
    answer = answers.get(number)
    if not step.goal:
        answer = answers.get(f"{number}:{SHOWN}", answer)
        if not answer:
            return ""
        return "right" if answer == step.correct else "wrong"
    if answer:
        return "done" if _meets_goal(step, answer) else "not met"
    return SHOWN if f"{number}:{SHOWN}" in answers else ""


def _meets_goal(step: Step, address: str) -> bool:
    """The link is checked as the app would: within its limits, and with no change that the step does not invite."""
    page, _, query = address.partition("?")
    settings = from_address(dict(parse_qsl(query, keep_blank_values=True)))
    link = Link(step.page, settings, data.supplied(settings))
    stated, written = step.settings(False), values_of(step, False, None)
    # Before any work is done for it, since an uninvited setting could ask for a great deal.
    differing = [name for name, text in rules.of_page(settings).items() if written.read.get(name, text) != text]
    if page != step.page or rules.uninvited(step, False, differing):
        return False
    now = rules.ScreenValues.in_step(step, screen(link))
    uninvited = rules.uninvited(step, False, rules.changes(written, stated, now, settings))
    return not (now.refused or uninvited) and rules.meets_goal(step, now)
