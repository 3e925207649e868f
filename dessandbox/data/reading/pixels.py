"""The columns that a user declares to be a picture."""

import re
from typing import NamedTuple

from dessandbox.data.dataset import DataError
from dessandbox.data.reading.column import Column
from dessandbox.data.reading.columns import Columns, listed

_SETTING = re.compile(r"\s*([1-9]\d{0,4})\s*[x×]\s*([1-9]\d{0,4})\s*(?::(.+))?", re.I)


class Pixels(NamedTuple):
    """A picture's `columns`, line by line, and its `shape`: the height and the width."""

    columns: list[Column]
    shape: tuple[int, int]


def find_pixels(setting: str, table: Columns, free: list[Column]) -> Pixels:
    """The pixels that a setting such as "28x28" or "28x28:pixel1" means, among the columns that have no other role."""
    found = _SETTING.fullmatch(setting)
    if found is None:
        raise DataError(
            "picture must be the height and width of a grey picture, such as 28x28, and may name the first pixel's "
            f"column, as in 28x28:pixel1; got {setting[:40]!r}."
        )
    height, width, first = int(found[1]), int(found[2]), found[3]
    needed = height * width
    size = f"A picture of {height} by {width} needs {needed:,} columns of numbers"

    if first is None:
        columns = [column for column in free if column.kind == "number"]
        if len(columns) != needed:
            advice = f" Name the first pixel's column, as in {height}x{width}:COLUMN." if len(columns) > needed else ""
            raise DataError(f"{size}, but the table has {len(columns):,}.{advice}")
        return Pixels(columns, (height, width))

    start = table.find(first)
    if start not in free:
        raise DataError(f"{start.name!r} cannot be the first pixel, since it is left out or has another role.")
    columns = free[free.index(start) :][:needed]
    if len(columns) < needed:
        raise DataError(f"{size}, but from {start.name!r} on the table has {len(columns):,}.")
    if others := [column for column in columns if column.kind != "number" and column.strays.any()]:
        raise DataError(f"{size} in a row, but there are other values in {listed(others)}.")
    return Pixels(columns, (height, width))
