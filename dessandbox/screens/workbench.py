"""The edits that switch members, and that build a pool by hand."""

from typing import Any

import numpy as np

from dessandbox.errors import UserError
from dessandbox.experiment.cached_scene import CachedScene
from dessandbox.pool.custom import DrawnLine
from dessandbox.pool.designs import BORROWED, DRAWN, Design, with_more, write_designs
from dessandbox.pool.recipes import CUSTOM, MEMBERS
from dessandbox.pool.switches import write_off
from dessandbox.screens import scenes, setups
from dessandbox.screens.blocks import Edit
from dessandbox.screens.link import Link
from dessandbox.screens.settings import SETTINGS
from dessandbox.screens.stage.hand import COUNT

DIGITS = 3  # of a coordinate, counted from the size of the map


def _by_hand(link: Link, edit: Edit) -> dict[str, Any]:
    """The same members, as a pool by hand."""
    scene = scenes.scene(link)
    setup = scene.setup
    borrowed = Design.of(BORROWED, **{BORROWED: setup.pool_name, "of": setup.size})
    members = MEMBERS.check(write_designs(with_more([], borrowed, len(scene.trial.built))))
    kept = {name: link.settings.get(name) for name in ("off", "member", "cross_fit")}
    return kept | {"pool": CUSTOM, "members": members, "drop_weak": setup.drop_weak or None}


def _without_places(link: Link, edit: Edit) -> dict[str, Any]:
    return {"members": write_designs([design for design in setups.designs(link) if not design.is_placed]) or None}


def _rework(link: Link, edit: Edit) -> dict[str, Any]:
    """An edit names its member, since one that is sent right after a removal has not seen the new positions."""
    scene, designs, what = scenes.scene(link), setups.designs(link), edit["do"]
    members: list[Any] = list(designs or range(len(scene.trial.built)))
    by_name = {name: members[at] for name, at in zip(scene.whole.pool.names, scene.whole.trial.places, strict=True)}
    if edit.get("name", "") not in by_name and what not in ("add", "draw", "all-on"):
        return {}  # the pool has changed under it
    named: Any = by_name.get(edit.get("name", ""))
    off, weak = {members[at] for at in scene.setup.off}, set(members) - set(by_name.values())
    position = link.get("member", high=len(scene.pool) - 1)
    shown = by_name[scene.pool.names[position]] if "member" in link.settings else None
    if what == "choose":
        shown = named
    elif what in ("switch", "all-on"):
        off = set() if what == "all-on" else off - {named} if edit["on"] else off | {named}
    elif not designs:
        return {}
    elif what == "remove":
        members.remove(named)
    elif what == "change":
        shown = named.but(**named.parsed(edit["words"]))
        if shown != named and shown in members:
            shown = with_more(members, shown)[-1]
        members[members.index(named)] = shown
        off |= {shown} if named in off else set()
    else:
        new = _line(scene, edit) if what == "draw" else _trained(scene, edit)
        members = with_more(members, new, COUNT.parse(edit.get("count", "1")))
        shown = members[-1]
    if not (on := [member for member in members if member not in off | weak]):
        raise UserError("One member must stay on.")
    changes = {"members": MEMBERS.check(write_designs(members))} if designs and members != designs else {}
    # Whether a new member is weak, and so has no position, is not known yet.
    known = shown in on and not (scene.setup.drop_weak and changes)
    off_text = SETTINGS["off"].param.check(write_off(at for at, member in enumerate(members) if member in off))
    unpainted = {"paint": None} if not known and link.settings.get("paint") == "member" else {}
    return changes | unpainted | {"off": off_text or None, "member": on.index(shown) if known else None}


def _trained(scene: CachedScene, edit: Edit) -> Design:
    plain = Design.of(edit["kind"])
    spot = dict(zip("xy", _in_own_units(scene, edit["at"]), strict=True)) if "at" in edit else {}
    return plain.but(**plain.parsed(edit["words"]), **spot)


def _line(scene: CachedScene, edit: Edit) -> Design:
    """Its sides start as the two classes that suit the training rows best, and then stay."""
    ends = dict(zip("xyuv", [*_in_own_units(scene, edit["from"]), *_in_own_units(scene, edit["to"])], strict=True))
    parts = scene.parts
    X, y = (parts.X_val, parts.y_val) if scene.setup.cross_fit else (parts.X_train, parts.y_train)
    classes, codes = np.unique(np.asarray(y), return_inverse=True)
    line = DrawnLine(np.array(edit["from"]), np.array(edit["to"])).fit(X.to_numpy(), codes)
    return Design.of(DRAWN, **ends, left=str(classes[line.left_]), right=str(classes[line.right_]))


def _in_own_units(scene: CachedScene, point: list[float]) -> list[float]:
    low, span = scene.parts.encoder.low, scene.parts.encoder.span
    if not scene.plane.flat or not np.isfinite(span).all():
        raise UserError("This map is not two numeric columns that vary, so nothing can be put on it.")
    digits = DIGITS - np.ceil(np.log10(span) - 0.05).astype(int)
    values = low + np.array(point) * span
    # Adding zero turns -0.0 into 0.0.
    return [round(float(value), int(places)) + 0.0 for value, places in zip(values, digits, strict=True)]


EDITS = {"by-hand": _by_hand, "remove-places": _without_places} | dict.fromkeys(
    ("choose", "switch", "all-on", "add", "draw", "remove", "change"), _rework
)
