"""A measure over a parameter's values. Each point is cached, so a sweep that a click interrupts resumes."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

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
from dessandbox.screens import scoring
from dessandbox.screens.blocks import Chart, lead
from dessandbox.screens.screen import Screen
from dessandbox.work import serial_map


def add(
    screen: Screen, scene: Scene, lines: Mapping[str, Spec], main: str, param: Param, values: Sequence[Any]
) -> None:
    """A curve for each of `lines`, with the interval of the one named `main`."""
    with screen.group(align="center"):
        id, voting = scoring.add_measure(screen)
        on_test = screen.control("on_test")

    def outcome(spec: Spec) -> Outcome:
        return scene.brief_outcome(spec, False) if on_test else scene.cross_validated(spec)

    bases = [for_measure(scene.adapted(spec.without_defaults()), id, voting) for spec in lines.values()]
    specs = [spec.but(**{param.name: value}) for spec in bases for value in values]
    screen.code.append(script.sweep(specs, on_test, id))
    found, measure = iter(serial_map(outcome, specs, "Sweeping")), MEASURES[id]
    curves = {name: curve(values, [next(found) for _ in values], id) for name in lines}
    own, rows = curves[main].dropna(subset=id), "test" if on_test else "validation"
    if own.empty:
        raise UserError(f"{measure.title} is not defined on the {rows} rows, which lack a class.")
    spread, noise, best = np.ptp(own[id]), (own.high - own.low).mean() / 2, (measure.sign * own[id]).idxmax()
    screen.facts.update(spread=spread, noise=noise, best_value=own.value[best], best_score=own[id][best])
    moves, chance = (f"{100 * size:.1f} points" if measure.share else f"{size:.3f}" for size in (spread, noise))
    clear = (
        "the ends differ, but neighbouring values may not" if spread > 2 * noise else "none of this is a clear effect"
    )
    y_title = (
        f"Test {measure.noun}: not for choosing" if on_test else f"{measure.title}, {FOLDS}-fold on validation rows"
    )
    figure = partial(sweep, curves, main, id, param.label, y_title, log=param.log)
    screen.add(
        lead(
            f"Across these values of {param.name}, the thick line moves by {moves}. With "
            f"{len(scene.trial.test if on_test else scene.trial.val):,} {rows} rows, chance alone is worth about "
            f"±{chance}, so {clear}."
        ),
        Chart("sweep", f"{measure.title} over {param.name}", figure),
    )
    scoring.add_note(screen, scene, id, voting)
    screen.download("Save as CSV", f"sweep-{id}.csv", lambda: pd.concat(curves, names=["line"]).reset_index(0))
