"""The one component, which loads the script from its route and hands it a picture, a text to copy or a file to save."""

from typing import Any

import streamlit as st

from dessandbox.screens.blocks import Picture
from dessandbox.server import routes, session

# Streamlit's own script lies below the app's base, whatever prefix a proxy or a service has put before it.
_LOADER = """
const base = document.querySelector('script[src*="/static/js/"]').src.split("/static/js/")[0];
const loading = import(`${base}/%s/app.js`);
export default async (component) => (await loading).default(component);
"""
MAX_EDITS = 200


def mount(data: dict[str, Any], **settings: Any) -> None:
    st.components.v2.component("stage", js=_LOADER % routes.folder())(data=data, **settings)


def draw(picture: Picture) -> None:
    own, name = session.current(), picture.name

    def received() -> None:
        sent = st.session_state.get(name, {}).get("edits")  # the key may have left the state by now
        for edit in sent[:MAX_EDITS] if isinstance(sent, list) else ():
            if isinstance(edit["id"], int) and edit["id"] > max([own.seen, *(one.get("id", 0) for one in own.edits)]):
                session.send(edit)

    data = {"view": picture.view(), "seen": own.seen, "secret": own.secret}
    if picture.undo:
        data["undo"] = {"canUndo": own.undo.can_undo(picture.undo, own.settings), "message": own.refusal}
        own.refusal = ""
    mount(data, key=name, on_edits_change=received)
