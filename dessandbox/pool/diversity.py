"""How alike members are, pair by pair. Every result has shape (members, members)."""

from functools import reduce

import numpy as np

from dessandbox.arrays import TOLERANCE, Bools, Floats, Ints


def agreement(votes: Ints) -> Floats:
    """The share of rows on which two members vote alike."""
    marks = ((votes == label).astype(float) for label in np.unique(votes))
    return reduce(np.add, (mark.T @ mark for mark in marks)) / len(votes)


def kappa(votes: Ints) -> Floats:
    """Cohen's kappa: agreement beyond chance. Two members that always give the same class have kappa 1."""
    shares = np.array([(votes == label).mean(axis=0) for label in np.unique(votes)])
    room = 1 - shares.T @ shares
    return 1 - (1 - agreement(votes)) / np.where(room > TOLERANCE, room, np.inf)


def error_correlation(right: Bools) -> Floats:
    """The correlation of being right. It is NaN for a member that is always right or always wrong."""
    centred = right - right.mean(axis=0)
    length = np.linalg.norm(centred, axis=0)
    unit = centred / np.where(length > 0, length, np.nan)
    return unit.T @ unit


def over_pairs(matrix: Floats) -> Floats:
    """One value for each unordered pair."""
    return matrix[np.triu_indices(len(matrix), 1)]


def pair_mean(matrix: Floats) -> float:
    """The mean over the pairs that have a value, or NaN if none has."""
    values = over_pairs(matrix)
    values = values[~np.isnan(values)]
    return float(values.mean()) if len(values) else float("nan")
