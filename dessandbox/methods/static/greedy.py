"""Caruana's ensemble selection."""

import numpy as np

from dessandbox.arrays import Floats, Ints, first_best
from dessandbox.methods import words
from dessandbox.methods.base import VOTING, Method, param
from dessandbox.methods.evidence import Evidence
from dessandbox.methods.memory import Needs, Shape
from dessandbox.methods.registry import STATIC, register
from dessandbox.methods.selection import Weighing, error_products
from dessandbox.methods.ties import outright
from dessandbox.params import Param
from dessandbox.pool.outputs import Outputs

ROUNDS = Param("rounds", "Rounds", 50, "How many times a member is added, at most.", low=1, app_high=200, leading=True)


@register(
    "greedy",
    "Greedy ensemble",
    STATIC,
    reference="Caruana, Niculescu-Mizil, Crew and Ksikes (2004), Ensemble selection from libraries of models.",
    rule=r"E_{t+1} = E_t \uplus \{\arg\min_m \mathrm{Brier}(E_t \uplus \{m\})\}",
)
class Greedy(Method):
    """Adds, again and again, the member that most lowers the vote's squared error on the validation rows.
    A member may be added many times, which is its weight everywhere, as in AutoML systems.

    Attributes
    ----------
    counts_ : ndarray of shape (members,)
        How often each member was added, up to the round with the lowest error.
    """

    voting: str = param(VOTING, default="soft")
    rounds: int = param(ROUNDS)

    def _needs(self, shape: Shape) -> Needs:
        return super()._needs(shape) + Needs(held=2 * shape.members**2 + 2**20 + self.rounds)

    def _learn(self) -> None:
        self.counts_, self.errors_ = forward_selection(
            error_products(self.validation_, self.y_, self.voting), self.rounds
        )

    def _weigh(self, rows: Outputs) -> Weighing:
        first, last = self.errors_
        summary = (
            f"In {words.count(self.counts_.sum(), 'round')} it adds {words.members(self.counts_)}, and the squared "
            f"error on the validation rows goes from {first:.3f} to {last:.3f}. The weights are the same everywhere."
        )
        shares = np.broadcast_to(self.counts_ / self.counts_.sum(), rows.votes.shape)
        return Weighing(shares, shares, lambda _: Evidence(summary, "Weight"), credit=outright)


def forward_selection(products: Floats, rounds: int) -> tuple[Ints, tuple[float, float]]:
    """How often each member is in the best ensemble on the way, and the errors of the first and of that one."""
    own, with_chosen, total = products.diagonal(), np.zeros(len(products)), 0.0
    added, errors = [], []
    for size in range(1, rounds + 1):
        totals = total + 2 * with_chosen + own
        added.append(member := int(first_best(-totals / size**2)))
        total, with_chosen = totals[member], with_chosen + products[member]
        errors.append(total / size**2)
    best = first_best(-np.array(errors))
    return np.bincount(added[: best + 1], minlength=len(products)), (errors[0], errors[best])
