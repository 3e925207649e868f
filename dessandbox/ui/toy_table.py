"""The editable distribution of the Losses page. The table itself is a setting, so a link holds it."""

import math
from typing import Any

import pandas as pd
import streamlit as st

from dessandbox import toy
from dessandbox.params import Param
from dessandbox.ui import state, widgets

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
    return next(
        (name for name in toy.PRESETS if rows and toy.to_text(toy.preset(name, len(rows[0][0]))) == text),
        None,
    )


def controls(rows: toy.Rows) -> int:
    """Returns the number of classifiers."""
    n, preset = len(rows[0][0]) if rows else 4, preset_of(rows)

    def chose() -> None:
        state.clear(TABLE.name, "subset", *["classifiers"] * (st.session_state["set-preset"] == "paper"))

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
            "Classifiers",
            toy.MIN_MEMBERS,
            toy.MAX_MEMBERS,
            width=130,
            **widgets.bound("classifiers", n, resized),
        )
    return n


def editor(rows: toy.Rows, n: int) -> None:
    names, total = [f"c{member + 1}" for member in range(n)], sum(weight for _, weight in rows)
    valid = 0 < total < math.inf and all(weight >= 0 for _, weight in rows)
    records: list[dict[str, Any]] = [
        dict(zip(names, map(bool, y), strict=True))
        | {"Weight": weight, "Probability": weight / total if valid else None}
        for y, weight in rows
    ]
    # A new key after each change, because the change is in the setting by then and must not be made twice.
    key = f"toy-{st.session_state.get('toy-edits', 0)}-{hash(toy.to_text(rows))}"

    def changed() -> None:
        edits = st.session_state[key]
        edited = [
            record | edits["edited_rows"].get(index, {})
            for index, record in enumerate(records)
            if index not in edits["deleted_rows"]
        ]
        new = [
            (
                tuple(int(bool(record.get(name))) for name in names),
                math.nan if record.get("Weight") is None else record["Weight"],
            )
            for record in [*edited, *edits["added_rows"]]
        ]
        st.session_state["toy-edits"] = st.session_state.get("toy-edits", 0) + 1
        state.put(table=toy.to_text(new[: toy.MAX_ROWS]))

    columns: dict[str, Any] = {name: st.column_config.CheckboxColumn(width=42, default=False) for name in names}
    columns["Weight"] = st.column_config.NumberColumn(default=0, width=70)
    columns["Probability"] = st.column_config.NumberColumn(format="%.3f", disabled=True, width=85)
    types = dict.fromkeys(names, bool) | {"Weight": float, "Probability": float}
    frame = pd.DataFrame(records, columns=list(types)).astype(types)
    st.data_editor(
        frame,
        hide_index=True,
        num_rows="dynamic",
        column_config=columns,
        key=key,
        on_change=changed,
        height=min(35 * len(rows) + 73, 290),
    )
