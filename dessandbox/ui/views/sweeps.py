"""Accuracy over a parameter's values. Each point is cached, so a sweep that a click interrupts resumes."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from dessandbox.arrays import Bools
from dessandbox.experiment import script
from dessandbox.experiment.scene import Scene
from dessandbox.experiment.spec import Spec
from dessandbox.experiment.sweep import curve
from dessandbox.experiment.trial import FOLDS
from dessandbox.figures.compare import sweep
from dessandbox.params import Param
from dessandbox.ui.controls import widgets
from dessandbox.ui.session import state
from dessandbox.ui.views import charts, text
from dessandbox.work import serial_map

ON_TEST = Param("on_test", "Show the test rows' curve (not for choosing)", False, kind=bool)


def show(scene: Scene, lines: Mapping[str, Spec], main: str, param: Param, values: Sequence[Any]) -> None:
    """A curve for each of `lines`, with the interval of the one named `main`."""
    on_test = widgets.control(ON_TEST)

    def hits(spec: Spec) -> Bools:
        if on_test:
            return scene.brief_outcome(spec, False).right
        return scene.cross_validated(spec)

    specs = [spec.but(**{param.name: value}) for spec in lines.values() for value in values]
    state.run().code.append(script.sweep(specs, on_test))
    found = iter(serial_map(hits, specs, "Sweeping"))
    curves = {name: curve(values, [next(found) for _ in values]) for name in lines}
    own = curves[main]
    spread, noise = own.accuracy.max() - own.accuracy.min(), (own.high - own.low).mean() / 2
    state.run().facts.update(
        spread=spread, noise=noise, best_value=own.value[own.accuracy.idxmax()], best_score=own.accuracy.max()
    )
    rows = "test" if on_test else "validation"
    text.lead(
        f"Across these values of {param.name}, the thick line moves by {100 * spread:.1f} points. With "
        f"{len(scene.trial.test if on_test else scene.trial.val):,} {rows} rows, "
        f"luck alone is worth about ±{100 * noise:.1f}, "
        + (
            "so the ends differ, but neighbouring values may not."
            if spread > 2 * noise
            else "so none of this is a clear effect."
        )
    )
    y_title = "Test accuracy: not for choosing" if on_test else f"Accuracy, {FOLDS}-fold on the validation rows"
    charts.chart(sweep(curves, main, param.label, y_title, log=param.log), "sweep", f"Accuracy over {param.name}")
    charts.download("Save as CSV", lambda: pd.concat(curves, names=["line"]).reset_index(0), "sweep")
