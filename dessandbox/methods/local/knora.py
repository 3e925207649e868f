"""K-nearest oracles."""

import numpy as np

from dessandbox.methods import words
from dessandbox.methods.base import param
from dessandbox.methods.local.base import Judgement, LocalMethod, Region, run_lengths
from dessandbox.methods.registry import MANY, register
from dessandbox.methods.space import METRIC

PAPER = "Ko, Sabourin and Britto (2008), From dynamic classifier selection to dynamic ensemble selection."


@register(
    "knora-e",
    "KNORA-E",
    MANY,
    reference=PAPER,
    rule=r"E = \arg\max_m \; \max \{ j \le k : m \text{ is right on the } j \text{ nearest} \}",
)
class KnoraEliminate(LocalMethod):
    """Keeps the members that are right on all k nearest validation rows.
    If there are none, it drops the farthest neighbour and tries again.
    """

    def _judge(self, region: Region) -> Judgement:
        runs = run_lengths(region.right)
        chosen = region.all_best(runs)
        reach = (runs * chosen).max(axis=1)
        closest = words.closest(self.metric)

        def summary(i: int) -> str:
            if reach[i] == 0:
                return f"None of the members gets even the {closest} neighbour right."
            kept = f"That leaves {words.members(chosen[i])}."
            if region.k == 1:
                return f"A member must be right on the {closest} neighbour. {kept}"
            if reach[i] == region.k:
                return f"A member must be right on all of the {region.k} {closest} neighbours. {kept}"
            shrinks = f"so the region shrinks to the {closest} {reach[i]}"
            return f"None is right on all {region.k} neighbours, {shrinks}. {kept}"

        counted = np.arange(region.k)[:, None] < np.maximum(reach, 1)[:, None, None]
        return Judgement(chosen, runs, "Neighbours right until the first miss", summary, counted)


@register(
    "knora-u", "KNORA-U", MANY, reference=PAPER, rule=r"w_m = \sum_{v \in N_k(x)} [\, m \text{ is right on } v \,]"
)
class KnoraUnion(LocalMethod):
    """Gives a member one vote for each of the k nearest validation rows that it gets right.
    Only members that miss them all are left out.
    """

    def _judge(self, region: Region) -> Judgement:
        hits = region.right.sum(axis=1)
        weights = hits * region.eligible

        def summary(i: int) -> str:
            return (
                f"A member gets a vote for each neighbour that it gets right (k = {region.k}): "
                f"{words.count(weights[i].sum(), 'vote')} in all, for {words.members(weights[i])}."
            )

        return Judgement(weights, hits, "Neighbours right", summary)


@register(
    "knop",
    "KNOP",
    MANY,
    reference="Cavalin, Sabourin and Suen (2013), Dynamic selection approaches for multiple classifier systems.",
    rule=r"w_m = \sum_{v \in N_k(\text{output profile of } x)} [\, m \text{ is right on } v \,]",
)
class Knop(KnoraUnion):
    """Finds the k validation rows on which the members' probabilities look most like this instance's.
    A member gets one vote for each of those that it gets right.
    """

    metric: str = param(METRIC, default="ptm")
