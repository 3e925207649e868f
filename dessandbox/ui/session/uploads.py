"""A visitor's own files. Their bytes are on the shelf, and the link's settings say which is read, and how.

A new file or a changed setting is a draft, and becomes current only once it reads without fault.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

from dessandbox.data.dataset import DataError
from dessandbox.data.reading.columns import Columns
from dessandbox.data.reading.settings import Reading
from dessandbox.data.reading.target import UnclearTargetError
from dessandbox.data.splitting import split
from dessandbox.errors import UserError
from dessandbox.experiment import links
from dessandbox.experiment.inputs import OWN, DataFile
from dessandbox.ui.session import state, visitor
from dessandbox.ui.session.shelf import SHELF

MAX_FILES = 3  # for one browser, so that Back and other tabs still find theirs
_WAITING = "waiting"  # the slot of a file that has not been read yet; one that has is under its short digest


@dataclass(frozen=True)
class Draft:
    """A file and its settings, without its bytes.

    With a `new_layout` its columns may be others. Once tried, it has a `problem`, and perhaps target `candidates`.
    """

    name: str
    digest: str
    reading: Reading
    new_layout: bool = False
    problem: str = ""
    candidates: tuple[str, ...] = ()
    has_columns: bool = False


def uploader(label: str, name: str, receive: Callable[..., None], **settings: Any) -> None:
    """A file picker that passes each `DataFile` to `receive`, and is then empty again.

    Streamlit would keep its own copy of every file for as long as the session is open.
    """
    turn = st.session_state.get(f"{name}-turn", 0)
    key = f"{name}-{turn}"

    def changed() -> None:
        given = st.session_state[key] or []
        files = given if isinstance(given, list) else [given]
        st.session_state[f"{name}-turn"] = turn + 1
        context = get_script_run_ctx()
        for file in files:
            if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
                context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)
            receive(DataFile.of(file.name, file.getvalue()))

    st.file_uploader(label, key=key, on_change=changed, **settings)


def kept() -> list[DataFile]:
    """This browser's files, the most recently used last."""
    return [file for slot, file in SHELF.files(visitor.id()).items() if slot == file.short_digest]


def removable() -> list[DataFile]:
    """The kept files, and one that an earlier visit left waiting."""
    left = SHELF.files(visitor.id()).get(_WAITING)
    files = [left, *kept()] if left and not draft() else kept()
    return list({file.digest: file for file in files}.values())


def latest() -> DataFile | None:
    """The file that the link names, read in the link's way, or else the one last used."""
    file = SHELF.get(visitor.id(), state.raw(links.DIGEST.name) or "")
    if file is None or file.short_digest != state.raw(links.DIGEST.name):
        return next(reversed(kept()), None)
    if (linked := _as_linked(file)) != file:
        keep(linked)  # so that it is read this way when it is chosen again
    return linked


def in_use() -> DataFile | None:
    """The file, if it is the current data set."""
    file = latest()
    named = file and state.raw("data") == links.UPLOAD and state.raw(links.DIGEST.name) == file.short_digest
    return file if named else None


def keep(file: DataFile) -> None:
    """Put a file that reads well on the shelf."""
    SHELF.put(visitor.id(), file.short_digest, file)
    for old in kept()[:-MAX_FILES]:
        SHELF.remove(visitor.id(), old.short_digest)


def make_current(file: DataFile) -> None:
    """Make a kept file the data set."""
    keep(file)
    state.put(**links.upload_settings(file))
    if state.raw("pool") == OWN:
        state.clear("pool", "val_share")  # the host's models fit only the host's data


def remove_all() -> None:
    """Take this browser's files off the server."""
    dismiss()
    for slot in [_WAITING, *(file.short_digest for file in kept())]:
        SHELF.remove(visitor.id(), slot)
    if state.raw("data") == links.UPLOAD:
        state.clear("data", links.FILE.name, links.DIGEST.name, links.READING.name)


def receive(file: DataFile) -> None:
    """Make a new file the draft. One that the link asks for, or that is kept already, has its settings back."""
    if known := SHELF.get(visitor.id(), file.short_digest):
        file = replace(known, path=file.path)
    if state.raw(links.DIGEST.name) == file.short_digest:
        file = _as_linked(file)
    propose(file)


def propose(file: DataFile, new_layout: bool = False) -> None:
    """Make a file with these settings the draft."""
    dismiss()
    draft = Draft(file.name, file.digest, file.reading, new_layout)
    try:
        SHELF.put(visitor.id(), _WAITING, file)
    except DataError as error:
        draft = replace(draft, problem=str(error))
    st.session_state.draft = draft


def draft() -> Draft | None:
    """The file or setting that waits, or was refused."""
    return st.session_state.get("draft")


def file_of(draft: Draft) -> DataFile | None:
    """None if the shelf had no room for it, or has dropped it."""
    file = SHELF.get(visitor.id(), _WAITING)
    return replace(file, reading=draft.reading) if file and file.digest == draft.digest else None


def try_draft() -> DataFile | None:
    """Read a draft that has not been tried. Returns its file, now kept, if it reads; otherwise notes its problem."""
    waiting = draft()
    if waiting is None or waiting.problem:
        return None
    try:
        if (file := file_of(waiting)) is None:
            raise DataError("The server no longer has this file. Upload it again.")
        table = file.columns()
        if waiting.new_layout:
            file = file.but(**_still_there(file.reading, table))
        waiting = replace(waiting, reading=file.reading, has_columns=True)
        split(file.dataset())
        keep(file)
    except UserError as error:
        candidates = error.candidates if isinstance(error, UnclearTargetError) else ()
        st.session_state.draft = replace(waiting, problem=str(error), candidates=candidates)
        return None
    except Exception:
        dismiss()  # or the same fault would meet every later visit to the page
        raise
    return file


def dismiss() -> None:
    """Forget the draft."""
    if (waiting := st.session_state.pop("draft", None)) and file_of(waiting):
        SHELF.remove(visitor.id(), _WAITING)


def _still_there(reading: Reading, table: Columns) -> dict[str, Any]:
    """The choices of columns, without those that the table no longer has."""
    names = {column.name for column in table.columns}
    return {
        "target": reading.target if reading.target in names else None,
        "group": reading.group if reading.group is False or reading.group in names else None,
        "types": {name: kind for name, kind in reading.types if name in names},
    }


def _as_linked(file: DataFile) -> DataFile:
    with suppress(UserError):  # the page says what is wrong with the link when it reads the setup
        return replace(file, reading=Reading.from_json(state.raw(links.READING.name) or links.READING.default))
    return file
