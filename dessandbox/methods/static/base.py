"""What the static methods share."""

from typing import Any

import numpy as np

from dessandbox.arrays import Bools, Floats, chunks
from dessandbox.methods.base import Method, param
from dessandbox.methods.evidence import Static
from dessandbox.methods.measures import MEASURE, MEASURES, Measure
from dessandbox.methods.memory import Needs, Shape
from dessandbox.methods.selection import Weighing
from dessandbox.methods.ties import outright, share_last_places
from dessandbox.pool.outputs import Outputs

CELLS_AT_ONCE = 2**18
CHOSEN_BY = "The measure by which members are chosen, on the validation rows."


class ByMeasure(Method):
    """A static method that chooses its members by a measure.

    Parameters
    ----------
    positive : label, default=None
        With two classes, the one that F1 is of. By default, the rarer in the validation rows.
    """

    measure: str = param(MEASURE, help=CHOSEN_BY)
    positive: Any = None

    @property
    def _measure(self) -> Measure:
        return MEASURES[self.measure]

    @property
    def _positive(self) -> int | None:
        if len(self.classes_) != 2:
            return None
        rarer = 2 * self.y_.sum() <= len(self.y_)
        return int(rarer if self.positive is None else self.classes_[1] == self.positive)

    def _needs(self, shape: Shape) -> Needs:
        if self.measure not in MEASURES or self.measure == MEASURE.default:
            return super()._needs(shape)
        return super()._needs(shape) + Needs(held=4 * CELLS_AT_ONCE, proba=self._measure.reads_proba)

    def _merits(self, scores: Floats) -> Floats:
        """The scores, signed so that higher is better. An undefined score counts as 0."""
        return np.nan_to_num(self._measure.sign * scores)

    def _member_merits(self) -> Floats:
        """Each member's own merit. A measure of labels uses its `predict`, and so respects a tuned threshold."""
        rows, measure = self.validation_, self._measure
        if self.measure == MEASURE.default:
            return self.right_.mean(axis=0)
        if measure.reads_proba:
            return self._merits(measure.of_votes(self.y_, rows.proba.transpose(1, 0, 2), self._positive))
        parts = (rows.votes[:, part].T for part in chunks(len(self.pool_), CELLS_AT_ONCE // len(rows)))
        scores = [measure.of_labels(self.y_, said, len(self.classes_), self._positive) for said in parts]
        return self._merits(np.concatenate(scores))

    def _score_text(self, merit: float) -> str:
        return self._measure.text(self._measure.sign * merit, decimals=0)


class StaticMethod(Method):
    """Uses the same members everywhere. A subclass implements `_choose`.

    Attributes
    ----------
    accuracy_ : ndarray of shape (members,)
        Each member's validation accuracy.
    competence_ : ndarray of shape (members,)
        Each member's validation score by the measure that chose them, negated for log loss.
    chosen_ : boolean ndarray of shape (members,)
        The members that vote.
    """

    _shares_ties = True  # false if members of equal competence are not interchangeable

    def _choose(self, competence: Floats) -> tuple[Bools, str]:
        """The members to use, given their competence, and a sentence on why."""
        raise NotImplementedError

    def _learn(self) -> None:
        self.competence_ = self.accuracy_ = self.right_.mean(axis=0)
        self._competence_name = "Validation accuracy"
        if isinstance(self, ByMeasure):
            self.competence_ = self._member_merits()
            self._competence_name = f"{'Validation' if self._measure.sign > 0 else 'Minus the'} {self._measure.noun}"
        self.chosen_, self.summary_ = self._choose(self.competence_)

    def _weigh(self, rows: Outputs) -> Weighing:
        weights, competence = (
            np.broadcast_to(a, (len(rows), rows.n_members)) for a in (self.chosen_, self.competence_)
        )
        credit = share_last_places if self._shares_ties else outright
        evidence = Static(self.summary_, self._competence_name)
        return Weighing(weights, competence, lambda _: evidence, credit=credit)
