"""The fixed ensemble whose vote does best on the validation rows, as far as a swap search finds."""

import numpy as np

from dessandbox.arrays import Bools, Floats, Ints, top_mask
from dessandbox.methods import words
from dessandbox.methods.base import param
from dessandbox.methods.memory import Needs, Shape
from dessandbox.methods.registry import STATIC, register
from dessandbox.methods.sizes import N_SELECTED, N_STEPS, draw_swaps, ensemble_size
from dessandbox.methods.static.base import StaticMethod
from dessandbox.methods.ties import CreditRule, outright
from dessandbox.work import report


@register(
    "best-ensemble",
    "Best ensemble",
    STATIC,
    reference="Yaşar Sağlam and Street, Diversity in Dynamic Class Prediction (our reading of its Best Ens).",
    rule=r"\max_{|E| = n} \mathrm{Acc}(\text{majority vote of } E)",
)
class BestEnsemble(StaticMethod):
    """Starts from the n most accurate members and keeps any swap that improves their vote on the validation rows.
    The result is used for every instance.

    Attributes
    ----------
    n_selected_ : int
        The ensemble size used.
    """

    n_selected: int | None = param(N_SELECTED, leading=True)
    n_steps: int = param(N_STEPS)

    def _needs(self, shape: Shape) -> Needs:
        tallies = 3 * shape.validation_rows * shape.classes
        return super()._needs(shape) + Needs(held=2 * shape.answers + tallies + 6 * self.n_steps)

    def _credit_rule(self) -> CreditRule:
        return outright

    def _choose(self, accuracy: Floats) -> tuple[Bools, str]:
        self.n_selected_ = ensemble_size(self.n_selected, len(accuracy))
        chosen = top_mask(accuracy, self.n_selected_)
        inside, outside = np.flatnonzero(chosen), np.flatnonzero(~chosen)
        n_rows, n_classes = len(self.y_), len(self.classes_)
        # For each member, the cells of the flattened (rows, classes) tally that it votes for.
        cells = np.ascontiguousarray(self.validation_.votes.T) + n_classes * np.arange(n_rows)
        tally = np.bincount(cells[inside].ravel(), minlength=n_rows * n_classes)

        def vote_accuracy(tally: Ints) -> float:
            return int(np.count_nonzero(tally.reshape(n_rows, n_classes).argmax(axis=1) == self.y_)) / n_rows

        first = best = vote_accuracy(tally)
        swaps = 0
        for step, (out, into) in enumerate(draw_swaps(self._rng(), self.n_steps, len(inside), len(outside))):
            report("Trying swaps", step, self.n_steps)
            tried = tally.copy()
            tried[cells[inside[out]]] -= 1
            tried[cells[outside[into]]] += 1
            if (score := vote_accuracy(tried)) > best:
                inside[out], outside[into] = outside[into], inside[out]
                tally, best, swaps = tried, score, swaps + 1
        return np.isin(np.arange(len(accuracy)), inside), (
            f"The vote of the top {self.n_selected_} gets {first:.0%} of the validation rows. "
            f"After {words.count(swaps, 'swap')} it gets {best:.0%}."
        )
