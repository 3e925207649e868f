"""The pieces of data that a stage is drawn from. Each has a key that says all that it depends on within its scene.

A *place* is some instances: a block of test rows ("rows-0"), the cells of a flat map ("cells"), or one
instance ("at-92", "at-92@0:0.25,1:0.5").
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from dessandbox.arrays import Floats, Ints, Labels, chunks, first_best
from dessandbox.data.dataset import PARTS
from dessandbox.data.splitting import Split
from dessandbox.experiment.columns import as_shown
from dessandbox.experiment.plane import Plane
from dessandbox.experiment.scene import WHOLE_POOL, Instance, Scene
from dessandbox.experiment.spec import Spec
from dessandbox.figures.theme import colour, symbol
from dessandbox.methods.selection import class_shares
from dessandbox.methods.ties import is_shared
from dessandbox.pool.outputs import Outputs
from dessandbox.stage.answers import answers
from dessandbox.stage.packing import Content, pack
from dessandbox.work import serial_map

Place = int | Instance | None  # a block of test rows, one instance, or the cells

CELLS_PER_BLOCK, MAX_BLOCK = 100_000, 500
RIVALS = ("ola", "knora-e", "des-p")
MAX_TEXT = 30
FEW_ROWS = 100


@dataclass(frozen=True)
class Piece:
    """A `key`, and how to `make` the content from a scene. A `free` piece is not paid from the scene's allowance."""

    key: str
    make: Callable[[Scene], Content] = field(compare=False)
    free: bool = field(default=False, compare=False)

    def packed(self, scene: Scene) -> str:
        """The piece as the browser gets it. All visitors of a scene share it."""
        return scene.pieces.get(self.key, lambda: pack(self.make(scene)))

    def is_ready(self, scene: Scene) -> bool:
        return self.key in scene.pieces


def block_size(scene: Scene) -> int:
    return min(MAX_BLOCK, max(1, CELLS_PER_BLOCK // len(scene.pool)))


def blocks(scene: Scene) -> range:
    return range(len(chunks(len(scene.trial.test), block_size(scene))))


def place_name(place: Place) -> str:
    if isinstance(place, Instance):
        return f"at-{place.row}@{place.edit_text}" if place.edits else f"at-{place.row}"
    return "cells" if place is None else f"rows-{place}"


def _outputs(scene: Scene, place: Place) -> Outputs:
    if isinstance(place, Instance):
        return scene.outputs(place)
    size = block_size(scene)
    return scene.grid() if place is None else scene.trial.test[place * size : (place + 1) * size]


def _votes(scene: Scene, outputs: Outputs) -> Ints:
    return np.searchsorted(scene.classes, outputs.classes).astype(np.min_scalar_type(len(scene.classes)))[outputs.votes]


def has_few_rows(parts: Split) -> bool:
    """Whether a map shows the rows of all three parts."""
    return len(parts.y_train) + len(parts.y_val) + len(parts.y_test) <= FEW_ROWS


def class_styles(classes: Labels) -> list[Content]:
    return [{"name": str(name), "colour": colour(code), "shape": symbol(code)} for code, name in enumerate(classes)]


def plane_frame(plane: Plane) -> Content:
    axes = [{"title": axis.title, "ticks": axis.ticks} for axis in plane.axes]
    return {"low": plane.low.tolist(), "high": plane.high.tolist(), "axes": axes, "side": plane.side}


def coordinates(points: Floats) -> object:
    return points.astype(np.float32)


def cast() -> Piece:
    """The classes, the members and the rows' labels."""

    def make(scene: Scene) -> Content:
        return {
            "classes": class_styles(scene.classes),
            "members": list(scene.pool.names),
            "resting": [(int(slot), scene.whole.pool.names[slot]) for slot in np.flatnonzero(~scene.on)],
            "few": has_few_rows(scene.parts),
            "codes": {part: scene.codes(part) for part in PARTS},
            "validationVotes": _votes(scene, scene.trial.val),
            "block": block_size(scene),
        }

    return Piece("cast", make)


def plane(columns: tuple[Hashable, ...]) -> Piece:
    """The map's frame, and where the rows lie."""

    def make(scene: Scene) -> Content:
        on = scene.plane_on(columns)
        points = {part: coordinates(scene.points(columns, part)) for part in PARTS}
        return plane_frame(on) | {"points": points, "flat": on.flat, "caveat": on.caveat}

    return Piece(f"plane|{columns!r}", make)


def boundaries() -> Piece:
    """Each member's boundary on a flat map."""

    def make(scene: Scene) -> Content:
        def line(member: int) -> object:
            return coordinates(scene.plane.boundary(scene.member_regions(member)))

        return {"lines": serial_map(line, range(len(scene.pool)), "Tracing boundaries")}

    return Piece("boundaries", make)


def votes(place: Place) -> Piece:
    """What each member says, and what the whole pool does."""

    def make(scene: Scene) -> Content:
        each = _votes(scene, _outputs(scene, place))
        shares = class_shares(each, np.ones(each.shape), len(scene.classes))
        return {"votes": each, "label": first_best(shares), "amounts": (shares * each.shape[1]).round().astype(int)}

    return Piece(f"votes|{place_name(place)}", make)


def explained(spec: Spec, place: Place) -> Piece:
    """The method's selection and its evidence."""

    def make(scene: Scene) -> Content:
        return answers(scene.method(spec), _outputs(scene, place), scene.classes, paths=place is not None)

    return Piece(f"answers|{spec.full()}|{place_name(place)}", make)


def paint(spec: Spec) -> Piece:
    """The part of `explained(spec, None)` that the background needs, which is much quicker to work out."""

    def make(scene: Scene) -> Content:
        selection = scene.method(spec).select(scene.grid())
        label = np.searchsorted(scene.classes, selection.labels)
        return {"label": label, "selected": selection.weights > 0, "inTie": is_shared(selection.credit)}

    return Piece(f"paint|{spec.full()}", make)


def score(spec: Spec, *, shown: bool = False) -> Piece:
    """The method on the test rows. Only the one that is `shown` has its whole selection kept."""

    def make(scene: Scene) -> Content:
        if shown:
            labels = scene.outcome(spec).labels
        else:
            parts = serial_map(partial(_outputs, scene), blocks(scene), "Selecting")
            labels = np.concatenate(serial_map(scene.method(spec).predict, parts, "Selecting"))
        right, pool = labels == scene.trial.y_test, scene.brief_outcome(WHOLE_POOL, False)
        rivals = [scene.brief_outcome(Spec(id), False) for id in RIVALS]
        return {
            "accuracy": float(right.mean()),
            "text": f"{right.mean():.1%}",
            "wrong": ~right,
            "found": {
                "fixed": right & ~pool.right,
                "broken": ~right & pool.right,
                "disputed": np.any([rival.labels != labels for rival in rivals], axis=0),
                "missed": ~np.any([right, pool.right, *(rival.right for rival in rivals)], axis=0),
            },
        }

    return Piece(f"score|{spec.full()}", make)


def cell_text(value: object) -> str:
    return as_shown(value)[:MAX_TEXT]


def table(columns: tuple[Hashable, ...]) -> Piece:
    """The test and validation rows as they are written, column by column."""

    def make(scene: Scene) -> Content:
        def texts(column: Hashable) -> Content:
            split = scene.parts
            rows = (
                (split.unused_test, split.unused_val)
                if column in split.unused_test
                else (split.raw_test, split.raw_val)
            )
            parts = {"test": rows[0][column], "validation": rows[1][column]}
            return {"name": cell_text(column)} | {part: list(map(cell_text, cells)) for part, cells in parts.items()}

        return {
            "columns": serial_map(texts, columns, "Writing the rows"),
            "target": cell_text(scene.data.y.name or "class"),
            "width": scene.data.X.shape[1],
        }

    return Piece(f"table|{columns!r}", make)
