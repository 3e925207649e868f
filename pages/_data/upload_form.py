"""Uploading a file and saying how to read it. A file becomes current only once it reads without fault."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import streamlit as st

from dessandbox.data.dataset import DataError
from dessandbox.data.reading.column import KINDS
from dessandbox.data.reading.columns import Columns
from dessandbox.data.reading.sheet import DECIMALS, SEPARATORS
from dessandbox.data.splitting import split
from dessandbox.experiment.inputs import DataFile
from dessandbox.ui.session import current, state, uploads
from dessandbox.ui.views import text


def uploader() -> None:
    def received() -> None:
        file = st.session_state["file"]
        st.session_state.draft = file and uploads.receive(file.name, file.getvalue())

    if state.shown("upload", "Upload"):
        about = "Delimited text (also gzipped), xlsx, Parquet, ARFF, KEEL or LIBSVM. Only you can see it."
        st.file_uploader("Your own file", key="file", on_change=received, help=about)


def settle_draft() -> DataFile | None:
    """Take up a waiting file or change if it works. Returns the upload that the form should show."""
    if draft := st.session_state.get("draft"):
        try:
            split(draft.dataset())
        except DataError as error:
            text.error(f"{draft.name}: {error} Nothing else has changed.")
            return draft
        del st.session_state["draft"]
        if state.raw("digest") != draft.short_digest or state.raw("reading") not in (None, draft.reading.to_json()):
            current.forget_data()
        uploads.make_current(draft)
        st.rerun()
    upload = st.session_state.get("upload")
    return upload if upload and state.raw("data") == "upload" and state.raw("digest") == upload.short_digest else None


def form(upload: DataFile) -> None:
    st.subheader("How the file is read", anchor=False)
    try:
        table = upload.columns()
    except DataError:
        table = None  # shown above already; the layout settings may mend it
    with st.container(horizontal=True):
        if table:
            names = {column.name: column.name for column in table.columns}
            _option(upload, "target", "Target", names, about="The column to predict.")
            _option(
                upload, "group", "Group", names, "None", "Rows that share its value stay on one side of every split."
            )
        _option(upload, "separator", "Separator", {name: name.capitalize() for name in SEPARATORS})
        _option(upload, "decimal", "Decimal", {name: name.capitalize() for name in DECIMALS})
        _option(upload, "header", "Header", {True: "Yes", False: "No"})
        if table and len(table.sheets) > 1:
            _option(upload, "sheet", "Sheet", {name: name for name in table.sheets})
    if table:
        left, right = st.columns([2, 3])
        with left:
            _types(upload, table)
        with right:
            text.note("The first rows, as the file has them")
            st.dataframe(table.preview(10), hide_index=True)


def _option(
    upload: DataFile,
    name: str,
    label: str,
    options: Mapping[Any, str],
    unset: str = "Automatic",
    about: str | None = None,
) -> None:
    key, value = f"reading-{name}", upload.reading.options.get(name)
    st.session_state[key] = value if value in options else None

    def changed() -> None:
        # Choices of columns do not survive a change in what the columns are.
        stale = dict.fromkeys(("target", "group", "types")) if name in ("separator", "header", "sheet") else {}
        st.session_state.draft = upload.but(**stale, **{name: st.session_state[key]})

    st.selectbox(label, list(options), None, options.__getitem__, key, about, changed, placeholder=unset)


def _types(upload: DataFile, table: Columns) -> None:
    chosen, columns = upload.reading.options.get("types", {}), table.columns
    key = f"types-{upload.digest}-{upload.reading.to_json()}"

    def changed() -> None:
        edits = {columns[int(row)].name: cells["Set to"] for row, cells in st.session_state[key]["edited_rows"].items()}
        st.session_state.draft = upload.but(types={name: kind for name, kind in (chosen | edits).items() if kind})

    text.note("Set a column's type, or leave it out with “ignore”")
    rows = [(c.name, f"ignore: {c.reason}" if c.reason else c.kind, chosen.get(c.name)) for c in columns]
    st.data_editor(
        pd.DataFrame(rows, columns=["Column", "Looks like", "Set to"]).astype("str"),
        hide_index=True,
        disabled=["Column", "Looks like"],
        column_config={"Set to": st.column_config.SelectboxColumn(options=KINDS)},
        placeholder="as it looks",
        key=key,
        on_change=changed,
    )
