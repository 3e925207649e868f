"""The settings that the stage reads and changes, and the numbers that lessons quote from it."""

from dataclasses import replace
from typing import Any, Literal

from dessandbox.experiment import links, script
from dessandbox.experiment.scene import WHOLE_POOL, Instance, Scene
from dessandbox.experiment.spec import Spec
from dessandbox.params import Param
from dessandbox.pool.switches import read_off
from dessandbox.stage import controls
from dessandbox.stage.live import PAINTS, PARTS, TABS, Staging, unused_columns
from dessandbox.ui.controls import instance_picker, saving
from dessandbox.ui.session import current, handiwork, state
from dessandbox.ui.views import stage

MAX_AXIS_CHOICES, MAX_UNUSED = 200, 4


def _choice(name: str, options: dict[str, str]) -> str:
    return state.get(Param(name, name, next(iter(options)), kind=str, choices=tuple(options)))


def read(scene: Scene, spec: Spec, instance: Instance, layout: Literal["explore", "diversity"]) -> Staging:
    """The stage as the visitor's settings have it."""
    tab, linked = f"{layout}_view", links.linked_params(spec)
    staging = Staging(spec, instance, current.axes(scene), layout, _choice(tab, TABS[layout]), show="validation")
    staging = replace(staging, unused=unused_columns(scene)[:MAX_UNUSED])
    hideable = {param.name: (linked[param.name].name, param.label) for param in controls.on_stage(spec)}
    hideable |= {"row": ("row", "Test row"), "tab": (tab, "Tabs")}
    if layout == "explore":
        paint = _choice("paint", PAINTS)
        member = state.get(Param("member", "Member", 0, high=len(scene.pool) - 1)) if paint == "member" else 0
        staging = replace(staging, show=_choice("show", PARTS), paint=paint, member=member)
        own = {"show": "Points", "find": "Find an instance"}
        own |= {"paint": "Background", "member": "Member"} if scene.plane.flat else {"axes": "Axes"}
        hideable |= {name: (name, label) for name, label in own.items()}
    return replace(staging, hidden=frozenset(name for name, named in hideable.items() if not state.shown(*named)))


def show(scene: Scene, staging: Staging) -> None:
    """The stage, with its numbers for lessons, its code, and the offer to save it."""
    names = {f"param.{name}": param.name for name, param in links.linked_params(staging.spec).items()}
    names |= {name: name for name in ("show", "paint", "member", "axes")} | {"tab": f"{staging.layout}_view"}

    places = scene.whole.trial.places.tolist()

    def commit(changes: dict[str, str]) -> None:
        instance_picker.pin(changes)
        if turned := {places[int(name[3:])]: on == "true" for name, on in changes.items() if name.startswith("on.")}:
            handiwork.step(handiwork.POOL, _switch, turned, places)
        state.put(**{names[name]: value for name, value in changes.items() if name in names})

    if refusal := handiwork.refusal():
        state.run().notices.append(refusal)
    switches = staging.layout == "explore" and state.shown("tools", "Tools")
    stage.show(scene, staging, commit, axes=_axes(scene, staging), switches=switches)
    saving.offer(scene, staging)
    state.run().code.append(script.explanation(scene, staging.spec, staging.instance))
    state.run().facts.update(vote_facts(scene, staging.spec, staging.instance))


def _switch(turned: dict[int, bool], places: list[int]) -> None:
    off = {place for place in (*read_off(state.raw("off")), *turned) if not turned.get(place, False)}
    handiwork.put_off(off, places)
    state.clear("member")
    if state.raw("paint") == "member":
        state.clear("paint")


def _axes(scene: Scene, staging: Staging) -> dict[str, Any] | None:
    """The columns that can be axes, by their positions in links. Of very many, those that say most about the class."""
    if scene.plane.flat or staging.layout != "explore":
        return None
    position = scene.data.X.columns.get_loc
    offered = dict.fromkeys([*scene.relevant_columns()[:MAX_AXIS_CHOICES], *staging.axes])
    return {
        "columns": [[str(position(column)), str(column)] for column in offered],
        "chosen": [str(position(column)) for column in staging.axes],
    }


def vote_facts(scene: Scene, spec: Spec, instance: Instance) -> dict[str, Any]:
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
        "members_right": int((pool.classes[pool.votes] == truth).sum()),
    }
