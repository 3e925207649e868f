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
from dessandbox.screens.screen import Screen
from dessandbox.screens.settings import linked_params
from dessandbox.screens.stage.colouring import colour_options, colouring
from dessandbox.screens.stage.view import Staging, unused_columns, view

MAX_UNUSED = 4


def add_stage(screen: Screen, scene: CachedScene, staging: Staging) -> Staging:
    """The `staging` names the methods, the instance and the layout. The link says the rest."""
    link, layout, linked = screen.link, staging.layout, linked_params(staging.spec)
    staging = replace(staging, axes=setups.axes(link, scene), measure=link.get("measure"))
    hidden = {param.name for param in staging.params if not link.shows(linked[param.name].name, param.label)}
    names = {f"param.{name}": param.name for name, param in linked.items()}
    own = {"row": "row", "measure": "measure", "steps": "steps"}
    if layout != "chain":
        names["tab"] = own["tab"] = f"{layout}_view"
        staging = replace(staging, tab=link.get(own["tab"]), show="validation")
    if layout == "explore":
        member = link.get("member", high=len(scene.pool) - 1) if link.get("paint") == "member" else 0
        staging = replace(staging, show=link.get("show"), paint=link.get("paint"), member=member)
        own |= {name: name for name in ("show", "find", *(("paint", "member") if scene.plane.flat else ("axes",)))}
        if colouring(scene):
            own["colour"] = "colour"
            staging = replace(staging, colour=link.get("colour", choices=tuple(colour_options(scene))))
    hidden |= {name for name, setting in own.items() if not link.shows(setting)}
    hidden |= set(link.absent_layers())
    if isinstance(scene.display, PictureDisplay) and not link.shows("editor"):
        hidden.add("editor")
    unused = unused_columns(scene)[:MAX_UNUSED] if link.shows("details") else ()
    staging = replace(staging, hidden=frozenset(hidden), unused=unused)

    extra: dict[str, Any] = {"names": names, "switches": layout == "explore" and link.shows("tools")}
    if not scene.plane.flat and layout == "explore" and "axes" not in hidden:
        chosen = [setups.columns_text(scene, (column,)) for column in staging.axes]
        extra["axes"] = {"columns": list(editor.axis_choices(scene, staging.axes).items()), "chosen": chosen}
    add_view(screen, scene, staging, **extra)
    return staging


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
