"""Compare's form for one more method, and its button that starts a benchmark."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from dessandbox.experiment.cached_scene import CachedScene
from dessandbox.experiment.spec import display_name
from dessandbox.methods.registry import METHODS
from dessandbox.params import Param, as_text
from dessandbox.screens.explore import method_names
from dessandbox.server import runs, session
from dessandbox.studies.study import Study


def method_form(chosen: Sequence[str]) -> None:
    id = st.selectbox("Method", list(method_names()), format_func=display_name, key="adding")
    for param in sorted(METHODS[id].params.values(), key=lambda param: not param.leading):
        field(id, param)
    st.button("Add it", type="primary", on_click=add_method, args=[chosen])


def add_method(chosen: Sequence[str]) -> None:
    """Read the form when the button is clicked, since a change to it can arrive together with the click."""
    id = st.session_state.adding
    stated = []
    for param in METHODS[id].params.values():
        value = st.session_state.get(key_of(id, param), param.default)
        if isinstance(value, float):
            value = round(value, 9)
        if value != param.default:
            stated.append(f"{param.name}={as_text(value)}")
    session.put(methods=",".join([*chosen, ":".join([id, *stated])]))


def key_of(id: str, param: Param) -> str:
    return f"adding-{id}-{param.name}"


def field(id: str, param: Param) -> None:
    """A number has no bounds here, since the widget would silently keep its last value. The link checks it."""
    common: dict[str, Any] = {"label": param.label, "help": param.help or None, "key": key_of(id, param)}
    if param.kind is bool:
        st.toggle(value=param.default, **common)
    elif param.choices:
        st.selectbox(options=param.choices, index=param.choices.index(param.default), **common)
    elif param.numeric:
        start = param.default if param.default is None else param.kind(param.default)
        st.number_input(value=start, step=param.kind(param.step), placeholder="auto", **common)
    else:
        st.text_input(value=param.default, **common)


def repeat(scene: CachedScene, methods: Sequence[str], measure: str) -> None:
    about = "One split proves little. This makes the same comparison on ten, against the greedy ensemble."
    if st.button("Repeat over many splits", type="primary", help=about):
        id = runs.start(Study.of(scene.setup, methods, len(scene.pool), measure), [scene.setup])
        session.put("benchmark", result=id, benchmark_view="scores")
        st.rerun()
