"""Looking inside a fitted PCC-DES, for one instance. All of it reads the method's own chain and samples."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dessandbox.arrays import Bools, Floats, Ints, chunks
from dessandbox.losses import loss_table
from dessandbox.methods.multilabel.chain import Sampler
from dessandbox.methods.multilabel.inference import exact_risks
from dessandbox.methods.multilabel.pcc import PccDes, best_candidate
from dessandbox.pool.outputs import Outputs

FRESH_SAMPLES = 5000


@dataclass(frozen=True, eq=False)
class Tree:
    """The first links, for `members`. At depth d, node i is the pattern that spells i in d binary digits."""

    members: Ints
    probabilities: list[Floats]
    sampled: list[Ints]
    greedy: list[int]


class Inspection:
    """`samples` are those that the method draws for the instance, in pool order."""

    def __init__(self, method: PccDes, instance: Outputs) -> None:
        self.method, self.chain = method, method.chain_
        self.logits = self.chain.logits(method.design(instance))
        self.samples = self._draw(method.sampler_)

    def _draw(self, sampler: Sampler) -> Bools:
        return self.chain.to_pool_order(sampler.unpack(sampler.draw(self.logits)[0]))

    def fresh_samples(self, n: int = FRESH_SAMPLES) -> Bools:
        """Samples that no selection was fitted to."""
        return self._draw(Sampler(self.chain, n, np.random.default_rng([self.method.seed_, 1])))

    def tree(self, depth: int) -> Tree:
        members = self.chain.order[:depth]
        path = self.chain.greedy(self.logits)[0][0]
        places = [2 ** np.arange(d)[::-1] for d in range(len(members) + 1)]
        return Tree(
            members,
            [self.chain.joint(self.logits, len(place))[0] for place in places],
            [np.bincount(self.samples[:, members[: len(p)]] @ p, minlength=2 ** len(p)) for p in places],
            [int(path[: len(place)] @ place) for place in places],
        )

    def settling(self) -> pd.DataFrame:
        """The sampled winner as the samples come in: its size, and its risk on them and on fresh ones."""
        samples, fresh = self.samples, self.fresh_samples()
        losses = np.vstack([loss_table(samples[part], samples, "task") > 0 for part in chunks(len(samples), 200)])
        rows = []
        for n in np.unique(np.geomspace(1, len(samples), 25).round().astype(int)):
            risks = losses[:n, :n].mean(axis=1)
            winner = best_candidate(risks, samples[:n].sum(axis=1), self.method.tie)
            rows.append((n, risks[winner], risk(samples[winner], fresh), samples[winner].sum()))
        return pd.DataFrame(rows, columns=["samples", "estimated", "fresh", "selected"])

    def exact_optimum(self) -> float:
        """The lowest risk of any subset under the chain. Only a small pool can afford it."""
        return float(exact_risks(self.chain.joint(self.logits, len(self.chain.order))).min())


def risk(selection: Bools, samples: Bools) -> float:
    """The share of samples in which the selection's majority is wrong."""
    return float(loss_table(selection[None], samples, "task").mean())
