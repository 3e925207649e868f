"""The editable distribution of the Losses page. The table itself is a setting, so a link holds it."""

from pages._losses import toy

import math
from typing import Any

import pandas as pd
import streamlit as st

from dessandbox.params import Param
from dessandbox.ui.controls import widgets
from dessandbox.ui.session import state

TABLE = Param("table", "Table", "", kind=str)


def rows() -> toy.Rows:
    """The edited table if there is one, and otherwise the preset."""
    preset = state.get(Param("preset", "Preset", "paper", kind=str, choices=tuple(toy.PRESETS)))
    n = state.get(Param("classifiers", "Classifiers", 4, low=toy.MIN_MEMBERS, high=toy.MAX_MEMBERS))
    found = toy.resized(toy.preset(preset, n), n)
    try:
        found = toy.from_text(state.get(TABLE)) if state.get(TABLE) else found
    except ValueError as error:
        state.reject(TABLE.name, str(error))
    state.run().used[TABLE.name] = toy.to_text(found)
    return found


def preset_of(rows: toy.Rows) -> str | None:
    text = toy.to_text(rows)
    return next((name for name in toy.PRESETS if rows and toy.to_text(toy.preset(name, len(rows[0][0]))) == text), None)


def controls(rows: toy.Rows) -> int:
    """Returns the number of classifiers."""
    n, preset = len(rows[0][0]) if rows else 4, preset_of(rows)

    def chose() -> None:
        state.clear(TABLE.name, "subset")
        if st.session_state["set-preset"] == "paper":
            state.clear("classifiers", "blend")

    def resized() -> None:
        state.clear(TABLE.name, "subset")
        if preset in (None, "paper"):
            state.put(table=toy.to_text(toy.resized(rows, st.session_state["set-classifiers"])))
        else:
            state.put(preset=preset)

    if state.shown("preset", "Presets"):
        bound = widgets.bound("preset", preset, chose)
        st.segmented_control(
            "Start from", list(toy.PRESETS), format_func=toy.PRESETS.__getitem__, required=True, **bound
        )
    if state.shown("classifiers", "Classifiers"):
        st.number_input(
            "Classifiers", toy.MIN_MEMBERS, toy.MAX_MEMBERS, width=130, **widgets.bound("classifiers", n, resized)
        )
    return n


def editor(rows: toy.Rows, n: int) -> None:
    """The grid reports all changes since it was drawn, so it is drawn anew only for a preset or a link."""
    session, names = st.session_state, [f"c{member + 1}" for member in range(n)]
    key, base, edited = session.get("toy_grid", ("toy-0", [], None))
    if edited != toy.to_text(rows) or key not in session:
        key, base = f"toy-{int(key.removeprefix('toy-')) + 1}", rows
        session.toy_grid = key, base, toy.to_text(rows)
    records = [dict(zip(names, map(bool, y), strict=True)) | {"Weight": weight} for y, weight in base]

    def changed() -> None:
        edits = session[key]
        kept = [r | edits["edited_rows"].get(i, {}) for i, r in enumerate(records) if i not in edits["deleted_rows"]]
        new = [
            (
                tuple(int(bool(row.get(name))) for name in names),
                math.nan if row.get("Weight") is None else row["Weight"],
            )
            for row in [*kept, *edits["added_rows"]]
        ]
        session.toy_grid = key, base, toy.to_text(new)
        state.put(table=toy.to_text(new[: toy.MAX_ROWS]))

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
