"""The toy example, with the grid that edits its table."""

import math
from typing import Any

import pandas as pd
import streamlit as st

from dessandbox.screens import toy
from dessandbox.server import session, shell


def editor(rows: toy.Rows, n: int) -> None:
    """The grid reports all changes since it was drawn, so it is drawn anew only for a preset or a link."""
    state, names = st.session_state, [f"c{member + 1}" for member in range(n)]
    key, base, edited = state.get("toy_grid", ("toy-0", [], None))
    if edited != toy.to_text(rows) or key not in state:
        key, base = f"toy-{int(key.removeprefix('toy-')) + 1}", rows
        state.toy_grid = key, base, toy.to_text(rows)
    records = [dict(zip(names, map(bool, y), strict=True)) | {"Weight": weight} for y, weight in base]

    def changed() -> None:
        edits = state[key]
        kept = [r | edits["edited_rows"].get(i, {}) for i, r in enumerate(records) if i not in edits["deleted_rows"]]
        new = [
            (
                tuple(int(bool(row.get(name))) for name in names),
                math.nan if row.get("Weight") is None else row["Weight"],
            )
            for row in [*kept, *edits["added_rows"]]
        ]
        state.toy_grid = key, base, toy.to_text(new)
        session.put(table=toy.to_text(new[: toy.MAX_ROWS]))

    # A narrow column has room for the number only.
    columns: dict[str, Any] = {
        name: st.column_config.CheckboxColumn(name if n <= 5 else name[1:], width=min(56, 272 // n), default=False)
        for name in names
    }
    columns["Weight"] = st.column_config.NumberColumn(default=0, width=70)
    types = dict.fromkeys(names, bool) | {"Weight": float}
    frame = pd.DataFrame(records, columns=list(types)).astype(types)
    st.data_editor(
        frame, hide_index=True, num_rows="dynamic", column_config=columns, key=key, on_change=changed, height=248
    )


shell.show_page(editor=editor)
