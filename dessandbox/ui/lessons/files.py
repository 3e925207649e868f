"""Lessons are TOML files. docs/teaching.md describes their form."""

import operator
import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dessandbox.errors import UserError

FOLDER = Path(__file__).parents[2] / "lessons"
PAGES = ("explore", "data", "pool", "compare", "losses", "chains", "diversity", "benchmark")

_TERM = r"([a-z_]\w*|\d+(?:\.\d+)?)"
_CLAIM = re.compile(rf"{_TERM} (<=|>=|==|<|>) {_TERM}(?: ([+-]) (\d+(?:\.\d+)?))?")
_COMPARE = {"<": operator.lt, "<=": operator.le, "==": operator.eq, ">=": operator.ge, ">": operator.gt}
_FACT = re.compile(r"\{(\w+)(?::(\.\d[%f]))?\}")


@dataclass(frozen=True)
class Step:
    """The page opens with `settings`. Revealing the answer adds `then`, and the answer reads the new screen."""

    title: str
    page: str
    look: str
    question: str
    choices: list[str]
    correct: str
    answer: str
    claims: list[str]
    settings: dict[str, Any] = field(default_factory=dict)
    then: dict[str, Any] = field(default_factory=dict)
    look_claims: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if not all(
            isinstance(part, str) for part in (self.title, self.look, self.question, self.answer, *self.choices)
        ):
            raise UserError("title, look, question, answer and choices must be text")
        if not (isinstance(self.settings, dict) and isinstance(self.then, dict)):
            raise UserError("settings and then must be tables, such as { k = 7 }")
        if self.page not in PAGES:
            raise UserError(f"page must be one of {', '.join(PAGES)}; got {self.page!r}")
        if self.correct not in self.choices:
            raise UserError(f"correct must be one of the choices; got {self.correct!r}")
        for claim in (*self.claims, *self.look_claims):
            if not _CLAIM.fullmatch(claim):
                raise UserError(f"a claim must be like 'accuracy > pool_accuracy + 0.1'; got {claim!r}")


@dataclass(frozen=True)
class Lesson:
    title: str
    about: str
    steps: list[Step]


def read_lesson(path: Path) -> Lesson:
    content = tomllib.loads(path.read_text("utf-8-sig"))
    if content.get("format") != 1:
        raise UserError(f"format must be 1; got {content.get('format')!r}")
    if not content.get("step"):
        raise UserError("it has no [[step]]")
    return Lesson(content["title"], content["about"], [Step(**step) for step in content["step"]])


def load_lessons() -> tuple[dict[str, Lesson], list[str]]:
    """Ours and those in the folder named by DESSANDBOX_LESSONS, by id; and what is wrong with the rest."""
    folders = [FOLDER, *([Path(own)] if (own := os.environ.get("DESSANDBOX_LESSONS")) else [])]
    lessons, faults = {}, []
    for path in (path for folder in folders for path in sorted(folder.glob("*.toml"))):
        try:
            lessons[re.sub(r"^\d+-", "", path.stem)] = read_lesson(path)
        except KeyError as error:
            faults.append(f"The lesson {path.name} lacks {error}.")
        except (OSError, ValueError, TypeError) as error:
            faults.append(f"The lesson {path.name} cannot be read: {str(error).removeprefix('Step.__init__() ')}.")
    return lessons, faults


def holds(claim: str, facts: Mapping[str, Any]) -> bool:
    """A claim about a number that is not on the screen does not hold."""
    parsed = _CLAIM.fullmatch(claim)
    assert parsed is not None
    left, comparison, right, sign, margin = parsed.groups()
    try:
        a, b = (float(term if term[0].isdigit() else facts[term]) for term in (left, right))
    except (KeyError, TypeError, ValueError):
        return False
    return _COMPARE[comparison](round(a, 9), round(b + float(f"{sign or ''}{margin or 0}"), 9))


def filled(template: str, facts: Mapping[str, Any]) -> str:
    """With each {fact} or {fact:.0%} replaced. One that is not on the screen becomes "(unknown)"."""

    def fill(match: re.Match[str]) -> str:
        try:
            return format(facts[match[1]], match[2] or "")
        except (KeyError, TypeError, ValueError):
            return "(unknown)"

    return _FACT.sub(fill, template)
