"""One classifier of a pool, and how its votes and probabilities are read."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, log_expit, softmax
from sklearn import config_context
from sklearn.base import clone
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

from dessandbox.arrays import Floats, Ints, Labels, places_among
from dessandbox.data.splitting import partition
from dessandbox.errors import UserError
from dessandbox.pool import linear
from dessandbox.pool.answers import check_probabilities, checked_scores, failure, label_positions
from dessandbox.pool.models import final_step
from dessandbox.pool.table import Table
from dessandbox.pool.views import OwnView, View

MIN_OUT_OF_BAG = 10


class Training(NamedTuple):
    """The rows that a recipe's members learned from, with classes and groups as indices."""

    table: Table
    y: Ints
    groups: Ints | None = None


@dataclass(eq=False)
class Member:
    """`codes[j]` is the pool's index of the estimator's class j. `sample` lists the rows it learned from.

    A boosted member has `row_weights`, one for each training row, and a `vote_weight` in its ensemble's own vote.
    Adopted members that were unpacked from one model share a `source`.
    """

    name: str
    family: str
    estimator: Any
    codes: Ints
    view: View | OwnView
    sample: Ints | None = None
    row_weights: Floats | None = None
    vote_weight: float | None = None
    source: int = 0
    _sigmoids: Floats | None = field(default=None, repr=False)

    def votes(self, table: Table) -> Ints:
        """The pool's index of the class that the member predicts for each row."""
        labels, classes = self._call("predict", table), np.asarray(self.estimator.classes_)
        if self._is_tree:
            return self.codes[np.searchsorted(classes, labels)]
        return self.codes[label_positions(self.name, labels, classes, len(table))]

    def proba(self, table: Table, training: Training | None, votes: Ints | None = None) -> Floats:
        """Probabilities of the member's own classes. Scores are calibrated if its `training` is known.

        If the member's `votes` on these rows are known, a user's model is checked against them.
        """
        if self._is_tree:
            return self._call("predict_proba", table)
        if hasattr(self.estimator, "predict_proba"):
            answer = self._call("predict_proba", table)
            proba = checked_scores(self.name, "predict_proba", answer, (len(table), len(self.codes)))
        elif self.has_scores_only:
            proba = self._from_scores(table, training)
        else:
            return ((self.votes(table) if votes is None else votes)[:, None] == self.codes).astype(float)
        if isinstance(self.view, OwnView):
            voted = None if votes is None else places_among(votes, self.codes)
            check_probabilities(self.name, proba, voted)
        return proba

    def row_usage(self, n_rows: int) -> Floats:
        """How often each of the pool's training rows was drawn for it, times the row's weight if it has one."""
        draws = np.ones(n_rows) if self.sample is None else np.bincount(self.sample, minlength=n_rows).astype(float)
        return draws if self.row_weights is None else draws * self.row_weights / self.row_weights.mean()

    @property
    def _is_tree(self) -> bool:
        return type(self.estimator) in (DecisionTreeClassifier, ExtraTreeClassifier)

    @property
    def has_scores_only(self) -> bool:
        """Whether it has no probabilities, but a decision function with a score for each class (not for each pair)."""
        if hasattr(self.estimator, "predict_proba"):
            return False
        by_pairs = getattr(final_step(self.estimator), "decision_function_shape", "") == "ovo" and len(self.codes) > 2
        return hasattr(self.estimator, "decision_function") and not by_pairs

    def _from_scores(self, table: Table, training: Training | None) -> Floats:
        answer = self._call("decision_function", table)
        one_score = len(self.codes) == 2 and np.size(answer) == len(table)
        shape = (len(table), 1 if one_score else len(self.codes))
        scores = checked_scores(self.name, "decision_function", answer, shape)
        if training is not None:
            if self._sigmoids is None:
                self._sigmoids = self._calibrate(training)
            scores = scores * self._sigmoids[:, 0] + self._sigmoids[:, 1]
        return squashed(scores)

    def _call(self, method: str, table: Table) -> Any:
        ask = partial(linear.ask, self.estimator, method)
        try:
            if self._is_tree and (view := self.view.plain(table)):
                # A tree spends most of a call on input checks, which the table has passed already.
                X = view(table, np.float32)
                return getattr(self.estimator, method)(X, check_input=X.shape[1] != self.estimator.n_features_in_)
            if isinstance(self.view, OwnView) and self.view.columns is None:
                return _ask_in_either_form(ask, self.view(table))
            if isinstance(self.view, View):
                with config_context(assume_finite=True):  # the table has checked its numbers, once for all members
                    return ask(self.view(table))
            return ask(self.view(table))
        except (UserError, MemoryError):
            raise
        except Exception as error:
            if isinstance(self.view, View):
                raise
            raise failure(self.name, "answer for these rows", error, table) from error

    def _calibrate(self, training: Training) -> Floats:
        """Platt's slope and intercept for each score, from rows and groups that the scoring model has not seen."""
        from dessandbox.logistic import fit_logistic

        classes: Labels = self.estimator.classes_
        scored = classes[1:] if len(classes) == 2 else classes
        X, y, rows = self.view(training.table), training.y, np.arange(len(training.y))
        units = rows if training.groups is None else training.groups
        seen = units if self.sample is None else units[self.sample]
        unseen = rows[~np.isin(units, seen)]
        held_out: list[tuple[Any, Ints]] = [(self.estimator, unseen)]
        if len(unseen) < MIN_OUT_OF_BAG:
            folds = [(np.setdiff1d(rows, fold), fold) for fold in partition(y, [1, 1, 1], 0, training.groups)]
            held_out = [
                (clone(self.estimator).fit(X[rest], y[rest]), fold)
                for rest, fold in folds
                if len(fold) and np.array_equal(np.unique(y[rest]), classes)
            ]
        if not held_out:
            return np.tile([1.0, 0.0], (len(scored), 1))
        scores = np.concatenate([m.decision_function(X[fold]).reshape(len(fold), -1) for m, fold in held_out])
        truth = np.concatenate([y[fold] for _, fold in held_out])
        sigmoids = []
        for column, label in enumerate(scored):
            positives = (truth == label).sum()
            target = np.where(truth == label, 1 - 1 / (positives + 2), 1 / (len(truth) - positives + 2))
            sigmoids.append(fit_logistic(scores[:, column, None].copy(), target, 1000.0, True))
        return np.array(sigmoids)


def squashed(scores: Floats) -> Floats:
    """Probabilities from a sigmoid of each class's score. One column of scores stands for the second of two classes."""
    return expit(np.hstack([-scores, scores])) if scores.shape[1] == 1 else softmax(log_expit(scores), axis=1)


def _ask_in_either_form(ask: Any, X: Any) -> Any:
    """A model that records no column names may be written for DataFrames or for arrays."""
    try:
        return ask(X)
    except (TypeError, KeyError, pd.errors.InvalidIndexError):
        if not isinstance(X, pd.DataFrame):
            raise
        return ask(X.to_numpy())
