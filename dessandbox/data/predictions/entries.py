"""The entries of the reading setting `predictions`: COLUMN, or in full MEMBER=COLUMN:CLASS."""

from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress

from dessandbox.data.dataset import DataError
from dessandbox.data.predictions.marks import Mark
from dessandbox.data.reading.columns import Columns


def read_marks(entries: Iterable[str], table: Columns) -> tuple[Mark, ...]:
    """One mark for each column that the entries name. Its `column` is the column's label in the table."""
    marks: dict[Hashable, Mark] = {}
    for entry in entries:
        mark = read_mark(entry, table)
        earlier = marks.setdefault(mark.column, mark)
        if earlier == Mark(mark.column):
            marks[mark.column] = mark
        elif mark not in (earlier, Mark(mark.column)):
            raise DataError(f"The column {mark.column!r} is among the predictions twice: {earlier} and {mark}.")
    return tuple(marks.values())


def read_mark(entry: str, table: Columns) -> Mark:
    """A column's name may itself hold = or :, so the entry is divided wherever that leaves a column of the table."""
    ways = sorted(_ways_to_divide(entry), key=lambda way: -len(str(way.column)))
    names = {column.name.casefold() for column in table.columns}
    # By name first, since a class such as 1 is also a column's number.
    for way in sorted(ways, key=lambda way: str(way.column).casefold() not in names):
        with suppress(DataError):
            return way._replace(column=table.find(str(way.column)).label)
    return Mark(table.find(str(ways[-1].column)).label)  # raises, and lists the columns


def _ways_to_divide(entry: str) -> Iterator[Mark]:
    starts = [0, *(place + 1 for place, character in enumerate(entry) if character == "=")]
    ends = [len(entry), *(place for place, character in enumerate(entry) if character == ":")]
    for start in starts[:10]:
        for end in ends[:10]:
            if start <= end:
                member, of = entry[: max(start - 1, 0)].strip(), entry[end + 1 :].strip()
                yield Mark(entry[start:end].strip(), member or None, of or None)
