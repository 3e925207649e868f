"""Score against cost."""

import pandas as pd
from plotly.graph_objects import Figure

from dessandbox.experiment.frontier import CURVES, MEMBER, RANDOM
from dessandbox.experiment.spec import display_name
from dessandbox.figures.theme import ACCENT, GREY, RIGHT, Trace, axis, colour, figure, literal, scatter
from dessandbox.methods.measures import MEASURES

MAX_NAMED = 12
CURVE_LOOKS = {"router": (RIGHT, "triangle-up"), "cascade": (ACCENT, "circle")}
STATIC_NAMES = {"ensemble": "Vote", "greedy": "Greedy"}  # the best member has a point already


def frontier(table: pd.DataFrame, measure: str) -> Figure:
    """The table of `Scene.frontier`. Each point's `customdata` is the index of its row."""
    is_share = MEASURES[measure].share
    numbers = f"cost %{{x:.3~g}}, %{{y:{'.1%' if is_share else '.3f'}}}"

    def points(rows: pd.DataFrame, names: list[str], mode: str, **look: object) -> Trace:
        about = {"customdata": rows.index.tolist(), "hovertext": [literal(name, 60) for name in names]}
        hover = {"hovertemplate": f"%{{hovertext}}<br>{numbers}<extra></extra>", "cliponaxis": False}
        return scatter(rows.cost.tolist(), rows.score.tolist(), mode, **about, **hover, **look)

    def labels(rows: pd.DataFrame, names: list[str], sides: list[str]) -> Trace:
        # Near the right edge a label points left, so that it is not cut off.
        across = ["right" if cost < 0.7 * table.cost.max() else "left" for cost in rows.cost]
        places = [f"{side} {way}" for side, way in zip(sides, across, strict=True)]
        return {"text": [literal(name, 20) for name in names], "textposition": places}

    line = table[table.method == RANDOM]
    dashed = {"color": GREY, "dash": "dash", "width": 1.5}
    traces = [
        scatter(line.cost.tolist(), line.score.tolist(), "lines", name="At random", line=dashed, hoverinfo="skip")
    ]
    for id, (shade, symbol) in CURVE_LOOKS.items():
        own = table[table.method == id]
        if own.empty:
            continue
        is_default = own.settings == f"{CURVES[id].param}=auto"
        curve, default = own[~is_default], own[is_default]
        names = [display_name(f"{id}:{settings}") for settings in curve.settings]
        look = {"line": {"color": shade, "width": 2.5}, "marker": {"symbol": symbol, "size": 8}}
        traces.append(points(curve, names, "lines+markers", name=display_name(id), **look))
        star = {"color": shade, "symbol": "star", "size": 18}
        traces.append(points(default, [f"{display_name(id)} (default)"], "markers", marker=star, showlegend=False))

    static = table[table.method.isin(list(STATIC_NAMES))].sort_values("score")
    names = [STATIC_NAMES[id] for id in static.method]
    diamond = {"color": GREY, "symbol": "diamond", "size": 11}
    named = labels(static, names, ["bottom", "top"])
    traces.append(points(static, names, "markers+text", name="Static", marker=diamond, **named))

    members = table[table.method == MEMBER]
    names = members.settings.tolist()
    square = {"color": colour(1), "symbol": "square", "size": 11}
    mode = "markers+text" if len(members) <= MAX_NAMED else "markers"
    named = labels(members, names, ["bottom"] * len(members))
    traces.append(points(members, names, mode, name="Member", marker=square, **named))
    return figure(
        traces,
        430,
        xaxis=axis("Mean cost of a row", showgrid=False),
        yaxis=axis(MEASURES[measure].title, tickformat=".0%" if is_share else ""),
    )
