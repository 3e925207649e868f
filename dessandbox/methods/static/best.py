"""The whole pool, its best member, and its best few."""

import numpy as np

from dessandbox.arrays import Bools, Floats, tied_for_best, top_mask
from dessandbox.methods import words
from dessandbox.methods.base import param
from dessandbox.methods.registry import STATIC, register
from dessandbox.methods.sizes import N_SELECTED, ensemble_size
from dessandbox.methods.static.base import ByMeasure, StaticMethod


@register(
    "ensemble",
    "Whole pool",
    STATIC,
    reference="Kittler, Hatef, Duin and Matas (1998), On combining classifiers.",
    rule=r"E = \{1, \dots, M\}",
)
class WholePool(StaticMethod):
    """Every member votes on every instance.
    This is the baseline that selection has to beat.
    """

    def _choose(self, competence: Floats) -> tuple[Bools, str]:
        everyone = np.ones(len(competence), dtype=bool)
        return everyone, "Nobody is left out: the whole pool votes, whatever the instance."


@register(
    "best",
    "Best member",
    STATIC,
    reference="Ruta and Gabrys (2005), Classifier selection for majority voting.",
    rule=r"E = \{\arg\max_m \mathrm{Acc}_m\}",
)
class Best(ByMeasure, StaticMethod):
    """The member with the best validation accuracy, or another measure, answers alone.
    It is the same one everywhere.
    """

    def _choose(self, competence: Floats) -> tuple[Bools, str]:
        score, rows = self._score_text(competence.max()), words.count(len(self.y_), "validation row")
        how = f"is right on {score} of" if self.measure == "accuracy" else f"scores {score} in {self._measure.noun} on"
        summary = f"The best member {how} {rows}."
        return top_mask(competence, 1), summary + words.tie_note(tied_for_best(competence).sum())


@register(
    "best-n",
    "Best n members",
    STATIC,
    reference="Yaşar Sağlam and Street, Diversity in Dynamic Class Prediction (its Best 25).",
    rule=r"E = \text{the } n \text{ members with the largest } \mathrm{Acc}_m",
)
class BestN(ByMeasure, StaticMethod):
    """The n members with the best validation accuracy, or another measure, vote.
    They are the same ones everywhere.

    Attributes
    ----------
    n_selected_ : int
        The ensemble size used.
    """

    n_selected: int | None = param(N_SELECTED, leading=True)

    def _choose(self, competence: Floats) -> tuple[Bools, str]:
        self.n_selected_ = ensemble_size(self.n_selected, len(competence))
        chosen = top_mask(competence, self.n_selected_)
        bound = f"at {'least' if self._measure.sign > 0 else 'most'} {self._score_text(competence[chosen].min())}"
        summary = f"It keeps the top {words.members(chosen)}, with a validation {self._measure.noun} of {bound}."
        return chosen, summary + words.cut_note(competence, chosen)
