"""The bundle for some of the course's links, with as many values of each slider as the site has room for."""

from collections.abc import Iterable, Sequence

from dessandbox.params import as_text
from dessandbox.publishing import course
from dessandbox.publishing.bundle import Bundle, screen_of, sides_of
from dessandbox.publishing.grids import MAX_STOPS, Grid, combinations, whole_grid
from dessandbox.publishing.serializing import Offered
from dessandbox.screens.link import Settings
from dessandbox.screens.screen import Screen
from dessandbox.screens.stage.view import Staging

QUICK_METHODS = ("knora-e", "ensemble", "ola", "knora-u")  # quick enough to work out for every cell of every map
# The least number of values that a slider has: in the scene that the site opens on, and in the others.
MANY_STOPS, FEW_STOPS = 6, 4


def bundle_of(links: Iterable[tuple[str, Settings]], offered: Offered) -> Bundle:
    bundle = Bundle(offered)
    for page, settings in links:
        screen = screen_of(page, settings)
        if screen.failure:  # a plug-in may not suit every scene, and its menu then does not offer it
            continue
        sides = sides_of(screen)
        has_first_pool = settings.get("pool") == course.POOLS[0]
        is_first_scene = has_first_pool and settings.get("data") == course.DATA[0]
        is_quick = has_first_pool and all(side.spec.id in QUICK_METHODS for side in sides)
        grids = [_grid(side, is_first_scene) for side in sides]
        for variant in (screen, *_other_sweeps(screen, grids)):
            bundle.add(variant, grids, cells=is_quick or (is_first_scene and page == "diversity"))
    return bundle


def _other_sweeps(screen: Screen, grids: Sequence[Grid]) -> list[Screen]:
    """The sweep over w is drawn for the stage's other settings, so each combination of those has its own screen."""
    if screen.staging is None or screen.staging.tab != "sweep":
        return []
    link = screen.link
    without_w = {name: list(map(as_text, values)) for name, values in grids[0].items() if name != "w"}
    others = [changes for changes in combinations(without_w) if not changes.items() <= link.read.items()]
    return [screen_of(link.page, link.settings | changes) for changes in others]


def _grid(staging: Staging, is_first_scene: bool) -> Grid:
    least = FEW_STOPS
    if is_first_scene:
        least = MAX_STOPS if staging.spec.id in QUICK_METHODS else MANY_STOPS
    # A switch doubles the work and the size, so only Chains and the first scene's Explore have theirs.
    has_switches = staging.layout == "chain" or (is_first_scene and staging.layout == "explore")
    return whole_grid(staging, least, [param.name for param in staging.params if param.numeric or has_switches])
