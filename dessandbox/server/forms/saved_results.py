"""Opening a benchmark's saved files, and showing the errors of the Benchmark page's forms."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st

from dessandbox.errors import UserError
from dessandbox.experiment.inputs import DataFile
from dessandbox.screens.blocks import Text, note
from dessandbox.server import session, uploads
from dessandbox.server.renderer import show
from dessandbox.server.results import FILES, UPLOADED, parse
from dessandbox.server.upload_store import STORE

MAX_MEGABYTES = 20  # parsed, results take many times their size


def opener() -> None:
    """A picker for a benchmark's two files, which may come together or one after the other."""
    label = "study.json and runs.jsonl, from a benchmark's folder"
    kinds = [suffix.lstrip(".") for suffix in FILES]
    uploads.uploader(label, "saved", _receive, type=kinds, accept_multiple_files=True, max_upload_size=MAX_MEGABYTES)
    held = STORE.files(uploads.owner())
    for name in FILES.values():
        if f"waiting {name}" in held:
            show(note(f"{name} is here. Add the other file."))
    if any(slot.endswith(tuple(FILES)) for slot in held):
        st.button("Remove the uploaded results", on_click=_remove, type="tertiary", icon=":material/delete:")


def _receive(file: DataFile) -> None:
    owner, slots = uploads.owner(), [f"waiting {name}" for name in FILES.values()]
    with showing_errors():
        STORE.put(owner, f"waiting {FILES[Path(file.name).suffix.lower()]}", file)
        pair = [STORE.get(owner, slot) for slot in slots]
        if None in pair:
            return
        parse(pair)
        for name, one in zip(FILES.values(), filter(None, pair), strict=True):
            STORE.put(owner, name, one)
        dismiss()
        session.put(result=UPLOADED)
    for slot in slots:
        STORE.remove(owner, slot)


def _remove() -> None:
    for name in FILES.values():
        STORE.remove(uploads.owner(), name)
        STORE.remove(uploads.owner(), f"waiting {name}")
    if session.current().settings.get("result") == UPLOADED:
        session.put(result=None)


@contextmanager
def showing_errors() -> Iterator[None]:
    """A `UserError` ends this block, and its message stays on the page until it is dismissed."""
    try:
        yield
    except UserError as error:
        st.session_state.error_message = str(error)


def dismiss() -> None:
    """Take the error message off the page."""
    st.session_state.pop("error_message", None)


def last_error() -> None:
    """Show the last error message."""
    if message := st.session_state.get("error_message"):
        with st.container(horizontal=True, vertical_alignment="center"):
            show(Text("error", message))
            st.button("Dismiss", on_click=dismiss, type="tertiary", icon=":material/close:")
