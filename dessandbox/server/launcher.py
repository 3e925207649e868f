"""Starting the app."""

import socket
import subprocess
import sys
import tempfile
import time
import webbrowser
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from dessandbox import children
from dessandbox.errors import UserError
from dessandbox.experiment.cached_scene import CachedScene
from dessandbox.params import Param

LOOPBACK = ("127.0.0.1", "localhost", "::1")
PORT = Param("port", "Port", None, low=1, high=65535, auto=True)
USUAL_PORTS = range(8501, 8601)


hosted: CachedScene | None = None  # the host's own, in a server that `Server.start` began


def app_path() -> Path:
    """A checkout has the app beside the package, and a wheel has it inside."""
    here = Path(__file__).parents[1]
    return here / "_app" / "app.py" if (here / "_app").is_dir() else here.parent / "app.py"


def serve(port: int | None, address: str, *more_flags: str) -> None:
    from streamlit.web import cli

    # Flags outrank a user's own Streamlit config, which may have been written for another app.
    flags = [f"--server.address={address}", "--browser.gatherUsageStats=false", "--client.showErrorDetails=none"]
    if port is not None:
        flags.append(f"--server.port={port}")
    if address not in LOOPBACK:
        print(f"Serving on {address}. There is no login: anyone who reaches it can use the app.", file=sys.stderr)
        flags.append("--server.allowedHosts=*")
    cli.main(["run", str(app_path()), *flags, *more_flags], prog_name="dessandbox")


@dataclass(frozen=True)
class Server:
    """The app at `url`, in a process that ends with `stop()` or with this one."""

    url: str
    process: subprocess.Popen[bytes]

    @classmethod
    def start(cls, scene: CachedScene, port: int | None, wait: bool | None) -> "Server":
        """See `Scene.serve`."""
        ports = USUAL_PORTS if PORT.check(port) is None else [PORT.check(port)]
        if (port := next((port for port in ports if not _answers(port)), None)) is None:
            raise UserError(f"Port {ports[-1]} is in use. Stop what runs there, or give another port.")
        call = children.pack(_serve_scene, scene, port)
        with tempfile.NamedTemporaryFile(prefix="dessandbox-", suffix=".log", delete=False) as log:
            server = cls(f"http://localhost:{port}", children.start(call, log))
        while not _answers(port):
            if server.process.poll() is not None:
                raise RuntimeError(f"The app did not start:\n{Path(log.name).read_text(errors='replace')}")
            time.sleep(0.1)
        print(f"DES Sandbox is at {server.url} (its log is {log.name})", flush=True)
        interactive = hasattr(sys, "ps1") or "ipykernel" in sys.modules
        if wait or (wait is None and not interactive):
            if sys.stdout.isatty():
                webbrowser.open(server.url)
            with suppress(KeyboardInterrupt):
                server.process.wait()
            server.stop()
        return server

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()

    def __repr__(self) -> str:
        return f"<Server at {self.url}>"


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK[0], port)) == 0


def _serve_scene(scene: CachedScene, port: int) -> None:
    global hosted
    hosted = scene
    serve(port, LOOPBACK[0], "--server.headless=true")
