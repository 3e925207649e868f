"""The Benchmark page's buttons, which start, open and manage results."""

import streamlit as st

from dessandbox.screens import benchmark
from dessandbox.screens.blocks import Slot
from dessandbox.screens.screen import Screen
from dessandbox.server.forms import own_run, saved_results


def tools(id: str, may_start: bool) -> None:
    if entry := own_run.mine(id):
        own_run.menu(entry)
    if may_start:
        with st.popover("Open saved results"):
            saved_results.opener()
        about = "Compare methods on many splits of many data sets, since one split proves little."
        st.button(
            "New benchmark", type="primary", help=about, on_click=st.session_state.update, kwargs={"composing": id}
        )


def fill_with_form(screen: Screen) -> None:
    if benchmark.add_header(screen) != st.session_state.composing:  # other results were chosen
        del st.session_state.composing
        st.rerun()
    with screen.group("card"):
        screen.add(Slot("form"))


def is_composing() -> bool:
    """Whether the form for a new benchmark takes the place of the results."""
    return "composing" in st.session_state
