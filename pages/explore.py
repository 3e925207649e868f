"""Who is selected for one instance, how they vote, and why."""

import pages  # noqa: F401  # first of all

import numpy as np
import pandas as pd
import streamlit as st

from dessandbox.experiment import links, script
from dessandbox.experiment.comparison import fixes_and_breaks
from dessandbox.experiment.scene import WHOLE_POOL, Instance, Scene
from dessandbox.experiment.spec import Spec
from dessandbox.figures import maps
from dessandbox.figures.why import member_order, why
from dessandbox.methods.registry import METHODS
from dessandbox.ui import shell
from dessandbox.ui.controls import clicks, editor, instance_picker, method_picker, widgets
from dessandbox.ui.session import current, state
from dessandbox.ui.views import charts, map, rows, selection, text

MAX_BOUNDARIES = 12
PARTS = {"test": "Test rows", "validation": "Validation rows", "training": "Training rows"}
VIEWS = {"members": "The members", "rows": "The row and its neighbours"}
PAINTS = {
    "prediction": "Prediction",
    "count": "Number selected",
    "member": "Where one member is selected",
    "departs": "Where it overrules the pool",
}


def render() -> None:
    spec = controls()
    scene = current.scene()
    instance = current.instance(scene)
    explained = scene.explain(spec, instance)
    state.run().code.append(script.explanation(scene, spec, instance))

    scores(scene, spec)
    left, right = st.columns([1, 1], gap="medium")
    with left:
        picture = st.container()
        with st.container(horizontal=True, vertical_alignment="bottom"):
            part, paint, member = map_controls(scene)
        with picture:
            draw_map(scene, spec, instance, part, paint, member)
    with right:
        instance_picker.finder(scene, spec, instance)
        selection.verdict(scene, spec, instance)
        if widgets.tabs("explore_view", VIEWS) == "members":
            selection.members(scene, explained, instance)
        else:
            editor.instance_editor(scene, instance)
            rows.with_neighbours(scene, instance, explained.evidence, current.axes(scene))
    reasons(scene, spec, instance)


def controls() -> Spec:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        method_picker.render()
        params = links.linked_params(Spec(current.method_id())).values()
        widgets.controls([param for param in params if param.leading])
        if state.shown("more", "More settings"):
            with st.popover("More", icon=":material/tune:"):
                widgets.controls([param for param in params if not param.leading])
    text.note(METHODS[current.method_id()].description)
    return current.method()


def scores(scene: Scene, spec: Spec) -> None:
    outcome, pool = scene.outcome(spec), scene.outcome(WHOLE_POOL)
    knn, forest = scene.outcome(Spec("knn")), scene.outcome(Spec("random-forest"))
    fixed, broken = (int(rows.sum()) for rows in fixes_and_breaks(outcome, pool))
    named = {METHODS[spec.id].name: outcome, "Whole pool": pool, "7-NN": knn, "Random forest": forest}
    values = {name: f"{result.accuracy:.1%}" for name, result in named.items()}
    text.numbers(
        f"Accuracy on {len(pool.truth):,} test rows",
        values | {"Selection fixes": str(fixed), "and breaks": str(broken)},
    )
    state.run().facts.update(
        accuracy=outcome.accuracy,
        pool_accuracy=pool.accuracy,
        knn_accuracy=knn.accuracy,
        forest_accuracy=forest.accuracy,
        fixed=fixed,
        broken=broken,
        members=len(scene.pool),
    )


def map_controls(scene: Scene) -> tuple[str, str, int]:
    instance_picker.row(scene)
    part = widgets.choice("show", "Points", PARTS)
    if scene.plane.flat:
        paint = widgets.choice("paint", "Background", PAINTS)
        return part, paint, widgets.member(scene.pool.names) if paint == "member" else 0
    editor.axes_picker(scene)
    return part, "prediction", 0


def draw_map(scene: Scene, spec: Spec, instance: Instance, part: str, paint: str, member: int) -> None:
    axes = current.axes(scene)
    explained, shown, point = scene.explain(spec, instance), map.rows(scene, axes, part), scene.point(axes, instance)
    n = int(explained.selected.sum())
    drawn = [member] if paint == "member" else member_order(explained)[: min(n, MAX_BOUNDARIES)].tolist()
    name = (
        "Boundary" if paint == "member" else "Selected" if n <= MAX_BOUNDARIES else f"{MAX_BOUNDARIES} of the selected"
    )
    layers = [
        maps.rows_layer(shown, size=float(np.clip(110 / np.sqrt(len(shown.labels) or 1), 5, 11)), opacity=0.85),
        maps.mistakes_layer(shown.points[~scene.outcome(spec).right]) if part == "test" else [],
        maps.boundaries_layer([scene.boundary(m) for m in drawn], name) if scene.plane.flat else [],
        maps.evidence_layer(explained.evidence, map.rows(scene, axes, "validation"), point),
        maps.instance_layer(point),
    ]
    figure = maps.map_figure(
        scene.plane_on(axes), *layers, backdrop=map.backdrop(scene, spec, paint, member), height=520
    )
    charts.map_chart(figure, "map", f"A map of the {part} rows, with the instance marked by a star")
    clicks.on_click("map", instance_picker.instance_by_click(scene, instance, snap=part == "test"))
    if scene.plane.flat:
        text.note("Click a point, or anywhere else. Purple lines are the selected members' boundaries.")
    else:
        text.note(f"Click a point. {map.caveat(scene.plane_on(axes))}")


def reasons(scene: Scene, spec: Spec, instance: Instance) -> None:
    explained, method, info = scene.explain(spec, instance), scene.method(spec), METHODS[spec.id]
    st.subheader("Why these members", anchor=False)
    text.lead(explained.evidence.summary)
    for name, asked in spec.params.items():
        if asked is not None and (used := getattr(method, f"{name}_", asked)) != asked:
            text.note(f"{name} = {asked} is more than this data and pool allow, so {used} is used.")
    for note in (*scene.pool.notes, *(note for note in scene.data.notes if note.startswith("A stratified sample"))):
        text.note(note)
    charts.chart(
        why(explained, method), "why", "The members' competence, and the evidence that it rests on", main=False
    )
    if (details := st.expander("The rule, its source, and every member", key="details", on_change="rerun")).open:
        with details:
            if info.rule:
                st.latex(info.rule)
            text.note(
                "E is the selected ensemble, m one of M members, x the instance, v a validation row at distance d, "
                f"N the neighbourhood and C the number of classes. {info.reference}"
            )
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
