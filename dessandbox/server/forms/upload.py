"""Uploading a file and saying how to read it. A file or setting that is refused changes nothing."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import pandas as pd
import streamlit as st

from dessandbox.data.dataset import Dataset
from dessandbox.data.reading.column import KINDS
from dessandbox.data.reading.columns import Columns
from dessandbox.data.reading.identifiers import FREE_TEXT, is_prose
from dessandbox.data.reading.sheet import DECIMALS, ENCODINGS, SEPARATORS
from dessandbox.errors import UserError
from dessandbox.experiment.inputs import DataFile
from dessandbox.screens.blocks import Text, lead, note
from dessandbox.screens.settings import reset_by
from dessandbox.screens.setups import upload_settings
from dessandbox.server import session, upload_store, uploads
from dessandbox.server.forms import costs, predictions
from dessandbox.server.markdown import literal
from dessandbox.server.renderer import on_request, show
from dessandbox.studies.store import fingerprint

FORMATS = (
    "CSV and other delimited text, Excel, OpenDocument, Parquet, JSON lines, ARFF, KEEL, Orange, LIBSVM or MATLAB; "
    "also zipped or gzipped. "
    f"It stays in the server's memory, for this browser alone, up to {upload_store.HOURS} hours after its last use."
)
KEPT = f"kept {upload_store.HOURS} hours, for this browser alone."
NO_GROUP = False
MAX_BUTTONS = 12


def draw(with_picker: bool) -> None:
    """The picker, any question or refusal, the settings of the file in use, and the files that are kept."""
    if with_picker:
        uploads.uploader("Your own file", "file", uploads.receive, help=FORMATS)
    if file := uploads.try_draft():
        _make_current(file)
    draft, file = uploads.draft(), uploads.in_use()
    marking = draft if draft and file and _only_marks_differ(draft, file) else None
    if draft and not marking:
        with st.container(border=True, gap="xsmall"):
            _draft_problem(draft)
    if file:
        _form(file, marking)
    _kept_files(file)


def _only_marks_differ(draft: uploads.Draft, file: DataFile) -> bool:
    """Such a draft stays in the form, since a member may need several edits before it can be read."""
    is_kept = draft.digest == file.digest and uploads.file_of(draft) is not None
    return is_kept and not draft.candidates and draft.reading.but(predictions=file.reading.predictions) == file.reading


def _kept_files(in_use: DataFile | None) -> None:
    files, left = sorted(uploads.kept(), key=lambda file: file.name), uploads.left_waiting()
    for file in [*files, *([left] if left else ())]:
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
            show(note(f"{file.name}: {KEPT}"))
            look: dict[str, Any] = {"type": "tertiary", "size": "small"}
            if file in files and not (in_use and in_use.digest == file.digest):
                st.button("Use", f"use-{file.digest}", on_click=session.put, kwargs=upload_settings(file), **look)
            key, icon = f"remove-{file.digest}", ":material/delete:"
            st.button("Remove", key, on_click=uploads.remove, args=[file.digest], icon=icon, **look)


def _make_current(file: DataFile) -> None:
    settings, new = session.current().settings, upload_settings(file)
    staying = {name: settings.get(name) for name in reset_by(new)} if _has_current_rows(file) else {}
    if (before := uploads.in_use()) and before.digest == file.digest and settings.get("costs"):
        staying["costs"] = costs.carried_over(settings["costs"], before, file)
    uploads.keep(file)
    uploads.dismiss()
    session.put(**staying | new)
    st.rerun()


def _has_current_rows(file: DataFile) -> bool:
    """Whether the file gives the same rows and columns as now, so that the link's positions remain valid."""
    settings = session.current().settings
    if (settings.get("digest"), settings.get("reading", "{}")) == (file.short_digest, file.reading.to_json()):
        return True
    with suppress(UserError):
        if before := uploads.in_use():
            old, new = before.dataset(), file.dataset()
            return old.y.equals(new.y) and fingerprint(old) == fingerprint(new)  # the labels are far quicker to compare
    return False


def _draft_problem(draft: uploads.Draft) -> None:
    file = uploads.file_of(draft)
    if file and draft.candidates:
        show(lead(f"Which column of {draft.name} is to be predicted?"))
        show(note(f"{draft.problem.partition(' Choose the column')[0]} The likeliest is first."))
        with st.container(horizontal=True, gap="xsmall"):
            for place, name in enumerate(draft.candidates[:MAX_BUTTONS]):
                st.button(
                    literal(name),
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
                None,
                key=key,
                on_change=lambda: _change(None, {"target": st.session_state[key]}),
            )
    else:
        show(Text("error", f"{draft.name}: {draft.problem} Nothing has changed."))
    with st.container(horizontal=True, gap="xsmall"):
        if file and draft.has_columns and not draft.candidates:
            _offer_texts(file, draft.problem)
        st.button("Dismiss", on_click=uploads.dismiss, type="tertiary", icon=":material/close:")
        if file and (popover := on_request("popover", "Try other settings", type="tertiary")):
            with popover:
                table = file.columns() if draft.has_columns else None
                if table:
                    with st.container(horizontal=True, width=560):
                        _columns(file, table, draft=True)
                    _predictions(file, table, None, "draft")
                _renderer(file, table, draft=True)
                if table:
                    _types(file, table, draft=True)


def _offer_texts(file: DataFile, problem: str) -> None:
    """A file of texts and classes has no feature until its text is declared."""
    types = file.reading.options.get("types", {})
    free = [column.name for column in file.columns().columns if column.reason == FREE_TEXT and is_prose(column)]
    for place, name in enumerate(free[:MAX_BUTTONS] if FREE_TEXT in problem else ()):
        label, options = literal(f"Read {name!r} as text"), {"types": types | {name: "text"}}
        st.button(label, key=f"as-text-{place}", type="primary", on_click=_change, args=[None, options])


def _form(file: DataFile, marking: uploads.Draft | None) -> None:
    table, data = None, None
    with suppress(UserError):  # a link's settings may not fit; the page says so, and the form can correct them
        table = file.columns()
        data = file.dataset()
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        if table:
            _columns(file, table, data=data)
        if popover := on_request("popover", "Format"):
            with popover:
                _renderer(file, table)
    if table and marking:
        _predictions(file.but(predictions=marking.reading.predictions), table, None, "reading")
        show(Text("error", f"{marking.problem} Nothing has changed yet."))
        st.button("Dismiss", on_click=uploads.dismiss, type="tertiary", icon=":material/close:")
    elif table:
        _predictions(file, table, file.digest, "reading")
        costs.draw(file)
    for place, precaution in enumerate(data.precautions if data else ()):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            show(note(precaution.sentence))
            label = literal(precaution.label)
            st.button(label, key=f"undo-{place}", on_click=_change, args=[file.digest, precaution.undo], size="small")
    if table:
        _types(file, table, draft=False)


def _change(digest: str | None, options: Mapping[str, Any]) -> None:
    """Propose settings for the file in use, which has this digest, or with None for the draft.

    Callbacks outlive their run, so they hold no file: its bytes would stay in the session.
    """
    if digest is not None:
        file, new_format = uploads.in_use(), False
    elif draft := uploads.draft():
        file, new_format = uploads.file_of(draft), draft.new_format
    else:
        return
    if file and digest in (None, file.digest) and (changed := file.but(**options)) != file:
        uploads.propose(changed, new_format or changed.reading.format_options != file.reading.format_options)


def _columns(file: DataFile, table: Columns, draft: bool = False, data: Dataset | None = None) -> None:
    names = {column.name: column.name for column in table.columns}
    _option(file, draft, "target", names, str(data.y.name) if data else "Automatic", "The column to predict.")
    about = "Rows that share its value stay on one side of every split."
    found = str(data.groups.name) if data and data.groups is not None else "Automatic"
    _option(file, draft, "group", {NO_GROUP: "No group", **names}, found, about)


def _predictions(file: DataFile, table: Columns, digest: str | None, place: str) -> None:
    predictions.draw(file, table, f"{place}-predictions", lambda entries: _change(digest, {"predictions": entries}))


def _renderer(file: DataFile, table: Columns | None, draft: bool = False) -> None:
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
        with st.container(horizontal=True, width=560):
            _option(file, draft, "parts", names, about="The column that says train, validation or test for each row.")
            _picture(file, draft)


def _picture(file: DataFile, draft: bool) -> None:
    key, digest = f"{'draft' if draft else 'reading'}-picture", None if draft else file.digest
    st.session_state[key] = file.reading.picture or ""

    def changed() -> None:
        _change(digest, {"picture": st.session_state[key].strip() or None})

    about = (
        "Shows each row as a grey picture of this height and width. The pixels are the columns of numbers, line by "
        "line. If there are others too, name the first pixel's column, as in 28x28:pixel1."
    )
    st.text_input("Picture", key=key, help=about, on_change=changed, placeholder="None, or a size such as 28x28")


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

    show(note("Set a column's type, or leave it out with “ignore”"))
    rows = [(c.name, f"ignore: {c.reason}" if c.reason else c.kind, chosen.get(c.name)) for c in table.columns]
    st.data_editor(
        pd.DataFrame(rows, columns=["Column", "Looks like", "Set to"]).astype("str"),
        hide_index=True,
        disabled=["Column", "Looks like"],
        column_config={"Set to": st.column_config.SelectboxColumn(options=KINDS)},
        placeholder="as it looks",
        width=560 if draft else "stretch",
        height=min(250, 38 + 35 * len(rows)),
        key=key,
        on_change=changed,
    )
