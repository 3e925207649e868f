"""Who is selected for one instance, how they vote, and why."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from dessandbox.errors import UserError
from dessandbox.experiment.comparison import fixes_and_breaks
from dessandbox.experiment.scene import WHOLE_POOL, Instance, Scene
from dessandbox.experiment.spec import Spec
from dessandbox.figures.why import member_order
from dessandbox.methods.registry import METHODS, by_family
from dessandbox.screens import editor, setups
from dessandbox.screens.blocks import Control, Edit, Text, heading, lead, note
from dessandbox.screens.link import Link, parse
from dessandbox.screens.screen import Screen
from dessandbox.screens.settings import linked_params
from dessandbox.screens.stage.controls import on_stage
from dessandbox.screens.staging import add_stage

HANDFUL = ("ensemble", "ola", "knora-e", "br-des", "pcc-des", "uwddiv")


def method_names() -> dict[str, str]:
    return {info.id: info.name for info in by_family()}


def own_methods() -> list[str]:
    """Those of plug-ins."""
    return [id for id in METHODS if not METHODS[id].built_in]


def add_method_menu(screen: Screen, **look: Any) -> Spec:
    """For a page that shows none of the method's parameters, so a newly chosen one starts from its defaults."""
    screen.choice("method", method_names(), edit={"do": "plain-method"}, **look)
    spec = setups.method(screen.link)
    if spec.changed:
        screen.add(note(f"With {spec.without_defaults().params_text.replace(':', ', ')}, as set on Explore."))
    return spec


def fill(screen: Screen) -> None:
    link = screen.link
    spec = setups.method(link)
    with screen.group(align="center", tight=True, key="methods"):
        _add_methods(screen, spec.id)
        with screen.more():
            leading = [param.name for param in on_stage(spec)]
            for name, param in linked_params(spec).items():
                if name not in leading:
                    screen.control(param.name)
    screen.begin_live()
    scene = screen.scene()
    instance = setups.instance(link, scene)
    if add_stage(screen, scene, spec, instance, "explore").tab == "rows":
        editor.add_instance_editor(screen, scene, instance)
    _add_facts(screen, scene, spec)
    sampled = (text for text in scene.data.notes if text.startswith("A stratified sample"))
    screen.add(*map(note, (*scene.pool.notes, *sampled)))
    with screen.group("expander", "The rule, its source, and every member", key="details"):
        _add_details(screen, scene, spec, instance)


def _add_methods(screen: Screen, id: str) -> None:
    """A handful of methods at a click, and the rest by family."""
    if not screen.link.shows("method"):
        screen.add(heading(METHODS[id].name))
        return
    near = {one: METHODS[one].name for one in (*HANDFUL, *own_methods()[:1], id)}
    look: dict[str, Any] = {"edit": {"do": "method"}, "labelled": False}
    screen.control("method", "buttons", options=near, **look)
    every = {info.id: f"{info.name} · {info.family.lower()}" for info in by_family()}
    look |= {"key": "other-method", "width": 150}
    screen.add(Control("menu", screen.link.params["method"], None, every, placeholder=f"{len(every)} methods…", **look))


def _add_facts(screen: Screen, scene: Scene, spec: Spec) -> None:
    def accuracy(of: Spec) -> Any:
        return lambda: scene.brief_outcome(of, False).accuracy

    def changed(which: int) -> int:
        own, pool = (scene.brief_outcome(of, False) for of in (spec, WHOLE_POOL))
        return int(fixes_and_breaks(own, pool)[which].sum())

    screen.facts.update(accuracy=accuracy(spec), pool_accuracy=accuracy(WHOLE_POOL), members=len(scene.pool))
    screen.facts.update(knn_accuracy=accuracy(Spec("knn")), forest_accuracy=accuracy(Spec("random-forest")))
    screen.facts.update(fixed=lambda: changed(0), broken=lambda: changed(1))


def _add_details(screen: Screen, scene: Scene, spec: Spec, instance: Instance) -> None:
    def members() -> pd.DataFrame:
        why = scene.explain(spec, instance)
        columns = {"Member": scene.pool.names, why.evidence.measure: why.competence, "Weight": why.weights}
        return pd.DataFrame(columns | {"Vote": np.asarray(why.classes)[why.votes]}).iloc[member_order(why)]

    info = METHODS[spec.id]
    screen.add(lead(info.description), *([Text("formula", info.rule)] if info.rule else ()))
    screen.add(
        note(
            "E is the selected ensemble, m one of M members, x the instance, v a validation row at distance d, "
            f"N the neighbourhood and C the number of classes. {info.reference}"
        )
    )
    screen.table("members", members)


def _plain_method(link: Link, edit: Edit) -> dict[str, Any]:
    new = Spec(edit["value"] or setups.method_id(link))  # a menu can be cleared
    return {param.name: None for param in linked_params(new).values()} | {"method": new.id}


def _next_method(link: Link, edit: Edit) -> dict[str, Any]:
    """It keeps what the visitor chose: not the last method's defaults, nor values that it cannot take."""
    old = {param.name: param.default for param in linked_params(Spec(setups.method_id(link))).values()}
    changes = _plain_method(link, edit)
    for param in linked_params(Spec(changes["method"])).values():
        with suppress(UserError):
            value = parse(param, link.settings[param.name]) if param.name in link.settings else param.default
            if value == param.default or value != old.get(param.name, param.default):
                del changes[param.name]
    return changes


EDITS = {"method": _next_method, "plain-method": _plain_method}
