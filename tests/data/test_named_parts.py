import json
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest

import dessandbox as ds
from dessandbox import cli
from dessandbox.data.dataset import UnfinishedDrawingError
from dessandbox.data.drawing import MAX_COPIED, MAX_POINTS, Drawing
from dessandbox.data.generators import GENERATORS
from dessandbox.errors import ReadingWarning
from dessandbox.pool.designs import MAX_LENGTH
from dessandbox.screens.settings import MAX_OFF_LENGTH


def painted(each=8):
    rng = np.random.default_rng(0)
    return Drawing().adding(rng.uniform(0, 6, (each, 2)), "A").adding(rng.uniform(4, 10, (each, 2)), "C")


def rows(parts):
    return [set(raw.itertuples(index=False)) for raw in (parts.raw_train, parts.raw_val, parts.raw_test)]


def test_the_text_of_a_drawing_is_stable():
    drawing = Drawing.parse("A.train.000_B.test.fpY")
    assert drawing.coordinates.tolist() == [[0, 0], [10, 10]]
    assert Drawing.parse(str(painted())) == painted()


@pytest.mark.parametrize("text", ["A.train.00", "E.train.000", "A.val.fpZ", "A.train.", "x", "A.train." + "000" * 801])
def test_a_bad_drawing_is_refused(text):
    with pytest.raises(ds.DataError, match="points"):
        ds.Setup(f"drawn:points={text}")


def test_the_fullest_link_leaves_a_kilobyte_of_its_five_for_other_settings():
    drawing, places = Drawing(), iter(np.linspace(0, 10, MAX_POINTS // 4))
    column = [[5, y] for y in places]
    for shift, label in enumerate("ABCD"):
        drawing = drawing.adding(np.add(column, [shift, 0]), label)
    assert len(drawing) == MAX_POINTS
    assert len(urlencode({"points": str(drawing)})) + MAX_LENGTH + MAX_OFF_LENGTH < 4100
    with pytest.raises(ds.DataError, match="at most 800 points"):
        drawing.adding([[1, 1]], "A")


def test_a_new_point_or_seed_moves_no_other_point_and_keeps_the_scale():
    first = ds.Setup(f"drawn:points={painted()}").split()
    assert [len(part) for part in rows(first)] == [8, 4, 4]
    second = ds.Setup(f"drawn:points={painted().adding([[0, 10]], 'A', 'validation')}", seed=7).split()
    assert rows(second) == [rows(first)[0], rows(first)[1] | {(0, 10)}, rows(first)[2]]
    assert second.X_val.to_numpy() == pytest.approx(second.raw_val.to_numpy() / 10)


def test_a_point_can_change_its_class_or_part_and_be_erased():
    drawing = Drawing().adding([[1, 1], [2, 2]], "A")
    assert [point[:2] for point in drawing.adding([[2, 2]], "B").points] == [("A", "training"), ("B", "validation")]
    assert [point.part for point in drawing.adding([[1, 1]], "A", "test").points] == ["validation", "test"]
    assert drawing.erasing([[1, 1]]).coordinates.tolist() == [[2, 2]]


def test_a_class_keeps_its_place_without_points():
    assert painted().dataset().classes.tolist() == ["A", "B", "C"]


@pytest.mark.parametrize("drawing", [Drawing(), Drawing().adding([[1, 1]], "A"), painted(1), painted(2)])
def test_too_few_points_give_a_hint(drawing):
    with pytest.raises(UnfinishedDrawingError, match="Paint"):
        ds.Setup(f"drawn:points={drawing}").trial()


def test_every_method_runs_on_the_fewest_points():
    trial = ds.Setup(f"drawn:points={painted(3)}", "custom:members=stump_svm_knn_bayes").trial()
    assert all(len(trial.run(method).labels) == 2 for method in ds.METHODS)


@pytest.mark.parametrize("name", GENERATORS)
def test_a_drawing_starts_from_any_generator(name):
    assert MAX_COPIED - 5 < len(Drawing.copying(ds.Setup(name).split())) <= MAX_COPIED
    parts = ds.Setup(f"{name}:rows=100").split()
    copied = ds.split(Drawing.copying(parts).dataset())
    order = np.argsort(parts.y_test.to_numpy(), kind="stable")
    assert copied.y_test.tolist() == parts.y_test.iloc[order].tolist()
    assert np.corrcoef(copied.raw_test["x2"], parts.raw_test["x2"].iloc[order])[0, 1] > 0.9999


def test_the_command_takes_a_drawing(capsys):
    assert cli.main(["run", f"drawn:points={painted()}", "--pool", "custom:members=2knn", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["classes"] == {"A": 8, "C": 8}


@pytest.fixture
def table(tmp_path):
    def save(parts, name="split"):
        rng = np.random.default_rng(0)
        frame = pd.DataFrame({"a": rng.random(60), "b": rng.random(60), "kind": ["x", "y"] * 30})
        frame.assign(**{name: np.repeat(parts, 60 // len(parts))}).to_csv(tmp_path / "t.csv", index=False)
        return tmp_path / "t.csv"

    return save


def positions(parts):
    return [sorted(y.index) for y in (parts.y_train, parts.y_val, parts.y_test)]


@pytest.mark.parametrize("name", ["split", "Usage"])
def test_a_column_of_parts_is_neither_feature_nor_target(table, name):
    with pytest.warns(ReadingWarning, match="names the parts"):
        data = ds.read_dataset(table(["Test", "train ", "val"], name))
    assert (list(data.X), data.y.name) == (["a", "b"], "kind")
    assert positions(ds.split(data, seed=4)) == [list(range(20, 40)), list(range(40, 60)), list(range(20))]
    assert data.precautions[0].undo == {"parts": False}


def test_a_part_that_is_not_named_comes_from_the_training_rows(table):
    with pytest.warns(ReadingWarning, match="names the parts"):
        train, val, test = positions(ds.split(ds.read_dataset(table(["train", "", "test"]))))
    assert (len(train), len(val), test) == (30, 10, list(range(40, 60)))


def test_the_column_can_be_left_out_or_kept(table):
    path = table(["train", "val", "test"])
    random, feature = ds.read_dataset(path, parts=False), ds.read_dataset(path, "kind", types={"split": "category"})
    assert (random.parts, list(random.X), feature.parts, list(feature.X)) == (
        None,
        ["a", "b"],
        None,
        ["a", "b", "split"],
    )


def test_an_unknown_part_is_named(table):
    with pytest.raises(ds.DataError, match="'spare' is not train"):
        ds.read_dataset(table(["train", "test", "spare"]))
