"""Rows that are copies or near copies of each other, and how many of those chance would make."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csgraph

from dessandbox.arrays import TOLERANCE, Floats, Ints, chunks
from dessandbox.data.dataset import Dataset
from dessandbox.data.encoding import Encoder
from dessandbox.data.reading.fields import Field
from dessandbox.neighbours import NeighbourIndex, roughly_nearest

NEAREST = 60  # a row is found to have at most this many near copies
CLEAR_GAP = 3  # a row's close relatives are this many times nearer than the next row
MAX_WIDTH = 128  # wider rows are projected at random, which keeps their distances roughly


class Likeness:
    """The rows of a table as points, measured as the selection methods measure them.

    Each list of columns in `one_scale` is scaled as a whole, as a picture's pixels and a vector's parts are.

    Attributes
    ----------
    index : NeighbourIndex
        Of all the rows.
    n_nearest : int
        How many neighbours of a row are looked at.
    """

    def __init__(self, X: pd.DataFrame, labels: Ints, one_scale: Sequence[Sequence[Hashable]] = ()) -> None:
        # The reader has tidied the cells, so a category is its code.
        self._X = X.assign(**{name: _as_category(cells) for name, cells in X.items() if cells.dtype.kind in "OU"})
        self._labels = labels
        self._encoder = Encoder(self._X, Dataset(self._X, labels, fields=_fields(self._X)))
        for columns in one_scale:
            self._encoder.share_scale(columns)
        self.index = NeighbourIndex(self._points(self._X))
        self.n_nearest = min(NEAREST, len(X) // 10)

    @cached_property
    def copies(self) -> Ints:
        """Groups of identical rows. They are compared in single precision, since a copy may have lost digits."""
        rounded = pd.DataFrame(self.index.points.astype(np.float32))
        return pd.factorize(pd.util.hash_pandas_object(rounded, index=False))[0]

    def neighbours(self, k: int) -> "Neighbours":
        """The `k` nearest of every row, among which copies count once."""
        distinct = self.index.points[np.unique(self.copies, return_index=True)[1]]
        near = roughly_nearest(distinct, min(k + 1, len(distinct)))[:, 1:]
        return Neighbours(self.copies, near, NeighbourIndex(distinct).distances_to(distinct, near))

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
            columns |= {name: cells.array.take(by_class) for name, cells in variable.items()}
        return NeighbourIndex(self._points(pd.DataFrame(columns)))

    def _points(self, X: pd.DataFrame) -> Floats:
        width = len(self._encoder.names)
        if width <= MAX_WIDTH:
            return np.ascontiguousarray(self._encoder.transform(X, quiet=True).to_numpy())
        projection = np.random.default_rng(0).normal(size=(width, MAX_WIDTH))
        parts = (self._encoder.transform(X.iloc[part], quiet=True) for part in chunks(len(X), 2**23 // width))
        return np.vstack([part.to_numpy() @ projection for part in parts])


@dataclass(frozen=True, eq=False)
class Neighbours:
    """The `near` neighbours of each distinct row, and their `distances`. `distinct` says which of those each row is."""

    distinct: Ints
    near: Ints
    distances: Floats

    def near_copies(self) -> tuple[Ints, Ints]:
        """Groups of rows that lie before each other's clear gap, and before each other's widest gap."""
        close, wide = (_mutual(self.near, counts) for counts in relatives_before_gaps(self.distances))
        return close[self.distinct], wide[self.distinct]

    def completed(self, groups: Ints) -> Ints:
        """The groups, with each smaller one joined to the nearest other. A missing cell may have set it apart."""
        own = groups[np.unique(self.distinct, return_index=True)[1]]
        sizes = np.bincount(groups)
        is_small = sizes[own] < np.quantile(sizes[groups], 0.75)
        distances = np.where(own[self.near] != own[:, None], self.distances, np.inf)
        rows = np.flatnonzero(is_small & np.isfinite(distances).any(axis=1))
        rows = rows[np.argsort(distances[rows].min(axis=1), kind="stable")]
        small, first = np.unique(own[rows], return_index=True)
        nearest = own[self.near[rows[first], distances[rows[first]].argmin(axis=1)]]
        links = coo_array((np.ones(len(small)), (small, nearest)), shape=(len(sizes), len(sizes)))
        return csgraph.connected_components(links, directed=False)[1][groups]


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
    size = len(groups)
    links = coo_array((np.ones(size), (groups, size + others)), shape=(2 * size, 2 * size))
    return pd.factorize(csgraph.connected_components(links, directed=False)[1][groups])[0]


def _mutual(near: Ints, counts: Ints) -> Ints:
    """Groups of rows that are each among the other's first `counts` neighbours."""
    row, place = np.nonzero(np.arange(near.shape[1]) < counts[:, None])
    links = coo_array((np.ones(len(row)), (row, near[row, place])), shape=(len(near), len(near))).tocsr()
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
