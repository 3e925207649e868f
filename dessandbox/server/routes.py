"""The routes that give a browser the script and the frames."""

import hashlib
import secrets
import threading
import time
from functools import cache
from pathlib import Path

import anyio
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from dessandbox import web
from dessandbox.data.catalog import CATALOG
from dessandbox.data.drawing import DRAWN
from dessandbox.data.generators import GENERATORS
from dessandbox.errors import UserError
from dessandbox.experiment.inputs import FromFile
from dessandbox.experiment.setup import Setup
from dessandbox.experiment.spec import Spec
from dessandbox.plugins import has_plugins
from dessandbox.screens import scenes, setups
from dessandbox.screens.glossary import GLOSSARY
from dessandbox.screens.link import Link, from_address
from dessandbox.screens.pages import explained
from dessandbox.screens.stage.frames import frame, is_background
from dessandbox.server import budget, cookies
from dessandbox.server.internals import is_host_allowed
from dessandbox.server.scheduler import Priority
from dessandbox.server.visitor import Visitor
from dessandbox.studies.store import package_versions

FOR_EVER, NEVER = "public, max-age=31536000, immutable", "private, no-store"
# Further requests wait without a thread, where they cannot overtake. So a whole class's long ones must not fill these.
THREADS = {Priority.NOW: 256, Priority.LATER: 256, Priority.PREFETCH: 4}


class _Cancelled(BaseException):
    """The browser no longer wants the frame."""


@cache
def folder() -> str:
    """Where the routes lie, below the app's base. It changes with any code or shipped data that frames depend on."""
    return f"des/{secrets.token_hex(8) if has_plugins() else version_of(Path(__file__).parents[1])}"


def version_of(package: Path) -> str:
    """A digest of every file in the package, and of the versions of those that it uses."""
    digest = hashlib.sha256(repr(package_versions()).encode())
    for path in sorted(package.rglob("*")):
        if path.is_file() and "__pycache__" not in path.relative_to(package).parts:
            digest.update(path.relative_to(package).as_posix().encode() + path.read_bytes())
    return digest.hexdigest()[:16]


def routes(base: str) -> list[Route]:
    """Streamlit leaves its base path and its check of the host's name to each route."""
    return [Route(f"{base}/des/{{version}}/app.js", _script), Route(f"{base}/des/{{version}}/frame", _frame)]


def _refusal(request: Request) -> Response | None:
    if not is_host_allowed(request.headers.get("Host")):
        return _error("This server does not answer under that host name.", 403)
    if request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin"):
        return _error("Only the app's own pages may ask for this.", 403)
    if f"des/{request.path_params['version']}" != folder():
        return _error("The app has been updated. Reload the page.", 404)
    return None


def _error(message: str, status: int) -> Response:
    return JSONResponse({"error": message}, status, {"Cache-Control": NEVER, "X-Content-Type-Options": "nosniff"})


async def _script(request: Request) -> Response:
    start = f"entry.start({web.as_json(GLOSSARY)});\nconst style = {web.as_json(web.style())};\n"
    start += "export default (component) => entry.show(component, style);\n"
    headers = {"Cache-Control": FOR_EVER}
    return _refusal(request) or Response(web.script("hosts/app.js") + start, 200, headers, "text/javascript")


async def _frame(request: Request) -> Response:
    if refusal := _refusal(request):
        return refusal
    # A page whose browser refuses the cookie has been given its secret.
    secret = cookies.valid(request.headers.get("X-Visitor") or request.cookies.get(cookies.COOKIE))
    settings, key = from_address(request.query_params), request.query_params.get("frame", "")
    link, seconds = Visitor(cookies.visitor_id(secret) if secret else "").link("explore", settings), 0.0
    try:
        setup = setups.setup(link)  # this refuses another visitor's file
        _require_valid(link)
        if (content := scenes.FRAMES.find(_name(setup, key))) is None:
            content, seconds = await _in_turn(request, link, setup, key)
    except ClientDisconnect:
        return Response(status_code=204, headers={"Cache-Control": NEVER})
    except Exception as error:
        return _error(explained(error), 400 if isinstance(error, UserError) else 500)
    headers = {
        "Cache-Control": FOR_EVER if _is_public(setup) else NEVER,
        "Content-Encoding": "identity",  # it is deflated already
        "Server-Timing": f"work;dur={1000 * seconds:.0f}",
        "X-Content-Type-Options": "nosniff",
    }
    return Response(content, 200, headers, "application/octet-stream")


def _name(setup: Setup, key: str) -> tuple[Setup, bytes]:
    """A cache weighs only its values, and a key can be far longer than its frame."""
    return setup, hashlib.sha256(key.encode()).digest()


def _require_valid(link: Link) -> None:
    """A page goes on with a default in place of a bad value. A frame would be kept under the wrong address."""
    if link.refused:
        raise UserError(next(iter(link.refused.values())))


def _is_public(setup: Setup) -> bool:
    """Whether anybody could make the scene from the package alone."""
    if not (isinstance(setup.data, Spec) and isinstance(setup.pool, Spec | FromFile)):
        return False
    return (id := setup.data.id) in (*GENERATORS, DRAWN) or (id in CATALOG and CATALOG[id].source != "external")


@cache
def _threads(priority: Priority) -> anyio.CapacityLimiter:
    return anyio.CapacityLimiter(THREADS[priority])


async def _in_turn(request: Request, link: Link, setup: Setup, key: str) -> tuple[bytes, float]:
    """The frame, and the seconds that it took. The work ends when the browser hangs up."""
    wanted = Priority.LATER if is_background(key) else Priority.NOW
    priority, gone = Priority.PREFETCH if "X-Prefetch" in request.headers else wanted, threading.Event()
    results: list[tuple[bytes, float] | Exception] = [ClientDisconnect()]

    def check(what: str, done: int, total: int) -> None:
        if gone.is_set():
            raise _Cancelled

    def make() -> bytes:
        scene = scenes.scene(link)
        _require_valid(link)
        return frame(scene, key)

    def compute() -> None:
        try:
            with budget.task(priority, check):
                began = time.thread_time()
                results[0] = scenes.FRAMES.get(_name(setup, key), make), time.thread_time() - began
        except _Cancelled:
            pass
        except Exception as error:  # a task group would wrap it
            results[0] = error

    async def watch() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        gone.set()
        group.cancel_scope.cancel()

    async with anyio.create_task_group() as group:
        group.start_soon(watch)
        await anyio.to_thread.run_sync(compute, limiter=_threads(priority))
        group.cancel_scope.cancel()
    if isinstance(results[0], Exception):
        raise results[0]
    return results[0]
