"""Which screens the whole course holds besides its lessons: some scenes with the main methods, and the other pages."""

import itertools
from collections.abc import Iterator

from dessandbox.data.generators import GENERATORS
from dessandbox.experiment.frontier import CURVES
from dessandbox.experiment.inputs import FROM_FILE
from dessandbox.pool.switches import write_off
from dessandbox.screens import scenes, toy
from dessandbox.screens.explore import plugin_methods
from dessandbox.screens.link import Link, Settings
from dessandbox.screens.pages import PAGES
from dessandbox.screens.results import SHIPPED_NAMES

Links = Iterator[tuple[str, Settings]]  # each a page and its settings

DATA = (*GENERATORS, "penguins", "sonar", "ionosphere", "digits", "sentences")
POOLS = ("local-linear", "bagged-trees", "bagged-perceptrons")
METHODS = ("knora-e", "ensemble", "ola", "knora-u", "br-des", "pcc-des", "uwddiv", "gate")
# The data sets whose rows are pictures or texts, each with the one pool that it gets.
DISPLAYED_DATA = {"digits": "patches", "sentences": FROM_FILE}
METHODS_BY_MEMBER = ("knora-e", "ola", "gate")  # for these, such a scene also shows where each member is chosen
POOLS_WITHOUT_STAGE = ("bagged-stumps", "boosted-stumps")  # only on Pool, since stages take most of a site's room


def pools_of(data: str) -> tuple[str, ...]:
    return (DISPLAYED_DATA[data],) if data in DISPLAYED_DATA else POOLS


def links_of_scene(data: str, pool: str) -> Links:
    """A page that has no choice of links here is published as it opens."""
    scene = {"data": data, "pool": pool}
    chosen = {"explore": _explore, "pool": _pool, "compare": _compare, "chains": _chains, "diversity": _diversity}
    for id, page in PAGES.items():
        if page.has_scene:
            yield from chosen[id](scene) if id in chosen else [(id, scene)]


def links_without_scene() -> Links:
    chosen = {"losses": links_of_toy_example, "benchmark": _benchmark}
    for id, page in PAGES.items():
        if page.fill and not page.has_scene:
            yield from chosen[id]() if id in chosen else [(id, {})]


def links_of_toy_example() -> Links:
    yield "losses", {}
    for preset, size in itertools.product(toy.PRESETS, range(toy.MIN_MEMBERS, toy.MAX_MEMBERS + 1)):
        yield "losses", {"preset": preset, "classifiers": str(size)}


def _benchmark() -> Links:
    for result, tab in itertools.product(SHIPPED_NAMES, ("ranks", "scores")):
        yield "benchmark", {"result": result, "benchmark_view": tab}


def _methods() -> list[str]:
    return [*METHODS, *plugin_methods()]


def _members(scene: Settings) -> range:
    return range(len(scenes.scene(Link("pool", dict(scene))).pool))


def _explore(scene: Settings) -> Links:
    for method in _methods():
        yield "explore", scene | {"method": method}
        for versus in _methods():
            yield "explore", scene | {"method": method, "versus": versus}


def _pool(scene: Settings) -> Links:
    for method, tab in itertools.product(_methods(), ("members", "diversity", "table")):
        yield "pool", scene | {"method": method, "pool_view": tab}
    yield "pool", scene | {"pool_view": "building"}
    if scene["data"] in DISPLAYED_DATA:
        for method in METHODS_BY_MEMBER:
            on_tab = scene | {"method": method, "pool_view": "chosen"}
            yield "pool", on_tab
            for member in _members(scene):
                yield "pool", on_tab | {"member": str(member)}
    if scene["pool"] == POOLS[0]:
        for pool, tab in itertools.product(POOLS_WITHOUT_STAGE, ("members", "building")):
            yield "pool", scene | {"pool": pool, "pool_view": tab}


def _compare(scene: Settings) -> Links:
    yield "compare", scene | {"compare_view": "scores"}
    if scene["pool"] == FROM_FILE:
        yield from _costs(scene)
    for method in _methods():
        yield "compare", scene | {"method": method, "compare_view": "matrix"}


def _costs(scene: Settings) -> Links:
    """The chart of cost, and what its points open. The points of a curve are values of one screen's slider."""
    yield "compare", scene | {"compare_view": "cost"}
    for method in (*CURVES, "best", "greedy"):
        yield "explore", scene | {"method": method}
    members = _members(scene)
    for all_but_one in itertools.combinations(members, len(members) - 1):
        yield "explore", scene | {"method": "best", "off": write_off(all_but_one)}


def _chains(scene: Settings) -> Links:
    if scene["pool"] == POOLS[0]:
        for tab in ("tree", "labels", "methods"):
            yield "chains", scene | {"chains_view": tab}


def _diversity(scene: Settings) -> Links:
    if scene["pool"] == POOLS[0]:
        yield "diversity", scene
        yield "diversity", scene | {"diversity_view": "sweep"}
