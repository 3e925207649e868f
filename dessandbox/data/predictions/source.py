"""One member's columns, and the answers that they give."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from dessandbox.arrays import Bools, Floats, Ints, Labels
from dessandbox.data.predictions.cells import SavedCells, numbers_in, positions
from dessandbox.data.predictions.evidence import NOISE, sum_to_one
from dessandbox.errors import UserError


@dataclass(frozen=True)
class Source:
    """The `columns` of the member called `name`, and what each is for.

    Attributes
    ----------
    label : hashable or None
        The column of its labels. Without one, it votes for its likeliest class.
    probabilities : dict
        The column of each class's probability. With two classes, one is enough.
    confidence : hashable or None
        The column with the probability of its label, whichever class that is.
    total : {1, 100}
        What its probabilities sum to.
    problem : str
        Why it cannot be used as it is: a bad cell, or a question that the values cannot answer.
    """

    name: str
    columns: tuple[Hashable, ...]
    label: Hashable = None
    probabilities: Mapping[Any, Hashable] = field(default_factory=dict)
    confidence: Hashable = None
    total: int = 1
    problem: str = ""

    @property
    def has_labels_only(self) -> bool:
        return self.columns == (self.label,)

    def role_of(self, column: Hashable) -> str:
        """What a column holds, in words, or "" if that is not known."""
        unit = " in percent" if self.total == 100 else ""
        roles = {own: f"P({label}){unit}" for label, own in self.probabilities.items()}
        return (roles | {self.confidence: f"confidence{unit}", self.label: "labels"}).get(column, "")

    def answers(self, rows: Any, labels: Labels) -> tuple[Ints, Floats]:
        """Its votes as positions among the `labels`, and its probabilities. No answer is -1, with even ones."""
        rows = SavedCells.of(rows)
        votes = self.votes(rows, labels)
        proba = np.eye(len(labels)).take(votes, axis=0)
        if self.probabilities:
            stated = self._probabilities(rows, labels)
            proba = np.where(np.isnan(stated), proba, stated)
        elif self.confidence is not None:
            # A label stays the likeliest class, however low its confidence is.
            sure = np.nan_to_num(self._fractions(rows, self.confidence), nan=1).clip(min=1 / len(labels) + NOISE)
            proba = np.where(proba == 1, sure[:, None], (1 - sure[:, None]) / (len(labels) - 1))
        proba[votes < 0] = 1 / len(labels)
        return votes, proba

    def votes(self, rows: SavedCells, labels: Labels) -> Ints:
        if self.problem:
            raise UserError(self.problem)
        if self.label is not None:
            self._require(rows, self.label)
            return rows.positions(self.label, labels)
        proba = self._probabilities(rows, labels)
        return np.where(np.isnan(proba[:, 0]), -1, proba.argmax(axis=1))

    def is_empty(self, rows: pd.DataFrame) -> Bools:
        """The rows that hold nothing in any of its columns. A text that is no answer is not nothing."""
        empty = np.ones(len(rows), dtype=bool)
        for column in self.columns:
            if column in rows:
                codes, distinct = pd.factorize(rows[column].to_numpy())
                is_blank = [isinstance(value, str) and not value.strip() for value in distinct.tolist()]
                empty &= np.array([*is_blank, True])[codes]
        return empty

    def _probabilities(self, rows: SavedCells, labels: Labels) -> Floats:
        """With a column for each of the `labels`. A row is all NaN if one of its cells holds no number."""
        columns = list(self.probabilities.values())
        codes = positions(pd.Series(list(self.probabilities), dtype=object), labels)
        is_one_of_two = len(columns) == 1 and len(labels) == 2
        if (codes < 0).any() or not (is_one_of_two or len(set(codes)) == len(columns) > 1):
            raise UserError(
                f"Member {self.name!r} has probabilities for {list(self.probabilities)[:10]}, but the classes are "
                f"{labels[:10].tolist()}. It needs one column for each class. With two classes, one column will do."
            )
        values = np.column_stack([self._fractions(rows, column) for column in columns])
        if is_one_of_two:
            return np.insert(values, 1 - codes[0], 1 - values[:, 0], axis=1)
        sums = values.sum(axis=1)
        if (wrong := ~sum_to_one(values) & ~np.isnan(sums)).any():
            raise UserError(
                f"Member {self.name!r}, row {rows.frame.index[wrong.argmax()]}: the probabilities in "
                f"{', '.join(map(repr, columns[:10]))} sum to {self.total * sums[wrong][0]:.4g}, and not to "
                f"{self.total}. A member needs one column for each class."
            )
        proba = np.zeros((len(values), len(labels)))
        proba[:, codes] = values
        return proba / np.where(np.abs(sums - 1) <= NOISE, 1, sums)[:, None]

    def _fractions(self, rows: SavedCells, column: Hashable) -> Floats:
        self._require(rows, column)
        cells = rows[column]
        values = numbers_in(cells) / self.total
        if (wrong := (values < -NOISE) | (values > 1 + NOISE)).any():
            row = int(wrong.argmax())
            raise UserError(
                f"Member {self.name!r}, row {cells.index[row]}, column {column!r}: {self.total * values[row]:g} is "
                f"not between 0 and {self.total}. Turn logits and other scores into probabilities first."
            )
        return values.clip(0, 1)

    def _require(self, rows: SavedCells, column: Hashable) -> None:
        if column not in rows:
            raise UserError(f"Member {self.name!r} reads the column {column!r}, which these rows lack.")
