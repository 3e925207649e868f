"""Widgets that read and write a setting."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from dessandbox.params import Param, as_text
from dessandbox.ui.session import state

SPELLED = {"ptm": "PTM", "rbf": "RBF", "cv": "CV", "knn": "k-NN", "svm": "SVM"}


def bound(
    name: str, value: Any, then: Callable[[], None] | None = None, store: Callable[[Any], Any] = lambda v: v
) -> dict[str, Any]:
    """The `key` and `on_change` that tie a widget to the setting `name`.

    On a change, `then` runs, and `store` turns the widget's value into the setting's, or into a dict of settings.
    """
    key = f"set-{name}"
    # A widget that is new on this page knows nothing of the session's value, so all are told it, except
    # the one that was just moved: the visitor may be moving it further.
    if state.run().moved != key or st.session_state.get(key) != value:
        st.session_state[key] = value

    def changed() -> None:
        if then:
            then()
        st.session_state.moved = key
        stored = store(st.session_state[key])
        state.put(**(stored if isinstance(stored, dict) else {name: stored}))

    return {"key": key, "on_change": changed}


def control(param: Param, *, then: Callable[[], None] | None = None, unused: str = "") -> Any:
    """The widget that suits a parameter. `unused` disables it, and says why."""
    value = state.get(param)
    if not state.shown(param.name, param.label):
        return value
    if param.parts:
        return several(
            param.name,
            param.label,
            {part: SPELLED.get(part, part.capitalize()) for part in param.parts},
            param.parts,
            "-",
            then,
        )
    common: dict[str, Any] = {"label": param.label, "help": param.help or None, "disabled": bool(unused)}
    if param.kind is bool:
        st.toggle(**common, **bound(param.name, value, then))
    elif param.choices:
        names = {choice: SPELLED.get(choice, choice.replace("-", " ").capitalize()) for choice in param.choices}
        st.segmented_control(
            options=param.choices,
            format_func=names.__getitem__,
            required=True,
            **common,
            **bound(param.name, value, then),
        )
    elif not param.numeric:
        st.text_input(**common, **bound(param.name, value, then))
    elif param.log or param.auto:
        stops = [as_text(stop) for stop in _stops(param, value)]
        if param.auto:
            stops.insert(0, "auto")
        st.select_slider(options=stops, **common, **bound(param.name, as_text(value), then))
    else:
        low, top, step = map(param.kind, (min(param.bottom, value), max(param.top, value), param.step))
        st.slider(
            min_value=low, max_value=top, step=step, **common, **bound(param.name, value, then, lambda v: round(v, 9))
        )
    if unused:
        st.caption(unused)
    return value


def _stops(param: Param, value: Any) -> list[Any]:
    if param.log:
        stops = [
            param.kind(f"{digit}e{power}") if param.kind is float else digit * 10 ** max(power, 0)
            for power in range(-3, 5)
            for digit in (1, 2, 3, 5)
        ]
    else:
        stops = [
            param.kind(round(param.bottom + n * param.step, 9))
            for n in range(int((param.top - param.bottom) / param.step + 1.5))
        ]
    in_range = {stop for stop in stops if param.bottom <= stop <= param.top}
    return sorted(in_range | {param.default, value} - {None})


def choice(
    name: str,
    label: str,
    options: Mapping[str, str],
    default: str | None = None,
    *,
    then: Callable[[], None] | None = None,
    widget: Callable[..., Any] = st.selectbox,
    **settings: Any,
) -> str:
    """One of `options`, a mapping from stable ids to what is shown."""
    value = state.get(Param(name, label, default or next(iter(options)), kind=str, choices=tuple(options)))
    if state.shown(name, label):
        widget(label, list(options), format_func=options.__getitem__, **settings, **bound(name, value, then))
    return value


def tabs(name: str, options: Mapping[str, str]) -> str:
    """Tabs of which only the open one is computed."""
    return choice(name, "Tabs", options, widget=st.segmented_control, required=True, label_visibility="collapsed")


def several(
    name: str,
    label: str,
    options: Mapping[str, str],
    default: Sequence[str],
    joint: str = ",",
    then: Callable[[], None] | None = None,
    **settings: Any,
) -> list[str]:
    text = state.get(Param(name, label, joint.join(default), kind=str))
    values = list(dict.fromkeys(filter(None, text.split(joint))))
    if unknown := [value for value in values if value not in options]:
        state.reject(name, f"{name} has no option {unknown[0][:40]!r}.")
        values = list(default)
    if state.shown(name, label):
        st.multiselect(
            label, list(options), format_func=options.__getitem__, **settings, **bound(name, values, then, joint.join)
        )
    return values


def whole_number(param: Param, then: Callable[[], None] | None = None, **settings: Any) -> int:
    value = state.get(param)
    if state.shown(param.name, param.label):
        st.number_input(
            param.label,
            int(param.low),
            int(param.top),
            help=param.help or None,
            **settings,
            **bound(param.name, value, then),
        )
    return value


def member(names: Sequence[str], default: int = 0) -> int:
    """A member of the pool, by its position."""
    value = state.get(Param("member", "Member", default, high=len(names) - 1))
    if state.shown("member", "Member"):
        st.selectbox("Member", range(len(names)), format_func=names.__getitem__, **bound("member", value))
    return value


def controls(params: Sequence[Param], **defaults: Any) -> None:
    for param in params:
        control(replace(param, default=defaults.get(param.name, param.default)))
