"""A user's models get her rows as written, and distances get them encoded."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

import dessandbox as ds
from dessandbox.data.encoding import Encoder
from dessandbox.data.splitting import split_unseen
from dessandbox.experiment.baselines import BASELINES
from dessandbox.pool.adoption import is_fitted

PENGUINS = ds.split(ds.load_dataset("penguins"))
WINE = ds.split(ds.load_dataset("wine"))
NEED_ONLY_OUTPUTS = ("knop", "gate", "greedy", "ensemble", "best", "best-n", "best-ensemble", "div-acc", "cascade")


def prepared(model):
    text = OneHotEncoder(handle_unknown="ignore")
    return make_pipeline(make_column_transformer((text, ["island", "sex"]), remainder=SimpleImputer()), model)


def forest():
    return RandomForestClassifier(5, random_state=0)


def quick(id, pool, **params):
    few = {name: 20 for name in ("n_samples", "n_steps") if name in ds.METHODS[id].params}
    return ds.make_method(id, pool, **few, **params)


@pytest.fixture(scope="module")
def pipeline():
    return prepared(forest()).fit(PENGUINS.raw_train, PENGUINS.y_train)


@pytest.mark.parametrize("id", ds.METHODS)
def test_text_and_gaps_give_what_encoding_by_hand_gives(id, pipeline):
    val, test = PENGUINS.raw_val, PENGUINS.raw_test
    encoder = Encoder(val)
    method = quick(id, pipeline).fit(val, PENGUINS.y_val)
    assert (encoder.transform(val) == method.validation_.X).all(axis=None)
    assert method.score(test[test.columns[::-1]], PENGUINS.y_test) > 0.85
    assert (method.predict(method.pool_.outputs(test)) == method.predict(test)).all()
    assert quick(id, "bagged-trees", pool_size=3).fit(val, PENGUINS.y_val).score(test, PENGUINS.y_test) > 0.7


def test_complete_numbers_keep_their_units_and_a_later_gap_gets_the_median():
    method = ds.make_method("ola", forest().fit(WINE.raw_train, WINE.y_train)).fit(WINE.raw_val, WINE.y_val)
    assert (WINE.raw_val == method.validation_.X).all(axis=None)
    column = WINE.raw_val.columns[-1]
    gap, median = (WINE.raw_test.assign(**{column: value}) for value in (np.nan, WINE.raw_val[column].median()))
    assert (method.explain(gap).evidence.distances == method.explain(median).evidence.distances).all()


def test_a_pool_built_on_text_and_gaps_encodes_for_itself():
    raw = ds.build_pool("mixed", PENGUINS.raw_train, PENGUINS.y_train, 5)
    encoded = ds.build_pool("mixed", PENGUINS.X_train, PENGUINS.y_train, 5)
    assert raw.outputs(PENGUINS.raw_test).proba == pytest.approx(encoded.outputs(PENGUINS.X_test).proba)
    assert (ds.Trial.of(PENGUINS, raw).test.votes == ds.Trial.of(PENGUINS, encoded).test.votes).all()


@pytest.mark.parametrize("id", ds.METHODS)
@pytest.mark.parametrize("as_sparse", [False, True])
def test_texts_work_with_every_method_and_sparse_rows_with_those_that_the_error_lists(id, as_sparse):
    y = np.arange(30) % 2
    X = [f"word{label} noise{row % 7}" for row, label in enumerate(y)]
    models = [MultinomialNB(), DecisionTreeClassifier()]
    if as_sparse:
        X = CountVectorizer().fit_transform(X)
    else:
        models = [make_pipeline(CountVectorizer(), model) for model in models]
    pool = [model.fit(X, y) for model in models]
    if not as_sparse:
        assert quick(id, pool).fit(X, y).score(X, y) == 1
    elif "metric" in ds.METHODS[id].params:
        assert quick(id, pool, metric="ptm").fit(X, y).score(X, y) == 1
    elif id in NEED_ONLY_OUTPUTS:
        assert quick(id, pool).fit(X, y).score(X, y) == 1
    else:
        with pytest.raises(ds.UserError, match=f'{", ".join(NEED_ONLY_OUTPUTS)}.*metric="ptm"'):
            quick(id, pool).fit(X, y)


@pytest.mark.parametrize("as_array", [False, True])
@pytest.mark.parametrize("form", ["raw", "X"])
@pytest.mark.parametrize("name", ["wine", "sonar"])
def test_a_trial_gives_a_forest_the_form_that_it_was_fitted_on(name, form, as_array):
    parts = ds.split(ds.load_dataset(name))
    train, test = (getattr(parts, f"{form}_{part}") for part in ("train", "test"))
    if as_array:
        train, test = train.to_numpy(), test.to_numpy()
    model = forest().fit(train, parts.y_train)
    trial = ds.Trial.of(parts, ds.Pool.from_fitted(model))
    assert trial.test.proba.mean(axis=1) == pytest.approx(model.predict_proba(test))
    assert (parts.X_test == trial.test.X).all(axis=None)
    assert (trial.outputs(parts.raw_test).votes == trial.test.votes).all()
    assert (trial.fitted("ola").predict(test) == trial.run("ola").labels).all()
    assert any("get encoded" in note for note in trial.pool.notes) == (form == "X")


def test_a_close_call_between_the_forms_is_noted():
    X = np.random.default_rng(0).random((300, 2))  # scaling to [0, 1] hardly moves these
    parts = ds.split(ds.Dataset(X, X[:, 0] > X[:, 1]))
    assert "not certain" in ds.Trial.of(parts, forest().fit(parts.raw_train, parts.y_train)).pool.notes[0]
    assert ds.Trial.of(WINE, forest().fit(WINE.raw_train, WINE.y_train)).pool.notes == ()


def test_each_model_of_a_trial_gets_its_own_form_and_columns(pipeline):
    two = list(PENGUINS.X_train.columns[[2, 0]])
    models = {"raw": pipeline, "scaled": GaussianNB().fit(PENGUINS.X_train[two], PENGUINS.y_train)}
    trial = ds.Trial.build(PENGUINS, models)
    expected = [pipeline.predict(PENGUINS.raw_test), models["scaled"].predict(PENGUINS.X_test[two])]
    assert (expected == trial.test.labels.T).all()
    assert trial.pool.notes[-1].endswith(": scaled.")
    assert trial.run("single-svm").accuracy > 0.9


@pytest.mark.parametrize("form", ["raw", "X"])
def test_a_trial_knows_what_a_recipe_was_built_on(form):
    pool = ds.build_pool("bagged-stumps", getattr(WINE, f"{form}_train"), WINE.y_train, 3)
    assert (ds.Trial.of(WINE, pool).test.labels == pool.predict(getattr(WINE, f"{form}_test"))).all()


def test_an_array_member_beside_named_ones_gets_the_columns_in_their_order():
    X, y = WINE.raw_train, WINE.y_train
    few, whole = GaussianNB().fit(X.iloc[:, [5, 0]], y), GaussianNB().fit(X.to_numpy(), y)
    pool = ds.Pool.from_fitted([few, whole])
    assert ([few.predict(X.iloc[:, [5, 0]]), whole.predict(X.to_numpy())] == pool.predict(X).T).all()
    with pytest.raises(ds.UserError, match="must be a DataFrame"):
        pool.predict(X.to_numpy())


def test_unfitted_models_are_copied_seeded_and_trained_on_raw_rows():
    models = {"forest": prepared(RandomForestClassifier(3)), "tree": prepared(DecisionTreeClassifier())}
    trial = ds.Trial.build(PENGUINS, models, seed=4)
    expected = prepared(RandomForestClassifier(3, random_state=4)).fit(PENGUINS.raw_train, PENGUINS.y_train)
    assert trial.pool.names == ["forest", "tree"]
    assert trial.test.proba[:, 0] == pytest.approx(expected.predict_proba(PENGUINS.raw_test))
    assert not is_fitted(models)
    assert models["forest"][-1].random_state is None
    assert len(ds.Trial.build(PENGUINS, models["forest"]).pool) == 3
    twice = ds.Trial.build(WINE, [DecisionTreeClassifier(max_features=1)] * 2).test.votes
    assert (twice[:, 0] != twice[:, 1]).any()


def test_models_that_cannot_be_trained_are_named(pipeline):
    with pytest.raises(ds.UserError, match=r"'plain' could not be trained.*text in 'island'.*OneHotEncoder"):
        ds.Trial.build(PENGUINS, {"good": prepared(GaussianNB()), "plain": LogisticRegression()})
    with pytest.raises(ds.UserError, match=r"fitted \(old\) and some are not \(new\)"):
        is_fitted({"old": pipeline, "new": GaussianNB()})
    with pytest.raises(ds.UserError, match="no training rows"):
        ds.Trial.build(split_unseen(ds.load_dataset("wine")), forest())


@pytest.mark.parametrize("id", [*BASELINES, "pcc-des"])
def test_fitted_models_need_no_training_rows(id, pipeline):
    trial = ds.Trial.build(split_unseen(ds.Dataset(PENGUINS.raw_test, PENGUINS.y_test)), pipeline)
    assert trial.run(id).accuracy > {"majority": 0.4, "guess": 0.1}.get(id, 0.75)


def test_clones_searches_and_pickles_keep_fitted_models(pipeline):
    method = ds.METHODS["knora-e"].cls(pipeline)
    assert clone(method).pool is pipeline
    search = GridSearchCV(method, {"k": [3, 5]}, cv=2, error_score="raise").fit(PENGUINS.raw_val, PENGUINS.y_val)
    assert pickle.loads(pickle.dumps(search)).score(PENGUINS.raw_test, PENGUINS.y_test) > 0.9
    with pytest.raises(ds.UserError, match="fitted already"):
        method.set_params(pool__verbose=True)


@pytest.mark.parametrize("labels", [["no", "yes"], [1, 2], [False, True]])
@pytest.mark.parametrize("library", ["xgboost", "lightgbm", "catboost"])
def test_boosting_libraries_with_categories_and_spaces_in_names(library, labels):
    module = pytest.importorskip(library)
    make = {
        "xgboost": lambda: module.XGBClassifier(n_estimators=5, enable_categorical=True, n_jobs=1),
        "lightgbm": lambda: module.LGBMClassifier(n_estimators=20, verbose=-1, n_jobs=1),
        "catboost": lambda: module.CatBoostClassifier(
            iterations=5, cat_features=["the kind"], verbose=0, allow_writing_files=False, thread_count=1
        ),
    }[library]
    index = np.arange(200) % 2
    X = pd.DataFrame({"some noise": np.arange(200.0) % 7, "the kind": pd.Categorical(np.array(["a", "b"])[index])})
    parts = ds.split(ds.Dataset(X, np.array(labels)[index]))
    trial = ds.Trial.build(parts, [make(), make()])
    assert trial.test.right(parts.y_test).all()
    method = ds.make_method("ola", trial.pool, voting="soft").fit(parts.raw_val, parts.y_val)
    assert method.score(parts.raw_test[["the kind", "some noise"]], parts.y_test) == 1


def test_a_sampler_in_a_pipeline_is_skipped_at_prediction():
    imblearn = pytest.importorskip("imblearn")
    model = imblearn.pipeline.make_pipeline(imblearn.over_sampling.SMOTE(), forest()).fit(WINE.raw_train, WINE.y_train)
    proba = ds.Pool.from_fitted(model).outputs(WINE.raw_test).proba
    assert proba.mean(axis=1) == pytest.approx(model.predict_proba(WINE.raw_test))
