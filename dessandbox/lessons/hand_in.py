"""A student's answers as a file. docs/teaching.md describes its form."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dessandbox.errors import UserError
from dessandbox.screens.blocks import Download

FORMAT = 1
MAX_BYTES = 10**6
NAME, SHOWN = "name", "shown"
STUDENT = f"answer:{NAME}"  # the setting that holds the student's name, for all lessons


@dataclass(frozen=True)
class HandIn(Download):
    """The file holds the `head`, and under "answers" the student's name and her answers to this lesson."""

    head: Mapping[str, Any]


def prefix(lesson: str) -> str:
    """The prefix of the settings that hold the answers to a lesson."""
    return f"answer:{lesson}:"


def hand_in(lesson: str, title: str, settings: Mapping[str, str]) -> HandIn:
    head = {"format": FORMAT, "lesson": lesson, "title": title}
    answers = {
        name.removeprefix(prefix(lesson)): text for name, text in settings.items() if name.startswith(prefix(lesson))
    }
    student = settings.get(STUDENT, "")
    content = json.dumps(head | {"answers": answers | {NAME: student}}, indent=1, ensure_ascii=False)
    name = "-".join([lesson, *re.findall(r"\w+", student[:60]), "hand-in.json"])
    return HandIn("Hand in", name, lambda: content, head)


def read_answers(path: Path, lesson: str) -> dict[str, str]:
    """Raises a `UserError` if the file is damaged, or is not for this lesson."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UserError("it is too large to be a hand-in file.")
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise UserError(f"it cannot be read: {error.strerror}.") from None
    except (ValueError, RecursionError):  # also for a wrong encoding, and a number with thousands of digits
        raise UserError("it is damaged, or is not a hand-in file.") from None
    answers = content.get("answers") if isinstance(content, dict) else None
    if not isinstance(answers, dict) or not all(isinstance(text, str) for text in answers.values()):
        raise UserError("it is damaged, or is not a hand-in file.")
    if content.get("format") != FORMAT:
        raise UserError(f"its format is {str(content.get('format'))[:20]}, and this version reads format {FORMAT}.")
    if content.get("lesson") != lesson:
        raise UserError(f"it is for the lesson {str(content.get('lesson'))[:60]!r}, not {lesson!r}.")
    return {name: text.encode(errors="replace").decode() for name, text in answers.items()}
