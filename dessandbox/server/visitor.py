"""A visitor, and what the server has for her beyond the link."""

from dataclasses import dataclass
from urllib.parse import urlsplit

import streamlit as st

from dessandbox.experiment.inputs import DataFile
from dessandbox.lessons import data as lesson_data
from dessandbox.screens.link import Link, Settings, Supplied
from dessandbox.server import launcher
from dessandbox.server.launcher import LOOPBACK
from dessandbox.server.results import VisitorResults
from dessandbox.server.upload_store import STORE

_PROXY_HEADERS = ("forwarded", "x-forwarded-", "x-real-ip", "via")
_serves_others = False  # whether any browser has come by a proxy, or under another name


@dataclass(frozen=True)
class Visitor:
    """One who `is_host` also sees the results in the folder that the server was started from."""

    id: str
    is_host: bool = False

    def link(self, page: str, settings: Settings) -> Link:
        name, digest = settings.get("file"), settings.get("digest")
        file = lesson_data.linked(name, digest) or self.file(digest) or next(reversed(self.files()), None)
        return Link(page, settings, Supplied(file, launcher.hosted, VisitorResults(self.id, self.is_host)))

    def file(self, short_digest: str | None) -> DataFile | None:
        """A kept file, which then counts as used."""
        file = STORE.get(self.id, short_digest or "")
        return file if file and file.short_digest == short_digest else None

    def files(self) -> list[DataFile]:
        """The kept files, the most recently used last."""
        return [file for slot, file in STORE.files(self.id).items() if slot == file.short_digest]


def is_host() -> bool:
    """Whether the server is set up for this machine alone, and every browser so far came straight to it.

    Headers can be made up, so the server's own settings must rule out serving others too. A proxy can rewrite them
    all, but not the address that the page itself reports.
    """
    global _serves_others
    option, headers = st.get_option, st.context.headers
    addresses = f"//{headers.get('Host', '')}", headers.get("Origin", ""), st.context.url or ""
    _serves_others |= any(name.lower().startswith(_PROXY_HEADERS) for name in headers)
    _serves_others |= any(urlsplit(address).hostname not in LOOPBACK for address in addresses)
    _serves_others |= urlsplit(addresses[0]).netloc != urlsplit(addresses[2]).netloc
    names = set(option("server.allowedHosts")) - {"*.streamlit.app"}
    return (
        bool(names)
        and {*names, option("server.address"), option("browser.serverAddress")} <= set(LOOPBACK)
        and option("server.enableCORS")
        and not (option("server.corsAllowedOrigins") or option("server.baseUrlPath") or _serves_others)
    )
