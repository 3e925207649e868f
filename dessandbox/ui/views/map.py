"""What the maps of all pages draw from a scene."""

from collections.abc import Hashable

from dessandbox.experiment.plane import Plane
from dessandbox.experiment.scene import WHOLE_POOL, Scene
from dessandbox.experiment.spec import Spec
from dessandbox.figures import maps


def rows(scene: Scene, axes: tuple[Hashable, ...], part: str) -> maps.Rows:
    return maps.Rows(scene.points(axes, part), scene.codes(part), scene.classes, f"{part.capitalize()} row")


def backdrop(scene: Scene, spec: Spec, paint: str, member: int = 0) -> maps.Backdrop | None:
    def draw() -> maps.Backdrop:
        regions, plane = scene.regions(spec), scene.plane
        if paint == "count":
            return maps.scale_backdrop(plane, regions.n_selected.astype(float), len(scene.pool), "Members selected")
        if paint == "member":
            return maps.mask_backdrop(plane, regions.selected(member), "Selected here")
        if paint == "departs":
            return maps.mask_backdrop(plane, regions.labels != scene.regions(WHOLE_POOL).labels, "Overrules the pool")
        return maps.class_backdrop(plane, regions.labels)

    return scene.cache.get(("backdrop", spec, paint, member), draw) if scene.plane.flat else None


def thumbnail(scene: Scene, member: int) -> str:
    return scene.cache.get(
        ("thumbnail", member), lambda: maps.class_backdrop(scene.plane, scene.member_regions(member), 170, 56).picture
    )


def caveat(plane: Plane) -> str:
    """What a map that is not flat leaves out."""
    if plane.kept is not None:
        return f"This projection keeps {plane.kept:.0%} of the variance, so true neighbours can look far apart."
    scattered = " Rows with equal values are scattered a little." if plane.scattered else ""
    return "" if plane.flat else f"Distances use all columns, so true neighbours can look far apart.{scattered}"
