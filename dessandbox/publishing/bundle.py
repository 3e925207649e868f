"""Screens that are computed ahead, as `web/hosts/site.js` shows them. A site and a saved page both hold a bundle."""

import hashlib
import itertools
import math
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from dessandbox.experiment.scene import Scene
from dessandbox.params import as_text
from dessandbox.publishing.serializing import Offered, Serializer
from dessandbox.screens.blocks import Picture, Text, walk
from dessandbox.screens.screen import Screen
from dessandbox.screens.stage import controls, frames
from dessandbox.screens.stage.packing import Content, pack
from dessandbox.screens.stage.view import Staging
from dessandbox.work import report, time_limit

Grid = dict[str, list[Any]]  # the values of some parameters, of which every combination is computed

MAX_STOPS = 11
INCOMPLETE = "Some rows or scores are missing here, because saving ran out of time. In Python, scene.save has no limit."
_MISSING = pack({"error": "This page lacks the answer for this instance, because saving ran out of time."})
# What only the app can do, by the names that `hide` has for it.
NEEDS_THE_APP = frozenset(("tools", "upload", "editor", "downloads", "repeat", "new", "axes", "measure", "details"))
_OF_THE_STAGE = ("row", "edit", "show", "paint", "member", "explore_view", "diversity_view")
_PREFIXES = ("param", "versus")  # of the first method's settings, and of the second's
_OF_THE_TOY = ("table", "blend", "subset", "losses_view")


def grid_of(staging: Staging, most: float, names: Iterable[str] | None = None) -> Grid:
    """Values for all controls, or those with these `names`, that give at most `most` combinations."""
    now = staging.spec.full().params
    spreads = {
        p.name: spread(staging.stops(p), now[p.name]) for p in staging.params if names is None or p.name in names
    }
    sizes = dict.fromkeys(spreads, 1)
    for _, name in itertools.product(range(MAX_STOPS), spreads):
        if sizes[name] < len(spreads[name]) and math.prod((sizes | {name: sizes[name] + 1}).values()) <= most:
            sizes[name] += 1
    return {name: values[: sizes[name]] for name, values in spreads.items()}


def spread(stops: Sequence[Any], first: Any) -> list[Any]:
    """Up to `MAX_STOPS` of the stops, starting with `first`. Each next one is the farthest from those before it."""
    taken = [stops.index(first)]
    while len(taken) < min(len(stops), MAX_STOPS):
        taken.append(max(range(len(stops)), key=lambda at: min(abs(at - other) for other in taken)))
    return [stops[at] for at in taken]


def sides_of(made: Screen) -> list[Staging]:
    """A staging for each method on the screen's stage."""
    staging = made.staging
    return [replace(staging, spec=spec) for spec in (staging.spec, staging.versus) if spec] if staging else []


def combinations(grid: Grid) -> list[dict[str, Any]]:
    return [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]


@dataclass
class Bundle:
    """Screens, and the frames that their stages draw from.

    Attributes
    ----------
    offered : dict
        The values that each control offers.
    deadline : float
        A `time.monotonic()`. After it, a stage gets only the frames that it needs to open.
    index : list of dict
        For each screen, the settings that it shows and the file that holds it.
    files : dict
        Screens and frames, packed, and named by their content.
    """

    offered: Offered = field(default_factory=dict)
    deadline: float = math.inf
    index: list[Content] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)
    has_charts: bool = False
    _frames: dict[tuple[Any, str], str] = field(default_factory=dict)  # the file, by setup and key
    _seconds: dict[tuple[Any, str], float] = field(default_factory=dict)

    def __getstate__(self) -> dict[str, Any]:
        """A worker sends back its screens and files, without the setups that they were made from."""
        return vars(self) | {"_frames": {}, "_seconds": {}}

    def merge(self, other: "Bundle") -> None:
        self.index += other.index
        self.files |= other.files
        self.has_charts |= other.has_charts

    def prepare(self, made: Screen) -> None:
        """Compute the frames of a screen's stage at its own settings, the most needed first."""
        if scene := made.staged:
            view, sides = _pictures(made)["stage"], sides_of(made)
            keys = [key for side in sides for key in _keys(scene, side, {}, True)]
            self._held(scene, [*_opening_keys(view, sides), *keys, *(key for _, key in view["baselines"])])

    def affordable(self, scene: Scene, staging: Staging, seconds: float, nbytes: float) -> float:
        """How many combinations fit, to judge by what `prepare` took for the method at its own settings."""
        keys = [(scene.setup, key) for key in _keys(scene, staging, {}, True)]
        if not all(key in self._frames for key in keys):
            return 1
        spent = sum(self._seconds[key] for key in keys if not key[1].startswith("votes|"))  # votes are computed once
        return min(seconds / spent, nbytes / sum(len(self.files[self._frames[key]]) for key in keys))

    def add(
        self,
        made: Screen,
        grids: Sequence[Grid] = (),
        cells: bool = True,
        guides: Mapping[str, Screen] | None = None,
        note: str = "",
    ) -> None:
        """Add a screen.

        Parameters
        ----------
        made : Screen
        grids : list of Grid
            For the controls of its stage: those of the first method, and of the second.
        cells : bool
            Whether the stage answers for every cell of a flat map, and not only for the test rows.
        guides : dict, optional
            In a lesson: the guide for each value of the visitor's `note`.
        """
        link, staging = made.link, made.staging
        # The settings that a picture shows by itself, each with the values that it can take, or None for any.
        local: dict[str, list[str] | None] = dict.fromkeys(_OF_THE_TOY if link.page == "losses" else ())
        pictures, blocks, held = _pictures(made), list(made.blocks), {}
        if staging and made.staged:
            view, scene = pictures["stage"], made.staged
            local |= dict.fromkeys(_OF_THE_STAGE) if staging.tab != "sweep" else {}
            sides, keys = sides_of(made), ["boundaries", "votes|cells"] if scene.plane.flat else []
            for prefix, side, grid, method in zip(_PREFIXES, sides, (*grids, {}, {}), view["methods"], strict=False):
                keys += [key for values in combinations(grid) for key in _keys(scene, side, values, cells)]
                method["controls"] = _controls(scene, side, grid)
                for name, values in grid.items():
                    setting = f"{prefix}.{name}"
                    local[view.get("names", {}).get(setting, setting)] = list(map(as_text, values))
            if staging.tab != "sweep":
                view["options"]["tab"] = {tab: text for tab, text in view["options"]["tab"].items() if tab != "sweep"}
            view["rowsOnly"] |= not cells
            view["hidden"] = [*view["hidden"], "measure"]
            keys += [key for _, key in view["baselines"]]
            held = self._held(scene, _opening_keys(view, sides))
            with time_limit(self.deadline):
                self._held(scene, keys)
            held |= {key: self._frames.get((scene.setup, key)) or self.store(_MISSING) for key in keys}
            if any((scene.setup, key) not in self._frames for key in keys):
                blocks.insert(0, Text("warning", INCOMPLETE))
        if link.page == "diversity" and link.read.get("method") == "uwddiv":
            local["method"] = None  # it stands in for any method that is no diversity search
        serializer = Serializer(link, self.offered, local, pictures)
        content: Content = {"blocks": serializer.blocks(blocks), "frames": held, "note": note, "guides": {}}
        for value, panel in (guides or {}).items():
            content["guides"][value] = {"blocks": serializer.blocks([*panel.blocks, made.aside]), "notes": panel.notes}
        self.has_charts |= serializer.has_charts
        read = {"lesson": ""} | {name: text for name, text in link.read.items() if name not in ("present", "hide")}
        stated = [name for name in read if name in link.settings]
        changed = [
            name for name in stated if name not in link.params or read[name] != as_text(link.params[name].default)
        ]
        written = {name: link.settings[name] for name in stated}
        entry = {"page": link.page, "read": read, "stated": written, "changed": changed, "local": local}
        self.index.append(entry | {"file": self.store(pack(content))})

    def store(self, content: bytes) -> str:
        name = hashlib.sha256(content).hexdigest()[:20]
        self.files[name] = content
        return name

    def _held(self, scene: Scene, keys: Sequence[str]) -> dict[str, str]:
        """Compute any of these frames that are missing, and give each one's file."""
        for done, key in enumerate(keys):
            if (scene.setup, key) not in self._frames:
                report("Computing the picture", done, len(keys))
                started = time.perf_counter()
                self._frames[scene.setup, key] = self.store(frames.frame(scene, key, limited=False))
                self._seconds[scene.setup, key] = time.perf_counter() - started
        return {key: self._frames[scene.setup, key] for key in keys}


def _pictures(made: Screen) -> dict[str, Content]:
    return {block.name: block.view() for block in walk(made.blocks) if isinstance(block, Picture)}


def _opening_keys(view: Content, sides: Sequence[Staging]) -> list[str]:
    """The keys of the frames without which a stage shows nothing."""
    place = frames.place_of(sides[0].instance)
    answers = [f"{side.answers}|{side.spec.full()}|{place}" for side in sides]
    return ["info", view["plane"], view["table"], f"votes|{place}", *answers]


def _keys(scene: Scene, staging: Staging, values: dict[str, Any], cells: bool) -> list[str]:
    """The keys of all frames for the method with these `values`."""
    spec, flat = staging.spec.full().but(**values), scene.plane.flat
    places = [frames.place_of(staging.instance), *frames.blocks(scene)]
    places += [frames.CELLS] if cells and flat and staging.layout != "chain" else []
    keys = [key for place in places for key in (f"votes|{place}", f"{staging.answers}|{spec}|{place}")]
    painted = flat and staging.layout == "explore" and not cells
    return [f"score|{staging.measure}|{spec}", *keys, *([f"paint|{spec}"] if painted else ())]


def _controls(scene: Scene, staging: Staging, grid: Grid) -> list[Content]:
    """The method's controls, offering only the values that were computed."""
    spec = staging.spec.full()
    found = []
    for param in (param for param in staging.params if len(grid.get(param.name, ())) > 1):
        held = grid[param.name]
        stops = sorted(held, key=lambda value: (value is not None, value)) if param.numeric else staging.stops(param)
        found.append(controls.described(scene, spec, param, [stop for stop in stops if stop in held]))
    return found
