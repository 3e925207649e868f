"""Settings, kept as text for each visitor and mirrored in the URL.

The address bar holds what was set. `Run.used` holds every value that the page read, defaults included,
which is what a shared link needs in order to outlive a new default.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from dessandbox import launcher
from dessandbox.errors import UserError
from dessandbox.params import Param, as_text

MAX_SETTINGS, MAX_LENGTH = 80, 12_000

PRESENT = Param("present", "Presentation mode", False, "Enlarges the text, and hides the chosen controls.", kind=bool)
HIDE = Param("hide", "Controls to hide", "sidebar", kind=str)


@dataclass
class Run:
    """What one pass over a page leaves for the frame around it.

    `facts` are the numbers on screen, by name, for lessons. `code` is the script that gives them.
    """

    moved: str | None = None  # the key of the widget that caused this run
    used: dict[str, str] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    controls: dict[str, str] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)
    code: list[str] = field(default_factory=list)


def begin() -> None:
    session = st.session_state
    url = {name: text[: MAX_LENGTH + 1] for name, text in list(st.query_params.to_dict().items())[:MAX_SETTINGS]}
    # A page switch empties the URL, and a widget's callback is newer than it. Any other change is the
    # visitor's: a link, or the back button.
    changed_here = session.pop("changed", False)
    if "settings" not in session or (url and url != session.get("url") and not changed_here):
        session.settings = _opening_settings(url) | url
    session.run = Run(session.pop("moved", None), notices=session.pop("notices", []))


def _opening_settings(url: dict[str, str]) -> dict[str, str]:
    """An address that names no data set opens on the host's own scene, if there is one."""
    if launcher.hosted is None or "data" in url or "lesson" in url:
        return {}
    return dict(launcher.hosted.settings)


def run() -> Run:
    return st.session_state.run


def write_url() -> None:
    settings = st.session_state.settings
    if st.query_params.to_dict() != settings:
        st.query_params.from_dict(settings)
    st.session_state.url = dict(settings)
    st.session_state.pop("changed", None)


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


def raw(name: str) -> str | None:
    return st.session_state.settings.get(name)


def reject(name: str, why: str) -> None:
    run().notices.append(f"A setting in the link was ignored: {why}")
    run().used.pop(name, None)
    clear(name)


def put(**values: Any) -> None:
    st.session_state.settings.update({name: as_text(value) for name, value in values.items()})
    st.session_state.changed = True


def clear(*names: str) -> None:
    for name in names:
        st.session_state.settings.pop(name, None)
    st.session_state.changed = True


def start_over(**values: Any) -> None:
    """Forget everything but the presentation mode."""
    clear(*(name for name in st.session_state.settings if name not in (PRESENT.name, HIDE.name)))
    put(**values)


def go_to(page: str) -> None:
    """From a callback: open another page when this run begins."""
    st.session_state.next_page = page


def hand_on() -> None:
    """Before a page switch: keep the notices, and the settings, which are newer than the URL."""
    st.session_state.update(notices=run().notices, changed=True)


def shown(name: str, label: str) -> bool:
    """Whether to draw a control. A teacher can hide any that asks."""
    run().controls[name] = label
    return not (get(PRESENT) and name in get(HIDE).split(","))
