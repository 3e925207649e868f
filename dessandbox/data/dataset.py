"""A labelled table, and the error for one that cannot be used."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from dessandbox.errors import UserError


class DataError(UserError):
    """The data cannot be used as it is. The message names the cause."""


class Precaution(NamedTuple):
    """A safe default that the reader applied.

    Attributes
    ----------
    sentence : str
        What was done, and why. One of the data set's notes starts with it.
    label : str
        The words for a button that undoes it.
    undo : dict
        The reading settings that undo it, for `reading.but(**undo)` or `read_dataset`.
    """

    sentence: str
    label: str
    undo: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Features `X` before encoding, labels `y`, and `notes` on what a user should know about them.

    Numeric columns of `X` are numbers and all others are categories; either may have missing values.
    Rows that share a value of `groups` stay on one side of every split.
    `precautions` are the safe defaults that were applied when it was read from a file.
    """

    X: pd.DataFrame
    y: pd.Series
    name: str = "data"
    notes: tuple[str, ...] = ()
    groups: pd.Series | None = None
    precautions: tuple[Precaution, ...] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.X, pd.DataFrame):
            object.__setattr__(self, "X", pd.DataFrame(self.X))
        if not isinstance(self.y, pd.Series):
            object.__setattr__(self, "y", pd.Series(self.y))
        if len(self.X) != len(self.y):
            raise DataError(f"X has {len(self.X)} rows, but y has {len(self.y)} labels.")

    @property
    def class_counts(self) -> dict[str, int]:
        return {str(label): int(count) for label, count in self.y.value_counts().sort_index().items()}
