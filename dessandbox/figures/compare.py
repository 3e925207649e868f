"""Several methods on one split."""

import math
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from dessandbox.arrays import Floats
from dessandbox.experiment.spec import id_of
from dessandbox.figures.theme import (
    ACCENT,
    GREY,
    axis,
    colour,
    faded,
    figure,
    literal,
    named_ticks,
    rule,
    scatter,
    symbol,
)
from dessandbox.methods.measures import MEASURES

HISTOGRAM_BARS = 50
LEAST_HEIGHT = 280
FEW_METHODS = 16  # A chart of more cannot be made smaller, or their names would overprint.


def scores(table: pd.DataFrame, baselines: Collection[str], measure: str, with_second: bool = True) -> Figure:
    """A measure with its intervals, from `comparison.score_table`. The second is accuracy or else balanced accuracy."""
    table = table.sort_values(measure, ascending=MEASURES[measure].sign < 0, kind="stable")
    ids = table.index.map(id_of)
    plain, traces, shapes, axes = ids.isin(baselines), [], [], {}
    second = "balanced_accuracy" if measure == "accuracy" else "accuracy"
    panels = {"x": (measure, [0, 0.48]), "x2": (second, [0.52, 1])} if with_second else {"x": (measure, [0, 1])}
    for x, (shown, domain) in panels.items():
        share = MEASURES[shown].share
        for rows, name, shade, mark in ((~plain, "Selection", ACCENT, "circle"), (plain, "Baseline", GREY, "diamond")):
            values, low, high = (table[f"{shown}{end}"].to_numpy()[rows] for end in ("", "_low", "_high"))
            bars = {"type": "data", "array": high - values, "arrayminus": values - low}
            bars |= {"color": faded(shade, 0.6), "width": 0, "thickness": 3}
            traces.append(
                scatter(values, np.flatnonzero(rows), "markers", xaxis=x)
                | {"marker": {"color": shade, "symbol": mark, "size": 12}, "name": name, "showlegend": x == "x"}
                | {"error_x": bars, "hovertemplate": f"%{{x:{'.1%' if share else '.3f'}}}<extra></extra>"}
            )
        shapes += [rule(value, x) for value in table.loc[ids == "ensemble", shown].dropna()]
        title = MEASURES[shown].title + (", with its 95% interval" if x == "x" else "")
        axes[x.replace("x", "xaxis")] = axis(title, domain=domain, tickformat=".0%" if share else "", showgrid=True)
    names = axis(range=[len(table) - 0.5, -0.5], **named_ticks(table["name"].tolist(), 99, 34))
    return figure(traces, max(100 + 27 * len(table), LEAST_HEIGHT), yaxis=names, shapes=shapes, **axes)


def size_histograms(sizes: Mapping[str, Any], pool_size: int) -> Figure:
    """A row for each method. Each value is a pair of arrays: numbers selected, and how often each occurred."""
    width = math.ceil(pool_size / HISTOGRAM_BARS)
    edges = np.arange(0.5, pool_size + width, width)
    traces = []
    for row, (selected, times) in enumerate(sizes.values()):
        counts = np.histogram(selected, edges, weights=times)[0]
        heights = 0.85 * counts / max(counts.max(), 1)
        bars = {"type": "bar", "x": edges[:-1] + width / 2, "y": heights, "base": -row, "marker": {"color": ACCENT}}
        traces.append(bars | {"customdata": counts, "hovertemplate": "Instances: %{customdata}<extra></extra>"})
    ticks = {"tickvals": [-row for row in range(len(sizes))], "ticktext": [literal(name) for name in sizes]}
    return figure(
        traces,
        90 + (44 if len(sizes) <= FEW_METHODS else 27) * len(sizes),
        barmode="overlay",
        bargap=0.1,
        showlegend=False,
        xaxis=axis("Members selected", range=[0, edges[-1]]),
        yaxis=axis(range=[0.9 - len(sizes), 1], **ticks),
    )


def share_grid(table: pd.DataFrame) -> Figure:
    """Shares from 0 to 1, written in their cells where there is room."""
    shades = {
        "colorscale": [[0, faded(ACCENT, 0.03)], [1, faded(ACCENT, 0.75)]],
        "zmin": 0,
        "zmax": 1,
        "showscale": False,
    }
    text = {"texttemplate": "%{z:.0%}" if table.shape[1] <= 14 else "", "hovertemplate": "%{z:.0%}<extra></extra>"}
    return figure(
        [{"type": "heatmap", "z": table.to_numpy(), "xgap": 2, "ygap": 2} | shades | text],
        170 + max(18, min(44, 700 // len(table))) * len(table),
        xaxis=axis(tickangle=-40 if len(table) <= FEW_METHODS else -90, **named_ticks(table.columns.tolist(), 99)),
        yaxis=axis(autorange="reversed", **named_ticks(table.index.tolist(), 99)),
    )


def sweep(
    curves: Mapping[str, pd.DataFrame], banded: str, measure: str, x_title: str, y_title: str, *, log: bool = False
) -> Figure:
    """Curves from `sweep.curve`, with the 95% interval of the one named `banded`."""
    band, share = curves[banded], MEASURES[measure].share
    x: Floats = band.value.to_numpy()
    outline = scatter(np.append(x, x[::-1]), np.append(band.high, band.low[::-1]), "lines", line={"width": 0})
    traces = [
        outline | {"fill": "toself", "fillcolor": faded(ACCENT, 0.15), "name": "95% interval", "hoverinfo": "skip"}
    ]
    hover = "%{x}: %{y:.1%}" if share else "%{x}: %{y:.3f}"
    for index, (name, curve) in enumerate(curves.items()):
        line = {"color": ACCENT, "width": 3.5} if name == banded else {"color": colour(index + 2), "width": 1.5}
        trace = scatter(curve.value.tolist(), curve[measure].tolist(), "lines+markers", name=name, line=line)
        traces.append(trace | {"marker": {"symbol": symbol(index), "size": 8}, "hovertemplate": hover})
    return figure(
        traces,
        430,
        xaxis=axis(x_title, type="log" if log else "linear"),
        yaxis=axis(y_title, tickformat=".0%" if share else ""),
    )
