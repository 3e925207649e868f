"""The formats of lesson files. A step of an older one is converted here, so nothing else needs to know of it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from dessandbox.errors import UserError
from dessandbox.lessons.steps import QUIZ, Step, read_step, setting_names

CURRENT = 2

_SINCE_FORMAT_2 = ("task", "goal", "invites", "live", "show", "leads_to")
_NAMED_IN_WORDS = ("data", "pool", "method")  # a step's text relies on these, even if it leaves them at their defaults

StepReader = Callable[[Mapping[str, Any], Path, Mapping[str, Any]], Step]


def step_reader(content: Mapping[str, Any]) -> StepReader:
    """What reads the steps of a file with this content. Raises a `UserError` if its format is unknown."""
    if content.get("format") == CURRENT:
        return read_step
    if content.get("format") == 1:
        return _read_format_1
    got = f"; got {content['format']!r}" if "format" in content else ""
    raise UserError(f"the file must begin with format = 1 or format = 2{got}.")


def _read_format_1(table: Mapping[str, Any], folder: Path, shared: Mapping[str, Any]) -> Step:
    """Every step is a multiple-choice question, and a student may change any setting that it does not state."""
    if newer := [key for key in table if key in _SINCE_FORMAT_2]:
        raise UserError(f"{newer[0]} needs format = 2 at the top of the file.")
    step = read_step(table, folder, shared)
    if missing := [key for key in QUIZ if key not in table]:
        raise UserError(f"{missing[0]} is missing.")
    changeable = frozenset(setting_names()).difference(_NAMED_IN_WORDS)
    return replace(step, free_at_start=changeable.difference(step.start), free_at_end=changeable.difference(step.end))
