"""Choosing the instance."""

from collections.abc import Mapping
from functools import partial

from dessandbox.experiment.scene import Scene
from dessandbox.ui.controls import widgets
from dessandbox.ui.session import current, state


def row(scene: Scene, default: int | None = None) -> None:
    widgets.whole_number(current.row_param(scene, default), partial(state.clear, "edit"), width=130)


def pin(changes: Mapping[str, str]) -> None:
    """From a callback: take the `row` and the `edit` that a click on a map chose."""
    state.put(**{name: changes[name] for name in ("row", "edit") if name in changes})
    if changes.get("edit") == "":
        state.clear("edit")
