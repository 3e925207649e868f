"""The whole pool, its best member, and its best few."""

import numpy as np

from dessandbox.arrays import Bools, Floats, tied_for_best, top_mask
from dessandbox.methods import words
from dessandbox.methods.base import param
from dessandbox.methods.registry import STATIC, register
from dessandbox.methods.sizes import N_SELECTED, ensemble_size
from dessandbox.methods.static.base import StaticMethod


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

    def _choose(self, accuracy: Floats) -> tuple[Bools, str]:
        everyone = np.ones(len(accuracy), dtype=bool)
        return everyone, "Nobody is left out: the whole pool votes, whatever the instance."


@register(
    "best",
    "Best member",
    STATIC,
    reference="Ruta and Gabrys (2005), Classifier selection for majority voting.",
    rule=r"E = \{\arg\max_m \mathrm{Acc}_m\}",
)
class Best(StaticMethod):
    """The member with the best validation accuracy answers alone.
    It is the same one everywhere.
    """

    def _choose(self, accuracy: Floats) -> tuple[Bools, str]:
        summary = f"The best member is right on {accuracy.max():.0%} of {words.count(len(self.y_), 'validation row')}."
        return top_mask(accuracy, 1), summary + words.tie_note(tied_for_best(accuracy).sum())


@register(
    "best-n",
    "Best n members",
    STATIC,
    reference="Yaşar Sağlam and Street, Diversity in Dynamic Class Prediction (its Best 25).",
    rule=r"E = \text{the } n \text{ members with the largest } \mathrm{Acc}_m",
)
class BestN(StaticMethod):
    """The n members with the best validation accuracy vote.
    They are the same ones everywhere.

    Attributes
    ----------
    n_selected_ : int
        The ensemble size used.
    """

    n_selected: int | None = param(N_SELECTED, leading=True)

    def _choose(self, accuracy: Floats) -> tuple[Bools, str]:
        self.n_selected_ = ensemble_size(self.n_selected, len(accuracy))
        chosen = top_mask(accuracy, self.n_selected_)
        lowest = accuracy[chosen].min()
        summary = f"It keeps the top {words.members(chosen)}, with a validation accuracy of at least {lowest:.0%}."
        return chosen, summary + words.cut_note(accuracy, chosen)
