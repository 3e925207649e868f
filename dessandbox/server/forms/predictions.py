"""Marking a file's columns of predictions, and the table of how each is read."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import pandas as pd
import streamlit as st

from dessandbox.data.dataset import Dataset
from dessandbox.data.predictions.entries import read_mark
from dessandbox.data.predictions.marks import Mark
from dessandbox.data.predictions.source import Source
from dessandbox.data.reading.columns import Columns
from dessandbox.errors import UserError
from dessandbox.experiment.inputs import DataFile, members_in

HELP = (
    "Columns with your own models' answers for rows that they have not seen: labels, probabilities, or a label's "
    "confidence. They are not features, but form the pool “Saved predictions”."
)
MEMBER, CLASS = "Member", "Class"


def draw(file: DataFile, table: Columns, key: str, change: Callable[[list[str]], None]) -> None:
    """`change` gets the new entries of the reading setting. It outlives this run, so it must hold no file."""
    marks = _marks(file, table)
    st.session_state[key] = list(marks)
    st.multiselect(
        "Predictions",
        list(dict.fromkeys([*(column.name for column in table.columns), *marks])),
        key=key,
        help=HELP,
        on_change=lambda: change([str(marks.get(column, column)) for column in st.session_state[key]]),
        placeholder="None",
    )
    if marks:
        with suppress(UserError):  # the form or the page says why the file does not read
            _table(file, file.dataset(), marks, key, change)


def _marks(file: DataFile, table: Columns) -> dict[str, Mark]:
    """By column. One that the table lacks is kept, so that it can be removed."""
    marks = {}
    for entry in file.reading.predictions:
        try:
            mark = read_mark(entry, table)
        except UserError:
            mark = Mark(entry)
        marks[str(mark.column)] = mark
    return marks


def _table(
    file: DataFile, data: Dataset, marks: dict[str, Mark], key: str, change: Callable[[list[str]], None]
) -> None:
    sources = {str(column): source for source in members_in(data) for column in source.columns}
    members = {column: source.name for column, source in sources.items()}
    rows = [_row(column, source) for column, source in sources.items()]
    # A new key after each edit, since the rows may then come in another order.
    key = f"{key}-table-{st.session_state.get('member-edits', 0)}-{file.digest}-{file.reading.to_json()}"

    def changed() -> None:
        st.session_state["member-edits"] = st.session_state.get("member-edits", 0) + 1
        edits = {list(members)[int(row)]: cells for row, cells in st.session_state[key]["edited_rows"].items()}
        change(list(map(str, edited(marks, members, edits))))

    classes = st.column_config.SelectboxColumn(
        options=list(map(str, data.classes.tolist())), help="The class that the column is the probability of."
    )
    member = st.column_config.TextColumn(help="Columns with the same name here make one member.")
    st.data_editor(
        pd.DataFrame(rows, columns=["Column", MEMBER, "Holds", CLASS]).astype("str"),
        hide_index=True,
        disabled=["Column", "Holds"],
        column_config={MEMBER: member, CLASS: classes},
        placeholder="",
        height=min(285, 38 + 35 * len(rows)),
        key=key,
        on_change=changed,
    )


def _row(column: str, source: Source) -> tuple[str, str, str, str | None]:
    of = next((str(label) for label, own in source.probabilities.items() if own == column), None)
    holds = source.role_of(column) if of is None else "percent" if source.total == 100 else "probability"
    return column, source.name, f"{'⚠ ' if source.problem else ''}{holds or 'unclear'}", of


def edited(marks: dict[str, Mark], members: dict[str, str], edits: dict[str, dict[str, Any]]) -> list[Mark]:
    """The marks after edits of the table, in which the columns had these `members`. An emptied cell is read again."""
    marks = dict(marks)
    for column, cells in edits.items():
        if CLASS in cells:
            marks[column] = marks[column]._replace(of=cells[CLASS] or None)
        if MEMBER in cells:
            name = (cells[MEMBER] or "").strip() or None
            # The columns of the member that it leaves, and of the one that it joins, stay as they are shown.
            for other, own in members.items():
                if own in (members[column], name):
                    marks[other] = marks[other]._replace(member=own if name else None)
            marks[column] = marks[column]._replace(member=name)
    return list(marks.values())
