"""A member before it is fitted. All random draws are made here, so a pool does not depend on the workers."""

import copy
import warnings
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from dessandbox.arrays import Floats, Ints, Labels
from dessandbox.data.encoding import Encoder
from dessandbox.pool.member import Member
from dessandbox.pool.table import Table
from dessandbox.pool.views import View
from dessandbox.work import one_blas_thread


@dataclass(frozen=True, eq=False)
class Draw:
    """The training rows, with classes as indices, and the random numbers that a recipe plans from.

    `classes` are the labels behind the indices, and `encoder` is what made `X` of the rows as written.
    `rng` was seeded with `random_state`.
    """

    X: Floats
    y: Ints
    rng: np.random.Generator
    classes: Labels = field(default_factory=lambda: np.empty(0))
    encoder: Encoder | None = None
    random_state: int | None = None

    def seed(self) -> int:
        """A new random_state for one member."""
        return int(self.rng.integers(2**31))

    def bootstrap(self) -> Ints:
        """As many row positions as there are rows, drawn with replacement."""
        return self.rng.integers(len(self.y), size=len(self.y), dtype=np.int32)

    def features(self, count: float) -> Ints:
        """The positions of `count` random features."""
        return np.sort(self.rng.choice(self.X.shape[1], max(1, int(count)), replace=False))


@dataclass(frozen=True, eq=False)
class Plan:
    """An unfitted `estimator`, to be trained on the rows in `sample` (by default all), as `view` shows them.

    As in boosting, `row_weights` can give every training row a weight, and `vote_weight` the member's own vote.
    """

    name: str
    family: str
    estimator: Any
    sample: Ints | None = None
    view: View = field(default_factory=View)
    row_weights: Floats | None = None
    vote_weight: float | None = None

    def within(self, rows: Ints) -> "Plan":
        """The plan for a table of only these sorted `rows`. A member whose whole sample is gone becomes a constant."""
        if self.sample is None:
            return self
        kept = np.searchsorted(rows, self.sample[np.isin(self.sample, rows)])
        return replace(self, sample=kept if len(kept) else np.zeros(1, dtype=int))

    def fit(self, table: Table, y: Ints) -> Member:
        X = self.view(table, rows=self.sample)
        rows = slice(None) if self.sample is None else self.sample
        y = y[rows]
        weighting = {} if self.row_weights is None else {"sample_weight": self.row_weights[rows]}
        name, estimator = self.name, _fitted(copy.deepcopy(self.estimator), X, y, weighting)
        if estimator is None:
            name, estimator = f"{name} (constant)", DummyClassifier().fit(X, y, **weighting)
        codes = np.asarray(estimator.classes_, dtype=int)
        return Member(name, self.family, estimator, codes, self.view, self.sample, self.row_weights, self.vote_weight)


def logistic_regression(C: float) -> LogisticRegression:
    """A logistic regression with this C. scikit-learn 1.10, which needs Python 3.12, takes alpha = 1 / C instead."""
    model = LogisticRegression(max_iter=300)
    return model.set_params(**({"alpha": 1 / C} if "alpha" in model.get_params() else {"C": C}))


def _fitted(estimator: Any, X: Any, y: Ints, weighting: dict[str, Floats]) -> Any:
    """The fitted estimator, or None where this sample gives it nothing to learn."""
    if (y == y[0]).all() or not (X.max(axis=0) - X.min(axis=0)).max():
        return None
    # The papers' grids include settings that do not converge: those are the pool's weak members.
    with warnings.catch_warnings(), np.errstate(all="ignore"), one_blas_thread():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        try:
            return estimator.fit(X, y, **weighting)
        except ValueError as error:
            if "non-finite" in str(error) or "worse than random" in str(error):
                return None
            raise
