"""Only what cannot be a feature is left out, whatever a column is called."""

import pickle

import numpy as np
import pandas as pd
import pytest

import dessandbox as ds

N = 600
rng = np.random.default_rng(0)
NOISE = pd.DataFrame(rng.normal(size=(N, 2)).round(3), columns=["a", "b"])


def depending_on(values):
    codes = pd.factorize(np.asarray(values), sort=True)[0]
    odds = np.exp(2 * (codes - codes.mean()) / codes.std())
    return np.where(np.random.default_rng(1).random(len(codes)) < odds / (1 + odds), "yes", "no")


FEATURES = {
    "dose": np.arange(N) * 5,
    "depth": np.arange(N)[::-1] * 0.25,
    "class_rank": rng.permutation(N) + 1,
    "category_id": rng.integers(8, size=N),
    "store id": rng.integers(25, size=N),
    "subject": rng.choice(["art", "law", "maths", "music", "physics"], N),
    "diagnosis code": rng.choice([f"E{code}" for code in range(110, 135)], N),
    "genotype": rng.choice(["AA", "Aa", "aa"], N),
    "allele": rng.choice(["RR", "Rr", "rr", "untyped"], N),
    "env": rng.choice(["dev", "test"], N),
    "transport": rng.choice(["train", "bus", "test"], N),
    "index": rng.integers(10, size=N),
    "arrival": rng.choice(["9:00", "10:30", "1:15 pm"], N),
}


@pytest.mark.parametrize("name", FEATURES)
def test_a_feature_stays_one(read, name):
    values = FEATURES[name]
    data = read(NOISE.assign(**{name: values}, label=depending_on(values)))
    assert data.X[name].nunique() == len(set(values))
    assert data.groups is None and data.parts is None


def test_times_of_day_are_hours_also_in_new_rows(read):
    data = read(NOISE.assign(arrival=FEATURES["arrival"], label=depending_on(NOISE.a)))
    assert sorted(data.X.arrival.unique()) == [9, 10.5, 13.25]
    assert ds.split(data).encoder.tidy(NOISE[:1].assign(arrival="12:45 am")).arrival.tolist() == [0.75]


def test_case_that_means_nothing_is_merged(read):
    answers = rng.choice(["yes", "no"], N)
    spelled = np.where(rng.random(N) < 0.5, answers, np.char.upper(answers))
    assert read(NOISE.assign(smoker=spelled, label=depending_on(answers))).X.smoker.nunique() == 2


def test_case_that_means_something_is_kept_in_new_rows(read):
    data = read(NOISE.assign(genotype=FEATURES["genotype"], label=depending_on(NOISE.a)))
    rows = NOISE[:3].assign(genotype=["aa", "Aa", "AA "])
    assert ds.split(data).encoder.tidy(rows).genotype.tolist() == ["aa", "Aa", "AA"]


def test_many_categories_with_many_rows_each_are_a_feature(read):
    codes = np.random.default_rng(0).choice([f"c{code}" for code in range(120)], 3000)
    table = pd.DataFrame({"a": np.sin(np.arange(3000) ** 2), "code": codes})
    assert read(table.assign(label=depending_on(table.a))).X.code.nunique() == 120


@pytest.mark.parametrize(
    ("name", "values"), [("usage", ["train", "dev"]), ("usage", ["val", "test"]), ("split", ["dev", "test"])]
)
def test_parts_are_still_found(read, name, values):
    assert read(NOISE.assign(**{name: np.resize(values, N)}, label=depending_on(NOISE.a))).parts.name == name


def test_each_column_gets_one_note_at_most(read):
    patient = np.arange(N) // 6
    table = pd.DataFrame(rng.normal(size=(100, 4))[patient] + rng.normal(0, 0.3, (N, 4))).add_prefix("x")
    label = rng.choice(["ill", "well"], 100)[patient]
    columns = {
        "patient_id": [f"P{number}" for number in patient],
        "site": np.where(label == "ill", rng.choice(["north", "North", "east"], N), "south"),
        "split": np.resize(["train", "", "test"], N),
    }
    data = read(table.assign(**columns, label=label), types={"x0": "number"})
    assert [sum(repr(name) in note.sentence for note in data.notes) for name in columns] == [1, 1, 1]


def test_a_note_keeps_its_parts_when_pickled(read):
    data = pickle.loads(pickle.dumps(read(NOISE.assign(id=range(N), label=depending_on(NOISE.a)))))
    (note,) = (note for note in data.notes if note.kind == "caution")
    assert note.sentence == "Left out 'id': it numbers the rows." and note == f"{note.sentence} {note.remedy}"
