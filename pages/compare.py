"""Many methods on the current split, with a form for one more, and the button that starts a benchmark."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from dessandbox.experiment.scene import Scene
from dessandbox.experiment.spec import display_name
from dessandbox.methods.registry import METHODS
from dessandbox.params import Param, as_text
from dessandbox.screens.explore import method_names
from dessandbox.server import runs, session, shell
from dessandbox.studies.study import Study


def method_form(chosen: Sequence[str]) -> None:
    id = st.selectbox("Method", list(method_names()), format_func=display_name, key="adding")
    params = sorted(METHODS[id].params.values(), key=lambda param: not param.leading)
    stated = [f"{param.name}={as_text(value)}" for param in params if (value := field(id, param)) != param.default]
    methods = ",".join([*chosen, ":".join([id, *stated])])
    st.button("Add it", type="primary", on_click=session.put, kwargs={"methods": methods})


def field(id: str, param: Param) -> Any:
    """A number has no bounds here, since the widget would silently keep its last value. The link checks it."""
    common: dict[str, Any] = {"label": param.label, "help": param.help or None, "key": f"adding-{id}-{param.name}"}
    if param.kind is bool:
        return st.toggle(value=param.default, **common)
    if param.choices:
        return st.selectbox(options=param.choices, index=param.choices.index(param.default), **common)
    if not param.numeric:
        return st.text_input(value=param.default, **common)
    start = param.default if param.default is None else param.kind(param.default)
    value = st.number_input(value=start, step=param.kind(param.step), placeholder="auto", **common)
    return value if value is None else round(value, 9)


def repeat(scene: Scene, methods: Sequence[str], measure: str) -> None:
    about = "One split proves little. This makes the same comparison on ten, against the greedy ensemble."
    if st.button("Repeat over many splits", type="primary", help=about):
        id = runs.start(Study.of(scene.setup, methods, len(scene.pool), measure), [scene.setup])
        session.put("benchmark", result=id, benchmark_view="scores")
        st.rerun()


shell.show_page(method_form=method_form, repeat=repeat)
