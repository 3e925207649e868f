"""What a stage shows."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from dessandbox.experiment import geometry
from dessandbox.experiment.baselines import OWN_ENSEMBLE
from dessandbox.experiment.cached_scene import WHOLE_POOL, CachedScene
from dessandbox.experiment.instance import Instance
from dessandbox.experiment.spec import Spec, for_measure
from dessandbox.methods.measures import MEASURE, MEASURES
from dessandbox.methods.multilabel.pcc import BEAM_WIDTH, EPSILON
from dessandbox.methods.registry import METHODS
from dessandbox.methods.words import count
from dessandbox.params import Param, as_text
from dessandbox.pool.boosting import vote_weights
from dessandbox.screens.layers import EXTRA
from dessandbox.screens.settings import Owner, setting_name
from dessandbox.screens.setups import columns_text
from dessandbox.screens.stage import controls
from dessandbox.screens.stage.answers import outlines
from dessandbox.screens.stage.colouring import BY_CLASS, colour_options
from dessandbox.screens.stage.display import display_view, shown_columns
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
    "chain": {
        "tree": "The chain",
        "scenarios": "Scenarios",
        "candidates": "Candidates",
        "searches": "Likeliest or best?",
    },
}
BESIDE = {"Whole pool": WHOLE_POOL, "7-NN": Spec("knn"), "Random forest": Spec("random-forest")}
BOOSTED = {"AdaBoost": Spec(OWN_ENSEMBLE)}  # the whole pool votes plainly, which is not how boosting means it to
BESIDE_LAYERS = {
    "Whole pool": "pool-score",
    "AdaBoost": "pool-score",
    "7-NN": "knn-score",
    "Random forest": "forest-score",
}
STRAIGHT = "With raw meta-features, it cannot follow a member that is right in patches. Try RBF, and a higher C."
MEASURE_TITLES = {id: measure.title for id, measure in MEASURES.items()}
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
    layout : {"explore", "diversity", "chain"}
    versus : Spec or None
        A second method, on the same map.
    measure : str
        What the methods are scored by.
    searches : (int, float)
        For "chain": the beam's width, and ε.
    tab, show, paint : str
        Keys of `TABS[layout]`, `PARTS` and `PAINTS`.
    colour : str
        What the rows on the map are coloured by: a key of `colour_options`.
    member : int
        The one that `paint="member"` is about.
    hidden : set of str
        The layers that are off, controls included.
    unused : column names
        Columns that the models leave out, and that the table of rows shows all the same.
    owner : {"method", "versus"}
        Which of the link's two methods `spec` is.
    """

    spec: Spec
    instance: Instance
    axes: tuple[Hashable, ...]
    layout: Literal["explore", "diversity", "chain"] = "explore"
    versus: Spec | None = None
    measure: str = MEASURE.default
    searches: tuple[int, float] = (BEAM_WIDTH.default, EPSILON.default)
    tab: str = "members"
    show: str = "test"
    paint: str = "prediction"
    colour: str = BY_CLASS
    member: int = 0
    hidden: frozenset[str] = EXTRA
    unused: tuple[Hashable, ...] = ()
    owner: Owner = "method"

    @property
    def sides(self) -> list["Staging"]:
        """A staging for each method on the stage."""
        return [self, replace(self, spec=self.versus, owner="versus")] if self.versus else [self]

    def setting(self, parameter: str) -> str:
        """The name of the setting that holds one of the method's parameters."""
        return setting_name(parameter, self.owner)

    @property
    def params(self) -> list[Param]:
        """The method's parameters that have a control."""
        leading = controls.on_stage(self.spec)
        shown = [self.spec.described["n_samples"], *leading] if self.layout == "chain" else leading
        return [param for param in shown if self.setting(param.name) not in self.hidden]

    @property
    def answers(self) -> str:
        """How the keys of the frames that explain the method begin."""
        return {"explore": "answers", "diversity": "search", "chain": "chain|{}|{}".format(*self.searches)}[self.layout]

    def stops(self, param: Param) -> list[Any]:
        return controls.stops(param, self.spec.full().params[param.name])


def unused_columns(scene: CachedScene) -> tuple[Hashable, ...]:
    """Identifiers, names and free text. They may be personal, so they leave the app only on request."""
    return tuple(column for column in scene.parts.unused_test if column not in scene.pool.saved_columns)


def table_columns(scene: CachedScene, staging: Staging) -> tuple[Hashable, ...]:
    changed = scene.changed_columns(staging.instance)
    first = (*changed, *staging.axes, *scene.parts.encoder.texts)
    used = tuple(dict.fromkeys([*first, *scene.relevant_columns(), *scene.pool.saved_columns]))
    shown = set(shown_columns(scene))
    return tuple(column for column in used if column not in shown)[:MAX_TABLE_COLUMNS] + staging.unused


def view(scene: CachedScene, staging: Staging) -> Content:
    """The settings, the words and the keys of the frames: small enough to send with every change."""
    spec, instance = staging.spec.full(), staging.instance
    columns, row = table_columns(scene, staging), scene.raw_row(instance)
    changed = scene.changed_columns(instance)
    is_boosted = scene.pool.ensemble is not None and vote_weights(scene.pool.members) is not None
    rivals = BOOSTED | BESIDE if is_boosted else BESIDE
    beside = {name: for_measure(other, staging.measure) for name, other in rivals.items()}
    beside = {name: other for name, other in beside.items() if other != spec and staging.layout == "explore"}
    beside = {name: other for name, other in beside.items() if scene.trial.has_features or other.id == WHOLE_POOL.id}
    beside = {name: other for name, other in beside.items() if BESIDE_LAYERS[name] not in staging.hidden}
    tabs = TABS[staging.layout]
    if staging.versus:
        tabs = {"members": f"Why ① {title(spec)}", "versus": f"Why ② {title(staging.versus)}", "rows": tabs["rows"]}
        beside = {}
    clusters = outlines(scene.explain(spec, instance).evidence, geometry.points(scene, staging.axes, "validation"))
    return {
        "layout": staging.layout,
        "rowsOnly": staging.layout == "chain",  # a chain for every cell would be too much
        "methods": [_method(scene, side) for side in staging.sides],
        "answers": staging.answers,
        "measure": {"id": staging.measure, "share": MEASURES[staging.measure].share},
        "settings": {
            "row": str(instance.row),
            "edit": instance.edit_text,
            "tab": staging.tab if staging.tab in tabs else next(iter(tabs)),
            "show": staging.show,
            "paint": staging.paint,
            "colour": staging.colour,
            "member": str(staging.member),
        },
        "options": {
            "tab": tabs,
            "show": PARTS,
            "paint": PAINTS,
            "colour": colour_options(scene),
            "measure": MEASURE_TITLES,
        },
        "hidden": sorted(staging.hidden),
        "plane": f"plane|{columns_text(scene, staging.axes)}",
        "table": f"table|{columns_text(scene, columns)}",
        "point": geometry.point(scene, staging.axes, instance).tolist(),
        "display": display_view(scene, instance, "editor" not in staging.hidden),
        "changes": [cell_text(row[column].iloc[0]) if column in changed else None for column in columns],
        "baselines": [[name, f"baseline|{staging.measure}|{other}"] for name, other in beside.items()],
        "clusters": [None if value != value else value for value in clusters.ravel().tolist()],
    }


def intro(scene: CachedScene, spec: Spec) -> str:
    """What this is, and what to do."""
    pool = count(len(scene.on), "classifier")
    if spec.id == WHOLE_POOL.id:
        return f"This is a pool of {pool}: point at the map to see how they vote at each place."
    return f"Which of {pool} should vote? Point at the map to see who is chosen at each place, and why."


def _method(scene: CachedScene, staging: Staging) -> Content:
    spec = staging.spec.full()
    return {
        "id": spec.id,
        "name": title(spec),
        "about": f"{METHODS[spec.id].description} {_advice(spec)}".strip(),
        "advice": _advice(spec),
        "params": [[name, as_text(value)] for name, value in spec.items],
        "settingNames": {name: staging.setting(name) for name in spec.params},
        "controls": [control(scene, staging, param, staging.stops(param)) for param in staging.params],
        "notes": _notes(scene, spec),
    }


def control(scene: CachedScene, staging: Staging, param: Param, values: Sequence[Any]) -> Content:
    """The control for one of the method's parameters, with the name of its setting."""
    return controls.described(scene, staging.spec.full(), param, values) | {"setting": staging.setting(param.name)}


def title(spec: Spec) -> str:
    """The method's name, which must differ from that of the plain vote beside it."""
    name = METHODS[spec.id].name
    return f"{name}, voting softly" if spec.id == WHOLE_POOL.id and spec != WHOLE_POOL else name


def _advice(spec: Spec) -> str:
    straight = spec.params.get("meta_features") == "raw" and METHODS[spec.id].built_in
    return STRAIGHT if straight else ""


def _notes(scene: CachedScene, spec: Spec) -> list[str]:
    method = scene.method(spec)
    return [
        f"{name} = {asked} is more than this data and pool allow, so {used} is used."
        for name, asked in spec.params.items()
        if asked is not None and (used := getattr(method, f"{name}_", asked)) != asked
    ]
