"""Several methods on one split."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from dessandbox.arrays import Floats, Ints
from dessandbox.figures.theme import (
    ACCENT,
    GREY,
    Trace,
    axis,
    colour,
    faded,
    figure,
    key,
    literal,
    named_ticks,
    rule,
    steps,
    symbol,
)
from dessandbox.methods.selection import Selection

GRID_COLUMNS = 340
HISTOGRAM_BARS = 50
ORDERING_MEMBERS = 300  # enough to order the instances by, and quick to decompose


def scores(table: pd.DataFrame, yardsticks: Collection[str]) -> Figure:
    """Accuracy and balanced accuracy with their intervals, from `comparison.score_table`."""
    table = table.sort_values("accuracy", ascending=False, kind="stable")
    plain, traces, shapes = table.index.isin(yardsticks), [], []
    for measure, x in (("accuracy", "x"), ("balanced_accuracy", "x2")):
        for rows, name, shade, mark in ((~plain, "Selection", ACCENT, "circle"), (plain, "Yardstick", GREY, "diamond")):
            values, low, high = (table[f"{measure}{end}"].to_numpy()[rows] for end in ("", "_low", "_high"))
            bars = {
                "type": "data",
                "array": high - values,
                "arrayminus": values - low,
                "color": faded(shade, 0.6),
                "width": 0,
                "thickness": 3,
            }
            traces.append(
                {
                    "type": "scatter",
                    "mode": "markers",
                    "x": values,
                    "y": np.flatnonzero(rows),
                    "xaxis": x,
                    "error_x": bars,
                }
                | {"marker": {"color": shade, "symbol": mark, "size": 12}, "name": name, "showlegend": x == "x"}
                | {"hovertemplate": "%{x:.1%}<extra></extra>"}
            )
        if "ensemble" in table.index:
            shapes.append(rule(table.loc["ensemble", measure], x))
    return figure(
        traces,
        100 + 27 * len(table),
        xaxis=axis("Accuracy, with its 95% interval", domain=[0, 0.48], tickformat=".0%", showgrid=True),
        xaxis2=axis("Balanced accuracy (mean over classes)", domain=[0.52, 1], tickformat=".0%", showgrid=True),
        yaxis=axis(range=[len(table) - 0.5, -0.5], **named_ticks(table["name"].tolist(), 99, 34)),
        shapes=shapes,
    )


def instance_order(selection: Selection) -> Ints:
    """Instances by prediction, and within that along the main way in which their selections differ."""
    chosen = selection.weights[:, :ORDERING_MEMBERS] > 0
    centred = chosen - chosen.mean(axis=0)
    direction = np.linalg.eigh(centred.T @ centred)[1][:, -1]
    return np.lexsort(((centred @ direction).round(9), selection.proba.argmax(axis=1)))


def selection_matrix(selection: Selection, order: Ints, names: Sequence[str], families: Sequence[str]) -> Figure:
    """Instances by members. Members are grouped by family, the most used first, under a bar of their credit."""
    chosen = selection.weights > 0
    used = selection.credit.mean(axis=0)
    family, kinds = pd.factorize(np.asarray(families))
    members = np.lexsort((-used, family))
    ends = np.bincount(family).cumsum()
    # Past about a pixel a member, each column averages a few neighbours, so that none drops out of sight.
    width = math.ceil(len(members) / GRID_COLUMNS)
    starts = np.arange(0, len(members), width)
    cells = np.add.reduceat(chosen[order][:, members].astype(float), starts, axis=1) / np.diff([*starts, len(members)])
    grid = steps([faded(ACCENT, 0.04 + 0.24 * level) for level in range(5)])
    traces = [
        grid
        | {"z": np.ceil(4 * cells).astype(np.int8), "x": np.append(starts, len(members)) - 0.5, "hoverinfo": "skip"},
        {"type": "scatter", "y": used[members], "yaxis": "y2", "mode": "lines", "fill": "tozeroy", "showlegend": False}
        | {"line": {"color": GREY, "shape": "hvh", "width": 1}, "hoverinfo": "text"}
        | {"hovertext": [f"{literal(names[m], 60)}: {used[m]:.0%}" for m in members]},
        key("Selected", ACCENT),
    ]
    ticks = named_ticks([names[m] for m in members], width=16)
    if len(members) > 40:
        middles = (ends - np.bincount(family) / 2 - 0.5).tolist()
        ticks = {
            "tickvals": middles,
            "ticktext": [f"{literal(kind)} ({n})" for kind, n in zip(kinds, np.bincount(family), strict=True)],
        }
    return figure(
        traces,
        540,
        xaxis=axis("Members, by family, the most used first", range=[-0.5, len(members) - 0.5], **ticks),
        yaxis=axis(
            "Test instances, alike ones together",
            domain=[0, 0.82],
            range=[len(order) - 0.5, -0.5],
            showticklabels=False,
            showgrid=False,
        ),
        yaxis2=axis("Used", domain=[0.85, 1], range=[0, 1], tickformat=".0%", tickvals=[0, 1]),
        shapes=[rule(end - 0.5, "x") for end in ends[:-1]],
    )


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
        90 + 44 * len(sizes),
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
        170 + min(44, 700 // len(table)) * len(table),
        xaxis=axis(tickangle=-40, **named_ticks(table.columns.tolist())),
        yaxis=axis(autorange="reversed", **named_ticks(table.index.tolist())),
    )


def sweep(
    curves: Mapping[str, pd.DataFrame], banded: str, x_title: str, y_title: str, *, log: bool = False, height: int = 430
) -> Figure:
    """Accuracy curves from `sweep.curve`, with the 95% interval of the one named `banded`."""
    band = curves[banded]
    x: Floats = band.value.to_numpy()
    traces: list[Trace] = [
        {"type": "scatter", "mode": "lines", "x": np.append(x, x[::-1]), "y": np.append(band.high, band.low[::-1])}
        | {
            "fill": "toself",
            "fillcolor": faded(ACCENT, 0.15),
            "line": {"width": 0},
            "name": "95% interval",
            "hoverinfo": "skip",
        }
    ]
    for index, (name, curve) in enumerate(curves.items()):
        line = {"color": ACCENT, "width": 3.5} if name == banded else {"color": colour(index + 2), "width": 1.5}
        traces.append(
            {
                "type": "scatter",
                "mode": "lines+markers",
                "x": curve.value.tolist(),
                "y": curve.accuracy.tolist(),
                "name": name,
            }
            | {"line": line, "marker": {"symbol": symbol(index), "size": 8}, "hovertemplate": "%{x}: %{y:.1%}"}
        )
    return figure(
        traces, height, xaxis=axis(x_title, type="log" if log else "linear"), yaxis=axis(y_title, tickformat=".0%")
    )
