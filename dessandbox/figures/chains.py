"""The inside of PCC-DES."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from plotly.graph_objects import Figure
from scipy.cluster.hierarchy import leaves_list, linkage

from dessandbox.arrays import Bools, Floats, Ints
from dessandbox.figures.theme import ACCENT, GREY, Trace, axis, faded, figure, key, named_ticks, steps
from dessandbox.figures.why import RIGHT_WRONG_KEY, right_wrong_grid

MAX_SIDE = 300


def _alike_together(cells: Bools) -> Ints:
    """An order of at most `MAX_SIDE` of the rows that puts similar ones side by side."""
    shown = np.unique(np.linspace(0, len(cells) - 1, MAX_SIDE).astype(int))
    return shown[leaves_list(linkage(cells[shown].astype(float), "average", "hamming"))] if len(shown) > 1 else shown


def _member_ticks(names: Sequence[str] | None, members: Iterable[int], width: int) -> Trace:
    """Without `names`, the members are not labelled."""
    if names is None:
        return named_ticks([])
    return named_ticks([names[member] for member in members], width=width)


def label_table(right: Bools, names: Sequence[str] | None, height: int = 500) -> Figure:
    """Who is right on which validation row: the table that the chain learns from."""
    rows, members = _alike_together(right), _alike_together(right.T)
    return figure(
        [right_wrong_grid(right[rows][:, members]) | {"hoverinfo": "skip"}, *RIGHT_WRONG_KEY],
        height,
        xaxis=axis("Members, alike ones together", **_member_ticks(names, members, 14)),
        yaxis=axis("Validation rows, alike ones together", showticklabels=False, showgrid=False),
    )


def dependence(right: Bools, correlation: Floats, names: Sequence[str] | None, height: int = 500) -> Figure:
    """The correlation between every two members' being right."""
    members = _alike_together(right.T)
    ticks = _member_ticks(names, members, 14)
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


def selections_side_by_side(
    selections: Mapping[str, Bools], risks: Sequence[float], names: Sequence[str] | None
) -> Figure:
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
        "xgap": 2 if cells.shape[1] <= 60 else 0,
        "hoverinfo": "skip",
    }
    return figure(
        [grid, bars, key("Selected", ACCENT)],
        360,
        xaxis=axis("Members", domain=[0, 0.74], **_member_ticks(names, range(cells.shape[1]), 16)),
        xaxis2=axis("Risk under the same samples", domain=[0.77, 1], range=[0, 1.25 * max(*risks, 0.05)]),
        yaxis=axis(autorange="reversed", **named_ticks(list(selections))),
    )
