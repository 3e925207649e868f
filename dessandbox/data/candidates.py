"""The ways in which a table's columns, and the order of its rows, could divide the rows into groups."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from dessandbox.arrays import Bools, Ints, numbered_groups
from dessandbox.data.reading.column import Column
from dessandbox.data.reading.identifiers import ROW_NUMBERS
from dessandbox.data.reading.numbers import read_unix_times

MIN_GROUPS = 10
MIN_STRETCHES, MIN_STRETCH_ROWS = 20, 8


@dataclass(frozen=True, eq=False)
class Grouping:
    """One way to divide the rows.

    Attributes
    ----------
    kind : {"value", "start", "stretch", "order", "copies", "alike"}
        What the rows of a group share: a column's value, the start of it, a stretch of time, a stretch of the table,
        or all or most features.
    name : str
        The column, if there is one.
    groups : array of int
        Each row's group, from 0.
    by_code : bool
        Whether it goes by texts or whole numbers, which could be the names of subjects.
    """

    kind: Literal["value", "start", "stretch", "order", "copies", "alike"]
    name: str
    groups: Ints
    by_code: bool = False


def group_codes(column: Column) -> Ints:
    """Each row's group, numbered from 0. A row without a value is a group of its own, unless cells were merged."""
    return _groups_of(column.labels(), column)


def _groups_of(cells: pd.Series, column: Column) -> Ints:
    return numbered_groups(cells.ffill() if is_merged(column) else cells)


def is_merged(column: Column) -> bool:
    """Whether each value stands only on the first of its rows, as a spreadsheet's merged cells are exported."""
    gaps = column.gaps[column.codes]
    if gaps[0] or gaps.mean() < 0.2 or column.counts[~column.gaps].mean() > 1.05:
        return False
    return bool(np.bincount(np.cumsum(~gaps)).max() <= len(gaps) / 3)


def groupings_by(column: Column, kept: Bools) -> Iterator[Grouping]:
    """The groupings of the `kept` rows that this column allows. Its name plays no part."""
    if column.n_values < MIN_GROUPS:
        return
    if column.n_values < 0.95 * len(kept):
        # Numbers need no spellings, which take long to compare.
        cells = pd.Series(column.codes).mask(column.gaps[column.codes]) if column.kind == "number" else column.labels()
        groups = _groups_of(cells, column)
        by_code = column.kind != "date" and not (column.values[np.isfinite(column.values)] % 1).any()
        yield Grouping("value", column.name, _compact(groups[kept]), by_code)
    if column.is_identifier and column.strays.any():
        for starts in _starts(column):
            yield Grouping("start", column.name, _compact(starts[kept]), by_code=True)
    times = _times(column)
    # Row numbers say no more than the order of the rows.
    if times is not None and not (column.reason == ROW_NUMBERS and (np.diff(times) > 0).all()):
        yield from (Grouping("stretch", column.name, groups) for groups in _stretches(times[kept]))


def groupings_by_order(y: pd.Series) -> list[Grouping]:
    """Stretches of consecutive rows, which may have been recorded one after the other."""
    labels, places = pd.factorize(y)[0], pd.Series(np.arange(len(y)))
    if (np.diff(labels) >= 0).all():  # sorting by class has kept the order within each class only
        places = places.groupby(labels).rank(pct=True)
    return [Grouping("order", "", groups) for groups in _stretches(places)]


def _stretches(times: Any) -> Iterator[Ints]:
    """Ever shorter stretches of these times. Rows of the same time stay together."""
    ranks = pd.Series(times).rank(method="min") - 1
    count = MIN_STRETCHES
    while count * MIN_STRETCH_ROWS <= len(ranks) or count == MIN_STRETCHES:
        yield _compact(ranks * count // ranks.count())
        count *= 2


def _compact(values: Any) -> Ints:
    """Numbered groups in half the usual memory, since a table has a grouping for nearly every column."""
    return numbered_groups(values).astype(np.int32)


def _starts(column: Column) -> Iterator[pd.Series]:
    """P007 of P007_v3: an identifier up to the end of its first number, and without its last part."""
    texts = pd.Series(column.written, dtype="str").mask(column.gaps)
    for pattern in (r"^(\D*\d+)\D.*$", r"^(.+)[-_./: ][^-_./: ]+$"):
        if texts.dropna().iloc[:1000].str.match(pattern).mean() > 0.9:
            yield texts.str.replace(pattern, r"\1", regex=True).iloc[column.codes]


def _times(column: Column) -> Any:
    """Each row's place in time, if the column could tell it: it holds dates, Unix times or evenly spaced numbers."""
    if column.notation.dates:
        return column.read_as("date")[column.codes]
    if column.strays.any() or column.n_values < 2 * MIN_STRETCHES:
        return None
    values = np.sort(column.values[~column.gaps])
    steps = np.diff(values)
    # A rounded measurement is evenly spaced too, but its values are not equally frequent.
    counts = column.counts[~column.gaps]
    is_regular = np.isclose(steps, np.median(steps), atol=0).mean() > 0.8 and (counts == np.median(counts)).mean() > 0.8
    is_unix = pd.notna(read_unix_times(values[[0, -1]])).all()
    return column.numbers() if is_regular or is_unix else None
