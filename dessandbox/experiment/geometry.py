"""Where a scene's rows, and its members' decision regions, lie on a map."""

from collections.abc import Hashable

import numpy as np

from dessandbox.arrays import Floats, Ints
from dessandbox.experiment.plane import Plane
from dessandbox.experiment.scene import Instance, Scene, cached
from dessandbox.pool.outputs import Outputs


@cached
def plane_on(scene: Scene, columns: tuple[Hashable, ...]) -> Plane:
    """The map with these two columns as its axes, or with none, the projection."""
    return scene.plane if columns == scene.plane.columns else Plane(scene.parts, columns)


@cached
def points(scene: Scene, columns: tuple[Hashable, ...], part: str) -> Floats:
    """Where the rows of one of `PARTS` lie on the map with these columns."""
    return plane_on(scene, columns).project(scene.parts.part(part)[0])


@cached
def point(scene: Scene, columns: tuple[Hashable, ...], instance: Instance) -> Floats:
    if instance.edits:
        return plane_on(scene, columns).project(scene.raw_row(instance))[0]
    return points(scene, columns, "test")[instance.row]


@cached
def grid(scene: Scene) -> Outputs:
    """The members' outputs for the cells of a flat plane."""
    if scene.setup.off:
        return scene.pool.share_of(grid(scene.whole), scene.on)
    cells = scene.plane.grid
    rows = scene.parts.raw_test.iloc[np.zeros(len(cells), dtype=int)].reset_index(drop=True)
    return scene.trial.outputs(scene.parts.encoder.overwrite(rows, dict(enumerate(cells.T))))


def member_regions(scene: Scene, member: int) -> Ints:
    return np.searchsorted(scene.classes, scene.pool.classes)[grid(scene).votes[:, member]]


@cached
def boundary(scene: Scene, member: int) -> Floats:
    if scene.setup.off:
        return boundary(scene.whole, int(np.flatnonzero(scene.on)[member]))
    return scene.plane.boundary(member_regions(scene, member))
