"""A scene from Python as a file, or in a notebook."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from pathlib import Path

from dessandbox.errors import UserError
from dessandbox.experiment.scene import Instance, Scene
from dessandbox.experiment.spec import MethodChoice, Spec, selecting_spec
from dessandbox.files import write_atomically
from dessandbox.params import Param
from dessandbox.publishing.page import notebook_frame, page
from dessandbox.publishing.svg import svg
from dessandbox.screens.stage.view import Staging, unused_columns


def save(
    scene: Scene, path: str | Path, methods: Iterable[MethodChoice] | None, row: int | None, include: Iterable[Hashable]
) -> Path:
    """See `Scene.save`."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in (".html", ".htm", ".svg"):
        raise UserError(f"A scene is saved as .html or .svg, and {path.name!r} is neither.")
    if not path.parent.is_dir():
        raise UserError(f"The folder {str(path.parent)!r} does not exist.")
    given = [methods] if isinstance(methods, str) else methods
    specs = [scene.spec] if given is None else dict.fromkeys(map(selecting_spec, given))
    asked = [include] if isinstance(include, str) else list(include)
    if absent := [column for column in asked if column not in (*scene.data.X, *unused_columns(scene))]:
        raise UserError(f"include names the column {absent[0]!r}, which the scene's data lacks.")
    unused = tuple(column for column in unused_columns(scene) if column in asked)
    stagings = [replace(_staging(scene, spec, row), unused=unused) for spec in specs]
    still = path.suffix.lower() == ".svg"
    if not stagings:
        raise UserError("Name at least one method to save.")
    if still and len(stagings) > 1:
        raise UserError("A picture shows one method. Save one for each, or all in one .html page.")
    write_atomically(path, (svg(scene, stagings[0]) if still else page(scene, stagings)).encode())
    return path


def notebook(scene: Scene) -> str:
    return notebook_frame(scene, _staging(scene, scene.spec, None))


def _staging(scene: Scene, spec: Spec, row: int | None) -> Staging:
    rows = Param("row", "Test row", 0, high=len(scene.trial.test) - 1)
    return Staging(spec, Instance(scene.opening_row() if row is None else rows.check(row)), scene.plane.columns)
