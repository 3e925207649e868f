"""Ensembles chosen by local accuracy."""

import numpy as np
from scipy.special import softmax

from dessandbox.methods import words
from dessandbox.methods.local.base import Judgement, LocalMethod, Region
from dessandbox.methods.registry import MANY, register


@register(
    "des-p",
    "DES-P",
    MANY,
    reference="Woloszynski, Kurzynski, Podsiadlo and Stachowiak (2012), A measure of competence based on random "
    "classification for dynamic ensemble selection.",
    rule=r"E = \{m : \mathrm{Acc}_m(N_k(x)) > 1/C\}",
)
class DesPerformance(LocalMethod):
    """Measures each member's accuracy on the k nearest validation rows.
    The members that beat random guessing there vote.
    """

    def _judge(self, region: Region) -> Judgement:
        accuracy, n_classes = region.right.mean(axis=1), len(self.classes_)
        chosen = region.above(accuracy, 1 / n_classes)

        def summary(i: int) -> str:
            return (
                f"Guessing gets 1 in {n_classes}, so a member needs at least {region.k // n_classes + 1} of the "
                f"{words.count(region.k, 'neighbour')}. That leaves {words.members(chosen[i])}."
            )

        return Judgement(chosen, accuracy, "Local accuracy", summary)


@register(
    "des-mi",
    "DES-MI",
    MANY,
    reference="García, Zhang, Altalhi, Alshomrani and Herrera (2018), Dynamic ensemble selection for multi-class "
    "imbalanced datasets.",
    rule=r"c_m \propto \sum_{v \in N_k(x)} \frac{[\, m \text{ is right on } v \,]}{1 + e^{0.9 \, n_{y_v}}}",
)
class DesMi(LocalMethod):
    """Measures local accuracy with more weight on neighbours from rare classes.
    The best 40% of the members vote.
    """

    def _judge(self, region: Region) -> Judgement:
        # In logarithms, since the formula overflows from about 800 rows a class.
        weights = softmax(-np.logaddexp(0, 0.9 * np.bincount(self.y_)[region.labels]), axis=1)
        accuracy = (region.right * weights[:, :, None]).sum(axis=1)
        chosen = region.top(accuracy, max(1, int(0.4 * len(self.pool_))))

        def summary(i: int) -> str:
            own, taken = accuracy[i, region.eligible[i]], chosen[i, region.eligible[i]]
            return (
                f"Weighed against its class's frequency, a neighbour counts from {weights[i].min():.0%} to "
                f"{weights[i].max():.0%}. It keeps the top {words.members(taken)}, with a score of at least "
                f"{own[taken].min():.2f}.{words.cut_note(own, taken)}"
            )

        return Judgement(chosen, accuracy, "Weighted local accuracy", summary)
