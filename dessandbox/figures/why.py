"""Why these members: one view for each kind of evidence."""

from collections.abc import Sequence
from functools import singledispatch
from typing import Any

import numpy as np
from numpy.typing import NDArray
from plotly.graph_objects import Figure

from dessandbox.arrays import Ints, ranking
from dessandbox.figures.theme import (
    ACCENT,
    GREY,
    RIGHT,
    Trace,
    axis,
    faded,
    figure,
    key,
    literal,
    margins,
    named_ticks,
    room_for,
    rule,
    scatter,
    steps,
    vote_colour,
)
from dessandbox.methods.base import Method
from dessandbox.methods.evidence import Evidence, LabelModel, Neighbourhood, Search, WeightParts
from dessandbox.methods.selection import Explanation
from dessandbox.methods.words import closest
from dessandbox.pool.abstentions import NO_ANSWER, NO_VOTE

MAX_MEMBERS = 200
MAX_ROWS = 200
MAX_CANDIDATES = 15


def why(explanation: Explanation, method: Method) -> Figure:
    """Draw why the members were selected for one instance.

    Parameters
    ----------
    explanation : Explanation
        What `method.explain(X, index)` returned.
    method : Method
        The fitted method.

    Returns
    -------
    plotly.graph_objects.Figure
        The members' competence as bars, above the evidence that the method keeps.
    """
    return _view(explanation.evidence, explanation, method)


def member_order(explanation: Explanation) -> Ints:
    """The selected first, then the rest; each by competence."""
    order = ranking(explanation.competence)
    return order[np.argsort(~explanation.selected[order], kind="stable")]


class _Columns:
    """A column for each member, with its competence as a bar on top and room for grids below."""

    def __init__(self, explanation: Explanation, method: Method) -> None:
        self.explanation, self.pool_size = explanation, len(method.pool_)
        self.members = member_order(explanation)[:MAX_MEMBERS]
        self.names = np.array(method.pool_.names)[self.members]
        self.grids: list[tuple[Trace, Trace, int]] = []
        self.row_names = ["0.00"]  # what the left margin must hold, starting with a tick of the bars

    def add_grid(self, trace: Trace, title: str, rows: Sequence[str]) -> None:
        roomy = len(self.members) <= 60 and len(rows) <= 25
        gaps = {"xgap": 2, "ygap": 2} if roomy else {"texttemplate": ""}
        ticks = named_ticks(rows, 25, 20)
        if len(rows) <= 25:
            self.row_names += rows
        self.grids.append(
            (trace | gaps | {"hoverinfo": "skip"}, axis(title, autorange="reversed", **ticks), min(24 * len(rows), 380))
        )

    def figure(self, legend: Sequence[Trace] = (), shapes: Sequence[Trace] = ()) -> Figure:
        explanation, members = self.explanation, self.members
        votes, chosen = explanation.votes[members], explanation.selected[members]
        bars = {
            "type": "bar",
            "y": explanation.competence[members],
            "marker": {"color": [faded(vote_colour(v), 1 if c else 0.35) for v, c in zip(votes, chosen, strict=True)]},
            "hovertext": [
                f"{literal(name, 60)}: {value:.3g}, {_says(explanation, vote)}"
                for name, value, vote in zip(self.names, explanation.competence[members], votes, strict=True)
            ],
            "hoverinfo": "text",
            "showlegend": False,
        }
        heights = np.array([130 if self.grids else 260, *(height + 14 for *_, height in self.grids)])
        tops = 1 - np.append(0, heights.cumsum()) / heights.sum()
        layout: dict[str, Any] = {"yaxis": axis(_wrapped(explanation.evidence.measure), domain=[tops[1], 1])}
        voted = np.unique(votes)
        keys = [key(f"bar: {_says(explanation, c, 14)}", vote_colour(c)) for c in voted if len(voted) <= 4]
        traces = [bars, *keys, *legend]
        for number, (trace, y_axis, _) in enumerate(self.grids, start=2):
            traces.append(trace | {"yaxis": f"y{number}"})
            layout[f"yaxis{number}"] = y_axis | {
                "domain": [max(0, tops[number]), tops[number - 1] - 14 / heights.sum()]
            }
        shapes = list(shapes)
        if chosen.any():
            verb = "in the whole pool" if explanation.decided_by == "pool" else "selected"
            label = {
                "text": f"<b>{explanation.selected.sum()} {verb}</b>",
                "textposition": "top left",
                "yanchor": "bottom",
            }
            box = {"type": "rect", "x0": -0.5, "x1": chosen.sum() - 0.5, "yref": "paper", "y0": 0, "y1": 1}
            shapes.append(box | {"line": {"color": ACCENT, "width": 2.5}, "label": label | {"font": {"color": ACCENT}}})
        title = "Members, the selected first" + (
            f" ({len(members)} of {self.pool_size})" if len(members) < self.pool_size else ""
        )
        slanted = room_for(self.names) if len(members) <= 60 else 0
        bottom = 44 + 0.65 * slanted  # names slant by 40 degrees, whose sine is 0.65 and cosine 0.75
        return figure(
            traces,
            int(heights.sum() + bottom) + 32,
            margin=margins(max(48 + room_for(self.row_names, 20), 0.75 * slanted), bottom),
            xaxis=axis(
                title,
                range=[-0.6, len(members) - 0.4],
                anchor=f"y{len(heights)}".removesuffix("1"),
                tickangle=-40,
                **named_ticks(self.names, 60),
            ),
            shapes=shapes,
            legend={"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"},
            **layout,
        )


def _says(explanation: Explanation, vote: int, *length: int) -> str:
    return NO_ANSWER if vote == NO_VOTE else f"votes {literal(explanation.classes[vote], *length)}"


def _wrapped(title: str) -> str:
    words = title.split()
    return title if len(title) < 16 else f"{' '.join(words[: len(words) // 2])}<br>{' '.join(words[len(words) // 2 :])}"


def right_wrong_grid(right: NDArray[np.bool_], counted: Any = True) -> Trace:
    """A heatmap of who is right, pale where a cell was not `counted`."""
    shades = [faded(GREY, 0.05), faded(RIGHT, 0.25), faded(GREY, 0.22), faded(RIGHT, 0.85)]
    return steps(shades) | {"z": (right + 2 * np.asarray(counted)).astype(np.int8)}


def _check_marks(right: NDArray[np.bool_]) -> Trace:
    """A tick in every right cell of the first grid, as one path: a text for each would take ten times as long."""
    size = min(0.3, 0.007 * right.shape[1])
    path = "".join(
        f"M{x - size:.2f},{y}L{x - size / 3:.2f},{y + 0.2:.2f}L{x + size:.2f},{y - 0.22:.2f}"
        for y, x in np.argwhere(right)
    )
    return {"type": "path", "path": path, "yref": "y2", "line": {"color": "white", "width": 1.8}}


RIGHT_WRONG_KEY = [key("✓ right", faded(RIGHT, 0.85)), key("wrong", faded(GREY, 0.3))]


@singledispatch
def _view(evidence: Evidence, explanation: Explanation, method: Method) -> Figure:
    return _Columns(explanation, method).figure()


@_view.register
def _neighbourhood(evidence: Neighbourhood, explanation: Explanation, method: Method) -> Figure:
    columns = _Columns(explanation, method)
    right, counted = (cells[:MAX_ROWS, columns.members] for cells in (evidence.right, evidence.counted))
    labels = explanation.classes[method.y_[evidence.rows[:MAX_ROWS]]]
    rows = [f"{place}. {label}" for place, label in enumerate(labels, start=1)]
    columns.add_grid(right_wrong_grid(right, counted), f"{closest(evidence.metric).capitalize()} first", rows)
    if evidence.columns:
        values = np.array([column[columns.members] for column in evidence.columns.values()], dtype=float)
        shades = {"colorscale": [[0, faded(ACCENT, 0.03)], [1, faded(ACCENT, 0.6)]], "showscale": False}
        text = {
            "text": np.char.mod("%.2f" if values.max() < 10 else "%.0f", values).tolist(),
            "texttemplate": "%{text}",
            "textfont": {"size": 10},
        }
        scaled = values / np.maximum(values.max(axis=1, keepdims=True), 1)
        columns.add_grid({"type": "heatmap", "z": scaled} | shades | text, "", list(evidence.columns))
    legend = RIGHT_WRONG_KEY if counted.all() else [*RIGHT_WRONG_KEY, key("pale: not counted", faded(RIGHT, 0.25))]
    roomy = len(right) <= 25 and right.shape[1] <= 60 and right.any()
    return columns.figure(legend, [_check_marks(right)] if roomy else [])


@_view.register
def _label_model(evidence: LabelModel, explanation: Explanation, method: Method) -> Figure:
    columns = _Columns(explanation, method)
    if evidence.candidates is None or evidence.scores is None:
        level = evidence.threshold
        return columns.figure(shapes=[] if level is None else [rule(level, text=f"threshold {level:.2g}")])
    best = evidence.best_candidates(MAX_CANDIDATES)
    cells = evidence.candidates[best][:, columns.members].astype(np.int8)
    rows = [
        f"{'★ ' if i == evidence.winner else ''}{evidence.score_name.lower()} {evidence.scores[i]:.3f}" for i in best
    ]
    columns.add_grid(steps([faded(GREY, 0.12), faded(ACCENT, 0.75)]) | {"z": cells}, "Best candidates", rows)
    return columns.figure([key("in the candidate set", faded(ACCENT, 0.75))])


@_view.register
def _weight_parts(evidence: WeightParts, explanation: Explanation, method: Method) -> Figure:
    columns = _Columns(explanation, method)
    outline = {"color": "rgba(0,0,0,0)", "line": {"color": GREY, "width": 2}}
    overall = {"type": "bar", "y": evidence.overall[columns.members], "marker": outline, "hoverinfo": "skip"}
    drawn = columns.figure([overall | {"name": "overall part; the difference is the local part"}])
    return drawn.update_layout(barmode="overlay")


@_view.register
def _search(search: Search, explanation: Explanation, method: Method) -> Figure:
    """The chosen members' votes on the validation rows, nearest first, and which were swapped in and out."""
    before = search.start
    chosen, by_accuracy = explanation.selected, ranking(explanation.competence)
    groups = {"": chosen & before, "+ ": chosen & ~before, "− ": before & ~chosen}
    members = [member for mask in groups.values() for member in by_accuracy[mask[by_accuracy]]]
    tied = search.tied_entrants(explanation.competence)
    names = [
        next(mark for mark, mask in groups.items() if mask[m])
        + literal(method.pool_.members[m].name, 22)
        + (" (tie)" if tied[m] else "")
        for m in members
    ]
    votes, n, n_classes = method.validation_.votes[search.order], int(chosen.sum()), len(explanation.classes)
    cells = np.vstack([method.y_[search.order], votes[:, members].T]).astype(np.int16)
    answers = range(min(0, votes.min()), n_classes)  # from NO_VOTE, if a member abstains
    cells -= answers.start
    cells[n + 1 :] += len(answers)
    shades = [faded(vote_colour(c), opacity) for opacity in (0.9, 0.3) for c in answers]
    tally = np.array([(votes[:, chosen] == c).sum(axis=1) for c in answers])
    disagreeing = (n**2 - (tally**2).sum(axis=0)) / max(1, n * (n - 1))

    # Ranks on a square-root axis, so that the few near rows get room.
    edges = np.sqrt(np.arange(len(votes) + 1)).astype(np.float32)
    n_near = np.count_nonzero(search.near)
    shapes = [rule(0.5) | {"line": {"color": "white", "width": 3}}]
    if len(members) > n:
        shapes.append(rule(n + 0.5))
    if n_near < len(votes):
        box = {"type": "rect", "x0": 0, "x1": edges[n_near], "yref": "paper", "y0": 0, "y1": 1}
        label = {
            "text": f"<b>{n_near} near</b>",
            "textposition": "top left",
            "yanchor": "bottom",
            "font": {"color": ACCENT},
        }
        shapes.append(box | {"line": {"color": ACCENT, "width": 2.5}, "label": label})
    places = [place for place in (1, 5, 10, 25, 50, 100, 200, 500, 1000) if place <= len(votes)]
    ticks = {"tickvals": list(range(len(names) + 1)), "ticktext": ["<b>True class</b>", *names], "showgrid": False}
    area = {"fill": "tozeroy", "fillcolor": faded(GREY, 0.45), "line": {"width": 0, "shape": "hv"}}
    traces = [
        steps(shades) | {"z": cells, "x": edges, "hoverinfo": "skip", "ygap": 1 if len(names) < 60 else 0},
        scatter(edges, np.append(disagreeing, 0), "lines", yaxis="y2", showlegend=False, hoverinfo="skip") | area,
        *(key(_says(explanation, c, 14), vote_colour(c)) for c in answers[:3]),
        key("+ came in, − left (pale)", faded(GREY, 0.3)),
    ]
    return figure(
        traces,
        440,
        xaxis=axis(
            "Validation rows" if search.distances is None else f"Validation rows, {closest(search.metric)} first",
            range=[0, edges[-1]],
            tickvals=np.sqrt(places).tolist(),
            ticktext=list(map(str, places)),
            showgrid=False,
        ),
        yaxis=axis(
            domain=[0, 0.82],
            range=[len(names) + 0.5, -0.5],
            tickfont={"size": 12 if len(names) < 22 else 9},
            **(ticks if len(names) <= 40 else {"showticklabels": False}),
        ),
        yaxis2=axis(
            domain=[0.84, 1],
            range=[0, max(0.6, disagreeing.max())],
            tickvals=[0.3],
            ticktext=["Disagreement"],
            showgrid=False,
        ),
        shapes=shapes,
        margin=margins(12 + room_for(["Disagreement", *names], 30), 48),
        legend={"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"},
    )
