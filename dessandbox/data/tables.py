"""The ways in for a user's table: a file, a DataFrame or a data set built by hand. All are read by the same code."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from dessandbox.arrays import as_pandas
from dessandbox.data.assembly import assemble
from dessandbox.data.dataset import DataError, Dataset
from dessandbox.data.display import PictureDisplay
from dessandbox.data.encoding import is_list_of_texts
from dessandbox.data.reading import read_bytes, read_table
from dessandbox.data.reading.columns import read_frame
from dessandbox.data.reading.settings import Reading

TEXT_COLUMN = "text"  # the name that bare texts get


def read_dataset(
    path: str | Path,
    target: str | None = None,
    *,
    group: str | Literal[False] | None = None,
    types: Mapping[str, str] | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    parts: str | Literal[False] | None = None,
    predictions: Sequence[str] = (),
    picture: str | tuple[int, int] | None = None,
) -> Dataset:
    """Read a table with a class column.

    Settings left as None are inferred from the file. Columns are given by name or by number from 1.

    Parameters
    ----------
    path : str or Path
        Delimited text, a workbook, Parquet, JSON lines, ARFF, KEEL, Orange, LIBSVM or MATLAB; also zipped or gzipped.
    target : str, optional
        The column to predict.
    group : str or False, optional
        Rows that share its value stay together in every split. False splits by row. By default, the reader
        measures whether rows are related, and keeps them together if that matters.
    types : mapping of str to {"number", "category", "date", "text", "embedding", "ignore"}, optional
        Columns' types. With any but "ignore", a column is kept even if it would be left out.
        A "text" is shown as written, and embedded for distances. An "embedding" holds lists of numbers of one length.
    separator : str, optional
        One character, or "comma", "semicolon", "tab", "pipe" or "space".
    decimal : {"point", "comma"}, optional
        The decimal mark.
    header : bool, optional
        Whether the first row names the columns.
    sheet : str, optional
        The sheet of a workbook, or the file within a zip.
    encoding : str, optional
        The encoding of a text file, such as "cp1250".
    parts : str or False, optional
        The column that says train, validation or test for each row. By default it is a column with such values,
        if there is one. False leaves that column out and splits at random.
    predictions : list of str, optional
        Columns that hold models' saved predictions. They are not features, and the pool "from-file" reads them.
        To state a column's member or class, write "MEMBER=COLUMN:CLASS".
    picture : str or (int, int), optional
        Shows each row as a grey picture of this height and width, such as "28x28". Its pixels are the columns of
        numbers, line by line. If there are others too, name the first pixel's column: "28x28:pixel1".

    Returns
    -------
    Dataset
        Its `notes` list everything that was done, and its `precautions` the safe defaults that can be undone.
        One warning names what was left out.

    Raises
    ------
    UnclearTargetError
        If several columns could be the target. Its `candidates` names them, likeliest first.
    DataError
        If the file cannot be read safely. The message names the cause, and the setting to give.

    Notes
    -----
    A workbook gives the saved values of its formulas. Orange's meta, ignore and weight columns are left out, as are
    bytes and records in Parquet and JSON. In a MATLAB file, the largest matrix holds the features, and a vector of the
    same length the classes. A line with the wrong number of cells is refused.

    Empty cells, ?, NA, N/A, #N/A, NaN, null and infinity are missing values. Times of day become hours, so 10:30 is
    10.5. The type "date" also reads Unix times.

    A target looks continuous, and is refused, if it has numbers that differ in over half the rows, fractions with over
    5 values, or over 20 whole numbers without a name such as class.

    A column of parts may say val, valid or dev for validation. With only dev and test, it needs a name such as split.
    """
    reading = Reading(target, group, tuple((types or {}).items()), separator, decimal, header, sheet, encoding, parts)
    reading = reading.but(predictions=predictions, picture=picture)
    return assemble(read_table(read_bytes(path), reading.format_options), Path(path).name, reading).announced()


def from_table(
    table: Any, labels: Any, groups: Any, name: str, reading: Reading | None = None, every_class: bool = False
) -> Dataset:
    """`labels` and `groups` are values, or the name of a column. See `assemble` for `every_class`."""
    table, reading = as_pandas(table), reading or Reading()
    if is_list_of_texts(table):
        texts = pd.Series(table)
        table = texts.to_frame(texts.name if isinstance(texts.name, str) and texts.name else TEXT_COLUMN)
        reading = reading.but(types={table.columns[0]: "text"} | dict(reading.types))
    if np.ndim(table) == 3:
        n_rows, height, width = np.shape(table)
        raise DataError(
            f"The array has shape {(n_rows, height, width)}, but a scene needs one row for each instance. For "
            f'pictures, pass X.reshape({n_rows}, -1) with reading={{"picture": "{height}x{width}"}}.'
        )
    if np.ndim(table) != 2 or hasattr(table, "toarray"):
        raise DataError(
            "A scene shows rows in their columns, so it needs a DataFrame, a dense 2-D array or a list of texts. For "
            'dicts or sparse rows, fit a method itself, such as make_method("knop", pool).fit(rows, labels).'
        )
    frame = pd.DataFrame(table).copy(deep=False)
    frame.columns = frame.columns.to_flat_index()
    labels = _column(frame, labels, "labels", "class")
    if pd.api.types.is_float_dtype(frame[labels]) and (frame[labels].dropna() % 1).any():
        raise DataError(
            "The labels are measurements, and regression is not supported. Give classes, or bin them first."
        )
    groups = None if groups is None else _column(frame, groups, "groups", "group")
    columns = read_frame(frame, reading.format_options)
    if any(frame.index.names) or not isinstance(frame.index, pd.RangeIndex):
        columns = replace(columns, index=tuple(read_frame(_index_levels(frame.index)).columns))
    by_label = {column.label: column for column in columns.columns}
    return assemble(columns, name, reading.but(target=by_label[labels].name), by_label.get(groups), every_class)


def from_dataset(data: Dataset, reading: Reading) -> Dataset:
    """A data set that was built by hand, read as its table would be. It keeps its classes."""
    frame = data.X.copy(deep=False)
    types = dict.fromkeys(data.identifiers, "ignore")
    if data.display:
        types |= dict.fromkeys(data.display.columns, "number" if isinstance(data.display, PictureDisplay) else "text")
    reading = reading.but(types=types | dict(reading.types))
    if data.parts is not None:
        name = _column(frame, data.parts.set_axis(frame.index), "parts", "part")
        reading = reading.but(parts=False if reading.parts is False else str(name))
    labels, groups = (None if values is None else values.set_axis(frame.index) for values in (data.y, data.groups))
    read = from_table(frame, labels, groups, data.name, reading, every_class=True)
    notes, display = (*data.notes, *read.notes), data.display or read.display
    return replace(read, notes=notes, declared_classes=data.declared_classes, display=display, costs=data.costs)


def _index_levels(index: pd.Index) -> pd.DataFrame:
    unnamed = ["index"] if index.nlevels == 1 else [f"index {level}" for level in range(index.nlevels)]
    names = [default if name is None else name for name, default in zip(index.names, unnamed, strict=True)]
    return pd.DataFrame({name: index.get_level_values(level) for level, name in enumerate(names)})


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
