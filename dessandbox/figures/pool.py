"""The members of a pool, and the classes of a data set."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from dessandbox.arrays import Floats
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
    tinted,
)
from dessandbox.pool.diversity import over_pairs
from dessandbox.pool.pool import Pool

MAX_PAIRS = 3000


def member_accuracies(pool: Pool, accuracy: Floats, levels: dict[str, float], height: int = 480) -> Figure:
    """Every member from best to worst, with `levels` such as the vote's accuracy drawn across."""
    order = np.argsort(-accuracy, kind="stable")
    families, names = np.array(pool.families)[order], np.array(pool.names)[order]
    traces = []
    for index, family in enumerate(dict.fromkeys(pool.families)):
        places = np.flatnonzero(families == family)
        marker = {"color": colour(index + 2), "symbol": symbol(index), "size": 10 if len(pool) <= 60 else 6}
        hover = [f"{literal(names[place], 60)}: {accuracy[order[place]]:.1%}" for place in places]
        points = scatter(places, accuracy[order[places]], "markers", marker=marker, name=literal(family))
        traces.append(points | {"hovertext": hover, "hoverinfo": "text"})
    return figure(
        traces,
        height,
        xaxis=axis(
            "Members, best first", range=[-0.03 * len(pool) - 0.5, 1.03 * len(pool) - 0.5], **named_ticks(names, 0)
        ),
        yaxis=axis("Validation accuracy", tickformat=".0%", range=[min(accuracy.min(), *levels.values()) - 0.05, 1.05]),
        shapes=[rule(level, text=f"{name}: {level:.0%}") for name, level in levels.items()],
    )


def kappa_error(kappa: Floats, accuracy: Floats, height: int = 440) -> Figure:
    """A point for each pair of members (Margineantu and Dietterich, 1997); a sample of the pairs, in a large pool."""
    x, y = over_pairs(kappa), over_pairs(1 - (accuracy[:, None] + accuracy) / 2)
    shown = np.random.default_rng(0).choice(len(x), min(len(x), MAX_PAIRS), replace=False)
    marker = {"color": faded(ACCENT, 0.45 if len(x) < 1000 else 0.2), "size": 12 if len(x) < 50 else 7}
    # Fixed ends: identical members (kappa 1) are at the right edge, and the error axis starts at 0.
    across, up = [float(np.nanmin(x, initial=0)) - 0.03, 1.03], [0, min(1, float(y.max()) + 0.05)]
    return figure(
        [scatter(x[shown], y[shown], "markers", marker=marker, hoverinfo="skip")],
        height,
        xaxis=axis("Kappa: the pair's agreement beyond chance (left is more diverse)", range=across),
        yaxis=axis("The pair's mean error", tickformat=".0%", range=up),
    )


def class_sizes(counts: pd.DataFrame, classes: Sequence[object], height: int = 300) -> Figure:
    """`counts` has a row for each class and a column for each part of the split."""
    traces = []
    shades = [colour(code) for code in range(len(classes))]
    for part, strength in zip(counts, (1, 0.65, 0.3), strict=True):
        marker = {"color": [tinted(shade, strength) for shade in shades], "line": {"color": shades, "width": 1}}
        bars = {
            "type": "bar",
            "orientation": "h",
            "x": counts[part].tolist(),
            "text": counts[part].tolist(),
            "textfont": {"color": "black"},
            "marker": marker,
        }
        traces.append(bars | {"name": part, "hoverinfo": "name+x", "textposition": "inside", "textangle": 0})
    return figure(
        traces,
        height,
        barmode="stack",
        xaxis=axis("Rows", gridcolor=faded(GREY, 0.2)),
        yaxis=axis(autorange="reversed", **named_ticks(classes, 30)),
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"},
    )
