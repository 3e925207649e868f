"""The spaces in which neighbours are found."""

from collections.abc import Callable

import numpy as np
from scipy.spatial.distance import cdist

from dessandbox.arrays import Floats, Ints, chunks, nearest
from dessandbox.methods.memory import SEARCH_CELLS
from dessandbox.params import Param
from dessandbox.pool.outputs import Outputs
from dessandbox.work import parallel_map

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
    "Euclidean compares features. PTM (probability-based template matching) compares what the members say.",
    kind=str,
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
    """Validation rows as `points`. Distances are summed directly: from dot products, they vary by batch."""

    def __init__(self, validation: Outputs, metric: str) -> None:
        self.metric = metric
        self.points, self.unit = self._points(validation)

    def _points(self, rows: Outputs) -> tuple[Floats, float]:
        """Points, and what to divide their distances by. This spares a scaled copy of all the probabilities."""
        if self.metric == "ptm" and len(rows.classes) > 2:
            return rows.proba.reshape(len(rows), -1), np.sqrt(2 * rows.proba.shape[1])
        return coordinates(rows, self.metric), 1

    def distances(self, rows: Outputs) -> Floats:
        """Shape (rows, validation rows)."""
        return _distances(self._points(rows)[0], self.points, self.unit)

    def strangers(self, k: int, groups: Ints | None) -> Ints:
        """Each validation row's `k` nearest others, where those of its own group come last."""
        points = self.points
        if self.metric != "ptm":
            return _nearest_others(lambda part: cdist(points[part], points), points, k, groups)
        # The batch is always the same here, and probabilities are small, so rounded dot products will do.
        sizes = np.einsum("ij,ij->i", points, points)
        return _nearest_others(
            lambda part: (sizes[part, None] + sizes - 2 * points[part] @ points.T).round(9), points, k, groups
        )


def _distances(some: Floats, others: Floats, unit: float) -> Floats:
    distances = cdist(some, others)
    return distances if unit == 1 else distances / unit


def search_chunks(n_rows: int, points: Floats) -> list[slice]:
    """Chunks of `n_rows` rows whose distances to `points` take little memory and time."""
    return chunks(n_rows, SEARCH_CELLS // max(len(points), points.size // 1024))


def neighbours_within(points: Floats, k: int, unit: float = 1) -> Ints:
    """Each point's `k` nearest other points. A lone point is its own neighbour."""
    return _nearest_others(lambda part: _distances(points[part], points, unit), points, k, None)


def _nearest_others(measure: Callable[[slice], Floats], points: Floats, k: int, groups: Ints | None) -> Ints:
    def search(part: slice) -> Ints:
        distances = measure(part)
        if groups is not None:
            distances += (distances.max() + 1) * (groups[part, None] == groups)
        np.fill_diagonal(distances[:, part], 2 * distances.max() + 1)
        return nearest(distances, k)

    return np.vstack(list(parallel_map(search, search_chunks(len(points), points), "Finding neighbours")))
