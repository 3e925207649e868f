"""What the router and the cascade share."""

import numpy as np

from dessandbox.arrays import TOLERANCE, Floats, Ints, first_best
from dessandbox.methods.base import Method


class CostMethod(Method):
    """A method that trades accuracy for the members' costs.

    Attributes
    ----------
    relative_costs_ : ndarray of shape (members,)
        Each member's cost as a share of the dearest one's, so that the unit does not matter.
    accuracy_ : ndarray of shape (members,)
        Each member's validation accuracy.
    order_ : ndarray of shape (members,)
        The members from the cheapest up, and at equal cost the more accurate first. Ties are decided in this order.
    """

    def _learn(self) -> None:
        costs = self.pool_.costs
        self.relative_costs_ = costs / (costs.max() or 1)
        self.accuracy_ = self.right_.mean(axis=0)
        votes, names = self.validation_.votes, self.pool_.names

        def precedence(member: int) -> tuple[float, float, bytes, str]:
            # The votes and the name settle the rest, so that the order of the pool never does.
            return costs[member], -self.accuracy_[member], votes[:, member].tobytes(), names[member]

        self.order_: Ints = np.array(sorted(range(len(costs)), key=precedence))

    def _first_best(self, scores: Floats) -> Ints:
        """The member with the highest score, along the last axis."""
        return self.order_[first_best(scores[..., self.order_])]


def cheapest_as_good(scores: Floats, costs: Floats, target: float) -> int:
    """The cheapest setting whose score reaches the `target`, or if none does, the cheapest of the best.

    At equal cost, the higher score wins.

    >>> cheapest_as_good(np.array([0.7, 0.9, 0.95]), np.array([1.0, 2.0, 3.0]), target=0.9)
    1
    """
    is_good = scores >= min(target, scores.max()) - TOLERANCE
    is_cheapest = is_good & (costs <= costs[is_good].min() + TOLERANCE)
    return int(first_best(np.where(is_cheapest, scores, -np.inf)))
