"""Drawing a data set."""

import streamlit as st

from dessandbox.data.drawing import CLASSES, DRAWN, POINTS, Drawing
from dessandbox.data.generators import GENERATORS
from dessandbox.experiment import links
from dessandbox.experiment.setup import Setup
from dessandbox.experiment.spec import DataSpec
from dessandbox.params import SEED
from dessandbox.stage import hand
from dessandbox.ui.session import current, handiwork, state
from dessandbox.ui.session.handiwork import DATA, Errand
from dessandbox.ui.views import stage

START_ROWS = 200


def easel() -> None:
    content = hand.easel(_drawing()) | {"tools": state.shown("tools", "Tools")}
    content |= {"canUndo": handiwork.can_undo(DATA), "message": handiwork.refusal()}
    stage.picture("easel", content, handiwork.errands(DATA, _do), name="easel")


def offer(name: str) -> None:
    """The button that turns a generator's points into a drawing."""
    if name in GENERATORS and state.shown("tools", "Tools"):
        about = "Paint more points on these, erase some, or start from nothing."
        st.button("Draw by hand", help=about, on_click=handiwork.step, args=[DATA, _draw_on], icon=":material/brush:")


def _drawing() -> Drawing:
    return Drawing.parse(state.get(POINTS))


def _draw_on() -> None:
    data = links.read_spec(state.get, DataSpec(current.data_id()))
    _start_from(Setup(data, seed=state.get(SEED), val_share=current.setup().val_share))


def _start_from(generated: Setup | None) -> None:
    parts = generated and generated.split()
    state.put(data=DRAWN, points=Drawing.copying(parts) if parts else "")
    current.forget_rows()
    if not (parts and Drawing.fits(parts)):
        current.forget_places()


def _do(errand: Errand) -> None:
    if errand["do"] == "start":
        data = DataSpec.of(errand["name"], rows=START_ROWS)
        _start_from(Setup(data, seed=state.get(SEED)) if data.id in GENERATORS else None)
        return
    if errand["do"] == "erase":
        drawing = _drawing().erasing(errand["points"])
    else:
        drawing = _drawing().adding(errand["points"], CLASSES[errand["code"]], errand["part"] or None)
    state.put(points=drawing)
    current.forget_rows()
