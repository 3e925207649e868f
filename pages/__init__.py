"""The app's pages. Each imports this package before anything else, and so does app.py.

Every visitor's script runs in a thread of its own. When two threads enter one package by different modules, Python's
per-module locks can deadlock or hand out a half-imported module, and it stays broken. So imports take turns.
"""

import threading
from importlib import _bootstrap
from typing import Any

_turn = threading.RLock()
_import = _bootstrap._find_and_load  # type: ignore[attr-defined]  # every import of a new module goes through it


def _import_in_turn(*args: Any) -> Any:
    with _turn:
        return _import(*args)


_bootstrap._find_and_load = _import_in_turn  # type: ignore[attr-defined]
