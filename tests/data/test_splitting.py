import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dessandbox as ds
from dessandbox.data.splitting import partition


@given(st.lists(st.integers(3, 40), min_size=2, max_size=6), st.integers(0, 99))
def test_every_row_goes_to_one_part_and_every_class_to_all(sizes, seed):
    y = np.repeat(np.arange(len(sizes)), sizes)
    parts = partition(y, [0.6, 0.2, 0.2], seed)
    assert sorted(np.concatenate(parts)) == list(range(len(y)))
    for part, share in zip(parts, [0.6, 0.2, 0.2], strict=True):
        counts = np.bincount(y[part], minlength=len(sizes))
        assert counts.min() >= 1
        assert np.abs(counts - share * np.array(sizes)).max() < 2


def test_groups_stay_on_one_side():
    groups = pd.Series(np.repeat(np.arange(40), np.arange(40) % 7 + 1))
    data = ds.Dataset(pd.DataFrame({"x": np.arange(len(groups))}), groups % 2, groups=groups)
    tests = set()
    for seed in range(5):
        parts = ds.split(data, seed)
        train, val, test = (set(groups[y.index]) for y in (parts.y_train, parts.y_val, parts.y_test))
        assert not (train & val or train & test or val & test)
        assert len(parts.y_test) / len(groups) == pytest.approx(0.2, abs=0.06)
        assert parts.y_val.nunique() == parts.y_test.nunique() == 2
        tests.add(frozenset(test))
    assert len(tests) == 5


def test_the_encoding_learns_from_training_rows_alone():
    X = pd.DataFrame(
        {"n": [0, np.nan, 10, 4, 99, np.inf], "t": ["a", "b", None, "a", "new", "b"], "flat": [1] * 4 + [5, 1]}
    )
    parts = ds.Split.from_rows(ds.Dataset(X, pd.Series([0, 1] * 3)), np.arange(4), np.array([4]), np.array([5]))
    assert parts.X_train.columns.tolist() == ["n", "flat", "t = (missing)", "t = a", "t = b"]
    assert parts.X_train.n.tolist() == [0, 0.4, 1, 0.4]
    assert parts.X_val.to_numpy().tolist() == [[9.9, 0, 0, 0, 0]]
    assert parts.X_test.to_numpy().tolist() == [[0.4, 0, 0, 0, 1]]


def test_a_subsample_is_stratified_seeded_and_noted():
    data = ds.load_dataset("moons", imbalance=3)
    sample = ds.subsample(data, 100, seed=1)
    assert sample.class_counts == {"A": 75, "B": 25}
    assert sample.X.equals(ds.subsample(data, 100, seed=1).X)
    assert "100 of the 1,000 rows" in sample.notes[-1]
    assert ds.subsample(data, 1000) is data


@pytest.mark.parametrize(
    ("y", "cause"), [([1] * 9, "two classes"), ([0, 1], "too few rows"), ([0, 1, None], "no label")]
)
def test_data_that_cannot_be_split_is_refused(y, cause):
    with pytest.raises(ds.DataError, match=cause):
        ds.split(ds.Dataset(pd.DataFrame({"x": range(len(y))}), pd.Series(y)))


def test_with_few_groups_every_group_gets_tested_by_some_seed():
    groups = np.repeat(np.arange(5), [130, 100, 80, 50, 40])
    tests = [partition(np.arange(400) % 2, [3, 1, 1], seed, groups)[2] for seed in range(20)]
    assert set(groups[np.concatenate(tests)]) == set(range(5))
