"""The search for nearest neighbours that all methods share.

The answer is always that of `nearest(cdist(queries, points), k)`. A k-d tree and matrix products only rule out points
that are too far whatever the rounding, so nothing depends on the batch.
"""

from collections.abc import Sequence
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
FEWEST_QUERIES = 16  # in one matrix product, since a product with fewer spends its time on reading the points
TILES_PER_REPORT = 8  # of progress
FEW_CELLS = 2**16  # up to this many coordinate differences, computing them all is fastest
MAX_TREE_WIDTH = 5  # with more coordinates, a tree is slower than products
MAX_SCANNED, SCANNED_WIDTHS = 2**13, range(4, 257)  # points times k, and coordinates, for which scans are fastest
SCANNED_CELLS = 2**17  # bounds that stay in the processor's cache from one scan to the next
PAIRED_CELLS = 2**15  # differences at a time; larger arrays would come as fresh memory, which is slow
MAX_COPIED_WIDTH = 2048  # wider points are not copied to single precision, to save memory
FEWEST_BUCKETS = 256
MAX_OPENED = 3 / 8  # of the buckets; a query that needs more has many ties, so all its distances are computed
POINTS_PER_CELL, CELLS_PER_POINT = 500, 4  # for `roughly_nearest`
MAX_SIZE, FAR = 1e30, 1e35  # the largest squared length that is safe in single precision, and a stand-in for infinity


class NeighbourIndex:
    """Finds the nearest of some `points`, with ties to the lowest index. Distances are divided by `unit`."""

    def __init__(self, points: Floats, unit: float = 1) -> None:
        self.points, self.unit = points, unit
        # Point i is in bucket i % buckets. A query ranks the buckets and opens the best, so both numbers stay small.
        self._buckets = FEWEST_BUCKETS * max(1, round(len(points) ** 0.5 / 64))
        self._layers = -(-len(points) // self._buckets)
        self._is_copied = points.shape[1] <= MAX_COPIED_WIDTH
        # A squared distance from products is off by less than this share of the two squared lengths.
        self._error = (points.shape[1] + 8) * float(np.finfo(np.float32 if self._is_copied else float).eps)

    def distances(self, queries: Floats) -> Floats:
        """The distances to every point, shape (queries, points)."""
        return cdist(queries, self.points) / self.unit

    def distances_to(self, queries: Floats, found: Ints) -> Floats:
        """The distances to the points `found` for each query, shape (queries, k)."""
        query = np.arange(len(found)).repeat(found.shape[1])
        return self._paired(queries, query, found.ravel()).reshape(found.shape)

    def nearest(self, queries: Floats, k: int) -> Ints:
        """Each query's `k` nearest points, nearest first, shape (queries, k)."""
        # The two quick searches settle the queries whose neighbours are clearly apart, and leave near ties.
        if self._suits_scans(len(queries), k):
            found, left = self._by_scans(queries, k)
        elif self.points.shape[1] <= MAX_TREE_WIDTH and k < len(self.points):
            found, left = self._by_tree(queries, k)
        else:
            found, left = np.empty((len(queries), k), dtype=int), np.arange(len(queries))
        for part in chunks(len(left), QUERIES_PER_SEARCH):
            found[left[part]] = self._search(queries[left[part]], k)
        return found

    def nearest_others(self, k: int, groups: Ints | None = None, of: Ints | None = None) -> Ints:
        """The `k` nearest others `of` some points, by default of all.

        Those of a point's own group come last, and then the point itself.
        """
        asked = np.arange(len(self.points)) if of is None else of
        own_groups = [] if groups is None else _members_of(groups[asked], groups)
        with_itself = min(k + 1, len(self.points))

        def search(part: slice) -> Ints:
            queries = self.points[part if of is None else asked[part]]  # a slice needs no copy
            found = self._search(queries, with_itself, own_groups[part])
            itself_last = np.argsort(found == asked[part, None], axis=1, kind="stable")
            return np.take_along_axis(found, itself_last[:, :k], axis=1)

        parts = chunks(len(asked), min(QUERIES_PER_SEARCH, TILES_PER_REPORT * self._tile_size))
        return np.vstack(list(parallel_map(search, parts, "Finding neighbours")))

    def _by_tree(self, queries: Floats, k: int) -> tuple[Ints, Ints]:
        """The neighbours by a k-d tree, and the queries for which they are in doubt."""
        distances, found = self._tree.query(queries, k + 1)
        apart = distances[:, 1:] * (1 - 1e-9) > distances[:, :-1] + 2 * TOLERANCE * self.unit
        return found[:, :k], np.flatnonzero(~apart.all(axis=1))

    def _suits_scans(self, n_queries: int, k: int) -> bool:
        n_points, width = self.points.shape
        is_small = k < n_points and n_points * k <= MAX_SCANNED and width in SCANNED_WIDTHS
        if not is_small or n_queries * self.points.size <= FEW_CELLS:
            return False
        with np.errstate(over="ignore", invalid="ignore"):
            n_distinct = np.count_nonzero(np.diff(np.sort(self._sizes)))
        return bool(n_distinct > 0.9 * n_points)  # among many equal points, most queries would be left in doubt

    def _by_scans(self, queries: Floats, k: int) -> tuple[Ints, Ints]:
        """The neighbours by taking out the least bound k + 1 times, and the queries for which they are in doubt."""
        found = np.empty((k + 1, len(queries)), dtype=np.intp)
        least, sizes = np.empty(found.shape), np.empty(len(queries))
        with np.errstate(over="ignore", invalid="ignore"):
            for tile in chunks(len(queries), SCANNED_CELLS // (self._layers * self._buckets)):
                bounds, sizes[tile] = self._lower_bounds(queries[tile])
                flat, row_starts = bounds.ravel(), np.arange(0, bounds.size, bounds.shape[1])
                for rank in range(k + 1):
                    cells = row_starts + bounds.argmin(axis=1, out=found[rank, tile])
                    least[rank, tile] = flat[cells]
                    flat[cells] = np.inf
            # A squared distance exceeds its lower bound by twice the error at most.
            most = least[:-1] + 3 * self._error * (sizes + self._sizes.take(found[:-1], mode="clip"))
            apart = np.sqrt(least[1:]) > np.sqrt(most) + 2 * TOLERANCE * self.unit
        is_safe = np.maximum(sizes, self._largest_size) < MAX_SIZE
        return np.ascontiguousarray(found[:k].T), np.flatnonzero(~(is_safe & apart.all(axis=0)))

    @property
    def _tile_size(self) -> int:
        """As many queries at a time as keep their bounds in the processor's cache."""
        cells = SEARCH_CELLS * (4 if self._is_copied else 1)
        return max(cells // (self._layers * self._buckets), FEWEST_QUERIES)

    def _search(self, queries: Floats, k: int, demoted: Sequence[Ints] = ()) -> Ints:
        """`demoted` may list for each query the points that come after all others."""
        found, left = np.empty((len(queries), k), dtype=int), np.arange(len(queries))
        is_few = k <= min(MAX_OPENED * self._buckets, len(self.points) / 4)
        if len(queries) * self.points.size > FEW_CELLS and is_few:
            query, point = self._candidates(queries, k, demoted)
            counts = np.bincount(query, minlength=len(queries))
            if len(query):
                filled = np.arange(counts.max()) < counts[counts > 0, None]
                distances, rows = np.full(filled.shape, np.inf), np.zeros(filled.shape, dtype=int)
                distances[filled], rows[filled] = self._paired(queries, query, point), point
                found[counts > 0], left = np.take_along_axis(rows, nearest(distances, k), axis=1), left[counts == 0]
        for part in chunks(len(left), SEARCH_CELLS // len(self.points)):
            distances = self.distances(queries[left[part]])
            if demoted:
                beyond_all = distances.max() + 1
                for own, place in zip(distances, left[part], strict=True):
                    own[demoted[place]] += beyond_all
            found[left[part]] = nearest(distances, k)
        return found

    def _candidates(self, queries: Floats, k: int, demoted: Sequence[Ints]) -> tuple[Ints, Ints]:
        """Sorted pairs of a query and a point that may be among its `k` nearest. A query with too many gets none."""

        def pairs_in(tile: slice) -> Ints:
            bounds, sizes = self._lower_bounds(queries[tile])
            if penalties is not None:
                bounds[:, : len(self.points)] += penalties
            for place, points in enumerate(demoted[tile]):
                bounds[place][points] = FAR
            query, point = self._shortlist(bounds, sizes, k)
            few = np.bincount(query)[query] <= SEARCH_CELLS // len(queries)
            return (tile.start + query[few]) * len(self.points) + point[few]

        with np.errstate(over="ignore", invalid="ignore"):
            # Ties go to the lowest index, so of many equal points only the first few can be chosen.
            is_surplus = self._earlier_copies >= k + max(map(len, demoted), default=0)
            penalties = np.float32(FAR) * is_surplus if is_surplus.any() else None
            pairs = np.concatenate([pairs_in(tile) for tile in chunks(len(queries), self._tile_size)])
        return np.divmod(np.sort(pairs), len(self.points))

    def _shortlist(self, bounds: NDArray[Any], sizes: Floats, k: int) -> tuple[Ints, Ints]:
        """The pairs for one tile, in any order."""
        bounds = bounds.reshape(len(bounds), self._layers, self._buckets)
        least = bounds.min(axis=1)
        # k buckets hold a point with a bound up to this, so the k-th distance exceeds it by the error at most.
        kth = np.partition(least, k - 1, axis=1)[:, k - 1].astype(float)
        reach = np.sqrt((kth + 6 * self._error * sizes).clip(min=0) / (1 - 4 * self._error))
        limit = np.nextafter(((reach + 2 * TOLERANCE * self.unit) ** 2).astype(least.dtype), np.inf)
        limit[~(np.maximum(sizes, self._largest_size) < MAX_SIZE) | (kth > FAR / 2)] = np.nan  # so no shortlist
        query, bucket = np.divmod(np.flatnonzero(least <= limit[:, None]), self._buckets)
        few = np.bincount(query)[query] <= MAX_OPENED * self._buckets
        query, bucket = query[few], bucket[few]
        pair, layer = np.divmod(np.flatnonzero(bounds[query, :, bucket] <= limit[query, None]), self._layers)
        return query[pair], layer * self._buckets + bucket[pair]

    def _lower_bounds(self, queries: Floats) -> tuple[NDArray[Any], Floats]:
        """Lower bounds on the squared distances, shape (queries, padded points), and the queries' squared lengths."""
        queries = self._centred(queries)
        sizes, shrink = _sizes(queries), 1 - self._error
        if self._is_copied:
            factors = np.column_stack([-2 * queries, np.ones(len(queries)), shrink * sizes]).astype(np.float32)
            products = np.empty((len(queries), self._layers, self._buckets), np.float32)
            np.matmul(factors, self._factors, out=products.swapaxes(0, 1))  # a small product for each layer is fastest
            return products.reshape(len(queries), -1), sizes
        bounds = np.full((len(queries), self._layers * self._buckets), FAR)
        bounds[:, : len(self.points)] = shrink * (sizes[:, None] + self._sizes) - 2 * (queries @ self.points.T)
        return bounds, sizes

    def _paired(self, queries: Floats, query: Ints, point: Ints) -> Floats:
        """The distance within each pair, summed as `cdist` sums it, to the last digit."""
        distances, origin = np.empty(len(query)), np.zeros((1, queries.shape[1]))
        for part in chunks(len(query), PAIRED_CELLS // origin.size):
            distances[part] = cdist(origin, queries.take(query[part], axis=0) - self.points.take(point[part], axis=0))
        return distances / self.unit

    def _centred(self, rows: Floats) -> Floats:
        return rows - self._centre if self._is_copied else rows

    @cached_property
    def _centre(self) -> Floats:
        return self.points.mean(axis=0)

    @cached_property
    def _sizes(self) -> Floats:
        parts = chunks(len(self.points), SEARCH_CELLS // self.points.shape[1])
        return np.concatenate([_sizes(self._centred(self.points[part])) for part in parts])

    @cached_property
    def _largest_size(self) -> float:
        return float(self._sizes.max())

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
        factors = np.zeros((self._layers, self.points.shape[1] + 2, self._buckets), np.float32)
        factors[:, -2] = FAR  # for the places beyond the last point
        for layer, part in zip(factors, chunks(len(self.points), self._buckets), strict=True):
            filled = layer[:, : part.stop - part.start]
            filled[:-2] = self._centred(self.points[part]).T
            filled[-2] = (1 - self._error) * self._sizes[part]
            filled[-1] = 1
        return factors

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
    for cell, near in zip(filled, parallel_map(search, filled, "Finding neighbours"), strict=True):
        found[owners[cell]] = near
    return found


def _members_of(wanted: Ints, groups: Ints) -> list[Ints]:
    """The points in each of the `wanted` groups."""
    by_group = np.argsort(groups)
    ordered = groups[by_group]
    starts, ends = np.searchsorted(ordered, wanted), np.searchsorted(ordered, wanted, side="right")
    return [by_group[start:end] for start, end in zip(starts, ends, strict=True)]


def _sizes(rows: Floats) -> Floats:
    return np.einsum("ij,ij->i", rows, rows)
