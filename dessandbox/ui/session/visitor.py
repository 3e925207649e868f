"""Telling one browser from another, without a login.

A browser holds a random secret in a cookie. The server stores only its digest, and no address holds either.
"""

import hashlib
import re
import secrets
from urllib.parse import urlsplit

import streamlit as st

from dessandbox.launcher import LOOPBACK

COOKIE = "dessandbox-visitor"
_SECRET = re.compile(r"[0-9a-f]{64}")
_PROXY_HEADERS = ("forwarded", "x-forwarded-", "x-real-ip", "via")

# The server sees cookies only as they were when the page connected. If another tab or another app on this host has set
# one since, or a proxy held it back, the browser's secret wins. Without a path, the cookie stays within the app's own.
_SCRIPT = """
export default function ({ data, setTriggerValue }) {
  const secret = document.cookie.match(`(?:^|; )${data.cookie}=([0-9a-f]{64})(?:;|$)`)?.[1] ?? data.secret;
  const secure = location.protocol === "https:" ? "; Secure" : "";
  document.cookie = `${data.cookie}=${secret}; Max-Age=${365 * 24 * 3600}; SameSite=Strict${secure}`;
  if (secret !== data.secret) setTriggerValue("secret", secret);
}
"""


def id() -> str:
    """What this browser's uploads and runs are filed under."""
    return hashlib.sha256(_secret().encode()).hexdigest()


def remember() -> None:
    """Have the browser keep its secret for a year. Every page calls this once."""

    def adopt() -> None:
        if _is_secret(secret := st.session_state["visitor"].get("secret")):
            st.session_state.secret = secret

    component = st.components.v2.component("visitor", js=_SCRIPT)
    component(data={"cookie": COOKIE, "secret": _secret()}, key="visitor", on_secret_change=adopt)


def is_host() -> bool:
    """Whether the server is set up for this machine alone, and this browser came straight to it.

    Headers can be made up, so the server's own settings must rule out serving others too.
    """
    option, headers = st.get_option, st.context.headers
    names = set(option("server.allowedHosts")) - {"*.streamlit.app"}
    for_this_machine = (
        bool(names)
        and {*names, option("server.address"), option("browser.serverAddress")} <= set(LOOPBACK)
        and option("server.enableCORS")
        and not option("server.corsAllowedOrigins")
        and not option("server.baseUrlPath")
    )
    addresses = f"//{headers.get('Host', '')}", headers.get("Origin", "")
    direct = not any(name.lower().startswith(_PROXY_HEADERS) for name in headers)
    return for_this_machine and direct and all(urlsplit(address).hostname in LOOPBACK for address in addresses)


def _secret() -> str:
    if "secret" not in st.session_state:
        sent = st.context.cookies.get(COOKIE)
        st.session_state.secret = sent if _is_secret(sent) else secrets.token_hex(32)
    return st.session_state.secret


def _is_secret(value: object) -> bool:
    return isinstance(value, str) and bool(_SECRET.fullmatch(value))
