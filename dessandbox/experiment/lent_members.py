"""A trial's members as scikit-learn classifiers, for a rival that selects among them with its own code."""

from typing import Any, NoReturn, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from dessandbox.arrays import Floats, Ints
from dessandbox.errors import UserError
from dessandbox.experiment.baselines import Scored
from dessandbox.pool.outputs import Outputs
from dessandbox.pool.table import Table


class SharedAnswers:
    """The members' answers for encoded rows.

    For validation and test rows, they are the very answers that the methods get. So members that take raw rows, saved
    predictions and out-of-fold answers all work, though the rival knows only the encoded rows.
    """

    def __init__(self, trial: Scored) -> None:
        self.pool, self.classes = trial.pool, trial.classes
        self.takes_encoded_rows = not trial.takes_raw
        self.parts = [rows.with_classes(self.classes) for rows in (trial.val, trial.test)]
        self._last: tuple[Floats, Outputs] | None = None  # each member is asked about the same rows in turn

    def outputs(self, X: Any) -> Outputs:
        X = np.asarray(X, dtype=float)
        last = self._last
        if last is None or not np.array_equal(X, last[0]):
            last = self._last = X.copy(), self._find(X)
        return last[1]

    def _find(self, X: Floats) -> Outputs:
        for part in self.parts:
            if np.array_equal(X, part.X):
                return part
        for part in self.parts:
            if (positions := _positions(X, part)) is not None:
                return part[positions]
        if self.takes_encoded_rows:
            return self.pool.outputs(Table(X)).with_classes(self.classes)
        raise UserError("These members can answer only for validation or test rows that their features tell apart.")


def _positions(X: Floats, part: Outputs) -> Ints | None:
    """Where these rows are in a part. None if one is not there, or has a twin on which the members vote otherwise."""
    found: dict[bytes, list[int]] = {}
    for position, row in enumerate(part.X):
        found.setdefault(row.tobytes(), []).append(position)
    positions = []
    for row in X:
        twins = found.get(row.tobytes())
        if twins is None or (part.votes[twins] != part.votes[twins[0]]).any():
            return None
        positions.append(twins[0])
    return np.array(positions, dtype=int)


class LentMember(ClassifierMixin, BaseEstimator):
    """One member. It takes encoded rows, and its classes are the indices of the trial's. No answer is -1."""

    def __init__(self, answers: SharedAnswers, position: int) -> None:
        self.answers, self.position = answers, position
        self.classes_ = np.arange(len(answers.classes))

    def __sklearn_clone__(self) -> Self:
        return self

    def fit(self, X: Any, y: Any) -> NoReturn:
        raise UserError("The members in pool_classifiers are fitted already, and cannot be fitted again.")

    def predict(self, X: Any) -> Ints:
        return self.answers.outputs(X).votes[:, self.position].astype(int)

    def predict_proba(self, X: Any) -> Floats:
        return self.answers.outputs(X).proba[:, self.position].copy()


def lend_members(trial: Scored) -> list[LentMember]:
    answers = SharedAnswers(trial)
    return [LentMember(answers, position) for position in range(len(trial.pool))]
