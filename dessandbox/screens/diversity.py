"""Agree nearby, differ far away: sliders for w and k."""

from typing import Any

from dessandbox.experiment.cached_scene import CachedScene
from dessandbox.experiment.instance import Instance
from dessandbox.experiment.opening import contested_row
from dessandbox.experiment.spec import Spec
from dessandbox.experiment.sweep import ladder
from dessandbox.methods.diversity.base import W
from dessandbox.methods.evidence import Search
from dessandbox.params import Param
from dessandbox.screens import setups, sweeps
from dessandbox.screens.blocks import Control
from dessandbox.screens.screen import Screen
from dessandbox.screens.stage.view import Staging
from dessandbox.screens.staging import add_stage, note_members_off
from dessandbox.studies.presets import PAPER_KS

# At the paper's w = 0.9 with PTM, the sliders move little that can be seen on a map.
OPENING = {"w": 0.3, "metric": "euclidean"}
REGIONS = {"uwddiv": "Distant", "wddiv": "Weighted", "div-lacc": "Global", "ldiv-lacc": "Local"}
REGION = Param(
    "method",
    "Diversity region",
    "uwddiv",
    "Where disagreement is measured: outside the k neighbours, on every row by its distance, on all rows alike, or "
    "on the neighbours. The weighted form also weighs accuracy, by 1 / distance.",
)


def fill(screen: Screen) -> None:
    link = screen.link
    id = link.read["method"] = chosen if (chosen := setups.method_id(link)) in REGIONS else REGION.default
    spec = setups.method(link, id, **OPENING)
    screen.title("Distant diversity", "Pick members that are right near the instance, and disagree far from it.")
    with screen.more():
        if link.shows("region"):
            screen.add(Control("buttons", REGION, id, REGIONS, key="set-region"))
        screen.control("n_selected")
        settled = screen.control("start") == "accurate" and spec.params["w"] == 1
        unused = "No effect: at w = 1, the most accurate start is already the best." if settled else ""
        screen.control("n_steps", unused=unused)
    if link.get("diversity_view") != "sweep":  # a sweep is slow, and only a whole run gives way to the next change
        screen.begin_live()
    scene = screen.scene()
    note_members_off(screen, scene)
    if "shown:row" in link.settings:
        link.settings.setdefault("row", link.settings["shown:row"])
    known = "row" in link.settings  # finding a good row to open on takes two searches of them all
    instance = setups.instance(link, scene, None if known else contested_row(scene, Spec.of("uwddiv", **OPENING)))
    tab = add_stage(screen, scene, Staging(spec, instance, (), "diversity")).tab
    screen.facts |= _search_facts(scene, spec, instance)
    if tab == "sweep":
        k = spec.params.get("k")
        ks = sorted({k, *(other for other in PAPER_KS if other < len(scene.trial.val))}) if k else []
        lines = {f"k = {other}": spec.but(k=other) for other in ks} or {"Weighted": spec}
        sweeps.add(screen, scene, lines, f"k = {k}" if k else "Weighted", W, ladder(W))


def _search_facts(scene: CachedScene, spec: Spec, instance: Instance) -> dict[str, Any]:
    explained = scene.explain(spec, instance)
    search = explained.evidence
    assert isinstance(search, Search)
    return {
        "local_accuracy": search.accuracy[-1],
        "diversity": search.diversity[-1],
        "objective": search.objective[-1],
        "came_in": int((explained.selected & ~search.start).sum()),
        "accuracy": lambda: scene.brief_outcome(spec, False).accuracy,
        "swaps": len(search.left),
        "ties": int(search.broke_tie.sum()),
        "start_accuracy": search.accuracy[0],
        "start_diversity": search.diversity[0],
    }
