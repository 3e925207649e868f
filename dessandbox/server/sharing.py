"""Taking a screen away: as a link, as a script, as a lesson's step, or as a file."""

from collections.abc import Callable
from dataclasses import replace
from urllib.parse import urlencode

import streamlit as st

from dessandbox.experiment import script
from dessandbox.experiment.spec import Spec
from dessandbox.lessons.drafts import draft_of
from dessandbox.lessons.steps import STEP_PAGES
from dessandbox.publishing.page import page
from dessandbox.publishing.svg import svg
from dessandbox.screens import scenes
from dessandbox.screens.blocks import Block, Download, Group, Html, Text, escape, note
from dessandbox.screens.explore import method_names
from dessandbox.screens.screen import Screen
from dessandbox.screens.settings import HIDEABLE, SETTINGS
from dessandbox.server import session
from dessandbox.server.layout import Layout, on_request, show

SECONDS = 25  # for the sliders' other values; the visitor is waiting
MAX_OTHERS = 5


def draw(made: Screen, remake: Callable[[], Screen]) -> None:
    """`remake` gives the same screen anew."""
    with st.container(horizontal=True, key="sharing"):
        if popover := on_request("popover", "Share", type="tertiary"):
            with popover:
                _share(made, remake)
        if made.code and (popover := on_request("popover", "Get the code", type="tertiary")):
            with popover:
                show(Text("python", script.whole(made.code)))
        savable = made.staging and made.link.shows("downloads")
        if savable and (popover := on_request("popover", "Save this page", type="tertiary")):
            with popover:
                _save(made, remake)


def address(made: Screen, **changes: str) -> str:
    """The screen with every setting that it read. Defaults are stated, so that the link outlives them."""
    link = made.link
    # A page that failed has not read all that its address names.
    unread = {name: link.settings[name] for name in st.query_params if made.failure and name in link.settings}
    stated = {name: text for name, text in (unread | link.read | changes).items() if text or name in link.settings}
    if stated.get("present") == "false":
        stated = {name: text for name, text in stated.items() if name not in ("present", "hide")}
    return f"{st.context.url or ''}?{urlencode(stated, safe=',:')}"


def _share(made: Screen, remake: Callable[[], Screen]) -> None:
    present, changes = SETTINGS["present"].param, {"present": "false"}
    if st.toggle(present.label, key="share-present", help=present.help):
        options = {"sidebar": HIDEABLE["sidebar"]} | made.link.hideable
        hidden = st.multiselect(SETTINGS["hide"].param.label, list(options), ["sidebar"], options.__getitem__)
        changes = {"present": "true", "hide": ",".join(hidden) or "nothing"}
        st.button("Present now", on_click=session.put, kwargs=changes, type="primary")
    show(Text("text", address(made, **changes)))
    if made.link.page in STEP_PAGES and not made.failure:
        draft = Group("expander", "Add this screen as a step", blocks=draft_of(made))
        Layout(remake=lambda: draft_of(remake())).draw([draft])


def _save(made: Screen, remake: Callable[[], Screen]) -> None:
    assert made.staging is not None
    if not isinstance(data := scenes.scene(made.link).setup.data, Spec):
        show(
            Html(
                f"<p><b>These files hold rows of {escape(data.name)}</b>: their values, classes and places on the "
                "map. Give them only to people who may see that data.</p>"
            )
        )
    names, others = {id: name for id, name in method_names().items() if id != made.staging.spec.id}, []
    if made.staging.layout == "explore":
        label = "More methods for the web page"
        others = st.multiselect(label, names, format_func=names.__getitem__, max_selections=MAX_OTHERS)
    Layout(remake=lambda: _files(remake(), others)).draw(_files(made, others))


def _files(made: Screen, others: list[str]) -> list[Block]:
    scene, staging = scenes.scene(made.link), made.staging
    assert staging is not None
    stagings = [staging, *(replace(staging, spec=Spec(id)) for id in others)]
    files: list[Block] = [
        Download("Web page", "stage.html", lambda: page(scene, stagings, SECONDS)),
        Download("Picture for slides", "stage.svg", lambda: svg(scene, staging)),
    ]
    about = "The web page is one live file that needs no server. Making it can take half a minute."
    return [Group("row", blocks=files), note(about)]
