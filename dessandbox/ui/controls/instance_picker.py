"""Choosing the instance."""

from collections.abc import Callable
from functools import partial

import numpy as np
import streamlit as st

from dessandbox.arrays import Bools
from dessandbox.experiment.comparison import fixes_and_breaks
from dessandbox.experiment.scene import WHOLE_POOL, Instance, Scene
from dessandbox.experiment.spec import Spec
from dessandbox.ui.controls import clicks, widgets
from dessandbox.ui.session import current, state

SNAP_PIXELS = 9
FINDS = {
    "fixed": ("Fixed", "An instance that the whole pool's vote gets wrong and this method gets right"),
    "broken": ("Broken", "An instance that the whole pool's vote gets right and this method gets wrong"),
    "disputed": ("Methods disagree", "An instance on which this method, OLA, KNORA-E and DES-P do not all agree"),
    "missed": ("All wrong", "An instance that this method, OLA, KNORA-E, DES-P and the whole pool all get wrong"),
}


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
    axes = current.axes(scene)
    plane, points = scene.plane_on(axes), scene.points(axes, "test")

    def handle(click: clicks.Click) -> None:
        place = np.array([click.x, click.y])
        pixels = np.linalg.norm((plane.share(points) - place) * [click.width, click.height], axis=1)
        if not plane.flat or (snap and pixels.min() <= SNAP_PIXELS):
            current.set_instance(int(pixels.argmin()))
        else:
            current.set_instance(instance.row, dict(enumerate((plane.low + place * (plane.high - plane.low)).round(4))))

    return handle
