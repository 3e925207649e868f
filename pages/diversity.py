"""Agree nearby, differ far away: sliders for w and k."""

import pages  # noqa: F401  # first of all

from dataclasses import replace

import streamlit as st

from dessandbox.experiment import script
from dessandbox.experiment.scene import Instance, Scene
from dessandbox.experiment.spec import Spec
from dessandbox.experiment.sweep import ladder
from dessandbox.figures import maps
from dessandbox.figures.diversity import search_path, trade_off
from dessandbox.figures.why import search_grid
from dessandbox.methods.diversity.base import W
from dessandbox.methods.evidence import Search
from dessandbox.methods.registry import METHODS
from dessandbox.methods.words import count
from dessandbox.ui import shell
from dessandbox.ui.controls import clicks, instance_picker, widgets
from dessandbox.ui.session import current, state
from dessandbox.ui.views import charts, map, selection, sweeps, text
from dessandbox.work import serial_map

# At the paper's w = 0.9 with PTM, the sliders move little that can be seen on a map.
OPENING = {"w": 0.3, "metric": "euclidean"}
REGIONS = {"uwddiv": "Distant", "div-lacc": "Global", "ldiv-lacc": "Local"}
VIEWS = {"path": "The search's path", "trade-off": "The trade-off over w", "sweep": "Accuracy over w and k"}
PAPER_KS = (1, 7, 13, 19, 25)


def render() -> None:
    text.heading(
        "Distant diversity", "Pick members that are right near the instance, and disagree with each other far from it."
    )
    spec = controls()
    scene = current.scene()
    opening_row = scene.contested_row(Spec.of("uwddiv", **OPENING))
    instance = current.instance(scene, opening_row)
    search = searched(scene, spec, instance)
    state.run().code.append(script.explanation(scene, spec, instance))
    picture(scene, spec, instance)

    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        view = widgets.tabs("diversity_view", VIEWS)
        instance_picker.row(scene, opening_row)
    if view == "path":
        text.lead(
            f"The search tries {spec.params['n_steps']:,} random swaps and keeps those that raise the objective: "
            f"{len(search.left)} here, of which {search.broke_tie.sum()} only broke a tie in accuracy. "
            "Drag the slider to replay them."
        )
        charts.chart(
            search_path(search, scene.pool.names), "path", "The search's path in the plane of accuracy and diversity"
        )
    elif view == "trade-off":
        weights = ladder(W)
        ends = serial_map(lambda w: searched(scene, spec.but(w=w), instance), weights, "Searching")
        text.lead(
            "Where the search ends for this instance, for each w. Lowering w buys diversity and pays in local accuracy."
        )
        charts.chart(
            trade_off(dict(zip(weights, ends, strict=True)), search), "trade-off", "Accuracy against diversity over w"
        )
    else:
        k = spec.params.get("k")
        ks = sorted({k, *(other for other in PAPER_KS if other < len(scene.trial.val))}) if k else []
        lines = {f"k = {other}": spec.but(k=other) for other in ks} or {"Weighted": spec}
        sweeps.show(scene, lines, f"k = {k}" if k else "Weighted", W, ladder(W))


def controls() -> Spec:
    id = current.method_id()
    id = id if id in (*REGIONS, "wddiv") else "uwddiv"
    state.run().used["method"] = id
    params = METHODS["uwddiv"].params
    with st.container(horizontal=True, vertical_alignment="top", gap="large"):
        with st.container(key="weight"):
            w = widgets.control(replace(W, default=OPENING["w"]))
        with st.container():
            widgets.control(params["k"], unused="No effect: the weighted form uses every row." if id == "wddiv" else "")
        if state.shown("more", "More settings"):
            with st.popover("More", icon=":material/tune:"):
                more(id, only_accuracy=w == 1)
    return current.method(id, **OPENING)


def more(id: str, only_accuracy: bool) -> None:
    weighted, params = id == "wddiv", METHODS["uwddiv"].params
    about = "Every row counts: for accuracy by 1 / distance, and for diversity by its distance."
    st.toggle(
        "Weighted",
        help=about,
        **widgets.bound("weighted", weighted, store=lambda on: {"method": "wddiv" if on else "uwddiv"}),
    )
    st.segmented_control(
        "Diversity region",
        list(REGIONS),
        format_func=REGIONS.__getitem__,
        required=True,
        disabled=weighted or only_accuracy,
        help="Where disagreement is measured: outside the k neighbours, on all rows, or on the neighbours.",
        **widgets.bound("region", "uwddiv" if weighted else id, store=lambda region: {"method": region}),
    )
    if weighted or only_accuracy:
        st.caption(
            "No effect: " + ("the weighted form has no regions." if weighted else "at w = 1, diversity does not count.")
        )
    widgets.controls([params["metric"], params["n_selected"], params["start"]], **OPENING)
    settled = only_accuracy and state.get(params["start"]) == "accurate"
    widgets.control(
        params["n_steps"], unused="No effect: at w = 1, the most accurate start is already the best." if settled else ""
    )


def searched(scene: Scene, spec: Spec, instance: Instance) -> Search:
    evidence = scene.explain(spec, instance).evidence
    assert isinstance(evidence, Search)
    return evidence


def picture(scene: Scene, spec: Spec, instance: Instance) -> None:
    explained, search, method = (scene.explain(spec, instance), searched(scene, spec, instance), scene.method(spec))
    before = scene.explain(spec.but(w=1.0), instance).selected
    w, accuracy, diversity = search.w, search.accuracy[-1], search.diversity[-1]
    came, score = int((explained.selected & ~before).sum()), scene.outcome(spec).accuracy
    st.html(
        f'<div class="figures equation"><span class="note">Equation 2</span><span>{w:.2f} '
        f"× <b>{accuracy:.3f}</b> local accuracy</span>"
        f"<span>+ {1 - w:.2f} × <b>{diversity:.3f}</b> diversity</span><span>= "
        f"<b>{search.objective[-1]:.3f}</b> objective</span>"
        f'<span class="apart">Test accuracy <b>{score:.1%}</b></span></div>'
    )
    state.run().facts.update(
        local_accuracy=accuracy,
        diversity=diversity,
        objective=search.objective[-1],
        came_in=came,
        accuracy=score,
        swaps=len(search.left),
        ties=int(search.broke_tie.sum()),
        start_accuracy=search.accuracy[0],
        start_diversity=search.diversity[0],
    )

    left, right = st.columns([2, 3], gap="medium")
    with left:
        axes = current.axes(scene)
        rows, point = map.rows(scene, axes, "validation"), scene.point(axes, instance)
        layers = (
            maps.rows_layer(rows, size=6, opacity=0.5),
            maps.evidence_layer(search, rows, point),
            maps.instance_layer(point),
        )
        charts.map_chart(
            maps.map_figure(scene.plane_on(axes), *layers, height=440),
            "map",
            "The near and the distant validation rows",
        )
        clicks.on_click("map", instance_picker.instance_by_click(scene, instance, snap=False))
        k = getattr(method, "k_", None)
        shrunk = f" (k shrinks to fit the {k} rows)" if k and k < spec.params["k"] else ""
        near = (
            f"Large marks are the {k} near rows{shrunk}; the rest are distant."
            if k
            else "The larger a row, the more it counts for accuracy and the less for diversity."
        )
        text.note(f"{near} Click to move the star. {map.caveat(scene.plane_on(axes))}")
    with right:
        charts.chart(
            search_grid(search, explained, method, before),
            "grid",
            "The chosen members' votes, from near rows to distant ones",
        )
        text.note(
            f"Each line is one of {count(explained.selected.sum(), 'chosen member')}. "
            f"Compared with w = 1, {came} came in (+) and "
            f"{came} left (−, pale). “Tie” marks a swap that cost no accuracy."
        )
    selection.verdict(scene, spec, instance, with_pool=False)


if __name__ == "__main__":
    shell.hand_over()
