"""What a method or a baseline answered for some rows, and how well it did."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from dessandbox.arrays import Bools, Floats, Ints, Labels
from dessandbox.errors import UserError
from dessandbox.experiment.order import OrderEffect
from dessandbox.methods.base import Method
from dessandbox.methods.measures import MEASURE, MEASURES, Answers
from dessandbox.methods.selection import Selection, soft_vote
from dessandbox.methods.ties import share_last_places
from dessandbox.pool.abstentions import codes_of
from dessandbox.pool.outputs import Outputs


@dataclass(frozen=True, eq=False)
class Outcome:
    """A method's answers for the test rows, beside the truth.

    Attributes
    ----------
    labels, truth : ndarray of shape (n_rows,)
        The predicted and the true classes. For no answer, see `Selection.answered`.
    proba : ndarray of shape (n_rows, n_classes)
        What AUC and log loss read: the mean probabilities of the selected members, also where their labels were
        counted. They are asked for when this is first read. If `hard`, it is `shares`. It is NaN for the oracle, and
        for a rival that gives only labels.
    shares : ndarray of shape (n_rows, n_classes)
        The vote that gave `labels`, or a baseline's probabilities.
    hard : bool
        Whether the method's spec states `voting=hard`.
    scores_only : bool
        Whether `proba` is a rival's squashed decision function. That orders the rows for AUC, but gives no log loss.
    classes : ndarray of shape (n_classes,)
        Every class of the data and the pool, sorted.
    positive : label or None
        With two classes, the one that F1 is of.
    groups : ndarray of shape (n_rows,) or None
        Each row's group as an index. Intervals resample whole groups.
    seconds : float
        For fitting and selecting.
    method, selection : Method and Selection, or None
        A baseline has neither.
    costs : ndarray of shape (n_rows,) or None
        For each row, the summed costs of the members that were asked. `cost` is their mean. It is None for a
        baseline that is not made of the members, such as the forest.
    order_effect : OrderEffect or None
        How much the order of the members decided. Only a scene works it out.
    """

    labels: Labels
    truth: Labels
    shares: Floats
    classes: Labels
    positive: Any = None
    groups: Ints | None = None
    seconds: float = 0
    method: Method | None = None
    selection: Selection | None = None
    hard: bool = False
    order_effect: OrderEffect | None = None
    costs: Floats | None = None
    scores_only: bool = False
    _soft: Floats | Outputs | None = None  # the soft vote, or the rows to work it out from

    @cached_property
    def proba(self) -> Floats:
        return self.shares if self.hard else self._soft_proba()

    def _soft_proba(self) -> Floats:
        if not isinstance(self._soft, Outputs):
            return self.shares if self._soft is None else self._soft
        assert self.selection is not None
        try:
            return widened(soft_vote(self.selection, self._soft), self.selection.classes, self.classes)
        except UserError:  # a member's faulty probabilities are reported when a method votes with them
            return np.full(self.shares.shape, np.nan)

    def read_as(self, hard: bool) -> "Outcome":
        """The same answers, for an equal spec that does or does not state hard voting."""
        return self if hard == self.hard else replace(self, hard=hard)

    @property
    def right(self) -> Bools:
        return self.labels == self.truth

    @property
    def cost(self) -> float | None:
        return None if self.costs is None else float(self.costs.mean())

    @property
    def answers(self) -> Answers:
        return self.answers_for("log_loss")

    def answers_for(self, measure: str) -> Answers:
        """The input of this measure. The members' probabilities are computed only if it needs them."""
        truth, said = np.searchsorted(self.classes, self.truth), codes_of(self.labels, self.classes)
        positive = None if self.positive is None else int(np.searchsorted(self.classes, self.positive))
        return Answers(truth, said, self.proba if MEASURES[measure].reads_proba else self.shares, positive)

    @property
    def accuracy(self) -> float:
        return self.score("accuracy")

    @property
    def balanced_accuracy(self) -> float:
        return self.score("balanced_accuracy")

    def score(self, measure: str) -> float:
        """One of `MEASURES`, by its id. It is NaN where the rows do not define it."""
        value = self._measured(MEASURE.check(measure), self.answers_for(measure))
        return np.nan if value is None else value

    def _measured(self, measure: str, answers: Answers) -> float | None:
        return None if self.scores_only and measure == "log_loss" else MEASURES[measure].of(answers)

    @property
    def scores(self) -> dict[str, float | None]:
        """Every measure, the mean number of members selected, and the mean cost. AUC and log loss are of `proba`."""
        answers, selected = self.answers, None if self.selection is None else self.selection.mean_selected
        measured = {id: self._measured(id, answers) for id in MEASURES}
        return measured | {"mean_selected": selected, "cost": self.cost}

    def brief(self) -> "Outcome":
        """Without the method, the competences and the weights' sizes, so that many outcomes take little room."""
        if (whole := self.selection) is None:
            return self
        chosen: Any = whole.weights > 0
        nothing = np.empty((len(whole), 0))
        asked = chosen if np.array_equal(chosen, whole.asked) else whole.asked
        selection = replace(
            whole, weights=chosen, competence=nothing, asked=asked, _credit_rules={0: share_last_places}
        )
        # The soft vote can be computed later from the mask only if all weights are 0 or 1.
        soft = self._soft if np.array_equal(chosen, whole.weights) else self._soft_proba()
        return replace(self, method=None, selection=selection, _soft=soft)


def widened(proba: Floats, own: Labels, classes: Labels) -> Floats:
    """Probabilities for a model's `own` classes, with a column of zeros for each other one of `classes`."""
    if len(own) == len(classes):
        return proba
    wide = np.zeros((len(proba), len(classes)))
    wide[:, np.searchsorted(classes, own)] = proba
    return wide
