"""Starting the app on loopback, for tests and benchmarks."""

import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

ROOT = Path(__file__).parents[1]
STREAMLIT = (sys.executable, "-m", "streamlit", "run")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)


@contextmanager
def serve(*command, path="", **options):
    """Run a command that ends in its option for the port. Yields the address and the process."""
    port = free_port()
    command = command or (*STREAMLIT, ROOT / "app.py", "--server.headless=true", "--server.port")
    address = f"http://127.0.0.1:{port}{path}"

    def answers():
        assert process.poll() is None, "the app did not start"
        with suppress(OSError), urllib.request.urlopen(f"{address}/_stcore/health", timeout=1):
            return True

    with subprocess.Popen([*map(str, command), str(port)], stdout=subprocess.DEVNULL, **options) as process:
        try:
            wait_for(answers)
            yield address, process
        finally:
            process.kill()
