"""What the local methods share: the region of competence, frienemy pruning and the hand-off to k-NN."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dessandbox.arrays import TOLERANCE, Bools, Floats, Ints, ranking, tied_for_best, top_mask
from dessandbox.errors import UserError
from dessandbox.methods import words
from dessandbox.methods.base import Method, param
from dessandbox.methods.evidence import Neighbourhood
from dessandbox.methods.memory import Needs, Shape, search_needs
from dessandbox.methods.selection import Weighing, checked, class_shares
from dessandbox.methods.space import METRIC, K, Space
from dessandbox.methods.ties import CreditRule, share_last_places
from dessandbox.params import Param
from dessandbox.pool.outputs import Outputs

FRIENEMY = Param(
    "frienemy",
    "Frienemy pruning",
    False,
    "If the neighbours differ in class, keep only members that are right on at least two of those classes.",
)
KNN_BELOW = Param(
    "knn_below",
    "Hand to k-NN below hardness",
    0.0,
    "Hardness is the share of neighbours outside their most common class. "
    "Instances below this hardness are classified by plain k-NN, and 0 turns that off.",
    high=1,
    step=0.05,
)
K_FOR_OPTIONS = replace(K, help="Used only by frienemy pruning and the hand-off to k-NN.", leading=False)


@dataclass(frozen=True, eq=False)
class Region:
    """The region of competence of some instances: their k nearest validation rows, nearest first.

    Attributes
    ----------
    instances : Outputs
        The instances, with the members' `votes` (instances, members) and `proba` (instances, members, classes).
    rows : ndarray of shape (instances, k)
        The neighbours, as positions among the validation rows.
    labels : ndarray of shape (instances, k)
        Their true classes, as indices into the method's `classes_`.
    right : boolean ndarray of shape (instances, k, members)
        Whether each member is right on each neighbour. `right.mean(axis=1)` is the local accuracy.
    eligible : boolean ndarray of shape (instances, members)
        The members that frienemy pruning left. No other can be selected.
    """

    instances: Outputs
    _space: Space
    rows: Ints
    labels: Ints
    right: Bools
    eligible: Bools

    @property
    def k(self) -> int:
        """The number of neighbours."""
        return self.rows.shape[1]

    @cached_property
    def distances(self) -> Floats:
        """The distance to each neighbour, shape (instances, k)."""
        return self._space.distances(self.instances, self.rows)

    @cached_property
    def all_distances(self) -> Floats:
        """The distance to every validation row, shape (instances, validation rows). It is slow on many rows."""
        return self._space.distances(self.instances)

    @property
    def closeness(self) -> Floats:
        """1 / distance, shape (instances, k, 1). A neighbour at distance zero outweighs all others."""
        return 1 / np.maximum(self.distances, TOLERANCE)[:, :, None]

    def span(self, competence: Floats, i: int) -> str:
        """The range of the eligible members' competence for instance i, in words."""
        own = competence[i, self.eligible[i]]
        return f"from {own.min():.2f} to {own.max():.2f}"

    def above(self, competence: NDArray[Any], threshold: float) -> Bools:
        """Mark the eligible members whose `competence` (instances, members) exceeds `threshold`."""
        return self.eligible & (competence > threshold + TOLERANCE)

    def top(self, competence: NDArray[Any], n: int) -> Bools:
        """Mark the `n` most competent eligible members, or all if they are fewer. Ties go to the first."""
        return self.eligible & top_mask(np.where(self.eligible, competence, -np.inf), n)

    def all_best(self, competence: NDArray[Any]) -> Bools:
        """Mark the members tied for the highest competence, or none if that is zero."""
        return self.above(competence, 0) & tied_for_best(np.where(self.eligible, competence, -np.inf))


@dataclass(frozen=True, eq=False)
class Judgement:
    """What the hook `LocalMethod._judge` returns. Only `weights` is needed.

    Parameters
    ----------
    weights : array of shape (instances, members)
        How much each member's vote counts; a mask will do. Where all are 0, the whole pool votes.
    competence : array of shape (instances, members), optional
        The score that the members were judged by, higher being better. The app draws it, and
        `Selection.credit` finds ties in it. By default it is the weights.
    measure : str, default="Competence"
        The name of that score.
    summary : callable, optional
        `summary(i)` states the rule for instance i. By default it is made from the numbers.
    counted : boolean array of shape (instances, k, members), optional
        The cells of `Region.right` that the rule read, if not all.
    row_weights : array of shape (instances, validation rows), optional
        How much each validation row counted, for a rule that looks past the k neighbours.
    columns : dict of arrays of shape (instances, members), optional
        Further values to show, by name.
    clusters : array of shape (validation rows,), optional
        The cluster of every validation row, for the map.
    credit : callable, optional
        As in `Weighing`.
    """

    weights: NDArray[Any]
    competence: NDArray[Any] | None = None
    measure: str = "Competence"
    summary: Callable[[int], str] | None = None
    counted: Bools | None = None
    row_weights: Floats | None = None
    columns: dict[str, NDArray[Any]] = field(default_factory=dict)
    clusters: Ints | None = None
    credit: CreditRule | None = None


class LocalMethod(Method):
    """The base of methods that judge the members on an instance's nearest validation rows.

    A subclass implements `_judge`, which takes a `Region` and returns a `Judgement`. Finding the neighbours,
    frienemy pruning, the hand-off to k-NN, the vote and the evidence are done for it.

    Attributes
    ----------
    k_ : int
        The number of neighbours used: `k`, or fewer if the validation rows are too few.

    Examples
    --------
    >>> import dessandbox as ds
    >>> class TopFew(ds.LocalMethod):
    ...     n: int = 3
    ...     def _judge(self, region):
    ...         accuracy = region.right.mean(axis=1)
    ...         return ds.Judgement(region.top(accuracy, self.n), accuracy, "Local accuracy")
    >>> parts = ds.split(ds.load_dataset("moons", rows=200))
    >>> TopFew("local-linear", n=2).fit(parts.X_train, parts.y_train).select(parts.X_test).mean_selected
    2.0
    """

    k: int = param(K)
    metric: str = param(METRIC)
    frienemy: bool = param(FRIENEMY)
    knn_below: float = param(KNN_BELOW)

    def _judge(self, region: Region) -> Judgement:
        """Weigh the members for all of the region's instances at once, and for each independently of the others."""
        raise UserError(f"{self._title()} needs a method named _judge, with one leading underscore.")

    def _learn(self) -> None:
        self.k_ = min(int(self.k), len(self.y_))
        self.space_ = Space(self.validation_, self.metric)

    def _needs(self, shape: Shape) -> Needs:
        region = min(int(self.k), shape.validation_rows) * shape.members
        # A rule holds up to three arrays the size of the region, and ten with a number for each member.
        rule = Needs(per_instance=3 * region + 10 * shape.members + 3 * shape.classes, cells=region // 4)
        pruning = Needs(held=shape.instances * shape.members / 8 if self.frienemy else 0)
        return super()._needs(shape) + search_needs(shape, self.metric, int(self.k)) + rule + pruning

    def _support(self, proba: Floats) -> Floats:
        """From members' probabilities for the validation rows, those of each row's true class."""
        return proba[np.arange(len(self.y_)), :, self.y_]

    def _weigh(self, rows: Outputs) -> Weighing:
        neighbours = self.space_.nearest(rows, self.k_)
        labels = self.y_[neighbours]
        # With the neighbours outermost in memory, sums over them are quick however few the members are.
        right = self.right_.take(neighbours.T, axis=0).swapaxes(0, 1)
        eligible = _frienemy_mask(labels, right) if self.frienemy else np.ones((len(rows), rows.n_members), dtype=bool)
        region = Region(rows, self.space_, neighbours, labels, right, eligible)
        judged = self._judge(region)
        if not isinstance(judged, Judgement):
            raise UserError(f"{self._title()}: _judge must return a Judgement; got {type(judged).__name__}.")
        weights = np.asarray(judged.weights)
        competence = weights if judged.competence is None else np.asarray(judged.competence)
        if self.frienemy:
            checked(Weighing(weights, competence), rows, self._title())
            weights = weights * eligible
        knn_proba, hardness = None, np.zeros(len(rows))
        if self.knn_below:
            knn_proba = class_shares(labels, np.ones(labels.shape), len(self.classes_))
            hardness = 1 - knn_proba.max(axis=1)
        easy = hardness < self.knn_below - TOLERANCE

        def rule_in_words(i: int) -> str:
            if judged.summary is None:
                return words.from_numbers(weights[i, eligible[i]], competence[i, eligible[i]], judged.measure)
            return judged.summary(i)

        def evidence(i: int) -> Neighbourhood:
            if easy[i]:
                summary = (
                    f"Hardness is {hardness[i]:.2f}, below {self.knn_below:.2f}: {round(self.k_ * (1 - hardness[i]))} "
                    f"of {words.count(self.k_, 'neighbour')} had the same class. That decides, and no member is asked."
                )
            elif eligible[i].all():
                summary = rule_in_words(i)
            else:
                summary = f"Frienemy pruning leaves {words.members(eligible[i])} to choose from. {rule_in_words(i)}"
            shown, distances, row_weights = neighbours[i], region.distances[i], None
            if judged.row_weights is not None and not easy[i]:
                shown = ranking(-region.all_distances[i])
                shown = shown[judged.row_weights[i, shown] > 0]
                distances, row_weights = region.all_distances[i, shown], judged.row_weights[i, shown]
            counted = True if judged.counted is None else judged.counted[i]
            return Neighbourhood(
                summary,
                judged.measure,
                rows=shown,
                distances=distances,
                right=self.right_[shown],
                counted=np.broadcast_to(counted & eligible[i], self.right_[shown].shape),
                row_weights=row_weights,
                columns={name: values[i] for name, values in judged.columns.items()},
                clusters=judged.clusters,
                metric=self.metric,
                handed_off=bool(easy[i]),
            )

        credit = judged.credit or partial(share_last_places, eligible=eligible if self.frienemy else None)
        return Weighing(weights, competence, evidence, easy, knn_proba, credit)


def _frienemy_mask(labels: Ints, right: Bools) -> Bools:
    """Mark the members that are right on neighbours of two classes, or all if none is (Oliveira and others, 2017)."""
    classes_hit = np.zeros(right[:, 0].shape, dtype=int)
    for label in np.unique(labels):
        classes_hit += (right & (labels == label)[:, :, None]).any(axis=1)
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
