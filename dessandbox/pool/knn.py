"""The k-NN classifier that the recipes use."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import issparse
from scipy.spatial.distance import cdist
from sklearn.metrics import euclidean_distances

from dessandbox.arrays import TOLERANCE, Floats, Ints, chunks, first_best, inverse_weights, top_mask

WEIGHTINGS: dict[str, Callable[[Floats], Floats]] = {
    "inverse": inverse_weights,
    "similarity": lambda distances: 1 / (1 + distances),
    "gap": lambda distances: np.maximum(np.abs(1 - distances), TOLERANCE),
}


class NeighbourVote:
    """k-NN whose tied neighbours, unlike scikit-learn's, do not depend on the batch or the threads.

    `weighting` is "equal", "inverse" (1 / distance), "similarity" (1 / (1 + distance)) or "gap", which is the
    PCC-DES authors' similarity (|1 - distance|) and grows again beyond a distance of 1.
    """

    def __init__(self, k: int, weighting: str = "equal") -> None:
        self.k = k
        self.weighting = weighting

    def fit(self, X: Any, y: Any) -> "NeighbourVote":
        self.rows_ = X
        self.classes_, self.codes_ = np.unique(y, return_inverse=True)
        return self

    def predict_proba(self, X: Any) -> Floats:
        return np.vstack([self._shares(X[part]) for part in chunks(X.shape[0], 2**18 // len(self.codes_))])

    def predict(self, X: Any) -> Ints:
        return self.classes_[first_best(self.predict_proba(X))]

    def _shares(self, X: Any) -> Floats:
        # Sparse products are summed row by row, so they do not depend on the batch either.
        distances = euclidean_distances(X, self.rows_) if issparse(X) else cdist(X, self.rows_)
        weights = top_mask(-distances, min(self.k, len(self.codes_))).astype(float)
        if self.weighting != "equal":
            weights *= WEIGHTINGS[self.weighting](distances)
        totals = np.column_stack([weights[:, self.codes_ == c].sum(axis=1) for c in range(len(self.classes_))])
        return totals / totals.sum(axis=1, keepdims=True)
