"""Changing settings. Every control, button and gesture sends an edit, and `apply` gives the settings that follow."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from dessandbox.data.catalog import CATALOG
from dessandbox.errors import UserError
from dessandbox.experiment.inputs import OWN
from dessandbox.experiment.spec import Spec
from dessandbox.params import as_text
from dessandbox.pool.designs import Design, read_designs, write_designs
from dessandbox.pool.patches import PATCHES
from dessandbox.pool.recipes import MEMBERS
from dessandbox.screens import editor, explore, losses, painting, setups, workbench
from dessandbox.screens.blocks import Edit
from dessandbox.screens.link import MAX_LENGTH, MAX_NAME, MAX_SETTINGS, Link, Settings
from dessandbox.screens.settings import SETTINGS, UPLOAD, parameters_of, reset_by

_CHANGES: dict[str, Callable[[Link, Edit], Mapping[str, Any]]] = {
    "set": lambda link, edit: edit["changes"],
    **editor.EDITS,
    **explore.EDITS,
    **losses.EDITS,
    **painting.EDITS,
    **workbench.EDITS,
}


def apply(link: Link, edit: Edit) -> Settings:
    """The settings after an edit. One that is refused raises a `UserError`.

    "open" starts anew from the edit's `settings`, and keeps only the presentation mode.

    >>> apply(Link("explore", {"row": "5", "k": "3"}), {"do": "set", "changes": {"data": "xor"}})
    {'k': '3', 'data': 'xor'}
    """
    if edit["do"] == "open":
        kept = {name: text for name, text in link.settings.items() if name in ("present", "hide")}
        return _within_limits(kept | edit["settings"])
    changes = _changes(link, edit)
    gone = _resets(link, changes).union(changes)
    after = {name: text for name, text in link.settings.items() if name.removeprefix("shown:") not in gone}
    after = _within_limits(after | {name: value for name, value in changes.items() if value is not None})
    if _map_of(after) != _map_of(link.settings) and MEMBERS.name not in changes:
        with suppress(UserError):  # a bad value is reported where it is read
            after = _with_own_places(after, _map_of(link.settings))
    return after


def replaced_by(link: Link, edit: Edit) -> set[str]:
    """The settings that an edit sets or resets, whether or not the link has them."""
    changes = _changes(link, edit)
    return _resets(link, changes).union(changes)


def _changes(link: Link, edit: Edit) -> dict[str, Any]:
    changes = dict(_CHANGES[edit["do"]](link, edit))
    if changes.get("data") == UPLOAD and "digest" not in changes and link.supplied.upload:
        changes |= setups.upload_settings(link.supplied.upload)
    return _pool_with_data(link, changes) | changes


def _pool_with_data(link: Link, changes: Mapping[str, Any]) -> dict[str, Any]:
    """Picking built-in pictures picks the pool that is made for them, and picking other data gives it up."""
    if "data" not in changes:
        return {}
    data = changes["data"]
    if data in CATALOG and CATALOG[data].picture and not link.supplied.hosted_models(data):
        return {"pool": PATCHES}
    return {"pool": None} if link.settings.get("pool") == PATCHES else {}


def _within_limits(settings: Mapping[str, Any]) -> Settings:
    """A value that is too long stays so, and is refused where it is read."""
    if len(settings) > 3 * MAX_SETTINGS:
        raise UserError("There are too many settings. Open the app anew.")
    return {name[:MAX_NAME]: as_text(value)[: MAX_LENGTH + 1] for name, value in settings.items()}


def _resets(link: Link, changes: Mapping[str, Any]) -> set[str]:
    causes = set(changes)
    if not causes.isdisjoint(parameters_of("pool") - SETTINGS.keys()):
        causes.add("options")
    if _switches_own_models(link, changes):
        causes.add("own")
    return reset_by(causes) | (parameters_of("versus") if "versus" in causes else set())


def _switches_own_models(link: Link, changes: Mapping[str, Any]) -> bool:
    """Whether the changes lead to or from the host's models, or saved predictions."""
    had_hosts_models = link.supplied.hosted is not None and not isinstance(setups.pool(link), Spec)
    if had_hosts_models and changes.keys() & {"data", "pool"}:
        return True
    if changes.get("pool") == OWN or link.supplied.hosted_models(changes.get("data", "")):
        return True
    before, after = setups.predictions(link.settings), setups.predictions({**link.settings, **changes})
    return before != after or ("pool" in changes and bool(before))


def _map_of(settings: Settings) -> str:
    return settings.get("digest") or settings.get("data", SETTINGS["data"].param.default)


def _with_own_places(settings: Settings, left: str) -> Settings:
    """Spots and drawn lines belong to the map that they were put on. They wait there until the visitor returns."""

    def without_places(designs: list[Design]) -> list[Design]:
        return [design for design in designs if not design.is_placed] or read_designs(MEMBERS.default)

    after = dict(settings)
    designs = before = read_designs(after.get(MEMBERS.name, MEMBERS.default))
    if any(design.is_placed for design in designs):
        after[f"members:{left}"] = write_designs(designs)
        designs = without_places(designs)
    if waiting := after.pop(f"members:{_map_of(after)}", None):
        earlier = read_designs(waiting)
        if without_places(earlier) == designs:  # nothing changed meanwhile, so the order is restored too
            designs = earlier
        else:
            designs = designs + [design for design in earlier if design.is_placed]
    return after if designs == before else after | {MEMBERS.name: write_designs(designs)}
