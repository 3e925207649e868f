import numpy as np
import pytest
from scipy.special import expit
from sklearn import ensemble
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import dessandbox as ds

pytestmark = pytest.mark.filterwarnings("error")
IRIS = ds.load_dataset("iris")
VOTERS = [("bayes", GaussianNB()), ("tree", DecisionTreeClassifier(max_depth=2))]


@pytest.mark.parametrize("as_array", [False, True])
@pytest.mark.parametrize(
    "model",
    [
        ensemble.RandomForestClassifier(5, max_depth=2),
        ensemble.ExtraTreesClassifier(5, max_depth=2),
        ensemble.BaggingClassifier(GaussianNB(), 5, max_features=2),
        ensemble.VotingClassifier(VOTERS, voting="soft"),
        make_pipeline(StandardScaler(), ensemble.BaggingClassifier(n_estimators=5, max_features=3)),
    ],
    ids=lambda model: type(model).__name__,
)
def test_the_members_mean_probability_is_the_models(model, as_array):
    X = IRIS.X.to_numpy() if as_array else IRIS.X
    pool = ds.Pool.from_fitted(model.fit(X, IRIS.y))
    assert pool.classes.tolist() == ["setosa", "versicolor", "virginica"]
    assert pool.outputs(X).proba.mean(axis=1) == pytest.approx(model.predict_proba(X))
    assert (pool.predict(IRIS.X) == pool.predict(IRIS.X.to_numpy())).all()


def test_boosting():
    ada = ensemble.AdaBoostClassifier(n_estimators=4).fit(IRIS.X, IRIS.y)
    assert ([tree.predict(IRIS.X.to_numpy()) for tree in ada] == ds.Pool.from_fitted(ada).predict(IRIS.X).T).all()
    gradient = ensemble.GradientBoostingClassifier(n_estimators=4, max_depth=1).fit(IRIS.X, IRIS.y)
    assert (list(gradient.staged_predict(IRIS.X)) == ds.Pool.from_fitted(gradient).predict(IRIS.X).T).all()


def test_a_voting_models_names_are_kept():
    assert ds.Pool.from_fitted(ensemble.VotingClassifier(VOTERS).fit(IRIS.X, IRIS.y)).names == ["bayes", "tree"]


def test_listed_members_get_their_own_columns():
    subsets = [IRIS.X.iloc[:, [3, 0]], IRIS.X.iloc[:, [1, 2, 3]]]
    members = [GaussianNB().fit(X, IRIS.y) for X in subsets]
    expected = [member.predict(X) for member, X in zip(members, subsets, strict=True)]
    assert (expected == ds.Pool.from_fitted(members).predict(IRIS.X).T).all()
    with pytest.raises(ValueError, match="different numbers of features"):
        ds.Pool.from_fitted([GaussianNB().fit(X.to_numpy(), IRIS.y) for X in subsets])


def test_a_foreign_member_without_probabilities_gets_a_fixed_sigmoid():
    ridge = RidgeClassifier().fit(IRIS.X[50:], IRIS.y[50:])
    proba = ds.Pool.from_fitted([ridge]).outputs(IRIS.X).proba[:, 0, 1]
    assert proba == pytest.approx(expit(ridge.decision_function(IRIS.X)))


def test_mistakes_are_named():
    fitted = GaussianNB().fit(IRIS.X, IRIS.y)
    with pytest.raises(NotFittedError, match="'LogisticRegression' is not a fitted"):
        ds.Pool.from_fitted([fitted, LogisticRegression()])
    with pytest.raises(NotFittedError, match="RandomForest"):
        ds.Pool.from_fitted(ensemble.RandomForestClassifier())
    with pytest.raises(ds.UserError, match="does not expose"):
        ds.Pool.from_fitted(fitted)
    with pytest.raises(ValueError, match="text labels and others numbers"):
        ds.Pool.from_fitted([fitted, GaussianNB().fit(IRIS.X, np.arange(150) % 2)])


def test_pairwise_scores_are_not_taken_for_class_scores():
    outputs = ds.Pool.from_fitted([SVC(decision_function_shape="ovo").fit(IRIS.X, IRIS.y)]).outputs(IRIS.X)
    assert (outputs.proba.argmax(axis=2) == outputs.votes).all()


def test_outputs_for_columns_in_another_order_are_refused():
    pool = ds.Pool.from_fitted([GaussianNB().fit(IRIS.X.to_numpy(), IRIS.y)] * 2)
    with pytest.raises(ValueError, match="another order"):
        ds.make_method("ola", pool).fit(IRIS.X, IRIS.y).predict(pool.outputs(IRIS.X.iloc[:, ::-1]))
