"""The plane of local accuracy and diversity."""

from collections.abc import Mapping, Sequence

import numpy as np
from plotly.graph_objects import Figure

from dessandbox.figures.theme import ACCENT, GREY, Trace, axis, figure, literal, margins
from dessandbox.methods.evidence import Search


def _axes() -> dict[str, Trace]:
    return {"xaxis": axis("Local accuracy", showgrid=True), "yaxis": axis("Diversity")}


def search_path(search: Search, names: Sequence[str], height: int = 430) -> Figure:
    """The swaps that were kept, with a slider that scrubs through them in the browser."""
    x, y = search.accuracy.tolist(), search.diversity.tolist()
    events = ["The start"] + [
        f"Step {step}: {literal(names[entered], 26)} for {literal(names[left], 26)}"
        + (" (a tie in accuracy)" if tie else "")
        for step, left, entered, tie in zip(search.steps, search.left, search.entered, search.broke_tie, strict=True)
    ]
    events = [f"{event}. Objective {value:.3f}" for event, value in zip(events, search.objective, strict=True)]
    ties = np.flatnonzero(search.broke_tie) + 1

    def position(swaps: int) -> Trace:
        ring = {"symbol": "circle-open", "size": 24, "color": ACCENT, "line": {"width": 4}}
        return {
            "type": "scatter",
            "mode": "markers",
            "x": [x[swaps]],
            "y": [y[swaps]],
            "marker": ring,
            "showlegend": False,
        }

    traces = [
        position(len(x) - 1),
        {
            "type": "scatter",
            "mode": "lines+markers",
            "x": x,
            "y": y,
            "line": {"color": GREY},
            "name": "Kept swaps",
            "hovertext": events,
            "hoverinfo": "text",
        },
        {
            "type": "scatter",
            "mode": "markers",
            "x": search.accuracy[ties],
            "y": search.diversity[ties],
            "name": "Only broke a tie",
        }
        | {"marker": {"symbol": "diamond", "size": 11, "color": "#d97a06"}, "hoverinfo": "skip"},
        {
            "type": "scatter",
            "mode": "text",
            "x": x[:1],
            "y": y[:1],
            "text": ["start"],
            "textposition": "top right",
            "showlegend": False,
            "hoverinfo": "skip",
        },
    ]
    jump = {"mode": "immediate", "frame": {"duration": 0, "redraw": False}, "transition": {"duration": 0}}
    slider = {
        "active": len(x) - 1,
        "pad": {"t": 45},
        "tickcolor": GREY,
        "font": {"color": "rgba(0,0,0,0)", "size": 1},
        "currentvalue": {"font": {"color": ACCENT, "size": 14}},
        "steps": [{"method": "animate", "label": event, "args": [[str(i)], jump]} for i, event in enumerate(events)],
    }
    frames = [{"name": str(i), "data": [position(i)], "traces": [0]} for i in range(len(x))]
    return figure(traces, height, frames, sliders=[slider], margin=margins(60, 130), **_axes())


def trade_off(ends: Mapping[float, Search], current: Search, height: int = 430) -> Figure:
    """Where the search ends for each w. Values of w that end at one point share a label."""
    places: dict[tuple[float, float], list[float]] = {}
    for w, search in sorted(ends.items()):
        places.setdefault((round(search.accuracy[-1], 9), round(search.diversity[-1], 9)), []).append(w)
    labels = [f" w = {ws[0]:g} to {ws[-1]:g}" if len(ws) > 1 else f" w = {ws[0]:g}" for ws in places.values()]
    x, y = zip(*places, strict=True)
    ring = {"symbol": "circle-open", "size": 24, "color": ACCENT, "line": {"width": 4}}
    traces = [
        {"type": "scatter", "mode": "lines+markers+text", "x": x, "y": y, "text": labels, "textposition": "top right"}
        | {
            "line": {"color": GREY},
            "marker": {"size": 9},
            "showlegend": False,
            "hoverinfo": "text",
            "cliponaxis": False,
        },
        {
            "type": "scatter",
            "mode": "markers",
            "x": current.accuracy[-1:],
            "y": current.diversity[-1:],
            "marker": ring,
            "name": f"Now: w = {current.w:g}",
        },
    ]
    return figure(traces, height, margin={"l": 8, "r": 80, "t": 32, "b": 8}, **_axes())
