"""Colours that read on light and dark pages alike, and the frame of every figure."""

import html
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from plotly.graph_objects import Figure

Trace = dict[str, Any]

# Each has a contrast of 4.5 on the dark page, and of 2 or more on the light one.
# Okabe and Ito's colour-blind-safe palette, then three more.
PALETTE = ("#1d88cb", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#b5ad1f", "#d4549a", "#a87a45", "#8c8c8c")
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "pentagon", "hexagon")
ACCENT = "#896cec"  # selected
RIGHT = "#1f9e89"
WRONG = "#e4465f"
GREY = "#868b9c"


def colour(index: Any) -> str:
    """The colour of a class or series."""
    return PALETTE[int(index) % len(PALETTE)]


def vote_colour(code: Any) -> str:
    """The colour of the class that a member votes for, or grey if it gives no answer."""
    return GREY if code < 0 else colour(code)


def symbol(index: Any) -> str:
    """The marker of a class or series, so that colour is never the only cue."""
    return SYMBOLS[int(index) % len(SYMBOLS)]


def rgb(hex_colour: str) -> tuple[int, ...]:
    """Red, green and blue, from 0 to 255."""
    return tuple(bytes.fromhex(hex_colour[1:]))


def faded(hex_colour: str, opacity: float) -> str:
    """The colour, partly transparent."""
    return "rgba({},{},{},{})".format(*rgb(hex_colour), opacity)


def tinted(hex_colour: str, strength: float) -> str:
    """The colour mixed with white. Unlike a faded one, it stays light on a dark page."""
    return "#" + bytes(round(255 - strength * (255 - channel)) for channel in rgb(hex_colour)).hex()


def literal(text: Any, most: int = 40) -> str:
    """A user's text, shortened and escaped, since Plotly would interpret tags and links in it."""
    text = str(text)
    return html.escape(text if len(text) <= most else text[: most - 1] + "…", quote=False)


def steps(colours: Sequence[str]) -> Trace:
    """Heatmap settings that paint value i with `colours[i]`."""
    scale = [[(index + end) / len(colours), shade] for index, shade in enumerate(colours) for end in (0, 1)]
    return {"type": "heatmap", "colorscale": scale, "zmin": -0.5, "zmax": len(colours) - 0.5, "showscale": False}


def key(name: str, shade: str) -> Trace:
    """A legend entry with no data."""
    return scatter([None], [None], "markers", marker={"color": shade, "symbol": "square", "size": 12}, name=name)


def axis(title: str = "", /, **settings: Any) -> Trace:
    """An axis that cannot be zoomed."""
    return {
        "title": {"text": title, "standoff": 6},
        "fixedrange": True,
        "zeroline": False,
        "automargin": True,
    } | settings


def named_ticks(names: Collection[Any], most: int = 40, width: int = 28) -> Trace:
    """Axis settings that name positions 0, 1, ..., if there is room."""
    if len(names) > most:
        return {"showticklabels": False, "showgrid": False}
    labels = [literal(name, width) for name in names]
    return {"tickvals": list(range(len(names))), "ticktext": labels, "showgrid": False, "ticklabeloverflow": "allow"}


def rule(value: float, along: str = "y", text: str = "") -> Trace:
    """A dashed line at `value` of the axis `along`."""
    own, other = along[0], "x" if along[0] == "y" else "y"
    ends = {f"{own}ref": along, f"{own}0": value, f"{own}1": value}
    span = {f"{other}ref": "paper", f"{other}0": 0, f"{other}1": 1}
    place = {"textposition": "end", "textangle": 0, "yanchor": "bottom", "xanchor": "right"}
    label = {"text": text, "font": {"color": GREY, "size": 12}} | place
    return {"type": "line", "line": {"color": GREY, "dash": "dash", "width": 1.5}, "label": label} | ends | span


def margins(left: float, bottom: float, right: float = 8, top: float = 32) -> Trace:
    """Fixed margins. Automatic ones make Plotly draw twice, which shows on charts that follow a slider."""
    return {"l": left, "r": right, "t": top, "b": bottom, "pad": 0, "autoexpand": False}


def room_for(labels: Iterable[Any], most: int = 28) -> float:
    """About the width of the longest label, in pixels."""
    return 6.6 * min(most, max((len(str(label)) for label in labels), default=0))


def scatter(x: Any, y: Any, mode: str, **settings: Any) -> Trace:
    """A trace of "markers", "lines" or "lines+markers"."""
    return {"type": "scatter", "mode": mode, "x": x, "y": y} | settings


def figure(traces: Iterable[Any], height: int, /, **layout: Any) -> Figure:
    """A figure in the app's frame, which `layout` may override."""
    base = {
        "height": height,
        "margin": {"l": 8, "r": 8, "t": 32, "b": 8, "pad": 0},
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1,
            "yanchor": "bottom",
            "itemclick": False,
            "itemdoubleclick": False,
            "bgcolor": "rgba(0,0,0,0)",
        },
        "font": {"size": 13},
        "hovermode": "closest",
        "dragmode": False,
        "template": {"layout": {"plot_bgcolor": "rgba(0,0,0,0)"}},
    }
    # Plotly's validation takes longer than the methods do; the tests validate every figure instead.
    return Figure(list(traces), base | layout, _validate=False)
