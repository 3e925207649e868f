import re

import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import (
    BaggingClassifier,
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import dessandbox as ds
from dessandbox.experiment import geometry
from dessandbox.pool.models import is_made_of_trees


def is_square(points):
    steps = np.diff(points, axis=0)
    return bool((steps[~np.isnan(steps[:, 0])] == 0).any(axis=1).all())


@pytest.mark.parametrize("data", ["moons:rows=200", "blobs:rows=200"])
def test_trees_are_square_and_other_members_smooth(data):
    scene = ds.explore(data, pool="custom:members=tree-depth6_forest-trees3_boosting-depth2_svm_knn_bayes").cached
    assert [is_square(geometry.boundary(scene, member)) for member in range(6)] == [True] * 3 + [False] * 3


def test_a_square_outline_holds_exactly_its_cells():
    plane = ds.explore("moons:rows=100", size=1).cached.plane
    inside = np.random.default_rng(0).random(plane.side**2) < 0.4
    x, y = plane.share(plane.outline(inside, square=True)).T
    area = np.nansum(x[:-1] * y[1:] - x[1:] * y[:-1]) / 2
    assert abs(area) == pytest.approx(inside.mean())


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        (make_pipeline(StandardScaler(), RandomForestClassifier(2)), True),
        (
            make_pipeline(
                make_column_transformer((StandardScaler(), [0]), remainder="passthrough"), DecisionTreeClassifier()
            ),
            True,
        ),
        (GradientBoostingClassifier(n_estimators=2), True),
        (HistGradientBoostingClassifier(max_iter=2), True),
        (make_pipeline(PCA(), DecisionTreeClassifier()), False),
        (BaggingClassifier(GaussianNB(), 2), False),
    ],
)
def test_a_users_model_is_square_if_it_splits_the_maps_own_columns(model, expected):
    data = ds.load_dataset("moons", rows=100)
    assert is_made_of_trees(model.fit(data.X, data.y)) is expected


@pytest.mark.parametrize(("pool", "expected"), [("bagged-trees", True), ("local-linear", False)])
def test_the_picture_for_slides_draws_regions_as_they_are(pool, expected, tmp_path):
    text = ds.explore("moons:rows=200", pool=pool, size=4).save(tmp_path / "slide.svg").read_text("utf-8")
    outlines = [line for path in re.findall(r'd="([^"]+)"[^>]*evenodd', text) for line in path.split("M")[1:]]
    points = [np.array(line.replace("L", " ").split(), dtype=float).reshape(-1, 2) for line in outlines]
    assert len(points) > 4
    assert all(map(is_square, points)) is expected


def test_every_stump_is_drawn_and_winding_boundaries_come_from_all_ranks():
    stumps, trees = (ds.explore("p2:rows=300", pool=pool).cached for pool in ("bagged-stumps", "bagged-trees"))
    assert geometry.drawn_members(stumps, np.arange(50)).tolist() == list(range(50))
    assert geometry.drawn_members(trees, np.arange(48)).tolist() == list(range(0, 48, 4))
