"""A measure over a parameter's values. Each point is cached, so a sweep that a click interrupts resumes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from dessandbox.errors import UserError
from dessandbox.experiment import script
from dessandbox.experiment.outcome import Outcome
from dessandbox.experiment.scene import Scene
from dessandbox.experiment.spec import Spec, for_measure
from dessandbox.experiment.sweep import curve
from dessandbox.experiment.trial import FOLDS
from dessandbox.figures.compare import sweep
from dessandbox.methods.measures import MEASURES
from dessandbox.params import Param
from dessandbox.ui.controls import scoring, widgets
from dessandbox.ui.session import state
from dessandbox.ui.views import charts, text
from dessandbox.work import serial_map

ON_TEST = Param("on_test", "Show the test rows' curve (not for choosing)", False, kind=bool)


def show(scene: Scene, lines: Mapping[str, Spec], main: str, param: Param, values: Sequence[Any]) -> None:
    """A curve for each of `lines`, with the interval of the one named `main`."""
    with st.container(horizontal=True, vertical_alignment="center"):
        id, voting = scoring.picker()
        on_test = widgets.control(ON_TEST)

    def outcome(spec: Spec) -> Outcome:
        return scene.brief_outcome(spec, False) if on_test else scene.cross_validated(spec)

    bases = [for_measure(spec.without_defaults(), id, voting) for spec in lines.values()]
    specs = [spec.but(**{param.name: value}) for spec in bases for value in values]
    state.run().code.append(script.sweep(specs, on_test, id))
    found, measure = iter(serial_map(outcome, specs, "Sweeping")), MEASURES[id]
    curves = {name: curve(values, [next(found) for _ in values], id) for name in lines}
    own, rows = curves[main].dropna(subset=id), "test" if on_test else "validation"
    if own.empty:
        raise UserError(f"{measure.title} is not defined on the {rows} rows, which lack a class.")
    spread, noise, best = np.ptp(own[id]), (own.high - own.low).mean() / 2, (measure.sign * own[id]).idxmax()
    state.run().facts.update(spread=spread, noise=noise, best_value=own.value[best], best_score=own[id][best])
    moves, luck = (f"{100 * size:.1f} points" if measure.share else f"{size:.3f}" for size in (spread, noise))
    clear = (
        "the ends differ, but neighbouring values may not" if spread > 2 * noise else "none of this is a clear effect"
    )
    text.lead(
        f"Across these values of {param.name}, the thick line moves by {moves}. With "
        f"{len(scene.trial.test if on_test else scene.trial.val):,} {rows} rows, luck alone is worth about ±{luck}, "
        f"so {clear}."
    )
    y_title = (
        f"Test {measure.noun}: not for choosing" if on_test else f"{measure.title}, {FOLDS}-fold on validation rows"
    )
    figure = sweep(curves, main, id, param.label, y_title, log=param.log)
    charts.chart(figure, "sweep", f"{measure.title} over {param.name}")
    scoring.note(scene)
    charts.download("Save as CSV", lambda: pd.concat(curves, names=["line"]).reset_index(0), f"sweep-{id}")
