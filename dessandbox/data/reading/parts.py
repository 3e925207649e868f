"""A column that says which rows are for training, validation and testing."""

import numpy as np
import pandas as pd

from dessandbox.arrays import Labels
from dessandbox.data.dataset import PARTS, DataError
from dessandbox.data.reading.column import USUAL_NAMES, Column

_SPELLINGS = (
    ("train", "training", "trn"),
    ("val", "valid", "validate", "validation", "dev", "dsel"),
    ("test", "testing", "tst", "holdout"),
)
_PART_OF = {spelling: part for part, spellings in zip(PARTS, _SPELLINGS, strict=True) for spelling in spellings}
PLAIN_NAMES = {"split", "part", "partition", "set", "subset", "fold"}


def find_parts(columns: list[Column]) -> Column | None:
    """The column whose values all name parts, or which is plainly named and names some."""
    found = []
    for column in columns:
        if column.texts is None or column.name.casefold() in USUAL_NAMES or column.n_values > 20:
            continue
        named = _named(column)[~column.gaps]
        plain = not PLAIN_NAMES.isdisjoint(column.words.split())
        if len(set(named) - {None}) >= 2 and (plain or None not in named):
            found.append((not plain, column))
    return min(found, key=lambda pair: pair[0])[1] if found else None


def read_parts(column: Column) -> pd.Series:
    """Each row's part. A row without one is a training row."""
    named = _named(column)
    if len(odd := column.written_at(pd.isna(named) & ~column.gaps)):
        raise DataError(
            f"The column {column.name!r} names the rows' parts, but {odd[0][:30]!r} is not train, validation or test. "
            "Correct it, or set the column's type to ignore."
        )
    return pd.Series(np.where(column.gaps, PARTS[0], named)[column.codes], name=column.name, dtype="str")


def notes_on_parts(parts: pd.Series, blank: int, groups: pd.Series | None) -> list[str]:
    """What follows from the named parts, beyond the sizes."""
    notes = [f"Rows without a {parts.name!r} are training rows ({blank:,})."] if blank else []
    if PARTS[0] in set(parts):
        notes += [
            f"No row is named as a {part} row, so some training rows are." for part in PARTS if part not in set(parts)
        ]
    if groups is not None and (crossing := int((parts.groupby(groups).nunique() > 1).sum())):
        notes.append(
            f"Scores may be inflated: {parts.name!r} overrules the groups, "
            f"and puts the related rows of {crossing:,} of them in different parts."
        )
    return notes


def _named(column: Column) -> Labels:
    return np.array([_PART_OF.get(text.strip().casefold()) for text in column.written], dtype=object)
