"""Choosing the method and its parameters."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import streamlit as st

from dessandbox.errors import UserError
from dessandbox.experiment import links
from dessandbox.experiment.spec import Spec
from dessandbox.methods.registry import DIVERSITY, METHODS, by_family
from dessandbox.stage.controls import on_stage
from dessandbox.ui.controls import widgets
from dessandbox.ui.session import current, state
from dessandbox.ui.views import text

HANDFUL = ("ensemble", "ola", "knora-e", "br-des", "pcc-des", "uwddiv")


def names() -> dict[str, str]:
    return {info.id: info.name for info in by_family()}


def own_methods() -> list[str]:
    """Those of plug-ins."""
    return [id for id in METHODS if not METHODS[id].built_in]


def render() -> None:
    """A handful of methods at a click, and the rest by family."""
    id = current.method_id()
    if not state.shown("method", "Method"):
        st.subheader(text.markdown(METHODS[id].name))
        return

    def pick_other() -> None:
        if other := st.session_state["other-method"]:
            _carry_over(id, other)
            state.put(method=other)

    st.segmented_control(
        "Method",
        list(dict.fromkeys([*HANDFUL, *own_methods()[:1], id])),
        format_func=lambda id: METHODS[id].name if METHODS[id].built_in else text.markdown(METHODS[id].name),
        required=True,
        label_visibility="collapsed",
        **widgets.bound("method", id, lambda: _carry_over(id, st.session_state["set-method"])),
    )
    st.session_state["other-method"] = None
    st.selectbox(
        "All methods",
        list(names()),
        format_func=lambda id: f"{METHODS[id].name} · {METHODS[id].family.lower()}",
        index=None,
        placeholder=f"{len(METHODS)} methods…",
        key="other-method",
        on_change=pick_other,
        width=150,
        label_visibility="collapsed",
    )


def with_carried_distance(page: str, id: str, **defaults: Any) -> Spec:
    """The method with its settings. A diversity search keeps the distance that it had on the other page.

    The two pages have different defaults, and would otherwise give different answers for the same row, w and k.
    """
    spec = current.method(id, **defaults)
    if METHODS[id].family != DIVERSITY or "metric" not in spec.params:
        return spec
    last_page, metric = st.session_state.get("distance", (page, None))
    unset = state.raw("metric") is None and state.raw("lesson") is None
    if last_page != page and unset and metric != spec.params["metric"]:
        state.put(metric=metric)
        spec = current.method(id, **defaults)
    st.session_state.distance = (page, spec.params["metric"])
    return spec


@contextmanager
def controls_on_error(spec: Spec, **defaults: Any) -> Iterator[None]:
    """The stage holds the leading controls. If a value keeps it from being drawn, plain ones let that be undone."""
    try:
        yield
    except Exception:
        with st.container(horizontal=True):
            widgets.controls([links.linked_params(spec)[param.name] for param in on_stage(spec)], **defaults)
        raise


def dropdown(**settings: Any) -> None:
    """For a page that shows none of the method's parameters: a newly chosen method starts from its defaults."""

    def forget_settings() -> None:
        state.clear(*(param.name for param in links.linked_params(Spec(st.session_state["set-method"])).values()))

    widgets.choice("method", "Method", names(), links.OPENING_METHOD, then=forget_settings, **settings)
    if (spec := current.method().without_defaults()).items:
        text.note(f"With {spec.params_text.replace(':', ', ')}, as set on Explore.")


def _carry_over(old: str, new: str) -> None:
    """The next method keeps what the visitor chose: not the last one's defaults, nor values that it cannot take."""
    state.clear(*(param.name for param in links.linked_params(Spec(old)).values() if state.get(param) == param.default))
    for param in links.linked_params(Spec(new)).values():
        try:
            if (value := state.raw(param.name)) is not None:
                replace(param, high=param.link_high).parse(value)
        except UserError:
            state.clear(param.name)


def open_in_explore(spec: Spec, row: int | None = None) -> None:
    """From a callback: show exactly this method, with no setting left over from another."""
    state.clear(*(param.name for param in links.linked_params(spec).values()))
    state.put(method=spec.id, **links.spec_settings(spec))
    st.session_state.pop("distance", None)
    if row is not None:
        current.set_instance(row)
    state.go_to("explore")
