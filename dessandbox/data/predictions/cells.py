"""Reading single cells of predictions, as the reader would take them from a file."""

from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from dessandbox.arrays import Bools, Floats, Ints, Labels, are_numbers, places_among
from dessandbox.data.reading.column import Column
from dessandbox.data.reading.columns import read_column
from dessandbox.data.reading.numbers import Readings

MAX_COPIED_CELLS = 2**18
MAX_EXACT = 2**53  # whole numbers below this keep their value as floats


class SavedCells:
    """Rows that hold saved predictions. Each column is taken out, and matched with the classes, only once."""

    def __init__(self, rows: pd.DataFrame) -> None:
        self.frame = rows
        self._columns: dict[Hashable, pd.Series] = {}
        self._positions: dict[Hashable, Ints] = {}

    @classmethod
    def of(cls, rows: Any) -> "SavedCells":
        """Rows that are no DataFrame have no named columns, and so hold no predictions."""
        if isinstance(rows, SavedCells):
            return rows
        return cls(rows if isinstance(rows, pd.DataFrame) else pd.DataFrame())

    def __len__(self) -> int:
        return len(self.frame)

    def __contains__(self, column: Hashable) -> bool:
        return column in self._columns or column in self.frame

    def __getitem__(self, column: Hashable) -> pd.Series:
        if column not in self._columns:
            cells = self.frame[column]
            self._columns[column] = cells.infer_objects() if cells.dtype == object else cells
        return self._columns[column]

    @cached_property
    def as_array(self) -> Floats | None:
        """A small table of numbers as one array, or None. On few rows, pandas takes longer to hand out its columns."""
        if self.frame.size > MAX_COPIED_CELLS:
            return None
        dtypes = self.frame.dtypes.tolist()
        is_numeric = all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in dtypes)
        return self.frame.to_numpy(float) if is_numeric else None

    def positions(self, column: Hashable, labels: Labels) -> Ints:
        """The `positions` of a column's cells among the `labels`. The result is shared, so it is read-only."""
        key = (column, *labels.tolist())
        if key not in self._positions:
            found = self._find(column, labels)
            found.flags.writeable = False
            self._positions[key] = found
        return self._positions[key]

    def _find(self, column: Hashable, labels: Labels) -> Ints:
        if are_numbers(labels) and all(abs(label) < MAX_EXACT for label in labels.tolist()):
            place = self.frame.columns.get_loc(column)  # no single number if the name is repeated
            if self.as_array is not None and isinstance(place, int):
                found = places_among(self.as_array[:, place], labels)
                if found.min(initial=0) >= 0:
                    return found
        return positions(self[column], labels)


def positions(cells: pd.Series, labels: Labels) -> Ints:
    """Each cell's position among the `labels`, or -1. Spellings that the reader merges, such as Yes and yes, match."""
    codes, distinct = pd.factorize(cells.to_numpy())
    exact = {label: place for place, label in enumerate(labels.tolist())}
    found = [exact.get(value, -1) for value in distinct.tolist()]
    if -1 in found:
        alike = {key: place for place, key in enumerate(_keys(labels))}
        found = [alike.get(key, -1) if at < 0 else at for at, key in zip(found, _keys(distinct), strict=True)]
    return np.array([*found, -1])[codes]


def gaps_in(values: Iterable[Any]) -> Bools:
    """Mark the values that the reader takes as missing."""
    column = _read_as_text("" if pd.isna(value) else value for value in values)[0]
    return column.gaps[column.codes]


def _read_as_text(values: Iterable[Any]) -> tuple[Column, Readings | None]:
    """The values as the reader would take them from a file."""
    return read_column("", pa.array(list(map(str, values)), pa.string()))


def _keys(values: Labels) -> list[float | str]:
    """What equal cells have in common: their number, since 007 may come as 7, or else their plainest spelling."""
    if values.dtype == np.float64:  # such as probabilities, which are too many to write out and read again
        return values.tolist()
    column = _read_as_text(values)[0]
    keys = [key if np.isnan(value) else value for key, value in zip(column.keys, column.values.tolist(), strict=True)]
    return [keys[code] for code in column.codes]


def numbers_in(cells: pd.Series) -> Floats:
    """The cells as numbers, with NaN where a cell is not a number."""
    if cells.dtype.kind in "biuf":
        return cells.to_numpy(float, na_value=np.nan)
    column, readings = _read_as_text(cells)
    assert readings is not None
    return readings.values(comma=readings.lead_of_comma > 0)[column.codes]
