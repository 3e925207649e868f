"""The inside of PCC-DES."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure
from scipy.cluster.hierarchy import leaves_list, linkage

from dessandbox.arrays import Bools, Floats, Ints
from dessandbox.figures.theme import (
    ACCENT,
    GREY,
    RIGHT,
    WRONG,
    Trace,
    axis,
    faded,
    figure,
    key,
    literal,
    named_ticks,
    rule,
    steps,
)
from dessandbox.figures.why import RIGHT_WRONG_KEY, right_wrong_grid
from dessandbox.methods import words
from dessandbox.methods.multilabel.inspection import Tree

MAX_SIDE = 300


def _alike_together(cells: Bools) -> Ints:
    """An order of at most `MAX_SIDE` of the rows that puts similar ones side by side."""
    shown = np.unique(np.linspace(0, len(cells) - 1, MAX_SIDE).astype(int))
    return shown[leaves_list(linkage(cells[shown].astype(float), "average", "hamming"))] if len(shown) > 1 else shown


def label_table(right: Bools, names: Sequence[str], height: int = 500) -> Figure:
    """Who is right on which validation row: the table that the chain learns from."""
    rows, members = _alike_together(right), _alike_together(right.T)
    return figure(
        [right_wrong_grid(right[rows][:, members]) | {"hoverinfo": "skip"}, *RIGHT_WRONG_KEY],
        height,
        xaxis=axis("Members, alike ones together", **named_ticks([names[m] for m in members], width=14)),
        yaxis=axis("Validation rows, alike ones together", showticklabels=False, showgrid=False),
    )


def dependence(right: Bools, correlation: Floats, names: Sequence[str], height: int = 500) -> Figure:
    """The correlation between every two members' being right."""
    members = _alike_together(right.T)
    ticks = named_ticks([names[m] for m in members], width=14)
    bar = {
        "thickness": 10,
        "outlinewidth": 0,
        "tickvals": [-1, 0, 1],
        "ticktext": ["−1 opposite", "0 unrelated", "1 together"],
    }
    cells = {
        "type": "heatmap",
        "z": correlation[np.ix_(members, members)].astype(np.float32),
        "zmin": -1,
        "zmax": 1,
        "colorscale": [[0, "#d97a06"], [0.5, faded(GREY, 0.08)], [1, ACCENT]],
        "colorbar": bar,
        "hovertemplate": "%{z:.2f}<extra></extra>",
    }
    return figure([cells], height, xaxis=axis("Members", **ticks), yaxis=axis(autorange="reversed", **ticks))


def probability_tree(tree: Tree, names: Sequence[str], height: int = 520) -> Figure:
    """Branches go up where the member is right. They are as wide as the share of samples that took them."""
    depth, total = len(tree.members), tree.sampled[0][0]

    def height_of(level: int, node: int) -> float:
        return (node + 0.5) / 2**level

    traces: list[Trace] = []
    x, y, text = [], [], []
    for level in range(1, depth + 1):
        for node, (probability, count) in enumerate(zip(tree.probabilities[level], tree.sampled[level], strict=True)):
            ends = height_of(level - 1, node // 2), height_of(level, node)
            line = {"color": faded(RIGHT if node % 2 else WRONG, 0.55), "width": 0.5 + 30 * count / total}
            traces.append(
                {
                    "type": "scatter",
                    "mode": "lines",
                    "x": [level - 1, level],
                    "y": ends,
                    "line": line,
                    "showlegend": False,
                    "hoverinfo": "skip",
                }
            )
            before = tree.probabilities[level - 1][node // 2]
            if before > 1e-9:
                x.append(level - 0.3)
                y.append(0.3 * ends[0] + 0.7 * ends[1])
                text.append(f"{'✓' if node % 2 else '✗'} {probability / before:.2f}")
    leaves = [f"  {p:.3f} ({n:,} drawn)" for p, n in zip(tree.probabilities[-1], tree.sampled[-1], strict=True)]
    captions = {"type": "scatter", "mode": "text", "showlegend": False, "hoverinfo": "skip"}
    traces += [
        {
            "type": "scatter",
            "x": list(range(depth + 1)),
            "y": [height_of(level, node) for level, node in enumerate(tree.greedy)],
            "line": {"color": ACCENT, "width": 3, "dash": "dot"},
            "marker": {"size": 13},
            "name": "CHADE's greedy path",
            "hoverinfo": "skip",
        },
        captions | {"x": x, "y": y, "text": text, "textposition": "top left"},
        captions
        | {
            "x": [depth] * len(leaves),
            "y": [height_of(depth, n) for n in range(len(leaves))],
            "text": leaves,
            "textposition": "middle right",
        },
        key("✓ right", faded(RIGHT, 0.55)),
        key("✗ wrong", faded(WRONG, 0.55)),
    ]
    ticks = {
        "tickvals": [level + 0.6 for level in range(depth)],
        "ticktext": [literal(names[m], 26) for m in tree.members],
    }
    return figure(
        traces,
        height,
        xaxis=axis(range=[-0.1, depth * 1.22], showgrid=False, **ticks),
        yaxis=axis(visible=False, range=[0, 1.02]),
    )


def samples_and_risks(samples: Bools, risks: Floats, winner: int, names: Sequence[str], height: int = 460) -> Figure:
    """The sampled vectors from lowest risk to highest; an even selection of them, if they are many."""
    order = np.argsort(np.where(np.arange(len(risks)) == winner, -1, risks), kind="stable")
    shown = order[np.unique(np.linspace(0, len(order) - 1, 100).round().astype(int))]
    places = np.arange(len(shown))
    dots = {"type": "scatter", "mode": "markers", "xaxis": "x2", "hoverinfo": "x"}
    star = {"symbol": "star", "size": 18, "color": "#ffe14d", "line": {"color": ACCENT, "width": 2}}
    traces = [
        right_wrong_grid(samples[shown]) | {"hoverinfo": "skip"},
        dots | {"x": risks[shown], "y": places, "marker": {"color": GREY, "size": 4}, "showlegend": False},
        *RIGHT_WRONG_KEY,
        dots | {"x": [risks[winner]], "y": [0], "marker": star, "name": "Winner", "cliponaxis": False},
    ]
    title = f"{len(shown)} of {words.count(len(samples), 'set')}, the winner first"
    return figure(
        traces,
        height,
        xaxis=axis("Members", domain=[0, 0.72], **named_ticks(names, 12, 12)),
        xaxis2=axis("Its risk as a selection", domain=[0.76, 1], range=[-0.05, 1.05], showgrid=True),
        yaxis=axis(title, range=[len(shown) - 0.5, -0.5], showticklabels=False, showgrid=False),
    )


def settling(table: pd.DataFrame, optimum: float | None, height: int = 460) -> Figure:
    """How the winner's risk and size settle as more samples are drawn."""

    def line(column: str, name: str, shade: str, dash: str = "solid", **more: object) -> Trace:
        style = {"color": shade, "dash": dash, "width": 2.5}
        return {
            "type": "scatter",
            "mode": "lines",
            "x": table.samples.tolist(),
            "y": table[column].tolist(),
            "name": name,
            "line": style,
        } | more

    traces = [
        line("fresh", "On fresh samples", ACCENT),
        line("estimated", "On its own samples", GREY, "dot"),
        line("selected", "Members", RIGHT, yaxis="y2", showlegend=False),
    ]
    return figure(
        traces,
        height,
        xaxis=axis("Samples drawn", type="log", anchor="y2", dtick=1),
        yaxis=axis("The best drawn set's risk", domain=[0.38, 1], rangemode="tozero"),
        yaxis2=axis("Members in it", domain=[0, 0.3], rangemode="tozero"),
        shapes=[] if optimum is None else [rule(optimum, text=f"exact optimum {optimum:.3f}", shade=WRONG)],
    )


def selections_side_by_side(selections: Mapping[str, Bools], risks: Sequence[float], names: Sequence[str]) -> Figure:
    """A row for each named selection, with its risk as a bar."""
    cells = np.array(list(selections.values()), dtype=np.int8)
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": list(risks),
        "xaxis": "x2",
        "text": [f"{risk:.3f}" for risk in risks],
        "textposition": "outside",
        "cliponaxis": False,
        "marker": {"color": GREY},
        "showlegend": False,
        "hoverinfo": "skip",
    }
    grid = steps([faded(GREY, 0.12), ACCENT]) | {
        "z": cells,
        "ygap": 10,
        "xgap": 2 if len(names) <= 60 else 0,
        "hoverinfo": "skip",
    }
    return figure(
        [grid, bars, key("Selected", ACCENT)],
        360,
        xaxis=axis("Members", domain=[0, 0.74], **named_ticks(names, width=16)),
        xaxis2=axis("Risk under the same samples", domain=[0.77, 1], range=[0, 1.25 * max(*risks, 0.05)]),
        yaxis=axis(autorange="reversed", **named_ticks(list(selections))),
    )
