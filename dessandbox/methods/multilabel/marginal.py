"""Methods that predict each member's chance of being right on its own."""

from scipy.special import expit

from dessandbox.arrays import TOLERANCE, Floats, tied_for_best, top_mask
from dessandbox.methods import words
from dessandbox.methods.evidence import LabelModel
from dessandbox.methods.memory import Needs, Shape
from dessandbox.methods.multilabel.base import CHANCE, PAPER, MetaLearner, fit_marginals, logits
from dessandbox.methods.registry import MULTILABEL, register
from dessandbox.methods.selection import Weighing
from dessandbox.pool.outputs import Outputs


class MarginalMethod(MetaLearner):
    """Fits one logistic regression for each member.

    Attributes
    ----------
    models_ : ndarray of shape (members, meta-features + 1)
        The coefficients, then the intercept.
    """

    def _needs(self, shape: Shape) -> Needs:
        return super()._needs(shape) + Needs(held=shape.answers + 2 * shape.members * self._n_coefficients(shape))

    def _learn(self) -> None:
        super()._learn()
        self.models_ = fit_marginals(self.design_, self.right_, *self._penalty)

    def _chances(self, rows: Outputs) -> Floats:
        return expit(logits(self.models_, self.design(rows)))


@register("br-des", "BR-DES", MULTILABEL, reference=PAPER, rule=r"E = \{m : P(y_m = 1 \mid x) > 1/2\}")
class BinaryRelevance(MarginalMethod):
    """Binary relevance learns each member's chance of being right with a separate model.
    It selects those above one half, which minimises the Hamming loss.
    """

    def _weigh(self, rows: Outputs) -> Weighing:
        chances = self._chances(rows)
        chosen = chances > 0.5 + TOLERANCE

        def evidence(i: int) -> LabelModel:
            summary = (
                f"The meta-learner gives the members chances from {chances[i].min():.2f} to "
                f"{chances[i].max():.2f} of being right here, and puts {words.members(chosen[i])} above 0.5."
            )
            return LabelModel(summary, CHANCE, threshold=0.5)

        return Weighing(chosen, chances, evidence)


@register("pm-des", "PM-DES", MULTILABEL, reference=PAPER, rule=r"E = \{\arg\max_m P(y_m = 1 \mid x)\}")
class PrecisionMinimizer(MarginalMethod):
    """Learns each member's chance of being right, and selects the single most likely one.
    By the paper's Lemma 1, that minimises the precision loss.
    """

    def _weigh(self, rows: Outputs) -> Weighing:
        chances = self._chances(rows)

        def evidence(i: int) -> LabelModel:
            summary = f"The meta-learner's favourite has a chance of {chances[i].max():.2f} of being right here."
            return LabelModel(summary + words.tie_note(tied_for_best(chances[i]).sum()), CHANCE)

        return Weighing(top_mask(chances, 1), chances, evidence)
