"""Saved predictions do what the models that made them do."""

import json
import pickle
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

import dessandbox as ds
from dessandbox.cli import main
from dessandbox.experiment import geometry
from dessandbox.experiment.instance import Instance

FEATURES = ["a", "b", "c"]


def case(classes):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(360, 3)), columns=FEATURES)
    y = pd.Series(np.array(classes)[(1.5 * (X.a * X.b + X.c + 9)).astype(int) % len(classes)], name="truth")
    models = {"line": LogisticRegression(), "bayes": GaussianNB(), "tree": DecisionTreeClassifier(random_state=0)}
    models = {name: model.fit(X[:200], y[:200]) for name, model in models.items()}
    frame = X[200:].assign(truth=y, tree=models["tree"].predict(X[200:]))
    members = {name: {label: f"{name}_{label}" for label in classes} for name in ("line", "bayes")}
    for name, columns in members.items():
        frame[list(columns.values())] = models[name].predict_proba(X[200:])
    pool = ds.Pool.from_columns(members | {"tree": "tree"})
    own = ds.explore(frame[[*FEATURES, "truth"]], "truth", pool=models)
    return SimpleNamespace(frame=frame, models=models, pool=pool, own=own, scene=ds.explore(frame, "truth", pool=pool))


@pytest.fixture(scope="module")
def two():
    return case(["no", "yes"])


@pytest.fixture(scope="module")
def three():
    return case([1, 2, 3])


@pytest.mark.parametrize("id", [*ds.METHODS, "knn", "single-svm", "stacking", "random-forest", "oracle"])
def test_every_method_and_baseline_gives_what_it_gives_with_the_models(id, two, three):
    for made in (two, three):
        saved, own = made.scene.trial.run(id), made.own.trial.run(id)
        assert np.array_equal(saved.labels, own.labels) and np.array_equal(saved.proba, own.proba, equal_nan=True)
        assert id not in ds.METHODS or np.array_equal(saved.selection.weights, own.selection.weights)


@pytest.mark.parametrize("id", ["mla", "meta-des", "gate", "br-des"])
@pytest.mark.filterwarnings("error::UserWarning")
def test_a_method_takes_the_pool_without_a_scene(id, two, three):
    for made in (two, three):
        X, y = made.frame.drop(columns="truth"), made.frame.truth
        own = ds.make_method(id, made.models).fit(X[FEATURES][:80], y[:80]).predict_proba(X[FEATURES][80:])
        method = ds.make_method(id, made.pool).fit(X[:80], y[:80])
        assert np.array_equal(method.predict_proba(made.frame.iloc[80:, ::-1]), own)
        assert np.array_equal(method.predict_proba(made.pool.outputs(X[80:])), own)


def test_text_features_a_split_by_hand_and_cross_validation(two):
    X, y = two.frame.drop(columns="truth").assign(kind=["p", "q"] * 80), two.frame.truth
    assert ds.KnoraUnion(two.pool).fit(X, y).validation_.X.shape == (160, 4)
    assert ds.Trial.of(ds.split(ds.Dataset(X, y)), two.pool).val.X.shape == (32, 4)
    saved = cross_val_score(ds.KnoraUnion(two.pool), X.drop(columns="kind"), y, cv=2)
    assert np.array_equal(saved, cross_val_score(ds.KnoraUnion(two.models), X[FEATURES], y, cv=2))


def test_a_member_that_is_off_does_not_become_a_feature(two):
    assert ds.explore(two.frame, "truth", pool=two.pool, off=[0]).trial.val.X.shape == (80, 3)
    X = two.frame.drop(columns="truth").assign(tree=two.frame.truth.map({"no": "yes", "yes": "no"}))
    strong = two.pool.drop_weak(X, two.frame.truth)
    assert "tree" not in strong.names and strong.outputs(X).X.shape == (160, 3)


def test_the_winner_takes_new_rows_and_a_perfect_member_is_no_leak(two):
    frame = two.frame.assign(tree=two.frame.truth.str.upper())
    scene = ds.explore(frame, "truth", pool=two.pool)
    assert not [note for note in scene.data.notes if "Left out" in note or "gives away" in note]
    winner = pickle.loads(pickle.dumps(scene.verdict(["ola"]).winner))
    assert winner.predict(frame.drop(columns="truth")).tolist() == frame.truth.tolist()
    with pytest.raises(ds.UserError, match="'tree' reads the column 'tree'"):
        winner.predict(frame.drop(columns="tree"))


def test_one_column_will_do_for_two_classes_and_rounding_is_accepted(two):
    rows = pd.DataFrame({"p": [0.2, 0.5, 0.9], "q": [0.33] * 3, "r": ["0,33"] * 3})
    one = ds.Pool.from_columns({"a": {"YES": "p"}, "b": {"no": "p"}}, ["no", "yes"]).outputs(rows)
    assert one.labels.tolist() == [["no", "yes"], ["no", "no"], ["yes", "no"]]
    assert one.proba[0] == pytest.approx(np.array([[0.8, 0.2], [0.2, 0.8]]))
    thirds = ds.Pool.from_columns({"a": {1: "q", "2": "q", 3: "r"}}, [1, 2, 3])
    assert thirds.outputs(rows).proba == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("column", "value", "cause"),
    [
        ("line_no", -2.5, "'line', row {}, column 'line_no': -2.5 is not between 0 and 1. Turn logits"),
        ("bayes_no", 0.0, "'bayes', row {}: the probabilities in 'bayes_no', 'bayes_yes' sum to 0."),
    ],
)
def test_bad_input_names_the_member_the_row_and_the_cause(column, value, cause, two, tmp_path, capsys):
    frame = two.frame.copy()
    frame.loc[216, column], frame.loc[203, "truth"] = value, None
    with pytest.raises(ds.UserError, match=cause.format(216)), pytest.warns(match="without a label"):
        ds.explore(frame, "truth", pool=two.pool)
    frame.to_csv(tmp_path / "bad.csv", index=False)
    columns = f"--predictions={','.join(two.pool.saved_columns)}"
    assert main(["run", str(tmp_path / "bad.csv"), columns]) == 2
    assert cause.format(17) in capsys.readouterr().err


@pytest.mark.parametrize("source", [{"no": "line_no", "yse": "line_yes"}, {"maybe": "line_no"}, {}, []])
def test_columns_for_other_classes_are_refused(source, two):
    with pytest.raises(ds.UserError, match="column for each class"):
        ds.explore(two.frame, "truth", pool=ds.Pool.from_columns({"line": source, "tree": "tree"}))


def test_a_member_may_name_a_class_that_is_too_rare_to_keep(two):
    frame = two.frame.copy()
    frame.loc[200, "truth"] = frame.loc[201, "tree"] = "perhaps"
    with pytest.warns(match="too rare"):
        assert ds.explore(frame, "truth", pool=two.pool).pool.classes.tolist() == ["no", "perhaps", "yes"]


def test_the_commands_score_a_file_as_python_does(three, tmp_path, capsys):
    file, out = str(tmp_path / "saved.csv"), tmp_path / "out"
    three.frame.to_csv(file, index=False, sep=";", decimal=",")
    options = [f"--predictions={','.join(three.pool.saved_columns)}", "--methods=ola,knop,knn"]
    expected = three.own.compare(["ola", "knop", "knn"]).accuracy.tolist()
    assert main(["run", file, "--json", *options]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["features"] == 3 and [one["accuracy"] for one in printed["results"].values()] == expected

    study = ["benchmark", f"--out={out}", "--jobs=1", f"--datasets={file}", *options]
    assert main([*study, "--repeats=1"]) == main([*study, "--repeats=2"]) == 0
    results = ds.load_results(out)
    assert results.table().query("run == 0").accuracy.tolist() == expected and results.n_done == 2
    assert "--pool from-file" in results.command
    three.frame.assign(tree=1).to_csv(file, index=False, sep=";", decimal=",")
    assert main([*study, "--repeats=3"]) == 2 and "has changed" in capsys.readouterr().err


def test_a_study_takes_no_runs_once_a_column_is_read_another_way(two, tmp_path, capsys):
    two.frame.to_csv(tmp_path / "t.csv", index=False)
    study = ["benchmark", f"--out={tmp_path}/out", "--jobs=1", f"--datasets={tmp_path}/t.csv", "--methods=ola,best"]
    assert main([*study, "--target=truth", "--predictions=tree,line_yes:yes", "--repeats=1"]) == 0
    assert main([*study, "--target=truth", "--predictions=tree,line_yes:no", "--repeats=2"]) == 2
    assert "has changed" in capsys.readouterr().err


def test_a_study_takes_a_list_of_columns(two, tmp_path):
    pool = ds.Pool.from_columns(two.pool.saved_columns)
    results = ds.run_study({"mine": (two.frame, "truth")}, ["ola"], [pool], repeats=1, jobs=1, out=tmp_path)
    assert results.table()["size"].tolist() == [3]
    assert results.table().accuracy.tolist() == two.own.compare(["ola"]).accuracy.tolist()


def test_without_features_the_outputs_are_compared_and_projected(two, tmp_path, capsys):
    frame = two.frame.drop(columns=FEATURES)
    scene = ds.explore(frame, "truth", pool=two.pool)
    assert scene.compare().accuracy.iloc[0] == two.own.compare(["knora-e:metric=ptm"]).accuracy.iloc[0]
    for id in ("ola", "pcc-des", "random-forest", "single-svm"):
        with pytest.raises(ds.UserError, match=r"no features. These methods .* knop, gate"):
            scene.compare([id])
    assert len(scene.verdict().winner.predict(frame)) == 160
    assert "outputs" in scene.plane.caveat and np.ptp(geometry.points(scene.cached, (), "test"), axis=0).min() > 0.1
    assert scene.where()["where"].str.contains("the vote of").all()
    assert scene.save(tmp_path / "scene.html").exists() and scene.save(tmp_path / "scene.svg").exists()
    frame.to_csv(tmp_path / "only.csv", index=False)
    assert main(["run", str(tmp_path / "only.csv"), f"--predictions={','.join(two.pool.saved_columns)}"]) == 0
    assert "0 features" in capsys.readouterr().out


def test_there_is_no_answer_at_a_new_point(two):
    scene = ds.explore(two.frame.drop(columns="c"), "truth", pool=two.pool)
    assert not scene.plane.flat
    with pytest.raises(ds.UserError, match="new point"):
        scene.cached.outputs(Instance(0, ((0, 0.5),)))


@pytest.mark.filterwarnings("ignore:Clearly worse than chance")
def test_where_finds_the_side_on_which_each_member_is_right():
    x, y = np.random.default_rng(0).random(600), np.array(["no", "yes"] * 300)
    wrong = np.roll(y, 1)
    frame = pd.DataFrame({"x": x, "left": np.where(x < 0.3, y, wrong), "right": np.where(x < 0.3, wrong, y)})
    scene = ds.explore(frame, y, pool=ds.Pool.from_columns(["left", "right"]), method="ola")
    table = scene.where()
    on_the_left = (scene.parts.raw_test.x < 0.3).mean()
    assert table.share.tolist() == pytest.approx([on_the_left, 1 - on_the_left], abs=0.02)
    assert table.share_there.tolist() == [1, 1]
    assert table["where"]["left"].startswith("x <= 0.") and table["where"]["right"].startswith("x > 0.")
    left = scene.where(member="left")
    assert left["where"].str.count("<=").max() == left["where"].str.count(">").max() == 1
    assert left.rows.sum() == 300 and (left.rows * left.share_there).sum() == pytest.approx(300 * table.share["left"])
