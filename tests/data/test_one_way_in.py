"""A file, a DataFrame and new rows are read by the same rules."""

import datetime
import decimal
import io
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

import dessandbox as ds
from dessandbox.errors import ReadingWarning

rng, N = np.random.default_rng(0), 180
DAYS = pd.Timestamp("2021") + pd.to_timedelta(rng.integers(900, size=N), "D")
FEATURES = {
    "size": rng.normal(size=N).round(2),
    "count": np.where(rng.random(N) < 0.1, np.nan, rng.integers(9, size=N)),
    "site": rng.choice(["north", "North ", "south", "east", "?"], N),
    "alone": rng.random(N) < 0.5,
    "insured": rng.choice(["TRUE", "FALSE"], N),
    "doors": rng.choice(["2", "3", "5more"], N),
    "price": [f"{value:.2f} €".replace(".", ",") for value in rng.uniform(1, 90, N)],
    "depth": [f"{value:.1f} mm" for value in rng.uniform(1, 90, N)],
    "dose": [" ", "unknown", *rng.uniform(size=N - 2).round(2).astype(str)],
    "fee": [decimal.Decimal(f"{value:.2f}") for value in rng.uniform(size=N)],
    "born": DAYS.date,
    "seen": rng.permutation(DAYS.strftime("%d/%m/%Y")),
}
SIGNAL = FEATURES["size"] + (FEATURES["site"] == "south") + FEATURES["alone"] - 0.7
Y = np.where(SIGNAL + 0.3 * rng.normal(size=N) > 0, "yes", "no")
OTHERS = {
    "id": np.arange(N),
    "remark": [f"{label} said person {row}" for row, label in enumerate(Y)],
    "patient": [f"P{row // 3}" for row in range(N)],
    "twin": (Y == "yes").astype(int),
    "split": np.repeat(["train", "val", "test"], N // 3),
    "version": 7,
}
TABLE = pd.DataFrame(OTHERS | FEATURES | {"label": Y})
CSV = TABLE.to_csv(index=False)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table.csv"
    path.write_text(CSV, "utf-8")
    return path


@pytest.fixture(scope="module")
def scene(path):
    with pytest.warns(ReadingWarning, match="Left out 'patient'"):
        return ds.explore(path, size=4)


FORMS = {
    "objects": lambda: TABLE,
    "read_csv": lambda: pd.read_csv(io.StringIO(CSV)),
    "text": lambda: pd.read_csv(io.StringIO(CSV), dtype=str),
    "nullable": lambda: pd.read_csv(io.StringIO(CSV), dtype_backend="numpy_nullable"),
    "pyarrow": lambda: pd.read_csv(io.StringIO(CSV), dtype_backend="pyarrow", engine="pyarrow"),
    "polars": lambda: pl.from_pandas(TABLE),
    "arrow": lambda: pa.Table.from_pandas(TABLE),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_frame_gives_what_its_file_gives(scene, form):
    with pytest.warns(ReadingWarning, match="Left out 'patient'"):
        other = ds.explore(FORMS[form](), "label", size=4)
    assert list(other.data.X) == other.parts.encoder.inputs.tolist() == list(FEATURES)
    assert other.data.parts.equals(scene.data.parts)
    pd.testing.assert_frame_equal(other.parts.X_test, scene.parts.X_test)
    assert (other.trial.test.labels == scene.trial.test.labels).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", FORMS)
def test_new_rows_in_any_form_are_encoded_as_the_data_was(scene, form):
    encoder, rows = pickle.loads(pickle.dumps(scene.parts.encoder)), FORMS[form]()
    expected = encoder.transform(scene.data.X).to_numpy()
    assert encoder.transform(rows).to_numpy() == pytest.approx(expected)
    for row in range(4):
        assert encoder.transform(rows[row : row + 1]).to_numpy() == pytest.approx(expected[[row]])


def test_new_rows_need_only_the_used_columns_in_any_order_and_spelling(scene):
    encoder, rows = scene.parts.encoder, TABLE[list(FEATURES)[::-1]]
    changed = rows.assign(site=" " + rows.site.str.upper(), alone=rows.alone.astype(int), seen=scene.data.X.seen)
    assert encoder.transform(changed.add_prefix(" ")).equals(encoder.transform(TABLE))
    assert encoder.transform(TABLE.drop(columns="label").to_numpy()).equals(encoder.transform(TABLE))
    with pytest.raises(ds.DataError, match="lack the column 'size'"):
        encoder.transform(rows.drop(columns="size"))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("header", "separator", "levels"),
    [
        ("size,pain,label", ",", ["None", "mild", "bad"]),
        ('"size", "pain", "label"', ", ", ['"low"', '"high"']),
        ("size,size,label", ",", ["low", "high"]),
        ("size,,label", ",", ["low", "high"]),
        ("", ",", ["low", "high"]),
    ],
)
def test_what_pandas_makes_of_a_file_is_read_as_the_file_was(tmp_path, header, separator, levels):
    path, cells = tmp_path / "table.csv", zip(TABLE["size"].astype(str), np.resize(levels, N), Y, strict=True)
    path.write_text("\n".join([header, *map(separator.join, cells)]))
    data = ds.read_dataset(path, "3")
    encoder = ds.split(data).encoder
    assert encoder.transform(pd.read_csv(path, header=0 if header else None)).equals(encoder.transform(data.X))


def test_the_word_nan_in_a_new_row_is_a_gap(scene):
    encoder = scene.parts.encoder
    assert encoder.transform(TABLE[:1].assign(site="nan")).equals(encoder.transform(TABLE[:1].assign(site=None)))


def test_columns_may_have_names_of_several_levels():
    X = TABLE[["size", "site"]].set_axis(pd.MultiIndex.from_product([["first"], ["size", "site"]]), axis=1)
    parts = ds.explore(X, Y, size=2).parts
    assert parts.encoder.transform(X).loc[parts.X_test.index].equals(parts.X_test)


def test_a_code_is_the_same_as_a_number_a_float_and_text():
    X = TABLE[["size"]].assign(code=pd.Categorical(rng.integers(3, size=N)))
    encoder = ds.explore(X, Y, size=2).parts.encoder
    for codes in ([2, 0], [2.0, 0.0], ["2", " 0.0"]):
        assert encoder.transform(X[:2].assign(code=codes)).iloc[:, 1:].to_numpy().tolist() == [[0, 0, 1], [1, 0, 0]]


def test_an_unseen_value_gives_one_warning_at_the_users_line(scene):
    rows = TABLE[:3].assign(site="mars")
    method = ds.make_method("ola", "bagged-stumps", pool_size=3).fit(TABLE[["size", "site"]], Y)
    for predict in (scene.trial.outputs, method.predict):
        with pytest.warns(UserWarning, match="'mars' in 'site'") as caught:
            predict(rows)
        assert [warning.filename for warning in caught] == [__file__]


def test_what_is_left_out_is_named_once_with_how_to_keep_it(path):
    for read in (lambda: ds.explore(TABLE, "label", size=2), lambda: ds.explore(path), lambda: ds.read_dataset(path)):
        with pytest.warns(UserWarning, match=r"'types': \{'id': 'number'\}") as caught:
            read()
        assert [warning.filename for warning in caught] == [__file__]
        assert all(repr(name) in str(caught[0].message) for name in OTHERS)
    with pytest.warns(UserWarning, match="'remark'.*astype"):
        ds.explore(ds.Dataset(TABLE[["size", "remark"]], Y, as_is=True), size=2)


def test_reading_settings_work_on_a_frame_which_keeps_its_index_and_labels():
    reading = {"types": {"id": "number", "count": "category", "size": "ignore"}, "group": False, "parts": False}
    frame = TABLE.set_axis([f"row {row}" for row in range(N)])
    with pytest.warns(ReadingWarning, match="Left out 'patient'"):
        data = ds.explore(frame, pd.array(Y == "yes", "boolean"), size=2, reading=reading).data
    assert (data.groups, data.parts, data.X["count"].dtype, data.y.dtype) == (None, None, "category", bool)
    assert "id" in data.X and "size" not in data.X and data.X.index.equals(frame.index)


def test_a_data_set_built_by_hand_is_typed_by_the_same_rules(scene):
    encoder = ds.split(ds.Dataset(TABLE[[*FEATURES, "remark"]], Y)).encoder
    assert (encoder.names, encoder.unused) == (scene.parts.encoder.names, ["remark"])


def one_hot(model):
    text = OneHotEncoder(handle_unknown="ignore"), make_column_selector(dtype_exclude=["number", "bool"])
    return make_pipeline(make_column_transformer(text, remainder="passthrough"), model)


@pytest.mark.parametrize("cross_fit", [False, True])
def test_unfitted_models_get_features_and_only_the_text_that_they_need(cross_fit):
    words = make_column_transformer((TfidfVectorizer(), "remark"), ("passthrough", ["id"]))
    models = {"tree": one_hot(DecisionTreeClassifier()), "words": make_pipeline(words, LogisticRegression())}
    with pytest.warns(ReadingWarning, match="Left out 'patient'"):
        scene = ds.explore(TABLE, "label", pool=models, cross_fit=cross_fit)
    assert scene.trial.test.right(scene.parts.y_test)[:, 1].all() and scene.parts.raw_val.id.nunique() == 1
    assert {"patient", "twin", "split"}.isdisjoint(scene.parts.raw_val)
    assert (scene.trial.outputs(TABLE[-60:]).votes == scene.trial.test.votes).all()
    if not cross_fit:
        assert {"remark", "born"}.isdisjoint(scene.pool.members[0].estimator.feature_names_in_)


def test_plain_models_take_a_table_with_dates_and_text_and_new_rows_without_the_text():
    frame = TABLE[["id", "size", "born", "remark"]]
    with pytest.warns(ReadingWarning, match="Left out 'id'"):
        trial = ds.explore(frame, Y, pool=[LogisticRegression(), DecisionTreeClassifier()]).trial
    rows = frame.loc[trial.parts.y_test.index, ["born", "size"]]
    assert (trial.fitted("ola").predict(trial.outputs(rows)) == trial.run("ola").labels).all()


@pytest.mark.parametrize("from_file", [False, True])
def test_fitted_models_get_their_columns_as_written(path, from_file):
    frame = pd.read_csv(path, na_values="?")
    X = frame[["id", "size", "insured", "remark", "seen", "doors", "site"]].assign(site=frame.site.str.strip())
    years = FunctionTransformer(lambda dates: dates.str[-4:].astype(int).to_frame()), "seen"
    steps = years, (OneHotEncoder(), ["site", "doors"]), (TfidfVectorizer(), "remark")
    prepare = make_column_transformer(*steps, remainder="passthrough")
    models = [make_pipeline(prepare, DecisionTreeClassifier()).fit(X, rng.permutation(Y))] * 2
    data = (path,) if from_file else (frame.assign(site=X.site), "label")
    with pytest.warns(ReadingWarning, match="Left out 'patient'"):
        scene = ds.explore(*data, pool=models)
    assert (scene.trial.test.labels[:, 0] == models[0].predict(X[-60:])).all()
    assert (scene.trial.outputs(frame.assign(site=X.site)).labels[:, 0] == models[0].predict(X)).all()
    with pytest.warns(ReadingWarning, match="Left out 'patient'"):
        assert scene.parts.encoder.columns == ds.split(ds.read_dataset(path)).encoder.columns


@pytest.mark.parametrize("convert", [pl.from_pandas, pa.Table.from_pandas])
def test_a_method_matches_the_columns_of_other_libraries_by_name(convert):
    X = TABLE[["size", "id"]]
    method = ds.make_method("ola", "bagged-stumps", pool_size=3).fit(convert(X), pl.Series(Y))
    assert (method.predict(convert(X[["id", "size"]])) == method.predict(X)).all()


@pytest.mark.parametrize(
    ("labels", "kinds"),
    [
        (pd.Series(SIGNAL > 0, dtype="boolean"), "b"),
        (pd.Series(SIGNAL > 0).astype("Int64"), "i"),
        (pd.Series(SIGNAL > 0).astype("int64[pyarrow]"), "i"),
        (pd.qcut(SIGNAL, 2), "OU"),
    ],
)
def test_labels_keep_their_type(labels, kinds):
    X = TABLE[["size"]]
    assert ds.make_method("ola", pool_size=3).fit(X, labels).predict(X).dtype.kind in kinds
    assert ds.explore(X, labels, size=3).trial.run("ola").labels.dtype.kind in kinds


@pytest.mark.parametrize(
    "cells",
    [
        DAYS.tz_localize("Europe/Oslo"),
        DAYS.to_period("M"),
        DAYS - DAYS[0],
        pd.array(DAYS, "timestamp[us][pyarrow]"),
        [datetime.datetime(2020, 1, 1 + row % 28) if row else None for row in range(N)],
        pd.qcut(SIGNAL, 4),
        pd.Series([pd.NA, *SIGNAL[1:]], dtype=object),
        pd.arrays.SparseArray(SIGNAL),
        rng.choice(np.array([1, "a", 2.5, None], dtype=object), N),
        rng.choice(np.array([True, False, None], dtype=object), N),
        pd.array(rng.choice(np.array([True, False, None], dtype=object), N), "boolean"),
        [[row % 3] for row in range(N)],
    ],
    ids=lambda cells: str(pd.Series(cells).dtype),
)
@pytest.mark.filterwarnings("error")
def test_unusual_columns_are_features(cells):
    X = pd.DataFrame({"size": FEATURES["size"], "odd": cells})
    for parts in (ds.explore(X, Y, size=2, reading={"group": False}).parts, ds.split(ds.Dataset(X, Y))):
        assert parts.X_test.iloc[:, parts.encoder.features_of("odd")].std().max() > 0
        assert parts.encoder.transform(X).loc[parts.X_test.index].equals(parts.X_test)


def test_a_table_of_text_alone_suits_models_that_read_it():
    words = make_pipeline(make_column_transformer((TfidfVectorizer(), "remark")), LogisticRegression())
    with pytest.warns(ReadingWarning, match="Left out 'remark'"):
        assert ds.explore(TABLE[["remark"]], Y, pool=[words] * 2, method="knop").trial.run("knop").accuracy == 1
