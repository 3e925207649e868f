"""AdaBoost for two or more classes: SAMME, from Zhu, Zou, Rosset and Hastie (2009)."""

from collections.abc import Sequence

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from dessandbox.arrays import TOLERANCE, Floats, Ints, first_best
from dessandbox.pool.member import Member
from dessandbox.pool.plan import Draw, Plan
from dessandbox.pool.table import Table
from dessandbox.work import report

LEAST_WEIGHT = np.finfo(float).eps  # so that a row which is always right never drops out


def boosted_stumps(draw: Draw, size: int) -> list[Plan]:
    """Up to `size` stumps. Boosting ends with a stump that makes no mistake, or before one that only guesses."""
    n_classes = len(np.unique(draw.y))
    chance_error = 1 - 1 / n_classes
    # A seed decides between equally good splits. These are the ones that AdaBoostClassifier would draw.
    seeds = np.random.RandomState(draw.random_state)
    weights = np.full(len(draw.y), 1 / len(draw.y))
    plans: list[Plan] = []
    for number in range(1, size + 1):
        report("Boosting", number - 1, size)
        seed = seeds.randint(np.iinfo(np.int32).max)
        weights = np.maximum(weights, LEAST_WEIGHT)
        wrong = _stump(seed).fit(draw.X, draw.y, sample_weight=weights).predict(draw.X) != draw.y
        error = np.average(wrong, weights=weights)
        only_guesses = error >= chance_error - TOLERANCE
        if only_guesses and plans:
            break
        is_last = only_guesses or error == 0
        vote_weight = 1.0 if is_last else float(np.log((1 - error) / error) + np.log(n_classes - 1))
        plans.append(Plan(f"Stump {number}", "Stump", _stump(seed), row_weights=weights, vote_weight=vote_weight))
        if is_last:
            break
        weights = np.exp(np.log(weights) + vote_weight * wrong)
        weights /= weights.sum()
    return plans


def _stump(seed: int) -> DecisionTreeClassifier:
    return DecisionTreeClassifier(max_depth=1, random_state=seed)


def vote_weights(members: Sequence[Member]) -> Floats | None:
    """Each member's weight in their ensemble's own vote, if all have one. Selection methods do not read these."""
    weights = [member.vote_weight for member in members]
    return None if None in weights else np.array(weights)


class WeightedVote:
    """A recipe's members as one classifier of encoded rows, in which each votes with its weight."""

    def __init__(self, members: Sequence[Member], weights: Floats, n_classes: int) -> None:
        self.members, self.weights, self.classes_ = members, weights, np.arange(n_classes)

    def predict_proba(self, X: Floats) -> Floats:
        """Each class's share of the weight."""
        table = Table(X)
        totals = np.zeros((len(table), len(self.classes_)))
        for member, weight in zip(self.members, self.weights, strict=True):
            totals[np.arange(len(table)), member.votes(table)] += weight
        return totals / totals.sum(axis=1, keepdims=True)

    def predict(self, X: Floats) -> Ints:
        """The index of the class with the most weight."""
        return first_best(self.predict_proba(X))
