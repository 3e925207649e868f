"""The four losses of the PCC-DES paper, and the selections that minimise them.

A selection h and an outcome y are 0/1 vectors over the members: h marks the selected, y those that are right.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dessandbox.arrays import Floats, Ints, chunks, tied_for_best
from dessandbox.errors import UserError

LOSSES = ("hamming", "subset", "precision", "task")
MAX_MEMBERS = 20


def all_subsets(n_members: int) -> Ints:
    """Every 0/1 vector, in counting order, shape (2 ** n_members, n_members)."""
    return ((np.arange(2**n_members)[:, None] >> np.arange(n_members)[::-1]) & 1).astype(np.int8)


def loss_table(selections: ArrayLike, outcomes: ArrayLike, loss: str) -> Floats:
    """The loss of each selection under each outcome, shape (selections, outcomes)."""
    if loss not in LOSSES:
        raise UserError(f"loss must be one of {', '.join(LOSSES)}; got {loss!r}.")
    h, y = np.asarray(selections, dtype=float), np.asarray(outcomes, dtype=float)
    right, size = h @ y.T, h.sum(axis=1, keepdims=True)
    if loss == "task":
        return (2 * right <= size).astype(float)
    if loss == "precision":
        return 1 - right / np.maximum(size, 1)
    differences = size + y.sum(axis=1) - 2 * right
    return differences / h.shape[1] if loss == "hamming" else (differences > 0).astype(float)


@dataclass(frozen=True, eq=False)
class Distribution:
    """Distinct `outcomes`, shape (outcomes, members), and their `probabilities`."""

    outcomes: Ints
    probabilities: Floats

    @classmethod
    def from_weights(cls, weights: Mapping[Any, float]) -> "Distribution":
        """From {outcome: weight}. Weights are divided by their sum."""
        if not weights:
            raise UserError("The distribution has no rows. Give at least one outcome.")
        if not all(isinstance(key, Sequence) and set(key) <= {0, 1} for key in weights):
            raise UserError("Each outcome must be a tuple of 0s and 1s, such as (1, 1, 0, 1).")
        lengths = sorted({len(key) for key in weights})
        if len(lengths) > 1 or not 1 <= lengths[0] <= MAX_MEMBERS:
            raise UserError(f"Outcomes need one length, from 1 to {MAX_MEMBERS}; got lengths {lengths}.")
        values = np.array(list(weights.values()), dtype=float)
        for key, value in zip(weights, values, strict=True):
            if not 0 <= value < np.inf:
                fault = "negative" if value < 0 else "empty or not a finite number"
                raise UserError(f"The weight of {bits(key)} is {fault}. Give a number from 0 up.")
        if not values.any():
            raise UserError("All weights are zero. Give at least one outcome a positive weight.")
        values /= values.max()
        return cls(np.array(list(weights), dtype=np.int8), values / values.sum())

    @property
    def n_members(self) -> int:
        return self.outcomes.shape[1]

    @property
    def marginals(self) -> Floats:
        """Each member's chance of being right."""
        return self.probabilities @ self.outcomes

    def risks(self, loss: str) -> Floats:
        """The expected loss of every selection, in the order of `all_subsets`."""
        subsets = all_subsets(self.n_members)
        parts = chunks(len(subsets), 2**20 // len(self.outcomes))
        return np.concatenate([loss_table(subsets[p], self.outcomes, loss) @ self.probabilities for p in parts])

    def minimizers(self, loss: str) -> list[tuple[int, ...]]:
        """Every selection with the lowest expected loss."""
        return [tuple(h) for h in all_subsets(self.n_members)[tied_for_best(-self.risks(loss))].tolist()]

    def blend(self, share: float) -> "Distribution":
        """Move `share` of the way to independent errors with the same marginals."""
        if share == 0:
            return self
        outcomes = all_subsets(self.n_members)
        marginals = self.marginals.clip(0, 1)
        blended = share * np.where(outcomes, marginals, 1 - marginals).prod(axis=1)
        blended[self.outcomes @ 2 ** np.arange(self.n_members)[::-1]] += (1 - share) * self.probabilities
        return Distribution(outcomes[blended > 0], blended[blended > 0])


def minimizers(distribution: Mapping[tuple[int, ...], float], loss: str = "task") -> list[tuple[int, ...]]:
    """Every selection with the lowest expected loss, in counting order.

    Parameters
    ----------
    distribution : mapping of tuples to floats
        The weight of each outcome, a tuple with 1 for each member that is right. Weights need not sum to 1.
    loss : {"task", "hamming", "subset", "precision"}, default="task"
        The task loss is 1 unless over half of the selected members are right.

    Returns
    -------
    list of tuples
        The selections, with 1 for each selected member.

    Examples
    --------
    >>> minimizers({(1, 1, 0): 0.6, (0, 1, 1): 0.4}, loss="precision")
    [(0, 1, 0)]
    """
    return Distribution.from_weights(distribution).minimizers(loss)


def bits(vector: Any) -> str:
    """A 0/1 vector as text, such as "1101"."""
    return "".join(str(int(bit)) for bit in vector)
