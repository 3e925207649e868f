"""Choosing methods to compare. Each is a spec as text, so it can have settings of its own."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from dessandbox.errors import UserError
from dessandbox.experiment.outcome import Outcome
from dessandbox.experiment.scene import Scene
from dessandbox.experiment.spec import Spec, display_name, id_of, method_spec
from dessandbox.methods.registry import METHODS
from dessandbox.methods.words import count
from dessandbox.params import Param
from dessandbox.ui.controls import method_picker, widgets
from dessandbox.ui.session import state
from dessandbox.ui.views.text import bullets
from dessandbox.work import serial_map

DEFAULT = ("ola", "knora-e", "knora-u", "meta-des", "br-des", "pcc-des", "uwddiv", "gate")
BESIDE = ("ensemble", "best", "greedy", "random-forest", "majority", "oracle")
EXTRA = ("knn", "single-svm", "stacking")
MAX_METHODS = 60
TYPE_IT = "You can also type a method with settings, such as knora-e:k=3."


def chosen() -> list[str]:
    """Specs as text, so that a method can come with settings, and more than once."""
    names = {id: name for id, name in method_picker.names().items() if id not in BESIDE}
    names |= {id: display_name(id) for id in EXTRA}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        texts = several("methods", names, (*method_picker.own_methods(), *DEFAULT))
        if state.shown("methods", "Methods"):
            with st.popover("With settings", icon=":material/tune:"):
                adder("methods", texts)
            st.button("All", on_click=lambda: state.put(methods=",".join(names)), help="Run every method")
    return texts


def run(scene: Scene, texts: list[str], on_validation: bool = False) -> dict[str, Outcome]:
    """Those that cannot run are left out, with their reasons."""

    def attempt(spec: Spec) -> Outcome | None:
        try:
            return scene.brief_outcome(spec, on_validation)
        except UserError as error:
            left_out.append(f"{display_name(str(spec))} is left out. {error}")
            return None

    left_out: list[str] = []
    outcomes = serial_map(attempt, [method_spec(one) for one in texts], "Running methods")
    if left_out:
        with st.expander(f"{count(len(left_out), 'method')} could not run"):
            bullets(left_out)
    return {one: outcome for one, outcome in zip(texts, outcomes, strict=True) if outcome}


def several(name: str, offered: Mapping[str, str], default: Sequence[str]) -> list[str]:
    typed = state.get(Param(name, "Methods", ",".join(default), kind=str)).split(",")
    texts = _checked(name, [text for text in typed if text][:MAX_METHODS], default)
    if state.shown(name, "Methods"):
        st.multiselect(
            "Methods",
            list(dict.fromkeys([*offered, *texts])),
            format_func=display_name,
            accept_new_options=True,
            label_visibility="collapsed",
            **widgets.bound(name, texts, store=",".join),
        )
    return texts


def one(name: str, label: str, default: str) -> Spec:
    """A method that selects, so not a yardstick."""
    [text] = _checked(name, [state.get(Param(name, label, default, kind=str))], [default])
    if id_of(text) not in METHODS:
        state.reject(name, f"{id_of(text)} is a yardstick, and selects nobody.")
        text = default
    if state.shown(name, label):
        options = list(dict.fromkeys([*method_picker.names(), text]))
        bound = widgets.bound(name, text)
        st.selectbox(label, options, format_func=display_name, accept_new_options=True, help=TYPE_IT, **bound)
    return method_spec(text)


def adder(name: str, texts: Sequence[str]) -> None:
    """A method and its settings, to add to the list `name`."""
    id = st.selectbox("Method", list(method_picker.names()), format_func=display_name, key="adding")
    values = {
        key: _input(id, param) for key, param in sorted(METHODS[id].params.items(), key=lambda p: not p[1].leading)
    }
    typed = str(Spec.of(id, **values).without_defaults())
    st.button("Add it", type="primary", on_click=state.put, kwargs={name: ",".join([*texts, typed])})


def _input(id: str, param: Param) -> Any:
    common: dict[str, Any] = {"label": param.label, "help": param.help or None, "key": f"adding-{id}-{param.name}"}
    if param.kind is bool:
        return st.toggle(value=param.default, **common)
    if param.choices:
        return st.selectbox(options=param.choices, index=param.choices.index(param.default), **common)
    if not param.numeric:
        return st.text_input(value=param.default, **common)
    low, top, step = map(param.kind, (param.bottom, param.top, param.step))
    value = st.number_input(min_value=low, max_value=top, value=param.default, step=step, placeholder="auto", **common)
    return value if value is None else round(value, 9)


def _checked(name: str, texts: Sequence[str], default: Sequence[str]) -> list[str]:
    """Each in its shortest spelling and once. One that the app cannot take is dropped, with a notice."""
    specs = []
    for text in texts:
        try:
            spec = method_spec(text)
            for key, value in spec.items:
                replace(spec.described[key], high=spec.described[key].link_high).check(value)
            specs.append(spec.short())
        except UserError as error:
            state.reject(name, str(error)[:150])
    kept = list(dict.fromkeys(map(str, specs))) if specs or not texts else list(default)
    if kept != list(texts):
        state.put(**{name: ",".join(kept)})
        state.run().used[name] = ",".join(kept)
    return kept
