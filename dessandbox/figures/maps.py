"""The map: layers of rows, boundaries and evidence over a painted background."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import singledispatch

import numpy as np
from PIL import Image
from plotly.graph_objects import Figure
from scipy.ndimage import gaussian_filter
from scipy.spatial import ConvexHull, QhullError

from dessandbox.arrays import Bools, Floats, Ints, Labels
from dessandbox.experiment.plane import Axis, Plane
from dessandbox.figures.theme import (
    ACCENT,
    GREY,
    WRONG,
    Trace,
    axis,
    colour,
    faded,
    figure,
    key,
    literal,
    margins,
    rgb,
    room_for,
    symbol,
)
from dessandbox.methods.evidence import Evidence, Neighbourhood, Search

INK = "#22243a"
MAX_SPOKES = 30


@dataclass(frozen=True, eq=False)
class Rows:
    """Rows on a plane: their `points`, and their `labels` as indices into `classes`."""

    points: Floats
    labels: Ints
    classes: Labels
    name: str = "Row"


@dataclass(frozen=True, eq=False)
class Backdrop:
    """A `picture` of the whole plane, and the `legend` that explains it."""

    picture: str
    legend: list[Trace] = field(default_factory=list)


def map_figure(plane: Plane, *layers: Sequence[Trace], backdrop: Backdrop | None = None, height: int = 520) -> Figure:
    (left, bottom), (right, top) = plane.low, plane.high
    frame = {"x": left, "y": top, "sizex": right - left, "sizey": top - bottom, "sizing": "stretch", "layer": "below"}
    lines = {"showgrid": False, "showline": True, "mirror": True, "linecolor": faded(GREY, 0.5)}
    traces = [*(trace for layer in layers for trace in layer), *(backdrop.legend if backdrop else ())]
    across, up = plane.axes
    has_scale = any("colorbar" in trace["marker"] for trace in traces)
    return figure(
        traces,
        height,
        margin=margins(30 + room_for(text for _, text in up.ticks), 44 if across.ticks else 26, 70 if has_scale else 8),
        xaxis=axis(literal(across.title), range=[left, right], **_ticks(across), **lines),
        yaxis=axis(literal(up.title), range=[bottom, top], **_ticks(up), **lines),
        images=[{"source": backdrop.picture, "xref": "x", "yref": "y"} | frame] if backdrop else [],
        showlegend=True,
    )


def _ticks(axis: Axis) -> Trace:
    return {"tickvals": [at for at, _ in axis.ticks], "ticktext": [literal(text, 28) for _, text in axis.ticks]}


def _picture(plane: Plane, cells: Ints, colours: Sequence[Sequence[int]], pixels: int = 320) -> str:
    """A PNG data URI in which a cell with value i has the RGBA `colours[i]`, with rounded edges."""
    cells = cells.reshape(plane.side, plane.side)[::-1]
    best, shades = (np.full((pixels, pixels), -1.0, dtype=np.float32), np.zeros((pixels, pixels), dtype=np.uint8))
    for value in np.unique(cells):
        smooth = gaussian_filter((cells == value).astype(np.float32), 0.6, mode="nearest")
        strength = np.asarray(Image.fromarray(smooth).resize((pixels, pixels), Image.Resampling.BILINEAR))
        shades[strength > best] = value
        best = np.maximum(best, strength)
    image = Image.fromarray(shades)
    image.putpalette([channel for shade in colours for channel in shade], "RGBA")
    content = io.BytesIO()
    image.save(content, "PNG", compress_level=3)
    return "data:image/png;base64," + base64.b64encode(content.getvalue()).decode()


def class_backdrop(plane: Plane, labels: Ints, opacity: int = 58, pixels: int = 320) -> Backdrop:
    return Backdrop(_picture(plane, labels, [(*rgb(colour(c)), opacity) for c in range(labels.max() + 1)], pixels))


def mask_backdrop(plane: Plane, mask: Bools, name: str) -> Backdrop:
    picture = _picture(plane, mask.astype(int), [(0, 0, 0, 0), (*rgb(ACCENT), 80)])
    return Backdrop(picture, [key(name, faded(ACCENT, 0.35))])


def scale_backdrop(plane: Plane, values: Floats, top: float, name: str, shade: str = ACCENT) -> Backdrop:
    """Values from 0 to `top`, in ten shades."""
    levels = np.minimum(10 * values / top, 9).astype(int)
    picture = _picture(plane, levels, [(*rgb(shade), 18 * level + 5) for level in range(10)])
    scale = {
        "color": [0],
        "cmin": 0,
        "cmax": top,
        "colorscale": [[0, faded(shade, 0.02)], [1, faded(shade, 0.65)]],
        "colorbar": {"title": {"text": name, "side": "right"}, "thickness": 10, "outlinewidth": 0},
    }
    return Backdrop(picture, [_dots(np.full((1, 2), np.nan), scale, showlegend=False)])


def _dots(points: Floats, marker: Trace, **settings: object) -> Trace:
    x, y = points.astype(np.float32).T
    return {"type": "scatter", "mode": "markers", "x": x, "y": y, "marker": marker, "hoverinfo": "skip"} | settings


def _lines(points: Floats, line: Trace, **settings: object) -> Trace:
    return _dots(points, {}, mode="lines", line=line, **settings)


def rows_layer(
    rows: Rows,
    only: Ints | None = None,
    size: Floats | float = 8,
    opacity: float = 0.9,
    *,
    outline: str = "white",
    legend: bool = True,
) -> list[Trace]:
    """Rows by class: each class has its own colour and shape."""
    shown = np.arange(len(rows.labels)) if only is None else only
    traces = []
    for code in np.unique(rows.labels[shown]):
        own, name = rows.labels[shown] == code, literal(rows.classes[code], 24)
        marker = {
            "color": colour(code),
            "symbol": symbol(code),
            "size": size[own] if isinstance(size, np.ndarray) else size,
            "opacity": opacity,
            "line": {"color": outline, "width": 0.6 if outline == "white" else 1.6},
        }
        hover = {"hovertext": [f"{rows.name} {row}: {name}" for row in shown[own]], "hoverinfo": "text"}
        traces.append(
            _dots(rows.points[shown[own]], marker, name=name, showlegend=legend and len(rows.classes) <= 12, **hover)
        )
    return traces


def mistakes_layer(points: Floats, name: str = "Mistake") -> list[Trace]:
    marker = {"symbol": "circle-open", "size": 15, "color": WRONG, "line": {"width": 1.8}}
    return [_dots(points, marker, name=name)]


def right_wrong_layer(points: Floats, right: Bools) -> list[Trace]:
    return [
        _dots(
            points[right],
            {"color": "#5b6075", "size": 8, "line": {"color": "white", "width": 0.8}},
            name="Really right",
        ),
        _dots(
            points[~right],
            {"symbol": "x-thin", "size": 7, "color": WRONG, "line": {"color": WRONG, "width": 2}},
            name="Really wrong",
        ),
    ]


def chances_layer(points: Floats, chances: Floats, name: str, shade: str) -> list[Trace]:
    bar = {"title": {"text": name, "side": "right"}, "thickness": 10, "outlinewidth": 0}
    shades = {
        "color": chances,
        "cmin": 0,
        "cmax": 1,
        "colorscale": [[0, faded(shade, 0.03)], [1, shade]],
        "colorbar": bar,
    }
    return [_dots(points, shades | {"size": 10, "line": {"color": GREY, "width": 0.6}}, showlegend=False)]


def boundaries_layer(lines: Sequence[Floats], name: str, width: float = 1.8) -> list[Trace]:
    return [_lines(np.vstack(lines), {"color": faded(ACCENT, 0.8), "width": width}, name=name)] if lines else []


def instance_layer(point: Floats) -> list[Trace]:
    marker = {"symbol": "star", "size": 24, "color": "#ffcf1f", "line": {"color": INK, "width": 1.6}}
    return [_dots(point[None], marker, name="Instance")]


@singledispatch
def evidence_layer(evidence: Evidence, validation: Rows, instance: Floats) -> list[Trace]:
    """The validation rows that the evidence rests on, if it names any."""
    return []


@evidence_layer.register
def _(evidence: Neighbourhood, validation: Rows, instance: Floats) -> list[Trace]:
    traces = _marked(validation, evidence.rows, evidence.row_weights, instance)
    if (clusters := evidence.clusters) is not None:
        hulls = np.vstack([_hull(validation.points[clusters == cluster]) for cluster in np.unique(clusters)])
        traces.insert(0, _lines(hulls, {"color": GREY, "dash": "dot", "width": 2}, name="Clusters"))
    return traces


@evidence_layer.register
def _(evidence: Search, validation: Rows, instance: Floats) -> list[Trace]:
    rows = evidence.order[evidence.near[evidence.order] > 0]
    if evidence.distances is None:
        return []
    return _marked(validation, rows, evidence.near[rows] if np.ptp(evidence.near[rows]) else None, instance)


def _marked(validation: Rows, rows: Ints, weights: Floats | None, instance: Floats) -> list[Trace]:
    """Neighbours with spokes to the instance, or weighted rows with areas to match."""
    if weights is not None:
        sizes = 3 + 9 * np.sqrt(weights / weights.max())
        layer = rows_layer(validation, rows, sizes, 0.55, outline=GREY, legend=False)
        return [*layer, key("Validation rows, by weight", GREY, "circle-open")]
    ends = validation.points[rows[:MAX_SPOKES]]
    spokes = np.stack([np.broadcast_to(instance, ends.shape), ends, np.full(ends.shape, np.nan)], axis=1)
    return [
        _lines(spokes.reshape(-1, 2), {"color": GREY, "width": 1.4}, name="Neighbours"),
        *rows_layer(validation, rows, 13, 1, outline=INK, legend=False),
    ]


def _hull(points: Floats) -> Floats:
    try:
        corners = points[ConvexHull(points).vertices]
    except QhullError:  # under three points, or all in a line
        corners = points
    return np.vstack([corners, corners[:1], np.full((1, 2), np.nan)])
