"""One classifier of a pool, and how its votes and probabilities are read."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, log_expit, softmax
from sklearn.base import clone
from sklearn.tree import DecisionTreeClassifier

from dessandbox.arrays import Floats, Ints
from dessandbox.data.splitting import partition
from dessandbox.pool.table import Table

MIN_OUT_OF_BAG = 10


@dataclass(frozen=True, eq=False)
class View:
    """How a member that we built sees a table: some of its `features`, rescaled."""

    features: Ints | None = None
    offset: Floats | None = None
    factor: Floats | None = None

    def __call__(self, table: Table, dtype: type = np.float64) -> Floats:
        X = table.numbers(dtype)
        if self.features is not None:
            X = X.take(self.features, axis=1)
        return X if self.offset is None or self.factor is None else (X - self.offset) * self.factor

    def plain(self, table: Table) -> "View":
        return self


@dataclass(frozen=True, eq=False)
class OwnView:
    """Gives an adopted member its rows as it had them in fitting, gaps and text included.

    In order: the columns at `positions`, named `columns`; a pipeline's `front` steps; a bagging model's
    `features`. A `bare` member was fitted on an array even if its parent had a DataFrame.
    """

    columns: tuple[str, ...] | None
    positions: Ints | None = None
    front: Any = None
    features: Ints | None = None
    bare: bool = False

    def __call__(self, table: Table) -> Any:
        if self.columns and not (self.bare and self.front is None):
            X = pd.DataFrame(table.given)
            X = (X if self.positions is None else X.iloc[:, self.positions]).set_axis(self.columns, axis=1)
        else:
            X = np.asarray(table.given)
        if self.front is not None:
            X = self.front.transform(X)
        if self.bare and isinstance(X, pd.DataFrame):
            X = X.to_numpy()
        return X if self.features is None else X[:, self.features]

    def plain(self, table: Table) -> View | None:
        """The same view as finite numbers, where the member needs nothing else."""
        simple = self.front is None and (self.bare or not self.columns)
        return View(self.features) if simple and table.is_finite else None


@dataclass(eq=False)
class Member:
    """`codes[j]` is the pool's index of the estimator's class j. `sample` lists the rows it learned from."""

    name: str
    family: str
    estimator: Any
    codes: Ints
    view: View | OwnView
    sample: Ints | None = None
    _sigmoids: Floats | None = field(default=None, repr=False)

    def votes(self, table: Table) -> Ints:
        labels = self._call("predict", table)
        order = np.argsort(self.estimator.classes_)
        return self.codes[order[np.searchsorted(self.estimator.classes_, labels, sorter=order)]]

    def proba(self, table: Table, training: tuple[Table, Ints] | None) -> Floats:
        """Probabilities of the member's own classes. Scores are calibrated if its `training` is known."""
        if hasattr(self.estimator, "predict_proba"):
            return self._call("predict_proba", table)
        last = getattr(self.estimator, "steps", [("", self.estimator)])[-1][1]
        by_pairs = getattr(last, "decision_function_shape", "") == "ovo" and len(self.codes) > 2
        if by_pairs or not hasattr(self.estimator, "decision_function"):
            return (self.votes(table)[:, None] == self.codes).astype(float)
        scores = self._call("decision_function", table).reshape(len(table), -1)
        if training is not None:
            if self._sigmoids is None:
                self._sigmoids = self._calibrate(*training)
            scores = scores * self._sigmoids[:, 0] + self._sigmoids[:, 1]
        if scores.shape[1] == 1:
            return expit(np.hstack([-scores, scores]))
        return softmax(log_expit(scores), axis=1)

    def _call(self, method: str, table: Table) -> Any:
        ask = getattr(self.estimator, method)
        if isinstance(self.estimator, DecisionTreeClassifier) and (view := self.view.plain(table)):
            # A tree spends most of a call on checks that the table has passed already.
            return ask(view(table, np.float32), check_input=False)
        return ask(self.view(table))

    def _calibrate(self, table: Table, y: Ints) -> Floats:
        """Platt's slope and intercept for each score, from rows that the scoring model has not seen."""
        from dessandbox.logistic import fit_logistic

        classes = self.estimator.classes_
        scored = classes[1:] if len(classes) == 2 else classes
        X, rows = self.view(table), np.arange(len(y))
        sample = rows if self.sample is None else self.sample
        unseen = np.setdiff1d(rows, sample)
        held_out = [(self.estimator, unseen)]
        if len(unseen) < MIN_OUT_OF_BAG:
            folds = [(np.setdiff1d(rows, fold), fold) for fold in partition(y, [1, 1, 1], seed=0) if len(fold)]
            held_out = [
                (clone(self.estimator).fit(X[rest], y[rest]), fold)
                for rest, fold in folds
                if np.array_equal(np.unique(y[rest]), classes)
            ]
        if not held_out:
            return np.tile([1.0, 0.0], (len(scored), 1))
        scores = np.concatenate([m.decision_function(X[fold]).reshape(len(fold), -1) for m, fold in held_out])
        truth = np.concatenate([y[fold] for _, fold in held_out])
        sigmoids = []
        for column, label in enumerate(scored):
            positives = (truth == label).sum()
            target = np.where(truth == label, 1 - 1 / (positives + 2), 1 / (len(truth) - positives + 2))
            sigmoids.append(fit_logistic(scores[:, column, None].copy(), target, 1000.0))
        return np.array(sigmoids)
