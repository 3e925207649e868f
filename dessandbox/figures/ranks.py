"""Demšar's critical-difference diagram, laid out once for the page and for a vector file."""

import html
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd
from plotly.graph_objects import Figure

from dessandbox.figures.theme import ACCENT, GREY, Trace, axis, figure, literal, margins

LETTER, ROW = 7.4, 38  # pixels that a letter of a name takes on average, and that a row takes
LONGEST_NAME = 40
AXIS_WIDTH, HEAD, PRINT_ROW = 400, 56, 22  # of the vector file


class Leader(NamedTuple):
    """The line from a method's rank down to the row `y`, and out to its name: on the right if it is `better`."""

    name: str
    rank: float
    end: float
    y: float
    better: bool


@dataclass(frozen=True, eq=False)
class RankDiagram:
    """Sorted average `ranks`, with the best on the right, and a bar over each of `cliques`."""

    ranks: pd.Series
    title: str
    cliques: Sequence[tuple[float, float]] = ()

    @property
    def _ends(self) -> tuple[float, float]:
        """The ranks at the left and the right edge."""
        n = len(self.ranks)
        return n + 0.04 * n, 1 - 0.04 * n

    def _leaders(self) -> Iterator[Leader]:
        n, first_row = len(self.ranks), 0.9 + 0.4 * len(self.cliques)
        for place, (name, rank) in enumerate(self.ranks.items()):
            better = place < (n + 1) // 2
            yield Leader(name, rank, self._ends[better], first_row + (place if better else n - 1 - place), better)

    def _bars(self) -> Iterator[tuple[float, float, float]]:
        return ((low - 0.04, high + 0.04, 0.45 + 0.4 * index) for index, (low, high) in enumerate(self.cliques))

    def _margins(self, longest: int) -> list[float]:
        """The room for the names on the left and on the right."""
        sides = ([len(one.name) for one in self._leaders() if one.better == better] for better in (False, True))
        return [LETTER * (min(max(lengths, default=0), longest) + len(" 10.00   ")) for lengths in sides]

    def figure(self) -> Figure:
        line, leaders = {"type": "scatter", "mode": "lines", "hoverinfo": "skip"}, list(self._leaders())
        traces: list[Trace] = [line | {"x": [1, len(leaders)], "y": [0, 0], "line": {"color": GREY, "width": 2}}]
        traces += [
            line | {"x": [one.rank, one.rank, one.end], "y": [0, one.y, one.y], "line": {"color": GREY, "width": 1.5}}
            for one in leaders
        ]
        traces += [line | {"x": [a, b], "y": [y, y], "line": {"color": ACCENT, "width": 6}} for a, b, y in self._bars()]
        names = [
            {"xref": "paper", "x": int(one.better), "y": one.y, "xanchor": "left" if one.better else "right"}
            | {"text": f" <b>{literal(one.name, LONGEST_NAME)}</b> {one.rank:.2f} ", "showarrow": False}
            | {"font": {"size": 15}}
            for one in leaders
        ]
        (left, right), depth = self._margins(LONGEST_NAME), max(one.y for one in leaders) + 1
        ticks = {"tickvals": list(range(1, len(leaders) + 1)), "ticks": "outside"}
        return figure(
            traces,
            int(130 + ROW * depth),
            showlegend=False,
            annotations=names,
            margin=margins(left, 8, right, 56),
            xaxis=axis(self.title, range=list(self._ends), side="top", showgrid=False, **ticks),
            yaxis=axis(range=[depth - 0.4, -0.02], visible=False),
        )

    def svg(self, description: str) -> str:
        """In black on white, for print."""
        (left, right), (first, last), leaders = self._margins(1000), self._ends, list(self._leaders())

        def at(rank: float, row: float) -> tuple[float, float]:
            return round(left + AXIS_WIDTH * (first - rank) / (first - last), 1), round(HEAD + PRINT_ROW * row, 1)

        def line(width: float, *points: tuple[float, float]) -> str:
            corners = " ".join("{},{}".format(*at(*point)) for point in points)
            return f'<polyline points="{corners}" fill="none" stroke="black" stroke-width="{width}"/>'

        def text(words: str, rank: float, row: float, anchor: str, shift: int = 0) -> str:
            x, y = at(rank, row)
            return f'<text x="{x + shift}" y="{y + 5}" text-anchor="{anchor}">{_xml(words)}</text>'

        n = len(leaders)
        parts = [text(self.title, (first + last) / 2, -1.9, "middle"), line(1.5, (1, 0), (n, 0))]
        for tick in range(1, n + 1, 1 + n // 20):
            parts += [line(1, (tick, 0), (tick, -0.25)), text(str(tick), tick, -0.75, "middle")]
        for one in leaders:
            anchor, shift = ("start", 5) if one.better else ("end", -5)
            parts.append(line(1, (one.rank, 0), (one.rank, one.y), (one.end, one.y)))
            parts.append(text(f"{one.name} {one.rank:.2f}", one.end, one.y, anchor, shift))
        parts += [line(4, (low, y), (high, y)) for low, high, y in self._bars()]
        width, height = round(left + AXIS_WIDTH + right), round(at(1, max(one.y for one in leaders) + 1)[1])
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
            f'font-family="Helvetica, Arial, sans-serif" font-size="14"><title>{_xml(description)}</title>'
            f'<rect width="100%" height="100%" fill="white"/>{"".join(parts)}</svg>'
        )


def _xml(text: str) -> str:
    return html.escape("".join(filter(str.isprintable, text)))
