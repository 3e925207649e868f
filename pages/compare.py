"""Many methods on the current split."""

import pages  # noqa: F401  # first of all
from pages._compare import methods, scores

import numpy as np
import pandas as pd
import streamlit as st

from dessandbox.experiment import comparison, script
from dessandbox.experiment.outcome import Outcome
from dessandbox.experiment.scene import Scene
from dessandbox.experiment.spec import Spec, display_name, id_of
from dessandbox.experiment.sweep import ladder
from dessandbox.figures import compare
from dessandbox.methods.registry import METHODS
from dessandbox.methods.selection import Selection
from dessandbox.stage import maps
from dessandbox.stage.live import Staging
from dessandbox.ui import shell
from dessandbox.ui.controls import instance_picker, method_picker, scoring, staging, widgets
from dessandbox.ui.session import current, state
from dessandbox.ui.views import charts, stage, sweeps, text

VIEWS = {
    "scores": "Scores",
    "matrix": "Who is selected",
    "overlap": "How many, and how alike",
    "pair": "Two on one instance",
    "sweep": "Sweep",
}


def render() -> None:
    text.heading("Compare", "Several methods on the same split and pool.")
    with st.container(horizontal=True, vertical_alignment="center"):
        view = widgets.tabs("compare_view", VIEWS)
        scored_by = scoring.picker() if view == "scores" else None
    if scored_by:
        scores.render(current.scene(), *scored_by)
    else:
        {"matrix": matrix, "overlap": overlap, "pair": pair, "sweep": sweep}[view](current.scene())


def selections(outcomes: dict[str, Outcome]) -> dict[str, Selection]:
    return {display_name(id): outcome.selection for id, outcome in outcomes.items() if outcome.selection is not None}


def matrix(scene: Scene) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        method_picker.dropdown(width=280)
        text.note(
            "Each line is a test instance, and each column a member. Click a line to open that instance in Explore."
        )
    spec = current.method()
    selection = scene.selection(spec)
    pool = scene.pool
    state.run().code.append(script.comparison([str(spec.without_defaults())]))
    stage.picture(
        "matrix",
        maps.matrix(selection, pool.names, pool.families),
        lambda changes: method_picker.open_in_explore(spec, int(changes["row"])),
        name="matrix",
    )
    charts.download("Selections as CSV", lambda: comparison.selection_table(scene.trial, selection), "selections")
    used = pd.DataFrame({"Member": pool.names, "Family": pool.families, "Used": selection.credit.mean(axis=0)})
    if tied := int(selection.tie_decided.sum()):
        text.note(f"Members tie on {tied:,} of the {len(selection):,} rows. The tables share the credit among them.")
    left, right = st.columns(2, gap="medium")
    with left:
        charts.table(
            used.groupby("Family").Used.agg(Members="size", Used="mean").reset_index(), "families", {"Used": "percent"}
        )
    with right:
        charts.table(used.sort_values("Used", ascending=False), "usage", {"Used": "percent"})


def overlap(scene: Scene) -> None:
    ids = [id for id in methods.chosen() if id_of(id) in METHODS]
    found = selections(methods.run(scene, ids))
    state.run().code.append(script.comparison(ids))
    if not found:
        text.lead("Choose at least one selection method.")
        return
    left, right = st.columns(2, gap="medium")
    with left:
        text.lead("How many members each method selects for an instance")
        sizes = {name: selection.size_counts for name, selection in found.items()}
        charts.chart(compare.size_histograms(sizes, len(scene.pool)), "sizes", "Histograms of the number selected")
    with right:
        text.lead("Of the members that either method selects, the share that both do")
        charts.chart(compare.share_grid(comparison.overlap(found)), "overlap", "The overlap of the methods' selections")


def pair(scene: Scene) -> None:
    instance = current.instance(scene)
    truth = scene.truth(instance)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        instance_picker.row(scene)
        text.lead(f"{instance.name} is {'new' if truth is None else truth}.")
    for column, name, default in zip(
        st.columns(2, gap="large"), ("first", "second"), ("knora-e", "pcc-des"), strict=True
    ):
        with column:
            spec = methods.one(name, f"{name.capitalize()} method", default)
            stage.show(scene, Staging(spec, instance, scene.plane.columns, "vote"), name=name)
            state.run().facts.update(staging.vote_facts(scene, spec, instance))
            st.button("Open in Explore", key=f"open-{name}", on_click=method_picker.open_in_explore, args=[spec])
            state.run().code.append(script.explanation(scene, spec, instance))


def sweep(scene: Scene) -> None:
    names = {
        id: name for id, name in method_picker.names().items() if any(p.numeric for p in METHODS[id].params.values())
    }
    with st.container(horizontal=True):
        id = widgets.choice("swept", "Method", names, "knora-e", then=lambda: state.clear("param"), width=280)
        numeric = sorted((p for p in METHODS[id].params.values() if p.numeric), key=lambda p: not p.leading)
        param = METHODS[id].params[widgets.choice("param", "Parameter", {p.name: p.label for p in numeric}, width=280)]
    most = {"k": len(scene.trial.val), "n_selected": len(scene.pool)}.get(param.name, np.inf)
    sweeps.show(scene, {names[id]: Spec(id)}, names[id], param, ladder(param, most))


if __name__ == "__main__":
    shell.hand_over()
