"""The fixed ensemble whose vote does best on the validation rows, as far as a swap search finds."""

import numpy as np

from dessandbox.arrays import TOLERANCE, Bools, Floats, top_mask
from dessandbox.methods import words
from dessandbox.methods.base import param
from dessandbox.methods.memory import Needs, Shape
from dessandbox.methods.registry import STATIC, register
from dessandbox.methods.selection import ballot
from dessandbox.methods.sizes import N_SELECTED, N_STEPS, draw_swaps, ensemble_size
from dessandbox.methods.static.base import ByMeasure, StaticMethod
from dessandbox.work import report


@register(
    "best-ensemble",
    "Best ensemble",
    STATIC,
    reference="Yaşar Sağlam and Street, Diversity in Dynamic Class Prediction (our reading of its Best Ens).",
    rule=r"\max_{|E| = n} \mathrm{Acc}(\text{majority vote of } E)",
)
class BestEnsemble(ByMeasure, StaticMethod):
    """Starts from the n best members and keeps any swap that improves their vote on the validation rows.
    The vote is scored by accuracy or another measure, and the same ensemble is used for every instance.

    Attributes
    ----------
    n_selected_ : int
        The ensemble size used.
    """

    n_selected: int | None = param(N_SELECTED, leading=True)
    n_steps: int = param(N_STEPS)
    _shares_ties = False

    def _needs(self, shape: Shape) -> Needs:
        tallies = 5 * shape.validation_rows * shape.classes
        return super()._needs(shape) + Needs(held=2 * shape.answers + tallies + 6 * self.n_steps)

    def _choose(self, competence: Floats) -> tuple[Bools, str]:
        self.n_selected_ = ensemble_size(self.n_selected, len(competence))
        chosen = top_mask(competence, self.n_selected_)
        inside, outside = np.flatnonzero(chosen), np.flatnonzero(~chosen)
        rows, positive = self.validation_, self._positive
        voting = self.voting if self._measure.reads_proba else "hard"

        def merit(tally: Floats) -> float:
            return self._merits(self._measure.of_votes(self.y_, tally[None] / len(inside), positive)).item()

        tally: Floats = sum((ballot(rows, member, voting) for member in inside.tolist()), np.zeros(1))
        first = best = merit(tally)
        swaps = 0
        for step, (out, into) in enumerate(draw_swaps(self._rng(), self.n_steps, len(inside), len(outside))):
            report("Trying swaps", step, self.n_steps)
            tried = tally - ballot(rows, inside[out], voting) + ballot(rows, outside[into], voting)
            if (score := merit(tried)) > best + TOLERANCE:
                inside[out], outside[into] = outside[into], inside[out]
                tally, best, swaps = tried, score, swaps + 1
        of = "of" if self.measure == "accuracy" else f"in {self._measure.noun} on"
        return np.isin(np.arange(len(competence)), inside), (
            f"The vote of the top {self.n_selected_} gets {self._score_text(first)} {of} the validation rows. "
            f"After {words.count(swaps, 'swap')} it gets {self._score_text(best)}."
        )
