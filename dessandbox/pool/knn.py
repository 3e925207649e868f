"""The k-NN members of the first generation."""

from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from dessandbox.arrays import Floats, Ints, chunks, first_best, inverse_weights, top_mask


class NeighbourVote:
    """k-NN whose tied neighbours, unlike scikit-learn's, do not depend on the batch or the threads.

    `weighting` is "equal", "inverse" (1 / distance) or "similarity" (1 / (1 + distance), never negative).
    """

    def __init__(self, k: int, weighting: str = "equal") -> None:
        self.k = k
        self.weighting = weighting

    def fit(self, X: Floats, y: Any) -> "NeighbourVote":
        self.rows_ = X
        self.classes_, self.codes_ = np.unique(y, return_inverse=True)
        return self

    def predict_proba(self, X: Floats) -> Floats:
        return np.vstack([self._shares(X[part]) for part in chunks(len(X), 2**18 // len(self.rows_))])

    def predict(self, X: Floats) -> Ints:
        return self.classes_[first_best(self.predict_proba(X))]

    def _shares(self, X: Floats) -> Floats:
        distances = cdist(X, self.rows_)
        weights = top_mask(-distances, min(self.k, len(self.rows_))).astype(float)
        if self.weighting != "equal":
            weights *= inverse_weights(distances) if self.weighting == "inverse" else 1 / (1 + distances)
        totals = np.column_stack([weights[:, self.codes_ == c].sum(axis=1) for c in range(len(self.classes_))])
        return totals / totals.sum(axis=1, keepdims=True)
