import re

import numpy as np
import pandas as pd
import pytest

import dessandbox as ds
from dessandbox.errors import ReadingWarning
from dessandbox.experiment.columns import as_shown, segments
from dessandbox.experiment.instance import Instance
from dessandbox.experiment.plane import Plane
from tests.own import passengers


@pytest.fixture(scope="module")
def scene():
    with pytest.warns(ReadingWarning, match="Left out 'name'"):
        return ds.explore(*passengers(), pool="bagged-stumps", size=5).cached


@pytest.mark.parametrize(
    ("column", "value"),
    [
        ("age", 30),
        ("fare", 7.25),
        ("deck", 3),
        ("sex", "female"),
        ("sex", "male"),
        ("port", "Oslo"),
        ("alone", True),
        ("booked", pd.Timestamp("2021-03-04")),
    ],
)
def test_an_edit_sets_one_real_value_and_leaves_the_rest(scene, column, value):
    edits = scene.parts.encoder.encode_value(column, value)
    instance = Instance(2, tuple((feature, float(f"{v:.15g}")) for feature, v in edits.items()))
    row = scene.raw_row(instance)
    assert row[column].tolist() == [value]
    assert row.drop(columns=column).equals(scene.parts.raw_test.iloc[[2]].drop(columns=column))
    assert scene.changed_columns(instance) == [column]


def test_axes_are_marked_in_the_columns_own_units(scene):
    plane = Plane(scene.parts, ["age", "deck"])
    ages, decks = (dict(axis.ticks) for axis in plane.axes)
    assert (list(ages.values()), list(decks.values())) == (["0", "20", "40", "60", "80"], ["1", "2", "3"])
    rows = scene.parts.raw_test.dropna(subset="age")
    x, y = plane.project(rows).T
    assert np.interp(x, list(ages), [0, 20, 40, 60, 80]) == pytest.approx(rows.age.to_numpy())
    assert [decks[min(decks, key=lambda at: abs(at - one))] for one in y] == rows.deck.astype(str).tolist()
    assert [text for _, text in Plane(scene.parts, ["sex", "booked"]).axes[0].ticks] == ["female", "male"]


def test_a_mixed_table_opens_on_columns_and_a_wide_one_on_a_projection(scene):
    assert "age" in scene.plane.columns
    assert 0 < ds.explore("sonar", size=2).cached.plane.kept < 1


def test_segments_find_the_rule_in_real_units(scene):
    rows = scene.parts.raw_test
    truth = (rows.sex == "male") & (rows.fare > 30)
    best, *others = segments(scene.parts, truth.to_numpy(float))
    assert (best.share, [other.share for other in others]) == (1, [0, 0])
    assert "sex is male" in best.conditions
    cut = float(re.search(r"fare > ([\d.]+)", best.rule)[1])
    assert (((rows.sex == "male") & (rows.fare > cut)) == truth).all()


def test_a_rule_says_where_missing_values_go(scene):
    best = segments(scene.parts, (scene.parts.raw_test.age.fillna(99) > 20).to_numpy(float))[0]
    assert re.fullmatch(r"\(age > [\d.]+ or missing\)", best.rule)


def test_cells_are_written_plainly():
    assert [as_shown(v) for v in (3.0, 71.2833, 0.000123456, 1234567.0, np.nan)] == [
        "3",
        "71.2833",
        "0.0001235",
        "1234567",
        "missing",
    ]
