"""Uploading a file and saying how to read it. A file or setting that is refused changes nothing."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import pandas as pd
import streamlit as st

from dessandbox.data.dataset import Dataset
from dessandbox.data.reading.column import KINDS
from dessandbox.data.reading.columns import Columns
from dessandbox.data.reading.sheet import DECIMALS, ENCODINGS, SEPARATORS
from dessandbox.errors import UserError
from dessandbox.experiment.inputs import DataFile
from dessandbox.methods.words import count
from dessandbox.studies.store import fingerprint
from dessandbox.ui.session import current, shelf, state, uploads
from dessandbox.ui.views import text

FORMATS = (
    "CSV and other delimited text, Excel, OpenDocument, Parquet, JSON lines, ARFF, KEEL, Orange, LIBSVM or MATLAB; "
    "also zipped or gzipped. "
    f"It stays in the server's memory, for this browser alone, up to {shelf.HOURS} hours after its last use."
)
KEPT = f"Kept {shelf.HOURS} hours, for this browser alone."
NO_GROUP = False
MAX_BUTTONS = 12


def render() -> DataFile | None:
    """The picker, any question or refusal, and the settings of the file in use, which is returned."""
    if state.shown("upload", "Upload"):
        uploads.uploader("Your own file", "file", uploads.receive, help=FORMATS)
    if file := uploads.try_draft():
        _take_up(file)
    if draft := uploads.draft():
        with st.container(border=True, gap="xsmall"):
            _refusal(draft)
    if file := uploads.in_use():
        _form(file)
    if files := uploads.removable():
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.caption(KEPT if file else f"{text.markdown(files[-1].name)}: {KEPT.lower()}", width="content")
            label = "Remove" if len(files) == 1 else f"Remove {count(len(files), 'file')}"
            st.button(label, on_click=_remove, type="tertiary", icon=":material/delete:")
    return file


def _take_up(file: DataFile) -> None:
    if not _has_current_rows(file):
        current.forget_data()
    uploads.make_current(file)
    uploads.dismiss()
    st.rerun()  # the sidebar is drawn already


def _has_current_rows(file: DataFile) -> bool:
    """Whether positions of rows and columns still hold, as when Header is set to what it was worked out to be."""
    if (state.raw("digest"), state.raw("reading") or "{}") == (file.short_digest, file.reading.to_json()):
        return True
    with suppress(UserError):
        return (before := uploads.in_use()) is not None and fingerprint(before.dataset()) == fingerprint(file.dataset())
    return False


def _remove() -> None:
    if uploads.in_use():
        current.forget_data()
    uploads.remove_all()


def _refusal(draft: uploads.Draft) -> None:
    file = uploads.file_of(draft)
    if file and draft.candidates:
        text.lead(f"Which column of {draft.name} is to be predicted?")
        text.note(f"{draft.problem.partition(' Choose the column')[0]} The likeliest is first.")
        with st.container(horizontal=True, gap="xsmall"):
            for place, name in enumerate(draft.candidates[:MAX_BUTTONS]):
                st.button(
                    text.markdown(name),
                    key=f"candidate-{place}",
                    type="primary" if place == 0 else "secondary",
                    on_click=_change,
                    args=[None, {"target": name}],
                )
        if others := draft.candidates[MAX_BUTTONS:]:
            key = f"candidate-other-{draft.digest}"
            st.selectbox(
                "Another column",
                others,
                index=None,
                key=key,
                on_change=lambda: _change(None, {"target": st.session_state[key]}),
            )
    else:
        text.error(f"{draft.name}: {draft.problem} Nothing has changed.")
    with st.container(horizontal=True, gap="xsmall"):
        st.button("Dismiss", on_click=uploads.dismiss, type="tertiary", icon=":material/close:")
        if file:
            with st.popover("Try other settings", type="tertiary"):
                table = file.columns() if draft.has_columns else None
                with st.container(horizontal=True, width=560):
                    _columns(file, table, draft=True)
                _layout(file, table, draft=True)


def _form(file: DataFile) -> None:
    table, data = None, None
    with suppress(UserError):  # a link's settings may not fit; the page says so, and the form can mend them
        table = file.columns()
        data = file.dataset()
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        _columns(file, table, data=data)
        with st.popover("More"):
            _layout(file, table)
    for place, precaution in enumerate(data.precautions if data else ()):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            text.note(precaution.sentence)
            label = text.markdown(precaution.label)
            st.button(label, key=f"undo-{place}", on_click=_change, args=[file.digest, precaution.undo], size="small")


def _change(digest: str | None, options: Mapping[str, Any]) -> None:
    """Propose settings for the file in use, which has this digest, or with None for the draft.

    Callbacks outlive their run, so they hold no file: its bytes would stay in the session.
    """
    if digest is not None:
        file, new_layout = uploads.in_use(), False
    elif draft := uploads.draft():
        file, new_layout = uploads.file_of(draft), draft.new_layout
    else:
        return
    if file and digest in (None, file.digest) and (changed := file.but(**options)) != file:
        uploads.propose(changed, new_layout or changed.reading.layout != file.reading.layout)


def _columns(file: DataFile, table: Columns | None, draft: bool = False, data: Dataset | None = None) -> None:
    if table is None:
        return
    names = {column.name: column.name for column in table.columns}
    _option(file, draft, "target", names, str(data.y.name) if data else "Automatic", "The column to predict.")
    about = "Rows that share its value stay on one side of every split."
    found = str(data.groups.name) if data and data.groups is not None else "Automatic"
    _option(file, draft, "group", {NO_GROUP: "No group", **names}, found, about)


def _layout(file: DataFile, table: Columns | None, draft: bool = False) -> None:
    with st.container(horizontal=True, width=560):
        _option(file, draft, "separator", {name: name.capitalize() for name in SEPARATORS})
        _option(file, draft, "decimal", {name: name.capitalize() for name in DECIMALS})
        _option(file, draft, "header", {True: "Yes", False: "No"})
    with st.container(horizontal=True, width=560):
        _option(file, draft, "encoding", ENCODINGS)
        if table and len(table.sheets) > 1:
            _option(file, draft, "sheet", {name: name for name in table.sheets})
    if table:
        names = {False: "Split at random"} | {column.name: column.name for column in table.columns}
        _option(file, draft, "parts", names, about="The column that says train, validation or test for each row.")
        _types(file, table, draft)


def _option(
    file: DataFile,
    draft: bool,
    name: str,
    options: Mapping[Any, str],
    unset: str = "Automatic",
    about: str | None = None,
) -> None:
    key, value = f"{'draft' if draft else 'reading'}-{name}", file.reading.options.get(name)
    digest = None if draft else file.digest
    if value is not None and value not in options:
        options = {**options, value: str(value)}  # a link may spell it otherwise
    st.session_state[key] = value

    def changed() -> None:
        _change(digest, {name: st.session_state[key]})

    st.selectbox(name.capitalize(), list(options), None, options.__getitem__, key, about, changed, placeholder=unset)


def _types(file: DataFile, table: Columns, draft: bool) -> None:
    chosen, names = file.reading.options.get("types", {}), [column.name for column in table.columns]
    digest = None if draft else file.digest
    # A new key after each edit, so that one which was refused leaves the table.
    key = f"types-{draft}-{st.session_state.get('type-edits', 0)}-{file.digest}-{file.reading.to_json()}"

    def changed() -> None:
        edits = {names[int(row)]: cells.get("Set to") for row, cells in st.session_state[key]["edited_rows"].items()}
        st.session_state["type-edits"] = st.session_state.get("type-edits", 0) + 1
        _change(digest, {"types": {name: kind for name, kind in (chosen | edits).items() if kind}})

    text.note("Set a column's type, or leave it out with “ignore”")
    rows = [(c.name, f"ignore: {c.reason}" if c.reason else c.kind, chosen.get(c.name)) for c in table.columns]
    st.data_editor(
        pd.DataFrame(rows, columns=["Column", "Looks like", "Set to"]).astype("str"),
        hide_index=True,
        disabled=["Column", "Looks like"],
        column_config={"Set to": st.column_config.SelectboxColumn(options=KINDS)},
        placeholder="as it looks",
        width=560,
        height=min(250, 38 + 35 * len(rows)),
        key=key,
        on_change=changed,
    )
