"""Several methods on one split."""

import math
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from dessandbox.arrays import Floats
from dessandbox.figures.theme import (
    ACCENT,
    GREY,
    Trace,
    axis,
    colour,
    faded,
    figure,
    literal,
    named_ticks,
    rule,
    symbol,
)

HISTOGRAM_BARS = 50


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
