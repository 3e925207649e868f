"""How good a method's answers are. Each measure is defined here once, for rows that carry weights.

Weights let one definition give both the score (all 1) and its bootstrap (how often each row was drawn).
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dessandbox.arrays import Floats, Ints
from dessandbox.params import Param
from dessandbox.pool.abstentions import NO_VOTE, winners

SMALLEST_CHANCE = float(np.finfo(float).eps)  # as in scikit-learn; the log loss of a row is then at most 36
VOTE_SHARES = (
    "With hard voting, AUC and log loss read a method's shares of the vote. They are coarse, which lowers AUC, and "
    "a unanimous miss adds 36 to the summed log loss. Soft voting averages the members' own probabilities."
)


@dataclass(frozen=True, eq=False)
class Answers:
    """True and predicted classes as indices into the columns of `proba`. With two classes, one is `positive`.

    `said` is -1 for no answer, which is wrong and counts as no class's prediction.
    It may have shape (models, rows). A measure of labels then scores every model, on unweighted rows.
    """

    truth: Ints
    said: Ints
    proba: Floats
    positive: int | None

    def tallies(self, weights: Floats) -> tuple[Floats, Floats, Floats]:
        """For each class: the true positives, the rows of that class, and the rows predicted as that class."""
        classes = np.arange(self.proba.shape[1])
        if self.said.ndim == 2:
            shape = len(self.said), len(classes)
            cells = (self.said.clip(min=0) + len(classes) * np.arange(len(self.said))[:, None]).ravel()
            hits, given = (
                np.bincount(cells, counted, np.prod(shape)).reshape(shape).astype(float)
                for counted in ((self.said == self.truth).ravel(), (self.said != NO_VOTE).ravel())
            )
            return hits, np.broadcast_to(np.bincount(self.truth, minlength=len(classes)), shape).astype(float), given
        true, given = self.truth[:, None] == classes, self.said[:, None] == classes
        return weights @ (true & given), weights @ true, weights @ given

    @property
    def confusion(self) -> Ints:
        """The confusion matrix, with a row for each true class. Rows without an answer are not in it."""
        n = self.proba.shape[1]
        cells = (self.truth * n + self.said)[self.said != NO_VOTE]
        return np.bincount(cells, minlength=n * n).reshape(n, n)


def _ratio(top: Floats, bottom: Floats, otherwise: float = np.nan) -> Floats:
    return np.divide(top, bottom, out=np.full(np.shape(top), otherwise, dtype=float), where=bottom > 0)


def _among_votes_cast(shares: Floats) -> Floats:
    cast = shares.sum(axis=-1, keepdims=True)
    is_whole = cast > 0.999  # dividing by rounding errors would break ties
    return np.where(is_whole, shares, _ratio(shares, cast, otherwise=1 / shares.shape[-1]))


def _class_mean(values: Floats) -> Floats:
    """The mean over the classes whose value is not NaN."""
    return _ratio(np.nansum(values, axis=1), (~np.isnan(values)).sum(axis=1))


def _accuracy(answers: Answers, weights: Floats) -> Floats:
    return (weights @ (answers.said == answers.truth).T).ravel() / weights.sum(axis=1)


def _recalls(answers: Answers, weights: Floats) -> Floats:
    right, true, _ = answers.tallies(weights)
    return _ratio(right, true)


def _balanced_accuracy(answers: Answers, weights: Floats) -> Floats:
    return _class_mean(_recalls(answers, weights))


def _g_mean(answers: Answers, weights: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.exp(_class_mean(np.log(_recalls(answers, weights))))


def _f1(answers: Answers, weights: Floats) -> Floats:
    right, true, given = answers.tallies(weights)
    by_class = _ratio(2 * right, true + given)
    return _class_mean(by_class) if answers.positive is None else by_class[:, answers.positive]


def _mcc(answers: Answers, weights: Floats) -> Floats:
    right, true, given = answers.tallies(weights)
    n = true.sum(axis=1)
    unanswered = n - given.sum(axis=1)  # as one more predicted class
    spread = (n**2 - (true**2).sum(axis=1)) * (n**2 - (given**2).sum(axis=1) - unanswered**2)
    return _ratio(n * right.sum(axis=1) - (true * given).sum(axis=1), np.sqrt(spread), otherwise=0)


def _auc(answers: Answers, weights: Floats) -> Floats:
    classes = np.unique(answers.truth).tolist() if answers.positive is None else [answers.positive]
    return _class_mean(np.column_stack([_class_auc(answers, weights, code) for code in classes]))


def _class_auc(answers: Answers, weights: Floats, code: int) -> Floats:
    """The chance that a row of this class scores above another row, where a tie counts half."""
    order = np.argsort(answers.proba[:, code])
    starts = np.unique(answers.proba[order, code], return_index=True)[1]
    inside = answers.truth[order] == code
    own, other = (np.add.reduceat(weights[:, order] * rows, starts, axis=1) for rows in (inside, ~inside))
    beaten = other.cumsum(axis=1) - other / 2
    return _ratio((own * beaten).sum(axis=1), own.sum(axis=1) * other.sum(axis=1))


def _log_loss(answers: Answers, weights: Floats) -> Floats:
    chances = answers.proba[np.arange(len(answers.truth)), answers.truth]
    return weights @ -np.log(chances.clip(SMALLEST_CHANCE, 1 - SMALLEST_CHANCE)) / weights.sum(axis=1)


@dataclass(frozen=True)
class Measure:
    """`compute` takes weights of shape (draws, rows), and gives a value for each draw: NaN where there is none.

    `noun` is the name within a sentence, and `about` its definition. A `share` reads well as a percentage.
    """

    noun: str
    about: str
    compute: Callable[[Answers, Floats], Floats]
    share: bool = False
    reads_proba: bool = False
    by_class: bool = True  # whether a rare class counts as much as a common one
    sign: int = 1  # -1 if lower is better

    @property
    def title(self) -> str:
        return self.noun[0].upper() + self.noun[1:]

    def of(self, answers: Answers) -> float | None:
        """The score, or None where it is undefined, as AUC is on rows of one class."""
        if self.reads_proba and np.isnan(answers.proba).any():
            return None
        value = float(self.compute(answers, np.ones((1, len(answers.truth))))[0])
        return None if np.isnan(value) else value

    def of_labels(self, truth: Ints, said: Ints, n_classes: int, positive: int | None) -> Floats:
        """A measure of labels for each model, from `said` of shape (models, rows)."""
        return self.compute(Answers(truth, said, np.empty((0, n_classes)), positive), np.ones((1, len(truth))))

    def of_votes(self, truth: Ints, votes: Floats, positive: int | None) -> Floats:
        """The measure for each model, from the classes' shares or probabilities, of shape (models, rows, classes).

        Shares sum to under 1 where members abstain.
        """
        if not self.reads_proba:
            return self.of_labels(truth, winners(votes), votes.shape[2], positive)
        votes = _among_votes_cast(votes)
        once = np.ones((1, len(truth)))
        return np.concatenate([self.compute(Answers(truth, truth, proba, positive), once) for proba in votes])

    def text(self, value: float, decimals: int = 1) -> str:
        """A share as a percentage with these `decimals`, and any other value with three."""
        return f"{value:.{decimals}%}" if self.share else f"{value:.3f}"


MEASURES = {
    "accuracy": Measure("accuracy", "The share of rows that come out right.", _accuracy, share=True, by_class=False),
    "balanced_accuracy": Measure("balanced accuracy", "The mean of the classes' recalls.", _balanced_accuracy, True),
    "f1": Measure("F1", "F1 of the rarer class; with more than two, the unweighted mean over the classes.", _f1),
    "g_mean": Measure("G-mean", "The geometric mean of the classes' recalls.", _g_mean),
    "mcc": Measure("MCC", "Matthews' correlation of the predicted and true classes.", _mcc),
    "auc": Measure(
        "AUC",
        "The area under the ROC curve; with more than two classes, the unweighted mean of each against the rest.",
        _auc,
        reads_proba=True,
    ),
    "log_loss": Measure(
        "log loss",
        "The mean of minus the log of the true class's probability. Lower is better.",
        _log_loss,
        reads_proba=True,
        by_class=False,
        sign=-1,
    ),
}
MEASURE = Param("measure", "Measure", "accuracy", "What methods are scored by.", choices=tuple(MEASURES))
