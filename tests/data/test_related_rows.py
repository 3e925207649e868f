"""Copies and neighbours in time stay together, and unrelated rows are left alone."""

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

import dessandbox as ds
from dessandbox.data.reading.settings import Reading
from dessandbox.data.tables import from_table
from dessandbox.errors import ReadingWarning


def prepared(frame, groups=None, **reading):
    return from_table(frame, "label", groups, "table", Reading.of(reading))


def noise(n, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.normal(size=(n, 3))).add_prefix("x").assign(label=rng.choice(["u", "v"], n))


def walks(n, run, seed=0, per_day=1):
    rng, frame = np.random.default_rng(seed), noise(n, seed + 100)
    frame.iloc[:, :3] = frame.iloc[:, :3].cumsum()
    days = pd.Timestamp("2001") + pd.to_timedelta(np.arange(n) // per_day, "D")
    return frame.assign(day=days, label=rng.choice(["u", "v"], n)[(np.arange(n) + rng.integers(run)) // run])


def remembered(data, seed=0):
    parts = ds.split(data, seed)
    return KNeighborsClassifier(1).fit(parts.X_train, parts.y_train).score(parts.X_test, parts.y_test)


def together(data, by):
    return (data.groups.groupby(np.asarray(by)).nunique() == 1).all()


COPIES = pd.concat([noise(100)] * 4, ignore_index=True)


@pytest.mark.parametrize(
    "extra", [{}, {"id": np.arange(400)}, {"entered": walks(400, 1).day.sample(frac=1, random_state=0).array}]
)
def test_copies_stay_together_unless_undone(extra):
    data = prepared(COPIES.assign(**extra))
    assert data.groups.nunique() == 100 and together(data, COPIES.x0) and remembered(data) < 0.75
    (precaution,) = data.precautions
    assert "300 are copies" in precaution.sentence
    assert prepared(COPIES.assign(**extra), **precaution.undo).groups is None
    sample = ds.subsample(data, 200)
    assert together(sample, sample.X.x0)


@pytest.mark.parametrize(
    "extra", [{"replicate": np.repeat([1, 2, 3, 4], 100)}, {"batch": np.random.default_rng(0).choice(["A", "B"], 400)}]
)
def test_copies_that_differ_in_a_column_of_few_values_stay_together(extra):
    data = prepared(COPIES.assign(**extra, kind=COPIES.x0 > 0))
    assert data.groups.nunique() == 100 and together(data, COPIES.x0) and remembered(data) < 0.75
    assert data.precautions[-1].sentence.startswith(f"Rows that differ only in {next(iter(extra))!r} stay")


@pytest.mark.parametrize("change", ["age", "weight", "unrelated", "noise", "noise and unrelated", "gaps", "labels"])
def test_visits_that_differ_a_little_stay_together(change):
    rng, patient, visit = np.random.default_rng(0), np.repeat(range(150), 6), np.tile(range(6), 150)
    table = pd.DataFrame(rng.normal(size=(150, 5))[patient]).add_prefix("x")
    label = rng.choice(["a", "b"], 150)[patient]
    changed = {
        "age": table.assign(age=rng.integers(20, 80, 150)[patient] + visit),
        "weight": table.assign(weight=rng.normal(70, 10, 150)[patient] + rng.normal(0, 0.5, 900)),
        "unrelated": table.assign(pulse=rng.normal(size=900)),
        "noise": table + rng.normal(0, 0.01, table.shape),
        "noise and unrelated": (table + rng.normal(0, 0.01, table.shape)).assign(pulse=rng.normal(size=900)),
        "gaps": (table + rng.normal(0, 0.01, table.shape)).mask(rng.random(table.shape) < 0.05),
        "labels": table.assign(visit=visit),
    }[change]
    label = np.where((rng.random(900) < 0.2) & (change == "labels"), rng.choice(["a", "b"], 900), label)
    data = prepared(changed.assign(label=label))
    split_up = pd.Series(data.groups.to_numpy()).groupby(patient).nunique() > 1
    assert split_up.mean() <= (0.1 if change in ("noise and unrelated", "gaps") else 0)
    assert data.groups.nunique() > 135 and remembered(data) < 0.7


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_durations_infinities_and_huge_numbers_are_searched_for_near_copies_too():
    rng = np.random.default_rng(0)
    a, b, c = rng.normal(size=(3, 300))
    table = pd.DataFrame({"a": np.where(a > 2, np.inf, a), "b": 1e200 * b, "stay": pd.to_timedelta(c, "D")})
    data = prepared(table.assign(label=a + b + c > 0))
    assert data.groups is None and data.X.shape == (300, 3)


@pytest.mark.parametrize("rows", [60, 1000])
def test_ordinary_shapes_are_no_near_copies(rows):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        a, b, c, kind = *rng.normal(size=(3, rows)), rng.integers(6, size=rows)
        unmeasured = np.where(kind < 2, np.nan, 1)
        for columns, label in (
            ({"celsius": a, "fahrenheit": 1.8 * a + 32}, a + 0.3 * b > 0),
            ({"a": np.exp(2 * a), "b": np.exp(2 * b), "c": np.exp(2 * c)}, a + b > 0),
            (rng.exponential(size=(rows, 6)) * (rng.random((rows, 6)) < 0.4), a > 0),
            ({"a": a + 40 * kind, "b": b - 40 * kind}, kind % 2),
            ({"a": a * unmeasured, "b": b * unmeasured, "kind": kind, "odd": np.sign(c)}, kind < 3),
        ):
            assert "near copies" not in str(
                getattr(prepared(pd.DataFrame(columns).assign(label=label)).groups, "name", "")
            )


def test_the_same_measurements_under_treatments_that_decide_the_class_are_no_copies():
    dose = np.repeat([1, 2, 3, 4], 100)
    assert prepared(COPIES.assign(dose=dose, label=COPIES.x0 + dose > 2.5)).groups is None


@pytest.mark.parametrize("rows", [30, 100, 1000])
def test_a_discrete_table_repeats_by_chance(rows):
    for seed in range(10):
        frame = pd.DataFrame(np.random.default_rng(seed).integers(3, size=(rows, 4)))
        assert prepared(frame.assign(label=frame[0] + frame[1] > 2)).groups is None


def test_copies_join_the_groups_of_an_identifier():
    patient = np.arange(400) // 2
    for data in (prepared(COPIES.assign(patient=patient)), prepared(COPIES, groups=patient)):
        assert data.groups.nunique() == 50 and together(data, patient) and together(data, COPIES.x0)
    assert prepared(COPIES, groups=patient, group=False).groups.nunique() == 200


def test_named_parts_prevail_and_a_note_says_that_copies_cross_them():
    data = prepared(COPIES.assign(split=np.repeat(["train", "test"], [300, 100])))
    parts = ds.split(data)
    assert parts.y_test.index.tolist() == list(range(300, 400))
    assert set(parts.raw_train.x0).isdisjoint(parts.raw_val.x0) and "different parts" in data.notes[-1]


@pytest.mark.parametrize("run", [5, 20])
def test_stretches_of_time_remove_what_is_gained_by_remembering(run):
    tables = [walks(1000, run, seed) for seed in range(8)]
    assert np.mean([remembered(prepared(frame, group=False)) for frame in tables]) > 0.7
    assert np.mean([remembered(prepared(frame)) for frame in tables]) < 0.56


@pytest.mark.parametrize(
    "change",
    [
        lambda frame: frame.sample(frac=1, random_state=0),
        lambda frame: frame.assign(day=frame.day.dt.strftime("%d.%m.%Y")),
        lambda frame: frame.assign(day=frame.day.dt.strftime("%m/%d/%y")),
        lambda frame: frame.assign(day=frame.day.dt.strftime("%d %b %Y %H:%M")),
        lambda frame: frame.assign(timestamp=frame.pop("day").astype("int64")),
        lambda frame: frame.set_index("day"),
        lambda frame: frame.set_index(frame.pop("day").dt.to_period("D").rename(None)),
        lambda frame: frame.assign(day=frame.day.dt.day_of_year),
        lambda frame: frame.assign(month=frame.day.dt.month, day=frame.day.dt.day),
        lambda frame: frame.assign(at=frame.pop("day").dt.day_of_year.map(lambda day: f"{day // 60}:{day % 60:02}")),
    ],
)
def test_time_is_found_in_any_form_and_order(change):
    frame = walks(600, 12, per_day=3)
    data = prepared(change(frame.copy()))
    stretches = data.groups.set_axis(data.X.x0)[frame.x0]
    assert (np.diff(stretches) != 0).sum() + 1 == stretches.nunique() == 10
    assert (stretches.groupby(frame.day.array).nunique() == 1).all()


@pytest.mark.parametrize("rows", [40, 200, 2000])
def test_dates_alone_raise_no_alarm(rows):
    for seed in range(5):
        frame, days = noise(rows, seed), walks(rows, 1, per_day=5).day
        in_order = frame.sort_values("label", ignore_index=True)
        mixed = days.sample(frac=1, random_state=seed).array
        for table in (frame.assign(day=days), in_order.assign(day=mixed), frame.assign(day=days, label=frame.x0 > 1.4)):
            assert table.label.value_counts().min() < 3 or prepared(table).groups is None
    data = prepared(in_order.assign(day=walks(rows, 1).day))
    assert data.groups is None and "day" not in data.X


def test_a_patients_visits_are_not_taken_for_a_run_in_time():
    frame = walks(600, 1).assign(patient=np.arange(600) // 6, label=np.repeat(noise(100).label.array, 6))
    assert prepared(frame).groups.nunique() == 100


def test_groups_that_span_all_of_time_are_kept_with_a_note():
    data = prepared(walks(600, 20).assign(patient=np.random.default_rng(0).integers(30, size=600)))
    assert data.groups.nunique() == 30 and "too few groups" in data.notes[-1]


@pytest.mark.parametrize("index", [False, True])
def test_several_series_in_one_table_are_split_by_time(index):
    frame = pd.concat([walks(200, 20, seed).assign(shop=f"s{seed}") for seed in range(12)], ignore_index=True)
    data = prepared(frame.set_index(["shop", "day"]) if index else frame)
    assert data.groups.name == "time" and together(data, frame.day)
    steady = frame.assign(label=np.where(noise(2400).x0 + np.arange(2400) // 1200 * 2 > 1, "u", "v"))
    assert prepared(steady).groups is None


def test_a_class_of_few_episodes_gets_shorter_stretches():
    data = prepared(walks(600, 1).assign(label=np.isin(np.arange(600) // 20, [5, 20])))
    assert data.groups[data.y].nunique() >= 3 and data.groups.nunique() <= 40


def test_a_duration_that_tells_the_class_is_no_time():
    frame = noise(600)
    assert prepared(frame.assign(time=frame.x0.abs(), label=frame.x0.abs() + 0.2 * frame.x1 > 0.7)).groups is None


def test_copies_that_lost_digits_are_copies():
    rounded = noise(100).astype(dict.fromkeys(["x0", "x1", "x2"], "float32"))
    assert prepared(pd.concat([noise(100), rounded])).groups.nunique() == 100


VISITS = COPIES.assign(x0=COPIES.x0 + 0.01 * noise(400, 1).x0)
ANIMALS = np.arange(400) % 100


def test_a_group_is_found_in_the_index_and_among_plain_numbers():
    for frame in (VISITS.assign(animal=ANIMALS), VISITS.set_axis(pd.Index(ANIMALS, name="patient_id"))):
        data = prepared(frame.sample(frac=1, random_state=0))
        assert list(data.X) == ["x0", "x1", "x2"] and data.groups.nunique() == 100


def test_a_measurement_that_decides_all_else_is_no_group():
    age = np.random.default_rng(0).integers(60, size=400)
    data = prepared(
        noise(400).pipe(lambda f: f.assign(age=age, x0=f.x0 + age, x1=f.x1 + age, x2=f.x2 - age, label=age > 30))
    )
    assert data.groups is None and "age" in data.X


def test_a_data_set_built_by_hand_is_guarded_unless_it_is_taken_as_is():
    X = COPIES.drop(columns="label").assign(id=range(400))
    given = ds.Dataset(X, COPIES.label, "mine", parts=np.repeat(["training", "test"], [300, 100]))
    with pytest.warns(UserWarning, match="'id'.*Identical rows"):
        data = ds.Setup(given).dataset()
    assert (data.name, list(data.X), data.groups.nunique()) == ("mine", ["x0", "x1", "x2"], 100)
    assert data.parts.tolist() == given.parts.tolist()
    with pytest.warns(ReadingWarning, match="Left out 'id'"):
        assert ds.Setup(given, reading={"group": False}).dataset().groups is None
    as_is = ds.Dataset(X, COPIES.label, as_is=True)
    assert ds.Setup(as_is).dataset() is as_is and ds.Setup(ds.load_dataset("vote")).dataset().groups is None


@pytest.mark.parametrize("given", [(COPIES, "label"), ds.Dataset(COPIES.drop(columns="label"), COPIES.label)])
def test_a_study_says_once_that_copies_stay_together_and_can_undo_it(tmp_path, given):
    def score(out, **reading):
        pool = [KNeighborsClassifier(1), KNeighborsClassifier(1, p=1)]
        settings = {"protocol": "cv", "folds": 3, "repeats": 1, "jobs": 1, "reading": reading}
        return ds.run_study({"mine": given}, ["best"], pool, out=tmp_path / out, **settings).table().accuracy.mean()

    with pytest.warns(UserWarning, match="Identical rows") as caught:
        assert score("together") < 0.65
    assert len(caught) == 1 and score("by row", group=False) > 0.8


PATIENTS = np.arange(600) // 6
SAME_CLASS = noise(600).assign(label=noise(100, 1).label.array[PATIENTS])


@pytest.mark.parametrize("reading", [{}, {"group": "patient_id"}])
@pytest.mark.parametrize("ids", [PATIENTS + 1000, [f"P{patient:03}" for patient in PATIENTS]])
def test_an_identifier_in_merged_cells_covers_the_rows_below(ids, reading):
    data = prepared(SAME_CLASS.assign(patient_id=pd.Series(ids)[::6]), **reading)
    assert data.groups.nunique() == 100 and together(data, PATIENTS)
    assert prepared(noise(600).assign(patient_id=pd.Series(range(600)).drop([5, 50, 51]))).groups is None


@pytest.mark.parametrize("form", ["P{:03}_v{}", "P{}v{}", "site1-{}-{}", "S{}_T{}_left"])
def test_the_start_of_an_identifier_is_a_group_if_its_rows_share_their_class(form):
    ids = [form.format(*divmod(row, 6)) for row in range(600)]
    data = prepared(SAME_CLASS.assign(sample=ids))
    assert data.groups.nunique() == 100 and together(data, PATIENTS)
    assert prepared(noise(600).assign(sample=ids)).groups is None


def test_an_unnamed_index_is_a_group_if_its_rows_share_their_class():
    frame = SAME_CLASS.set_axis(PATIENTS)
    mostly = frame.assign(label=np.where(np.arange(600) % 11, frame.label, "u"))
    for table in (frame, mostly, pd.concat([frame[visit::6] for visit in range(6)])):
        data = prepared(table)
        assert data.groups.nunique() == 100 and together(data, table.index)


@pytest.mark.parametrize("by", ["x0", "label"])
def test_the_index_of_stacked_tables_is_harmless(by):
    data = prepared(pd.concat([noise(200, seed).sort_values(by, ignore_index=True) for seed in range(3)]))
    assert data.groups is None and not any("index" in note for note in data.notes)


@pytest.mark.parametrize("order", ["day", "label", "x0"])
@pytest.mark.parametrize(("name", "start", "step"), [("time", 0, 0.5), ("created_at", 1.6e9, 3600), ("x", 1.6e12, 1e6)])
def test_time_in_numbers_counts_in_any_order(name, start, step, order):
    frame = walks(600, 15).assign(**{name: start + step * np.arange(600)}).sort_values([order, "day"])
    data = prepared(frame.drop(columns="day"))
    assert (np.diff(data.groups.sort_index()) != 0).sum() + 1 == data.groups.nunique() == 10


@pytest.mark.parametrize("per_second", [1, 10**3, 10**9])
def test_unix_times_can_be_dates(per_second):
    frame = noise(60).assign(created_at=(1_600_000_000 + 3600 * np.arange(60)) * per_second)
    assert prepared(frame, types={"created_at": "date"}).X.created_at[1] == pd.Timestamp("2020-09-13 13:26:40")
