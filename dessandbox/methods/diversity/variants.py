"""The paper's two proposals and its three baselines. They differ only in which rows count for what."""

import numpy as np

from dessandbox.arrays import TOLERANCE, Floats, inverse_weights, top_mask
from dessandbox.methods.base import param
from dessandbox.methods.diversity.base import SearchMethod
from dessandbox.methods.memory import Needs, Shape, distance_needs
from dessandbox.methods.registry import DIVERSITY, register
from dessandbox.methods.space import METRIC, K, Space
from dessandbox.pool.outputs import Outputs

PAPER = "Yaşar Sağlam and Street, Diversity in Dynamic Class Prediction."


def _rule(accuracy: str, diversity: str) -> str:
    return (
        rf"\max_{{|E| = n}} \; w \, \mathrm{{Acc}}_\text{{{accuracy}}}(E) + (1 - w) \, "
        rf"\mathrm{{Div}}_\text{{{diversity}}}(E)"
    )


class DistanceSearch(SearchMethod):
    """A search that weighs validation rows by their distance."""

    metric: str = param(METRIC, default="ptm")

    def _needs(self, shape: Shape) -> Needs:
        return super()._needs(shape) + distance_needs(shape, self.metric)

    def _learn(self) -> None:
        super()._learn()
        self.space_ = Space(self.validation_, self.metric)


class NeighbourSearch(DistanceSearch):
    """A search that measures accuracy on the k neighbours. A subclass implements `_far`.

    Attributes
    ----------
    k_ : int
        The number of neighbours used.
    """

    k: int = param(K, default=13)

    def _far(self, near: Floats) -> Floats:
        """How much each validation row counts for diversity, given which are the neighbours."""
        raise NotImplementedError

    def _learn(self) -> None:
        super()._learn()
        self.k_ = min(int(self.k), len(self.y_))

    def _regions(self, rows: Outputs) -> tuple[Floats, Floats, Floats]:
        distances = self.space_.distances(rows)
        near = top_mask(-distances, self.k_).astype(float)
        return distances, near, self._far(near)


@register("uwddiv", "Distant diversity", DIVERSITY, reference=PAPER, rule=_rule("near", "distant"))
class DistantDiversity(NeighbourSearch):
    """Looks for members that are accurate on the k nearest validation rows and disagree on all the others.
    Members that agree here for different reasons should not all fail together.
    """

    def _far(self, near: Floats) -> Floats:
        return 1 - near


@register("wddiv", "Weighted distant diversity", DIVERSITY, reference=PAPER, rule=_rule("by 1/d", "by d"))
class WeightedDistantDiversity(DistanceSearch):
    """A variant of distant diversity that needs no k.
    Every validation row is weighted by 1 / distance for accuracy, and by its distance for diversity.
    """

    def _regions(self, rows: Outputs) -> tuple[Floats, Floats, Floats]:
        distances = self.space_.distances(rows)
        all_zero = (distances <= TOLERANCE).all(axis=1, keepdims=True)
        return distances, inverse_weights(distances), np.where(all_zero, 1.0, distances)


@register("div-lacc", "Global diversity, local accuracy", DIVERSITY, reference=PAPER, rule=_rule("near", "all"))
class GlobalDiversity(NeighbourSearch):
    """Looks for members that are accurate on the k nearest validation rows.
    Their diversity is measured on all validation rows, near and far.
    """

    def _far(self, near: Floats) -> Floats:
        return np.ones_like(near)


@register("ldiv-lacc", "Local diversity, local accuracy", DIVERSITY, reference=PAPER, rule=_rule("near", "near"))
class LocalDiversity(NeighbourSearch):
    """Looks for members that are accurate on the k nearest validation rows.
    Their diversity is measured on those same rows.
    """

    def _far(self, near: Floats) -> Floats:
        return near


@register("div-acc", "Global diversity and accuracy", DIVERSITY, reference=PAPER, rule=_rule("all", "all"))
class StaticDiversity(SearchMethod):
    """Measures both accuracy and diversity on all validation rows.
    It therefore picks the same members for every instance.
    """

    def _needs(self, shape: Shape) -> Needs:
        return super()._needs(shape) + Needs(cells=shape.validation_rows)

    def _regions(self, rows: Outputs) -> tuple[None, Floats, Floats]:
        everywhere = np.ones((len(rows), len(self.y_)))
        return None, everywhere, everywhere
