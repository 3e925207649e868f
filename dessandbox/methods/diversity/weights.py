"""How much each validation row counts for an instance, and the members' disagreement under such weights."""

from dataclasses import dataclass

import numpy as np

from dessandbox.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class RowWeights:
    """Weights for `n_rows` validation rows, for each of some instances. They need not sum to 1.

    Attributes
    ----------
    listed, weights : ndarray of shape (instances, listed rows)
        The rows that have a weight of their own, in ascending order, and those weights.
    others : {0, 1}
        The weight of every other row.
    """

    n_rows: int
    listed: Ints
    weights: Floats
    others: int

    @classmethod
    def inside(cls, n_rows: int, neighbours: Ints) -> "RowWeights":
        """Only the `neighbours` count."""
        return cls(n_rows, neighbours, np.ones(neighbours.shape), others=0)

    @classmethod
    def outside(cls, n_rows: int, neighbours: Ints) -> "RowWeights":
        """All rows count but the `neighbours`."""
        return cls(n_rows, neighbours, np.zeros(neighbours.shape), others=1)

    @classmethod
    def everywhere(cls, n_rows: int, n_instances: int) -> "RowWeights":
        """All rows count alike."""
        return cls.outside(n_rows, np.empty((n_instances, 0), dtype=int))

    @classmethod
    def of_each(cls, weights: Floats) -> "RowWeights":
        """Every row is listed, with `weights` of shape (instances, validation rows)."""
        n_rows = weights.shape[1]
        return cls(n_rows, np.broadcast_to(np.arange(n_rows), weights.shape), weights, others=0)

    def __getitem__(self, instances: Ints | list[int]) -> "RowWeights":
        return RowWeights(self.n_rows, self.listed[instances], self.weights[instances], self.others)

    @property
    def lists_all(self) -> bool:
        return self.listed.shape[1] == self.n_rows

    @property
    def totals(self) -> Floats:
        """The sum of each instance's weights."""
        n_others = self.n_rows - self.listed.shape[1]
        return self.weights.sum(axis=1) + self.others * n_others

    def in_full(self) -> Floats:
        """Every row's weight, shape (instances, validation rows)."""
        full = np.full((len(self.listed), self.n_rows), float(self.others))
        np.put_along_axis(full, self.listed, self.weights, axis=1)
        return full

    def shares(self, instance: int) -> Floats:
        """Every row's share of one instance's weight. They are all 0 if no row counts."""
        weights = self[[instance]].in_full()[0]
        return weights / (weights.sum() or 1)


def even_table(answers: Ints) -> Floats:
    """On how many rows each pair of members disagrees. `answers` (members, rows) are numbers from 0."""
    from dessandbox.methods.diversity.kernel import count_disagreements

    n_members, n_rows = answers.shape
    n_bits = int(answers.max()).bit_length()
    packed = np.zeros((n_members, n_bits, 8 * -(-n_rows // 64)), dtype=np.uint8)
    for bit in range(n_bits):
        own = np.packbits(answers & (1 << bit) > 0, axis=1)
        packed[:, bit, : own.shape[1]] = own
    return count_disagreements(packed.view(np.uint64))


def weighted_tables(answers: Ints, weights: Floats) -> Floats:
    """For each instance, the weight of the rows on which each pair disagrees, shape (instances, members, members)."""
    n_members = len(answers)
    tables = np.zeros((len(weights), n_members, n_members))
    for member in range(1, n_members):
        differs = (answers[:member] != answers[member]).astype(float)
        tables[:, member, :member] = weights @ differs.T
    return tables + tables.swapaxes(1, 2)
