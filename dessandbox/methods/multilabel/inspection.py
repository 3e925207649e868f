"""Looking inside a fitted PCC-DES, for some instances. All of it reads the method's own chain and samples."""

from functools import cached_property

import numpy as np

from dessandbox.arrays import Bools, Floats, Ints
from dessandbox.losses import all_subsets, loss_table
from dessandbox.methods.multilabel.chain import Sampler
from dessandbox.methods.multilabel.inference import MAX_EXHAUSTIVE, exact_risks
from dessandbox.methods.multilabel.pcc import PccDes, search_limits
from dessandbox.pool.outputs import Outputs

FRESH_SAMPLES, DEPTH = 5000, 4


class Inspection:
    """Sets of members are in pool order. An instance is given by its position in `rows`."""

    def __init__(self, method: PccDes, rows: Outputs) -> None:
        self.method, self.chain = method, method.chain_
        self.logits, self.size = self.chain.logits(method.design(rows)), len(self.chain.order)

    @property
    def is_exact(self) -> bool:
        """Whether the pool is small enough to try every subset."""
        return self.size <= MAX_EXHAUSTIVE

    @cached_property
    def _fresh(self) -> Sampler:
        return Sampler(self.chain, FRESH_SAMPLES, np.random.default_rng([self.method.seed_, 1]))

    def samples(self, instance: int, fresh: bool = False) -> Bools:
        """The samples that the method draws, or `fresh` ones that played no part in its selection."""
        sampler = self._fresh if fresh else self.method.sampler_
        return self.chain.to_pool_order(sampler.unpack(sampler.draw(self.logits[[instance]])[0]))

    def tree(self, instance: int) -> list[Floats]:
        """The probabilities of the first links. At depth d, node i is the pattern that spells i in binary."""
        return [self.chain.joint(self.logits[[instance]], depth)[0] for depth in range(min(DEPTH, self.size) + 1)]

    def leaves(self, sets: Bools) -> Ints:
        """The leaf of the `tree` that each set reaches."""
        first = sets[..., self.chain.order[:DEPTH]]
        return first @ 2 ** np.arange(first.shape[-1])[::-1]

    def searched(self, inference: str, beam_width: int = 1, epsilon: float = 0.5) -> Bools:
        """What CHADE selects on this chain, for every instance."""
        limits = search_limits(inference, beam_width, epsilon, self.size)
        return self.chain.to_pool_order(self.chain.search(self.logits, *limits))

    def probabilities(self, instance: int, sets: Bools) -> Floats:
        """For each set, the probability that its members are right and all others wrong."""
        return self.chain.probability(self.logits[instance], sets[:, self.chain.order])

    def risks(self, instance: int, sets: Bools) -> Floats:
        """Each set's task risk under the chain: exact in a small pool, and otherwise on fresh samples."""
        if not self.is_exact:
            return loss_table(sets, self.samples(instance, fresh=True), "task").mean(axis=1)
        outcomes = self.chain.to_pool_order(all_subsets(self.size).astype(bool))
        return loss_table(sets, outcomes, "task") @ self.chain.joint(self.logits[[instance]], self.size)[0]

    def rival(self, instance: int, chances: Floats) -> Bools:
        """The subset with the lowest risk. In a large pool, the lone member with the best of these `chances`."""
        if not self.is_exact:
            return np.arange(self.size) == chances.argmax()
        risks = exact_risks(self.chain.joint(self.logits[[instance]], self.size))[0]
        return self.chain.to_pool_order(all_subsets(self.size).astype(bool))[risks.argmin()]

    def optimum(self, instance: int) -> float | None:
        """The lowest risk of any subset, or None if the pool is too large to try them all."""
        if not self.is_exact:
            return None
        return float(exact_risks(self.chain.joint(self.logits[[instance]], self.size)).min())


def risk(selection: Bools, samples: Bools) -> float:
    """The share of samples in which the selection's majority is wrong."""
    return float(loss_table(selection[None], samples, "task").mean())
