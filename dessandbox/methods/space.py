"""The spaces in which neighbours are found."""

import numpy as np

from dessandbox.arrays import Floats, Ints
from dessandbox.neighbours import NeighbourIndex
from dessandbox.params import Param
from dessandbox.pool.outputs import Outputs

K = Param(
    "k",
    "Neighbours (k)",
    7,
    "How many of the nearest validation rows count as the instance's neighbourhood.",
    low=1,
    app_high=100,
    leading=True,
)
METRIC = Param(
    "metric",
    "Distance",
    "euclidean",
    "Euclidean compares features. PTM (probability-based template matching) compares the members' probabilities.",
    choices=("euclidean", "ptm"),
)


def coordinates(rows: Outputs, metric: str) -> Floats:
    """Points whose Euclidean distances are the metric's. For two classes, PTM is the paper's Equation 10."""
    if metric == "euclidean":
        return rows.X
    n, members, classes = rows.proba.shape
    if classes == 2:
        return rows.proba[:, :, 0] / np.sqrt(members)
    return rows.proba.reshape(n, -1) / np.sqrt(2 * members)


class Space:
    """The validation rows under a metric, with an `index` of their points."""

    def __init__(self, validation: Outputs, metric: str) -> None:
        self.metric = metric
        self.index = NeighbourIndex(*self._points(validation))

    def _points(self, rows: Outputs) -> tuple[Floats, float]:
        """The points, and a divisor for their distances, which avoids a scaled copy of all the probabilities."""
        if self.metric == "ptm" and len(rows.classes) > 2:
            return rows.proba.reshape(len(rows), -1), np.sqrt(2 * rows.proba.shape[1])
        return coordinates(rows, self.metric), 1

    def nearest(self, rows: Outputs, k: int) -> Ints:
        """Each row's `k` nearest validation rows, nearest first."""
        return self.index.nearest(self._points(rows)[0], k)

    def distances(self, rows: Outputs, found: Ints | None = None) -> Floats:
        """From each row to every validation row, or only to those `found` for it."""
        points = self._points(rows)[0]
        return self.index.distances(points) if found is None else self.index.distances_to(points, found)
