"""Results over many splits and data sets, with the forms that start, open and manage them."""

import streamlit as st

from dessandbox.screens import benchmark
from dessandbox.screens.blocks import Slot
from dessandbox.screens.screen import Screen
from dessandbox.server import shell
from dessandbox.server.forms import new_study, own_run, saved_results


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


fill = fill_with_form if "composing" in st.session_state else None
shell.show_page(fill, tools=tools, error=saved_results.last_error, status=own_run.status, form=new_study.draw)
