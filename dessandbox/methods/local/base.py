from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dessandbox.arrays import TOLERANCE, Bools, Floats, Ints, nearest, ranking, tied_for_best, top_mask
from dessandbox.methods import words
from dessandbox.methods.base import Method, param
from dessandbox.methods.evidence import Neighbourhood
from dessandbox.methods.selection import Weighing, class_shares
from dessandbox.methods.space import METRIC, K, Space
from dessandbox.params import Param
from dessandbox.pool.outputs import Outputs

FRIENEMY = Param(
    "frienemy",
    "Frienemy pruning",
    False,
    "Where the neighbours have different classes, consider only members that get two of those classes right.",
    kind=bool,
)
KNN_BELOW = Param(
    "knn_below",
    "Hand to k-NN below hardness",
    0.0,
    "Hardness is the share of neighbours outside their most common class. "
    "Easier instances go to plain k-NN; 0 hands over none.",
    kind=float,
    high=1,
    step=0.05,
)
K_FOR_OPTIONS = replace(K, help="Used only by frienemy pruning and the hand-off to k-NN.", leading=False)
OUT = -1e9  # the competence of a pruned member; finite, so that differences stay numbers


@dataclass(frozen=True, eq=False)
class Region:
    """The k neighbours of some `instances`, nearest first, and the members that may be chosen for them."""

    instances: Outputs
    all_distances: Floats  # (instances, validation rows)
    rows: Ints  # (instances, k)
    labels: Ints  # (instances, k)
    right: Bools  # (instances, k, members)
    eligible: Bools  # (instances, members)

    @property
    def k(self) -> int:
        return self.rows.shape[1]

    @property
    def closeness(self) -> Floats:
        """1 / distance, shape (instances, k, 1). A neighbour at distance zero outweighs all others."""
        return 1 / np.maximum(np.take_along_axis(self.all_distances, self.rows, axis=1), TOLERANCE)[:, :, None]

    def span(self, competence: Floats, i: int) -> str:
        own = competence[i, self.eligible[i]]
        return f"from {own.min():.2f} to {own.max():.2f}"

    def above(self, competence: NDArray[Any], threshold: float) -> Bools:
        return self.eligible & (competence > threshold + TOLERANCE)

    def top(self, competence: NDArray[Any], n: int) -> Bools:
        return self.eligible & top_mask(np.where(self.eligible, competence, OUT), n)

    def all_best(self, competence: NDArray[Any]) -> Bools:
        """The members tied for the highest competence, unless that is zero."""
        return self.above(competence, 0) & tied_for_best(np.where(self.eligible, competence, OUT))


@dataclass(frozen=True, eq=False)
class Judgement:
    """A local rule's result. `summary(i)` states it for instance i; the rest is as in `Neighbourhood`.

    A rule that looks past the k neighbours gives `row_weights` over all validation rows.
    """

    weights: NDArray[Any]
    competence: NDArray[Any]
    measure: str
    summary: Callable[[int], str]
    counted: Bools | None = None
    row_weights: Floats | None = None
    columns: dict[str, NDArray[Any]] = field(default_factory=dict)
    clusters: Ints | None = None


class LocalMethod(Method):
    """Finds the region, prunes and hands off. A subclass fills `_judge`."""

    k: int = param(K)
    metric: str = param(METRIC)
    frienemy: bool = param(FRIENEMY)
    knn_below: float = param(KNN_BELOW)

    def _judge(self, region: Region) -> Judgement:
        raise NotImplementedError

    def _learn(self) -> None:
        self.k_ = min(int(self.k), len(self.y_))
        self.space_ = Space(self.validation_, self.metric)

    def _cells_per_instance(self) -> int:
        return len(self.y_) + self.k_ * len(self.pool_) // 4

    def _true_class_proba(self) -> Floats:
        """The probability that each member gives to each validation row's true class."""
        return self.validation_.proba[np.arange(len(self.y_)), :, self.y_]

    def _weigh(self, rows: Outputs) -> Weighing:
        distances = self.space_.distances(rows)
        neighbours = nearest(distances, self.k_)
        labels, right = self.y_[neighbours], self.right_[neighbours]
        eligible = _frienemy_mask(labels, right) if self.frienemy else np.ones(rows.votes.shape, dtype=bool)
        region = Region(rows, distances, neighbours, labels, right, eligible)
        judged = self._judge(region)
        knn_proba = class_shares(labels, np.ones(labels.shape), len(self.classes_))
        hardness = 1 - knn_proba.max(axis=1)
        easy = hardness < self.knn_below - TOLERANCE

        def evidence(i: int) -> Neighbourhood:
            if easy[i]:
                summary = (
                    f"Hardness is {hardness[i]:.2f}, below {self.knn_below:.2f}: {round(self.k_ * (1 - hardness[i]))} "
                    f"of the {self.k_} neighbours share a class. They decide, and no member is asked."
                )
            elif eligible[i].all():
                summary = judged.summary(i)
            else:
                summary = (
                    f"Frienemy pruning leaves {words.members(eligible[i])}, and only those count. {judged.summary(i)}"
                )
            shown, weights = neighbours[i], None
            if judged.row_weights is not None and not easy[i]:
                shown = ranking(-distances[i])
                shown = shown[judged.row_weights[i, shown] > 0]
                weights = judged.row_weights[i, shown]
            counted = True if judged.counted is None else judged.counted[i]
            return Neighbourhood(
                summary,
                judged.measure,
                rows=shown,
                distances=distances[i, shown],
                right=self.right_[shown],
                counted=np.broadcast_to(counted & eligible[i], self.right_[shown].shape),
                row_weights=weights,
                columns={name: values[i] for name, values in judged.columns.items()},
                clusters=judged.clusters,
            )

        return Weighing(judged.weights, judged.competence, evidence, easy, knn_proba)


def _frienemy_mask(labels: Ints, right: Bools) -> Bools:
    """Members that are right on neighbours of two classes (Oliveira and others, 2017); all, if none is."""
    classes_hit = np.sum([(right & (labels == c)[:, :, None]).any(axis=1) for c in np.unique(labels)], axis=0)
    crossing = classes_hit >= 2
    return crossing | ~crossing.any(axis=1, keepdims=True)


def weighted_mean(values: NDArray[Any], weights: NDArray[Any]) -> Floats:
    """The mean over the neighbours of arrays shaped (instances, k, members); 0 where nothing has weight."""
    total = weights.sum(axis=1)
    return (values * weights).sum(axis=1) / np.where(total > 0, total, 1)


def run_lengths(right: Bools) -> Ints:
    """How many neighbours in a row, from the nearest, each member gets right."""
    unbroken, runs = right[:, 0].copy(), np.zeros(right[:, 0].shape, dtype=int)
    for neighbour in range(right.shape[1]):
        unbroken &= right[:, neighbour]
        runs += unbroken
    return runs
