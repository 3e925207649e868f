"""Weights over the members, and the vote that follows from them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dessandbox.arrays import Bools, Floats, Ints, Labels, first_best, tied_for_best
from dessandbox.methods.evidence import Evidence
from dessandbox.pool.outputs import Outputs


@dataclass(frozen=True, eq=False)
class Weighing:
    """What a method's hook returns for some instances.

    `weights` and `competence` have shape (instances, members), and `evidence(i)` explains instance i.
    A method that hands instances to k-NN marks them in `handed_off` and gives k-NN's `knn_proba`.
    """

    weights: NDArray[Any]
    competence: NDArray[Any]
    evidence: Callable[[int], Evidence]
    handed_off: Bools | None = None
    knn_proba: Floats | None = None


@dataclass(frozen=True, eq=False)
class Selection:
    """Who was selected for each instance, and how they voted.

    `weights` and `competence` have shape (instances, members); a weight of 0 means left out.
    `proba` holds the vote shares of `classes`. `decided_by` is "selection", "pool" (nobody qualified, so
    all weights are 1) or "knn" (handed off, so all are 0).
    """

    weights: Floats
    competence: Floats
    proba: Floats
    decided_by: NDArray[np.str_]
    classes: Labels

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def labels(self) -> Labels:
        return self.classes[first_best(self.proba)]

    @property
    def tied(self) -> Bools:
        """Where the vote was tied, and so went to the first of the tied classes."""
        return tied_for_best(self.proba).sum(axis=1) > 1

    @property
    def n_selected(self) -> Ints:
        return np.count_nonzero(self.weights, axis=1)

    @property
    def size_counts(self) -> tuple[Ints, Ints]:
        """Each number of members that selection chose, and for how many instances."""
        return np.unique(self.n_selected[self.decided_by == "selection"], return_counts=True)

    @property
    def mean_selected(self) -> float | None:
        """The mean over the instances that selection decided, or None if there are none."""
        counts = self.n_selected[self.decided_by == "selection"]
        return float(counts.mean()) if len(counts) else None


@dataclass(frozen=True, eq=False)
class Explanation:
    """One instance's row of a `Selection`, with the members' `votes` (indices into `classes`) and the evidence."""

    weights: Floats
    competence: Floats
    proba: Floats
    decided_by: str
    label: Any
    tied: bool
    votes: Ints
    classes: Labels
    evidence: Evidence

    @property
    def selected(self) -> Bools:
        return self.weights > 0


def class_shares(votes: Ints, weights: NDArray[Any], n_classes: int) -> Floats:
    """Each class's share of the weight, shape (instances, classes)."""
    cells = votes + n_classes * np.arange(len(votes))[:, None]
    totals = np.bincount(cells.ravel(), weights.ravel(), len(votes) * n_classes).reshape(-1, n_classes)
    return totals / totals.sum(axis=1, keepdims=True)


def vote(weighing: Weighing, rows: Outputs, voting: str) -> Selection:
    weights = np.array(weighing.weights, dtype=float)
    decided_by = np.full(len(rows), "selection")
    nobody = ~weights.any(axis=1)
    weights[nobody], decided_by[nobody] = 1, "pool"
    if voting == "soft":
        proba = (weights[:, :, None] * rows.proba).sum(axis=1) / weights.sum(axis=1, keepdims=True)
    else:
        proba = class_shares(rows.votes, weights, len(rows.classes))
    if (easy := weighing.handed_off) is not None and weighing.knn_proba is not None:
        weights[easy], proba[easy], decided_by[easy] = 0, weighing.knn_proba[easy], "knn"
    # Tied shares become equal, so that a plain argmax of predict_proba gives the label too.
    proba = np.where(tied_for_best(proba), proba.max(axis=1, keepdims=True), proba)
    return Selection(weights, np.asarray(weighing.competence, dtype=float), proba, decided_by, rows.classes)
