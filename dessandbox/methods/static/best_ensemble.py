"""The fixed ensemble whose vote does best on the validation rows, as far as a swap search finds."""

import numpy as np

from dessandbox.arrays import Bools, Floats, top_mask
from dessandbox.methods import words
from dessandbox.methods.base import param
from dessandbox.methods.registry import STATIC, register
from dessandbox.methods.sizes import N_SELECTED, N_STEPS, draw_swaps, ensemble_size
from dessandbox.methods.static.base import StaticMethod
from dessandbox.methods.ties import CreditRule, outright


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

    def _credit_rule(self) -> CreditRule:
        return outright

    def _choose(self, accuracy: Floats) -> tuple[Bools, str]:
        self.n_selected_ = ensemble_size(self.n_selected, len(accuracy))
        chosen = top_mask(accuracy, self.n_selected_)
        inside, outside = np.flatnonzero(chosen), np.flatnonzero(~chosen)
        ballots = (self.validation_.votes.T[:, :, None] == np.arange(len(self.classes_))).astype(np.int8)
        tally = ballots[inside].sum(axis=0)
        first = best = (tally.argmax(axis=1) == self.y_).mean()
        swaps = 0
        for out, into in draw_swaps(self._rng(), self.n_steps, len(inside), len(outside)):
            tried = tally - ballots[inside[out]] + ballots[outside[into]]
            if (score := (tried.argmax(axis=1) == self.y_).mean()) > best:
                inside[out], outside[into] = outside[into], inside[out]
                tally, best, swaps = tried, score, swaps + 1
        return np.isin(np.arange(len(accuracy)), inside), (
            f"The vote of the top {self.n_selected_} gets {first:.0%} of the validation rows. "
            f"After {words.count(swaps, 'swap')} it gets {best:.0%}."
        )
