"""Running a function in a process of its own, which ends with this one."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from dessandbox.plugins import Additions, pickled
from dessandbox.work import end_with_parent

# The search path comes first, so that the child imports this very package, and a user's modules too.
_START = f"import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); from {__name__} import _run; _run()"


def pack(function: Callable[..., None], *args: Any) -> bytes:
    """A call, with the user's plug-ins, for `start`."""
    path = [*sys.path, str(Path(__file__).parents[1])]
    return b"".join(map(pickled, [path, os.getpid(), Additions.here(), (function, args)]))


def start(call: bytes, log: IO[bytes]) -> subprocess.Popen[bytes]:
    """The call goes through a pipe, so that nobody's rows or models are written to disk."""
    process = subprocess.Popen([sys.executable, "-P", "-c", _START], stdin=subprocess.PIPE, stdout=log, stderr=log)
    threading.Thread(target=process.communicate, args=[call], daemon=True).start()
    return process


def _run() -> None:
    end_with_parent(pickle.load(sys.stdin.buffer))
    pickle.load(sys.stdin.buffer).install()
    function, args = pickle.load(sys.stdin.buffer)
    function(*args)
