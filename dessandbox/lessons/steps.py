"""A lesson's step, as read from its table in the file."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dessandbox.errors import UserError
from dessandbox.lessons import data
from dessandbox.lessons.claims import is_claim, suggest
from dessandbox.params import as_text
from dessandbox.screens.layers import TABS
from dessandbox.screens.pages import PAGES
from dessandbox.screens.settings import SETTINGS, is_view_only, parameters_of, tab_setting

POSITION = ("lesson", "step", "revealed")

_TEXTS = ("title", "page", "look", "question", "correct", "answer", "task", "live", "leads_to")
_LISTS = ("choices", "claims", "look_claims", "goal", "invites", "show")
_TABLES = ("settings", "then")
QUIZ = ("question", "choices", "correct", "answer")


@dataclass(frozen=True)
class Step:
    """The page opens with `start` and the words `look`. The `answer` belongs to the screen that has `end`.

    A step with a `goal` has its answer on any screen that meets it, and `end` is one of those. `start` and `end` are
    the settings of a link, and `then` names those that the file adds for the end. What the file names in `show` is in
    their setting `layers`. On each screen a student may change the settings that the step `invites`, and those that
    are free there. docs/writing-lessons.md describes the rest.
    """

    title: str
    page: str
    look: str
    question: str
    correct: str
    answer: str
    task: str
    live: str
    leads_to: str
    choices: list[str]
    claims: list[str]
    look_claims: list[str]
    goal: list[str]
    invites: list[str]
    start: dict[str, str]
    end: dict[str, str]
    then: tuple[str, ...]
    free_at_start: frozenset[str] = frozenset()
    free_at_end: frozenset[str] = frozenset()

    def settings(self, revealed: bool) -> dict[str, str]:
        """The settings of one of its two screens, with the data set always named."""
        return {"data": SETTINGS["data"].param.default} | (self.end if revealed else self.start)


def step_pages() -> list[str]:
    """The pages that a step can open."""
    return [id for id, page in PAGES.items() if page.fill]


def setting_names() -> set[str]:
    """The settings of the table, of every page's tabs, and of every method and recipe."""
    parameters = parameters_of("method") | parameters_of("pool") | parameters_of("versus")
    return {*SETTINGS, *map(tab_setting, PAGES), *parameters}


def read_step(table: Mapping[str, Any], folder: Path, shared: Mapping[str, Any]) -> Step:
    """`shared` has the lesson's own `data` and `reading`. Raises a `UserError` that names the first error."""
    _check_kinds(table)
    _check_parts(table)
    start = dict(table.get("settings", {}))
    has_other_data = start.get("data", shared.get("data")) != shared.get("data")
    if PAGES[table["page"]].has_scene and not has_other_data:
        start = {**shared, **start}
    then = dict(table.get("then", {}))
    if "show" in table:
        start["layers"] = _layers(table["show"], table)
    if isinstance(then.get("show"), list):  # as text, it is the setting that chooses the map's rows
        then["layers"] = _layers(then.pop("show"), table)
    kept = dict(start)
    if "data" in then:  # the reading settings were for the other data
        kept.pop("reading", None)
    texts: dict[str, Any] = {key: table.get(key, "") for key in _TEXTS}
    lists: dict[str, Any] = {key: table.get(key, []) for key in _LISTS if key != "show"}
    return Step(**texts, **lists, start=_linked(start, folder), end=_linked(kept | then, folder), then=tuple(then))


def _layers(show: list[Any], table: Mapping[str, Any]) -> str:
    """The setting for a `show`. The controls that the step invites a student to use are on too."""
    names = [tab_setting(table["page"]) if name == TABS else str(name) for name in show]
    return ",".join(dict.fromkeys([*names, *table.get("invites", [])]))


def _check_kinds(table: Mapping[str, Any]) -> None:
    for key, value in table.items():
        if key not in (*_TEXTS, *_LISTS, *_TABLES):
            is_setting = key in SETTINGS or is_view_only(key)
            hint = "It belongs in settings." if is_setting else suggest(key, (*_TEXTS, *_LISTS, *_TABLES))
            raise UserError(f"a step has no key {key}. {hint}")
        if key in _TEXTS and not isinstance(value, str):
            raise UserError(f"{key} must be text, in quotes.")
        if key in _LISTS and not (isinstance(value, list) and all(isinstance(item, str) for item in value)):
            raise UserError(f'{key} must be a list of texts, such as ["…", "…"].')
        if key in _TABLES and not isinstance(value, dict):
            raise UserError(f"{key} must be a table, such as {{ k = 7 }}.")


def _check_parts(table: Mapping[str, Any]) -> None:
    needed = ["title", "page", "look"]
    if "goal" in table or "task" in table:
        needed += ["task", "goal", "then", "answer"]
        if extra := [key for key in ("question", "choices", "correct", "claims") if key in table]:
            raise UserError(f"a step with a goal cannot have {extra[0]}.")
    elif "choices" in table or "correct" in table:
        needed += QUIZ
    elif "answer" in table or "then" in table or "claims" in table:
        needed += ["question", "answer"]
    if missing := [key for key in needed if key not in table]:
        raise UserError(f"{missing[0]} is missing.")
    for page in (table[key] for key in ("page", "leads_to") if key in table):
        if page not in step_pages():
            raise UserError(f"there is no page {page!r}. {suggest(page, step_pages())}")
    if "correct" in table and table["correct"] not in table["choices"]:
        raise UserError(f"correct must be one of the choices; got {table['correct']!r}.")
    if table.get("goal") == []:
        raise UserError("goal needs at least one claim.")
    for claim in (claim for key in ("look_claims", "claims", "goal") for claim in table.get(key, [])):
        if not is_claim(claim):
            raise UserError(f"a claim must be like 'accuracy > pool_accuracy + 0.1'; got {claim!r}.")


def _linked(settings: Mapping[str, Any], folder: Path) -> dict[str, str]:
    """A step's settings as the text of a link."""
    settings, of_file = dict(settings), {}
    if data.names_file(name := str(settings.get("data", ""))):
        if not isinstance(reading := settings.pop("reading", {}), dict):
            raise UserError('reading must be a table, such as { target = "class" }.')
        of_file = data.file_settings(folder, name, reading)
    for name, value in settings.items():
        if name in POSITION:
            raise UserError(f"{name} is not a setting for a step.")
        if name == "reading" and isinstance(value, dict):
            raise UserError("reading is for a data file, and data names none.")
        if isinstance(value, dict):
            raise UserError(f'{name} cannot be a table. A name with a dot needs quotes, as in "method.k" = 3.')
        if isinstance(value, list):
            raise UserError(f'{name} cannot be a list. Write it as in a link, such as "ola,knora-e".')
    return {name: as_text(value) for name, value in settings.items()} | of_file
