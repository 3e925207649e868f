"""The one component, which loads the script from its route and hands it a picture, homework or a text to copy."""

from dataclasses import asdict
from functools import partial
from typing import Any

import streamlit as st

from dessandbox.screens.blocks import Homework, Picture
from dessandbox.screens.pages import PAGES
from dessandbox.server import answers, routes, session

# Streamlit's own script lies below the app's base, whatever prefix a proxy or a service has put before it.
_LOADER = """
const base = document.querySelector('script[src*="/static/js/"]').src.split("/static/js/")[0];
const loading = import(`${base}/%s/app.js`).catch(() => {
  throw new Error("This could not be loaded. Check your connection, and reload the page to try again.");
});
export default async (component) => (await loading).default(component);
"""
MAX_EDITS = 200


def mount(data: dict[str, Any], **settings: Any) -> None:
    st.components.v2.component("stage", js=_LOADER % routes.folder())(data=data, **settings)


def draw(picture: Picture) -> None:
    own = session.current()
    data = {"view": picture.view(), "seen": own.seen, "secret": own.secret}
    if picture.undo:
        data["undo"] = {"canUndo": own.undo.can_undo(picture.undo, own.settings), "message": own.refusal}
        own.refusal = ""
    mount(data, key=picture.name, on_edits_change=partial(_receive_edits, picture.name))


def draw_homework(block: Homework) -> None:
    """Its edits come through the shell, which stays when a part is closed."""
    own = session.current()
    data = {"homework": asdict(block), "answers": answers.of(own.visitor.id), "seen": own.seen}
    mount(data, key=f"homework-{block.key}")


def draw_shell() -> None:
    """The unseen part of every page, through which the script speaks for the whole tab."""
    own = session.current()

    def resume() -> None:
        earlier = st.session_state.get("shell", {}).get("earlier")
        own.resume(list(map(str, earlier)) if isinstance(earlier, list) else [])

    def refresh() -> None:
        own.is_refreshing = True

    callbacks = {"on_edits_change": partial(_receive_edits, "shell"), "on_earlier_change": resume}
    data = {"session": own.id, "hasCookie": own.secret is None, "pages": list(PAGES)}
    mount(data, key="shell", on_returned_change=refresh, **callbacks)


def _receive_edits(key: str) -> None:
    own = session.current()
    sent = st.session_state.get(key, {}).get("edits")  # the key may have left the state by now
    for edit in sent[:MAX_EDITS] if isinstance(sent, list) else ():
        if isinstance(edit["id"], int) and edit["id"] > max([own.seen, *(one.get("id", 0) for one in own.edits)]):
            session.send(edit)
