import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

import dessandbox as ds
from dessandbox.experiment.growth import growth
from dessandbox.screens.link import Link
from dessandbox.screens.pages import screen
from dessandbox.screens.stage.growth import USUAL_SIZE, pool_growth
from dessandbox.screens.stage.packing import pack

IRIS = ds.load_dataset("iris")


def picture_of(scene):
    content = pool_growth(scene, scene.plane.columns)
    pack(content)
    return content


def facts_of(**settings):
    made = screen(Link("pool", {"pool_view": "building", "data": "moons", "rows": "200", **settings}))
    assert not made.failure
    return made.facts


@pytest.mark.parametrize("recipe", [id for id in ds.RECIPES if id != "patches"])
@pytest.mark.parametrize("data", ["moons:rows=100", "iris"])
def test_every_recipe_ends_at_the_pools_own_vote_and_oracle(recipe, data):
    scene = ds.explore(data, pool=recipe, size=None if recipe == "custom" else 2 if recipe == "strong" else 4).cached
    content, trial = picture_of(scene), scene.trial.on_validation()
    vote = "own-ensemble" if recipe == "boosted-stumps" else "ensemble"
    assert content["scores"]["vote"][-1] == pytest.approx(trial.run(vote).accuracy, abs=1e-5)
    assert content["scores"]["oracle"][-1] == pytest.approx(trial.run("oracle").accuracy, abs=1e-5)
    assert content["newest"]["sizes"].shape == (len(scene.pool), len(content["newest"]["codes"]))


def test_a_bagged_members_rows_are_sized_by_their_draws():
    scene = ds.explore("moons:rows=200", pool="bagged-trees", size=3).cached
    newest, draws = picture_of(scene)["newest"], np.bincount(scene.pool.members[2].sample, minlength=120)
    assert ((newest["sizes"][2] / USUAL_SIZE) ** 2).round().tolist() == draws.tolist()
    assert f"{(draws > 0).sum()} of the 120 training rows, {(draws > 1).sum()} of them more" in newest["sentences"][2]


def test_boostings_mistakes_grow_and_its_curve_is_adaboosts():
    scene = ds.explore("blobs:rows=300", pool="boosted-stumps", size=12).cached
    newest, parts = picture_of(scene)["newest"], scene.parts
    change = np.diff(newest["sizes"].astype(int), axis=0)
    assert (change[newest["wrong"][:-1]] >= 0).all()
    assert (change[~newest["wrong"][:-1]] <= 0).all()
    theirs = AdaBoostClassifier(n_estimators=12, random_state=0).fit(parts.X_train.to_numpy(), parts.y_train)
    assert growth(scene).vote == pytest.approx(list(theirs.staged_score(parts.X_val.to_numpy(), parts.y_val)))


def test_cross_fitting_shows_the_sample_that_the_fits_share():
    scene = ds.explore("moons:rows=100", pool="local-linear", size=2, cross_fit=True).cached
    newest = picture_of(scene)["newest"]
    assert sorted(newest["sizes"][0]) == [0] * 40 + [USUAL_SIZE] * 40
    assert "mean of several fits" in newest["sentences"][0]


@pytest.mark.parametrize(
    ("make", "words", "is_known"),
    [
        (lambda: [GaussianNB(), DecisionTreeClassifier()], "learned from all 90 training rows", True),
        (lambda: RandomForestClassifier(3), "inside your ensemble, so we do not know", False),
        (lambda: [GaussianNB().fit(IRIS.X, IRIS.y)] * 2, "fitted elsewhere, so we do not know", False),
        (lambda: ds.build_pool("bagged-stumps", IRIS.X[::9], IRIS.y[::9], 2), "fitted elsewhere", False),
    ],
)
def test_unknown_rows_are_not_made_up(make, words, is_known):
    newest = picture_of(ds.Scene(ds.Setup("iris", make())).cached)["newest"]
    assert words in newest["sentences"][0]
    assert (newest["sizes"] is not None) == is_known


def test_saved_predictions_that_abstain_cast_no_vote():
    rows = IRIS.X.iloc[:, :2].assign(one=IRIS.y.where(IRIS.y != "setosa"), other=IRIS.y.shift(20), kind=IRIS.y)
    with pytest.warns(UserWarning, match="abstention"):
        scene = ds.explore(rows, "kind", pool=ds.Pool.from_columns(["one", "other"])).cached
    content = picture_of(scene)
    assert content["scores"]["vote"][0] == content["scores"]["member"][0]
    assert growth(scene).vote[-1] == scene.trial.on_validation().run("ensemble").accuracy
    assert "saved predictions" in content["newest"]["sentences"][0]


def test_the_numbers_so_far_are_those_of_a_smaller_pool():
    so_far, smaller = facts_of(size="9", built="4"), facts_of(size="4")
    assert (so_far["vote_so_far"], so_far["oracle_so_far"]) == (smaller["vote"], smaller["oracle"])
    without_first = facts_of(size="9", off="0")
    assert without_first["vote_so_far"] == facts_of(size="9", built="2")["newest_member"]
