"""Maps that Python lays out whole, as layers that `web/map/layers.js` draws, and the matrix of who is selected."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from dessandbox.arrays import Bools, Floats, Ints, Labels
from dessandbox.data.dataset import PARTS
from dessandbox.data.splitting import Split
from dessandbox.experiment.plane import Plane
from dessandbox.methods.selection import Selection
from dessandbox.methods.ties import is_shared
from dessandbox.screens.stage.frames import class_styles, coordinates, extent
from dessandbox.screens.stage.packing import Content

ORDERING_MEMBERS = 300  # enough to order the instances by, and quick to decompose


def still_map(plane: Plane, classes: Labels, *layers: Content, about: str, pick: Floats | None = None) -> Content:
    """A map of `layers`, the first lowest. With `pick`, the test rows' points, a click chooses an instance."""
    picked = None if pick is None else coordinates(pick)
    return {"plane": extent(plane), "classes": class_styles(classes), "layers": layers, "about": about, "pick": picked}


def rows(points: Floats, codes: Ints, noun: str) -> Content:
    """Rows in their classes' colours and shapes."""
    return {"kind": "rows", "points": coordinates(points), "codes": codes, "noun": noun}


def every_row(plane: Plane, parts: Split, classes: Labels) -> Content:
    """The rows of all three parts, each part marked in its own way."""
    raws, labels = zip(*(parts.part(part) for part in PARTS), strict=True)
    return {
        "kind": "parted",
        "points": coordinates(np.vstack([plane.project(raw) for raw in raws])),
        "codes": np.searchsorted(classes, np.asarray(pd.concat(labels))),
        "parts": np.repeat(np.arange(len(PARTS)), [len(y) for y in labels]),
    }


def rings(points: Floats, name: str) -> Content:
    return {"kind": "rings", "points": coordinates(points), "name": name}


def right_and_wrong(points: Floats, right: Bools) -> Content:
    return {"kind": "verdicts", "points": coordinates(points), "right": right}


def shaded_rows(points: Floats, shares: Floats, name: str, colour: str) -> Content:
    """Rows that are the darker, the nearer their share is to 1."""
    return {"kind": "shaded", "points": coordinates(points), "shares": shares.round(2), "name": name, "colour": colour}


def line(points: Floats, name: str) -> Content:
    return {"kind": "line", "points": coordinates(points), "name": name}


def star(point: Floats) -> Content:
    return {"kind": "star", "points": coordinates(point)}


def surface(shares: Floats, name: str, colour: str) -> Content:
    """A value from 0 to 1 for each cell of a flat plane."""
    return {"kind": "surface", "shares": shares.round(2), "name": name, "colour": colour}


def instance_order(selection: Selection) -> Ints:
    """Instances by prediction, and within that along the main way in which their selections differ."""
    chosen = selection.weights[:, :ORDERING_MEMBERS] > 0
    centred = chosen - chosen.mean(axis=0)
    direction = np.linalg.eigh(centred.T @ centred)[1][:, -1]
    return np.lexsort(((centred @ direction).round(9), selection.proba.argmax(axis=1)))


def matrix(selection: Selection, names: Sequence[str], families: Sequence[str]) -> Content:
    """Instances by members. Members are grouped by family, the most used first."""
    order, credit = instance_order(selection), selection.credit
    used = (selection.weights > 0).mean(axis=0)
    family, kinds = pd.factorize(np.asarray(families))
    members = np.lexsort((-used, family))
    return {
        "rows": order,
        "members": [names[member] for member in members],
        "used": used[members].round(2),
        "selected": (selection.weights > 0)[order][:, members],
        "inTie": is_shared(credit)[order][:, members],
        "families": list(zip(kinds.tolist(), np.bincount(family).tolist(), strict=True)),
    }
