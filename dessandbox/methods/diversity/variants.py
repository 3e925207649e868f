"""The paper's two proposals and its three baselines. They differ only in which rows count for what."""

import numpy as np

from dessandbox.arrays import TOLERANCE, Floats, Ints, inverse_weights
from dessandbox.methods.base import param
from dessandbox.methods.diversity.base import Disagreement, Regions, SearchMethod
from dessandbox.methods.diversity.weights import RowWeights, weighted_tables
from dessandbox.methods.memory import Needs, Shape, distance_needs, search_needs
from dessandbox.methods.registry import DIVERSITY, register
from dessandbox.methods.space import METRIC, K, Space
from dessandbox.pool.outputs import Outputs

PAPER = "Yaşar Sağlam and Street, Diversity in Dynamic Class Prediction."
PAIRS_PER_STEP = 5  # a matrix product weighs about this many pairs in the time that a step of the search takes


def _rule(accuracy: str, diversity: str) -> str:
    return (
        rf"\max_{{|E| = n}} \; w \, \mathrm{{Acc}}_\text{{{accuracy}}}(E) + (1 - w) \, "
        rf"\mathrm{{Div}}_\text{{{diversity}}}(E)"
    )


class DistanceSearch(SearchMethod):
    """A search that weighs validation rows by their distance."""

    metric: str = param(METRIC, default="ptm")

    def _learn(self) -> None:
        super()._learn()
        self.space_ = Space(self.validation_, self.metric)

    def _distances(self, rows: Outputs) -> Floats:
        return self.space_.distances(rows)


class NeighbourSearch(DistanceSearch):
    """A search that measures accuracy on the k neighbours. A subclass implements `_far`.

    Attributes
    ----------
    k_ : int
        The number of neighbours used.
    """

    k: int = param(K, default=13)

    def _far(self, neighbours: Ints) -> RowWeights:
        """How much each validation row counts for diversity, given each instance's neighbours."""
        raise NotImplementedError

    def _learn(self) -> None:
        super()._learn()
        self.k_ = min(int(self.k), len(self.y_))

    def _needs(self, shape: Shape) -> Needs:
        k = min(int(self.k), shape.validation_rows)
        region = Needs(per_instance=k * (8 + shape.members / 8), cells=k * shape.members // 32)
        return super()._needs(shape) + search_needs(shape, self.metric, k) + region

    def _regions(self, rows: Outputs) -> Regions:
        neighbours = np.sort(self.space_.nearest(rows, self.k_), axis=1)
        accuracy = self.right_[neighbours].mean(axis=1)
        return Regions(RowWeights.inside(len(self.y_), neighbours), self._far(neighbours), accuracy)


@register("uwddiv", "Distant diversity", DIVERSITY, reference=PAPER, rule=_rule("near", "distant"))
class DistantDiversity(NeighbourSearch):
    """Looks for members that are accurate on the k nearest validation rows and disagree on all the others.
    Members that agree here for different reasons should not all fail together.
    """

    def _far(self, neighbours: Ints) -> RowWeights:
        return RowWeights.outside(len(self.y_), neighbours)


@register("wddiv", "Weighted distant diversity", DIVERSITY, reference=PAPER, rule=_rule("by 1/d", "by d"))
class WeightedDistantDiversity(DistanceSearch):
    """A variant of distant diversity that needs no k.
    Every validation row is weighted by 1 / distance for accuracy, and by its distance for diversity.
    """

    _counts_unlisted_rows = False

    def _learn(self) -> None:
        super()._learn()
        self._right_as_numbers = self.right_.astype(float)

    def _needs(self, shape: Shape) -> Needs:
        own = Needs(held=shape.answers, per_instance=5 * shape.validation_rows)
        if self._makes_tables(shape.members):
            own += Needs(per_instance=2 * shape.members**2, per_worker=2.25 * shape.answers)
        return super()._needs(shape) + distance_needs(shape, self.metric) + own

    def _regions(self, rows: Outputs) -> Regions:
        distances = self._distances(rows)
        all_zero = (distances <= TOLERANCE).all(axis=1, keepdims=True)
        near, far = inverse_weights(distances), np.where(all_zero, 1.0, distances)
        return Regions(RowWeights.of_each(near), RowWeights.of_each(far), near @ self._right_as_numbers)

    def _makes_tables(self, n_members: int) -> bool:
        """Whether weighing all pairs for each instance is quicker than a pass over the rows for each swap."""
        n_pairs = n_members * (n_members - 1) // 2
        return self.w < 1 and n_pairs <= PAIRS_PER_STEP * self.n_steps

    def _disagreement(self, far: RowWeights) -> Disagreement:
        if not self._makes_tables(len(self.pool_)):
            return super()._disagreement(far)
        return Disagreement(weighted_tables(self._answers, far.weights), far.listed[:, :0], far.weights[:, :0])


@register("div-lacc", "Global diversity, local accuracy", DIVERSITY, reference=PAPER, rule=_rule("near", "all"))
class GlobalDiversity(NeighbourSearch):
    """Looks for members that are accurate on the k nearest validation rows.
    Their diversity is measured on all validation rows, near and far.
    """

    def _far(self, neighbours: Ints) -> RowWeights:
        return RowWeights.everywhere(len(self.y_), len(neighbours))


@register("ldiv-lacc", "Local diversity, local accuracy", DIVERSITY, reference=PAPER, rule=_rule("near", "near"))
class LocalDiversity(NeighbourSearch):
    """Looks for members that are accurate on the k nearest validation rows.
    Their diversity is measured on those same rows.
    """

    _counts_unlisted_rows = False

    def _far(self, neighbours: Ints) -> RowWeights:
        return RowWeights.inside(len(self.y_), neighbours)


@register("div-acc", "Global diversity and accuracy", DIVERSITY, reference=PAPER, rule=_rule("all", "all"))
class StaticDiversity(SearchMethod):
    """Measures both accuracy and diversity on all validation rows.
    It therefore picks the same members for every instance.
    """

    def _learn(self) -> None:
        super()._learn()
        self._accuracy = self.right_.mean(axis=0)

    def _regions(self, rows: Outputs) -> Regions:
        everywhere = RowWeights.everywhere(len(self.y_), len(rows))
        return Regions(everywhere, everywhere, np.tile(self._accuracy, (len(rows), 1)))
