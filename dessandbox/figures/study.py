"""Methods over many splits and data sets."""

import pandas as pd
from plotly.graph_objects import Figure

from dessandbox.figures import theme
from dessandbox.figures.theme import GREY, axis, colour, faded, figure, literal, named_ticks, rule, scatter, symbol
from dessandbox.methods import words


def win_tie_loss(counts: pd.DataFrame) -> Figure:
    """A stacked bar for each method, from a table with the columns wins, ties, losses and not tested."""
    singular = {"wins": "win", "ties": "tie", "losses": "loss", "not tested": "not tested"}
    shades = {"wins": theme.RIGHT, "ties": faded(GREY, 0.45), "losses": theme.WRONG, "not tested": faded(GREY, 0.12)}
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


def gains(pools: pd.DataFrame, gain: pd.DataFrame, title: str) -> Figure:
    """`gain` (data sets by methods) against each of the two columns of `pools`."""
    traces, names = [], [literal(name) for name in gain.index]
    for column, x in zip(pools, ("x", "x2"), strict=True):
        for index, method in enumerate(gain):
            marker = {"color": colour(index), "symbol": symbol(index), "size": 9}
            points = scatter(
                pools[column].reindex(gain.index).tolist(), gain[method].tolist(), "markers", marker=marker
            )
            labels = {"name": literal(method), "hovertext": names, "hoverinfo": "text+name+y"}
            traces.append(points | labels | {"xaxis": x, "showlegend": x == "x"})
    return figure(
        traces,
        440,
        xaxis=axis(pools.columns[0], domain=[0, 0.48]),
        xaxis2=axis(pools.columns[1], domain=[0.52, 1]),
        yaxis=axis(title, tickformat="+.2f"),
        shapes=[rule(0)],
    )


def by_pool_size(table: pd.DataFrame, measure: str) -> Figure:
    """A line for each method, from a table of pool sizes by methods."""
    traces = [
        scatter(table.index.tolist(), table[method].tolist(), "lines+markers", name=literal(method))
        | {"line": {"color": colour(index)}, "marker": {"symbol": symbol(index), "size": 9}}
        for index, method in enumerate(table)
    ]
    return figure(traces, 440, xaxis=axis("Members in the pool"), yaxis=axis(measure, tickformat=".3f"))
