from collections import Counter

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

import dessandbox as ds
from dessandbox.pool.diversity import agreement, kappa
from dessandbox.pool.knn import NeighbourVote
from dessandbox.pool.plan import Draw
from tests.made import pool_voting

SONAR = ds.split(ds.load_dataset("sonar"))
SIZED = [recipe for recipe in ds.RECIPES if recipe not in ("custom", "patches")]


def plans(recipe, size):
    draw = Draw(SONAR.X_train.to_numpy(), np.arange(len(SONAR.X_train)) % 2, np.random.default_rng(0))
    return ds.RECIPES[recipe].plan(draw, size, "ours")


@pytest.mark.parametrize("recipe", SIZED)
def test_every_recipe_builds_named_members_for_several_classes(recipe):
    parts = ds.split(ds.load_dataset("penguins"))
    pool = ds.build_pool(recipe, parts.X_train, parts.y_train, size=12)
    outputs = pool.outputs(parts.X_test)
    assert len(set(pool.names)) == len(pool) == 12
    assert pool.predict(parts.X_test).shape == (69, 12)
    assert outputs.right(parts.y_test).mean(axis=0).max() > 0.7
    assert outputs.proba.sum(axis=2) == pytest.approx(1)


def test_the_generations_are_those_of_the_paper():
    first, second = (plans(recipe, ds.RECIPES[recipe].size) for recipe in ("first-generation", "second-generation"))
    assert Counter(plan.family for plan in first) == {"MLP": 40, "k-NN": 60, "SVM": 80, "Tree": 20}
    assert list(Counter(plan.family for plan in second).values()) == [50, 50, 8, 14, 24, 54]
    assert "SVM, RBF, C=10, gamma=0.1" in [plan.name for plan in first]
    assert ds.RECIPES["subspace-svms"].size == 1000


def test_other_sizes_keep_the_families_in_proportion():
    assert Counter(p.family for p in plans("first-generation", 50)) == {"MLP": 10, "k-NN": 15, "SVM": 20, "Tree": 5}
    extended = plans("first-generation", 300)
    assert sum(plan.sample is not None for plan in extended) == 100
    assert Counter(plan.family for plan in extended)["SVM"] == 120


def test_boosted_members_are_stages_of_one_fit():
    from dessandbox.pool.table import Table

    y = (SONAR.y_train == "mine").to_numpy(int)
    short, long = (p.fit(Table(SONAR.X_train), y).estimator for p in plans("second-generation", 200)[100:102])
    assert (short.estimator_weights_ == long.estimator_weights_[:2]).all()


def test_a_seed_gives_the_same_pool_with_any_number_of_workers():
    def build(n_jobs, seed=1, size=200):
        with ds.workers(n_jobs):
            pool = ds.build_pool("second-generation", SONAR.X_train, SONAR.y_train, size, seed)
            return pool.outputs(SONAR.X_test).proba

    assert (build(1) == build(2)).all()
    assert (build(1, size=8) != build(1, seed=2, size=8)).any()


def test_building_reports_progress():
    reports = []
    with ds.progress(lambda *report: reports.append(report)):
        ds.build_pool("bagged-stumps", SONAR.X_train, SONAR.y_train, 4)
    assert list(dict.fromkeys(reports)) == [("Building the pool", done, 4) for done in range(1, 5)]


@pytest.mark.parametrize("recipe", SIZED)
def test_samples_with_one_class_do_not_stop_the_build(recipe):
    X, y = np.arange(6.0)[:, None], ["common"] * 5 + ["rare"]
    pool = ds.build_pool(recipe, X, y, size=15)
    assert np.isfinite(pool.outputs(X).proba).all()
    uses_all_rows = recipe in ("first-generation", "strong", "boosted-stumps")
    assert uses_all_rows or any(name.endswith("(constant)") for name in pool.names)


def test_calibration_is_lazy_and_sensible():
    pool = ds.build_pool("subspace-svms", SONAR.X_train, SONAR.y_train, 10, overfit=1)
    outputs = pool.outputs(SONAR.X_test)
    assert all(member._sigmoids is None for member in pool.members)
    on_truth = outputs.proba[np.arange(41), :, (SONAR.y_test == "rock").to_numpy(int)]
    assert 0.55 < on_truth.mean() < 0.95


def test_drop_weak_keeps_names_and_says_what_it_did():
    X = np.arange(4.0)[:, None]
    pool = pool_voting([[1, 1, 0], [1, 1, 0], [1, 0, 0], [1, 0, 1]], X)
    kept = pool.drop_weak(X, [1] * 4)
    assert (kept.names, len(pool)) == (pool.names[:2], 3)
    assert "1 of 3 members" in kept.notes[0]
    hopeless = pool_voting([[0, 0]] * 4, X).drop_weak(X, [1] * 4)
    assert len(hopeless) == 2
    assert "all are kept" in hopeless.notes[0]


def test_a_pool_does_not_change_with_the_callers_array():
    X, y = SONAR.X_train.to_numpy().copy(), SONAR.y_train
    pool = ds.build_pool("first-generation", X, y, 8)
    before = pool.predict(SONAR.X_test)
    X[:] = 0
    assert (pool.predict(SONAR.X_test) == before).all()


@pytest.mark.parametrize(("ours", "theirs"), [("equal", "uniform"), ("inverse", "distance")])
def test_knn_members_equal_scikit_learns_without_ties(ours, theirs):
    X, y, new = SONAR.X_train.to_numpy(), SONAR.y_train.to_numpy(), SONAR.X_test.to_numpy()
    expected = KNeighborsClassifier(5, weights=theirs).fit(X, y).predict_proba(new)
    assert NeighbourVote(5, ours).fit(X, y).predict_proba(new) == pytest.approx(expected)


def test_kappa_equals_scikit_learns():
    from sklearn.metrics import cohen_kappa_score

    votes = np.random.default_rng(0).integers(3, size=(40, 2))
    assert kappa(votes)[0, 1] == pytest.approx(cohen_kappa_score(*votes.T))
    assert agreement(votes)[0, 1] == (votes[:, 0] == votes[:, 1]).mean()
    assert kappa(np.zeros((5, 2), dtype=int))[0, 1] == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"recipe": "forest"}, "no pool recipe"),
        ({"size": 0}, "size must be"),
        ({"y": [1] * 125}, "two classes"),
        ({"k": 1}, "no option 'k'"),
    ],
)
def test_mistakes_are_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        ds.build_pool(**{"recipe": "mixed", "X": SONAR.X_train, "y": SONAR.y_train} | arguments)
