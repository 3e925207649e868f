"""The spaces in which neighbours are found."""

import numpy as np
from scipy.spatial.distance import cdist

from dessandbox.arrays import Floats, Ints, chunks, nearest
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
        self.points = coordinates(validation, metric)

    def distances(self, rows: Outputs) -> Floats:
        return cdist(coordinates(rows, self.metric), self.points)


def neighbours_within(points: Floats, k: int) -> Ints:
    """Each point's `k` nearest other points. A lone point is its own neighbour."""
    found = []
    for part in chunks(len(points), 2**18 // len(points)):
        distances = cdist(points[part], points)
        np.fill_diagonal(distances[:, part], 2 * distances.max() + 1)
        found.append(nearest(distances, k))
    return np.vstack(found)
