"""What a method or a yardstick answered for some rows, and how well it did."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dessandbox.arrays import Bools, Floats, Ints, Labels
from dessandbox.experiment.measures import MEASURE, MEASURES, Answers
from dessandbox.methods.base import Method
from dessandbox.methods.selection import Selection


@dataclass(frozen=True, eq=False)
class Outcome:
    """A method's answers for the test rows, beside the truth.

    Attributes
    ----------
    labels, truth : ndarray of shape (n_rows,)
        The predicted and the true classes.
    proba : ndarray of shape (n_rows, n_classes)
        The probabilities, or with hard voting, the shares of the vote.
    classes : ndarray of shape (n_classes,)
        Every class of the data and the pool, sorted.
    positive : label or None
        With two classes, the one that F1 is of.
    groups : ndarray of shape (n_rows,) or None
        Each row's group as an index. Intervals resample whole groups.
    seconds : float
        For fitting and selecting.
    method, selection : Method and Selection, or None
        A yardstick has neither.
    """

    labels: Labels
    truth: Labels
    proba: Floats
    classes: Labels
    positive: Any = None
    groups: Ints | None = None
    seconds: float = 0
    method: Method | None = None
    selection: Selection | None = None

    @property
    def right(self) -> Bools:
        return self.labels == self.truth

    @property
    def answers(self) -> Answers:
        truth, said = (np.searchsorted(self.classes, labels) for labels in (self.truth, self.labels))
        positive = None if self.positive is None else int(np.searchsorted(self.classes, self.positive))
        return Answers(truth, said, self.proba, positive)

    @property
    def accuracy(self) -> float:
        return self.score("accuracy")

    @property
    def balanced_accuracy(self) -> float:
        return self.score("balanced_accuracy")

    def score(self, measure: str) -> float:
        """One of `MEASURES`, by its id. It is NaN where the rows do not define it."""
        value = MEASURES[MEASURE.check(measure)].of(self.answers)
        return np.nan if value is None else value

    @property
    def scores(self) -> dict[str, float | None]:
        """Every measure, and the mean number of members selected."""
        answers, selected = self.answers, None if self.selection is None else self.selection.mean_selected
        return {id: measure.of(answers) for id, measure in MEASURES.items()} | {"mean_selected": selected}

    def brief(self) -> "Outcome":
        """Without the method, the competences and the weights' sizes, so that many outcomes take little room."""
        if (whole := self.selection) is None:
            return self
        chosen: Any = whole.weights > 0
        nothing = np.empty((len(whole), 0))
        selection = Selection(chosen, nothing, whole.proba, whole.decided_by, whole.classes)
        return replace(self, method=None, selection=selection)
