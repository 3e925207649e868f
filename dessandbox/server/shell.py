"""A page run: the visitor's edits, the screen that follows from them, and what surrounds it."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dessandbox import web
from dessandbox.lessons import guide
from dessandbox.lessons.pages import FILLS
from dessandbox.screens.blocks import Control, Text, change, walk
from dessandbox.screens.explore import OPEN_START, START
from dessandbox.screens.link import Link, from_address
from dessandbox.screens.pages import PAGES, Fill, screen
from dessandbox.screens.screen import Screen
from dessandbox.server import ahead, budget, components, session, sharing
from dessandbox.server.forms import benchmark_page
from dessandbox.server.renderer import Renderer, show
from dessandbox.server.scheduler import Priority
from dessandbox.server.slots import SLOTS

HOME = "explore"
STYLE = "".join((web.WEB / "hosts" / name).read_text("utf-8") for name in ("shell.css", "guide.css"))
PRESENTING = (web.WEB / "hosts" / "presenting.css").read_text("utf-8")
_FOR_WHOLE_RUN = {"data", "pool", "lesson", "step", "present", "unseen"}


def navigate() -> None:
    """The app's entry point."""
    st.set_page_config("DES Sandbox", "🗳️", "wide", initial_sidebar_state="collapsed")
    own = session.current()
    settings = own.settings if own.page else from_address(st.query_params.to_dict())
    st.session_state.has_menu = Link("", dict(settings)).shows("navigation")
    menu = {"": [st.Page(_open_start, title="Start", url_path=START)]}
    for id, page in PAGES.items():
        menu.setdefault(page.section, []).append(_streamlit_page(id))
    chosen = st.navigation(menu, position="top" if st.session_state.has_menu else "hidden")
    own.enter(chosen.url_path or HOME)
    chosen.run()


def _streamlit_page(id: str) -> Any:
    page = PAGES[id]
    visibility: Literal["visible", "hidden"] = "visible" if page.in_menu else "hidden"
    return st.Page(partial(_show_page, id), title=page.title, url_path=id, default=id == HOME, visibility=visibility)


def _other_fill(page: str) -> Fill | None:
    """What fills the page in place of its entry in `PAGES`, if anything does."""
    if page == "benchmark" and benchmark_page.is_composing():
        return benchmark_page.fill_with_form
    return FILLS.get(page)


def _open_start() -> None:
    """Leave the current page for the first step of the lesson for newcomers."""
    session.send(OPEN_START)
    _advance()


@dataclass(frozen=True)
class _Places:
    """What the fragment needs of the whole run. `outside` are the settings whose controls it cannot draw anew."""

    fill: Fill | None
    notices: DeltaGenerator
    guide: DeltaGenerator | None
    outside: set[str]


def _show_page(page: str) -> None:
    own = session.current()
    fill = _other_fill(page)
    st.html(f"<style>{STYLE}</style>")
    components.draw_shell()
    with _working("progress"):
        link, here = _advance()
        if link.shows("navigation") != st.session_state.has_menu:
            st.rerun()
        st.html(f"<style>/**/{PRESENTING if link.get('present') else ''}</style>")
        top = st.container(key="notices")
        panel = top.container(key="guide") if here else None
        guide_place = panel.container() if panel else None
        made = screen(link, own.slow_parts_ready, fill)
        fixed = made.blocks[: made.live]
        outside = {block.param.name for block in walk([made.aside, *fixed]) if isinstance(block, Control)}
        places = _Places(fill, top.container(), guide_place, outside | _FOR_WHOLE_RUN)
        with st.container(key="page"):
            _renderer(places).draw(fixed)
            if made.live is None:
                _draw_around(places, made, here)
            else:
                _live(places, [(made, here)])
        if link.get("present"):
            st.button(
                "Stop presenting",
                "stop-presenting",
                None,
                session.send,
                [change(present=None, hide=None)],
                size="small",
            )
        if panel:
            with panel:
                show(*([made.aside] if made.aside.blocks else ()))
        if link.shows("sidebar"):
            sharing.draw(made, _remake(fill), here)
    _finish(made, here, fill)


@st.fragment
def _live(places: _Places, handed: list[tuple[Screen, guide.Position | None]]) -> None:
    """The part that a picture's own controls change. A whole run has `handed` it its screen.

    Other controls stay outside, since only a whole run gives way to the next change.
    """

    def draw(made: Screen, here: guide.Position | None) -> None:
        with place.container(key="live"):
            _renderer(places).draw(made.blocks[made.live :])
        _draw_around(places, made, here)

    place = st.container(gap=None)
    if handed:
        place.container(key="live-progress").empty()
        draw(*handed.pop())
        return
    with place, _working("live-progress"):
        before = session.current().settings
        link, here = _advance()
        if any(before.get(name) != link.settings.get(name) for name in places.outside):
            st.rerun()
        made = screen(link, False, places.fill)
        if made.live is None or made.failure:
            st.rerun()
        draw(made, here)
    _finish(made, here, places.fill)


def _advance() -> tuple[Link, guide.Position | None]:
    """The link after the waiting edits, and its place in a lesson. If they lead to another page, this run ends."""
    own = session.current()
    page, link = own.advance(), own.link()
    here = guide.position(link)
    if here and "revealed" not in own.settings:  # a link that only names a step
        own.edits.append(here.opening())
        own.notices += link.refused.values()
        return _advance()
    if page != own.page:
        st.switch_page(_streamlit_page(page))
    return link, here


def _remake(fill: Fill | None) -> Callable[[], Screen]:
    own = session.current()
    visitor, page, settings = own.visitor, own.page, dict(own.settings)
    return lambda: screen(visitor.link(page, dict(settings)), fill=fill)


def _renderer(places: _Places) -> Renderer:
    remake = _remake(places.fill)
    return Renderer(SLOTS, lambda: remake().blocks)


def _draw_around(places: _Places, made: Screen, here: guide.Position | None) -> None:
    """The guide, the notices and the address, which all follow the screen."""
    own = session.current()
    if here and places.guide:
        panel = screen(own.link_with_answers(), own.slow_parts_ready, partial(guide.fill, here, made))
        made.unfinished |= panel.unfinished
        own.keep_notes(panel.notes)
        with places.guide:
            show(*panel.blocks)
    own.notices += made.link.refused.values()
    ignored = [f"A setting in the link was ignored: {why}" for why in dict.fromkeys(own.notices)]
    with places.notices.container():
        show(*(Text("warning", text) for text in (*ignored, own.refusal, own.message) if text))
    own.write_address(made.link, bool(made.failure))


def _finish(made: Screen, here: guide.Position | None, fill: Fill | None) -> None:
    """Work out what the screen left for later, and draw it again."""
    own = session.current()
    own.moved, own.slow_parts_ready = None, False
    if not made.unfinished:
        own.notices, own.refusal, own.message = [], "", ""
        if here:
            ahead.prepare_after(here)
        return
    with _working("later-progress", Priority.LATER):
        whole = screen(own.link(), fill=fill)
        if here:
            screen(own.link_with_answers(), fill=partial(guide.fill, here, whole))
    own.slow_parts_ready = True
    st.rerun()


@contextmanager
def _working(key: str, priority: Priority = Priority.NOW) -> Iterator[None]:
    """Shows progress. Each update also lets Streamlit stop work that a newer click outdates."""
    place, due, shown = st.container(key=key).empty(), time.monotonic() + 0.5, False

    def update(what: str, done: int, total: int) -> None:
        nonlocal due, shown
        if time.monotonic() >= due:
            due, shown = time.monotonic() + (0.25 if total > 1 else 0.75), True
            place.progress(done / total, f"{what}: {done:,} of {total:,}" if total > 1 else what)

    with budget.task(priority, update):
        yield
    if shown:
        place.empty()
