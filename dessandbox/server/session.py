"""One tab's settings, the edits that change them, and the address that mirrors them.

The session keeps every setting, so that one outlasts a visit to another page. The address holds only those that were
set and that its page reads. The rest are remembered for each address, for Back and for a reload.
A reload starts a new session, which finds them once the browser has named the tab's earlier sessions.
"""

import secrets
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from dessandbox.experiment.cache import Cache
from dessandbox.screens import edits
from dessandbox.screens.blocks import Edit, change
from dessandbox.screens.link import Link, Settings, from_address
from dessandbox.screens.pages import PAGES, explained
from dessandbox.screens.setups import hosted_settings
from dessandbox.screens.undo import UndoStack
from dessandbox.server import answers, cookies, launcher
from dessandbox.server.internals import is_history_navigation
from dessandbox.server.visitor import Visitor, is_host

HISTORY = Cache(40 * 10**6)  # all settings, by session and address
MAX_EARLIER = 20


@dataclass
class Session:
    """One tab.

    Attributes
    ----------
    secret : str or None
        Only if the browser has no cookie. The page's script then sends it in the cookie's place.
    id : str
        A random name. `earlier` has those of the tab's earlier sessions, the latest first.
    edits : list of Edit
        Those that wait for the next run. `seen` is the id of the last one from a picture.
    carried : dict
        What the last screen wants the next page to start from.
    refusal : str
        Why the last edit was not made.
    message : str
        What else the last action did, such as removing a file.
    moved : str or None
        The key of the widget that caused this run.
    slow_parts_ready : bool
        Whether the slow parts of the screen have just been worked out.
    is_new : bool
        Whether the visitor has done nothing yet.
    is_refreshing : bool
        Whether she has made no edit since she came back from another tab.
    """

    visitor: Visitor
    secret: str | None
    id: str = field(default_factory=lambda: secrets.token_hex(16))
    earlier: list[str] = field(default_factory=list)
    page: str = ""
    settings: Settings = field(default_factory=dict)
    edits: list[Edit] = field(default_factory=list)
    seen: int = 0
    undo: UndoStack = field(default_factory=UndoStack)
    carried: Settings = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    refusal: str = ""
    message: str = ""
    moved: str | None = None
    slow_parts_ready: bool = False
    is_new: bool = True
    is_refreshing: bool = False

    def link(self) -> Link:
        """It shares the settings, so that a value which it rejects is gone."""
        return self.visitor.link(self.page, self.settings)

    def link_with_answers(self) -> Link:
        """For a lesson's guide. They are read anew each time, since other tabs change them too."""
        return self.visitor.link(self.page, self.settings | answers.of(self.visitor.id))

    def keep_notes(self, notes: Settings) -> None:
        """Store what the guide has noted. A mere look at an old tab must not undo another's "Start again"."""
        if not self.is_refreshing:
            answers.change(self.visitor.id, notes)

    def resume(self, earlier: list[str]) -> None:
        """Take up the settings that this tab had before it was reloaded."""
        self.earlier = earlier[:MAX_EARLIER]
        remembered = self._remembered(self.earlier, self.page, from_address(st.query_params.to_dict()))
        if remembered and self.is_new:
            self.settings = remembered

    def enter(self, page: str) -> None:
        """At the start of every whole run."""
        address = from_address(st.query_params.to_dict())
        if not self.page or is_history_navigation():
            # An address that names no data set opens on the host's own scene, if there is one.
            opening = (
                hosted_settings(launcher.hosted) if launcher.hosted and not address.keys() & {"data", "lesson"} else {}
            )
            self.settings = self._remembered([self.id, *self.earlier], page, address) or opening | address
        elif page != self.page:
            self.settings |= self.carried
            self.is_new = False
        self.page, self.carried = page, {}

    def advance(self) -> str:
        """Make the waiting edits, and give the page that they lead to. One that is refused changes nothing."""
        page = self.page
        while self.edits:
            edit = self.edits[0]  # it stays until it is made, since a newer click can stop this run
            try:
                edit, answered = answers.split(edit)
                answers.change(self.visitor.id, answered)
                if edit["do"] == "undo":
                    self.settings = self.undo.undo(edit["subject"], self.settings)
                else:
                    before, self.settings = self.settings, edits.apply(self.link(), edit)
                    self.undo.record(edit, before, self.settings)
                page = edit["page"] if edit.get("page") in PAGES else page
            except Exception as error:
                self.refusal = explained(error)
            self.seen = max(self.seen, edit.get("id", 0))
            del self.edits[0]
            self.carried, self.slow_parts_ready, self.is_refreshing = {}, False, False
        return page

    def write_address(self, link: Link, failed: bool) -> None:
        """A page that `failed` has not read all that its address names."""
        before = st.query_params.to_dict()
        address = {
            name: text for name, text in self.settings.items() if name in link.read or (failed and name in before)
        }
        # A visitor's first address is left as it came: the browser would count a change as a step for Back to undo.
        if address != before and not self.is_new:
            st.query_params.from_dict(address)
        HISTORY.put(_key(self.id, self.page, before if self.is_new else address), dict(self.settings))
        self.carried = link.carried

    def _remembered(self, sessions: list[str], page: str, address: Settings) -> Settings:
        """The settings of the first of these sessions that has shown the address."""
        found = (HISTORY.find(_key(id, page, address)) for id in sessions)
        return dict(next(filter(None, found), {}))


def _key(session: str, page: str, address: Settings) -> tuple[Any, ...]:
    return session, page, *sorted(address.items())


def current() -> Session:
    if "session" not in st.session_state:
        sent = cookies.valid(st.context.cookies.get(cookies.COOKIE))
        secret = sent or cookies.new_secret()
        st.session_state.session = Session(Visitor(cookies.visitor_id(secret), is_host()), None if sent else secret)
    return st.session_state.session


def send(edit: Edit) -> None:
    """From a callback: have this edit made when the run begins."""
    current().edits.append(edit)
    current().is_new = False


def put(page: str | None = None, /, **changes: Any) -> None:
    """Send the edit that makes these changes."""
    send(change(page, **changes))
