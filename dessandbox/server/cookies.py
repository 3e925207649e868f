"""Telling one browser from another, without a login.

A browser holds a random secret in a cookie. The server stores only its digest, and no address holds either.
"""

import hashlib
import re
import secrets
from dataclasses import dataclass

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

COOKIE = "dessandbox-visitor"
YEAR = 365 * 24 * 3600
_SECRET = re.compile(r"[0-9a-f]{64}")


def new_secret() -> str:
    return secrets.token_hex(32)


def valid(secret: object) -> str | None:
    return secret if isinstance(secret, str) and _SECRET.fullmatch(secret) else None


def visitor_id(secret: str) -> str:
    """What a browser's uploads and runs are filed under."""
    return hashlib.sha256(secret.encode()).hexdigest()


@dataclass
class VisitorCookie:
    """Middleware that has a browser keep its secret for a year, for the app under `base`.

    An app that is `embedded` in another site's page needs a cookie that browsers send there too.
    """

    app: ASGIApp
    base: str
    embedded: bool

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        cookie = self._cookie(Request(scope)) if scope["type"] == "http" else None

        async def send_with_cookie(message: Message) -> None:
            if cookie and message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if re.search("no-cache|no-store", headers.get("Cache-Control", "")):  # or others might get it too
                    headers["Cache-Control"] = "no-store"
                    headers.append("Set-Cookie", cookie)
            await send(message)

        await self.app(scope, receive, send_with_cookie if cookie else send)

    def _cookie(self, request: Request) -> str | None:
        secret, site = valid(request.cookies.get(COOKIE)), request.headers.get("Sec-Fetch-Site")
        is_page = "text/html" in request.headers.get("Accept", "")
        # A request from another site may lack a cookie that the browser has, and must not replace it.
        # Where that cannot be told, the cookie comes with the page's own first requests.
        may_be_foreign = site not in ("none", "same-origin") and (is_page or site is not None)
        if (secret is None and may_be_foreign) or (secret and not is_page):
            return None
        same_site = "None; Secure; Partitioned" if self.embedded else "Lax"
        secure = "; Secure" if request.url.scheme == "https" and not self.embedded else ""
        lasting = f"Max-Age={YEAR}; Path={self.base or '/'}"
        return f"{COOKIE}={secret or new_secret()}; {lasting}; HttpOnly; SameSite={same_site}{secure}"
