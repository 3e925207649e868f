"""What each column of a table is for. The user's declarations come first, and the values decide the rest."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dessandbox.data.dataset import DataError
from dessandbox.data.predictions.entries import read_marks
from dessandbox.data.predictions.marks import Mark
from dessandbox.data.reading.column import KINDS, NO_VALUE, Column
from dessandbox.data.reading.columns import Columns
from dessandbox.data.reading.fields import Field
from dessandbox.data.reading.parts import find_parts
from dessandbox.data.reading.pixels import Pixels, find_pixels
from dessandbox.data.reading.settings import Reading
from dessandbox.data.reading.target import choose_target, why_not_target

CHOSEN = "you chose so"


@dataclass(frozen=True)
class Roles:
    """The columns of a table by their purpose.

    Attributes
    ----------
    target : Column
    why_target : str
        How it was chosen.
    group, parts : Column or None
        The column that the user declared as the group, and the one that names the parts.
    predictions : list of Column
    features : dict
        The type of each column that may be a feature.
    ignored : dict
        Why each of the remaining columns is none.
    declared : dict
        The types that the user gave. A column with any but "ignore" is never left out.
    marks : tuple of Mark
        What the user declared about each of the `predictions`.
    pixels : Pixels or None
        The features that the user declared to be a picture. They are never left out either.
    """

    target: Column
    why_target: str
    group: Column | None
    parts: Column | None
    predictions: list[Column]
    features: dict[Column, str]
    ignored: dict[Column, str]
    declared: dict[Column, str]
    marks: tuple[Mark, ...]
    pixels: Pixels | None

    def as_written(self, column: Column) -> pd.Series:
        """A column as fitted models get it: a DataFrame's unchanged, and a file's as numbers, booleans or text."""
        if column.given is not None:
            return column.given
        has_codes = self.declared.get(column) == "category" and column.is_padded
        if not (column.declared or has_codes or column.strays.any()):
            return pd.Series(column.numbers())
        if column.is_boolean:
            return Field.of(column, "category").apply(column)[0]
        # A predicted class may be called "None".
        gaps = np.isin(column.written, NO_VALUE) if column in self.predictions else column.gaps
        texts = pd.Series(column.written).mask(gaps).astype("category" if column.kind == "category" else "str")
        return texts.iloc[column.codes]


def assign_roles(table: Columns, reading: Reading, group: Column | None = None) -> Roles:
    """Give each column one role. A `group` given here overrides `reading`."""
    if wrong := [kind for _, kind in reading.types if kind not in KINDS]:
        raise DataError(f"A column's type must be one of {', '.join(KINDS)}; got {wrong[0]!r}.")
    declared = {table.find(column): kind for column, kind in reading.types}
    marks = read_marks(reading.predictions, table)
    by_label = {column.label: column for column in table.columns}
    predictions = [by_label[mark.column] for mark in marks]
    if group is None and reading.group:
        group = table.find(reading.group)
    target = None if reading.target is None else table.find(reading.target)
    free = [column for column in table.columns if column not in predictions] or table.columns

    if isinstance(reading.parts, str):
        parts: Column | None = table.find(reading.parts)
        if parts in (target, group):
            raise DataError(f"{reading.parts!r} cannot name the parts and be the target or the group as well.")
    else:
        taken = {target, group, table.target, *declared}
        parts = find_parts([column for column in free if column not in taken])

    why_target = "you chose it"
    if target is None:
        undecided = replace(table, columns=[column for column in free if column is not parts])
        target, why_target = choose_target(undecided, predictions)
    if target is group:
        raise DataError(f"{target.name!r} cannot be both the target and the group.")
    # Labels given in Python are taken to be classes.
    if target.given is None and (problem := why_not_target(target, declared.get(target) == "category")):
        raise DataError(f"The target {target.name!r} {problem}.")
    if both := [column for column in predictions if column in (target, group, parts)]:
        raise DataError(f"{both[0].name!r} cannot hold predictions and be the target, the group or the parts too.")

    others = [column for column in table.columns if column not in (target, group, parts, *predictions)]
    kinds = {column: declared.get(column, column.kind) for column in others}
    pixels = None
    if reading.picture is not None:
        pixels = find_pixels(reading.picture, table, [c for c in others if declared.get(c, "number") == "number"])
        kinds |= dict.fromkeys(pixels.columns, "number")

    features, ignored = {}, {}
    for column, kind in kinds.items():
        if kind == "ignore":
            ignored[column] = CHOSEN if column in declared else column.reason
        else:
            features[column] = kind
    return Roles(target, why_target, group, parts, predictions, features, ignored, declared, marks, pixels)
