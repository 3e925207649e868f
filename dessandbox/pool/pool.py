"""A fixed set of fitted classifiers."""

import uuid
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from dessandbox.arrays import TOLERANCE, Floats, Ints, Labels
from dessandbox.errors import UserError
from dessandbox.pool.adoption import adopt
from dessandbox.pool.member import Member
from dessandbox.pool.outputs import Outputs
from dessandbox.pool.table import Table
from dessandbox.work import one_blas_thread, parallel_map


@dataclass(frozen=True, eq=False, repr=False)
class Pool:
    """Members that a method chooses from. Make one with `build_pool` or `Pool.from_fitted`.

    A pool never changes, so `sklearn.clone` keeps it as it is, fitted.
    """

    members: tuple[Member, ...]
    classes: Labels
    columns: tuple[str, ...] | None
    n_features: int | None
    training: tuple[Table, Ints] | None = None
    notes: tuple[str, ...] = ()
    id: str = field(default_factory=lambda: uuid.uuid4().hex)

    @classmethod
    def from_fitted(cls, fitted: Any) -> "Pool":
        """Adopt a forest, a bagging, boosting or voting model, a pipeline that ends in one, or a list."""
        if isinstance(fitted, Pool):
            return fitted
        return cls(*adopt(fitted))

    def __len__(self) -> int:
        return len(self.members)

    def __repr__(self) -> str:
        return f"Pool({len(self)} members, {len(self.classes)} classes)"

    def __sklearn_clone__(self) -> "Pool":
        return self

    @property
    def names(self) -> list[str]:
        return [member.name for member in self.members]

    @property
    def families(self) -> list[str]:
        return [member.family for member in self.members]

    def outputs(self, X: Any) -> Outputs:
        """Ask every member once. Methods accept the result in place of `X`."""
        if isinstance(X, Outputs):
            if X.pool_id != self.id:
                raise UserError("These outputs come from another pool. Pass this pool's outputs, or X itself.")
            return X
        table = (X if isinstance(X, Table) else Table(X)).aligned(self.columns, self.n_features)
        votes = np.empty((len(table), len(self)), dtype=np.int16)
        with one_blas_thread():
            for index, column in enumerate(parallel_map(lambda m: m.votes(table), self.members, "Asking the members")):
                votes[:, index] = column
        return Outputs(table, votes, self.classes, self.id, partial(self._proba, table))

    def predict(self, X: Any) -> Labels:
        """Every member's label, shape (instances, members)."""
        return self.outputs(X).labels

    def drop_weak(self, X: Any, y: Any) -> "Pool":
        """A pool without the members that are less accurate than 1 / classes on these rows."""
        strong = self.outputs(X).right(y).mean(axis=0) >= 1 / len(self.classes) - TOLERANCE
        chance = f"less accurate than chance (1/{len(self.classes)}) on the validation rows"
        if not strong.any():
            return replace(self, notes=(*self.notes, f"Every member is {chance}, so all are kept."))
        if strong.all():
            return self
        note = f"{(~strong).sum()} of {len(self)} members were {chance}, and were dropped."
        members = tuple(member for member, keep in zip(self.members, strong, strict=True) if keep)
        return replace(self, members=members, notes=(*self.notes, note), id=uuid.uuid4().hex)

    def trained_on(self, table: Table) -> bool:
        """Whether these are mostly the rows that the members learned from. An adopted pool cannot tell."""
        if self.training is None:
            return False
        known = pd.Series(_digests(self.training[0]))
        # Where training rows repeat each other, fresh rows will repeat them about as often.
        by_chance = known.duplicated(keep=False).mean()
        matched = np.isin(_digests(table), known).mean()
        return bool(matched - by_chance > max(0.5 * (1 - by_chance), 0.25))

    def _proba(self, table: Table) -> Floats:
        proba = np.zeros((len(table), len(self), len(self.classes)))
        with one_blas_thread():
            columns = parallel_map(lambda m: m.proba(table, self.training), self.members, "Getting probabilities")
            for index, column in enumerate(columns):
                proba[:, index, self.members[index].codes] = column
        return proba


def _digests(table: Table) -> Ints:
    return np.array([hash(row.tobytes()) for row in table.numbers()])
