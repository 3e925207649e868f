"""The settings of the PCC-DES authors' code, as options."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier

import dessandbox as ds
from dessandbox.methods.multilabel.pcc import best_candidate
from dessandbox.pool import generations

LIBLINEAR = LogisticRegression(solver="liblinear", tol=1e-9)


def test_a_penalised_intercept_is_liblinears(opening):
    method, X = opening.fitted("br-des:intercept=penalised"), opening.val.X
    expected = LIBLINEAR.fit(X, method.right_[:, 0])
    assert method.models_[0] == pytest.approx([*expected.coef_[0], *expected.intercept_], abs=1e-4)


def test_lp_des_then_learns_each_pattern_against_the_rest():
    trial = ds.Setup("moons:rows=300", "local-linear", size=4).trial()
    method = trial.fitted("lp-des:intercept=penalised")
    patterns = np.unique(method.right_, axis=0, return_inverse=True)[1]
    expected = OneVsRestClassifier(LIBLINEAR).fit(trial.val.X, patterns).predict_proba(trial.test.X)
    assert method.select(trial.test).competence == pytest.approx(expected @ method.patterns_, abs=1e-4)


def test_the_last_of_tied_samples():
    assert best_candidate(np.array([[0.1, 0.1, 0.3]]), np.ones((1, 3)), "last") == [1]


def test_a_faultless_member_is_always_drawn_or_never():
    trial = ds.Setup("moons:rows=200", "mixed", size=10).trial()
    faultless = trial.val.right(trial.y_val).all(axis=0)
    drawn, left_out = (trial.run(f"pcc-des:always_right={how}").selection for how in ("drawn", "left-out"))
    assert faultless.any()
    assert (drawn.competence[:, faultless] == 1).all() and (left_out.competence[:, faultless] == 0).all()


def test_their_members():
    parts = ds.split(ds.load_dataset("sonar"))
    draw = ds.Draw(X := parts.X_train.to_numpy(), y := np.asarray(parts.y_train), np.random.default_rng(0))
    first, second = (
        make(draw, 200, "authors") for make in (generations.first_generation, generations.second_generation)
    )
    assert {(plan.estimator.solver, plan.estimator.learning_rate_init) for plan in second if plan.family == "MLP"} == {
        ("adam", 0.001)
    }
    assert {plan.estimator.gamma for plan in first + second if getattr(plan.estimator, "kernel", "") == "poly"} == {
        "auto"
    }
    knn, test = [plan.estimator for plan in first if "gap" in plan.name][3], parts.X_test.to_numpy()
    expected = KNeighborsClassifier(knn.k, weights=lambda distance: abs(1 - distance)).fit(X, y)
    assert knn.fit(X, y).predict_proba(test) == pytest.approx(expected.predict_proba(test))


@pytest.mark.parametrize("recipe", ["first-generation", "second-generation"])
def test_word_counts_are_fitted_as_sparse_rows_to_the_same_effect(recipe, monkeypatch):
    rng = np.random.default_rng(0)
    y = np.arange(120) % 2
    X = rng.random((120, 1000)) * (rng.random((120, 1000)) < 0.02)
    X[:, :30] = (rng.random((120, 30)) < 0.6 * y[:, None]) * rng.random((120, 30))
    sparse = ds.build_pool(recipe, X[:80], y[:80], size=12)
    monkeypatch.setattr(generations, "WIDE", 10**6)
    dense = ds.build_pool(recipe, X[:80], y[:80], size=12)
    assert all(member.view.sparse for member in sparse.members)
    assert (sparse.predict(X[80:]) == dense.predict(X[80:])).mean() > 0.97
    assert sparse.outputs(X[80:]).proba.sum(axis=2) == pytest.approx(1)
