"""Navigation and the shared sidebar. Start it with `dessandbox` or `streamlit run app.py`."""

import pages  # noqa: F401  # first of all

from functools import partial
from importlib import import_module

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dessandbox.ui import shell
from dessandbox.ui.controls import setup_picker
from dessandbox.ui.lessons import guide
from dessandbox.ui.session import state, visitor
from dessandbox.ui.views import text

TITLES = {
    "explore": "Explore",
    "data": "Data",
    "pool": "Pool",
    "compare": "Compare",
    "losses": "Losses",
    "chains": "Chains",
    "diversity": "Distant diversity",
    "benchmark": "Benchmark",
    "lessons": "Lessons",
}
WITHOUT_SCENE = ("losses", "benchmark", "lessons")


def render(name: str) -> None:
    import_module(f"pages.{name}").render()  # each page's imports wait until someone opens it


def main() -> None:
    st.set_page_config("DES Sandbox", "🗳️", "wide", initial_sidebar_state=262)
    shell.prepare_server()
    state.begin()
    menu = {
        name: st.Page(partial(render, name), title=title, url_path=name, default=name == "explore")
        for name, title in TITLES.items()
    }
    page = st.navigation(list(menu.values()), position="top" if state.shown("navigation", "Page menu") else "hidden")
    name = page.url_path or "explore"
    lesson = guide.place()
    if (wanted := st.session_state.pop("next_page", name)) != name:
        state.hand_on()
        st.switch_page(menu[wanted])

    sidebar = not lesson and state.shown("sidebar", "Sidebar")
    shell.style(sidebar, guide=bool(lesson))
    top = st.container(key="notices")
    panel: DeltaGenerator | None = None
    controls: DeltaGenerator
    if lesson:
        panel = top.container(key="guide")
        guide_place, controls = panel.container(), panel if name in WITHOUT_SCENE else panel.expander("Data and pool")
    elif sidebar:
        panel = controls = st.sidebar
        panel.html(
            '<p class="brand">DES Sandbox</p><p class="note">Dynamic ensemble selection: '
            "choosing who votes, for each instance.</p>"
        )
    if panel and name not in WITHOUT_SCENE:
        with controls:
            setup_picker.render()
    state.write_url(whole=False)

    with st.container(key="page"), guide.watching(lesson, name), shell.working():
        page.run()

    if lesson:
        with guide_place:
            guide.render(lesson, name)
    visitor.remember()
    shell.stop_presenting_button()
    if panel:
        with panel:
            shell.share_buttons(name)
    with top:
        for notice in dict.fromkeys(state.run().notices):
            text.warning(notice)
    state.write_url(whole=not state.run().failure)


main()
