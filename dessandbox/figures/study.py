"""Methods over many splits and data sets."""

from collections.abc import Sequence

import pandas as pd
from plotly.graph_objects import Figure

from dessandbox.figures.theme import (
    ACCENT,
    GREY,
    RIGHT,
    WRONG,
    Trace,
    axis,
    colour,
    faded,
    figure,
    literal,
    margins,
    named_ticks,
    rule,
    symbol,
)
from dessandbox.methods import words

LETTER = 7.4  # pixels that a letter of a name takes on average


def rank_diagram(ranks: pd.Series, difference: float | None, cliques: Sequence[tuple[float, float]]) -> Figure:
    """Demšar's critical-difference diagram, with the best method on the right."""
    n, half = len(ranks), (len(ranks) + 1) // 2
    line = {"type": "scatter", "mode": "lines", "hoverinfo": "skip"}
    first_row, overhang = 0.9 + 0.4 * len(cliques), 0.04 * n
    traces: list[Trace] = [line | {"x": [1, n], "y": [0, 0], "line": {"color": GREY, "width": 2}}]
    notes, widths = [], {True: 0, False: 0}
    for place, (name, rank) in enumerate(ranks.items()):
        better = place < half
        x, y = (1 - overhang if better else n + overhang), first_row + (place if better else n - 1 - place)
        traces.append(line | {"x": [rank, rank, x], "y": [0, y, y], "line": {"color": GREY, "width": 1.5}})
        text = f" <b>{literal(name, 44)}</b> {rank:.2f} "
        widths[better] = max(widths[better], min(len(name), 44) + len(" 10.00 ") + 2)
        notes.append(
            {
                "xref": "paper",
                "x": 1 if better else 0,
                "y": y,
                "text": text,
                "xanchor": "left" if better else "right",
                "showarrow": False,
                "font": {"size": 15},
            }
        )
    for index, (low, high) in enumerate(cliques):
        traces.append(
            line
            | {"x": [low - 0.04, high + 0.04], "y": [0.45 + 0.4 * index] * 2, "line": {"color": ACCENT, "width": 6}}
        )
    title = "Average rank" + ("" if difference is None else f" (critical difference {difference:.3f})")
    return figure(
        traces,
        int(130 + 38 * (first_row + half)),
        showlegend=False,
        annotations=notes,
        margin=margins(LETTER * widths[False], 8, LETTER * widths[True], 56),
        xaxis=axis(
            title,
            range=[n + overhang, 1 - overhang],
            side="top",
            tickvals=list(range(1, n + 1)),
            showgrid=False,
            ticks="outside",
        ),
        yaxis=axis(range=[first_row + half - 0.4, -0.02], visible=False),
    )


def win_tie_loss(counts: pd.DataFrame) -> Figure:
    """A stacked bar for each method, from a table with the columns wins, ties, losses and not tested."""
    singular = {"wins": "win", "ties": "tie", "losses": "loss", "not tested": "not tested"}
    shades = {"wins": RIGHT, "ties": faded(GREY, 0.45), "losses": WRONG, "not tested": faded(GREY, 0.12)}
    traces = [
        {"type": "bar", "orientation": "h", "x": counts[result].tolist(), "name": result, "marker": {"color": shade}}
        | {
            "text": [words.count(n, singular[result], result) if n else "" for n in counts[result]],
            "textposition": "inside",
            "textangle": 0,
            "hoverinfo": "text",
        }
        for result, shade in shades.items()
    ]
    y_axis = axis(autorange="reversed", **named_ticks(counts.index.tolist(), 99, 44))
    return figure(
        traces, 100 + 40 * len(counts), barmode="stack", showlegend=False, xaxis=axis("Data sets"), yaxis=y_axis
    )


def gains(pools: pd.DataFrame, gain: pd.DataFrame) -> Figure:
    """`gain` (data sets by methods) against each of the two columns of `pools`."""
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "x": pools[column].reindex(gain.index).tolist(),
            "y": gain[method].tolist(),
            "xaxis": x,
        }
        | {"marker": {"color": colour(index), "symbol": symbol(index), "size": 9}, "showlegend": x == "x"}
        | {"name": literal(method), "hovertext": [literal(name) for name in gain.index], "hoverinfo": "text+name+y"}
        for column, x in zip(pools, ("x", "x2"), strict=True)
        for index, method in enumerate(gain)
    ]
    return figure(
        traces,
        440,
        xaxis=axis(pools.columns[0], domain=[0, 0.48]),
        xaxis2=axis(pools.columns[1], domain=[0.52, 1]),
        yaxis=axis("Gain", tickformat="+.0%"),
        shapes=[rule(0)],
    )


def by_pool_size(table: pd.DataFrame, measure: str) -> Figure:
    """A line for each method, from a table of pool sizes by methods."""
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "x": table.index.tolist(),
            "y": table[method].tolist(),
            "name": literal(method),
        }
        | {"line": {"color": colour(index)}, "marker": {"symbol": symbol(index), "size": 9}}
        for index, method in enumerate(table)
    ]
    return figure(traces, 440, xaxis=axis("Members in the pool"), yaxis=axis(measure.capitalize(), tickformat=".1%"))
