"""What a stage shows."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Literal

from dessandbox.experiment.scene import WHOLE_POOL, Instance, Scene
from dessandbox.experiment.spec import Spec
from dessandbox.methods.registry import METHODS
from dessandbox.params import Param, as_text
from dessandbox.screens.setups import columns_text
from dessandbox.screens.stage import controls
from dessandbox.screens.stage.answers import outlines
from dessandbox.screens.stage.frames import cell_text
from dessandbox.screens.stage.packing import Content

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
BASELINES = {"Whole pool": WHOLE_POOL, "7-NN": Spec("knn"), "Random forest": Spec("random-forest")}
STRAIGHT = "With straight meta-features, it cannot follow a member that is right in patches: try Bending."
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


def unused_columns(scene: Scene) -> tuple[Hashable, ...]:
    """Identifiers, names and free text. They may be personal, so they leave the app only on request."""
    return tuple(column for column in scene.parts.unused_test if column not in scene.pool.saved_columns)


def table_columns(scene: Scene, staging: Staging) -> tuple[Hashable, ...]:
    changed = scene.changed_columns(staging.instance)
    used = tuple(dict.fromkeys([*changed, *staging.axes, *scene.relevant_columns(), *scene.pool.saved_columns]))
    return used[:MAX_TABLE_COLUMNS] + staging.unused


def view(scene: Scene, staging: Staging) -> Content:
    """The settings, the words and the keys of the frames: small enough to send with every change."""
    spec, instance = staging.spec.full(), staging.instance
    columns, row = table_columns(scene, staging), scene.raw_row(instance)
    changed = scene.changed_columns(instance)
    beside = {name: other for name, other in BASELINES.items() if other != spec and staging.layout == "explore"}
    beside = {name: other for name, other in beside.items() if scene.trial.has_features or other.id == WHOLE_POOL.id}
    clusters = outlines(scene.explain(spec, instance).evidence, scene.points(staging.axes, "validation"))
    return {
        "layout": staging.layout,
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
        "plane": f"plane|{columns_text(scene, staging.axes)}",
        "table": f"table|{columns_text(scene, columns)}",
        "point": scene.point(staging.axes, instance).tolist(),
        "changes": [cell_text(row[column].iloc[0]) if column in changed else None for column in columns],
        "baselines": [[name, f"baseline|{other}"] for name, other in beside.items()],
        "clusters": [None if value != value else value for value in clusters.ravel().tolist()],
        "notes": _notes(scene, spec),
    }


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
