"""Where a scene's rows, and its members' decision regions, lie on a map."""

from collections.abc import Hashable

import numpy as np

from dessandbox.arrays import Bools, Floats, Ints
from dessandbox.experiment.cached_scene import CachedScene, cached
from dessandbox.experiment.instance import Instance
from dessandbox.experiment.plane import Plane
from dessandbox.pool.models import is_made_of_trees
from dessandbox.pool.outputs import Outputs

MOST_STRAIGHT, MOST_WINDING = 60, 12  # boundaries on one map
STRAIGHT_POINTS = 6  # two lines, each with its ends and the gap after it


@cached
def plane_on(scene: CachedScene, columns: tuple[Hashable, ...]) -> Plane:
    """The map with these two columns as its axes, or with none, the projection."""
    return scene.plane if columns == scene.plane.columns else Plane(scene.parts, columns)


@cached
def points(scene: CachedScene, columns: tuple[Hashable, ...], part: str) -> Floats:
    """Where the rows of one of `PARTS` lie on the map with these columns."""
    return plane_on(scene, columns).project(scene.parts.part(part)[0])


@cached
def point(scene: CachedScene, columns: tuple[Hashable, ...], instance: Instance) -> Floats:
    if instance.edits:
        return plane_on(scene, columns).project(scene.raw_row(instance))[0]
    return points(scene, columns, "test")[instance.row]


@cached
def grid(scene: CachedScene) -> Outputs:
    """The members' outputs for the cells of a flat plane."""
    if scene.setup.off:
        return scene.pool.share_of(grid(scene.whole), scene.on)
    cells = scene.plane.grid
    rows = scene.parts.raw_test.iloc[np.zeros(len(cells), dtype=int)].reset_index(drop=True)
    return scene.trial.outputs(scene.parts.encoder.overwrite(rows, dict(enumerate(cells.T))))


def member_regions(scene: CachedScene, member: int) -> Ints:
    return np.searchsorted(scene.classes, scene.pool.classes)[grid(scene).votes[:, member]]


@cached
def square_members(scene: CachedScene) -> Bools:
    """Which members are drawn square, and not smoothed."""
    return np.array([is_made_of_trees(member.estimator) for member in scene.pool.members])


@cached
def boundary(scene: CachedScene, member: int) -> Floats:
    if scene.setup.off:
        return boundary(scene.whole, int(np.flatnonzero(scene.on)[member]))
    return scene.plane.boundary(member_regions(scene, member), square_members(scene)[member])


@cached
def most_boundaries(scene: CachedScene) -> int:
    """How many members' boundaries a map has room for."""
    is_straight = all(len(boundary(scene, member)) <= STRAIGHT_POINTS for member in range(len(scene.pool)))
    return MOST_STRAIGHT if is_straight else MOST_WINDING


def drawn_members(scene: CachedScene, ranked: Ints) -> Ints:
    """Those of the ranked members whose boundaries are drawn. The best are often alike, so they come from all ranks."""
    room = min(len(ranked), most_boundaries(scene))
    return ranked[np.arange(room) * len(ranked) // max(room, 1)]
