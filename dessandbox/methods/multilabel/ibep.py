"""Instance-based ensemble pruning: score the members with a multi-label learner, then apply a threshold."""

from typing import Any, ClassVar

import numpy as np

from dessandbox.arrays import TOLERANCE, Bools, Floats, Ints, chunks, tied_for_best
from dessandbox.data.splitting import partition
from dessandbox.errors import UserError
from dessandbox.methods import words
from dessandbox.methods.base import Method, param
from dessandbox.methods.evidence import LabelModel
from dessandbox.methods.memory import CELLS_PER_CHUNK, Needs, Shape, search_needs
from dessandbox.methods.multilabel.base import CHANCE, MetaLearner, fit_marginals, logits
from dessandbox.methods.registry import MULTILABEL, register
from dessandbox.methods.selection import Weighing, class_totals
from dessandbox.methods.space import METRIC, K, coordinates
from dessandbox.neighbours import NeighbourIndex
from dessandbox.params import Param
from dessandbox.pool.abstentions import winners
from dessandbox.pool.outputs import Outputs
from dessandbox.work import parallel_map, report

PAPER = "Markatopoulou, Tsoumakas and Vlahavas (2015), Dynamic ensemble pruning based on multi-label classification."
THRESHOLDS = np.arange(1, 20) / 20
MAX_COEFFICIENTS = 30_000_000

THRESHOLD = Param(
    "threshold",
    "Threshold",
    None,
    "Members that score above it are selected. Auto tunes it by cross-validation on the validation rows.",
    kind=float,
    high=1,
    step=0.05,
    auto=True,
    leading=True,
)


class MlKnn:
    """Zhang and Zhou (2007): Bayes' rule on how many of the k neighbours have each label, smoothed by 1."""

    def __init__(self, points: Floats, right: Bools, k: int) -> None:
        self.index, self.right = NeighbourIndex(points), right
        self.k = max(1, min(k, len(points) - 1))
        counts = self._counts(self.index.nearest_others(self.k))
        prior = (1 + right.sum(axis=0)) / (2 + len(points))
        tallies = np.ones((2, self.k + 1, right.shape[1]))
        np.add.at(tallies, (right.astype(int), counts, np.arange(right.shape[1])), 1)
        against, in_favour = tallies / tallies.sum(axis=1, keepdims=True)
        self.posterior = prior * in_favour / (prior * in_favour + (1 - prior) * against)

    def _counts(self, neighbours: Ints) -> Ints:
        counts = np.zeros((len(neighbours), self.right.shape[1]), dtype=int)
        for column in neighbours.T:
            counts += self.right[column]
        return counts

    def scores(self, points: Floats) -> Floats:
        counts = self._counts(self.index.nearest(points, self.k))
        return np.take_along_axis(self.posterior, counts, axis=0)


class LabelRanking:
    """Calibrated label ranking (Fürnkranz and others, 2008). A duel is the comparison of two labels by one model.

    Each member duels every other, and a "neutral" label. Its score is the share of duels that it wins.
    A duel with no training rows is a draw.
    """

    def __init__(self, design: Floats, right: Bools, C: float, free_intercept: bool) -> None:
        from dessandbox.logistic import fit_duels

        size = right.shape[1]
        if size * (size - 1) // 2 * (design.shape[1] + 1) > MAX_COEFFICIENTS:
            most = int(np.sqrt(2 * MAX_COEFFICIENTS / (design.shape[1] + 1)))
            raise UserError(
                f"IBEP-CLR fits a model for every pair of members, and on this data at most {most} members "
                f"fit in memory; the pool has {size}. Use a smaller pool, or ibep-mlknn."
            )
        labels = np.ascontiguousarray(right, dtype=float)
        self.neutral = fit_marginals(design, right, C, free_intercept)
        duels = parallel_map(lambda m: fit_duels(design, labels, m, C, free_intercept), range(size), "Ranking pairs")
        self.duels = list(duels)

    def scores(self, design: Floats) -> Floats:
        def wins(models: Floats) -> Floats:
            margins = logits(models, design)
            return 0.5 + 0.5 * np.sign(margins) * (np.abs(margins) > TOLERANCE)

        total = wins(self.neutral)
        for member, models in enumerate(self.duels):
            won = wins(models)
            total[:, member] += won.sum(axis=1)
            total[:, member + 1 :] += 1 - won
        return total / len(self.duels)


class ThresholdMethod(Method):
    """Selects the members that score above a threshold. A subclass implements `_inputs` and `_scorer`.

    Attributes
    ----------
    threshold_ : float
        The threshold used.
    """

    threshold: float | None = param(THRESHOLD)
    measure: ClassVar[str]

    def _inputs(self, rows: Outputs) -> Floats:
        raise NotImplementedError

    def _scorer(self, inputs: Floats, right: Bools) -> Any:
        raise NotImplementedError

    def _learn(self) -> None:
        super()._learn()
        inputs = self._inputs(self.validation_)
        self.scorer_ = self._scorer(inputs, self.right_)
        self.threshold_ = self._tune(inputs) if self.threshold is None else float(self.threshold)

    def _tune(self, inputs: Floats) -> float:
        """The threshold with the most accurate vote in three-fold cross-validation. Among equals, the middle one."""
        hits = np.zeros(len(THRESHOLDS))
        for fold in partition(self.y_, [1, 1, 1], self.seed_, self.groups_):
            rest = np.setdiff1d(np.arange(len(self.y_)), fold)
            if len(fold) and len(rest):
                hits += self._hits(self._scorer(inputs[rest], self.right_[rest]), inputs, fold)
        best = THRESHOLDS[tied_for_best(hits)]
        return float(best[len(best) // 2])

    def _hits(self, scorer: Any, inputs: Floats, fold: Ints) -> Floats:
        """How many of the rows in `fold` the vote gets right at each threshold."""
        hits = np.zeros(len(THRESHOLDS))
        for part in chunks(len(fold), CELLS_PER_CHUNK // self._cells_per_instance()):
            report("Tuning the threshold", part.start, len(fold))
            rows = fold[part]
            scores, votes = scorer.scores(inputs[rows]), self.validation_.votes[rows]
            for index, threshold in enumerate(THRESHOLDS):
                chosen = scores > threshold + TOLERANCE
                chosen[~chosen.any(axis=1)] = True
                hits[index] += (winners(class_totals(votes, chosen, len(self.classes_))) == self.y_[rows]).sum()
        return hits

    def _with_tuning(self, shape: Shape, needs: Needs) -> Needs:
        """Tuning scores a chunk of validation rows, however few the instances are."""
        rows = min(shape.validation_rows, max(1, CELLS_PER_CHUNK // needs.cells_for(shape)))
        per_row = needs.per_instance + 3 * (shape.members + shape.classes)
        return needs + Needs(held=rows * per_row if self.threshold is None else 0)

    def _weigh(self, rows: Outputs) -> Weighing:
        scores = self.scorer_.scores(self._inputs(rows))
        chosen = scores > self.threshold_ + TOLERANCE

        def evidence(i: int) -> LabelModel:
            tuned = ", tuned on the validation rows," if self.threshold is None else ""
            summary = (
                f"Scores run from {scores[i].min():.2f} to {scores[i].max():.2f}. "
                f"The threshold of {self.threshold_:.2f}{tuned} lets {words.members(chosen[i])} through."
            )
            return LabelModel(summary, self.measure, threshold=self.threshold_)

        return Weighing(chosen, scores, evidence)


@register(
    "ibep-mlknn",
    "IBEP with ML-kNN",
    MULTILABEL,
    reference=PAPER,
    rule=r"E = \{m : P(y_m = 1 \mid \text{right on } c_m \text{ of } k \text{ neighbours}) > t\}",
)
class IbepMlKnn(ThresholdMethod):
    """Counts how many of the k neighbours a member gets right, and turns that count into a chance of being right by
    Bayes' rule.
    Members above a threshold vote.

    Attributes
    ----------
    k_ : int
        The number of neighbours used.
    """

    k: int = param(K, default=10)
    metric: str = param(METRIC)
    measure = CHANCE

    def _needs(self, shape: Shape) -> Needs:
        rows, width = shape.validation_rows, shape.width(self.metric)
        k = min(int(self.k), rows)
        # The points and a fold's copy of them, the neighbours and their counts, and the tables of Bayes' rule.
        held = 1.75 * rows * width + 2 * rows * k + 2.5 * shape.answers + 9 * (k + 1) * shape.members
        own = Needs(held, 3 * shape.members + width + 6 * k, cells=shape.members)
        return self._with_tuning(shape, super()._needs(shape) + search_needs(shape, self.metric, k) + own)

    def _learn(self) -> None:
        super()._learn()
        self.k_ = self.scorer_.k

    def _inputs(self, rows: Outputs) -> Floats:
        return coordinates(rows, self.metric)

    def _scorer(self, inputs: Floats, right: Bools) -> MlKnn:
        return MlKnn(inputs, right, int(self.k))


@register(
    "ibep-clr",
    "IBEP with CLR",
    MULTILABEL,
    reference=PAPER,
    rule=r"E = \{m : \tfrac{1}{M} \left( [m \succ \text{neutral}] + \sum_{l \ne m} [m \succ l] \right) > t\}",
)
class IbepClr(ThresholdMethod, MetaLearner):
    """Calibrated label ranking learns, for each pair of members, which one is right when only one is.
    A member votes if the share of these duels that it wins is above a threshold.
    """

    measure = "Share of duels won"

    def _needs(self, shape: Shape) -> Needs:
        size, width = shape.members, self._n_coefficients(shape)
        duels = min(size * (size + 1) / 2 * width, MAX_COEFFICIENTS + size * width)  # any more are refused
        rankings = 2 if self.threshold is None else 1  # tuning holds one fold's ranking beside the final one
        own = Needs(rankings * duels + 2.25 * shape.answers, 3 * size, shape.validation_rows * width, cells=4 * size)
        return self._with_tuning(shape, super()._needs(shape) + own)

    def _inputs(self, rows: Outputs) -> Floats:
        return self.design(rows)

    def _scorer(self, inputs: Floats, right: Bools) -> LabelRanking:
        return LabelRanking(inputs, right, *self._penalty)
