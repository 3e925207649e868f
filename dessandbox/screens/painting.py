"""The edits that draw a data set."""

from typing import Any

from dessandbox.data.drawing import CLASSES, DRAWN, Drawing
from dessandbox.data.generators import GENERATORS
from dessandbox.experiment.setup import Setup
from dessandbox.experiment.spec import DataSpec
from dessandbox.screens import setups
from dessandbox.screens.blocks import Edit
from dessandbox.screens.link import Link

START_ROWS = 200


def drawing(link: Link) -> Drawing:
    return Drawing.parse(link.get("points"))


def _copy(link: Link, edit: Edit) -> dict[str, Any]:
    """A generator's points as a drawing. If they stay where they are, so do the members that were put on them."""
    shown = setups.setup(link)
    parts = Setup(shown.data, seed=shown.seed, val_share=shown.val_share).split()
    members = {name: link.settings.get(name) for name in ("members", "off")} if Drawing.fits(parts) else {}
    return members | {"data": DRAWN, "points": Drawing.copying(parts)}


def _start(link: Link, edit: Edit) -> dict[str, Any]:
    if edit["name"] not in GENERATORS:
        return {"points": ""}
    return {"points": Drawing.copying(Setup(DataSpec.of(edit["name"], rows=START_ROWS), seed=link.get("seed")).split())}


def _paint(link: Link, edit: Edit) -> dict[str, Any]:
    return {"points": drawing(link).adding(edit["points"], CLASSES[edit["code"]], edit["part"] or None)}


def _erase(link: Link, edit: Edit) -> dict[str, Any]:
    return {"points": drawing(link).erasing(edit["points"])}


EDITS = {"copy-points": _copy, "start": _start, "paint": _paint, "erase": _erase}
