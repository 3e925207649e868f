"""The search for nearest neighbours that all methods share.

The answer is always that of `nearest(cdist(queries, points), k)`. A k-d tree and matrix products only rule out points
that are too far whatever the rounding, so nothing depends on the batch.
"""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from dessandbox.arrays import TOLERANCE, Floats, Ints, chunks, nearest
from dessandbox.work import parallel_map

SEARCH_CELLS = 2**18  # distances that a search holds at once
QUERIES_PER_SEARCH = 512
FEW_CELLS = 2**16  # up to this many coordinate differences, computing them all is fastest
MAX_TREE_WIDTH = 5  # with more coordinates, a tree is slower than products
MAX_COPIED_WIDTH = 2048  # wider points are not copied to single precision, to save memory
BUCKETS = 256  # point i is in bucket i % BUCKETS
MAX_OPENED = 96  # buckets; a query that needs more has many ties, so all its distances are computed
POINTS_PER_CELL, CELLS_PER_POINT = 500, 4  # for `roughly_nearest`
MAX_SIZE, FAR = 1e30, 1e35  # the largest squared length that is safe in single precision, and a stand-in for infinity


class NeighbourIndex:
    """Finds the nearest of some `points`, with ties to the lowest index. Distances are divided by `unit`."""

    def __init__(self, points: Floats, unit: float = 1) -> None:
        self.points, self.unit = points, unit
        self._layers = -(-len(points) // BUCKETS)
        self._is_copied = points.shape[1] <= MAX_COPIED_WIDTH
        # A squared distance from products is off by less than this share of the two squared lengths.
        self._error = (points.shape[1] + 8) * float(np.finfo(np.float32 if self._is_copied else float).eps)

    def distances(self, queries: Floats) -> Floats:
        """The distances to every point, shape (queries, points)."""
        return cdist(queries, self.points) / self.unit

    def distances_to(self, queries: Floats, found: Ints) -> Floats:
        """The distances to the points `found` for each query, shape (queries, k)."""
        return self._paired(queries, np.indices(found.shape)[0].ravel(), found.ravel()).reshape(found.shape)

    def nearest(self, queries: Floats, k: int) -> Ints:
        """Each query's `k` nearest points, nearest first, shape (queries, k)."""
        found, left = np.empty((len(queries), k), dtype=int), np.arange(len(queries))
        if self.points.shape[1] <= MAX_TREE_WIDTH and k < len(self.points):
            distances, rows = self._tree.query(queries, k + 1)
            apart = distances[:, 1:] * (1 - 1e-9) > distances[:, :-1] + 2 * TOLERANCE * self.unit
            found, left = rows[:, :k], left[~apart.all(axis=1)]  # the tree breaks ties in its own way
        for part in chunks(len(left), QUERIES_PER_SEARCH):
            found[left[part]] = self._search(queries[left[part]], k)
        return found

    def nearest_others(self, k: int, groups: Ints | None = None, of: Ints | None = None) -> Ints:
        """The `k` nearest others `of` some points, by default of all.

        Those of a point's own group come last, and then the point itself.
        """
        groups = np.arange(len(self.points)) if groups is None else groups
        asked = np.arange(len(self.points)) if of is None else of

        def search(part: slice) -> Ints:
            rows = asked[part]
            demotion = (groups[rows, None] == groups).view(np.int8)
            demotion[np.arange(len(rows)), rows] = 2
            queries = self.points[part if of is None else rows]  # a slice needs no copy
            return self._search(queries, k, demotion)

        return np.vstack(list(parallel_map(search, self._tiles(len(asked)), "Finding neighbours")))

    def _tiles(self, n_queries: int) -> list[slice]:
        """As many queries at a time as keep their bounds in the processor's cache."""
        return chunks(n_queries, SEARCH_CELLS * (4 if self._is_copied else 1) // (self._layers * BUCKETS))

    def _search(self, queries: Floats, k: int, demotion: Ints | None = None) -> Ints:
        found, left = np.empty((len(queries), k), dtype=int), np.arange(len(queries))
        if len(queries) * self.points.size > FEW_CELLS and k <= min(MAX_OPENED, len(self.points) / 4):
            query, point = self._candidates(queries, k, demotion)
            counts = np.bincount(query, minlength=len(queries))
            if len(query):
                filled = np.arange(counts.max()) < counts[counts > 0, None]
                distances, rows = np.full(filled.shape, np.inf), np.zeros(filled.shape, dtype=int)
                distances[filled], rows[filled] = self._paired(queries, query, point), point
                found[counts > 0], left = np.take_along_axis(rows, nearest(distances, k), axis=1), left[counts == 0]
        for part in chunks(len(left), SEARCH_CELLS // len(self.points)):
            distances = self.distances(queries[left[part]])
            if demotion is not None:
                distances += (distances.max() + 1) * demotion[left[part]]
            found[left[part]] = nearest(distances, k)
        return found

    def _candidates(self, queries: Floats, k: int, demotion: Ints | None) -> tuple[Ints, Ints]:
        """Sorted pairs of a query and a point that may be among its `k` nearest. A query with too many gets none."""
        pairs = []
        for tile in self._tiles(len(queries)):
            query, point = self._shortlist(queries[tile], k, None if demotion is None else demotion[tile])
            few = np.bincount(query)[query] <= SEARCH_CELLS // len(queries)
            pairs.append((tile.start + query[few]) * len(self.points) + point[few])
        return np.divmod(np.sort(np.concatenate(pairs)), len(self.points))

    def _shortlist(self, queries: Floats, k: int, demotion: Ints | None) -> tuple[Ints, Ints]:
        """The pairs for one tile, in any order."""
        with np.errstate(over="ignore", invalid="ignore"):
            bounds, sizes = self._lower_bounds(queries)
            most_demoted = 0
            if demotion is not None:
                query, point = np.divmod(np.flatnonzero(demotion > 0), len(self.points))
                most_demoted = np.bincount(query).max()
                bounds[point // BUCKETS, query, point % BUCKETS] = FAR
            # Ties go to the lowest index, so of many equal points only the first few can be chosen.
            surplus = np.flatnonzero(self._earlier_copies >= k + most_demoted)
            bounds[surplus // BUCKETS, :, surplus % BUCKETS] = FAR
            least = bounds.min(axis=0)
            # k buckets hold a point with a bound up to this, so the k-th distance exceeds it by the error at most.
            kth = np.partition(least, k - 1, axis=1)[:, k - 1].astype(float)
            reach = np.sqrt((kth + 6 * self._error * sizes).clip(min=0) / (1 - 4 * self._error))
            limit = np.nextafter(((reach + 2 * TOLERANCE * self.unit) ** 2).astype(least.dtype), np.inf)
        limit[~(np.maximum(sizes, self._sizes.max()) < MAX_SIZE) | (kth > FAR / 2)] = np.nan  # so no shortlist
        opened = np.flatnonzero(least <= limit[:, None])
        query, bucket = np.divmod(opened[np.bincount(opened // BUCKETS)[opened // BUCKETS] <= MAX_OPENED], BUCKETS)
        layer, pair = np.divmod(np.flatnonzero(bounds[:, query, bucket] <= limit[query]), len(query))
        return query[pair], layer * BUCKETS + bucket[pair]

    def _lower_bounds(self, queries: Floats) -> tuple[NDArray[Any], Floats]:
        """Lower bounds on the squared distances, shape (layers, queries, buckets), and the queries' squared lengths."""
        queries = self._centred(queries)
        sizes, shrink = _sizes(queries), 1 - self._error
        if self._is_copied:
            factors = np.column_stack([-2 * queries, np.ones(len(queries)), shrink * sizes]).astype(np.float32)
            return factors @ self._factors, sizes
        bounds = np.full((len(queries), self._layers * BUCKETS), FAR)
        bounds[:, : len(self.points)] = shrink * (sizes[:, None] + self._sizes) - 2 * (queries @ self.points.T)
        return bounds.reshape(len(queries), -1, BUCKETS).swapaxes(0, 1), sizes

    def _paired(self, queries: Floats, query: Ints, point: Ints) -> Floats:
        """The distance within each pair, summed as `cdist` sums it, to the last digit."""
        distances, origin = np.empty(len(query)), np.zeros((1, queries.shape[1]))
        for part in chunks(len(query), SEARCH_CELLS // origin.size):
            distances[part] = cdist(origin, queries.take(query[part], axis=0) - self.points.take(point[part], axis=0))
        return distances / self.unit

    def _centred(self, rows: Floats) -> Floats:
        return rows - self._centre if self._is_copied else rows

    @cached_property
    def _centre(self) -> Floats:
        return self.points.mean(axis=0)

    @cached_property
    def _sizes(self) -> Floats:
        return _sizes(self._centred(self.points))

    @cached_property
    def _earlier_copies(self) -> Ints:
        """For each point, a lower bound on the number of equal points before it."""
        order, places = np.argsort(self._sizes, kind="stable"), np.arange(len(self.points))
        alike = 1 + np.flatnonzero(np.diff(self._sizes[order]) == 0)
        run_starts, copies = places.copy(), np.empty_like(places)
        run_starts[alike[self._paired(self.points, order[alike], order[alike - 1]) == 0]] = 0
        copies[order] = places - np.maximum.accumulate(run_starts)
        return copies

    @cached_property
    def _factors(self) -> NDArray[np.float32]:
        """Each centred point with its squared length and a 1, so that one product gives the squared distances."""
        n, width = self.points.shape
        factors = np.zeros((self._layers * BUCKETS, width + 2), np.float32)
        factors[:n, :width], factors[:n, -1] = self._centred(self.points), 1
        factors[:n, -2], factors[n:, -2] = (1 - self._error) * self._sizes, FAR
        return np.ascontiguousarray(factors.reshape(self._layers, BUCKETS, -1).swapaxes(1, 2))

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.points, leafsize=32)


def roughly_nearest(points: Floats, k: int) -> Ints:
    """Each point's `k` nearest points, itself included, in time that grows in step with their number.

    Many points are divided into cells around some of them. A point is compared with those that lie in its own cell or
    close to it, so a true neighbour may be missed, though hardly a very near one.
    """
    n_cells = len(points) // POINTS_PER_CELL
    if n_cells <= 2 * CELLS_PER_POINT:
        return NeighbourIndex(points).nearest(points, k)
    centres = points[np.random.default_rng(0).choice(len(points), n_cells, replace=False)]
    cells = NeighbourIndex(centres).nearest(points, CELLS_PER_POINT)
    owner_order = np.argsort(cells[:, 0], kind="stable")
    visitor_order = np.argsort(cells.ravel(), kind="stable")
    owners = np.split(owner_order, np.cumsum(np.bincount(cells[:, 0], minlength=n_cells))[:-1])
    visitors = np.split(visitor_order // CELLS_PER_POINT, np.cumsum(np.bincount(cells.ravel(), minlength=n_cells))[:-1])

    def search(cell: int) -> Ints:
        close = visitors[cell] if len(visitors[cell]) >= k else np.arange(len(points))
        return close[NeighbourIndex(points[close]).nearest(points[owners[cell]], k)]

    filled = [cell for cell in range(n_cells) if len(owners[cell])]
    found = np.empty((len(points), k), dtype=int)
    found[owner_order] = np.vstack(list(parallel_map(search, filled, "Finding neighbours")))
    return found


def _sizes(rows: Floats) -> Floats:
    return np.einsum("ij,ij->i", rows, rows)
