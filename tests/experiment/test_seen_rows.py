"""Fitted models get no scores on rows that they have seen, and are not troubled on new ones."""

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from sklearn import ensemble
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_classification
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import RFE
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

import dessandbox as ds
from dessandbox.experiment.membership import holds_training_rows
from dessandbox.experiment.records import records_of
from dessandbox.experiment.spec import method_spec
from dessandbox.experiment.winner import Winner
from tests.tabs import Tab

pytestmark = pytest.mark.filterwarnings("ignore::dessandbox.errors.ReadingWarning")

FOREST = ensemble.RandomForestClassifier(30, random_state=0)
TREE, KNN = DecisionTreeClassifier(random_state=0), KNeighborsClassifier()
MODELS = {
    "forest": FOREST,
    "tree": TREE,
    "extra trees": ensemble.ExtraTreesClassifier(20, random_state=0),
    "svm": make_pipeline(StandardScaler(), SVC()),
    "k-NN after PCA": make_pipeline(StandardScaler(), PCA(), KNN),
    "search": GridSearchCV(make_pipeline(StandardScaler(), KNN), {"kneighborsclassifier__p": [1, 2]}, cv=2),
    "voting": ensemble.VotingClassifier([("bayes", GaussianNB()), ("knn", KNN)]),
    "stacking": ensemble.StackingClassifier([("bayes", GaussianNB()), ("tree", TREE)], cv=2),
    "bagged k-NN": ensemble.BaggingClassifier(KNN, 3, max_features=0.9, random_state=0),
    "calibrated": CalibratedClassifierCV(SVC(), cv=2),
    "threshold": FixedThresholdClassifier(FOREST),
    "one against the rest": OneVsRestClassifier(SVC()),
    "feature elimination": RFE(FOREST, n_features_to_select=4),
    "boosting": ensemble.GradientBoostingClassifier(n_estimators=30, random_state=0),
    "histograms": ensemble.HistGradientBoostingClassifier(max_iter=30),
    "lightgbm": LGBMClassifier(n_estimators=30, n_jobs=1, verbose=-1),
    "xgboost": XGBClassifier(n_estimators=30, n_jobs=1),
}


def table(kind="continuous", rows=800):
    rng = np.random.default_rng(0)
    X = {
        "continuous": rng.normal(size=(rows, 5)),
        "repeated": rng.normal(size=(rows, 5)),
        "ratings": rng.integers(-2, 3, (rows, 10)),
        "bits": rng.choice([-1, 1], (rows, 9)),
        "few patterns": rng.choice([-1, 1], (rows, 4)),
    }[kind]
    y = (X[:, 0] + X[:, 1] * X[:, 2] + 1.5 * rng.normal(size=rows) > 0) * 1
    order = rng.integers(0, rows // 2, rows) if kind == "repeated" else np.arange(rows)
    return pd.DataFrame(X[order]).add_prefix("x"), y[order]


def scene_of(model, X, y, fitted_on, given):
    """Beside a member that records nothing."""
    pool = {"hers": clone(model), "bayes": GaussianNB()}
    return ds.explore(
        X[given], y[given], pool={name: one.fit(X[fitted_on], y[fitted_on]) for name, one in pool.items()}
    )


@pytest.mark.parametrize("name", MODELS)
def test_a_models_record_tells_seen_rows_from_new_ones(name):
    X, y = table()
    assert "'hers' keeps a record" in scene_of(MODELS[name], X, y, slice(560), slice(None)).cached.seen_rows()
    assert not scene_of(MODELS[name], X, y, slice(400), slice(400, None)).cached.seen_rows()


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        *(("continuous", name) for name in ("forest", "tree", "boosting", "svm")),
        *(("ratings", name) for name in ("forest", "extra trees", "search")),
    ],
)
def test_a_part_of_the_training_rows_is_noticed_among_new_rows(kind, name):
    assert (
        "'hers' keeps a record" in scene_of(MODELS[name], *table(kind), slice(500), slice(300, None)).cached.seen_rows()
    )


@pytest.mark.parametrize("kind", ["ratings", "bits", "few patterns", "repeated"])
@pytest.mark.parametrize("name", ["forest", "tree", "extra trees", "svm", "k-NN after PCA", "lightgbm"])
def test_new_rows_pass_though_they_repeat_training_rows_by_chance(kind, name):
    for cut in (120, 560):
        assert not scene_of(MODELS[name], *table(kind), slice(cut), slice(cut, None)).cached.seen_rows()


def test_only_the_member_that_saw_the_rows_counts():
    X, y = table()
    pool = {"honest": clone(FOREST).fit(X[:400], y[:400]), "leaky": clone(KNN).fit(X[:500], y[:500])}
    pool["bayes"] = GaussianNB().fit(X[:400], y[:400])
    assert "too high. 'leaky' keeps" in ds.explore(X[400:], y[400:], pool=pool).cached.seen_rows()
    assert not ds.explore(X[400:], y[400:], pool=pool, off=[1]).cached.seen_rows()
    voting = ensemble.VotingClassifier([(name, FrozenEstimator(model)) for name, model in pool.items()])
    assert ds.explore(X[400:], y[400:], pool=voting.fit(X[:400], y[:400])).cached.seen_rows()


@pytest.mark.parametrize("last", [FOREST, SVC()])
def test_text_columns_that_a_pipeline_makes_sparse(last):
    data = ds.load_dataset("credit_g")
    text = data.X.select_dtypes(exclude="number").columns.tolist()
    encode = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), text), remainder=StandardScaler(), sparse_threshold=1
    )
    model = clone(make_pipeline(encode, last)).fit(data.X[:700], data.y[:700])
    pool = model if last is FOREST else [model, model]
    assert ds.explore(data.X, data.y, pool=pool).cached.seen_rows()
    assert not ds.explore(data.X[700:], data.y[700:], pool=pool).cached.seen_rows()


def test_a_recipes_pool_knows_some_of_its_rows():
    X, y = table()
    pool = ds.build_pool("bagged-stumps", X[:400], y[:400], size=3)
    assert ds.explore(X[350:], y[350:], pool=pool).cached.seen_rows()
    assert not ds.explore(X[400:], y[400:], pool=pool).cached.seen_rows()


class Opaque(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.classes_, self.hidden = np.unique(y), KNeighborsClassifier(1).fit(X, y)
        return self

    def predict(self, X):
        return self.hidden.predict(X)


def test_only_a_model_that_records_nothing_is_questioned_for_being_too_good():
    X = np.random.default_rng(0).random((2400, 2))
    y = (6 * X).astype(int).sum(axis=1) % 2
    dense = np.random.default_rng(1).random((60_000, 2))
    fitted_on = dense, (6 * dense).astype(int).sum(axis=1) % 2
    for model, is_questioned in ((Opaque(), True), (KNeighborsClassifier(1), False)):
        scene = ds.explore(X[:300], y[:300], pool=[model.fit(*fitted_on)] * 2)
        assert ("seem to have been fitted" in scene.cached.seen_rows()) == is_questioned


@pytest.fixture(scope="module")
def leaky():
    return scene_of(FOREST, *table(), slice(560), slice(None))


def test_no_score_is_given_in_python_unless_she_insists(leaky, tmp_path):
    settings = {"repeats": 1, "jobs": 1, "out": tmp_path / "study"}
    calls = [
        lambda **more: leaky.compare("ola", **more),
        lambda **more: leaky.verdict("ola", **more),
        lambda **more: leaky.save(tmp_path / "still.svg", **more),
        lambda **more: ds.run_study({"mine": table()}, ["ola"], leaky.setup.pool.models, **settings, **more),
    ]
    for call in calls:
        with pytest.raises(ds.UserError, match=r"fitted on these rows.*unseen=True"):
            call()
        assert call(unseen=True) is not None
    assert "fitted on these rows" in leaky._repr_html_() and "iframe" not in leaky._repr_html_()


@pytest.mark.parametrize("page", ["explore", "pool", "compare", "chains", "diversity"])
def test_no_page_gives_a_score_unless_she_insists(leaky, page):
    tab = Tab(f"{page}?data=own&methods=ola", leaky)
    assert "fitted on these rows" in tab.screen.failure and not tab.screen.facts
    assert not tab.set("unseen", True).complaints and tab.screen.facts and tab.controls.count("unseen") == 1


@pytest.mark.parametrize("name", ["histograms", "lightgbm", "xgboost"])
def test_thresholds_show_training_rows_that_are_under_half_the_table(name):
    X, y = make_classification(1000, 8, flip_y=0.3, random_state=0)
    model = clone(MODELS[name]).fit(X[:450], y[:450])
    assert holds_training_rows(*records_of(model, X, y, 2))
    assert not holds_training_rows(*records_of(model, X[450:], y[450:], 2))


@pytest.mark.parametrize("name", ["histograms", "lightgbm", "xgboost"])
@pytest.mark.parametrize("kind", ["rounded", "grid", "ratios"])
def test_new_rows_that_share_values_with_training_rows_pass(name, kind):
    rng = np.random.default_rng(0)
    X = {
        "rounded": rng.normal(size=(1000, 4)).round(3),
        "grid": rng.permuted(np.tile(np.arange(1000.0), (4, 1)), axis=1).T,
        "ratios": rng.integers(1, 90, (1000, 4)) / rng.integers(1, 90, (1000, 4)),
    }[kind]
    y = rng.integers(2, size=1000)
    model = clone(MODELS[name]).fit(X[:450], y[:450])
    assert not holds_training_rows(*records_of(model, X[450:], y[450:], 2))


def random_texts(n_texts, n_words, seed=0):
    """Texts of ten words that follow Zipf's law, with random labels."""
    rng = np.random.default_rng(seed)
    chances = 1 / np.arange(1, n_words + 1)
    words = rng.choice(n_words, (n_texts, 10), p=chances / chances.sum())
    return np.array([" ".join(f"w{word}" for word in text) for text in words], object), rng.integers(0, 2, n_texts)


def knows_texts(model, texts, y):
    return any(map(holds_training_rows, records_of(model, texts, y, 2)))


@pytest.mark.parametrize("last", [LogisticRegression(C=100), MultinomialNB()])
@pytest.mark.parametrize(("n_words", "settings"), [(5000, {}), (60, {"ngram_range": (1, 2), "smooth_idf": False})])
def test_a_vocabulary_tells_seen_texts_from_new_ones(last, n_words, settings):
    texts, y = random_texts(600, n_words)
    model = make_pipeline(TfidfVectorizer(**settings), clone(last)).fit(texts[:300], y[:300])
    with pytest.raises(ds.UserError, match="record of the training rows"):
        ds.explore(list(texts[:300]), y[:300], pool={"one": model, "other": model}).compare(["best"])
    assert not knows_texts(model, texts[300:], y[300:])

    rows = pd.DataFrame({"length": y * 0.0, "text": texts})
    columns = make_column_transformer(("passthrough", ["length"]), (TfidfVectorizer(**settings), "text"))
    model = make_pipeline(columns, clone(last)).fit(rows[:300], y[:300])
    assert knows_texts(model, rows[:300], y[:300]) and not knows_texts(model, rows[300:], y[300:])


@pytest.mark.parametrize(("n_words", "n_training"), [(30, 300), (600, 300), (600, 3000), (5000, 3000)])
def test_new_texts_pass_whatever_limits_the_vocabulary(n_words, n_training):
    texts, y = random_texts(n_training + 300, n_words)
    every_word = [f"w{word}" for word in range(n_words)]
    for settings in ({}, {"min_df": 3}, {"max_features": 200}, {"vocabulary": every_word}, {"use_idf": False}):
        model = make_pipeline(TfidfVectorizer(**settings), MultinomialNB()).fit(texts[300:], y[300:])
        assert not knows_texts(model, texts[:300], y[:300])


@pytest.mark.parametrize("last", [LogisticRegression(), MultinomialNB()])
def test_texts_that_only_the_vectorizer_has_seen_pass(last):
    texts, y = random_texts(600, 5000)
    vectorizer = TfidfVectorizer().fit(texts)
    model = make_pipeline(vectorizer, clone(last).fit(vectorizer.transform(texts[300:]), y[300:]))
    assert not knows_texts(model, texts[:300], y[:300])


def winner_of(X, y, method):
    return Winner.of(ds.explore(X, y, pool="bagged-stumps", size=5).trial, method_spec(method))


OURS = {
    "a winner that selects": lambda X, y: winner_of(X, y, "ola"),
    "a winner that is a forest": lambda X, y: winner_of(X, y, "random-forest"),
    "a frozen winner": lambda X, y: FrozenEstimator(winner_of(X, y, "knora-u")),
    "a method with a recipe": lambda X, y: ds.make_method("ola", "bagged-stumps", pool_size=5).fit(X, y),
    "a method in a pipeline": lambda X, y: make_pipeline(StandardScaler(), ds.KnoraUnion(pool_size=3)).fit(X, y),
    "a method on fitted models": lambda X, y: ds.KnoraUnion([GaussianNB().fit(X[:9], y[:9])]).fit(X[9:], y[9:]),
}


@pytest.mark.filterwarnings("ignore:The pool has one member")
@pytest.mark.parametrize("kind", OURS)
def test_our_own_fitted_models_are_checked_as_members_too(kind):
    rng = np.random.default_rng(0)
    X, y = pd.DataFrame(rng.normal(size=(600, 4)), columns=list("abcd")), pd.Series(np.arange(600) % 2)
    pool = {"ours": OURS[kind](X[:300], y[:300]), "other": GaussianNB().fit(X[:300], y[:300])}
    assert "'ours' keeps a record" in ds.explore(X[:300], y[:300], pool=pool, seed=3).cached.seen_rows()
    assert not ds.explore(X[300:], y[300:], pool=pool, seed=3).cached.seen_rows()
