"""Agree nearby, differ far away: sliders for w and k."""

import pages  # noqa: F401  # first of all

import streamlit as st

from dessandbox.experiment.scene import Instance, Scene
from dessandbox.experiment.spec import Spec
from dessandbox.experiment.sweep import ladder
from dessandbox.methods.diversity.base import W
from dessandbox.methods.evidence import Search
from dessandbox.methods.registry import METHODS
from dessandbox.ui import shell
from dessandbox.ui.controls import method_picker, staging, widgets
from dessandbox.ui.session import current, state
from dessandbox.ui.views import sweeps, text

# At the paper's w = 0.9 with PTM, the sliders move little that can be seen on a map.
OPENING = {"w": 0.3, "metric": "euclidean"}
REGIONS = {"uwddiv": "Distant", "div-lacc": "Global", "ldiv-lacc": "Local"}
PAPER_KS = (1, 7, 13, 19, 25)


def render() -> None:
    id = current.method_id()
    id = id if id in (*REGIONS, "wddiv") else "uwddiv"
    state.run().used["method"] = id
    spec = method_picker.with_carried_distance("diversity", id, **OPENING)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        text.heading("Distant diversity", "Pick members that are right near the instance, and disagree far from it.")
        if state.shown("more", "More settings"):
            with st.popover("More", icon=":material/tune:"):
                more(id, only_accuracy=spec.params["w"] == 1)

    with method_picker.controls_on_error(spec, **OPENING):
        scene = current.scene()
        instance = current.instance(scene, scene.contested_row(Spec.of("uwddiv", **OPENING)))
        shown = staging.read(scene, spec, instance, "diversity")
        staging.show(scene, shown)
    state.run().facts.update(search_facts(scene, spec, instance))
    if shown.tab == "sweep":
        k = spec.params.get("k")
        ks = sorted({k, *(other for other in PAPER_KS if other < len(scene.trial.val))}) if k else []
        lines = {f"k = {other}": spec.but(k=other) for other in ks} or {"Weighted": spec}
        sweeps.show(scene, lines, f"k = {k}" if k else "Weighted", W, ladder(W))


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
    widgets.controls([params["n_selected"], params["start"]])
    settled = only_accuracy and state.get(params["start"]) == "accurate"
    widgets.control(
        params["n_steps"], unused="No effect: at w = 1, the most accurate start is already the best." if settled else ""
    )


def search_facts(scene: Scene, spec: Spec, instance: Instance) -> dict[str, float]:
    explained = scene.explain(spec, instance)
    search = explained.evidence
    assert isinstance(search, Search)
    return {
        "local_accuracy": search.accuracy[-1],
        "diversity": search.diversity[-1],
        "objective": search.objective[-1],
        "came_in": int((explained.selected & ~search.start).sum()),
        "accuracy": scene.outcome(spec).accuracy,
        "swaps": len(search.left),
        "ties": int(search.broke_tie.sum()),
        "start_accuracy": search.accuracy[0],
        "start_diversity": search.diversity[0],
    }


if __name__ == "__main__":
    shell.hand_over()
