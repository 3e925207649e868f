"""Changing the instance, and the map's axes, in the data's own columns."""

from collections.abc import Hashable
from typing import Any

import pandas as pd
import streamlit as st

from dessandbox.data.encoding import as_categories
from dessandbox.experiment.scene import Instance, Scene
from dessandbox.ui.controls import widgets
from dessandbox.ui.session import current, state

FARTHEST = 1e6  # times the training range; a link takes no more


def instance_editor(scene: Scene, instance: Instance) -> None:
    """A column and its value, side by side."""
    if not state.shown("editor", "Instance editor"):
        return
    encoder, changed = scene.parts.encoder, scene.changed_columns(instance)
    constant = encoder.numeric[encoder.span == float("inf")]
    by_feature = {str(encoder.features_of(c)[0]): c for c in scene.relevant_columns() if c not in constant}
    if not by_feature:
        return
    names = {feature: f"{c} (changed)" if c in changed else str(c) for feature, c in by_feature.items()}
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False, key="editor"):
        st.html('<span class="note">Change</span>', width="content")
        column = by_feature[widgets.choice("feature", "Change", names, label_visibility="collapsed")]
        _value_input(scene, instance, column)
        st.button("Undo", disabled=not changed, on_click=current.set_instance, args=[instance.row])


def _value_input(scene: Scene, instance: Instance, column: Hashable) -> None:
    encoder, cells = scene.parts.encoder, scene.raw_row(instance)[column]
    own, value = encoder.features_of(column), cells.iloc[0]
    key = f"value-{own[0]}-{cells.dtype.kind}"

    def store(new: Any) -> None:
        edits = {feature: old for feature, old in instance.edits if feature not in own}
        if new is not None:
            encoded = {f: max(-FARTHEST, min(v, FARTHEST)) for f, v in encoder.encode_value(column, new).items()}
            original = scene.parts.raw_test[column].iloc[[instance.row]]
            if new != (as_categories(original) if column in encoder.levels else original.astype(object)).tolist()[0]:
                edits |= encoded
        current.set_instance(instance.row, edits)

    def changed() -> None:
        new = st.session_state[key]
        if new is not None and cells.dtype.kind == "M":
            new = pd.Timestamp(new, tz=cells.dt.tz)
        store(pd.Timedelta(seconds=new) if new is not None and cells.dtype.kind == "m" else new)

    common: dict[str, Any] = {"label": "to", "key": key, "on_change": changed, "label_visibility": "collapsed"}
    value = None if pd.isna(value) else value
    if column in encoder.levels:
        level = as_categories(cells).iloc[0]
        st.session_state[key] = level if level in encoder.levels[column] else None
        st.selectbox(options=list(encoder.levels[column]), index=None, placeholder=level, **common)
    elif cells.dtype.kind == "b":
        st.session_state[key] = value if value is None else bool(value)
        st.selectbox(options=[False, True], index=None, placeholder="missing", **common)
    elif cells.dtype.kind == "M":
        st.session_state[key] = value and value.date()
        st.date_input(value=None, min_value="1700-01-01", max_value="2200-01-01", **common)
    else:
        number = value.total_seconds() if isinstance(value, pd.Timedelta) else value
        st.session_state[key] = number if number is None else float(number)
        whole = encoder.low[own[0]] % 1 == encoder.span[own[0]] % 1 == 0 and encoder.span[own[0]] > 1
        step = 1.0 if whole else float(f"{encoder.span[own[0]] / 20:.1g}")
        st.number_input(value=None, step=step, format="%g", placeholder="missing", **common)


def axes_picker(scene: Scene) -> tuple[Hashable, ...]:
    """Any two columns, or the projection. Returns the columns."""
    columns = current.axes(scene)
    if scene.plane.flat or not state.shown("axes", "Axes"):
        return columns
    options = scene.parts.encoder.columns

    def changed(place: int) -> None:
        if (position := st.session_state[f"axis-{place}"]) < 0:
            current.set_axes(scene, ())
            return
        others = [column for column in scene.relevant_columns() if column != options[position]] or options
        chosen = list(columns or (others[0], others[0]))
        chosen[place] = options[position]
        current.set_axes(scene, tuple(chosen))

    for place, label in enumerate(("Across", "Up")):
        st.session_state[f"axis-{place}"] = options.index(columns[place]) if columns else -1
        st.selectbox(
            label,
            range(-1, len(options)),
            format_func=lambda position: "Projection of all" if position < 0 else str(options[position]),
            key=f"axis-{place}",
            on_change=changed,
            args=[place],
        )
    return columns
