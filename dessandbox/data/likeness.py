"""Rows that are copies or near copies of each other, and how many of those chance would make."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csgraph, csr_array

from dessandbox.arrays import TOLERANCE, Floats, Ints, chunks
from dessandbox.data.dataset import Dataset
from dessandbox.data.encoding import Encoder
from dessandbox.data.reading import limits
from dessandbox.data.reading.fields import Field
from dessandbox.neighbours import NeighbourIndex, roughly_nearest

NEAREST = 60  # a row is found to have at most this many near copies
CLEAR_GAP = 3  # a row's close relatives are this many times nearer than the next row
MAX_WIDTH = 128  # wider rows are projected at random, which keeps their distances roughly
MAX_POINT_CELLS = 2**24  # very many rows are projected further, though not below the table's own number of columns
ROWS_AT_ONCE, CELLS_AT_ONCE = 10_000, 2**23
NUMBERS_PER_NEIGHBOUR = 6  # at the peak of linking every row with its near copies


class Likeness:
    """The rows of a table as points, measured as the selection methods measure them.

    The points and their `labels` are in the given `order` of the rows.
    Each list of columns in `one_scale` is scaled as a whole, as a picture's pixels and a vector's parts are.

    Attributes
    ----------
    index : NeighbourIndex
        Of all the rows.
    n_nearest : int
        How many neighbours of a row are looked at.
    """

    def __init__(self, X: pd.DataFrame, order: Ints, labels: Ints, one_scale: Sequence[Sequence[Hashable]]) -> None:
        # The reader has tidied the cells, so a category is its code.
        self._X = X.assign(**{name: _as_category(cells) for name, cells in X.items() if cells.dtype.kind in "OU"})
        self._order, self._labels = order, labels
        self._encoder = Encoder(self._X, Dataset(self._X, np.zeros(len(X)), fields=_fields(self._X)))
        for columns in one_scale:
            self._encoder.share_scale(columns)
        self.index = NeighbourIndex(self._points(self._X, order))
        self.n_nearest = min(NEAREST, len(X) // 10)

    @cached_property
    def copies(self) -> Ints:
        """Groups of identical rows. They are compared in single precision, since a copy may have lost digits."""
        rounded = pd.DataFrame(self.index.points.astype(np.float32), copy=False)
        return pd.factorize(pd.util.hash_pandas_object(rounded, index=False))[0]

    def neighbours(self, k: int) -> "Neighbours":
        """The `k` nearest of every row, among which copies count once."""
        n_rows, width = self.index.points.shape
        limits.claim_for_related_rows(n_rows, n_rows * (2 * width + NUMBERS_PER_NEIGHBOUR * k))
        firsts = np.unique(self.copies, return_index=True)[1]
        index = self.index if len(firsts) == n_rows else NeighbourIndex(self.index.points[firsts])
        near = roughly_nearest(index.points, min(k + 1, len(firsts)))[:, 1:]
        return Neighbours(self.copies, index, near)

    def by_chance(self, rows: Ints, radius: Floats, n_relatives: Ints) -> float:
        """The share of these rows' relatives, within their `radius`, that a table of unrelated rows has too.

        With a few discrete columns, for example, every row has many copies, and so will every new row.
        """
        queries = self.index.points[rows]
        near = self._shuffled.nearest(queries, min(2 * int(n_relatives.max()), len(self._labels), 96))
        within = self._shuffled.distances_to(queries, near) <= radius[:, None] + TOLERANCE
        return min(1.0, float(np.minimum(within.sum(axis=1) / n_relatives, 2).mean()))

    @cached_property
    def _shuffled(self) -> NeighbourIndex:
        """A table whose columns have the same values in each class, but in new combinations."""
        rng = np.random.default_rng(0)
        columns: dict[Hashable, object] = {}
        for variable in _variables(self._X):
            by_class = np.argsort(self._labels + rng.random(len(self._labels)))
            columns |= {name: cells.array.take(self._order[by_class]) for name, cells in variable.items()}
        return NeighbourIndex(self._points(pd.DataFrame(columns, copy=False), np.arange(len(self._X))))

    def _points(self, X: pd.DataFrame, order: Ints) -> Floats:
        width = len(self._encoder.names)
        kept = _point_width(len(X), len(X.columns), width)
        projection = np.random.default_rng(0).normal(size=(width, kept)) if kept < width else None
        points = np.empty((len(X), kept))
        for part in chunks(len(X), min(ROWS_AT_ONCE, CELLS_AT_ONCE // width)):
            encoded = self._encoder.transform(X.iloc[order[part]], quiet=True).to_numpy()
            points[part] = encoded if projection is None else encoded @ projection
        return points


@dataclass(frozen=True, eq=False)
class Neighbours:
    """An `index` of the distinct rows, and their `near` neighbours. `distinct` says which of those each row is."""

    distinct: Ints
    index: NeighbourIndex
    near: Ints

    def near_copies(self) -> tuple[Ints, Ints]:
        """Groups of rows that lie before each other's clear gap, and before each other's widest gap."""
        counts = np.empty((2, len(self.near)), dtype=int)
        for part in chunks(len(self.near), ROWS_AT_ONCE):
            distances = self.index.distances_to(self.index.points[part], self.near[part])
            counts[:, part] = relatives_before_gaps(distances)
        close, wide = (_mutual(self.near, own) for own in counts)
        return close[self.distinct], wide[self.distinct]

    def completed(self, groups: Ints) -> Ints:
        """The groups, with each smaller one joined to the nearest other. A missing cell may have set it apart."""
        own = groups[np.unique(self.distinct, return_index=True)[1]]
        sizes = np.bincount(groups)
        is_small = sizes[own] < np.quantile(sizes[groups], 0.75)
        is_stranger = own[self.near] != own[:, None]
        rows = np.flatnonzero(is_small & is_stranger.any(axis=1))
        strangers = self.near[rows, is_stranger[rows].argmax(axis=1)]
        distances = self.index.distances_to(self.index.points[rows], strangers[:, None])
        closest_first = np.argsort(distances[:, 0], kind="stable")
        small, first = np.unique(own[rows[closest_first]], return_index=True)
        nearest = own[strangers[closest_first[first]]]
        links = coo_array((np.ones(len(small)), (small, nearest)), shape=(len(sizes), len(sizes)))
        return csgraph.connected_components(links, directed=False)[1][groups]


def _point_width(rows: int, columns: int, encoded: int) -> int:
    return min(encoded, MAX_WIDTH, max(columns, MAX_POINT_CELLS // rows))


def peak_numbers(rows: int, columns: int, encoded: int) -> int:
    """The most that a `Likeness` holds at once, for so many rows, columns and encoded features."""
    tables, points = 3 * rows * columns, 3 * rows * _point_width(rows, columns, encoded)
    being_encoded = 4 * min(min(rows, ROWS_AT_ONCE) * encoded, CELLS_AT_ONCE)
    return tables + points + being_encoded


def relatives_before_gaps(distances: Floats) -> tuple[Ints, Ints]:
    """How many of each row's neighbours lie before the last clear gap in their sorted `distances`, and the widest."""
    gaps = np.diff(distances, axis=1)
    if not gaps.shape[1]:
        nobody = np.zeros(len(distances), dtype=int)
        return nobody, nobody
    is_clear = distances[:, 1:] > CLEAR_GAP * distances[:, :-1] + TOLERANCE
    before_clear = (is_clear * np.arange(1, distances.shape[1])).max(axis=1)
    before_widest = np.where(gaps.max(axis=1) > TOLERANCE, gaps.argmax(axis=1) + 1, 0)
    return before_clear, before_widest


def joined(groups: Ints, others: Ints) -> Ints:
    """Merge two groupings: rows that are together in either one end up together."""
    n_groups = int(groups.max()) + 1
    size = n_groups + int(others.max()) + 1
    links = coo_array((np.ones(len(groups)), (groups, n_groups + others)), shape=(size, size))
    return pd.factorize(csgraph.connected_components(links, directed=False)[1][groups])[0]


def _mutual(near: Ints, counts: Ints) -> Ints:
    """Groups of rows that are each among the other's first `counts` neighbours."""
    linked = near[np.arange(near.shape[1]) < counts[:, None]]
    starts = np.concatenate([[0], counts.cumsum()])
    links = csr_array((np.ones(len(linked), dtype=bool), linked, starts), shape=(len(near), len(near)))
    return csgraph.connected_components(links.multiply(links.T), directed=False)[1]


def _variables(X: pd.DataFrame) -> list[dict[Hashable, pd.Series]]:
    """The columns in runs that belong together: adjacent 0/1 columns of which no row has two are one category."""
    variables: list[dict[Hashable, pd.Series]] = []
    taken = None
    for name, cells in X.items():
        values = cells.to_numpy()
        is_dummy = values.dtype.kind in "biuf" and ((values == 0) | (values == 1)).all()
        ones = values == 1 if is_dummy else None
        if ones is not None and taken is not None and not (ones & taken).any():
            variables[-1][name] = cells
            taken = taken | ones
        else:
            variables.append({name: cells})
            taken = ones
    return variables


def _as_category(cells: pd.Series) -> pd.Categorical:
    return pd.Categorical(pd.factorize(cells, use_na_sentinel=False)[0])


def _fields(X: pd.DataFrame) -> dict[object, Field]:
    fields: dict[object, Field] = {}
    for name, dtype in X.dtypes.items():
        if isinstance(dtype, pd.CategoricalDtype):
            fields[name] = Field("category", levels={str(code): code for code in dtype.categories}, dtype=dtype)
        else:
            fields[name] = Field("date" if dtype.kind == "M" else "number")
    return fields
