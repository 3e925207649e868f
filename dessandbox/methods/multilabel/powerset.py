"""Label powerset: each pattern of right and wrong members is a class."""

import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from dessandbox.arrays import Floats, first_best, tied_for_best
from dessandbox.methods import words
from dessandbox.methods.evidence import LabelModel
from dessandbox.methods.memory import Needs, Shape
from dessandbox.methods.multilabel.base import CHANCE, PAPER, MetaLearner, fit_marginals, logits
from dessandbox.methods.registry import MULTILABEL, register
from dessandbox.methods.selection import Weighing
from dessandbox.methods.ties import outright
from dessandbox.pool.member import squashed
from dessandbox.pool.outputs import Outputs
from dessandbox.pool.plan import logistic_regression
from dessandbox.work import report


class _Progress:
    """A scikit-learn callback that reports each of the solver's iterations."""

    def __init__(self) -> None:
        self.done = 0

    def setup(self, estimator: Any, context: Any) -> None:
        pass

    def teardown(self, estimator: Any, context: Any) -> None:
        pass

    def on_fit_task_begin(self, estimator: Any, context: Any) -> None:
        report("Learning the patterns", min(self.done, estimator.max_iter), estimator.max_iter)
        self.done += 1

    def on_fit_task_end(self, estimator: Any, context: Any) -> None:
        pass


@register(
    "lp-des", "LP-DES", MULTILABEL, reference=PAPER, rule=r"E = \arg\max_{\mathbf{y} \text{ seen}} P(\mathbf{y} \mid x)"
)
class LabelPowerset(MetaLearner):
    """Label powerset treats each pattern of right and wrong members in the validation rows as a class.
    It selects the most likely pattern, which aims at the subset 0/1 loss.

    Attributes
    ----------
    patterns_ : boolean ndarray of shape (patterns, members)
        The distinct patterns of right members.
    model_ : LogisticRegression, ndarray or None
        Predicts the pattern; None if there is only one. With a penalised intercept, each pattern is learned against
        the rest, as in liblinear, and this holds their coefficients.
    """

    def _needs(self, shape: Shape) -> Needs:
        rows = shape.validation_rows
        patterns = min(rows, 2 ** min(shape.members, 62))
        # The solver holds three tables of rows by patterns, and about forty vectors of all the coefficients.
        solver = patterns * (3 * rows + 45 * self._n_coefficients(shape))
        own = Needs(held=solver + shape.answers, per_instance=4 * patterns, per_worker=patterns * shape.members)
        return super()._needs(shape) + own

    def _learn(self) -> None:
        super()._learn()
        self.patterns_, pattern = np.unique(self.right_, axis=0, return_inverse=True)
        self.model_: Any = None
        if len(self.patterns_) > 1 and self.intercept == "penalised":
            self.model_ = fit_marginals(self.design_, pattern[:, None] == np.unique(pattern), *self._penalty)
        elif len(self.patterns_) > 1:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", ConvergenceWarning)
                warnings.filterwarnings("ignore", "The number of unique classes")  # each row may have its own pattern
                model = logistic_regression(self.C).set_callbacks(_Progress())
                self.model_ = model.fit(self.design_, pattern).set_callbacks()

    def _chances(self, rows: Outputs) -> Floats:
        if self.model_ is None:
            return np.ones((len(rows), 1))
        if self.intercept == "penalised":
            return squashed(logits(self.model_, self.design(rows)))
        return self.model_.predict_proba(self.design(rows))

    def _weigh(self, rows: Outputs) -> Weighing:
        chances = self._chances(rows)
        best = first_best(chances)

        def evidence(i: int) -> LabelModel:
            summary = (
                f"It saw {words.count(len(self.patterns_), 'pattern')} in "
                f"{words.count(len(self.y_), 'validation row')}. "
                f"The likeliest here (probability {chances[i].max():.3f}) has "
                f"{words.members(self.patterns_[best[i]])} right."
            )
            if tied_for_best(chances[i]).sum() > 1:
                summary += " Several patterns tie, and the first is taken."
            return LabelModel(summary, CHANCE, None, self.patterns_, chances[i], "Probability", int(best[i]))

        return Weighing(self.patterns_[best], chances @ self.patterns_, evidence, credit=outright)
