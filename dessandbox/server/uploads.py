"""A visitor's own files. Their bytes are in the store, and the link's settings say which is read, and how.

A new file or a changed setting is a draft, and becomes current only once it reads without fault.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from dessandbox.data.dataset import PARTS, DataError
from dessandbox.data.predictions.entries import read_mark
from dessandbox.data.reading.columns import Columns
from dessandbox.data.reading.settings import Reading
from dessandbox.data.reading.target import UnclearTargetError
from dessandbox.data.splitting import split, split_unseen, subsample
from dessandbox.errors import UserError
from dessandbox.experiment.inputs import DataFile, FromFile
from dessandbox.screens.settings import SETTINGS, UPLOAD
from dessandbox.server import internals, session
from dessandbox.server.upload_store import STORE

MAX_FILES = 3  # for one browser, so that Back and other tabs still find theirs
_WAITING = "waiting"  # the slot of a file that has not been read yet; afterwards its slot is its short digest


@dataclass(frozen=True)
class Draft:
    """A file and its settings, without its bytes.

    With a `new_format`, its columns may have changed. If reading fails, it gets a `problem`, and if the target is
    unclear, `candidates`.
    """

    name: str
    digest: str
    reading: Reading
    new_format: bool = False
    problem: str = ""
    candidates: tuple[str, ...] = ()
    has_columns: bool = False


def uploader(label: str, name: str, receive: Callable[..., None], **settings: Any) -> None:
    """A file picker that passes each `DataFile` to `receive`, and is then empty again."""
    turn = st.session_state.get(f"{name}-turn", 0)
    key = f"{name}-{turn}"

    def changed() -> None:
        given = st.session_state[key] or []
        files = given if isinstance(given, list) else [given]
        st.session_state[f"{name}-turn"] = turn + 1
        for file in files:
            internals.forget_upload(file.file_id)
            receive(DataFile.of(file.name, file.getvalue()))

    st.file_uploader(label, key=key, on_change=changed, **settings)


def owner() -> str:
    return session.current().visitor.id


def kept() -> list[DataFile]:
    """This browser's files, the most recently used last."""
    return session.current().visitor.files()


def left_waiting() -> DataFile | None:
    """A file that an earlier visit uploaded, and that was never read."""
    left = STORE.files(owner()).get(_WAITING)
    return left if left and not draft() and left.digest not in {file.digest for file in kept()} else None


def in_use() -> DataFile | None:
    """The current data set, if it is one of the visitor's files, read in the link's way."""
    own = session.current()
    file = own.visitor.file(own.settings.get("digest")) if own.settings.get("data") == UPLOAD else None
    if file and (linked := _as_linked(file)) != file:
        keep(file := linked)  # so that it is read this way when it is chosen again
    return file


def keep(file: DataFile) -> None:
    """Store a file that reads well. If that removes an older one, the visitor is told."""
    STORE.put(owner(), file.short_digest, file)
    for old in kept()[:-MAX_FILES]:
        STORE.remove(owner(), old.short_digest)
        session.current().message = (
            f"The server keeps {MAX_FILES} files for each browser, so it removed {old.name}, which you had not used "
            "for the longest time. Upload it again if you need it."
        )


def remove(digest: str) -> None:
    """Take a file off the server."""
    if (current := in_use()) and current.digest == digest:
        session.put(data=None)
    for slot, file in STORE.files(owner()).items():
        if file.digest == digest:
            STORE.remove(owner(), slot)


def receive(file: DataFile) -> None:
    """Make a new file the draft. If the link names it or it is stored already, its settings are restored."""
    if known := STORE.get(owner(), file.short_digest):
        file = replace(known, path=file.path)
    if session.current().settings.get("digest") == file.short_digest:
        file = _as_linked(file)
    propose(file)


def propose(file: DataFile, new_format: bool = False) -> None:
    """Make a file with these settings the draft."""
    dismiss()
    draft = Draft(file.name, file.digest, file.reading, new_format)
    try:
        STORE.put(owner(), _WAITING, file)
    except DataError as error:
        draft = replace(draft, problem=str(error))
    st.session_state.draft = draft


def draft() -> Draft | None:
    """The file or setting that waits, or was refused."""
    return st.session_state.get("draft")


def file_of(draft: Draft) -> DataFile | None:
    """None if the store had no room for it, or has dropped it."""
    file = STORE.get(owner(), _WAITING)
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
        if waiting.new_format:
            file = file.but(**_still_there(file.reading, table))
        waiting = replace(waiting, reading=file.reading, has_columns=True)
        _check(file)
        keep(file)
    except UserError as error:
        candidates = error.candidates if isinstance(error, UnclearTargetError) else ()
        st.session_state.draft = replace(waiting, problem=str(error), candidates=candidates)
        return None
    except Exception:
        dismiss()  # otherwise every later visit to the page would fail in the same way
        raise
    return file


def _check(file: DataFile) -> None:
    """Raise a `UserError` if the pages could not split the file's rows, or read its predictions."""
    data = file.dataset()
    sample = subsample(data, SETTINGS["max_rows"].param.default)
    if data.predictions:
        FromFile().models_for(data)
        split_unseen(FromFile().rows(sample))
    elif data.parts is not None and not (data.parts == PARTS[0]).any():
        split_unseen(sample)  # its predictions are still to be marked
    else:
        split(sample)


def dismiss() -> None:
    """Forget the draft."""
    if (waiting := st.session_state.pop("draft", None)) and file_of(waiting):
        STORE.remove(owner(), _WAITING)


def _still_there(reading: Reading, table: Columns) -> dict[str, Any]:
    """The choices of columns, without those that the table no longer has."""
    names = {column.name for column in table.columns}
    predictions = []
    for entry in reading.predictions:
        with suppress(DataError):
            predictions.append(str(read_mark(entry, table)))
    return {
        "target": reading.target if reading.target in names else None,
        "group": reading.group if reading.group is False or reading.group in names else None,
        "parts": reading.parts if reading.parts is False or reading.parts in names else None,
        "types": {name: kind for name, kind in reading.types if name in names},
        "predictions": predictions,
    }


def _as_linked(file: DataFile) -> DataFile:
    with suppress(UserError):  # the page says what is wrong with the link when it reads the setup
        return replace(file, reading=Reading.from_json(session.current().settings.get("reading", "{}")))
    return file
