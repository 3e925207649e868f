"""A labelled table, and the error for one that cannot be used."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from dessandbox.arrays import Labels, as_pandas, plain_labels
from dessandbox.data.display import Display
from dessandbox.data.notes import Note, Precaution
from dessandbox.data.predictions.marks import Mark
from dessandbox.errors import ReadingWarning, UserError, warn

PARTS = ("training", "validation", "test")


class DataError(UserError):
    """The data cannot be used as it is. The message names the cause."""


class UnfinishedDrawingError(DataError):
    """A drawing needs more points. The message is a hint that says which."""


@dataclass(frozen=True, eq=False)
class Relatives:
    """Rows that the reader found to be related, though nobody declared them a group.

    Attributes
    ----------
    groups : pandas.Series
        Each row's group.
    new, known : str
        The words for future rows from other groups, and from these groups.
    """

    groups: pd.Series
    new: str
    known: str


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table of features as written, with a label for each row.

    Parameters
    ----------
    X : pandas.DataFrame or array-like of shape (n_rows, n_columns)
        Numeric columns are numbers, and the others are typed as a file's are. Any may have missing values.
    y : pandas.Series or array-like of shape (n_rows,)
        The labels, matched with the rows by position.
    name : str, default="data"
        What reports call the data.
    notes : tuple of str, default=()
        What a user should know about it.
    groups : pandas.Series or array-like of shape (n_rows,), default=None
        Rows that share a value, such as one patient's visits, stay on one side of every split.
    parts : pandas.Series or array-like of shape (n_rows,), default=None
        "training", "validation" or "test" for each row, which `split` then keeps to.
    frame : pandas.DataFrame, default=None
        The two corners of the canvas that the rows were drawn on. Scaling and maps go by it.
    declared_classes : tuple, default=()
        Classes that keep their place among `classes` even without rows.
    identifiers : tuple, default=()
        Columns that only name rows or groups. Models that were fitted on them get them, and nothing else does.
    as_is : bool, default=False
        Whether scenes, setups and studies take it unchanged, as they do the catalog's sets. Otherwise they read it as
        they do a DataFrame, which leaves out identifiers and keeps related rows together.
    display : PictureDisplay or TextDisplay, default=None
        How a row is shown to people. A text's column gets the type "text", and a picture's pixels share one scale.
    costs : dict, default={}
        What each member of the saved predictions costs for one row, by its name. For "sentences", in milliseconds.
    colour_by : column name, default=None
        A column of a few categories that is no feature, by which the map can be coloured. Saved pages hold it.
    fields, written
        From the reader: how it read each column, and the columns as they were before, the left-out ones too.
        A file's are indexed by their row in it, from 1.
    marks
        From the reader: what the user declared about each column of saved predictions.
    predictions, rare_classes
        From the reader: the columns that hold saved predictions, and the classes that it dropped, which they may name.
    relatives
        From the reader: rows that seem related. If that matters much, they are the `groups` too.

    Examples
    --------
    >>> Dataset([[1.0], [2.5], [4.0]], ["low", "low", "high"]).class_counts
    {'high': 1, 'low': 2}
    """

    X: pd.DataFrame
    y: pd.Series
    name: str = "data"
    notes: tuple[Note, ...] = ()
    groups: pd.Series | None = None
    precautions: tuple[Precaution, ...] = ()
    parts: pd.Series | None = None
    frame: pd.DataFrame | None = None
    declared_classes: tuple[Any, ...] = ()
    identifiers: tuple[Any, ...] = ()
    as_is: bool = False
    fields: Mapping[Hashable, Any] = field(default_factory=dict, repr=False)
    written: pd.DataFrame | None = field(default=None, repr=False)
    predictions: tuple[Hashable, ...] = ()
    rare_classes: tuple[Any, ...] = ()
    relatives: Relatives | None = field(default=None, repr=False)
    marks: tuple[Mark, ...] = ()
    display: Display | None = field(default=None, repr=False)
    costs: Mapping[str, float] = field(default_factory=dict, repr=False)
    colour_by: Hashable | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "notes", tuple(note if isinstance(note, Note) else Note(note) for note in self.notes))
        if not isinstance(self.X, pd.DataFrame):
            object.__setattr__(self, "X", pd.DataFrame(as_pandas(self.X)))
        object.__setattr__(self, "y", plain_labels(pd.Series(as_pandas(self.y))))
        if len(self.X) != len(self.y):
            raise DataError(f"X has {len(self.X)} rows, but y has {len(self.y)} labels.")
        if self.display and (absent := [column for column in self.display.columns if column not in self.X]):
            raise DataError(f"display names the column {absent[0]!r}, which X lacks.")
        if self.groups is not None:
            object.__setattr__(self, "groups", pd.Series(self.groups))
            if len(self.groups) != len(self.y):
                raise DataError(f"X has {len(self.X)} rows, but groups has {len(self.groups)} values.")
        if self.parts is not None:
            object.__setattr__(self, "parts", pd.Series(self.parts))
            if len(self.parts) != len(self.y) or not self.parts.isin(PARTS).all():
                raise DataError(f"parts needs one of {', '.join(PARTS)} for each of the {len(self.y)} rows.")

    def announced(self) -> "Dataset":
        """Warn once about what the reader left out or grouped, and return the data set."""
        if cautions := [note for note in self.notes if note.kind == "caution"]:
            warn(" ".join(cautions), ReadingWarning)
        return self

    @property
    def classes(self) -> Labels:
        """The classes, sorted. Its position gives a class its colour."""
        present = np.unique(np.asarray(self.y.unique()))
        return np.union1d(present, self.declared_classes) if self.declared_classes else present

    @property
    def n_features(self) -> int:
        """How many columns `X` has, besides any predictions."""
        return sum(column not in self.predictions for column in self.X)

    @property
    def positive(self) -> Any:
        """Of two classes the rarer, or in a tie the later in sorted order. With more classes, None."""
        classes = np.unique(np.asarray(self.y.unique()))
        return classes[int(2 * (self.y == classes[1]).sum() <= len(self.y))] if len(classes) == 2 else None

    @property
    def class_counts(self) -> dict[str, int]:
        return {str(label): int(count) for label, count in self.y.value_counts().sort_index().items()}
