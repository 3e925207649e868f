"""A scikit-learn classifier beside the methods, on one split."""

import numpy as np
import pandas as pd
import pytest
from deslib import des
from scipy.stats import loguniform
from sklearn import model_selection
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, KFold, RandomizedSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier
from sklearn.utils.validation import validate_data

import dessandbox as ds
from dessandbox.experiment.entrants import rival_id
from dessandbox.methods.rival import Rival

MEASURES = list(ds.MEASURES)


class KNORAE(des.KNORAE):
    _validate_data = validate_data


class Vote(ClassifierMixin, BaseEstimator):
    """The members' plain vote, asked row by row. It has no probabilities."""

    def __init__(self, pool_classifiers=None):
        self.pool_classifiers = pool_classifiers

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        votes = [[member.predict(row[None])[0] for member in self.pool_classifiers] for row in X]
        return np.array([np.bincount(row).argmax() for row in votes])


class Broken(GaussianNB):
    def fit(self, X, y):
        raise ValueError("no luck")


@pytest.fixture(scope="module")
def scene():
    return ds.explore("sonar", pool="bagged-stumps", size=9, seed=3)


@pytest.fixture(scope="module")
def penguins():
    return ds.explore("penguins", pool="bagged-stumps", size=3)


def test_a_rival_gets_the_forests_rows_and_seed_and_is_left_as_it_was(scene):
    forest = RandomForestClassifier()
    table = scene.compare({"Theirs": forest, "Ours": "random-forest", "Other": RandomForestClassifier(random_state=1)})
    assert table.index.tolist() == table.name.tolist() == ["Theirs", "Ours", "Other"]
    assert table.loc["Theirs", MEASURES].tolist() == pytest.approx(table.loc["Ours", MEASURES].tolist())
    assert table.log_loss["Other"] != table.log_loss["Ours"]
    assert forest.random_state is None and not hasattr(forest, "classes_")


def test_a_list_keeps_rivals_of_one_class_apart(scene):
    scaled = make_pipeline(StandardScaler(), SVC())
    assert scene.compare(["ola", SVC(C=10), SVC(), scaled]).index.tolist() == ["ola", "SVC (C=10)", "SVC 1", "SVC 2"]
    assert scene.compare(AdaBoostClassifier(n_estimators=2)).index.tolist() == ["AdaBoostClassifier (n_estimators=2)"]


def test_a_search_is_seeded_in_its_folds_and_candidates(scene):
    trees = {"extratreeclassifier": [ExtraTreeClassifier(max_depth=depth) for depth in range(1, 5)]}
    search = GridSearchCV(make_pipeline(ExtraTreeClassifier()), trees, cv=KFold(2, shuffle=True))
    table = scene.compare([search] * 3)
    assert table.log_loss.nunique() == 1 and search.cv.random_state is None


def test_only_real_probabilities_get_a_log_loss_and_only_scores_an_auc(scene):
    table = scene.compare({"svm": SVC(), "vote": Vote(), "bound": "oracle"}, measure="auc")
    parts = scene.parts
    svm = SVC().fit(pd.concat([parts.X_train, parts.X_val]), pd.concat([parts.y_train, parts.y_val]))
    assert table.auc["svm"] == pytest.approx(roc_auc_score(parts.y_test, svm.decision_function(parts.X_test)))
    assert table.log_loss.isna().all() and table.accuracy.notna().all()
    assert table.loc[["vote", "bound"], ["auc", "auc_low", "auc_high"]].isna().all(axis=None)


def test_a_pipeline_gets_the_columns_as_written_if_it_can_take_them(penguins):
    parts = penguins.parts
    own = make_pipeline(make_column_transformer((OneHotEncoder(), ["island"])), LogisticRegression())
    table = penguins.compare([own, make_pipeline(StandardScaler(), SVC()), GaussianNB()])
    own.fit(pd.concat([parts.raw_train, parts.raw_val]), pd.concat([parts.y_train, parts.y_val]))
    assert table.accuracy.iloc[0] == own.score(parts.raw_test, parts.y_test)
    assert (table.accuracy.iloc[1:] > 0.6).all()


@pytest.mark.filterwarnings("ignore::dessandbox.errors.ReadingWarning")
@pytest.mark.parametrize("reading", [{}, {"types": {"review": "text"}}])
def test_a_text_pipeline_gets_the_texts(reading):
    rng = np.random.default_rng(0)
    y = rng.choice(["good", "bad"], 120)
    texts = [f"this film number {rng.integers(10**6)} was really {label}" for label in y]
    frame = pd.DataFrame({"x": rng.random(120), "review": texts})
    bare = make_pipeline(TfidfVectorizer(), LogisticRegression(C=100))
    named = make_pipeline(make_column_transformer((TfidfVectorizer(), "review")), LogisticRegression(C=100))
    search = GridSearchCV(bare, {"logisticregression__C": [10, 100]}, cv=2)
    scene = ds.explore(frame, y, size=3, reading=reading)
    assert scene.compare([bare, named, search]).accuracy.tolist() == [1, 1, 1]


def test_saved_predictions_reach_a_rival_only_as_its_pool():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=200)
    said = {name: np.where(rng.random(200) < 0.95, y, 1 - y) for name in "abc"}
    scene = ds.explore(pd.DataFrame({"x": rng.random(200), **said}), y, pool=ds.Pool.from_columns(list("abc")))
    scores = scene.compare([make_pipeline(StandardScaler(), SVC()), SVC(C=2), Vote(), "ensemble"]).accuracy
    assert scores.iloc[:2].max() < 0.7 and scores["Vote"] == scores["ensemble"] > 0.9


def test_a_fitted_rival_learns_anew_or_is_refused(scene):
    fitted = KNeighborsClassifier(1).fit(scene.data.X, scene.data.y)
    assert scene.compare([fitted]).accuracy.item() == scene.compare([KNeighborsClassifier(1)]).accuracy.item() < 1
    frozen = FrozenEstimator(fitted)
    for kept in (frozen, make_pipeline(frozen), GridSearchCV(ds.KnoraUnion(scene.pool), {"k": [3]})):
        with pytest.raises(ds.UserError, match="stays fitted"):
            scene.compare([kept])


@pytest.mark.parametrize(
    ("methods", "cause"),
    [
        ({"Mine": Broken()}, r"'Mine' failed \(ValueError: no luck"),
        ([SVC], "is a class"),
        ([LinearRegression()], "regressor"),
        ([StandardScaler()], "not a classifier"),
        ([3], "neither a method nor a classifier"),
        ({" ": "ola"}, "name of its own"),
        ([KNORAE([GaussianNB()])], "pool_classifiers=None"),
    ],
)
def test_a_bad_rival_is_named(scene, methods, cause):
    with pytest.raises(ds.UserError, match=cause):
        scene.compare(methods)


@pytest.mark.parametrize(
    "settings",
    [
        {"pool": "subspace-svms", "size": 9},
        {"pool": "bagged-stumps", "size": 5, "cross_fit": True},
        {"pool": [GaussianNB(), KNeighborsClassifier(), DecisionTreeClassifier()]},
    ],
)
def test_deslib_selects_from_our_pool_on_our_validation_rows(settings):
    trial = ds.explore("sonar", **settings).trial
    ours, theirs = trial.run("knora-e"), trial.run(Rival.of(KNORAE()))
    untied = ~ours.selection.tied
    assert (ours.labels == theirs.labels)[untied].all() and untied.mean() > 0.7
    assert theirs.cost == len(trial.pool) and theirs.score("auc") > 0.5
    assert trial.run(Rival.of(GridSearchCV(KNORAE(), {"k": [3, 7]}, cv=2, error_score="raise"))).accuracy > 0.5


def test_a_rivals_id_follows_its_settings_and_code_and_nothing_else():
    def ids():
        loguniform(1, 2).rvs()  # changes the global random state
        rivals = [SVC(), SVC(C=2), make_pipeline(SVC(C=2))]
        rivals += [RandomizedSearchCV(SVC(), {"C": loguniform(1, top)}) for top in (10, 100)]
        rivals += [GridSearchCV(SVC(), {"C": np.r_[1:999, last, 1:999]}) for last in (1, 2)]
        rivals += [make_pipeline(FunctionTransformer(step), SVC()) for step in (lambda X: X + 1, lambda X: X + 2)]
        return [rival_id(Rival.of(rival)) for rival in rivals]

    assert ids() == ids() and len(set(ids())) == 9


@pytest.fixture(scope="module")
def winner(scene):
    return scene.verdict("ola").winner


def test_the_winner_knows_its_columns(scene, winner):
    assert (winner.n_features_in_, winner.feature_names_in_.tolist()) == (60, scene.data.X.columns.tolist())
    calibrated = CalibratedClassifierCV(FrozenEstimator(winner)).fit(scene.parts.raw_test, scene.parts.y_test)
    assert calibrated.predict_proba(scene.parts.raw_test).shape == (41, 2)


@pytest.mark.parametrize(
    "use",
    [
        model_selection.cross_val_score,
        model_selection.cross_val_predict,
        model_selection.learning_curve,
        model_selection.permutation_test_score,
        lambda model, X, y: GridSearchCV(model, {}).fit(X, y),
        lambda model, X, y: model_selection.cross_validate(make_pipeline(StandardScaler(), model), X, y),
        lambda model, X, y: CalibratedClassifierCV(model).fit(X, y),
    ],
)
def test_the_winner_is_never_cross_validated_on_rows_that_it_has_seen(scene, winner, use):
    with pytest.raises(ValueError, match=r"fitted already.*run_study"):
        use(winner, scene.data.X, scene.data.y)
