"""Streamlit's widget for a control. It holds no state of its own: a change sends an edit."""

import math
from dataclasses import replace
from typing import Any

import streamlit as st

from dessandbox.params import as_text
from dessandbox.screens.blocks import Control, change, escape
from dessandbox.server import session
from dessandbox.server.markdown import literal


def draw(control: Control) -> None:
    if control.inline:
        with st.container(horizontal=True, vertical_alignment="center", width="content"):
            st.html(f'<span class="label">{escape(control.param.label)}</span>')
            draw(replace(control, inline=False, labelled=False))
        return
    param, kind, value, options = control.param, control.kind, control.value, control.options
    if kind == "several":
        value = [item for item in dict.fromkeys(value.split(control.joint)) if item in options]
    elif kind == "steps" or (options and value is not None):
        value = as_text(value)
    common: dict[str, Any] = {"label": param.label, "help": param.help or None, "disabled": bool(control.unused)}
    common |= _bound(control, value)
    common |= {} if control.labelled else {"label_visibility": "collapsed", "help": None}
    common |= {"width": control.width} if control.width else {}
    listed: dict[str, Any] = {"options": list(options), "format_func": lambda id: options.get(id, id)}
    marked_up: dict[str, Any] = {"options": list(options), "format_func": lambda id: literal(options[id])}
    if kind == "toggle":
        st.toggle(**common)
    elif kind == "buttons":
        st.segmented_control(**marked_up, **common, required=True)
    elif kind == "radio":
        common["label"] = literal(param.label)  # a lesson's question
        st.radio(**marked_up, **common, index=None)
    elif kind == "menu":
        empty: dict[str, Any] = {"index": None, "placeholder": control.placeholder} if control.placeholder else {}
        st.selectbox(**listed, **common, **empty, accept_new_options=control.free)
    elif kind == "several":
        st.multiselect(**listed, **common, accept_new_options=control.free)
    elif kind == "steps":
        st.select_slider(**listed, **common)
    elif kind == "slider":
        low, top, step = map(param.kind, (min(param.bottom, value), max(param.top, value), param.step))
        st.slider(min_value=low, max_value=top, step=step, **common)
    elif kind == "number":
        low, top = (param.kind(end) if math.isfinite(end) else None for end in (param.low, param.link_high))
        whole = param.kind is int
        look: dict[str, Any] = {"step": 1} if whole else {"value": None, "step": param.step, "format": "%.10g"}
        st.number_input(min_value=low, max_value=top, placeholder=control.placeholder, **look, **common)
    elif kind == "area":
        common["label"] = literal(param.label)  # a lesson's question
        st.text_area(**common, height=68, max_chars=2000)
    elif kind == "date":
        st.date_input(value=None, min_value="1700-01-01", max_value="2200-01-01", **common)
    else:
        st.text_input(**common, placeholder=control.placeholder)
    if control.unused:
        st.caption(control.unused)


def _bound(control: Control, value: Any) -> dict[str, Any]:
    """The `key` and `on_change` that tie a widget to its control."""
    key, own = control.key or f"set-{control.param.name}", session.current()
    # A widget that is new on this page knows nothing of the session's value, so all are told it, except
    # the one that was just moved: the visitor may be moving it further.
    if own.moved != key or st.session_state.get(key) != value:
        st.session_state[key] = value

    def changed() -> None:
        new, own.moved = st.session_state.get(key), key
        if isinstance(new, list):
            new = control.joint.join(new)
        elif new is not None:
            new = as_text(round(new, 9) if control.kind == "slider" else new)
        session.send({**control.edit, "value": new} if control.edit else change(**{control.param.name: new}))

    return {"key": key, "on_change": changed}
