"""Compare's tab of score against cost."""

from functools import partial

import numpy as np

from dessandbox.experiment import script
from dessandbox.experiment.cached_scene import CachedScene
from dessandbox.experiment.frontier import CURVES, MEMBER, RANDOM
from dessandbox.experiment.spec import Spec
from dessandbox.figures.frontier import frontier
from dessandbox.methods.measures import MEASURES
from dessandbox.pool.switches import write_off
from dessandbox.screens import scoring
from dessandbox.screens.blocks import Chart, Edit, Html, change, escape, note
from dessandbox.screens.screen import Screen
from dessandbox.screens.settings import exact_settings, setting_name

ABOUT_CHART = (
    "The dashed line is what picking members at random would give. A star marks a method's default, which the "
    "validation rows chose. The scores are on the test rows, so a setting that you pick here may do a little worse."
)
NO_COSTS = "No costs were given, so each member costs 1."


def fill(screen: Screen, scene: CachedScene, measure: str, voting: str | None) -> None:
    unseen = bool(scene.seen_rows())  # then the visitor has denied it, or the page would have stopped
    table = scene.frontier(measure, voting, unseen)
    stated = {name: value for name, value in {"measure": measure, "voting": voting, "unseen": unseen}.items() if value}
    screen.code.append(f"print({script.call('ds.explore(setup).frontier', **stated)})")
    best = table[table.method == "best"].iloc[0]
    screen.facts.update(best=best.score, members=len(scene.pool))
    for default in table[table.settings.isin([f"{curve.param}=auto" for curve in CURVES.values()])].itertuples():
        screen.facts[default.method] = default.score
        screen.facts[f"{default.method}_cost"] = default.cost / best.cost if best.cost else np.nan
    if screen.link.shows("verdict"):
        with screen.group("stack", key="verdict"):
            _add_saving(screen, scene, measure, voting)
    can_leave = "lesson" not in screen.link.settings
    edits = [_opening(scene, row.method, row.settings) for row in table.itertuples()] if can_leave else []
    alt = f"The {MEASURES[measure].noun} of the members and the methods against their cost"
    screen.add(Chart("frontier", alt, partial(frontier, table, measure), edits=edits))
    sentences = [ABOUT_CHART]
    if can_leave:
        sentences.append("Click a point to open it on Explore. For a member, that switches the others off.")
    if not scene.pool.has_costs:
        sentences.append(NO_COSTS)
    screen.add(note(" ".join(sentences)))
    scoring.add_note(screen, scene, measure, voting)
    screen.download("Save as CSV", "frontier.csv", lambda: table)


def _add_saving(screen: Screen, scene: CachedScene, measure: str, voting: str | None) -> None:
    saving = screen.when_ready(partial(scene.saving, measure, voting))
    words = "Working out whether selection saves cost…"
    if saving is not None:
        words = f"<b>{escape(saving.headline)}</b> {escape(saving.details)}"
    screen.add(Html(f'<div class="verdict"><p>{words}</p></div>', "verdict"))


def _opening(scene: CachedScene, method: str, settings: str) -> Edit:
    """The edit that shows one row of the table on Explore. A member is shown with all others switched off."""
    if method in (MEMBER, RANDOM):
        place = scene.trial.places[scene.pool.names.index(settings)]
        others = tuple(other for other in range(len(scene.trial.built)) if other != place)
        return change("explore", method="best", versus=None, off=write_off(others) or None)
    spec = Spec.parse(f"{method}:{settings}" if settings else method).without_defaults()
    parameters = exact_settings(spec)
    parameters.pop(setting_name("measure"), None)  # it follows the link's own measure
    return change("explore", method=method, versus=None, **parameters)
