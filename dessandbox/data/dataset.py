"""A labelled table, and the error for one that cannot be used."""

from dataclasses import dataclass

import pandas as pd

from dessandbox.errors import UserError


class DataError(UserError):
    """The data cannot be used as it is. The message names the cause."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """Features `X` before encoding, labels `y`, and `notes` on what a user should know about them.

    Numeric columns of `X` are numbers and all others are categories; either may have missing values.
    Rows that share a value of `groups` stay on one side of every split.
    """

    X: pd.DataFrame
    y: pd.Series
    name: str = "data"
    notes: tuple[str, ...] = ()
    groups: pd.Series | None = None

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
