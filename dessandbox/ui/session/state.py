"""Settings, kept as text for each visitor and mirrored in the URL.

The session keeps every setting, so that one outlasts a visit to another page. The address bar holds only those that
were set and that this page reads. `Run.used` also has the defaults, which a shared link needs in order to outlive them.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from dessandbox import launcher
from dessandbox.errors import UserError
from dessandbox.params import Param, as_text

MAX_SETTINGS, MAX_LENGTH = 80, 12_000
MAX_HISTORY = 50  # addresses for which Back also restores what other pages had

PRESENT = Param("present", "Presentation mode", False, "Enlarges the text, and hides the chosen controls.", kind=bool)
HIDE = Param("hide", "Controls to hide", "sidebar", kind=str)

_stand_in: ContextVar[dict[str, str] | None] = ContextVar("stand_in", default=None)


@dataclass
class Run:
    """What one pass over a page leaves for the frame around it.

    `facts` are the numbers on screen, by name, for lessons. `code` is the script that gives them.
    """

    moved: str | None = None  # the key of the widget that caused this run
    first: bool = False  # of this visitor
    failure: str = ""  # the error that stopped the page
    used: dict[str, str] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)  # why, for each setting
    notices: list[str] = field(default_factory=list)
    controls: dict[str, str] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)
    code: list[str] = field(default_factory=list)


def begin() -> None:
    session, context = st.session_state, get_script_run_ctx()
    url = {name: text[: MAX_LENGTH + 1] for name, text in list(st.query_params.to_dict().items())[:MAX_SETTINGS]}
    session.setdefault("visited", {})
    # Only Streamlit's context tells Back from a page switch, which also empties the address.
    first = "settings" not in session
    if first or (context is not None and context.is_history_navigation):
        session.settings = dict(session.visited.get(_entry(url), _opening_settings(url) | url))
    session.run = Run(session.pop("moved", None), first, notices=session.pop("notices", []))


def _entry(url: dict[str, str]) -> tuple[Any, ...]:
    context = get_script_run_ctx()
    return context and context.page_script_hash, *sorted(url.items())


def _opening_settings(url: dict[str, str]) -> dict[str, str]:
    """An address that names no data set opens on the host's own scene, if there is one."""
    if launcher.hosted is None or "data" in url or "lesson" in url:
        return {}
    return dict(launcher.hosted.settings)


def run() -> Run:
    return st.session_state.run


def write_url(whole: bool = True) -> None:
    """Put this page's settings into the address. Unless the page ran `whole`, what is there already stays."""
    session, before = st.session_state, st.query_params.to_dict()
    shown = run().used.keys() | (() if whole else before)
    url = {name: text for name, text in session.settings.items() if name in shown}
    # A visitor's first address is left as it came: the browser would count a change as a step for Back to undo.
    if url != before and not run().first:
        st.query_params.from_dict(url)
    if whole:
        key = _entry(st.query_params.to_dict())
        session.visited.pop(key, None)
        session.visited[key] = dict(session.settings)
        if len(session.visited) > MAX_HISTORY:
            del session.visited[next(iter(session.visited))]


def get(param: Param) -> Any:
    """The current value. One that the app cannot take is dropped, with a notice."""
    value = param.default
    if (text := raw(param.name)) is not None:
        try:
            if len(text) > MAX_LENGTH:
                raise UserError(f"{param.name} is too long.")
            value = replace(param, high=param.link_high).parse(text)
        except UserError as error:
            reject(param.name, str(error))
    run().used[param.name] = as_text(value)
    return value


def chosen() -> dict[str, str]:
    """Every setting that has been set, on any page."""
    stand_in = _stand_in.get()
    return st.session_state.settings if stand_in is None else stand_in


@contextmanager
def standing_in(settings: dict[str, str]) -> Iterator[None]:
    """Within this block, these take the place of the visitor's settings, which stay as they are."""
    token = _stand_in.set(settings)
    try:
        yield
    finally:
        _stand_in.reset(token)


def is_standing_in() -> bool:
    """Whether the page runs only for its numbers, and is about to run again with the visitor's settings."""
    return _stand_in.get() is not None


def raw(name: str) -> str | None:
    return chosen().get(name)


def reject(name: str, why: str) -> None:
    run().notices.append(f"A setting in the link was ignored: {why}")
    run().refused[name] = why
    run().used.pop(name, None)
    clear(name)


def put(**values: Any) -> None:
    chosen().update({name: as_text(value) for name, value in values.items()})


def clear(*names: str) -> None:
    for name in names:
        chosen().pop(name, None)


def start_over(**values: Any) -> None:
    """Forget everything but the presentation mode."""
    clear(*(name for name in chosen() if name not in (PRESENT.name, HIDE.name)))
    put(**values)


def go_to(page: str) -> None:
    """From a callback: open another page when this run begins."""
    st.session_state.next_page = page


def hand_on() -> None:
    """Before a page switch or a rerun: keep the notices."""
    st.session_state.notices = run().notices


def shown(name: str, label: str) -> bool:
    """Whether to draw a control. A teacher can hide any that asks."""
    run().controls[name] = label
    return not (get(PRESENT) and name in get(HIDE).split(","))
