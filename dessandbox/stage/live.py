"""What a stage shows, and the order in which its pieces are worked out."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any, Literal

from dessandbox.experiment.scene import WHOLE_POOL, Instance, Scene
from dessandbox.experiment.spec import Spec
from dessandbox.methods.registry import METHODS
from dessandbox.params import Param, as_text
from dessandbox.stage import controls, pieces
from dessandbox.stage.answers import outlines
from dessandbox.stage.packing import Content
from dessandbox.stage.pieces import Piece

PARTS = {"test": "Test rows", "validation": "Validation rows", "training": "Training rows"}
PAINTS = {
    "prediction": "Prediction",
    "count": "Number selected",
    "member": "Where one member is selected",
    "departs": "Where it overrules the pool",
}
TABS = {
    "explore": {"members": "Why these members", "rows": "The row and its neighbours"},
    "diversity": {
        "grid": "Members by rows",
        "path": "The search's path",
        "trade-off": "The trade-off over w",
        "sweep": "Accuracy over w and k",
    },
    "vote": {"members": ""},
}
YARDSTICKS = {"Whole pool": WHOLE_POOL, "7-NN": Spec("knn"), "Random forest": Spec("random-forest")}
STRAIGHT = "With straight meta-features, it cannot follow a member that is right in patches: try Bending."
FIRST_HOVER_PIECES = 4  # the votes and the answers for two places: on most scenes, all there are
MAX_TABLE_COLUMNS = 12


@dataclass(frozen=True)
class Staging:
    """How a scene is put on the stage.

    Parameters
    ----------
    spec : Spec
        The method.
    instance : Instance
        The pinned instance.
    axes : two column names, or nothing
        As in `Plane`.
    layout : {"explore", "diversity", "vote"}
        "vote" has only the vote and the members.
    tab, show, paint : str
        Keys of `TABS[layout]`, `PARTS` and `PAINTS`.
    member : int
        The one that `paint="member"` is about.
    hidden : set of str
        The controls to leave out, by their names in links.
    unused : column names
        Columns that the models leave out, and that the table of rows shows all the same.
    """

    spec: Spec
    instance: Instance
    axes: tuple[Hashable, ...]
    layout: Literal["explore", "diversity", "vote"] = "explore"
    tab: str = "members"
    show: str = "test"
    paint: str = "prediction"
    member: int = 0
    hidden: frozenset[str] = frozenset()
    unused: tuple[Hashable, ...] = ()

    @property
    def params(self) -> list[Param]:
        """The method's parameters that have a control."""
        return [] if self.layout == "vote" else [p for p in controls.on_stage(self.spec) if p.name not in self.hidden]

    def stops(self, param: Param) -> list[Any]:
        return controls.stops(param, self.spec.full().params[param.name])

    def nearby(self) -> list[Spec]:
        """The method with each other value of one control, the nearest first."""
        full, found = self.spec.full(), []
        for param in self.params:
            stops = self.stops(param)
            here = stops.index(full.params[param.name])
            found += [(abs(at - here), full.but(**{param.name: stop})) for at, stop in enumerate(stops) if at != here]
        return [spec for _, spec in sorted(found, key=lambda pair: pair[0])]


def unused_columns(scene: Scene) -> tuple[Hashable, ...]:
    """Identifiers, names and free text. They may be personal, so they leave the app only on request."""
    return tuple(scene.parts.unused_test)


def table_columns(scene: Scene, staging: Staging) -> tuple[Hashable, ...]:
    changed = scene.changed_columns(staging.instance)
    used = tuple(dict.fromkeys([*changed, *staging.axes, *scene.relevant_columns()]))
    return used[:MAX_TABLE_COLUMNS] + staging.unused


def essentials(scene: Scene, staging: Staging) -> list[Piece]:
    """What the first picture needs."""
    found = [pieces.cast(), pieces.plane(staging.axes)]
    found += [pieces.votes(staging.instance), pieces.explained(staging.spec, staging.instance)]
    if staging.layout != "vote":
        found.append(pieces.score(staging.spec, shown=True))
    if staging.tab == "rows":
        found.append(pieces.table(table_columns(scene, staging)))
    return found


def backdrop(scene: Scene, staging: Staging) -> list[Piece]:
    """What completes the first picture, and may come later if it is slow."""
    if not scene.plane.flat or staging.layout == "diversity":
        return []
    if staging.layout == "vote":
        return [pieces.votes(None)]
    return [pieces.votes(None), pieces.paint(staging.spec), pieces.boundaries()]


def hovering(scene: Scene, spec: Spec) -> list[Piece]:
    """What lets the selection follow the pointer."""
    places = [0, None, *pieces.blocks(scene)[1:]] if scene.plane.flat else pieces.blocks(scene)
    return [piece for place in places for piece in (pieces.votes(place), pieces.explained(spec, place))]


def ahead(scene: Scene, staging: Staging) -> list[Piece]:
    """What the visitor may want next, the likeliest and cheapest first."""
    if staging.layout == "vote":
        return []
    nearby, hover = staging.nearby(), hovering(scene, staging.spec)
    found = [replace(piece, free=True) for piece in hover[:FIRST_HOVER_PIECES]]
    found += [piece for spec in nearby for piece in (pieces.explained(spec, staging.instance), pieces.score(spec))]
    if scene.plane.flat and staging.layout == "explore":
        found += [pieces.paint(spec) for spec in nearby]
    elif scene.plane.flat:
        found.append(pieces.boundaries())
    return found + hover[FIRST_HOVER_PIECES:]


def view(scene: Scene, staging: Staging) -> Content:
    """The settings, the words and the keys of the pieces: small enough to send with every change."""
    spec, instance = staging.spec.full(), staging.instance
    columns, row = table_columns(scene, staging), scene.raw_row(instance)
    changed = scene.changed_columns(instance)
    beside = {name: other for name, other in YARDSTICKS.items() if other != spec and staging.layout == "explore"}
    clusters = outlines(scene.explain(spec, instance).evidence, scene.points(staging.axes, "validation"))
    return {
        "layout": staging.layout,
        "scene": scene.id,
        "method": {"id": spec.id, "name": title(spec), "about": _about(spec)},
        "params": [[name, as_text(value)] for name, value in spec.items],
        "controls": [controls.described(scene, spec, param, staging.stops(param)) for param in staging.params],
        "settings": {
            "row": str(instance.row),
            "edit": instance.edit_text,
            "tab": staging.tab,
            "show": staging.show,
            "paint": staging.paint,
            "member": str(staging.member),
        },
        "options": {"tab": TABS[staging.layout], "show": PARTS, "paint": PAINTS},
        "hidden": sorted(staging.hidden),
        "plane": pieces.plane(staging.axes).key,
        "table": pieces.table(columns).key,
        "point": scene.point(staging.axes, instance).tolist(),
        "changes": [pieces.cell_text(row[column].iloc[0]) if column in changed else None for column in columns],
        "yardsticks": [[name, f"{accuracy(scene, other):.1%}"] for name, other in beside.items()],
        "clusters": [None if value != value else value for value in clusters.ravel().tolist()],
        "notes": _notes(scene, spec),
    }


def accuracy(scene: Scene, yardstick: Spec) -> float:
    """Of the whole pool, only the labels are kept: its selection can be large."""
    return (scene.brief_outcome(yardstick, False) if yardstick == WHOLE_POOL else scene.outcome(yardstick)).accuracy


def title(spec: Spec) -> str:
    """The method's name, which must differ from that of the plain vote beside it."""
    name = METHODS[spec.id].name
    return f"{name}, voting softly" if spec.id == WHOLE_POOL.id and spec != WHOLE_POOL else name


def _about(spec: Spec) -> str:
    straight = spec.params.get("meta_features") == "raw" and METHODS[spec.id].built_in
    return f"{METHODS[spec.id].description} {STRAIGHT}" if straight else METHODS[spec.id].description


def _notes(scene: Scene, spec: Spec) -> list[str]:
    method = scene.method(spec)
    return [
        f"{name} = {asked} is more than this data and pool allow, so {used} is used."
        for name, asked in spec.params.items()
        if asked is not None and (used := getattr(method, f"{name}_", asked)) != asked
    ]
