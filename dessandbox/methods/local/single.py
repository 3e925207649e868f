"""Dynamic classifier selection: the one most competent member answers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dessandbox.arrays import TOLERANCE, Bools
from dessandbox.methods import words
from dessandbox.methods.local.base import Judgement, LocalMethod, Region, run_lengths, weighted_mean
from dessandbox.methods.memory import Needs, Shape
from dessandbox.methods.registry import ONE, register

WOODS = "Woods, Kegelmeyer and Bowyer (1997), Combination of multiple classifiers using local accuracy estimates."
GIACINTO = "Giacinto and Roli (1999), Methods for dynamic classifier selection."
OWN_CLASS = "the neighbours whose true class is the one that the member predicts"


def best_one(
    region: Region, competence: NDArray[Any], measure: str, basis: str, counted: Bools | None = None
) -> Judgement:
    """Select the most competent member, unless all score zero. `basis` says what they were judged on."""
    tied = region.all_best(competence)
    chosen = tied & (tied.cumsum(axis=1) == 1)

    def summary(i: int) -> str:
        judged = f"Members are judged on {basis} (k = {region.k})."
        if not tied[i].any():
            return f"{judged} All score zero."
        return f"{judged} The best scores {competence[i, chosen[i]][0]:.3g} here.{words.tie_note(tied[i].sum())}"

    return Judgement(chosen, competence, measure, summary, counted)


def _own_class(region: Region) -> Bools:
    return region.labels[:, :, None] == region.instances.votes[:, None, :]


@register("ola", "OLA", ONE, reference=WOODS, rule=r"\arg\max_m \mathrm{Acc}_m(N_k(x))")
class OverallLocalAccuracy(LocalMethod):
    """Overall local accuracy scores each member on the k nearest validation rows.
    The best one answers alone.
    """

    def _judge(self, region: Region) -> Judgement:
        return best_one(region, region.right.mean(axis=1), "Local accuracy", "the share of neighbours they get right")


@register("lca", "LCA", ONE, reference=WOODS, rule=r"\arg\max_m \mathrm{Acc}_m(\{v \in N_k(x) : y_v = m(x)\})")
class LocalClassAccuracy(LocalMethod):
    """Local class accuracy scores a member only on the neighbours of the class that it predicts for the instance.
    The best one answers alone.
    """

    def _judge(self, region: Region) -> Judgement:
        counted = _own_class(region)
        return best_one(region, weighted_mean(region.right, counted), "Local class accuracy", OWN_CLASS, counted)


@register(
    "mla",
    "MLA",
    ONE,
    reference="Smits (2002), Multiple classifier systems for supervised remote sensing image classification "
    "based on dynamic classifier selection.",
    rule=r"\arg\max_m \frac{\sum_v [\, m \text{ is right on } v \,] / d_v}{\sum_v 1 / d_v}, "
    r"\quad v \in N_k(x), \; y_v = m(x)",
)
class ModifiedLocalAccuracy(LocalMethod):
    """Modified local accuracy is LCA with more weight on nearer neighbours.
    The best member answers alone.
    """

    def _judge(self, region: Region) -> Judgement:
        counted = _own_class(region)
        competence = weighted_mean(region.right, counted * region.closeness)
        return best_one(region, competence, "Weighted class accuracy", f"{OWN_CLASS}, by 1 / distance", counted)


@register(
    "rank",
    "Rank",
    ONE,
    reference="Sabourin, Mitiche, Thomas and Nagy (1993), Classifier combination for hand-printed digit recognition.",
    rule=r"\arg\max_m \; \max \{ j \le k : m \text{ is right on the } j \text{ nearest} \}",
)
class Rank(LocalMethod):
    """Counts how many neighbours in a row, from the nearest, each member gets right.
    The one with the longest run answers alone.
    """

    def _judge(self, region: Region) -> Judgement:
        runs = run_lengths(region.right)
        counted = np.arange(region.k)[:, None] <= runs[:, None, :]
        return best_one(region, runs, "Neighbours right until the first miss", "their run of right neighbours", counted)


@register(
    "mcb",
    "MCB",
    ONE,
    reference="Giacinto and Roli (2001), Dynamic classifier selection based on multiple classifier behaviour.",
    rule=r"\arg\max_m \mathrm{Acc}_m(\{v \in N_k(x) : \tfrac1M \textstyle\sum_l [\, l(v) = l(x) \,] > 0.7\})",
)
class MultipleClassifierBehaviour(LocalMethod):
    """Multiple classifier behaviour keeps the neighbours on which over 70% of the members vote as on the instance.
    The member most accurate on those answers alone.
    """

    def _judge(self, region: Region) -> Judgement:
        alike = self.validation_.votes[region.rows] == region.instances.votes[:, None, :]
        similar = alike.mean(axis=2, keepdims=True) > 0.7 + TOLERANCE
        counted = similar | ~similar.any(axis=1, keepdims=True)
        basis = "the neighbours where the pool votes much as it does here, or on all if there is none"
        return best_one(region, weighted_mean(region.right, counted), "Accuracy on similar rows", basis, counted)


@register(
    "a-priori",
    "A priori",
    ONE,
    reference=GIACINTO,
    rule=r"\arg\max_m \frac{\sum_v P_m(y_v \mid v) / d_v}{\sum_v 1 / d_v}, \quad v \in N_k(x)",
)
class APriori(LocalMethod):
    """Averages the probability that a member gives to each neighbour's true class, with more weight on nearer ones.
    The best member answers alone.
    """

    def _needs(self, shape: Shape) -> Needs:
        return super()._needs(shape) + Needs(held=shape.answers, proba=True)

    def _learn(self) -> None:
        super()._learn()
        self.support_ = self._support(self.validation_.proba) * self.validation_.voted

    def _judge(self, region: Region) -> Judgement:
        competence = weighted_mean(self.support_[region.rows], region.closeness)
        basis = "the probability they give to each neighbour's true class, by 1 / distance"
        return best_one(region, competence, "Probability of the true class", basis)


@register(
    "a-posteriori",
    "A posteriori",
    ONE,
    reference=GIACINTO,
    rule=r"\arg\max_m \frac{\sum_v P_m(y_v \mid v) / d_v}{\sum_v 1 / d_v}, \quad v \in N_k(x), \; y_v = m(x)",
)
class APosteriori(APriori):
    """Works like a priori, but uses only the neighbours of the class that the member predicts for the instance.
    The best member answers alone.
    """

    def _judge(self, region: Region) -> Judgement:
        counted = _own_class(region)
        competence = weighted_mean(self.support_[region.rows], counted * region.closeness)
        basis = f"the probability they give to {OWN_CLASS}, by 1 / distance"
        return best_one(region, competence, "Probability of the true class", basis, counted)
