"""Pools whose votes a test dictates."""

from contextlib import nullcontext

import numpy as np
import pytest

import dessandbox as ds


class Lookup:
    """Votes `labels[i]` on the row `X[i]`."""

    def __init__(self, labels, classes, X):
        self.classes_ = np.asarray(classes)
        self.answers = {row.tobytes(): label for row, label in zip(np.asarray(X, float), labels, strict=True)}

    def predict(self, X):
        return np.array([self.answers[row.tobytes()] for row in np.asarray(X, float)])


def pool_voting(votes, X, classes=(0, 1)):
    """A pool in which member m votes `votes[i][m]` on row `X[i]`. Equal rows get the last one's votes."""
    return ds.Pool.from_fitted([Lookup(column, classes, X) for column in np.asarray(votes).T])


def random_case(seed, size, n_classes, n_rows=14):
    """Rows on a coarse grid, so that distances tie and rows repeat, with random votes and labels."""
    rng = np.random.default_rng(seed)
    X = rng.integers(4, size=(n_rows + 3, 2)) / 3
    pool = pool_voting(rng.integers(n_classes, size=(len(X), size)), X, range(n_classes))
    return pool, X[:n_rows], rng.integers(n_classes, size=n_rows), X[n_rows:]


def warns_if_alone(pool):
    """Expect the warning that a pool has one member, if it has."""
    return pytest.warns(UserWarning, match="The pool has one member") if len(pool) == 1 else nullcontext()
