"""Students' answers to lessons, by visitor. A tab holds no copy, so it cannot write older ones back."""

import threading
from collections.abc import Mapping
from typing import Any

from dessandbox.errors import UserError
from dessandbox.experiment.cache import Cache, footprint
from dessandbox.lessons.hand_in import MAX_BYTES
from dessandbox.params import as_text
from dessandbox.screens.blocks import Edit

_ANSWERS = Cache(40 * 10**6)
_lock = threading.Lock()


def of(visitor: str) -> dict[str, str]:
    """Her answers to all lessons."""
    return dict(_ANSWERS.find(visitor) or {})


def change(visitor: str, changes: Mapping[str, Any]) -> None:
    """Store these answers, and leave all others alone. None removes one."""
    if not changes:
        return
    with _lock:
        merged = of(visitor) | dict(changes)
        kept = {name: as_text(value) for name, value in merged.items() if value is not None}
        if footprint([*kept, *kept.values()]) > MAX_BYTES:
            raise UserError("These answers are too long to be kept.")
        _ANSWERS.put(visitor, kept)


def split(edit: Edit) -> tuple[Edit, dict[str, Any]]:
    """The edit without its changes to answers, and those changes."""
    part = "settings" if edit["do"] == "open" else "changes"
    named = edit.get(part, {})
    answers = {name: value for name, value in named.items() if name.startswith("answer:")}
    others = {name: value for name, value in named.items() if name not in answers}
    return ({**edit, part: others} if answers else edit), answers
