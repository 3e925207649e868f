"""What the tools for working by hand are drawn from: see `web/hand/`."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from dessandbox.arrays import Floats
from dessandbox.data.dataset import PARTS
from dessandbox.data.drawing import CLASSES, COLUMNS, MAX_POINTS, SIDE, Drawing
from dessandbox.data.generators import GENERATORS
from dessandbox.experiment import geometry
from dessandbox.experiment.cached_scene import CachedScene
from dessandbox.params import Param, as_text
from dessandbox.pool.designs import BORROWED, DRAWN, FEATURES, KINDS, MAX_MEMBERS, NEAR, Design
from dessandbox.pool.planners import local_rows
from dessandbox.screens.stage.frames import class_styles, coordinates, extent, has_few_rows
from dessandbox.screens.stage.maps import every_row
from dessandbox.screens.stage.packing import Content

ORACLE = "The oracle is right wherever at least one member is."
EMPTY = "empty"
COUNT = Param("count", "Count", 1, "How many to add.", low=1, high=MAX_MEMBERS)
FAR = 1000  # times its length, which takes any line that can be drawn beyond the frame


def data_painter(drawing: Drawing) -> Content:
    """A drawing in its frame, which never changes."""
    ticks = [(at, str(at)) for at in range(0, SIDE + 1, 2)]
    axes = [{"title": column, "ticks": ticks} for column in COLUMNS]
    return {
        "plane": {"low": [0, 0], "high": [SIDE, SIDE], "axes": axes, "flat": True},
        "classes": class_styles(np.array(CLASSES)),
        "points": coordinates(drawing.coordinates),
        "codes": np.array([CLASSES.index(point.label) for point in drawing.points], dtype=int),
        "parts": np.array([PARTS.index(point.part) for point in drawing.points], dtype=int),
        "partNames": PARTS,
        "most": MAX_POINTS,
        "full": f"A drawing holds at most {MAX_POINTS} points, so that it fits in a link.",
        "starts": [(EMPTY, "Nothing"), *((name, generator.title) for name, generator in GENERATORS.items())],
    }


def workbench(scene: CachedScene, axes: tuple[Hashable, ...], chosen: str, designs: Sequence[Design] = ()) -> Content:
    """Every member, on or off. With the `designs` of a pool by hand, members can be added and changed."""
    whole, plane = scene.whole, geometry.plane_on(scene, axes)
    right = whole.trial.val.right(whole.trial.y_val)
    members = []
    for at, (name, place) in enumerate(zip(whole.pool.names, whole.trial.places, strict=True)):
        design, accuracy = designs[place] if designs else None, float(right[:, at].mean())
        pictured = len(whole.pool) <= MAX_MEMBERS or name == chosen
        members.append(
            {"name": name, "accuracy": round(accuracy, 3), "text": f"{accuracy:.0%}", "on": bool(scene.on[at])}
            | {"picture": {"wrong": ~right[:, at]} | _territory(whole, at, design) if pictured else None}
            | {"fields": _fields(whole, at, design) if design else []}
        )
    few = has_few_rows(scene.parts)
    shown = "Every row" if few else "Validation rows"
    return {
        "plane": extent(plane),
        "classes": class_styles(scene.classes),
        "points": coordinates(geometry.points(scene, axes, "validation")),
        "codes": scene.codes("validation"),
        "every": every_row(plane, scene.parts, scene.classes) if few else None,
        "missed": ~right[:, scene.on].any(axis=1),
        "members": members,
        "chosen": chosen,
        "about": f"{shown}. {ORACLE}",
        "offer": _offer(scene) if designs else None,
    }


def _territory(scene: CachedScene, member: int, design: Design | None) -> Content:
    if not scene.plane.flat:
        return {}
    square = bool(geometry.square_members(scene)[member])
    found: Content = {"regions": geometry.member_regions(scene, member), "square": square}
    if design and design.kind == DRAWN:
        start, end = _on_plane(scene, design, "xy"), _on_plane(scene, design, "uv")
        return found | {"line": coordinates(start + np.outer([-FAR, FAR], end - start))}
    if design and design.is_placed:
        found["spot"] = _on_plane(scene, design, "xy").tolist()
    return found | {"line": coordinates(geometry.boundary(scene, member))}


def _on_plane(scene: CachedScene, design: Design, names: str) -> Floats:
    encoder = scene.parts.encoder
    return (np.array([design[name] for name in names]) - encoder.low) / encoder.span


def _field(param: Param, value: object) -> Content:
    bounds = {"low": param.low, "high": param.high, "whole": param.kind is int}
    return {"name": param.name, "label": param.label, "help": param.help, "value": as_text(value)} | bounds


def _fields(scene: CachedScene, member: int, design: Design) -> list[Content]:
    """What can be changed about a member."""
    if design.kind == BORROWED:
        return []
    if design.kind != DRAWN:
        return [_field(param, design[param.name]) for param in KINDS[design.kind].settings]
    across, up = _on_plane(scene, design, "uv") - _on_plane(scene, design, "xy")
    # A line's left goes by the way in which it was drawn, which the map does not show.
    labels, forwards = (("Above", "Below"), across > 0) if abs(across) > abs(up) else (("Left", "Right"), up > 0)
    names = [str(label) for label in scene.pool.classes]
    line, options = scene.pool.members[member].estimator, [(name, name) for name in names]
    return [
        {"name": side, "label": label, "value": names[getattr(line, f"{side}_", 0)], "options": options}
        for side, label in zip(("left", "right") if forwards else ("right", "left"), labels, strict=True)
    ]


def _offer(scene: CachedScene) -> Content:
    rows, features = (scene.parts.X_val if scene.setup.cross_fit else scene.parts.X_train).shape
    some = _field(replace(FEATURES, label="Features", low=1, high=features), max(features // 2, 1))
    near = _field(replace(NEAR, label="Rows", low=2), local_rows(rows))
    samples = [("all", "all rows", []), ("bag", "a bootstrap sample", []), ("features", "some features", [some])]
    samples.append(("near", "the rows around a spot", [near]))
    return {
        "kinds": [
            {"id": id, "name": kind.name, "fields": [_field(param, param.default) for param in kind.settings]}
            for id, kind in KINDS.items()
        ],
        "samples": [{"id": id, "name": name, "fields": fields} for id, name, fields in samples],
        "count": _field(COUNT, COUNT.default),
    }
