"""The screen as the draft of a lesson's step."""

from collections.abc import Mapping
from typing import Any

import streamlit as st
import tomlkit

from dessandbox.data.reading.settings import Reading
from dessandbox.experiment import links
from dessandbox.ui.lessons.screens import plain, without_frame
from dessandbox.ui.lessons.steps import PAGES
from dessandbox.ui.session import state
from dessandbox.ui.views import text

HEAD = {"format": 2, "title": "My lesson", "about": "What it teaches."}
_ALWAYS_STATED = ("data", "pool", "method")


def offer(page: str) -> None:
    """Drawn after the page, when it is known what the page read."""
    run = state.run()
    if page not in PAGES or run.failure:
        return
    stated = {*state.chosen(), *_ALWAYS_STATED}
    settings = {name: value for name, value in without_frame(run.used).items() if name in stated}
    step = as_step(page, settings)
    with st.expander("Add this screen as a step", width=520):
        text.note("Paste this at the end of a lesson file, and put in your own words.")
        st.code(step, language="toml", wrap_lines=True)
        if settings.get("data") == links.UPLOAD:
            text.note(f"Put {settings['file']} beside the lesson. Every visitor can then see its rows.")
        if names := [name for name, value in run.facts.items() if name.isidentifier() and value is not None]:
            text.note(f"Words can quote these in braces, such as {{{names[0]}:.2f}}: {', '.join(names)}.")
        whole = f"{tomlkit.dumps(HEAD)}\n{step}"
        st.download_button("Save as a new lesson", whole, "my-lesson.toml", "application/toml", on_click="ignore")


def as_step(page: str, settings: Mapping[str, str]) -> str:
    """The TOML of a step that opens this page with these settings of a link. It suits either format."""
    values: dict[str, Any] = {name: plain(value) for name, value in settings.items()}
    if settings.get("data") == links.UPLOAD:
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
