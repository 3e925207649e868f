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
PLAIN_NAMES = {"split", "part", "partition", "set", "subset", "dataset", "fold"}


def find_parts(columns: list[Column]) -> Column | None:
    """The column whose values name parts. Unless its name suggests that, all of them must, and beyond doubt."""
    found = []
    for column in columns:
        if column.texts is None or column.name.casefold() in USUAL_NAMES or column.n_values > 20:
            continue
        named = set(_named(column)[~column.gaps])
        is_suggested = not PLAIN_NAMES.isdisjoint(column.words.split())
        # Without training rows, dev and test may as well be two environments.
        is_doubtful = None in named or (PARTS[0] not in named and "dev" in column.keys)
        if len(named - {None}) >= 2 and (is_suggested or not is_doubtful):
            found.append((not is_suggested, column))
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


def describe_parts(parts: pd.Series, blank: int) -> str:
    """What the column of `parts` does. `blank` rows have no value in it."""
    sizes = ", ".join(f"{(parts == part).sum():,} {part}" for part in PARTS)
    sentences = [f"{parts.name!r} names the parts ({sizes} rows), and is not a feature."]
    if blank:
        sentences.append(f"Rows without a value are training rows ({blank:,}).")
    named = set(parts)
    if PARTS[0] in named:
        sentences += [
            f"No row is named as a {part} row, so some training rows are." for part in PARTS if part not in named
        ]
    return " ".join(sentences)


def _named(column: Column) -> Labels:
    return np.array([_PART_OF.get(text.strip().casefold()) for text in column.written], dtype=object)
