"""Finding rows that are almost copies of each other, such as one patient's visits."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors

from dessandbox import work
from dessandbox.arrays import TOLERANCE, Floats, Ints, chunks
from dessandbox.data.reading.related import EXCESS_COPIES, components, find_copies, row_hashes

SAME_CLASS = 0.4  # Cohen's kappa between the classes of near copies
JUMP = 3  # any other row is this many times as far away as a row's near copies
CANDIDATES = 60  # of a row's nearest, among which its near copies are sought
LEAST_COLUMNS = 3  # in fewer columns, rows are often alike by chance
MAX_CLUSTER, MIN_CLUSTERS = 20, 20  # larger or fewer clusters are taken to be the data's own shape


def find_near_copies(X: pd.DataFrame, n_values: pd.Series, labels: Ints, groups: Ints) -> Iterator[tuple[str, Ints]]:
    """Rows that share their class, and differ only in some columns or very little. `n_values` is for each column."""
    for rows, copies in _alike(X, n_values[n_values**2 > len(X)], labels, groups):
        first = np.unique(copies, return_index=True)[1][copies]
        apart, by_chance = groups != groups[first], 1 - ((np.bincount(labels) / len(labels)) ** 2).sum()
        is_one_set = 2 * np.bincount(copies).max() > apart.sum()  # such as the rows in which nothing was measured
        if not is_one_set and (labels != labels[first])[apart].mean() < (1 - SAME_CLASS) * by_chance:
            yield rows, copies


def _alike(X: pd.DataFrame, measured: pd.Series, labels: Ints, groups: Ints) -> Iterator[tuple[str, Ints]]:
    """Groupings to try, the cheapest first. `measured` has the number of values of each column that has many."""
    yield from _equal_in_some_columns(X, measured, labels, groups)
    _, one_each, group = np.unique(groups, return_index=True, return_inverse=True)
    points = _standardised(X[measured.index].iloc[one_each])
    if points.size and (clusters := _tight_clusters(points)) is not None:
        yield "Rows with almost the same numbers", clusters[group]


def _equal_in_some_columns(
    X: pd.DataFrame, measured: pd.Series, labels: Ints, groups: Ints
) -> Iterator[tuple[str, Ints]]:
    """Copies in the measured columns, which a replicate's number is not among, and then in the typical ones."""
    # A column that changes between copies has more values than the others, like a weight, or fewer, like an age.
    typical = measured[measured.between(measured.median() / 1.5, measured.median() * 1.5)]
    # Two columns that repeat together may be one measurement in two units.
    for kept in dict.fromkeys([tuple(measured.index), tuple(typical.index if len(typical) > 2 else ())]):
        if len(kept) == X.shape[1]:
            continue  # those are plain copies
        for _, copies in find_copies(X[list(kept)], labels, groups):
            first = np.unique(copies, return_index=True)[1][copies]
            differing = [name for name in X if name not in kept and not X[name].array.equals(X[name].array[first])]
            yield f"Rows that differ only in {', '.join(map(repr, differing[:6]))}", copies


def _standardised(X: pd.DataFrame) -> Floats:
    """The numeric columns, in standard deviations from their medians. Gaps and infinities are NaN."""
    numbers = X.select_dtypes("number", exclude="timedelta").astype(float)
    numbers = numbers.where(np.isfinite(numbers))
    numbers /= numbers.abs().max()  # so that squares stay finite
    return ((numbers - numbers.median()) / numbers.std()).to_numpy()


def _tight_clusters(points: Floats) -> Ints | None:
    """Small clusters that lie far from all other points, if many more points are in one than chance explains."""
    copies = pd.factorize(row_hashes(pd.DataFrame(points)))[0]
    points = points[np.unique(copies, return_index=True)[1]]
    if len(points) <= CANDIDATES:
        return None
    distances = _nearest(points, points[:: 1 + len(points) // 500], "brute")[0]
    # Among random points in d dimensions, the distance jumps after the j-th neighbour with probability JUMP**(-j * d).
    growth = np.log2(np.median((distances[:, -1] + TOLERANCE) / (distances[:, MAX_CLUSTER] + TOLERANCE)))
    chance = 1 / (JUMP ** (1 / max(growth, 0.01)) - 1)
    if (_before_jump(distances) > 1).mean() - chance < EXCESS_COPIES + 5 * np.sqrt(chance / len(distances)):
        return None
    distances, near = _nearest(points, points, "kd_tree" if points.shape[1] < 8 else "brute")
    point, place = np.nonzero(np.arange(near.shape[1]) < _before_jump(distances)[:, None])
    clusters = components(point, near[point, place], len(points))
    return clusters[copies] if (np.bincount(clusters) > 1).sum() >= MIN_CLUSTERS else None


def _nearest(points: Floats, queries: Floats, algorithm: str) -> tuple[Floats, Ints]:
    """The distances to each query's nearest points, and those points.

    Gaps do not count. Nor does the column that differs most, since one measurement may be new at every visit.
    """
    index, found = NearestNeighbors(algorithm=algorithm).fit(np.nan_to_num(points)), []
    for part in chunks(len(queries), min(2000, 2**22 // (CANDIDATES * points.shape[1]))):
        work.report("Looking for near copies", part.start, len(queries))
        near = index.kneighbors(np.nan_to_num(queries[part]), CANDIDATES, return_distance=False)
        squares = (points[near] - queries[part, None]) ** 2
        squares[(squares == 0) & (queries[part, None] == 0)] = np.nan  # a column's usual value says nothing
        shared, squares = np.isfinite(squares).sum(axis=2), np.nan_to_num(squares)
        is_trimmed = shared > LEAST_COLUMNS
        total = squares.sum(axis=2) - is_trimmed * squares.max(axis=2)
        distances = np.sqrt(total / (shared - is_trimmed).clip(min=1))
        too_few = shared < min(LEAST_COLUMNS, points.shape[1])
        too_few[:, 0] = False  # the query itself
        distances = np.where(too_few, distances.max(axis=1, keepdims=True), distances)
        order = distances.argsort(axis=1, kind="stable")[:, : 2 * MAX_CLUSTER + 1]
        found.append((np.take_along_axis(distances, order, axis=1), np.take_along_axis(near, order, axis=1)))
    return np.vstack([one[0] for one in found]), np.vstack([one[1] for one in found])


def _before_jump(distances: Floats) -> Ints:
    """For each point, how many of its nearest, itself included, come before the last jump in distance."""
    jumps = distances[:, 2 : MAX_CLUSTER + 1] > JUMP * distances[:, 1:MAX_CLUSTER]
    return (jumps * np.arange(2, MAX_CLUSTER + 1)).max(axis=1).clip(min=1)
