"""A measure over a parameter's values. Each point is cached, so a sweep that a click interrupts resumes."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from dessandbox.errors import UserError
from dessandbox.experiment import script
from dessandbox.experiment.cached_scene import CachedScene
from dessandbox.experiment.outcome import Outcome
from dessandbox.experiment.spec import Spec, for_measure
from dessandbox.experiment.sweep import curve
from dessandbox.experiment.trial import FOLDS
from dessandbox.figures.compare import sweep
from dessandbox.methods.measures import MEASURES
from dessandbox.methods.words import count
from dessandbox.params import Param
from dessandbox.screens import scoring
from dessandbox.screens.blocks import Chart, Html, lead, note
from dessandbox.screens.screen import Screen
from dessandbox.work import serial_map


def add(
    screen: Screen, scene: CachedScene, lines: Mapping[str, Spec], main: str, param: Param, values: Sequence[Any]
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
    thick_line, rows = curves[main].dropna(subset=id), "test" if on_test else "validation"
    if thick_line.empty:
        raise UserError(f"{measure.title} is not defined on the {rows} rows, which lack a class.")
    spread = np.ptp(thick_line[id])
    noise = (thick_line.high - thick_line.low).mean() / 2
    best = (measure.sign * thick_line[id]).idxmax()
    screen.facts.update(spread=spread, noise=noise, best_value=thick_line.value[best], best_score=thick_line[id][best])
    moves, chance, needed = (
        f"{100 * size:.1f} points" if measure.share else f"{size:.3f}" for size in (spread, noise, 2 * noise)
    )
    finding = f"The thick line is flat: every value of {param.name} scores the same."
    if spread:
        finding = (
            f"The best and the worst value of {param.name} differ by {moves} on the thick line, which "
            f"{'is more than chance explains' if spread > 2 * noise else 'may be chance'}. With "
            f"{len(scene.trial.test if on_test else scene.trial.val):,} {rows} rows, each score may be off by "
            f"{chance}, one up and one down, so a clear effect needs over {needed}."
        )
    y_title = (
        f"Test {measure.noun}: not for choosing" if on_test else f"{measure.title}, {FOLDS}-fold on validation rows"
    )
    figure = partial(sweep, curves, main, id, param.label, y_title, log=param.log)
    screen.add(lead(finding), *_without_distant_rows(scene, specs, on_test))
    screen.add(Chart("sweep", f"{measure.title} over {param.name}", figure))
    scoring.add_note(screen, scene, id, voting)
    screen.download("Save as CSV", f"sweep-{id}.csv", lambda: pd.concat(curves, names=["line"]).reset_index(0))


def _without_distant_rows(scene: CachedScene, specs: Sequence[Spec], on_test: bool) -> list[Html]:
    """A note on the values of k at which distant diversity has no rows to measure."""
    folds = [] if on_test else scene.trial.folds
    judged = len(scene.trial.val) - min(map(len, folds), default=0)
    ks = [k for spec in specs if spec.id == "uwddiv" and (k := spec.full().params["k"]) >= judged]
    if not ks:
        return []
    rows = count(judged, "validation row") + ("" if on_test else " outside a fold")
    why = f"From k = {min(ks)} up, all {rows} are neighbours. That leaves no distant rows to measure diversity on"
    return [note(f"{why}, so any w above 0 selects the same members.")]
