"""Copies and neighbours in time stay together, and unrelated rows are left alone."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

import dessandbox as ds
from benchmarks.tables import HONEST, LEAKING, visits
from dessandbox import work
from dessandbox.data.likeness import peak_numbers
from dessandbox.data.reading.settings import Reading
from dessandbox.data.tables import from_table
from dessandbox.errors import ReadingWarning
from dessandbox.server.budget import MOST_AT_ONCE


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


def made(make, seed=0, **reading):
    X, y = make(np.random.default_rng(seed))
    return prepared(X.assign(label=y), **reading)


SMALL_EFFECTS = {"few_copies", "patients_who_vary_much", "oversampled"}


@pytest.mark.parametrize("seed", [0, 1])
def test_subjects_that_no_grouping_parts_still_keep_it_from_helping(seed):
    X, y = LEAKING["overlapping_subjects"](np.random.default_rng(seed))
    scene = ds.explore(X, y, pool="local-linear", size=15)
    assert scene.data.groups is None and scene.parts.related_test.all()
    assert not scene.verdict(["knora-e", "ola"]).helps


@pytest.mark.parametrize("kind", [kind for kind in LEAKING if kind != "overlapping_subjects"])
def test_related_rows_are_found_and_a_large_effect_groups_them(kind):
    data, by_row = made(LEAKING[kind]), made(LEAKING[kind], group=False)
    assert (data.groups is None) == (kind in SMALL_EFFECTS)
    assert data.relatives is not None
    assert data.X.equals(by_row.X) and by_row.relatives is None and by_row.groups is None
    if data.groups is not None:
        assert data.groups.value_counts(normalize=True).max() <= 0.1
        assert remembered(data) < remembered(by_row) - 0.05


@pytest.mark.parametrize("kind", [kind for kind in HONEST if kind != "tight_clusters"])
def test_an_honest_table_is_split_by_row(kind):
    data = made(HONEST[kind])
    assert data.groups is None
    assert (data.relatives is None) == (kind != "diagnosis_codes")


def test_names_play_no_part():
    X, y = LEAKING["patients_by_code"](np.random.default_rng(0))
    found = [prepared(X.rename(columns={"Kennung": name}).assign(label=y)).groups for name in ("patient", "x", "患者")]
    assert all(groups.tolist() == pd.factorize(X.Kennung)[0].tolist() for groups in found)


def test_the_finest_grouping_that_removes_the_effect_is_taken():
    X, y = LEAKING["patients_by_number"](np.random.default_rng(0))
    data = prepared(X.assign(ward=X.paciente % 15, stay=2 * X.paciente + X.index % 2, label=y))
    assert data.groups.name == "paciente"


def test_a_usual_value_makes_no_group():
    X, y = LEAKING["copies"](np.random.default_rng(0))
    zeros = pd.DataFrame(0.0, range(600), X.columns).assign(label=False)
    data = prepared(pd.concat([X.assign(label=y), zeros], ignore_index=True))
    assert data.groups.value_counts().max() <= 8
    assert 0.17 < len(ds.split(data).y_test) / 1400 < 0.23


def test_a_declared_group_settles_it():
    data = prepared(COPIES, groups=np.arange(400) // 2)
    assert data.groups.nunique() == 200 and data.relatives is None


def test_predictions_alone_can_show_related_rows():
    rng = np.random.default_rng(0)
    once = pd.DataFrame(rng.random((100, 3)), columns=["a", "b", "c"]).assign(label=rng.integers(2, size=100))
    for features in ({}, {"topic": rng.choice(["x", "y"], 500)}):
        data = prepared(pd.concat([once] * 5, ignore_index=True).assign(**features), predictions=["a", "b", "c"])
        assert data.relatives.groups.tolist() == [*range(100)] * 5 and (data.groups is None) == bool(features)


def test_rows_that_are_sorted_by_a_feature_are_split_by_row():
    data = ds.load_dataset("spirals")
    assert prepared(data.X.assign(label=data.y).sort_values("x1", ignore_index=True)).groups is None


def test_near_copies_are_found_among_many_rows():
    rng = np.random.default_rng(0)
    who = rng.permutation(np.arange(9000) // 3)
    X = pd.DataFrame(rng.normal(size=(3000, 8))[who] + rng.normal(0, 0.02, (9000, 8)))
    data = prepared(X.assign(label=rng.integers(2, size=3000)[who]))
    assert together(data, who) and data.groups.nunique() > 2900


def narrow_near_copies(rng):
    return visits(rng, 400, 25, 3, 0.001)[1]


def many_categories(rng):
    return pd.DataFrame(rng.integers(50, size=(10_000, 2))).map("v{}".format).assign(x=rng.random(10_000))


@pytest.mark.parametrize("make", [narrow_near_copies, many_categories])
def test_the_test_reserves_the_memory_that_it_takes(make, monkeypatch):
    X, claims = make(np.random.default_rng(0)), []
    frame = X.assign(label=np.sin(10 * X.iloc[:, -1]) > 0)
    monkeypatch.setattr(work.supervisor, "claim", lambda nbytes, what, advice: claims.append(nbytes))
    tracemalloc.start()
    try:
        with ds.workers(1):
            prepared(frame)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < max(claims) < 5 * peak


@pytest.mark.parametrize("extra", [{}, {"id": np.arange(400)}, {"replicate": np.repeat([1, 2, 3, 4], 100)}])
def test_copies_stay_together_unless_undone(extra):
    data = prepared(COPIES.assign(**extra))
    assert data.groups.nunique() == 100 and together(data, COPIES.x0)
    (precaution,) = data.precautions
    assert prepared(COPIES.assign(**extra), **precaution.undo).groups is None
    sample = ds.subsample(data, 200)
    assert together(sample, sample.X.x0) and sample.relatives.groups.equals(sample.groups)


@pytest.mark.parametrize(
    "change",
    [
        lambda frame: frame.assign(day=frame.day.dt.strftime("%d.%m.%Y")),
        lambda frame: frame.assign(day=frame.day.astype("int64")),
        lambda frame: frame.assign(day=frame.day.dt.day_of_year + 0.5),
        lambda frame: frame.set_index("day"),
        lambda frame: frame.set_index(frame.pop("day").dt.to_period("D").rename(None)),
    ],
)
def test_time_is_found_in_any_form_and_order(change):
    frame = walks(900, 18, per_day=3).sample(frac=1, random_state=0)
    data = prepared(change(frame.copy()))
    assert data.groups.name.startswith("stretches of") and together(data, frame.day)


@pytest.mark.parametrize("rows", [40, 200, 2000])
def test_noise_raises_no_alarm_in_any_order(rows):
    for seed in range(3):
        frame = noise(rows, seed).assign(day=walks(rows, 1, per_day=5).day)
        assert prepared(frame).relatives is None
        assert prepared(frame.sort_values("label", ignore_index=True)).relatives is None


def test_the_copies_that_a_discrete_table_has_by_chance_are_no_groups():
    for rows in (30, 100, 1000):
        frame = pd.DataFrame(np.random.default_rng(rows).integers(3, size=(rows, 4)))
        assert prepared(frame.assign(label=frame[0] + frame[1] > 2)).groups is None


PATIENTS = np.arange(600) // 6
VISITS = (noise(100).iloc[PATIENTS, :3].reset_index(drop=True) + 0.25 * noise(600, 1).iloc[:, :3]).assign(
    label=noise(100, 2).label.array[PATIENTS]
)


@pytest.mark.parametrize("reading", [{}, {"group": "who"}])
@pytest.mark.parametrize("ids", [PATIENTS + 1000, [f"P{patient:03}" for patient in PATIENTS]])
def test_an_identifier_in_merged_cells_covers_the_rows_below(ids, reading):
    data = prepared(VISITS.assign(who=pd.Series(ids)[::6]), **reading)
    assert data.groups.nunique() == 100 and together(data, PATIENTS)


@pytest.mark.parametrize("form", ["P{:03}_v{}", "site1-{}-{}"])
def test_the_start_of_an_identifier_can_be_a_group(form):
    ids = [form.format(*divmod(row, 6)) for row in range(600)]
    data = prepared(VISITS.assign(sample=ids))
    assert data.groups.nunique() == 100 and together(data, PATIENTS)
    assert prepared(noise(600).assign(sample=ids)).groups is None


@pytest.mark.parametrize("name", [None, "who"])
def test_an_index_can_be_a_group(name):
    data = prepared(VISITS.set_axis(pd.Index(PATIENTS, name=name)).sample(frac=1, random_state=0))
    assert data.groups.nunique() == 100 and together(data, data.X.index)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_durations_infinities_and_huge_numbers_are_searched_for_near_copies_too():
    rng = np.random.default_rng(0)
    a, b, c = rng.normal(size=(3, 300))
    table = pd.DataFrame({"a": np.where(a > 2, np.inf, a), "b": 1e200 * b, "stay": pd.to_timedelta(c, "D")})
    data = prepared(table.assign(label=a + b + c > 0))
    assert data.groups is None and data.X.shape == (300, 3)


def test_named_parts_prevail_and_a_note_says_that_copies_cross_them():
    data = prepared(COPIES.assign(split=np.repeat(["train", "test"], [300, 100])))
    parts = ds.split(data)
    assert parts.y_test.index.tolist() == list(range(300, 400))
    assert set(parts.raw_train.x0).isdisjoint(parts.raw_val.x0) and "different parts" in data.notes[-1]


@pytest.mark.parametrize("run", [5, 20])
def test_stretches_of_time_remove_most_of_what_is_gained_by_remembering(run):
    tables = [walks(1000, run, seed) for seed in range(8)]
    assert np.mean([remembered(prepared(frame, group=False)) for frame in tables]) > 0.75
    assert np.mean([remembered(data, seed) for data in map(prepared, tables) for seed in range(4)]) < 0.61


def test_copies_that_lost_digits_are_copies():
    rounded = noise(100).astype(dict.fromkeys(["x0", "x1", "x2"], "float32"))
    assert prepared(pd.concat([noise(100), rounded])).groups.nunique() == 100


def test_a_measurement_that_decides_all_else_is_no_group():
    age = np.random.default_rng(0).integers(60, size=400)
    data = prepared(
        noise(400).pipe(lambda f: f.assign(age=age, x0=f.x0 + age, x1=f.x1 + age, x2=f.x2 - age, label=age > 30))
    )
    assert data.groups is None and "age" in data.X


def test_a_data_set_built_by_hand_is_guarded_unless_it_is_taken_as_is():
    X = COPIES.drop(columns="label").assign(id=range(400))
    given = ds.Dataset(X, COPIES.label, "mine", parts=np.repeat(["training", "test"], [300, 100]))
    with pytest.warns(UserWarning, match="Identical rows.*'id'"):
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


@pytest.mark.parametrize("by", ["x0", "label"])
def test_the_index_of_stacked_tables_is_harmless(by):
    data = prepared(pd.concat([noise(200, seed).sort_values(by, ignore_index=True) for seed in range(3)]))
    assert data.groups is None and not any("index" in note for note in data.notes)


@pytest.mark.parametrize("per_second", [1, 10**3, 10**9])
def test_unix_times_can_be_dates(per_second):
    frame = noise(60).assign(created_at=(1_600_000_000 + 3600 * np.arange(60)) * per_second)
    assert prepared(frame, types={"created_at": "date"}).X.created_at[1] == pd.Timestamp("2020-09-13 13:26:40")


def test_a_long_table_with_many_categories_fits_the_servers_memory():
    assert 8 * peak_numbers(rows=300_000, columns=20, encoded=150) < 0.75 * MOST_AT_ONCE
