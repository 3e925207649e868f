"""Choosing the scene, the method and the instance."""

from collections.abc import Callable
from functools import partial

import numpy as np
import streamlit as st

from dessandbox.arrays import Bools
from dessandbox.data.catalog import CATALOG, find_external
from dessandbox.data.generators import GENERATORS
from dessandbox.data.splitting import VAL_SHARE
from dessandbox.experiment.comparison import fixes_and_breaks
from dessandbox.experiment.spec import Spec
from dessandbox.methods.registry import METHODS, by_family
from dessandbox.params import SEED
from dessandbox.pool.recipes import RECIPES
from dessandbox.ui import clicks, current, state, widgets
from dessandbox.ui.scene import WHOLE_POOL, Instance, Scene

SNAP_PIXELS = 9
FINDS = {
    "fixed": ("Fixed", "An instance that the whole pool's vote gets wrong and this method gets right"),
    "broken": ("Broken", "An instance that the whole pool's vote gets right and this method gets wrong"),
    "disputed": ("Methods disagree", "An instance on which this method, OLA, KNORA-E and DES-P do not all agree"),
    "missed": ("All wrong", "An instance that this method, OLA, KNORA-E, DES-P and the whole pool all get wrong"),
}


def method_names() -> dict[str, str]:
    return {info.id: info.name for info in by_family()}


def dataset_names() -> dict[str, str]:
    names = {name: f"{generator.title} (2-D)" for name, generator in GENERATORS.items()}
    for name, entry in CATALOG.items():
        absent = entry.source == "external" and not find_external(name)
        names[name] = entry.title + " (to fetch)" * absent
    return names


def scene() -> None:
    upload, names = st.session_state.get("upload"), dataset_names()
    if upload or state.raw("data") == "upload":
        names = {"upload": f"File: {upload.name if upload else state.raw('file')}"[:60]} | names

    def data_changed() -> None:
        current.forget_rows()
        state.clear("file", "digest", "reading")
        st.session_state.pop("draft", None)
        if upload and st.session_state["set-data"] == "upload":
            upload.make_current()

    widgets.choice("data", "Data set", names, current.DATA.default, then=data_changed)
    widgets.choice(
        "pool",
        "Pool",
        {id: recipe.name for id, recipe in RECIPES.items()},
        current.POOL.default,
        then=partial(state.clear, "size", "drop_weak", "member"),
        help="The pool is the set of classifiers, its members, that a method chooses from.",
    )
    widgets.whole_number(current.size_param(), current.forget_members)
    widgets.control(VAL_SHARE, then=current.forget_rows)
    widgets.whole_number(SEED, current.forget_rows)


def method() -> None:
    """A handful of methods at a click, and the rest by family."""
    id = state.get(current.METHOD)
    if not state.shown("method", "Method"):
        st.subheader(METHODS[id].name)
        return

    def leave() -> None:
        # A value that is just this method's default should not become the next one's setting.
        params = METHODS[id].params.values()
        state.clear(*(p.name for p in params if state.get(p) == p.default))

    def pick_other() -> None:
        if other := st.session_state["other-method"]:
            leave()
            state.put(method=other)

    shown = current.HANDFUL + (id,) * (id not in current.HANDFUL)
    st.segmented_control(
        "Method", shown, format_func=lambda id: METHODS[id].name, required=True, **widgets.bound("method", id, leave)
    )
    st.session_state["other-method"] = None
    st.selectbox(
        "All methods",
        list(method_names()),
        format_func=lambda id: f"{METHODS[id].name} · {METHODS[id].family.lower()}",
        index=None,
        placeholder=f"{len(METHODS)} methods…",
        key="other-method",
        on_change=pick_other,
        width=170,
    )


def row(scene: Scene, default: int | None = None) -> None:
    widgets.whole_number(current.row_param(scene, default), partial(state.clear, "edit"), width=130)


def finder(scene: Scene, spec: Spec, instance: Instance) -> None:
    """Buttons that step through the instances of each kind."""
    if not state.shown("find", "Find an instance"):
        return
    outcome, pool = scene.outcome(spec), scene.outcome(WHOLE_POOL)
    others = [scene.outcome(Spec(id)) for id in ("ola", "knora-e", "des-p")]
    disputed = np.any([other.labels != outcome.labels for other in others], axis=0)
    missed = ~np.any([other.right for other in (outcome, pool, *others)], axis=0)
    found: list[Bools] = [*fixes_and_breaks(outcome, pool), disputed, missed]
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        st.html('<span class="note">Find</span>', width="content")
        for (key, (label, about)), mask in zip(FINDS.items(), found, strict=True):
            rows = np.flatnonzero(mask)
            following = np.append(rows[rows > instance.row], rows)[:1].tolist()
            st.button(
                f"{label} ({len(rows)})",
                key=f"find-{key}",
                help=about,
                disabled=not following,
                on_click=current.set_instance,
                args=following,
                size="small",
            )


def instance_by_click(scene: Scene, instance: Instance, snap: bool = True) -> Callable[[clicks.Click], None]:
    """A click picks the test row under it. On a flat map, a click elsewhere makes a new point."""
    plane, points = scene.plane, scene.rows("test").points

    def handle(click: clicks.Click) -> None:
        place = np.array([click.x, click.y])
        pixels = np.linalg.norm((plane.share(points) - place) * [click.width, click.height], axis=1)
        if not plane.flat or (snap and pixels.min() <= SNAP_PIXELS):
            current.set_instance(int(pixels.argmin()))
        else:
            current.set_instance(instance.row, dict(enumerate(plane.low + place * (plane.high - plane.low))))

    return handle


def editor(scene: Scene, instance: Instance) -> None:
    names, values = scene.trial.parts.X_test.columns, scene.outputs(instance).X[0]
    position = int(widgets.choice("feature", "Feature", {str(index): name for index, name in enumerate(names)}))
    value = float(values[position])
    st.session_state["edited-value"] = value
    st.slider(
        "Value",
        min(0.0, value),
        max(1.0, value),
        step=0.01,
        key="edited-value",
        help="0 and 1 are the least and the most in the training rows.",
        on_change=lambda: current.set_instance(
            instance.row, dict(instance.edits) | {position: st.session_state["edited-value"]}
        ),
    )
    st.button("Undo the changes", disabled=not instance.edits, on_click=current.set_instance, args=[instance.row])
