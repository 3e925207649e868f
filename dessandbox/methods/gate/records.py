"""The gate's inputs for each member and row: its overall and local performance, its confidence and its agreement."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from dessandbox.arrays import Bools, Floats, Ints

WIDTHS = (2, 6, 20)  # the neighbour of rank r counts exp(-r / width)
NEIGHBOURS = 3 * max(WIDTHS)
N_TERMS = 2 * len(WIDTHS) + 2  # each width in two spaces, plus confidence and agreement


@dataclass(frozen=True, eq=False)
class Records:
    """The members' `merits` on the validation rows, of which only the `known` may be read.

    A merit is minus half the member's Brier score on a row: 0 if it is certain and right, -1 if certain and wrong.
    """

    merits: Floats
    known: Bools

    @classmethod
    def of(cls, ballots: Floats, y: Ints) -> "Records":
        true = ballots[np.arange(len(y)), :, y]
        return cls(true - (1 + np.einsum("imc,imc->im", ballots, ballots)) / 2, np.ones(len(y), dtype=bool))

    @property
    def overall(self) -> Floats:
        """Each member's mean merit, minus the pool's mean."""
        means = self.merits.mean(axis=0, where=self.known[:, None])
        return means - means.mean()

    def terms(
        self, ballots: Floats, neighbours: Sequence[Ints], own: Bools | None = None, dtype: type = float
    ) -> Floats:
        """The local terms, shape (terms, rows, members), for rows with these `neighbours` in each space.

        If the rows are validation rows, `own` marks them, and each is then left out of its own baseline.
        """
        total, n = self.merits.sum(axis=0, where=self.known[:, None]), self.known.sum()
        usual = total / n if own is None else (total - self.merits[own]) / max(n - 1, 1)
        terms: Floats = np.empty((N_TERMS, *ballots.shape[:2]), dtype)
        merits: Floats = self.merits.astype(dtype, copy=False)
        for space, near in enumerate(neighbours):
            counts = self.known[near]
            ranks, starts = counts.cumsum(axis=1), np.r_[0, counts.sum(axis=1).cumsum()]
            baseline = (usual * counts.any(axis=1, keepdims=True)).astype(dtype)
            for place, width in enumerate(WIDTHS):
                weights = counts * np.exp(-ranks / width)
                weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
                smoother = csr_array((weights[counts], near[counts], starts), (len(near), len(merits)), dtype)
                np.subtract(smoother @ merits, baseline, out=terms[space * len(WIDTHS) + place])
        by_class: Floats = np.ascontiguousarray(ballots.transpose(2, 0, 1), dtype)
        terms[-2] = by_class.max(axis=0)
        terms[-1] = np.einsum("cim,ci->im", by_class, by_class.mean(axis=2))
        terms -= terms.mean(axis=2, keepdims=True)  # adding a constant for all members does not change a softmax
        return terms
