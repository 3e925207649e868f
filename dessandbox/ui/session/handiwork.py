"""Changes that a visitor makes by hand. Each is one step for Undo, and one that is refused changes nothing."""

import json
from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from dessandbox.errors import UserError
from dessandbox.experiment import links
from dessandbox.pool.switches import write_off
from dessandbox.ui.session import state

Errand = Mapping[str, Any]
Snapshot = dict[str, str | None]

MAX_STEPS = 50
# The settings that one step of Undo restores.
POOL = ("data", "pool", "size", "members", "off", "drop_weak")
DATA = ("data", "points")


def errands(subject: tuple[str, ...], do: Callable[[Errand], None]) -> Callable[[dict[str, str]], None]:
    """The `commit` for a tool of `web/errands.js`. It does each errand once, and "undo" by itself."""

    def commit(changes: dict[str, str]) -> None:
        for errand in json.loads(changes["errands"]):
            if errand["id"] > st.session_state.get("last-errand", 0):
                st.session_state["last-errand"] = errand["id"]
                if errand["do"] == "undo":
                    undo(subject)
                else:
                    step(subject, do, errand)

    return commit


def step(subject: tuple[str, ...], change: Callable[..., None], *arguments: Any) -> None:
    """Make a change that Undo can take back."""
    before, settings = _snapshot(subject), dict(st.session_state.settings)
    try:
        change(*arguments)
    except UserError as error:
        st.session_state.settings = settings
        st.session_state["refusal"] = str(error)
    if (after := _snapshot(subject)) != before:
        # What else the change did, such as dropping lines with their data, is taken back with it.
        names = settings.keys() | st.session_state.settings.keys()
        undone = {name: settings.get(name) for name in names if settings.get(name) != state.raw(name)}
        st.session_state["steps"] = [*_steps()[1 - MAX_STEPS :], (after, undone)]


def can_undo(subject: tuple[str, ...]) -> bool:
    return _latest(subject) is not None


def undo(subject: tuple[str, ...]) -> None:
    if (at := _latest(subject)) is not None:
        _, undone = _steps().pop(at)
        state.clear(*undone)
        state.put(**{name: text for name, text in undone.items() if text is not None})


def refusal() -> str:
    """Why the last change was not made, once."""
    return st.session_state.pop("refusal", "")


def put_off(off: set[int], places: list[int], **settings: Any) -> None:
    """Set which members are off, and any other `settings`. One of those at `places` must stay on."""
    if off.issuperset(places):
        raise UserError("One member must stay on.")
    state.put(off=links.LINKED_OFF.check(write_off(off)), **settings)
    if not off:
        state.clear("off")


def _snapshot(subject: tuple[str, ...]) -> Snapshot:
    return {name: state.raw(name) for name in subject}


def _steps() -> list[tuple[Snapshot, Snapshot]]:
    return st.session_state.setdefault("steps", [])


def _latest(subject: tuple[str, ...]) -> int | None:
    """The last step that led to what is set now. After Back or a choice in the sidebar, that need not be the last."""
    now = _snapshot(subject)
    return max((at for at, (after, _) in enumerate(_steps()) if after == now), default=None)
