import urllib.request

import pytest
from sklearn.base import clone

import dessandbox as ds
from dessandbox.errors import ReadingWarning
from tests.own import fitted_pipelines, passengers, pipelines
from tests.servers import free_port


def test_fitted_pipelines_are_scored_as_they_score_alone():
    (frame, labels), models = passengers(), fitted_pipelines()
    with pytest.warns(ReadingWarning, match="Left out 'name'"):
        scene = ds.explore(frame, labels, pool=models, method="knora-u")
    table, parts = scene.compare(["knora-u", "pcc-des", "best", "knora-u:k=1"]), scene.parts
    assert list(table.index) == ["knora-u", "pcc-des", "best", "knora-u:k=1"]
    assert (scene.pool.names, len(parts.y_train), len(parts.y_val), len(parts.y_test)) == (list(models), 0, 200, 200)
    best = max(models.values(), key=lambda model: model.score(parts.raw_val, parts.y_val))
    assert table.accuracy["best"] == best.score(parts.raw_test, parts.y_test)
    assert ((table.accuracy_low < table.accuracy) & (table.accuracy < table.accuracy_high)).all()


def test_unfitted_models_learn_from_the_training_rows_and_stay_as_they_were():
    (frame, labels), models = passengers(), pipelines()
    with pytest.warns(ReadingWarning, match="Left out 'name'"):
        scene = ds.explore(frame.assign(fate=labels), "fate", pool=models)
    line = clone(models["line"]).fit(scene.parts.raw_train, scene.parts.y_train)
    assert (scene.trial.test.labels[:, 1] == line.predict(scene.parts.raw_test)).all()
    assert not hasattr(models["line"], "classes_")
    assert list(scene.compare().index) == ["knora-e", "ensemble", "best", "random-forest", "oracle"]


def test_a_name_a_data_set_a_file_and_an_array_give_the_same(tmp_path):
    wine = ds.load_dataset("wine")
    wine.X.assign(**{"class": wine.y}).to_csv(tmp_path / "wine.csv", index=False)
    ways = [("wine",), (wine,), (tmp_path / "wine.csv",), (wine.X.to_numpy(), wine.y.tolist())]
    scores = [ds.explore(*way, size=5).compare([ds.KnoraUnion(k=3)]).accuracy["knora-u:k=3"] for way in ways]
    assert scores == [ds.Setup("wine", size=5).trial().run("knora-u:k=3").accuracy] * 4


def test_labels_and_groups_are_not_features():
    frame, labels = passengers()
    frame = frame.assign(fate=labels, family=frame.index // 4)
    with pytest.warns(ReadingWarning, match="Left out 'name'"):
        scene = ds.explore(frame, frame.fate, groups="family", size=2)
    assert {"fate", "family"}.isdisjoint(scene.parts.X_train)
    assert set(scene.parts.y_train.index // 4).isdisjoint(scene.parts.y_test.index // 4)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda X, y: ds.explore(X), "needs its labels"),
        (lambda X, y: ds.explore(X, "fat"), "'fat', which the table lacks"),
        (lambda X, y: ds.explore(X, y[:5]), "400 rows, but labels"),
        (lambda X, y: ds.explore(X, y[::-1]), "another order"),
        (lambda X, y: ds.explore(X.to_dict("records"), y), "For dicts"),
        (lambda X, y: ds.explore(X.drop(columns="name"), y, method="oracle"), "is a baseline"),
        (lambda X, y: ds.explore(X, y, pool=pipelines(), size=9), "size is for a recipe"),
    ],
)
def test_a_mistake_is_named(call, cause):
    with pytest.raises(ds.UserError, match=cause):
        call(*passengers())


def test_serving_answers_until_it_is_stopped_and_names_a_busy_port():
    scene, port = ds.explore("iris", size=3), free_port()
    server = scene.serve(port, wait=False)
    try:
        assert urllib.request.urlopen(f"http://127.0.0.1:{port}/_stcore/health").read() == b"ok"
        with pytest.raises(ds.UserError, match=f"Port {port} is in use"):
            scene.serve(port, wait=False)
    finally:
        server.stop()
    assert server.process.poll() is not None


def test_row_numbers_and_groups_reach_the_models_only():
    frame, labels = passengers()
    frame = frame.assign(fate=labels, family=frame.index // 4).sort_values("fate").assign(number=range(400))
    models = {name: model.fit(frame.drop(columns="fate"), frame.fate) for name, model in pipelines().items()}
    with pytest.warns(ReadingWarning, match="Left out 'name'"):
        scene = ds.explore(frame, "fate", pool=models, groups="family")
    assert {"number", "family"}.isdisjoint(scene.parts.X_val) and "'number'" in " ".join(scene.data.notes)
    assert scene.compare(["random-forest"], unseen=True).accuracy.iloc[0] < 0.95


def test_rows_without_a_group_are_not_one_group():
    frame, labels = passengers()
    with pytest.warns(ReadingWarning, match="Left out 'name'"):
        scene = ds.explore(frame, labels, pool=fitted_pipelines(), groups=[i if i < 40 else None for i in range(400)])
    assert len(scene.parts.y_val) == pytest.approx(200, abs=3)


def test_the_labels_are_never_a_feature_and_must_be_classes():
    data = ds.load_dataset("iris")
    with pytest.warns(UserWarning, match="'code': it is the target under another spelling"):
        scene = ds.explore(data.X.assign(code=data.y.str.len() + (data.y < "t")), data.y.to_numpy(), size=2)
    assert list(scene.data.X) == list(data.X)
    with pytest.raises(ds.DataError, match="regression is not supported"):
        ds.explore(data.X, data.X.columns[0])
