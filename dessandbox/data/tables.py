"""A data set from a table that a user has in Python."""

import warnings
from collections import Counter
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from dessandbox.data.dataset import DataError, Dataset

LEAST_ROWS = 10  # a class
EXPECTED_REPEATS = 10  # measurements would then all differ in about one table of 20,000


def from_table(table: Any, labels: Any, groups: Any, name: str) -> Dataset:
    """`labels` and `groups` are values, or the name of a column.

    The labels' own column is taken out, under any name. Row numbers and the groups' column stay, but only for the
    user's models.
    """
    if (not isinstance(table, pd.DataFrame) and np.ndim(table) != 2) or hasattr(table, "toarray"):
        raise DataError(
            "A scene shows rows in their columns, so it needs a DataFrame or a dense 2-D array. For documents or "
            'sparse rows, fit a method itself, such as make_method("knop", pool).fit(rows, labels).'
        )
    frame = pd.DataFrame(table).infer_objects()
    y, by = _column(frame, labels, "labels"), None if groups is None else _column(frame, groups, "groups")
    if _is_column(frame, y):
        frame = frame.drop(columns=y.name)
    if pd.api.types.is_float_dtype(y) and (y.dropna() % 1).any():
        raise DataError(
            "The labels are measurements, and regression is not supported. Give classes, or bin them first."
        )
    leaks = [column for column, values in frame.items() if _spells(values, y)]
    told = [f"{column!r} is the labels over again, so it is left out. To keep it, pass a Dataset." for column in leaks]
    for note in told:
        warnings.warn(note, UserWarning, stacklevel=3)
    frame = frame.drop(columns=leaks)
    identifiers = [column for column, values in frame.items() if _numbers_the_rows(values)]
    if by is not None and _is_column(frame, by):
        identifiers = list(dict.fromkeys([*identifiers, by.name]))
    notes = [f"{column!r} only names rows or groups, so distances and recipes leave it out." for column in identifiers]
    y = y.rename("class") if y.name is None else y
    return Dataset(frame, y, name, (*told, *notes), by, identifiers=tuple(identifiers))


def _column(frame: pd.DataFrame, given: Any, what: str) -> pd.Series:
    if isinstance(given, str):
        if given not in frame:
            raise DataError(f"{what} names the column {given!r}, which the table lacks.")
        return frame[given]
    values = given.squeeze("columns") if isinstance(given, pd.DataFrame) else given
    if np.shape(values) != (len(frame),):
        raise DataError(f"The table has {len(frame):,} rows, but {what} has the shape {np.shape(values)}.")
    index = values.index if isinstance(values, pd.Series) else frame.index
    if not index.equals(frame.index) and Counter(index) == Counter(frame.index):
        raise DataError(f"The table and its {what} have the same index in another order. Put both in one order.")
    return pd.Series(values).infer_objects().set_axis(frame.index)


def _is_column(frame: pd.DataFrame, values: pd.Series) -> bool:
    return values.name in frame and values.equals(frame[values.name])


def _spells(values: pd.Series, y: pd.Series) -> bool:
    """Whether each value stands for one class, and each class has one value, on more rows than chance would allow."""
    codes, classes = pd.factorize(y)
    with suppress(TypeError):  # a column of lists cannot be compared
        return len(y) >= LEAST_ROWS * len(classes) > LEAST_ROWS and np.array_equal(pd.factorize(values)[0], codes)
    return False


def _numbers_the_rows(values: pd.Series) -> bool:
    """Whole numbers that all differ, though they lie so close that measurements would have repeated."""
    if not pd.api.types.is_integer_dtype(values) or not values.is_unique or values.isna().any():
        return False
    return len(values) ** 2 / 2 / (int(values.max()) - int(values.min()) + 1) >= EXPECTED_REPEATS
