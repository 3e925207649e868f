"""The model that a verdict says to keep."""

from contextlib import suppress
from typing import Any, NoReturn, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import accuracy_score

from dessandbox.arrays import TOLERANCE, Bools, Floats, Labels, first_best
from dessandbox.data.predictions.cells import gaps_in, positions
from dessandbox.errors import UserError
from dessandbox.experiment.baselines import FOREST, OWN_ENSEMBLE, fitted_forest
from dessandbox.experiment.outcome import widened
from dessandbox.experiment.spec import Spec, display_name
from dessandbox.experiment.trial import Trial
from dessandbox.methods.base import Method
from dessandbox.methods.selection import Selection
from dessandbox.pool.abstentions import codes_of
from dessandbox.pool.pool import Pool
from dessandbox.pool.table import Table, raw_table

NO_REFIT = (
    "The winner is fitted already and cannot be fitted again, so cross-validation would score it on rows that it has "
    "seen. Use winner.score on new rows, or the verdict's table. To score its method on many splits, use "
    'ds.run_study, or cross-validate an unfitted method such as ds.make_method("knora-u", "bagged-trees"). '
    "To calibrate it on new rows, wrap it in scikit-learn's FrozenEstimator."
)


class Winner(ClassifierMixin, BaseEstimator):
    """A fitted scikit-learn classifier that takes rows in the data's own columns.

    It stays the model that was judged: `clone` returns it as it is, and `fit` raises an error, since
    cross-validation would otherwise score it on rows that it has seen. `joblib.dump` keeps it, with its pool.

    Attributes
    ----------
    spec : str
        Its id and parameters, such as "knora-u", "random-forest" or "own-ensemble".
    method : Method or classifier
        The fitted method, your own ensemble, or the forest.
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    n_features_in_ : int
        The number of the data's own columns that it takes.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if these are all text.
    smoothing_ : float
        The share of each row's probability that is spread evenly over the classes. It is 0 unless the vote can give a
        class no chance at all, as a fully grown tree does. It is then chosen for the log loss on held-out rows.
        It leaves the order of rows and of classes as it is.
    """

    def __init__(self) -> None:
        self.spec, self.smoothing_ = "", 0.0
        self.method: Any = None

    def __repr__(self) -> str:
        return f"<Winner: {self.spec}>"

    def __sklearn_clone__(self) -> Self:
        return self

    @classmethod
    def of(cls, trial: Trial, spec: Spec) -> Self:
        """A method, the forest or the user's own ensemble, as `trial.run(spec)` scores it."""
        winner = cls()
        winner.spec, winner.classes_, winner._hard = str(spec), trial.classes, spec.asks_hard
        winner._encoder, winner._takes_raw = trial.parts.encoder, trial.takes_raw and spec.id != FOREST
        if spec.id == FOREST:
            winner.method = forest = fitted_forest(trial)
            winner._pool = Pool.from_fitted([forest])
            y = np.concatenate([trial.parts.y_train, trial.y_val])
            winner.smoothing_ = _smoothing(forest.oob_decision_function_, y[:, None] == forest.classes_)
            return winner
        held_out = None
        if spec.id == OWN_ENSEMBLE and (own := trial.pool.ensemble):
            winner._pool, winner.method = own, own.members[0].estimator
            if not hasattr(winner.method, "predict_proba"):
                held_out = trial.on_validation().run(spec)
        else:
            winner._pool, winner.method = trial.pool, trial.fitted(spec)
            with suppress(UserError):  # too few rows to cross-validate
                held_out = trial.cross_validated(spec)
        if held_out:
            winner.smoothing_ = _smoothing(held_out.proba, held_out.truth[:, None] == held_out.classes)
        return winner

    @property
    def n_features_in_(self) -> int:
        return len(self._encoder.inputs)

    @property
    def feature_names_in_(self) -> NDArray[np.object_]:
        names = self._encoder.inputs.tolist()
        if not all(isinstance(name, str) for name in names):
            raise AttributeError("The data's columns have no names, so there is no feature_names_in_.")
        return np.array(names, dtype=object)

    def fit(self, X: Any, y: Any = None, **params: Any) -> NoReturn:
        """Raise a `UserError` that says what to do instead."""
        raise UserError(NO_REFIT)

    def select(self, X: Any) -> Selection:
        """Who votes on each row. Further columns, such as the target, are ignored."""
        self._check_selects()
        return self.method.select(self._table(X))

    def route(self, X: Any) -> pd.DataFrame:
        """Who is to be asked about each row, as in `Method.route`. No member is called."""
        self._check_selects()
        return self.method.route(self._table(X))

    def predict(self, X: Any) -> Labels:
        """A label for each row, as in the verdict. Where votes are counted, it need not be the likeliest class.

        Where no selected member has a saved answer, the label is "", or among numbers -1.
        """
        table = self._table(X)
        return self.method.predict(table) if self._selects else self._pool.outputs(table).labels[:, 0]

    def predict_proba(self, X: Any) -> Floats:
        """The selected members' mean probabilities, or the model's own, in the order of `classes_`."""
        if self._selects:
            proba, classes = (
                self.method._vote_shares(self._table(X), None if self._hard else "soft"),
                self.method.classes_,
            )
        else:
            rows = self._pool.outputs(self._table(X))
            proba, classes = rows.proba[:, 0], rows.classes
        return _smoothed(widened(proba, classes, self.classes_), self.smoothing_)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy on the rows that have a label. A spelling such as "Yes " counts as "yes"."""
        truth = positions(pd.Series(np.ravel(y)), self.classes_)
        weights = ((truth >= 0) | ~gaps_in(np.ravel(y))) * np.asarray(1.0 if sample_weight is None else sample_weight)
        truth[truth < 0] = len(self.classes_)  # so that an unknown class does not match no answer
        return accuracy_score(truth, codes_of(self.predict(X), self.classes_), sample_weight=weights)

    @property
    def _selects(self) -> bool:
        return isinstance(self.method, Method)

    def _check_selects(self) -> None:
        if not self._selects:
            raise UserError(f"{display_name(self.spec)} answers as one model, so it selects no members.")

    def _table(self, X: Any) -> Table:
        table = raw_table(self._encoder, X)
        return table if self._takes_raw else Table(table.numbers())


def parts_and_rows(winner: Winner, X: Any) -> tuple[Any, Pool, Table]:
    """A winner's method or model, its pool, and the rows `X` as those take them."""
    return winner.method, winner._pool, winner._table(X)


def _smoothed(proba: Floats, share: float) -> Floats:
    return (1 - share) * proba + share / proba.shape[1]


def _smoothing(proba: Floats, is_true: Bools) -> float:
    """The smoothing with the least log loss, given held-out probabilities and a mask of the true classes."""
    if not proba.min() < TOLERANCE:
        return 0.0
    shares = np.geomspace(1 / (len(proba) + 1), 0.99, 100)
    return float(shares[first_best(np.array([np.log(_smoothed(proba, share)[is_true]).mean() for share in shares]))])
