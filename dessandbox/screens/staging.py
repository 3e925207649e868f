"""The stage as a link has it, and the numbers that lessons quote from it."""

from dataclasses import replace
from typing import Any

from dessandbox.data.display import PictureDisplay
from dessandbox.experiment import script
from dessandbox.experiment.cached_scene import WHOLE_POOL, CachedScene
from dessandbox.experiment.instance import Instance
from dessandbox.experiment.spec import Spec
from dessandbox.methods.words import count
from dessandbox.pool.abstentions import labels_of
from dessandbox.screens import editor, setups
from dessandbox.screens.blocks import Picture, note
from dessandbox.screens.link import Link
from dessandbox.screens.screen import Screen
from dessandbox.screens.settings import tab_setting
from dessandbox.screens.stage.colouring import colour_options, colouring
from dessandbox.screens.stage.view import Staging, unused_columns, view

MAX_UNUSED = 4


def add_stage(screen: Screen, scene: CachedScene, staging: Staging) -> Staging:
    """The `staging` names the methods, the instance and the layout. The link says the rest."""
    link, is_explore = screen.link, staging.layout == "explore"
    staging = replace(staging, axes=setups.axes(link, scene), measure=link.get("measure"))
    labels = {staging.setting(param.name): param.label for param in staging.params}
    hidden = {setting for setting, label in labels.items() if not link.shows(setting, label)}
    controls = {name: name for name in ("row", "measure", "steps")}  # each with the name that links have for it
    extra: dict[str, Any] = {}
    if staging.layout != "chain":
        controls["tab"] = tab_setting(staging.layout)
        extra["names"] = {"tab": controls["tab"]}
        staging = replace(staging, tab=link.get(controls["tab"]), show="validation")
    if is_explore:
        staging = _with_map_options(link, scene, staging)
        controls |= {name: name for name in _map_controls(scene)}
    hidden |= {name for name, in_link in controls.items() if not link.shows(in_link)}
    hidden |= set(link.absent_layers())
    if isinstance(scene.display, PictureDisplay) and not link.shows("editor"):
        hidden.add("editor")
    unused = unused_columns(scene)[:MAX_UNUSED] if link.shows("details") else ()
    staging = replace(staging, hidden=frozenset(hidden), unused=unused)

    extra["switches"] = is_explore and link.shows("tools")
    if is_explore and not scene.plane.flat and "axes" not in hidden:
        chosen = [setups.columns_text(scene, (column,)) for column in staging.axes]
        extra["axes"] = {"columns": list(editor.axis_choices(scene, staging.axes).items()), "chosen": chosen}
    add_view(screen, scene, staging, **extra)
    return staging


def _with_map_options(link: Link, scene: CachedScene, staging: Staging) -> Staging:
    paint = link.get("paint")
    member = link.get("member", high=len(scene.pool) - 1) if paint == "member" else 0
    staging = replace(staging, show=link.get("show"), paint=paint, member=member)
    if colouring(scene):
        return replace(staging, colour=link.get("colour", choices=tuple(colour_options(scene))))
    return staging


def _map_controls(scene: CachedScene) -> list[str]:
    names = ["show", "find"]
    names += ["paint", "member"] if scene.plane.flat else ["axes"]
    return [*names, "colour"] if colouring(scene) else names


def add_view(screen: Screen, scene: CachedScene, staging: Staging, **extra: Any) -> None:
    """A stage, with its instance's numbers and code."""
    screen.staging, screen.staged = staging, scene
    screen.facts |= vote_facts(scene, staging.spec, staging.instance)
    content = view(scene, staging) | extra | {"scene": setups.scene_query(screen.link)}
    content["layered"] = screen.link.layers is not None
    screen.add(Picture("stage", lambda: content))
    for spec in filter(None, (staging.spec, staging.versus)):
        screen.code.append(script.explanation(scene, spec, staging.instance))


def note_members_off(screen: Screen, scene: CachedScene) -> None:
    """For a page that does not show the members themselves."""
    if off := int((~scene.on).sum()):
        screen.add(
            note(f"This leaves out {count(off, 'member')} of {len(scene.on)} that you switched off. See the Pool page.")
        )


def vote_facts(scene: CachedScene, spec: Spec, instance: Instance) -> dict[str, Any]:
    explained, pool, truth = scene.explain(spec, instance), scene.explain(WHOLE_POOL, instance), scene.truth(instance)
    facts = {
        "row": instance.row,
        "members_off": int((~scene.on).sum()),
        "selected": int(explained.selected.sum()),
        "prediction": explained.label,
        "pool_prediction": pool.label,
    }
    if truth is None:  # a made-up point is neither right nor wrong
        return facts
    return facts | {
        "truth": truth,
        "method_right": int(explained.label == truth),
        "pool_right": int(pool.label == truth),
        "members_right": int((labels_of(pool.votes, pool.classes) == truth).sum()),
    }
