"""Who is selected for one instance, how they vote, and why."""

import pages  # noqa: F401  # first of all

import numpy as np
import pandas as pd
import streamlit as st

from dessandbox.experiment import links
from dessandbox.experiment.comparison import fixes_and_breaks
from dessandbox.experiment.scene import WHOLE_POOL, Instance, Scene
from dessandbox.experiment.spec import Spec
from dessandbox.figures.why import member_order, why
from dessandbox.methods.registry import METHODS
from dessandbox.stage.controls import on_stage
from dessandbox.ui import shell
from dessandbox.ui.controls import editor, method_picker, staging, widgets
from dessandbox.ui.session import current, state
from dessandbox.ui.views import charts, text


def render() -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="methods"):
        method_picker.render()
        spec = method_picker.with_carried_distance("explore", current.method_id())
        if state.shown("more", "More settings"):
            with st.popover("More", icon=":material/tune:"):
                leading = [param.name for param in on_stage(spec)]
                widgets.controls([param for name, param in links.linked_params(spec).items() if name not in leading])

    with method_picker.controls_on_error(spec):
        scene = current.scene()
        instance = current.instance(scene)
        shown = staging.read(scene, spec, instance, "explore")
        staging.show(scene, shown)
    if shown.tab == "rows":
        editor.instance_editor(scene, instance)
    state.run().facts.update(scores(scene, spec))
    for note in (*scene.pool.notes, *(note for note in scene.data.notes if note.startswith("A stratified sample"))):
        text.note(note)
    if (panel := st.expander("The rule, its source, and every member", key="details", on_change="rerun")).open:
        with panel:
            details(scene, spec, instance)


def scores(scene: Scene, spec: Spec) -> dict[str, float]:
    outcome, pool = scene.outcome(spec), scene.brief_outcome(WHOLE_POOL, False)
    fixed, broken = (int(rows.sum()) for rows in fixes_and_breaks(outcome, pool))
    return {
        "accuracy": outcome.accuracy,
        "pool_accuracy": pool.accuracy,
        "knn_accuracy": scene.outcome(Spec("knn")).accuracy,
        "forest_accuracy": scene.outcome(Spec("random-forest")).accuracy,
        "fixed": fixed,
        "broken": broken,
        "members": len(scene.pool),
    }


def details(scene: Scene, spec: Spec, instance: Instance) -> None:
    explained, info = scene.explain(spec, instance), METHODS[spec.id]
    text.lead(info.description)
    if info.rule:
        st.latex(info.rule)
    text.note(
        "E is the selected ensemble, m one of M members, x the instance, v a validation row at distance d, "
        f"N the neighbourhood and C the number of classes. {info.reference}"
    )
    figure = why(explained, scene.method(spec))
    charts.chart(figure, "why", "The members' competence, and the evidence that it rests on", main=False)
    table = pd.DataFrame(
        {
            "Member": scene.pool.names,
            explained.evidence.measure: explained.competence,
            "Weight": explained.weights,
            "Vote": np.asarray(explained.classes)[explained.votes],
        }
    )
    charts.table(table.iloc[member_order(explained)], "members")


if __name__ == "__main__":
    shell.hand_over()
