"""A visitor's own file. Its bytes stay in their session, and caches are keyed by their whole digest."""

from dataclasses import replace

import streamlit as st

from dessandbox.data.reading.settings import Reading
from dessandbox.errors import UserError
from dessandbox.experiment import links
from dessandbox.experiment.inputs import OWN, DataFile
from dessandbox.ui.session import state


def receive(name: str, content: bytes) -> DataFile:
    """If this is the file that the link asks for, it is read in the link's way."""
    upload = DataFile.of(name, content)
    if state.raw(links.DIGEST.name) != upload.short_digest:
        return upload
    try:
        return replace(upload, reading=Reading.from_json(state.get(links.READING)))
    except UserError as error:
        state.reject(links.READING.name, str(error))
        return upload


def make_current(upload: DataFile) -> None:
    st.session_state.upload = upload
    state.put(**links.upload_settings(upload))
    if state.raw("pool") == OWN:
        state.clear("pool", "val_share")  # the host's models fit only the host's data
