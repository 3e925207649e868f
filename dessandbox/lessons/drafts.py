"""The screen as the draft of a lesson's step."""

from collections.abc import Mapping
from typing import Any

import tomlkit

from dessandbox.data.reading.settings import Reading
from dessandbox.lessons import formats
from dessandbox.lessons.rules import of_page, typed_value
from dessandbox.screens.blocks import Block, Download, Text, note
from dessandbox.screens.screen import Screen
from dessandbox.screens.settings import UPLOAD

HEAD = {"format": formats.CURRENT, "title": "My lesson", "about": "What it teaches."}
_ALWAYS_STATED = ("data", "pool", "method")


def draft_of(screen: Screen) -> list[Block]:
    """The step, with what to do with it."""
    link = screen.link
    stated = {*link.settings, *_ALWAYS_STATED}
    settings = {name: value for name, value in of_page(link.read).items() if name in stated}
    step = as_step(link.page, settings)
    blocks: list[Block] = [
        note("Paste this at the end of a lesson file, and put in your own words."),
        Text("toml", step),
    ]
    if settings.get("data") == UPLOAD:
        blocks.append(note(f"Put {settings['file']} beside the lesson. Every visitor can then see its rows."))
    if names := [name for name, value in screen.facts.items() if name.isidentifier() and value is not None]:
        blocks.append(note(f"Words can quote these in braces, such as {{{names[0]}:.2f}}: {', '.join(names)}."))
    return [*blocks, Download("Save as a new lesson", "my-lesson.toml", lambda: f"{tomlkit.dumps(HEAD)}\n{step}")]


def as_step(page: str, settings: Mapping[str, str]) -> str:
    """The TOML of a step that opens this page with these settings of a link."""
    values: dict[str, Any] = {name: typed_value(value) for name, value in settings.items()}
    if settings.get("data") == UPLOAD:
        values = {name: value for name, value in values.items() if name not in ("file", "digest", "reading")}
        values["data"] = settings["file"] if "." in settings["file"] else f"./{settings['file']}"
        if reading := Reading.from_json(settings["reading"]).options:
            values["reading"] = reading
    step = {
        "title": "A title",
        "page": page,
        "settings": _inline(values),
        "look": "What to look at.",
        "question": "What will happen?",
        "choices": ["This", "That"],
        "correct": "This",
        "then": _inline({}),
        "answer": "What happened, and why.",
        "claims": [],
    }
    table, steps = tomlkit.table(), tomlkit.aot()
    table.update(step)  # unlike a dict, this keeps its order
    steps.append(table)
    return tomlkit.dumps({"step": steps})


def _inline(values: Mapping[str, Any]) -> Any:
    table = tomlkit.inline_table()
    table.update({name: _inline(value) if isinstance(value, dict) else value for name, value in values.items()})
    return table
