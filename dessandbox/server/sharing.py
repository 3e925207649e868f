"""Sharing a screen as a link, a script, a lesson's step or a file."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from dessandbox.experiment import script
from dessandbox.experiment.inputs import OWN
from dessandbox.lessons.drafts import draft_of
from dessandbox.lessons.guide import Position
from dessandbox.lessons.rules import of_page
from dessandbox.lessons.steps import step_pages
from dessandbox.publishing import course
from dessandbox.publishing.bundle import Bundle, screen_of
from dessandbox.publishing.lesson_bundles import bundle_of_lesson
from dessandbox.publishing.page import add_screens, page
from dessandbox.publishing.serializing import offered_by
from dessandbox.publishing.svg import svg
from dessandbox.screens import edits, scenes
from dessandbox.screens.blocks import Block, Download, Group, Html, Text, escape, note
from dessandbox.screens.explore import method_names
from dessandbox.screens.pages import PAGES
from dessandbox.screens.screen import Screen
from dessandbox.screens.settings import HIDEABLE, SETTINGS, UPLOAD
from dessandbox.server import session
from dessandbox.server.renderer import Renderer, on_request, show
from dessandbox.work import time_limit

SECONDS = 25  # half a minute is promised, and work stops only between its steps
SLIDER_SECONDS = 20
MAX_OTHERS = 5


def draw(made: Screen, remake: Callable[[], Screen], here: Position | None) -> None:
    """`remake` gives the same screen anew, and `here` is its place in a lesson."""
    with st.container(horizontal=True, key="share-lesson" if here else "sharing"):
        if popover := on_request("popover", "Share", type="tertiary"):
            with popover:
                _share(made, remake)
                if here:  # a lesson keeps few words in view
                    _offer_copies(partial(on_request, "expander"), made, remake, here)
        if not here:
            _offer_copies(partial(on_request, "popover", type="tertiary"), made, remake, here)


def _offer_copies(
    opened: Callable[[str], Any], made: Screen, remake: Callable[[], Screen], here: Position | None
) -> None:
    """The screen as code and as a file. `opened` adds a closed part with a label, and gives it once it is open."""
    if made.code and (part := opened("Get the code")):
        with part:
            show(Text("python", script.whole(made.code)))
    savable = PAGES[made.link.page].is_savable
    if savable and not made.failure and made.link.shows("downloads") and (part := opened("Save this page")):
        with part:
            _save(made, remake, here)


def address(made: Screen, **changes: str) -> str:
    """The screen's link. It states the defaults too, so that it still shows the same if they change."""
    link = made.link
    # A page that failed has not read all that its address names.
    unread = {name: link.settings[name] for name in st.query_params if made.failure and name in link.settings}
    stated = {name: text for name, text in (unread | link.read | changes).items() if text or name in link.settings}
    if stated.get("present") == "false":
        stated = {name: text for name, text in stated.items() if name not in ("present", "hide")}
    return f"{st.context.url or ''}?{urlencode(stated, safe=',:')}"


def _presenting() -> dict[str, str]:
    """The settings that the form has now. A click can arrive together with a change to it."""
    return {"present": "true", "hide": ",".join(st.session_state["share-hide"]) or "nothing"}


def _share(made: Screen, remake: Callable[[], Screen]) -> None:
    present, changes = SETTINGS["present"].param, {"present": "false"}
    if st.toggle(present.label, key="share-present", help=present.help):
        options = {"sidebar": HIDEABLE["sidebar"]} | made.link.hideable
        st.multiselect(SETTINGS["hide"].param.label, list(options), ["sidebar"], options.__getitem__, "share-hide")
        changes = _presenting()
        st.button("Present now", on_click=lambda: session.put(**_presenting()), type="primary")
    show(Text("text", address(made, **changes)))
    if made.link.read.get("data") == UPLOAD:
        show(note("The link does not contain your file, so it asks others to upload their own copy."))
    if made.link.page in step_pages() and not made.failure:
        draft = Group("expander", "Add this screen as a step", blocks=draft_of(made))
        Renderer(remake=lambda: draft_of(remake())).draw([draft])


def _save(made: Screen, remake: Callable[[], Screen], here: Position | None) -> None:
    link, others = made.link, []
    if link.read.get("data") in (UPLOAD, OWN):
        scene = scenes.scene(link)
        name, texts = escape(scene.setup.data_name), escape(", ".join(map(repr, map(str, scene.parts.encoder.texts))))
        held = f"the texts in {texts}, " if texts else ""
        warning = f"{held}their values, classes and places on the map. Give them only to people who may see that data."
        show(Html(f"<p><b>These files hold rows of {name}</b>: {warning}</p>"))
    if link.page == "explore":
        names = {id: name for id, name in method_names().items() if id != link.read["method"]}
        label = "More methods for the web page"
        others = st.multiselect(label, names, format_func=names.__getitem__, max_selections=MAX_OTHERS)
    Renderer(remake=lambda: _files(remake(), others, here)).draw(_files(made, others, here))


def _files(made: Screen, others: list[str], here: Position | None) -> list[Block]:
    link, scene, staging = made.link, made.staged, made.staging
    files: list[Block] = [Download("Web page", f"{link.page}.html", lambda: _web_page(made, others))]
    if scene and staging:
        files.append(Download("Picture for slides", "stage.svg", lambda: svg(scene, staging)))
    if here:
        id, lesson, own = here.id, here.lesson, link.supplied.hosted
        bundle = partial(bundle_of_lesson, id, lesson, own)
        files.append(Download("The whole lesson", f"{id}.html", lambda: page(lesson.title, bundle())))
    about = "A web page is one interactive file that needs no server. Saving takes up to half a minute"
    about += ", and longer for a whole lesson." if here else "."
    return [Group("row", blocks=files), note(about)]


def _web_page(made: Screen, others: list[str]) -> str:
    """A further method keeps the settings that the visitor chose, as it would in the app."""
    link, deadline = made.link, time.monotonic() + SECONDS
    own = of_page(link.settings) | ({"method": link.read["method"]} if others else {})
    methods = [edits.apply(replace(link, settings=own), {"do": "method", "value": id}) for id in others]
    links = [(link.page, settings) for settings in (own, *methods)]
    if link.page == "losses":
        links += course.links_of_toy_example()
    bundle = Bundle(offered_by(links), deadline)
    screens = [screen_of(*links[0], link.supplied)]
    with time_limit(deadline):
        bundle.prepare(screens[0])
    for found in links[1:]:
        # One slow method must not take all the time that is left for the others.
        with time_limit(deadline if found is links[-1] else (time.monotonic() + deadline) / 2):
            screens.append(screen_of(*found, link.supplied))
            bundle.prepare(screens[-1])
    reached = {one.link.settings.get("method") for one in screens}
    if late := [method_names()[id] for id in others if id not in reached]:
        screens[0].blocks.insert(0, Text("warning", f"Saving ran out of time for {', '.join(late)}."))
    return page(f"DES Sandbox: {PAGES[link.page].title}", add_screens(bundle, screens, SLIDER_SECONDS))
