"""The members' predictions for some rows. Methods read these and never call a member."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from dessandbox.arrays import Bools, Floats, Ints, Labels, are_numbers, places_among
from dessandbox.errors import UserError
from dessandbox.pool.abstentions import NO_VOTE, labels_of, recoded
from dessandbox.pool.labels import RECODING, as_labels
from dessandbox.pool.table import Table

MAX_SHARED_CELLS = 2**24  # 128 MB of probabilities

# Computes probabilities from rows, the members' votes on them, and the classes that the votes index.
Ask = Callable[[Table, Ints, Labels], Floats]


@dataclass(eq=False)
class Outputs:
    """Rows with the members' answers. `Pool.outputs` makes them, and methods take them in place of `X`.

    Indexing picks rows. Probabilities are worked out when they are first read. A part shares them with the whole,
    unless the whole's would be very large: then the members are asked about the part alone.

    Attributes
    ----------
    votes : ndarray of shape (n_rows, n_members)
        Each member's vote, as an index into `classes`. `labels` has the same as the user's labels. Where a saved
        prediction gives no answer, the vote is -1.
    proba : ndarray of shape (n_rows, n_members, n_classes)
        Each member's probabilities. They are even where it gives no answer.
    classes : ndarray of shape (n_classes,)
        The labels, sorted.
    X : ndarray of shape (n_rows, n_features)
        The rows as numbers, as distances and meta-learners see them.
    table : Table
        Its `given` has the rows in the form that the pool takes.
    out_of_fold : bool
        Whether these are a cross-fitted pool's answers for its own rows, each from the fit that left the row out.

    Examples
    --------
    >>> import dessandbox as ds
    >>> parts = ds.split(ds.load_dataset("iris"))
    >>> pool = ds.build_pool("bagged-trees", parts.X_train, parts.y_train, size=5)
    >>> pool.outputs(parts.X_val)[:10].proba.shape
    (10, 5, 3)
    """

    table: Table
    votes: Ints
    classes: Labels
    pool_id: str
    _ask: Ask = field(repr=False)
    _borrow: Callable[[], Floats] | None = field(default=None, repr=False)  # reads the parent outputs' probabilities
    _proba: Floats | None = field(default=None, repr=False)
    out_of_fold: bool = False

    def __len__(self) -> int:
        return len(self.votes)

    def __getitem__(self, rows: Any) -> "Outputs":
        if isinstance(rows, tuple):  # scikit-learn's splitters write X[rows, ...]
            rows = rows[0]
        rows = rows if isinstance(rows, slice) else np.atleast_1d(rows)
        return self.part(rows, self.table[rows])

    def part(self, rows: Any, table: Table) -> "Outputs":
        """The answers for some `rows`, for a caller that has their `table` already."""
        borrow = partial(_take, self, rows) if self._lends else None
        return replace(self, table=table, votes=self.votes[rows], _borrow=borrow, _proba=None)

    @property
    def _lends(self) -> bool:
        return self.out_of_fold or self._proba is not None or self.votes.size * len(self.classes) <= MAX_SHARED_CELLS

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.table.width

    @property
    def n_members(self) -> int:
        return self.votes.shape[1]

    @property
    def X(self) -> Floats:
        return self.table.numbers()

    @property
    def proba(self) -> Floats:
        if self._proba is None:
            self._proba = self._borrow() if self._borrow else self._ask(self.table, self.votes, self.classes)
        return self._proba

    def votes_of(self, member: int, rows: Any = slice(None)) -> Ints:
        """One member's votes on some `rows`, given as a mask or as positions.

        Within `Method._weigh`, this asks that member about those rows alone, whereas `votes` asks everyone.
        """
        return self.votes[rows, member]

    def proba_of(self, member: int, rows: Any = slice(None)) -> Floats:
        """As `votes_of`, for its probabilities, shape (rows, n_classes)."""
        return self.proba[rows, member]

    @property
    def nbytes(self) -> int:
        """The memory held so far, without probabilities that are a view of another array."""
        own = self._proba is not None and self._proba.base is None
        return self.votes.nbytes + (self.proba.nbytes if own else 0)

    @property
    def labels(self) -> Labels:
        return labels_of(self.votes, self.classes)

    @property
    def voted(self) -> Bools:
        """Where each member gives an answer, shape (n_rows, n_members)."""
        return self.votes != NO_VOTE

    @property
    def has_abstentions(self) -> bool:
        return bool(self.votes.min(initial=0) == NO_VOTE)

    def right(self, y: Any) -> Bools:
        """Where each member is right, shape (n_rows, n_members)."""
        return self.voted & (self.votes == encode(y, self.classes, len(self))[:, None])

    def with_table(self, table: Table) -> "Outputs":
        """The same answers, for the same rows in another encoding."""
        return replace(self, table=table, _borrow=partial(_take, self, slice(None)))

    def of_members(self, kept: Bools, pool_id: str, ask: Ask) -> "Outputs":
        """The answers of some members, for the pool that has only those. No member is called again."""
        borrow = partial(_take_members, self, kept) if self._lends else None
        votes = np.ascontiguousarray(self.votes[:, kept])
        return replace(self, votes=votes, pool_id=pool_id, _ask=ask, _borrow=borrow, _proba=None)

    def with_classes(self, classes: Labels) -> "Outputs":
        """The same answers, over a wider list of classes."""
        if len(classes) == len(self.classes):
            return self
        codes = np.searchsorted(classes, self.classes).astype(self.votes.dtype)
        borrow = partial(_widen, self, codes, len(classes))
        return replace(self, votes=recoded(self.votes, codes), classes=classes, _borrow=borrow, _proba=None)


def encode(y: Any, classes: Labels, n_rows: int) -> Ints:
    """Each label's index in `classes`, or -1 for a label that is not there."""
    labels = as_labels(y, n_rows)
    if are_numbers(labels, classes):
        codes = places_among(labels, classes)
    else:
        index = {label: code for code, label in enumerate(classes.tolist())}
        codes = np.array([index.get(label, -1) for label in labels.tolist()])
    if (codes < 0).all():
        raise UserError(
            f"No label in y is a class of the pool: y starts with {labels[:3].tolist()}, "
            f"and the pool predicts {classes[:10].tolist()}. {RECODING}"
        )
    return codes


def _take(outputs: Outputs, index: Any) -> Floats:
    return outputs.proba[index]


def _take_members(outputs: Outputs, kept: Bools) -> Floats:
    return outputs.proba.compress(kept, axis=1)


def _widen(outputs: Outputs, codes: Ints, n_classes: int) -> Floats:
    proba = np.zeros((*outputs.votes.shape, n_classes))
    proba[:, :, codes] = outputs.proba
    return proba
