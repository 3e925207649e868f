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
    """`measured` has the number of values of each column that has many, unlike a replicate's number."""
    # A column that changes between copies has more values than the others, like a weight, or fewer, like an age.
    typical = measured[measured.between(measured.median() / 1.5, measured.median() * 1.5)]
    # Two columns that repeat together may be one measurement in two units.
    for kept in dict.fromkeys([tuple(measured.index), tuple(typical.index if len(typical) > 2 else ())]):
        for _, copies in find_copies(X[list(kept)], labels, groups) if len(kept) < X.shape[1] else ():
            first = np.unique(copies, return_index=True)[1][copies]
            differing = [name for name in X if name not in kept and not X[name].array.equals(X[name].array[first])]
            yield f"Rows that differ only in {', '.join(map(repr, differing[:6]))}", copies
    _, one_each, group = np.unique(groups, return_index=True, return_inverse=True)
    numbers = X[measured.index].select_dtypes("number").iloc[one_each].astype(float)
    points = np.nan_to_num(((numbers - numbers.mean()) / numbers.std()).to_numpy(), posinf=0, neginf=0)
    if points.size and (clusters := _tight_clusters(points)) is not None:
        yield "Rows with almost the same numbers", clusters[group]


def _tight_clusters(points: Floats) -> Ints | None:
    """Small clusters that lie far from all other points, if many more points are in one than chance explains."""
    copies = pd.factorize(row_hashes(pd.DataFrame(points)))[0]
    points = points[np.unique(copies, return_index=True)[1]]
    if len(points) <= 2 * MAX_CLUSTER:
        return None
    sample = points[:: 1 + len(points) // 500]
    distances = NearestNeighbors(algorithm="brute").fit(points).kneighbors(sample, 2 * MAX_CLUSTER + 1)[0]
    # Among random points in d dimensions, the distance jumps after the j-th neighbour with probability JUMP**(-j * d).
    growth = np.log2(np.median(distances[:, -1] / distances[:, MAX_CLUSTER].clip(TOLERANCE)))
    chance = 1 / (JUMP ** (1 / max(growth, 0.01)) - 1)
    if (_before_jump(distances) > 1).mean() - chance < EXCESS_COPIES + 5 * np.sqrt(chance / len(distances)):
        return None
    index, pairs = NearestNeighbors(algorithm="kd_tree" if points.shape[1] < 8 else "brute").fit(points), []
    for part in chunks(len(points), 2000):
        work.report("Looking for near copies", part.start, len(points))
        distances, near = index.kneighbors(points[part], MAX_CLUSTER + 1)
        point, place = np.nonzero(np.arange(MAX_CLUSTER + 1) < _before_jump(distances)[:, None])
        pairs.append([part.start + point, near[point, place]])
    first, second = np.hstack(pairs)
    clusters = components(first, second, len(points))
    return clusters[copies] if (np.bincount(clusters) > 1).sum() >= MIN_CLUSTERS else None


def _before_jump(distances: Floats) -> Ints:
    """For each point, how many of its nearest, itself included, come before the last jump in distance."""
    jumps = distances[:, 2 : MAX_CLUSTER + 1] > JUMP * distances[:, 1:MAX_CLUSTER]
    return (jumps * np.arange(2, MAX_CLUSTER + 1)).max(axis=1).clip(min=1)
