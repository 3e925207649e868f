"""Screens that are computed ahead, as `web/hosts/site.js` shows them. A site and a saved page both hold a bundle."""

import math
import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from dessandbox.experiment.cached_scene import CachedScene
from dessandbox.lessons.steps import POSITION
from dessandbox.params import as_text
from dessandbox.publishing.archives import OPENING, SCREENS, Archives, Stored
from dessandbox.publishing.entries import entry_of, labels_of, local_settings
from dessandbox.publishing.grids import Grid, combinations
from dessandbox.publishing.serializing import Offered, Serializer
from dessandbox.screens import pages
from dessandbox.screens.blocks import Picture, Text, walk
from dessandbox.screens.link import Link, Settings, Supplied
from dessandbox.screens.screen import Screen
from dessandbox.screens.stage import frames
from dessandbox.screens.stage.display import DISPLAY
from dessandbox.screens.stage.packing import Content
from dessandbox.screens.stage.view import Staging, control
from dessandbox.work import report, time_limit

INCOMPLETE = "Some rows or scores are missing here, because saving ran out of time. In Python, scene.save has no limit."
_MISSING = {"error": "This page lacks the answer for this instance, because saving ran out of time."}
# What only the app can do, by the names that `hide` has for it.
NEEDS_THE_APP = frozenset(("tools", "upload", "editor", "downloads", "repeat", "new", "axes", "measure", "details"))


def screen_of(page: str, settings: Settings, supplied: Supplied | None = None) -> Screen:
    """The screen of a link, without the parts that need the app."""
    link = Link(page, dict(settings), supplied or Supplied(), withheld=NEEDS_THE_APP)
    link.read |= {name: settings[name] for name in POSITION if name in settings}
    return pages.screen(link)


def sides_of(screen: Screen) -> list[Staging]:
    """A staging for each method on the screen's stage."""
    return screen.staging.sides if screen.staging else []


@dataclass(frozen=True)
class Packed:
    """A finished bundle.

    Attributes
    ----------
    index : list of dict
        For each screen, the settings that it shows, and under "file" its address.
    files : dict
        The archives of screens and frames, by name.
    has_charts : bool
        Whether a screen needs Plotly.
    """

    index: list[Content]
    files: dict[str, bytes]
    has_charts: bool

    @classmethod
    def joined(cls, parts: Sequence["Packed"]) -> "Packed":
        index = [entry for part in parts for entry in part.index]
        files = {name: content for part in parts for name, content in part.files.items()}
        return cls(index, files, any(part.has_charts for part in parts))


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
        For each screen, the settings that it shows.
    """

    offered: Offered = field(default_factory=dict)
    deadline: float = math.inf
    index: list[Content] = field(default_factory=list)
    _has_charts: bool = False
    _archives: Archives = field(default_factory=Archives)
    _screens: list[tuple[Content, dict[str, Stored]]] = field(default_factory=list)  # each with its frames by key
    _frames: dict[tuple[Any, str], Stored] = field(default_factory=dict)  # by setup and key
    _seconds: dict[tuple[Any, str], float] = field(default_factory=dict)

    def packed(self) -> Packed:
        """Finish the bundle. The screens are packed last, since they name the files of their frames."""
        archives, stored = self._archives, []
        archives.close()
        for content, held in self._screens:
            addresses = {key: archives.address(frame) for key, frame in held.items()}
            stored.append(archives.add(SCREENS, content | {"frames": addresses}))
        archives.close()
        index = [entry | {"file": archives.address(place)} for entry, place in zip(self.index, stored, strict=True)]
        return Packed(index, archives.files, self._has_charts)

    def prepare(self, screen: Screen) -> None:
        """Compute the frames of a screen's stage at its own settings, the most needed first."""
        if scene := screen.staged:
            view, sides = _pictures(screen)["stage"], sides_of(screen)
            keys = [key for side in sides for key in _keys(scene, side, {}, True)]
            self._compute(scene, [*_opening_keys(view, sides), *keys, *(key for _, key in view["baselines"])], sides)

    def affordable(self, scene: CachedScene, staging: Staging, seconds: float, nbytes: float) -> float:
        """How many combinations fit, to judge by what `prepare` took for the method at its own settings."""
        keys = [(scene.setup, key) for key in _keys(scene, staging, {}, True)]
        if not all(key in self._frames for key in keys):
            return 1
        spent = sum(self._seconds[key] for key in keys if not key[1].startswith("votes|"))  # votes are computed once
        return min(seconds / spent, nbytes / sum(self._frames[key].nbytes for key in keys))

    def add(
        self,
        screen: Screen,
        grids: Sequence[Grid] = (),
        *,
        cells: bool = True,
        guides: Mapping[str, Screen] | None = None,
        note: str = "",
        fixed: Collection[str] = (),
    ) -> None:
        """Add a screen.

        Parameters
        ----------
        screen : Screen
        grids : list of Grid
            For the controls of its stage: those of the first method, and of the second.
        cells : bool
            Whether the stage answers for every cell of a flat map, and not only for the test rows.
        guides : dict, optional
            In a lesson: the guide for each value of the visitor's `note`.
        fixed : list of str
            Settings that the picture could show by itself, but for whose other values the guide would be wrong.
        """
        pictures, blocks = _pictures(screen), list(screen.blocks)
        local = local_settings(screen, pictures)
        stored: dict[str, Stored] = {}
        if screen.staged:
            sides = sides_of(screen)
            grids = [*grids, {}, {}][: len(sides)]
            _restrict(pictures["stage"], screen.staged, sides, grids, cells)
            for side, grid in zip(sides, grids, strict=True):
                local |= {side.setting(name): list(map(as_text, values)) for name, values in grid.items()}
            stored, missing = self._stage_frames(pictures["stage"], screen.staged, sides, grids, cells)
            if missing:
                stored |= dict.fromkeys(missing, self._archives.add(OPENING, _MISSING))
                blocks.insert(0, Text("warning", INCOMPLETE))
        serializer = Serializer(screen.link, self.offered, pictures)
        content: Content = {"blocks": serializer.blocks(blocks), "note": note, "guides": {}}
        for value, panel in (guides or {}).items():
            guide_blocks = serializer.blocks([*panel.blocks, screen.aside])
            content["guides"][value] = {"blocks": guide_blocks, "notes": panel.notes}
        self._has_charts |= serializer.has_charts
        content["labels"] = labels_of(screen, pictures)
        free = {name: values for name, values in local.items() if name not in fixed}
        self.index.append(entry_of(screen, free))
        self._screens.append((content, stored))

    def _stage_frames(
        self, view: Content, scene: CachedScene, sides: Sequence[Staging], grids: Sequence[Grid], cells: bool
    ) -> tuple[dict[str, Stored], list[str]]:
        """Where each of a stage's frames is, and the keys of those for which no time was left."""
        keys = ["boundaries", "votes|cells"] if scene.plane.flat else []
        for side, grid in zip(sides, grids, strict=True):
            keys += [key for values in combinations(grid) for key in _keys(scene, side, values, cells)]
        keys += [key for _, key in view["baselines"]]
        if sides[0].layout == "explore" and "sample" not in sides[0].hidden:
            keys.append("samples")
        stored = self._compute(scene, _opening_keys(view, sides), sides)
        with time_limit(self.deadline):
            self._compute(scene, keys, sides)
        stored |= {key: self._frames[scene.setup, key] for key in keys if (scene.setup, key) in self._frames}
        return stored, [key for key in keys if key not in stored]

    def _compute(self, scene: CachedScene, keys: Sequence[str], sides: Sequence[Staging]) -> dict[str, Stored]:
        """Compute any of these frames that are missing, and give where each one is."""
        specs = {str(side.spec.full()) for side in sides}
        for done, key in enumerate(keys):
            if (scene.setup, key) not in self._frames:
                report("Computing the picture", done, len(keys))
                started = time.perf_counter()
                self._frames[scene.setup, key] = self._archives.add(_group(key, specs), frames.content(scene, key))
                self._seconds[scene.setup, key] = time.perf_counter() - started
        return {key: self._frames[scene.setup, key] for key in keys}


def _group(key: str, specs: set[str]) -> str:
    """When a frame is wanted: as a screen with these methods opens, when a slider moves, or between the test rows."""
    kind, *arguments = key.split("|")
    if kind in ("answers", "search") and arguments[-1] == frames.CELLS:
        return "cells"
    is_large = kind in ("answers", "search", "chain", "paint")
    return "sliders" if is_large and specs.isdisjoint(arguments) else OPENING


def _pictures(screen: Screen) -> dict[str, Content]:
    return {block.name: block.view() for block in walk(screen.blocks) if isinstance(block, Picture)}


def _opening_keys(view: Content, sides: Sequence[Staging]) -> list[str]:
    """The keys of the frames without which a stage shows nothing."""
    place = frames.place_of(sides[0].instance)
    answers = [f"{side.answers}|{side.spec.full()}|{place}" for side in sides]
    shown = [DISPLAY] if view["display"] else []
    return ["info", view["plane"], view["table"], *shown, f"votes|{place}", *answers]


def _keys(scene: CachedScene, staging: Staging, values: dict[str, Any], cells: bool) -> list[str]:
    """The keys of all frames for the method with these `values`."""
    spec, flat = staging.spec.full().but(**values), scene.plane.flat
    places = [frames.place_of(staging.instance)] if staging.instance.edits else []
    places += frames.blocks(scene)
    places += [frames.CELLS] if cells and flat and staging.layout != "chain" else []
    keys = [key for place in places for key in (f"votes|{place}", f"{staging.answers}|{spec}|{place}")]
    painted = flat and staging.layout == "explore" and not cells
    return [f"score|{staging.measure}|{spec}", *keys, *([f"paint|{spec}"] if painted else ())]


def _restrict(view: Content, scene: CachedScene, sides: Sequence[Staging], grids: Sequence[Grid], cells: bool) -> None:
    """Take from a stage's view what is not computed ahead."""
    for method, side, grid in zip(view["methods"], sides, grids, strict=True):
        method["controls"] = _controls(scene, side, grid)
    view["rowsOnly"] |= not cells
    view["hidden"] = [*view["hidden"], "measure"]


def _controls(scene: CachedScene, staging: Staging, grid: Grid) -> list[Content]:
    """The method's controls, offering only the values that were computed."""
    found = []
    for param in staging.params:
        computed = grid.get(param.name, [])
        if len(computed) < 2:
            continue
        if param.numeric:
            stops = sorted(computed, key=lambda value: (value is not None, value))  # "auto" comes first
        else:
            stops = [stop for stop in staging.stops(param) if stop in computed]
        found.append(control(scene, staging, param, stops))
    return found
