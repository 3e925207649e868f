"""What the static methods share."""

import numpy as np

from dessandbox.arrays import Bools, Floats
from dessandbox.methods.base import Method
from dessandbox.methods.evidence import Evidence
from dessandbox.methods.selection import Weighing
from dessandbox.methods.ties import CreditRule, share_last_places
from dessandbox.pool.outputs import Outputs


class StaticMethod(Method):
    """Uses the same members everywhere. A subclass fills `_choose`.

    Attributes
    ----------
    accuracy_ : ndarray of shape (members,)
        Each member's validation accuracy.
    chosen_ : boolean ndarray of shape (members,)
        The members that vote.
    """

    def _choose(self, accuracy: Floats) -> tuple[Bools, str]:
        """The members to use, given their validation accuracy, and a sentence on why."""
        raise NotImplementedError

    def _credit_rule(self) -> CreditRule:
        return share_last_places

    def _learn(self) -> None:
        self.accuracy_ = self.right_.mean(axis=0)
        self.chosen_, self.summary_ = self._choose(self.accuracy_)

    def _weigh(self, rows: Outputs) -> Weighing:
        weights, accuracy = (np.broadcast_to(a, rows.votes.shape) for a in (self.chosen_, self.accuracy_))
        return Weighing(
            weights, accuracy, lambda _: Evidence(self.summary_, "Validation accuracy"), credit=self._credit_rule()
        )
