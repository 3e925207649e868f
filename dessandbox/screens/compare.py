"""Many methods on the current split."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from dessandbox.experiment import comparison, script
from dessandbox.experiment.cached_scene import CachedScene
from dessandbox.experiment.order import member_shares
from dessandbox.experiment.spec import Spec, display_name, for_measure, id_of, method_spec
from dessandbox.experiment.sweep import ladder
from dessandbox.figures import compare
from dessandbox.methods.registry import METHODS
from dessandbox.screens import frontier, method_lists, scenes, scores, scoring, setups, sweeps
from dessandbox.screens.blocks import Block, Button, Chart, Text, change, lead, note
from dessandbox.screens.explore import add_method_menu, method_names
from dessandbox.screens.link import Link
from dessandbox.screens.screen import Screen
from dessandbox.screens.settings import exact_settings
from dessandbox.screens.stage import maps
from dessandbox.screens.stage.view import Staging
from dessandbox.screens.staging import add_view, note_members_off, vote_facts

TABS = {
    "scores": "Scores",
    "cost": "Cost",
    "matrix": "Who is selected",
    "overlap": "How many, and how alike",
    "sweep": "Sweep",
    "pair": "Two on one map",
}
SCORED_TABS = {"scores": scores.fill, "cost": frontier.fill}


def fill(screen: Screen) -> None:
    screen.title("Compare", "Several methods on the same split and pool.")
    with screen.group(align="center"):
        tab = screen.tabs(_tabs(screen.link))
        scored_by = scoring.add_measure(screen) if tab in SCORED_TABS else None
    scene = screen.scene()
    note_members_off(screen, scene)
    if scene.setup.off and len(scene.pool) == 1:
        screen.add(Text("info", "Only one member is on, so there is nothing to select from."))
        screen.add(Button("Switch all members on", change(off=None), "primary"))
    elif scored_by:
        SCORED_TABS[tab](screen, scene, *scored_by)
    else:
        {"matrix": _add_matrix, "overlap": _add_overlap, "pair": _add_pair, "sweep": _add_sweep}[tab](screen, scene)


def _tabs(link: Link) -> dict[str, str]:
    """The pair, and the chart of a pool without costs, are there only for a link that names them."""
    unlisted = {"pair"} if scenes.scene(link).pool.has_costs else {"pair", "cost"}
    named = link.settings.get("compare_view")
    return {tab: label for tab, label in TABS.items() if tab not in unlisted or tab == named}


def _add_matrix(screen: Screen, scene: CachedScene) -> None:
    with screen.group(align="bottom"):
        spec = add_method_menu(screen, width=280)
        screen.add(
            note(
                "Each line is a test instance, and each column a member. Click a line to open that instance in Explore."
            )
        )
    selection, pool = scene.selection(spec), scene.pool
    screen.code.append(script.comparison([str(spec.without_defaults())]))
    screen.picture("matrix", partial(maps.matrix, selection, pool.names, pool.families))
    screen.download("Selections as CSV", "selections.csv", partial(comparison.selection_table, scene.trial, selection))
    shares = member_shares(selection).set_axis(["Used", "Ties won", "Ties lost"], axis=1)
    used = pd.DataFrame({"Member": pool.names, "Family": pool.families}).join(shares)
    if tied := int(selection.tie_decided.sum()):
        screen.add(note(f"Members tie on {tied:,} of the {len(selection):,} rows, and the first in the pool wins."))
    scoring.add_order_note(screen, {display_name(spec.id): scene.outcome(spec)})
    left, right = screen.columns(1, 1)
    with screen.inside(left):
        families = used.groupby("Family").Used
        screen.table("families", lambda: families.agg(Members="size", Used="mean").reset_index(), {"Used": "percent"})
    with screen.inside(right):
        screen.table("usage", lambda: used.sort_values("Used", ascending=False), dict.fromkeys(shares, "percent"))


def _add_overlap(screen: Screen, scene: CachedScene) -> None:
    texts = [text for text in method_lists.add_several(screen) if id_of(text) in METHODS]
    names = {str(for_measure(method_spec(text), screen.link.get("measure"))): display_name(text) for text in texts}
    outcomes = method_lists.run(screen, scene, list(names))
    found = {names[text]: one.selection for text, one in outcomes.items() if one.selection is not None}
    screen.code.append(script.comparison(names))
    if not found:
        screen.add(lead("Choose at least one selection method."))
        return
    are_few = len(found) <= compare.FEW_METHODS
    sizes = {name: selection.size_counts for name, selection in found.items()}
    histograms: list[Block] = [
        lead("How many members each method selects for an instance"),
        Chart(
            "sizes",
            "Histograms of the number selected",
            partial(compare.size_histograms, sizes, len(scene.pool)),
            main=are_few,
        ),
    ]
    overlap: list[Block] = [
        lead("Of the members that either method selects, the share that both do"),
        Chart(
            "overlap",
            "The overlap of the methods' selections",
            lambda: compare.share_grid(comparison.overlap(found)),
            main=are_few,
        ),
    ]
    if are_few:
        left, right = screen.columns(1, 1)
        left.blocks += histograms
        right.blocks += overlap
    else:
        screen.add(*overlap, *histograms)


def _add_pair(screen: Screen, scene: CachedScene) -> None:
    """Explore's picture of two methods, for the links and lessons that name this tab."""
    instance = setups.instance(screen.link, scene)
    with screen.group(align="center"):
        first, second = (method_lists.add_one(screen, name) for name in ("first", "second"))
        parameters = exact_settings(first) | exact_settings(second, "versus")
        screen.add(Button("Open in Explore", change("explore", method=first.id, versus=second.id, **parameters)))
    fixed = {"measure", "show", "paint", "colour", "member", "tab", *parameters}
    staging = Staging(first, instance, scene.plane.columns, versus=second, measure=screen.link.get("measure"))
    add_view(screen, scene, replace(staging, hidden=frozenset((*fixed, *screen.link.absent_layers()))))
    screen.facts |= vote_facts(scene, second, instance)


def _add_sweep(screen: Screen, scene: CachedScene) -> None:
    names = {id: name for id, name in method_names().items() if any(p.numeric for p in METHODS[id].params.values())}
    with screen.group():
        id = screen.choice("swept", names, width=280)
        numeric = sorted((p for p in METHODS[id].params.values() if p.numeric), key=lambda p: not p.leading)
        chosen = screen.choice("param", {p.name: p.label for p in numeric}, numeric[0].name, width=280)
    param = METHODS[id].params[chosen]
    most = {"k": len(scene.trial.val), "n_selected": len(scene.pool)}.get(chosen, np.inf)
    sweeps.add(screen, scene, {names[id]: Spec(id)}, names[id], param, ladder(param, most))
