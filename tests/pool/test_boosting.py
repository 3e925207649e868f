import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier

import dessandbox as ds
from dessandbox.pool.boosting import vote_weights


@pytest.mark.parametrize("data", ["moons:rows=300", "sonar", "iris", "glass"])
def test_boosted_stumps_are_scikit_learns_adaboost(data):
    trial = ds.Setup(data, "boosted-stumps", size=25, seed=3).trial()
    parts, pool = trial.parts, trial.pool
    theirs = AdaBoostClassifier(n_estimators=25, random_state=3).fit(parts.X_train.to_numpy(), parts.y_train)
    test = parts.X_test.to_numpy()
    assert vote_weights(pool.members) == pytest.approx(theirs.estimator_weights_)
    assert ([stump.predict(test) for stump in theirs.estimators_] == trial.test.labels.T).all()
    assert (trial.run("own-ensemble").labels == theirs.predict(test)).all()
    wrong = ~pool.outputs(parts.X_train).right(parts.y_train)
    errors = [np.average(wrong[:, at], weights=member.row_weights) for at, member in enumerate(pool.members)]
    assert errors == pytest.approx(theirs.estimator_errors_)


@pytest.mark.parametrize("y", [[0, 0, 1, 1], [0, 1, 1, 0]], ids=["perfect", "chance"])
def test_boosting_ends_when_there_is_nothing_to_learn(y):
    X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    pool = ds.build_pool("boosted-stumps", X, y, size=5)
    assert vote_weights(pool.members).tolist() == [1]
    assert "after 1 of 5 rounds" in pool.notes[0]


@pytest.mark.parametrize("pool", ["boosted-stumps", "custom:members=4from.boosted.stumps"])
def test_each_fold_is_boosted_without_the_rows_that_it_leaves_out(pool):
    trial = ds.Setup("moons:rows=200", pool, size=4, cross_fit=True).trial()
    fits = [member.fits[0] for member in trial.pool.members]
    X, y = trial.parts.X_val.to_numpy()[fits[0].rows], trial.y_val[fits[0].rows]
    theirs = AdaBoostClassifier(n_estimators=4, random_state=0).fit(X, y)
    assert [fit.member.vote_weight for fit in fits] == pytest.approx(theirs.estimator_weights_)


def test_the_verdict_meets_adaboosts_own_vote():
    scene = ds.explore("moons:rows=300", pool="boosted-stumps", size=10)
    assert "the pool's own weighted vote" in str(scene.verdict("ola")).lower()
    assert "own-ensemble" in scene.compare().index
