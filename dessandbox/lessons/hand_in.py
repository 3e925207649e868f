"""A student's answers as a file, which `web/homework/handin.js` writes. docs/teaching.md describes its form."""

import json
from pathlib import Path

from dessandbox.errors import UserError

FORMAT = 1
MAX_BYTES = 10**6
NAME, SHOWN = "name", "shown"


def prefix(lesson: str) -> str:
    """The prefix of the settings that hold the answers to a lesson."""
    return f"answer:{lesson}:"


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
