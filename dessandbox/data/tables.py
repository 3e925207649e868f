"""Reading a table from Python, with the same code that reads a file's cells."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dessandbox.arrays import as_pandas
from dessandbox.data.dataset import DataError, Dataset
from dessandbox.data.reading.assemble import assemble
from dessandbox.data.reading.columns import read_frame
from dessandbox.data.reading.settings import Reading


def from_table(
    table: Any, labels: Any, groups: Any, name: str, reading: Reading | None = None, every_class: bool = False
) -> Dataset:
    """`labels` and `groups` are values, or the name of a column. See `assemble` for `every_class`."""
    table, reading = as_pandas(table), reading or Reading()
    if np.ndim(table) != 2 or hasattr(table, "toarray"):
        raise DataError(
            "A scene shows rows in their columns, so it needs a DataFrame or a dense 2-D array. For documents or "
            'sparse rows, fit a method itself, such as make_method("knop", pool).fit(rows, labels).'
        )
    frame = pd.DataFrame(table).copy(deep=False)
    frame.columns = frame.columns.to_flat_index()
    labels = _column(frame, labels, "labels", "class")
    if pd.api.types.is_float_dtype(frame[labels]) and (frame[labels].dropna() % 1).any():
        raise DataError(
            "The labels are measurements, and regression is not supported. Give classes, or bin them first."
        )
    groups = None if groups is None else _column(frame, groups, "groups", "group")
    columns = read_frame(frame, reading.layout)
    if any(frame.index.names) or isinstance(frame.index, pd.DatetimeIndex | pd.PeriodIndex):
        index = frame.index.to_frame().rename(columns={0: "index"})
        columns = replace(columns, index=tuple(read_frame(index).columns))
    elif frame.index.has_duplicates or frame.index.nlevels > 1:
        index = frame.index.to_frame().add_prefix("index ").rename(columns={"index 0": "index"})
        columns = replace(columns, unnamed_index=tuple(read_frame(index).columns))
    by_label = {column.label: column for column in columns.columns}
    return assemble(columns, name, reading.but(target=by_label[labels].name), by_label.get(groups), every_class)


def from_dataset(data: Dataset, reading: Reading) -> Dataset:
    """A data set that was built by hand, read as its table would be. It keeps its classes."""
    frame = data.X.copy(deep=False)
    reading = reading.but(types=dict.fromkeys(data.identifiers, "ignore") | dict(reading.types))
    if data.parts is not None:
        name = _column(frame, data.parts.set_axis(frame.index), "parts", "part")
        reading = reading.but(parts=False if reading.parts is False else str(name))
    labels, groups = (None if values is None else values.set_axis(frame.index) for values in (data.y, data.groups))
    read = from_table(frame, labels, groups, data.name, reading, every_class=True)
    return replace(read, notes=(*data.notes, *read.notes), declared_classes=data.declared_classes)


def _column(frame: pd.DataFrame, given: Any, what: str, unnamed: str) -> Any:
    """The name of the column that holds these values. It is added if the frame lacks it."""
    if isinstance(given, str):
        if given not in frame:
            raise DataError(f"{what} names the column {given!r}, which the table lacks.")
        return given
    given = as_pandas(given)
    values = given.squeeze("columns") if isinstance(given, pd.DataFrame) else given
    if np.shape(values) != (len(frame),):
        raise DataError(f"The table has {len(frame):,} rows, but {what} has the shape {np.shape(values)}.")
    index = values.index if isinstance(values, pd.Series) else frame.index
    if not index.equals(frame.index) and Counter(index) == Counter(frame.index):
        raise DataError(f"The table and its {what} have the same index in another order. Put both in one order.")
    values = pd.Series(values).set_axis(frame.index)
    name = unnamed if values.name in (None, "") else values.name
    while name in frame and not values.equals(frame[name]):
        name = f"{name}'"
    frame[name] = values
    return name
