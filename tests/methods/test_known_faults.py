"""Each situation here breaks some method of DESlib 0.3.7. None may break any of ours."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification
from sklearn.ensemble import BaggingClassifier
from sklearn.linear_model import LogisticRegression, Perceptron
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import dessandbox as ds
from dessandbox.experiment.trial import Trial
from tests.made import pool_voting

every_method = pytest.mark.parametrize("id", ds.METHODS)
X, y = make_classification(240, 5, n_informative=4, n_redundant=0, n_classes=3, class_sep=2, random_state=0)
TRAIN, VAL, TEST = slice(120), slice(120, 190), slice(190, None)


def trees(X, y):
    return [DecisionTreeClassifier(max_depth=d, max_features=2, random_state=d).fit(X, y) for d in range(1, 7)]


def answers(id, pool, X=X, y=y, **params):
    method = ds.make_method(id, pool, **params).fit(X[VAL], y[VAL])
    selection = method.select(X[TEST])
    assert np.isfinite(selection.competence).all()
    assert selection.proba.sum(axis=1) == pytest.approx(1)
    return selection


@every_method
def test_nobody_is_competent(id):
    rows = np.arange(12.0)[:, None]
    method = ds.make_method(id, pool_voting([[1, 1, 1]] * 12, rows)).fit(rows, [0] * 12)
    selection, summary = method.select(rows), method.explain(rows).evidence.summary
    assert summary.endswith("the whole pool votes: 3 members.") == (selection.decided_by[0] == "pool")
    assert "0 members" not in summary
    assert selection.labels.tolist() == [1] * 12
    assert id == "cascade" or selection.proba.tolist() == [[0, 1]] * 12  # a cascade knows how little that is worth
    if id in ("knora-u", "knora-e", "knop", "des-p", "ola", "br-des", "pcc-des"):
        assert set(selection.decided_by) == {"pool"}
        assert selection.mean_selected is None


@every_method
@pytest.mark.parametrize("names", [["ant", "bee", "cat"], [-1, 1, 2], [1, 2, 3]])
def test_labels_come_back_as_written(id, names):
    written = np.array(names)[y]
    plain, own = (answers(id, trees(X[TRAIN], y[TRAIN])), answers(id, trees(X[TRAIN], written[TRAIN]), y=written))
    assert own.labels.tolist() == [names[code] for code in plain.labels]


@pytest.mark.parametrize("names", [["ant", "bee", "cat"], [-1, 1, 2], [1, 2, 3]])
def test_the_oracle_with_any_labels(names):
    parts = ds.split(ds.Dataset(pd.DataFrame(X), pd.Series(np.array(names)[y])))
    forest = BaggingClassifier(n_estimators=3, random_state=0).fit(parts.X_train, parts.y_train)
    votes = np.array([forest.classes_[tree.predict(parts.X_test.to_numpy())] for tree in forest])
    expected = (votes == parts.y_test.to_numpy()).any(axis=0).mean()
    assert Trial.of(parts, ds.Pool.from_fitted(forest)).run("oracle").accuracy == expected > 0.7


@every_method
def test_members_on_feature_subsets(id):
    bagging = BaggingClassifier(n_estimators=6, max_features=3, random_state=0).fit(X[TRAIN], y[TRAIN])
    votes = [tree.predict(X[:, f]) for tree, f in zip(bagging, bagging.estimators_features_, strict=True)]
    # Full trees are certain, so a pool that merely repeats their votes must be treated alike.
    assert (answers(id, bagging).weights == answers(id, pool_voting(np.transpose(votes), X, range(3))).weights).all()


@every_method
def test_members_that_are_pipelines(id):
    pipelines = [make_pipeline(StandardScaler(), LogisticRegression(C=C)).fit(X[TRAIN], y[TRAIN]) for C in (0.1, 9)]
    assert (answers(id, pipelines).labels == y[TEST]).mean() > 0.7


@every_method
def test_a_member_that_never_saw_a_class(id):
    seen = y[TRAIN] != 1
    pool = ds.Pool.from_fitted([LogisticRegression().fit(X[TRAIN][seen], y[TRAIN][seen]), *trees(X[TRAIN], y[TRAIN])])
    assert (pool.outputs(X).proba[:, 0, 1] == 0).all()
    assert answers(id, pool, voting="soft").proba.shape == (50, 3)


@every_method
def test_a_class_that_the_validation_rows_or_the_whole_pool_lack(id):
    known = y != 0
    method = ds.make_method(id, trees(X[TRAIN], y[TRAIN])).fit(X[VAL][known[VAL]], y[VAL][known[VAL]])
    assert method.predict_proba(X[TEST]).shape == (50, 3)
    selection = answers(id, trees(X[TRAIN][known[TRAIN]], y[TRAIN][known[TRAIN]]))
    assert selection.classes.tolist() == [0, 1, 2]
    assert set(selection.labels) <= {1, 2}


@every_method
def test_a_perfect_pool(id):
    selection = answers(id, pool_voting(np.tile(y[:, None], 4), X, range(3)))
    assert (selection.labels == y[TEST]).all()
    assert set(selection.decided_by) == {"selection"}


@every_method
def test_members_without_probabilities(id):
    pool = [Perceptron(random_state=seed).fit(X[TRAIN], y[TRAIN]) for seed in range(4)]
    assert answers(id, pool).proba.shape == answers(id, pool, voting="soft").proba.shape == (50, 3)


@every_method
def test_cross_validation_and_grid_search_keep_the_pool(id):
    method = ds.make_method(id, trees(X[TRAIN], y[TRAIN]))
    assert cross_val_score(method, X[120:], y[120:], cv=2, error_score="raise").mean() > 0.5
    name = next(name for name in ("w", "k", "voting") if name in ds.METHODS[id].params)
    values = {"w": [0.5, 1], "k": [3, 5], "voting": ["hard", "soft"]}[name]
    search = GridSearchCV(method, {name: values}, cv=2, error_score="raise").fit(X[120:], y[120:])
    assert search.best_estimator_.pool_ is method.pool


@every_method
@pytest.mark.parametrize("pool_knows_names", [True, False])
def test_columns_in_another_order(id, pool_knows_names):
    frame = pd.DataFrame(X, columns=list("abcde"))
    pool = ds.build_pool("bagged-trees", (frame if pool_knows_names else X)[TRAIN], y[TRAIN], 5)
    method = ds.make_method(id, pool).fit(frame[VAL], y[VAL])
    assert (method.predict_proba(frame[TEST][list("edcba")]) == method.predict_proba(frame[TEST])).all()
    with pytest.raises(ValueError, match=r"lacks columns.*: c"):
        method.predict(frame.drop(columns="c"))


@every_method
def test_by_batch_and_row_by_row_with_tied_members_and_repeated_rows(id):
    coarse = X.round()
    method = ds.make_method(id, trees(coarse[TRAIN], y[TRAIN]) * 2).fit(coarse[VAL], y[VAL])
    outputs = method.pool.outputs(coarse[TEST])
    one_by_one = np.vstack([method.select(outputs[row]).weights for row in range(len(outputs))])
    assert (one_by_one == method.select(outputs).weights).all()


@every_method
def test_large_unscaled_distances(id):
    selection = answers(id, trees(1e6 * X[TRAIN], y[TRAIN]), X=1e6 * X)
    assert selection.competence.any()
    assert (selection.labels == y[TEST]).mean() > 0.5


@every_method
def test_a_thousand_rows_a_class(id):
    rows, labels = make_classification(2300, 4, class_sep=2, random_state=1)
    method = ds.make_method(id, trees(rows[:100], labels[:100])[:3]).fit(rows[120:], labels[120:])
    competence = method.select(rows[100:120]).competence
    assert np.isfinite(competence).all()
    assert competence.any(axis=1).mean() > 0.8


def test_the_consensus_limit_filters():
    pool = ds.Pool.from_fitted(trees(X[TRAIN], y[TRAIN]))
    everything, disputed = (ds.make_method("meta-des", pool, consensus=c).fit(X[VAL], y[VAL]) for c in (1.0, 0.7))
    agreeing = np.array([np.bincount(votes).max() for votes in pool.predict(X[VAL])]) / 6
    assert disputed.training_rows_.tolist() == np.flatnonzero(agreeing <= 0.7).tolist()
    assert len(disputed.training_rows_) < len(everything.training_rows_) == 70
    assert not np.allclose(disputed.select(X[TEST]).competence, everything.select(X[TEST]).competence)


@every_method
def test_predict_agrees_with_predict_proba(id):
    method = ds.make_method(id, trees(X[TRAIN], y[TRAIN])).fit(X[VAL], y[VAL])
    assert (method.classes_[method.predict_proba(X).argmax(axis=1)] == method.predict(X)).all()


@pytest.mark.parametrize("id", [id for id, info in ds.METHODS.items() if "k" in info.params])
@pytest.mark.parametrize("k", [1, np.int64(3)])
def test_k_may_be_one_or_a_numpy_integer(id, k):
    assert ds.make_method(id, trees(X[TRAIN], y[TRAIN]), k=k).fit(X[VAL], y[VAL]).k_ == k
