"""A scene from Python as a file, or in a notebook."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from dessandbox.errors import UserError
from dessandbox.experiment.cached_scene import CachedScene
from dessandbox.experiment.instance import Instance
from dessandbox.experiment.opening import opening_row
from dessandbox.experiment.spec import MethodChoice, Spec, selecting_spec
from dessandbox.files import write_atomically
from dessandbox.methods.words import count
from dessandbox.params import Param, as_text
from dessandbox.publishing.bundle import Bundle
from dessandbox.publishing.page import NOTEBOOK_SECONDS, SECONDS, add_screens, notebook_frame, page
from dessandbox.publishing.svg import svg
from dessandbox.screens.blocks import Block, Picture, lead
from dessandbox.screens.link import Link
from dessandbox.screens.screen import Screen
from dessandbox.screens.stage.colouring import colouring
from dessandbox.screens.stage.view import Staging, intro, title, unused_columns, view


def save(
    scene: CachedScene,
    path: str | Path,
    methods: Iterable[MethodChoice] | None,
    row: int | None,
    include: Iterable[Hashable],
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
    is_svg = path.suffix.lower() == ".svg"
    if not stagings:
        raise UserError("Name at least one method to save.")
    if is_svg and len(stagings) > 1:
        raise UserError("A picture shows one method. Save one for each, or all in one .html page.")
    write_atomically(path, (svg(scene, stagings[0]) if is_svg else _page(scene, stagings, SECONDS)).encode())
    return path


def notebook(scene: CachedScene) -> str:
    return notebook_frame(_page(scene, [_staging(scene, scene.spec, None)], NOTEBOOK_SECONDS))


def _page(scene: CachedScene, stagings: list[Staging], seconds: float) -> str:
    """The screens are built directly, since a scene from Python may exceed the limits of links."""
    screens, menu = [], []
    for number, staging in enumerate(stagings):
        spec, entry = staging.spec.full(), {"entry": str(number)}
        blocks: list[Block] = [lead(intro(scene, spec)), Picture("stage", partial(_view, scene, staging))]
        read = entry | {"row": str(staging.instance.row), "edit": "", "explore_view": staging.tab}
        read |= {"show": staging.show, "paint": staging.paint}
        read |= {"colour": staging.colour} if colouring(scene) else {}
        screens.append(Screen(Link("explore", entry, read=read), blocks=blocks, staging=staging, staged=scene))
        changes = entry | {staging.setting(name): None for name in spec.params}
        menu.append({"label": _label(spec, stagings), "page": "explore", "changes": changes})
    name = f"{scene.data.name}: selecting from {count(len(scene.pool), 'member')}"
    return page(name, add_screens(Bundle(), screens, seconds), menu)


def _label(spec: Spec, stagings: list[Staging]) -> str:
    """Entries for the same method are labelled with the settings in which they differ."""
    namesakes = [other.spec.full().params for other in stagings if title(other.spec) == title(spec)]
    words = [title(spec)]
    for name, value in spec.items:
        if any(params[name] != value for params in namesakes):
            words.append(f"{name} = {as_text(value)}")
    return ", ".join(words)


def _view(scene: CachedScene, staging: Staging) -> dict[str, object]:
    return view(scene, staging) | {"scene": "saved", "names": {"tab": "explore_view"}}


def _staging(scene: CachedScene, spec: Spec, row: int | None) -> Staging:
    rows = Param("row", "Test row", 0, high=len(scene.trial.test) - 1)
    return Staging(spec, Instance(opening_row(scene) if row is None else rows.check(row)), scene.plane.columns)
