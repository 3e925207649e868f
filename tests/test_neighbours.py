"""The fast search gives the neighbours of the plain one, which sums every distance."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import dessandbox as ds
from dessandbox.arrays import nearest
from dessandbox.neighbours import NeighbourIndex

KINDS = {
    "normal": lambda rng, X: X,
    "copies": lambda rng, X: X[rng.integers(len(X) // 5, size=len(X))],
    "two rows": lambda rng, X: X[np.arange(len(X)) % 2],
    "all alike": lambda rng, X: 0 * X,
    "grid": lambda rng, X: X.round(),
    "grid of tenths": lambda rng, X: 0.1 * (2 * X).round() + 0.7,
    "copies within the tolerance": lambda rng, X: X[rng.integers(40, size=len(X))] + 3e-13 * X,
    "unscaled": lambda rng, X: X * np.geomspace(1e7, 1e-3, X.shape[1]),
    "unscaled grid": lambda rng, X: 0.1 * X.round() * np.geomspace(1e8, 1, X.shape[1]),
    "timestamps": lambda rng, X: 1.7e9 + X,
    "far clumps": lambda rng, X: X + 1e5 * rng.integers(2, size=(len(X), 1)),
    "outliers": lambda rng, X: X * np.where(rng.random((len(X), 1)) < 0.005, 1e12, 1),
    "huge": lambda rng, X: 1e25 * X,
    "tiny": lambda rng, X: 1e-11 * X,
}


def rows(kind, n, width):
    rng = np.random.default_rng(width)
    return KINDS[kind](rng, rng.normal(size=(n, width)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("width", [1, 4, 20, 2100])
@pytest.mark.parametrize("kind", KINDS)
def test_the_neighbours_and_distances_are_exact_alone_and_in_a_batch(kind, width):
    points, queries = np.split(rows(kind, 4100 if width < 100 else 400, width), [-100])
    index, distances = NeighbourIndex(points, unit=3), cdist(queries, points) / 3
    for k in (1, 7, 60, len(points)):
        found = index.nearest(queries, k)
        assert np.array_equal(found, nearest(distances, k))
        assert all(np.array_equal(index.nearest(queries[[row]], k)[0], found[row]) for row in range(3))
    assert np.array_equal(index.distances_to(queries, found[:, :9]), np.take_along_axis(distances, found[:, :9], 1))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("width", [4, 20, 200])
@pytest.mark.parametrize("kind", KINDS)
def test_the_neighbours_among_few_points_are_exact(kind, width):
    points, queries = np.split(rows(kind, 700, width), [400])
    points[-10:], queries[:10] = points[:10], points[5:15]  # a few exact ties, and distances of zero
    index, distances = NeighbourIndex(points, unit=3), cdist(queries, points) / 3
    for k in (1, 7, 20):
        assert np.array_equal(index.nearest(queries, k), nearest(distances, k))


@pytest.mark.parametrize("kind", ["normal", "copies", "two rows", "grid", "unscaled"])
@pytest.mark.parametrize("groups", [None, np.arange(600) // 4, np.arange(600) < 3], ids=["none", "small", "one large"])
def test_a_row_and_its_group_come_last_among_its_neighbours(kind, groups):
    points = rows(kind, 600, 8)
    distances, same = cdist(points, points), np.eye(600) if groups is None else groups[:, None] == groups
    expected = np.lexsort((distances, same, np.eye(600)))[:, :10]
    assert np.array_equal(NeighbourIndex(points).nearest_others(10, groups), expected)


@pytest.mark.parametrize("kind", ["normal", "copies", "grid"])
@pytest.mark.parametrize("group_size", [None, 1500])
def test_some_of_many_rows_find_their_exact_neighbours_among_the_others(kind, group_size):
    points, asked = rows(kind, 15_000, 8), np.arange(0, 15_000, 500)
    groups = np.arange(len(points)) // (group_size or 1)
    distances = np.where(groups[asked, None] == groups, 1000, cdist(points[asked], points))
    found = NeighbourIndex(points).nearest_others(61, groups if group_size else None, asked)
    assert np.array_equal(found, nearest(distances, 61))


@pytest.mark.parametrize("groups", [None, np.array([0, 0, 1])])
def test_a_row_is_its_own_last_neighbour(groups):
    assert NeighbourIndex(np.zeros((3, 2))).nearest_others(3, groups)[:, -1].tolist() == [0, 1, 2]


@pytest.mark.parametrize("width", [4, 20])
@pytest.mark.parametrize("kind", ["normal", "copies", "two rows", "grid", "timestamps"])
def test_few_rows_have_all_their_distances_summed(kind, width, monkeypatch):
    points, queries = np.split(rows(kind, 3300, width), [3000])
    summed, plain = [], NeighbourIndex.distances
    monkeypatch.setattr(NeighbourIndex, "distances", lambda self, some: summed.extend(some) or plain(self, some))
    NeighbourIndex(points).nearest(queries, 7)
    assert len(summed) < 30


def test_knop_measures_no_distance_twice_where_most_profiles_are_equal(monkeypatch):
    trial = ds.Setup("blobs:rows=4000", "bagged-stumps", size=20).trial()
    summed, plain = [], NeighbourIndex.distances
    monkeypatch.setattr(NeighbourIndex, "distances", lambda self, some: summed.extend(some) or plain(self, some))
    assert len(trial.run("knop").labels) == 800 and summed == []


def test_a_region_has_the_distances_to_its_neighbours_and_to_all_rows(blobs):
    class Nearest(ds.LocalMethod):
        def _judge(self, region):
            assert np.array_equal(region.all_distances, cdist(region.instances.X, self.validation_.X))
            assert np.array_equal(region.distances, np.sort(region.all_distances)[:, :7])
            return ds.Judgement(region.right[:, 0])

    assert len(Nearest(blobs.pool).fit(blobs.val, blobs.y_val).predict(blobs.test)) == len(blobs.test)
