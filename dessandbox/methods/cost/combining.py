"""How a cascade combines the answers so far: one fitted weight for each member, on its support for each class.

Support has the shape (members, classes, rows), in which sums over a few members or classes are quick.
"""

import numpy as np
from scipy.optimize import minimize

from dessandbox.arrays import Floats, Ints

SMALLEST_CHANCE = 1e-3  # so that one certain member cannot veto a class
SMALLEST_WEIGHT = 1e-3  # so that an answer never counts against its own class
PENALTY = 1.0  # keeps the weights finite if the members make no mistake


def support_of_proba(proba: Floats) -> Floats:
    """One member's log-probabilities, shape (classes, rows). If it gives only labels, they amount to a vote."""
    return np.log(proba.T + SMALLEST_CHANCE)


def support_of_votes(votes: Ints, n_classes: int) -> Floats:
    """The same for a member that is certain of each vote. One that abstains supports all classes alike."""
    return support_of_proba((votes[:, None] == np.arange(n_classes)).astype(float))


def combined(weights: Floats, support: Floats) -> Floats:
    """The classes' probabilities, shape (classes, rows)."""
    scores = np.zeros(support.shape[1:])
    for weight, own in zip(weights, support, strict=True):  # a matrix product's rounding would depend on the batch
        scores += weight * own
    odds = np.exp(scores - scores.max(axis=0))
    return odds / odds.sum(axis=0)


def confidence_of(proba: Floats, support: Floats) -> Floats:
    """The likeliest class's probability in each row, or 0 where no member has favoured any class."""
    return proba.max(axis=0) * np.ptp(support, axis=1).any(axis=0)


def fit_weights(support: Floats, y: Ints) -> Floats:
    """The weights with the least log loss on these rows."""
    n_members, rows = len(support), np.arange(len(y))
    for_truth = support[:, y, rows].sum(axis=1)
    flat = support.reshape(n_members, -1)

    def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        proba = combined(weights, support)
        loss = PENALTY * (weights @ weights) / 2 - np.log(proba[y, rows].clip(min=1e-300)).sum()
        gradient = PENALTY * weights + flat @ proba.ravel() - for_truth
        return loss / len(y), gradient / len(y)

    start, bounds = np.full(n_members, 0.5 / n_members), [(SMALLEST_WEIGHT, None)] * n_members
    return minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-5).x
