"""How much the order of the members decides. Of members that tie, a method takes the first in the pool."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dessandbox.arrays import Labels
from dessandbox.methods.selection import Selection, Weighing, vote
from dessandbox.methods.ties import is_shared
from dessandbox.pool.outputs import Outputs

MANY = 0.05  # of the rows


@dataclass(frozen=True)
class OrderEffect:
    """What changes if the last of the tied members are taken instead of the first.

    `changed` is the share of rows that get another class. The accuracy goes from `accuracy` to `other_accuracy`.
    """

    changed: float
    accuracy: float
    other_accuracy: float

    @classmethod
    def of(cls, selection: Selection, rows: Outputs, truth: Labels, voting: str) -> "OrderEffect":
        """From a method's `selection` for these `rows`."""
        labels, other = selection.labels, selection.labels.copy()
        in_tie = is_shared(selection.credit)
        tied = np.flatnonzero(in_tie.any(axis=1))
        if len(tied):
            weights = selection.weights.copy()
            # Within each row, reverse the weights of the tied members.
            weights[in_tie] = selection.weights[:, ::-1][in_tie[:, ::-1]]
            weighing = Weighing(weights[tied], weights[tied])
            other[tied] = vote(weighing, rows[tied].with_classes(selection.classes), voting).labels
        return cls(float(np.mean(other != labels)), float(np.mean(labels == truth)), float(np.mean(other == truth)))

    @property
    def is_large(self) -> bool:
        return self.changed >= MANY

    def sentence(self, name: str) -> str:
        """For the method of this name."""
        return (
            f"The order of the members decides {self.changed:.0%} of the answers of {name}. If it took the last of "
            f"tied members and not the first, its accuracy would be {self.other_accuracy:.1%}, not {self.accuracy:.1%}."
        )


def member_shares(selection: Selection) -> pd.DataFrame:
    """For each member, the `share` of rows that it answers, and the shares on which it wins and loses a tie."""
    answers, in_tie = selection.weights > 0, is_shared(selection.credit)
    columns = {"share": answers, "ties_won": in_tie & answers, "ties_lost": in_tie & ~answers}
    return pd.DataFrame({name: rows.mean(axis=0) for name, rows in columns.items()})
