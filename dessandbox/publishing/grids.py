"""Which values of a stage's controls are computed ahead."""

import itertools
import math
from collections.abc import Collection, Sequence
from typing import Any

from dessandbox.experiment.frontier import CURVES
from dessandbox.experiment.sweep import ladder
from dessandbox.methods.diversity.base import W
from dessandbox.methods.registry import METHODS
from dessandbox.params import Param
from dessandbox.screens.stage.view import Staging
from dessandbox.studies.presets import PAPER_KS

Grid = dict[str, list[Any]]  # the values of some parameters, of which every combination is computed

MAX_STOPS = 12
_ON_COST_CHART: Grid = {curve.param: list(curve.values) for curve in CURVES.values()}
# On a site, these sliders always have these values, by the stage's layout. They include those that charts show.
ALWAYS: dict[str, Grid] = {
    "explore": {"w": ladder(W), "k": [1, 3, 5, 7, 13, 25, 50, 100]} | _ON_COST_CHART,
    "diversity": {"w": ladder(W), "k": sorted([*PAPER_KS, 3, 50, 100])},
}
OF_A_PLUG_IN = 8  # combinations, since nothing is known of its speed


def whole_grid(staging: Staging, least: int, names: Collection[str] | None = None) -> Grid:
    """For a site: `ALWAYS`, and `least` values or more for all controls, or for those with these `names`."""
    if not METHODS[staging.spec.id].built_in:
        return grid_of(staging, OF_A_PLUG_IN, names)
    now, grid = staging.spec.full().params, {}
    for param in _named(staging, names):
        stops = staging.stops(param)
        wanted = ALWAYS.get(staging.layout, {}).get(param.name, ())
        always = [value for value in wanted if value in stops]
        grid[param.name] = spread(stops, now[param.name], *always, size=least)
    return grid


def grid_of(staging: Staging, most: float, names: Collection[str] | None = None) -> Grid:
    """Values for all controls, or those with these `names`, that give at most `most` combinations."""
    now = staging.spec.full().params
    spreads = {p.name: spread(staging.stops(p), now[p.name], size=MAX_STOPS) for p in _named(staging, names)}
    sizes = dict.fromkeys(spreads, 1)
    for _, name in itertools.product(range(MAX_STOPS), spreads):
        if sizes[name] < len(spreads[name]) and math.prod((sizes | {name: sizes[name] + 1}).values()) <= most:
            sizes[name] += 1
    return {name: values[: sizes[name]] for name, values in spreads.items()}


def _named(staging: Staging, names: Collection[str] | None) -> list[Param]:
    return [param for param in staging.params if names is None or param.name in names]


def spread(stops: Sequence[Any], *first: Any, size: int) -> list[Any]:
    """The `first` stops, and then others until there are `size`. Each next one is the farthest from those before it."""
    taken = list(dict.fromkeys(map(stops.index, first)))
    while len(taken) < min(len(stops), size):
        taken.append(max(range(len(stops)), key=lambda at: min(abs(at - other) for other in taken)))
    return [stops[at] for at in taken]


def combinations(grid: Grid) -> list[dict[str, Any]]:
    """The first control changes fastest. The frames along it share the most, and so end up in one file."""
    backwards = itertools.product(*reversed(grid.values()))
    return [dict(zip(grid, reversed(values), strict=True)) for values in backwards]
