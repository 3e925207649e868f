"""The frames that a stage is drawn from. A key, such as `paint|ola:k=3`, says all that one depends on within its scene.

A *place* is some instances: a block of test rows ("rows-0"), the cells of a flat map ("cells"), or one
instance ("at-92", "at-92@0:0.25,1:0.5").
"""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

import numpy as np

from dessandbox.arrays import Floats, Ints, Labels, chunks
from dessandbox.data.dataset import PARTS
from dessandbox.data.splitting import Split
from dessandbox.errors import UserError
from dessandbox.experiment import geometry
from dessandbox.experiment.baselines import BASELINES
from dessandbox.experiment.cached_scene import NO_NEW_POINTS, WHOLE_POOL, CachedScene
from dessandbox.experiment.columns import as_shown
from dessandbox.experiment.growth import learning_part, row_usage
from dessandbox.experiment.instance import Instance
from dessandbox.experiment.plane import Plane
from dessandbox.experiment.spec import Spec, id_of, method_spec, selecting_spec
from dessandbox.figures.theme import colour, symbol
from dessandbox.methods.measures import MEASURE, MEASURES
from dessandbox.methods.multilabel.pcc import BEAM_WIDTH, EPSILON, PccDes
from dessandbox.methods.registry import METHODS
from dessandbox.methods.selection import class_totals
from dessandbox.methods.ties import is_shared
from dessandbox.params import Param
from dessandbox.pool.abstentions import codes_of, recoded, winners
from dessandbox.pool.outputs import Outputs
from dessandbox.screens import setups
from dessandbox.screens.link import MAX_LENGTH, parse
from dessandbox.screens.stage.answers import answers, unsigned
from dessandbox.screens.stage.chain import chain_picture
from dessandbox.screens.stage.colouring import colouring
from dessandbox.screens.stage.display import DISPLAY, display_frame, shown_columns
from dessandbox.screens.stage.packing import Content, pack
from dessandbox.screens.stage.sliders import methods_along, while_cheap
from dessandbox.work import serial_map

CELLS_PER_BLOCK, MAX_BLOCK = 100_000, 500
RIVALS = ("ola", "knora-e", "des-p")
CELLS = "cells"
MAX_TEXT, MAX_COLUMNS = 30, 100
FEW_ROWS = 100
UNNAMED_TARGET = "class"


def block_size(scene: CachedScene) -> int:
    return min(MAX_BLOCK, max(1, CELLS_PER_BLOCK // len(scene.pool)))


def blocks(scene: CachedScene) -> list[str]:
    return [f"rows-{number}" for number in range(len(chunks(len(scene.trial.test), block_size(scene))))]


def place_of(instance: Instance) -> str:
    return f"at-{instance.row}@{instance.edit_text}" if instance.edits else f"at-{instance.row}"


def _outputs(scene: CachedScene, place: str) -> Outputs:
    kind, _, rest = place.partition("-")
    if place == CELLS:
        return _grid(scene)
    if kind == "rows":
        start = block_size(scene) * Param("block", "Block", 0, high=len(blocks(scene)) - 1).parse(rest)
        return scene.trial.test[start : start + block_size(scene)]
    return scene.outputs(_instance(scene, place))


def _instance(scene: CachedScene, place: str) -> Instance:
    kind, _, rest = place.partition("-")
    if kind != "at":
        raise UserError(f"There is no place {place[:40]!r}.")
    row, _, edits = rest.partition("@")
    rows = Param("row", "Test row", 0, high=len(scene.trial.test) - 1)
    return Instance(rows.parse(row), setups.read_edits(scene, edits))


def _grid(scene: CachedScene) -> Outputs:
    if not scene.plane.flat:
        raise UserError("Only a map of two numeric columns has cells.")
    return geometry.grid(scene)


def _method(text: str) -> Spec:
    """A key states every parameter. Those at their defaults must not count as the user's wish, as hard voting would."""
    return selecting_spec(text).without_defaults()


def _votes(scene: CachedScene, outputs: Outputs) -> Ints:
    return recoded(outputs.votes, np.searchsorted(scene.classes, outputs.classes))


def has_few_rows(parts: Split) -> bool:
    """Whether a map shows the rows of all three parts."""
    return len(parts.y_train) + len(parts.y_val) + len(parts.y_test) <= FEW_ROWS


def class_styles(classes: Labels) -> list[Content]:
    return [{"name": str(name), "colour": colour(code), "shape": symbol(code)} for code, name in enumerate(classes)]


def target_name(scene: CachedScene) -> str:
    return cell_text(scene.data.y.name or UNNAMED_TARGET)


def class_prefix(scene: CachedScene) -> str:
    """What stands before a class in a sentence, as in "says Survived = 1" and "says class 3"."""
    target = target_name(scene)
    if isinstance(scene.data.y.name, str) and target.lower() != UNNAMED_TARGET:
        return f"{target} = "
    has_numbers = not all(any(letter.isalpha() for letter in str(name)) for name in scene.classes)
    return f"{UNNAMED_TARGET} " if has_numbers else ""


def extent(plane: Plane) -> Content:
    axes = [{"title": axis.title, "ticks": axis.ticks} for axis in plane.axes]
    corners = {"low": plane.low.tolist(), "high": plane.high.tolist()}
    return corners | {"axes": axes, "side": plane.side, "centres": plane.centres.tolist(), "flat": plane.flat}


def coordinates(points: Floats) -> object:
    return points.astype(np.float32)


def cell_text(value: object) -> str:
    return as_shown(value)[:MAX_TEXT]


def _info(scene: CachedScene) -> Content:
    """The classes, the members and the rows' labels."""
    coloured = colouring(scene)
    return {
        "classes": class_styles(scene.classes),
        "classPrefix": class_prefix(scene),
        "members": list(scene.pool.names),
        "inactive": [(int(slot), scene.whole.pool.names[slot]) for slot in np.flatnonzero(~scene.on)],
        "square": geometry.square_members(scene),
        "few": has_few_rows(scene.parts),
        "codes": {part: scene.codes(part) for part in PARTS},
        "colouring": coloured.content() if coloured else None,
        "validationVotes": unsigned(_votes(scene, scene.trial.val), scene.classes),
        "block": block_size(scene),
    }


def _plane(scene: CachedScene, axes: str) -> Content:
    """The map's extent, and where the rows lie."""
    columns = setups.read_axes(scene, axes)
    plane = geometry.plane_on(scene, columns)
    points = {part: coordinates(geometry.points(scene, columns, part)) for part in PARTS}
    return extent(plane) | {
        "points": points,
        "caveat": f"{plane.caveat} {NO_NEW_POINTS}" if scene.pool.saved_columns else plane.caveat,
    }


def _point(scene: CachedScene, axes: str, place: str) -> Content:
    """Where one instance lies on the map."""
    return {"point": geometry.point(scene, setups.read_axes(scene, axes), _instance(scene, place)).tolist()}


def _boundaries(scene: CachedScene) -> Content:
    """Each member's boundary on a flat map, and how many the map has room for."""
    _grid(scene)
    lines = serial_map(partial(geometry.boundary, scene), range(len(scene.pool)), "Tracing boundaries")
    return {"lines": list(map(coordinates, lines)), "most": geometry.most_boundaries(scene)}


def _samples(scene: CachedScene) -> Content:
    """The rows that each member learned from, as far as that is known, and the part that they are rows of."""
    usages = (row_usage(scene, member) for member in range(len(scene.pool)))
    rows = [np.flatnonzero(() if usage is None else usage) for usage in usages]
    return {"part": learning_part(scene), "rows": rows}


def _pool_votes(scene: CachedScene, place: str) -> Content:
    """What each member says, and what the whole pool does."""
    each = _votes(scene, _outputs(scene, place))
    totals = class_totals(each, np.ones(each.shape), len(scene.classes))
    label = unsigned(winners(totals), scene.classes)
    return {"votes": unsigned(each, scene.classes), "label": label, "amounts": totals.astype(int)}


def _answers(scene: CachedScene, method: str, place: str, paths: bool = False) -> Content:
    """The method's selection and its evidence."""
    rows = _outputs(scene, place)
    return answers(scene.method_for(_method(method), len(rows)), rows, scene.classes, paths=paths)


def _search(scene: CachedScene, method: str, place: str) -> Content:
    """The answers with every swap of a search. That would be too much for all the cells."""
    return _answers(scene, method, place, paths=place != CELLS)


def _paint(scene: CachedScene, method: str) -> Content:
    """The part of the cells' answers that the background needs, which is much quicker to work out."""
    selection = scene.method_for(_method(method), len(_grid(scene))).select(_grid(scene))
    label = np.searchsorted(scene.classes, selection.labels)
    return {"label": label, "selected": selection.weights > 0, "inTie": is_shared(selection.credit)}


def _chain(scene: CachedScene, beam_width: str, epsilon: str, method: str, place: str) -> Content:
    """PCC-DES's answers, with its chain and what other searches find in it."""
    rows = _outputs(scene, place)
    if not isinstance(fitted := scene.method_for(_method(method), len(rows)), PccDes) or place == CELLS:
        raise UserError("Only PCC-DES has a chain to show, for test rows and single instances.")
    more = chain_picture(fitted, rows, parse(BEAM_WIDTH, beam_width), parse(EPSILON, epsilon))
    return answers(fitted, rows, scene.classes, more=more)


def _slider(scene: CachedScene, name: str, values: str, *answers_key: str) -> Content:
    """Several frames in one: an instance's answers for each of a parameter's values, and the votes that they need.

    The key ends in that of the answers, without the parameter, as in `slider|k|1,2,3|answers|ola|at-5`.
    """
    *kind, method, place = answers_key
    _instance(scene, place)  # a block of rows would be too much
    keys = ["|".join([*kind, other, place]) for other in methods_along(method, name, values)]
    return {"frames": while_cheap(partial(content, scene), [f"votes|{place}", *keys])}


def _scored(scene: CachedScene, spec: Spec, id: str) -> Content:
    value = scene.brief_outcome(spec, False).score(MEASURE.check(id))
    if not np.isfinite(value):
        return {"value": None, "text": "none"}
    return {"value": value, "text": f"{value:.1%}" if MEASURES[id].share else f"{value:.3f}"}


def _score(scene: CachedScene, measure: str, method: str) -> Content:
    """The method on the test rows. AUC and log loss get soft votes by default, so hard ones were asked for."""
    spec = _method(method)
    own, pool = scene.brief_outcome(spec, False), scene.brief_outcome(WHOLE_POOL, False)
    right, rivals = own.right, [scene.brief_outcome(_method(id), False) for id in scene.usable(RIVALS)]
    by_colour = coloured.shares(right) if (coloured := colouring(scene)) else {}
    return _scored(scene, spec.full(), measure) | {
        "byColour": [[value, f"{share:.0%} right"] for value, share in by_colour.items()],
        "labels": unsigned(codes_of(own.labels, scene.classes), scene.classes),
        "wrong": ~right,
        "found": {
            "fixed": right & ~pool.right,
            "broken": ~right & pool.right,
            "disputed": np.any([rival.labels != own.labels for rival in rivals], axis=0),
            "missed": ~np.any([right, pool.right, *(rival.right for rival in rivals)], axis=0),
        },
    }


def _baseline(scene: CachedScene, measure: str, method: str) -> Content:
    return _scored(scene, method_spec(method), measure)


def _table(scene: CachedScene, positions: str) -> Content:
    """The test and validation rows as they are written, column by column."""

    def texts(column: Hashable) -> Content:
        split = scene.parts
        test, val = (
            (split.unused_test, split.unused_val) if column in split.unused_test else (split.raw_test, split.raw_val)
        )
        parts = {"test": test[column], "validation": val[column]}
        return {"name": cell_text(column)} | {part: list(map(cell_text, cells)) for part, cells in parts.items()}

    every = setups.all_columns(scene)
    position = Param("column", "Column", 0, high=len(every) - 1)
    asked = [] if positions == setups.PROJECTION else positions.split(",")[:MAX_COLUMNS]
    columns = [every[position.parse(text)] for text in asked]
    target, width = target_name(scene), scene.data.X.shape[1] - len(shown_columns(scene))
    return {"columns": serial_map(texts, columns, "Writing the rows"), "target": target, "width": width}


# By the first part of the key, and the number of parts that follow it.
_KINDS: dict[tuple[str, int], Callable[..., Any]] = {
    ("info", 0): _info,
    ("plane", 1): _plane,
    ("point", 2): _point,
    (DISPLAY, 0): display_frame,
    ("boundaries", 0): _boundaries,
    ("samples", 0): _samples,
    ("votes", 1): _pool_votes,
    ("answers", 2): _answers,
    ("search", 2): _search,
    ("paint", 1): _paint,
    ("chain", 4): _chain,
    ("slider", 5): _slider,
    ("slider", 7): _slider,  # a chain's key is longer
    ("score", 2): _score,
    ("baseline", 2): _baseline,
    ("table", 1): _table,
}


def is_background(key: str) -> bool:
    """Whether a frame is about the whole map, which the stage can be drawn without."""
    return key.startswith(("paint|", "boundaries")) or key.endswith(f"|{CELLS}")


def content(scene: CachedScene, key: str) -> Content:
    """What a frame holds. A key that is not valid raises a `UserError`."""
    kind, *arguments = key.split("|")
    if (kind, len(arguments)) not in _KINDS or len(key) > MAX_LENGTH:
        raise UserError(f"There is no frame {key[:40]!r}.")
    return _KINDS[kind, len(arguments)](scene, *arguments)


def frame(scene: CachedScene, key: str) -> bytes:
    """The frame as the app sends it. A key that is beyond the limits of links raises a `UserError` too."""
    for part in key[:MAX_LENGTH].split("|")[1:]:
        if id_of(part) in (*METHODS, *BASELINES):
            setups.linked_spec(part)
    return pack(content(scene, key))
