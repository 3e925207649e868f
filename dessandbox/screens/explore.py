"""Who is selected for one instance, how they vote, and why."""

import math
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import pandas as pd

from dessandbox.errors import UserError
from dessandbox.experiment.cached_scene import WHOLE_POOL, CachedScene
from dessandbox.experiment.comparison import fixes_and_breaks
from dessandbox.experiment.instance import Instance
from dessandbox.experiment.spec import Spec, for_measure
from dessandbox.figures.why import member_order
from dessandbox.methods.evidence import Neighbourhood
from dessandbox.methods.registry import METHODS, by_family
from dessandbox.params import as_text
from dessandbox.pool.abstentions import vote_text
from dessandbox.screens import editor, setups
from dessandbox.screens.blocks import Button, Edit, Group, Html, Text, change, escape, lead, note
from dessandbox.screens.link import Link, parse
from dessandbox.screens.screen import Screen
from dessandbox.screens.settings import Owner, exact_settings, linked_params, setting_name
from dessandbox.screens.stage.colouring import colouring
from dessandbox.screens.stage.controls import on_stage
from dessandbox.screens.stage.view import Staging, intro
from dessandbox.screens.staging import add_stage

START = "start"  # the lesson for newcomers
ACCURACY_ON, CHOSEN_ON = "accuracy_on_", "chosen_on_"  # how the names of the numbers for one colour begin
OPEN_START = {"do": "open", "settings": {"lesson": START}, "page": "explore"}


def method_names() -> dict[str, str]:
    return {info.id: info.name for info in by_family()}


def plugin_methods() -> list[str]:
    return [id for id in METHODS if not METHODS[id].built_in]


def add_method_menu(screen: Screen, **look: Any) -> Spec:
    """For a page that shows none of the method's parameters, so a newly chosen one starts from its defaults."""
    screen.choice("method", method_names(), edit={"do": "plain-method"}, **look)
    spec = setups.method(screen.link)
    usual = for_measure(Spec(spec.id), screen.link.get("measure")).full().params
    if changed := [f"{name}={as_text(value)}" for name, value in spec.items if value != usual[name]]:
        screen.add(note(f"With {', '.join(changed)}, as set on Explore."))
    return spec


def fill(screen: Screen, further_pages: Mapping[str, str]) -> None:
    """`further_pages` are the titles, by address, of those that buttons under the stage lead to."""
    link, opening = screen.link, Group("row", key="opening", align="center")
    screen.blocks.insert(0, opening)
    spec, versus = setups.method(link), setups.versus(link)
    with screen.inside(screen.bar):
        screen.control("method", "menu", options=method_names(), edit={"do": "method"}, inline=True, width=170)
        screen.control("versus", "menu", options={"": "None"} | method_names(), inline=True, width=140)
    with screen.more():
        _add_other_params(screen, spec, "method")
        if versus:
            screen.add(Html(f"<b>The second method, {escape(METHODS[versus.id].name)}</b>"))
            _add_other_params(screen, versus, "versus")
    screen.begin_live()
    scene = screen.scene()
    if "lesson" not in link.settings:  # a lesson has words of its own
        opening.blocks.append(Html(f'<p class="lead">{escape(intro(scene, spec))}</p>'))
        if link.shows("navigation"):
            opening.blocks.append(Button("Start here", OPEN_START, "primary", key="start-here"))
    instance = setups.instance(link, scene)
    editor.add_text_editor(screen, scene, instance)
    if add_stage(screen, scene, Staging(spec, instance, (), versus=versus)).tab == "rows":
        editor.add_instance_editor(screen, scene, instance)
    _add_facts(screen, scene, spec, versus)
    _add_facts_by_colour(screen, scene, spec)
    if isinstance(evidence := scene.explain(spec, instance).evidence, Neighbourhood):
        screen.facts["perfect"] = int(evidence.right.all(axis=0).sum())
    sampled = (text for text in scene.data.notes if text.kind == "sample")
    screen.add(*map(note, (*scene.pool.notes, *sampled)))
    if "lesson" not in link.settings and link.shows("navigation"):
        with screen.group(key="papers", align="center"):
            screen.add(*(Button(f"{title} →", change(page)) for page, title in further_pages.items()))
    if link.shows("details"):
        with screen.group("expander", "The rule, its source, and every member", key="details"):
            _add_details(screen, scene, spec, instance)


def _add_other_params(screen: Screen, spec: Spec, owner: Owner) -> None:
    """Those that have no control on the stage."""
    leading = [param.name for param in on_stage(spec)]
    for name in spec.described:
        if name not in leading:
            screen.control(setting_name(name, owner))


def _add_facts(screen: Screen, scene: CachedScene, spec: Spec, versus: Spec | None) -> None:
    def accuracy(of: Spec) -> Any:
        return lambda: scene.brief_outcome(of, False).accuracy

    def only_right(rival: Spec, which: int) -> Any:
        return lambda: int(fixes_and_breaks(*(scene.brief_outcome(of, False) for of in (spec, rival)))[which].sum())

    screen.facts.update(accuracy=accuracy(spec), pool_accuracy=accuracy(WHOLE_POOL), members=len(scene.pool))
    screen.facts.update(knn_accuracy=accuracy(Spec("knn")), forest_accuracy=accuracy(Spec("random-forest")))
    screen.facts.update(fixed=only_right(WHOLE_POOL, 0), broken=only_right(WHOLE_POOL, 1))
    screen.facts.update(best_accuracy=accuracy(Spec("best")), oracle=accuracy(Spec("oracle")))
    if versus:
        screen.facts.update(versus_accuracy=accuracy(versus), wins=only_right(versus, 0), losses=only_right(versus, 1))


def _add_facts_by_colour(screen: Screen, scene: CachedScene, spec: Spec) -> None:
    """For each value that the map can be coloured by: the accuracy, and how often the member in question is chosen."""
    coloured, staging = colouring(scene), screen.staging
    if coloured is None or staging is None:
        return

    def accuracy(value: str) -> float:
        return coloured.shares(scene.brief_outcome(spec, False).right).get(value, math.nan)

    def chosen(value: str) -> float:
        return coloured.shares(scene.selection(spec).weights[:, staging.member] > 0).get(value, math.nan)

    for value in coloured.values:
        screen.facts[f"{ACCURACY_ON}{value}"] = partial(accuracy, value)
        if staging.paint == "member":
            screen.facts[f"{CHOSEN_ON}{value}"] = partial(chosen, value)


def _add_details(screen: Screen, scene: CachedScene, spec: Spec, instance: Instance) -> None:
    def members() -> pd.DataFrame:
        why = scene.explain(spec, instance)
        columns = {"Member": scene.pool.names, why.evidence.measure: why.competence, "Weight": why.weights}
        votes = [vote_text(code, why.classes) for code in why.votes]
        return pd.DataFrame(columns | {"Vote": votes}).iloc[member_order(why)]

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
    return exact_settings(new) | {"method": new.id}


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
