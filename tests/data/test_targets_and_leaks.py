import numpy as np
import pandas as pd
import pytest

import dessandbox as ds
from dessandbox.data.reading.settings import Reading

rng = np.random.default_rng(0)
N = 240
VALUES = {
    "real": lambda: rng.normal(size=N).round(2),
    "words": lambda: rng.choice(["dry", "wet"], N),
    "binary": lambda: rng.integers(2, size=N),
    "rating": lambda: rng.integers(1, 6, N),
    "scale": lambda: rng.integers(1, 11, N),
    "halves": lambda: rng.choice([0.5, 1.0], N),
}


def table(columns):
    return pd.DataFrame({name: VALUES[kind]() for name, kind in (column.split(":") for column in columns.split())})


def arff(frame):
    kinds = [
        "real" if frame[name].dtype == float else "{" + ",".join(map(str, frame[name].unique())) + "}" for name in frame
    ]
    head = "".join(f"@attribute {name} {kind}\n" for name, kind in zip(frame, kinds, strict=True))
    return f"@relation r\n{head}@data\n{frame.to_csv(index=False, header=False)}"


@pytest.mark.parametrize(
    ("columns", "target"),
    [
        ("a:words Class:binary b:words", "Class"),
        ("a:real status:binary b:real", "status"),
        ("Survived:binary sex:words port:words", "Survived"),
        ("a:words outcome:words class:words", "class"),
        ("job:words a:real y:words", "y"),
        ("a:real b:rating c:binary", "c"),
        ("a:scale b:scale c:binary", "c"),
        ("a:real site:words b:halves", "site"),
    ],
)
def test_a_clear_target_is_taken(read, columns, target):
    assert read(table(columns)).y.name == target


@pytest.mark.parametrize(
    ("columns", "candidates"),
    [
        ("type:words colour:words site:words", ("type", "site", "colour")),
        ("soil:words a:real stars:rating", ("soil", "stars")),
        ("grade:rating a:real smoker:binary", ("smoker", "grade")),
        ("a:real sex:binary drink:words", ("drink", "sex")),
        ("a:real outcome:words lesion:words", ("outcome", "lesion")),
        ("survived:binary class:words sex:words", ("survived", "class", "sex")),
        ("class:words a:real label:words", ("label", "class")),
        ("sex:words a:real target:real", ("sex",)),
        ("sex:words a:real species_id:rating", ("species_id", "sex")),
        ("a:words Attrition:words b:words", ("Attrition", "b", "a")),
        ("y:rating x:rating drink:words", ("drink", "y", "x")),
    ],
)
def test_an_unclear_target_is_asked_for_likeliest_first(read, columns, candidates):
    frame = table(columns)
    with pytest.raises(ds.UnclearTargetError, match="target setting") as caught:
        read(frame)
    assert caught.value.candidates == candidates
    assert [read(frame, target=name).y.name for name in candidates] == list(candidates)


def test_every_candidate_is_offered(read):
    with pytest.raises(ds.UnclearTargetError) as caught:
        read(table(" ".join(f"c{number}:words" for number in range(30))))
    assert len(caught.value.candidates) == 30
    assert all(repr(name) in str(caught.value) for name in caught.value.candidates)


def test_arff_puts_the_class_last_unless_a_name_says_otherwise(read):
    assert read(arff(table("sky:words a:real play:words"))).y.name == "play"
    assert read(arff(table("class:words a:real play:words"))).y.name == "class"
    with pytest.raises(ds.UnclearTargetError) as caught:
        read(arff(table("a:real outcome:words lesion:words")))
    assert caught.value.candidates == ("lesion", "outcome")


def test_a_file_without_classes_says_so(read):
    with pytest.raises(ds.DataError, match=r"'b' is continuous.*No other column"):
        read(table("a:real b:real"))


PATIENT = np.arange(N) // 6
CODES = [f"P{number:03}" for number in PATIENT]
NAMES = [f"{'ABCDE'[number % 5]}{'aeiouyäö'[number // 5]}n" for number in PATIENT]
VISITS = pd.DataFrame(rng.normal(size=(40, 3))[PATIENT] + rng.normal(0, 0.03, (N, 3))).round(2).add_prefix("x")
VISITS["class"] = rng.permutation(["ill", "well"] * 20)[PATIENT]


@pytest.mark.parametrize(
    ("name", "values"),
    [("patient_id", CODES), ("Subject", PATIENT), ("recordingID", PATIENT), ("code", CODES), ("who", NAMES)],
)
def test_a_repeating_identifier_becomes_the_group_unless_undone(read, name, values):
    frame = VISITS.assign(**{name: values})
    data = read(frame)
    parts = ds.split(data)
    assert data.groups.name == name and list(data.X) == list(read(frame, group=False).X)
    assert not set(PATIENT[parts.y_train.index]) & set(PATIENT[parts.y_test.index])
    (precaution,) = data.precautions
    assert any(note.startswith(precaution.sentence) and note.endswith("--no-group.") for note in data.notes)
    undone = read(frame, **precaution.undo)
    assert (undone.groups, undone.precautions) == (None, ())
    assert read(frame, group=name).precautions == ()


def test_the_person_is_the_group_rather_than_the_visit(read):
    assert read(VISITS.assign(visit_id=np.arange(N) // 2, patient=CODES)).groups.name == "patient"


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("town", rng.permutation(NAMES)),
        ("ticket", [f"T {number}" for number in rng.integers(200, size=N)]),
        ("illness", rng.permutation(CODES)),
        ("colour_id", rng.integers(6, size=N)),
        ("subject", rng.choice(["art", "law", "maths", "music", "physics"], N)),
        ("patient_id", rng.permutation(N)),
        ("patient_id", np.where(np.arange(N) < 200, "unknown", CODES)),
        ("patient_id", np.where(VISITS["class"] == "ill", "P999", CODES)),
    ],
)
def test_other_columns_and_groups_too_few_to_split_are_not_made_the_group(read, name, values):
    data = read(VISITS.assign(**{name: values}))
    assert data.groups.name != name and len(data.y) == N
    assert (data.groups.groupby(PATIENT).nunique() == 1).mean() > 0.9


def test_a_category_that_settles_the_class_of_unrelated_rows_stays_a_feature(read):
    data = read(table("a:real b:real").assign(genus=NAMES, label=VISITS["class"]))
    assert data.X.columns.tolist() == ["a", "b", "genus"]


def test_an_identifier_that_is_made_a_feature_is_no_group(read):
    data = read(VISITS.assign(patient_id=CODES), types={"patient_id": "category"})
    assert data.groups.name != "patient_id"
    assert "patient_id" in data.X


ILL = (VISITS["class"] == "ill").to_numpy()
UNRELATED = VISITS.assign(x1=rng.normal(size=N), x2=rng.normal(size=N))


@pytest.mark.parametrize(
    "values",
    [
        ILL.astype(int),
        np.where(ILL, "krank", "gesund"),
        np.where(ILL, "x", ""),
        ["gsund", *np.where(ILL, "krank", "gesund")[1:]],
        np.where(PATIENT < 2, np.nan, ILL),
    ],
)
def test_a_copy_of_the_target_is_left_out_unless_kept(read, values):
    frame = UNRELATED.assign(twin=values)
    data = read(frame, types={"x0": "ignore"})
    assert data.X.columns.tolist() == ["x1", "x2"]
    (precaution,) = data.precautions
    assert any(note.startswith(precaution.sentence) and "--type twin=" in note for note in data.notes)
    kept = read(frame, **precaution.undo)
    assert (kept.X.columns.tolist(), kept.precautions) == (["x1", "x2", "twin"], ())
    with pytest.raises(ds.DataError, match=r"No feature is left.*another spelling"):
        read(frame[["twin", "class"]])


@pytest.mark.parametrize(
    "values",
    [
        ILL * 10 + rng.uniform(size=N),
        np.where(ILL, rng.choice(["foul", "fishy"], N), rng.choice(["almond", "anise"], N)),
        (ILL ^ (np.arange(N) < 5)).astype(int),
    ],
)
def test_a_strong_feature_is_kept(read, values):
    data = read(UNRELATED.assign(strong=values))
    assert (data.X.shape[1], data.precautions) == (4, ())


def test_the_settings_survive_links_and_commands():
    reading = Reading().but(group=False, encoding="cp1250", types={"twin": "number"})
    assert Reading.from_json(reading.to_json()) == reading
    assert reading.to_flags() == ("--type=twin=number", "--encoding=cp1250", "--no-group")
    with pytest.raises(ds.DataError, match="group cannot be"):
        Reading.of({"group": True})


def test_personal_details_are_left_out_and_measurements_are_not(tmp_path):
    rng = np.random.default_rng(0)
    names = [f"Ann Smith{letter}" for letter in "abcdefgh"]
    personal = {name: rng.integers(10**8, 10**9, 200) for name in ("MRN", "ssn", "phone", "PassportNo", "home_tel")}
    personal |= {name: rng.choice(names, 200) for name in ("name", "Surname", "first_name", "Home Address")}
    personal["reply_to"] = rng.choice([f"{letter}@example.org" for letter in "abcdefgh"], 200)
    kept = {name: rng.integers(60, size=200) for name in ("address", "email", "mobile", "phone_minutes")}
    kept |= {"income": rng.integers(10**7, size=200), "product_name": rng.choice(list("abcdefgh"), 200)}
    pd.DataFrame(personal | kept | {"label": rng.choice(["u", "v"], 200)}).to_csv(tmp_path / "t.csv", index=False)
    with pytest.warns(UserWarning, match="'ssn'"):
        assert list(ds.read_dataset(tmp_path / "t.csv").X) == list(kept)
