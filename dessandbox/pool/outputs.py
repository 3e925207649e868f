"""What the members say about some rows. Methods read this and never call a member."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from dessandbox.arrays import Floats, Ints, Labels
from dessandbox.errors import UserError
from dessandbox.pool.table import Table


@dataclass(eq=False)
class Outputs:
    """Rows with the members' `votes`, as indices into `classes`, shape (rows, members).

    Probabilities are worked out when they are first read. Indexing picks rows.
    """

    table: Table
    votes: Ints
    classes: Labels
    pool_id: str
    _find_proba: Callable[[], Floats] = field(repr=False)
    _proba: Floats | None = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.votes)

    def __getitem__(self, rows: Any) -> "Outputs":
        if isinstance(rows, tuple):  # scikit-learn's splitters write X[rows, ...]
            rows = rows[0]
        rows = rows if isinstance(rows, slice) else np.atleast_1d(rows)
        return self._derive(partial(_take, self, rows), table=self.table[rows], votes=self.votes[rows])

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.table.width

    @property
    def X(self) -> Floats:
        return self.table.numbers()

    @property
    def proba(self) -> Floats:
        """Shape (rows, members, classes)."""
        if self._proba is None:
            self._proba = self._find_proba()
        return self._proba

    @property
    def labels(self) -> Labels:
        """The votes as the user's labels."""
        return self.classes[self.votes]

    def right(self, y: Any) -> Any:
        """Where each member is right, shape (rows, members)."""
        return self.votes == encode(y, self.classes, len(self))[:, None]

    def of_members(self, members: Ints, pool_id: str) -> "Outputs":
        index = (slice(None), members)
        return self._derive(partial(_take, self, index), votes=self.votes[index], pool_id=pool_id)

    def with_classes(self, classes: Labels) -> "Outputs":
        """The same outputs over a wider list of classes."""
        if len(classes) == len(self.classes):
            return self
        codes = np.searchsorted(classes, self.classes).astype(self.votes.dtype)
        return self._derive(partial(_widen, self, codes, len(classes)), votes=codes[self.votes], classes=classes)

    def _derive(self, find_proba: Callable[[], Floats], **changes: Any) -> "Outputs":
        return replace(self, _find_proba=find_proba, _proba=None, **changes)


def encode(y: Any, classes: Labels, n_rows: int) -> Ints:
    """Each label's index in `classes`, or -1 for a label that is not there."""
    labels = np.asarray(y).ravel()
    if len(labels) != n_rows:
        raise UserError(f"X has {n_rows} rows, but y has {len(labels)} labels.")
    index = {label: code for code, label in enumerate(classes.tolist())}
    codes = np.array([index.get(label, -1) for label in labels.tolist()])
    if (codes < 0).all():
        raise UserError(
            f"No label in y is a class of the pool: y starts with {labels[:3].tolist()}, "
            f"and the pool predicts {classes[:10].tolist()}."
        )
    return codes


def _take(outputs: Outputs, index: Any) -> Floats:
    return outputs.proba[index]


def _widen(outputs: Outputs, codes: Ints, n_classes: int) -> Floats:
    proba = np.zeros((*outputs.votes.shape, n_classes))
    proba[:, :, codes] = outputs.proba
    return proba
