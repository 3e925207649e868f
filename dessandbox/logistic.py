"""L2 logistic regression, compiled, for the thousands of small fits that chains and label rankings need.

It minimises scikit-learn's objective, but to convergence and without BLAS or the GIL, so the result is
the same with any number of threads. Import it only where it is used: loading Numba takes a while.
"""

import numpy as np
from numba import njit

from dessandbox.arrays import Floats

CERTAIN = 100.0  # the logit of a label that never varies; no logistic noise reaches it


@njit(nogil=True, cache=True, fastmath=True)
def _times(X: Floats, vector: Floats) -> Floats:
    result = np.empty(X.shape[0])
    for row in range(X.shape[0]):
        total = 0.0
        for column in range(X.shape[1]):
            total += X[row, column] * vector[column]
        result[row] = total
    return result


@njit(nogil=True, cache=True, fastmath=True)
def _penalised_sum(X: Floats, by_row: Floats, vector: Floats, penalty: Floats) -> Floats:
    """X' by_row + penalty * vector."""
    result = penalty * vector
    for row in range(X.shape[0]):
        factor = by_row[row]
        for column in range(X.shape[1]):
            result[column] += factor * X[row, column]
    return result


@njit(nogil=True, cache=True, fastmath=True)
def _dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for index in range(len(a)):
        total += a[index] * b[index]
    return total


@njit(nogil=True, cache=True)
def _newton_step(X: Floats, curvature: Floats, gradient: Floats, penalty: Floats) -> Floats:
    """Solve Hessian * step = gradient by conjugate gradients, more exactly as the optimum nears."""
    step, residual, direction = np.zeros(len(gradient)), gradient.copy(), gradient.copy()
    size = _dot(residual, residual)
    enough = min(0.01, np.sqrt(size)) * size
    for _ in range(2 * len(gradient) + 10):
        bent = _penalised_sum(X, curvature * _times(X, direction), direction, penalty)
        length = size / _dot(direction, bent)
        previous, size = size, 0.0
        for index in range(len(step)):
            step[index] += length * direction[index]
            residual[index] -= length * bent[index]
            size += residual[index] ** 2
        if size <= enough:
            break
        for index in range(len(step)):
            direction[index] = residual[index] + size / previous * direction[index]
    return step


@njit(nogil=True, cache=True)
def _objective(logits: Floats, target: Floats, weights: Floats, penalty: Floats) -> float:
    total = _dot(penalty * weights, weights) / 2
    for row in range(len(target)):
        logit = logits[row]
        total += max(logit, 0.0) + np.log1p(np.exp(-abs(logit))) - target[row] * logit
    return total


@njit(nogil=True, cache=True)
def fit_logistic(features: Floats, target: Floats, C: float, free_intercept: bool) -> Floats:
    """Coefficients, then the intercept. `target` lies in [0, 1]; with no rows, everything is 0.

    An intercept that is not free is penalised like a coefficient, as in liblinear.
    """
    n, d = features.shape
    weights = np.zeros(d + 1)
    positives = _dot(target, np.ones(n))
    if positives == 0 or positives == n:
        weights[d] = 0.0 if n == 0 else CERTAIN if positives else -CERTAIN
        return weights

    penalty, mean = np.full(d + 1, 1 / C), np.zeros(d)
    if free_intercept:
        # Centred features then leave the solution as it is, and conjugate gradients reach it sooner.
        penalty[d], mean = 0, _penalised_sum(features, np.full(n, 1 / n), mean, mean)
    X = np.ones((n, d + 1))
    for row in range(n):
        for column in range(d):
            X[row, column] = features[row, column] - mean[column]
    logits, error, curvature = np.zeros(n), np.empty(n), np.empty(n)
    value = _objective(logits, target, weights, penalty)
    for _ in range(100):
        for row in range(n):
            probability = 1 / (1 + np.exp(-logits[row]))
            error[row] = probability - target[row]
            curvature[row] = probability * (1 - probability) + 1e-12
        gradient = _penalised_sum(X, error, weights, penalty)
        if _dot(gradient, gradient) < 1e-14:
            break
        step = _newton_step(X, curvature, gradient, penalty)
        for _ in range(40):
            tried = weights - step
            logits = _times(X, tried)
            reached = _objective(logits, target, tried, penalty)
            if reached <= value + 1e-11:
                break
            step = step * 0.5
        weights, gain, value = tried, value - reached, reached
        if gain < 1e-13:
            break
    weights[d] -= _dot(mean, weights)
    return weights


@njit(nogil=True, cache=True)
def fit_duels(features: Floats, right: Floats, member: int, C: float, free_intercept: bool) -> Floats:
    """For each later member, a model of "`member` is right" on the rows where just one of the two is."""
    n, d = features.shape
    models = np.empty((right.shape[1] - member - 1, d + 1))
    rows, target = np.empty((n, d)), np.empty(n)
    for index in range(len(models)):
        count = 0
        for row in range(n):
            if right[row, member] != right[row, member + 1 + index]:
                for column in range(d):
                    rows[count, column] = features[row, column]
                target[count] = right[row, member]
                count += 1
        model = fit_logistic(rows[:count], target[:count], C, free_intercept)
        for column in range(d + 1):
            models[index, column] = model[column]
    return models
