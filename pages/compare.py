"""Many methods on the current split."""

import pages  # noqa: F401  # first of all
from pages._compare import methods

import numpy as np
import pandas as pd
import streamlit as st

from dessandbox.errors import UserError
from dessandbox.experiment import comparison, script
from dessandbox.experiment.scene import Scene
from dessandbox.experiment.spec import Spec, display_name, id_of, method_spec
from dessandbox.experiment.sweep import ladder
from dessandbox.experiment.trial import Outcome
from dessandbox.figures import compare
from dessandbox.methods.registry import METHODS
from dessandbox.methods.selection import Selection
from dessandbox.methods.words import count
from dessandbox.params import Param
from dessandbox.stage import maps
from dessandbox.stage.live import Staging
from dessandbox.ui import shell
from dessandbox.ui.controls import instance_picker, method_picker, staging, widgets
from dessandbox.ui.session import current, runs, state
from dessandbox.ui.views import charts, stage, sweeps, text
from dessandbox.work import serial_map

DEFAULT = ("ola", "knora-e", "knora-u", "meta-des", "br-des", "pcc-des", "uwddiv")
BESIDE = ("ensemble", "best", "random-forest", "majority", "oracle")
EXTRA = ("knn", "single-svm", "stacking")
VIEWS = {
    "scores": "Scores",
    "matrix": "Who is selected",
    "overlap": "How many, and how alike",
    "pair": "Two on one instance",
    "sweep": "Sweep",
}
HEADINGS = {
    "name": "Method",
    "accuracy": "Accuracy",
    "accuracy_low": "Accuracy from",
    "accuracy_high": "Accuracy to",
    "balanced_accuracy": "Balanced",
    "balanced_accuracy_low": "Balanced from",
    "balanced_accuracy_high": "Balanced to",
    "mean_selected": "Selected",
    "fallback": "Fallback",
    "seconds": "Seconds",
}
FLATTER = Param(
    "flatter",
    "Score on the validation rows",
    False,
    "The methods learned from these very rows, so the scores flatter them. Use this only to see by how much.",
    kind=bool,
)


def render() -> None:
    text.heading("Compare", "Several methods on the same split and pool.")
    view = widgets.tabs("compare_view", VIEWS)
    scene = current.scene()
    {"scores": scores, "matrix": matrix, "overlap": overlap, "pair": pair, "sweep": sweep}[view](scene)


def chosen() -> list[str]:
    """Specs as text, so that a method can come with settings, and more than once."""
    names = {id: name for id, name in method_picker.names().items() if id not in BESIDE}
    names |= {id: display_name(id) for id in EXTRA}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        texts = methods.several("methods", names, (*method_picker.own_methods(), *DEFAULT))
        if state.shown("methods", "Methods"):
            with st.popover("With settings", icon=":material/tune:"):
                methods.adder("methods", texts)
            st.button("All", on_click=lambda: state.put(methods=",".join(names)), help="Run every method")
    return texts


def run(scene: Scene, texts: list[str], on_validation: bool = False) -> dict[str, Outcome]:
    def attempt(spec: Spec) -> Outcome | None:
        try:
            return scene.brief_outcome(spec, on_validation)
        except UserError as error:
            left_out.append(f"{display_name(str(spec))} is left out. {error}")
            return None

    left_out: list[str] = []
    outcomes = serial_map(attempt, [method_spec(one) for one in texts], "Running methods")
    if left_out:
        with st.expander(f"{count(len(left_out), 'method')} could not run"):
            text.bullets(left_out)
    return {one: outcome for one, outcome in zip(texts, outcomes, strict=True) if outcome}


def selections(outcomes: dict[str, Outcome]) -> dict[str, Selection]:
    return {display_name(id): outcome.selection for id, outcome in outcomes.items() if outcome.selection is not None}


def scores(scene: Scene) -> None:
    ids, flatter = chosen(), state.get(FLATTER)
    outcomes = run(scene, list(dict.fromkeys([*ids, *BESIDE])), flatter)
    table = comparison.score_table(outcomes)
    state.run().facts.update({id.replace("-", "_"): outcome.accuracy for id, outcome in outcomes.items()})
    state.run().code.append(script.comparison(outcomes, flatter))
    selecting = {id: outcomes[id] for id in ids if id_of(id) in METHODS and id in outcomes}
    if flatter:
        st.info("These scores are on the rows that the methods learned from. They say nothing about new rows.")
    elif selecting:
        text.lead(comparison.verdict(selecting, outcomes["ensemble"], outcomes["random-forest"]))
    charts.chart(compare.scores(table, (*BESIDE, *EXTRA)), "scores", "Each method's accuracy with its interval")
    text.note(
        "The dashed line is the whole pool's vote. The oracle is right whenever any member is: "
        "it is a ceiling, not a method."
    )
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        if state.shown("repeat", "Repeat over many splits"):
            about = "One split proves little. This makes the same comparison on ten."
            if st.button("Repeat over many splits", type="primary", help=about):
                runs.repeat(scene, list(outcomes))
        charts.download(
            "Predictions as CSV",
            lambda: comparison.prediction_table(scene.trial.on_validation() if flatter else scene.trial, outcomes),
            "predictions",
        )
        widgets.control(FLATTER)
    shown = table.sort_values("accuracy", ascending=False).rename(columns=HEADINGS)
    formats = dict.fromkeys(shown.columns[1:], "%.3f") | {"Selected": "%.1f", "Fallback": "percent", "Seconds": "%.2f"}
    charts.table(shown, "scores", formats)
    text.note(
        "Selected is the mean number of members. Fallback is the share of instances "
        "where nobody qualified and the whole pool "
        "voted. Seconds cover fitting and selecting, and on a method's first use also loading it."
    )


def matrix(scene: Scene) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        method_picker.dropdown(width=280)
        text.note(
            "Each line is a test instance, and each column a member. Click a line to open that instance in Explore."
        )
    spec = current.method()
    selection = scene.selection(spec)
    pool = scene.pool
    state.run().code.append(script.comparison([str(spec.full())]))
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
    ids = [id for id in chosen() if id_of(id) in METHODS]
    found = selections(run(scene, ids))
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
