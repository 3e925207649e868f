"""Caruana's ensemble selection."""

import numpy as np

from dessandbox.arrays import Floats, Ints, first_best, ranking, top_mask
from dessandbox.methods import words
from dessandbox.methods.base import VOTING, param
from dessandbox.methods.evidence import Static
from dessandbox.methods.measures import MEASURE, MEASURES
from dessandbox.methods.memory import Needs, Shape
from dessandbox.methods.registry import STATIC, register
from dessandbox.methods.selection import Weighing, ballot, error_products
from dessandbox.methods.static.base import CHOSEN_BY, ByMeasure
from dessandbox.methods.ties import outright
from dessandbox.params import Param
from dessandbox.pool.outputs import Outputs
from dessandbox.work import report

ROUNDS = Param("rounds", "Rounds", 50, "How many times a member is added, at most.", low=1, app_high=200, leading=True)
BRIER = "brier"
SHORTLIST = 8  # a round tries this many members by squared error, and as many by their own score


@register(
    "greedy",
    "Greedy ensemble",
    STATIC,
    reference="Caruana, Niculescu-Mizil, Crew and Ksikes (2004), Ensemble selection from libraries of models.",
    rule=r"E_{t+1} = E_t \uplus \{\arg\max_m \mathrm{Acc}(E_t \uplus \{m\})\}",
)
class Greedy(ByMeasure):
    """Repeatedly adds the member that most improves the vote's accuracy, or another measure, on the validation
    rows. A member can be added several times, and that count is its weight for every instance.

    The squared error (the Brier score) breaks ties, and each round tries a shortlist: the eight members that would
    lower that error most, and the eight that score best alone. With `measure="brier"`, the squared error alone
    decides, among all members. Averaging probabilities ignores a member's tuned threshold. So if a member ever votes
    against its likeliest class, and the measure scores labels, the search is repeated with hard votes and the better
    result is kept.

    Attributes
    ----------
    counts_ : ndarray of shape (members,)
        How often each member was added, up to the best round.
    voting_ : {"hard", "soft"}
        How their votes are counted.
    """

    voting: str = param(VOTING, default="soft")
    measure: str = param(MEASURE, choices=(BRIER, *MEASURES), help=CHOSEN_BY)
    rounds: int = param(ROUNDS)

    def _needs(self, shape: Shape) -> Needs:
        tried = 0 if self.measure == BRIER else 2 * SHORTLIST * shape.validation_rows * (3 * shape.classes + 4)
        return super()._needs(shape) + Needs(held=2 * shape.members**2 + 2**20 + self.rounds + tried + shape.answers)

    def _learn(self) -> None:
        votings = [self.voting]
        if self.voting == "soft" and self.measure != BRIER and not self._measure.reads_proba and self._has_thresholds():
            votings.append("hard")
        paths = [self._search(voting) for voting in votings]
        best = int(first_best(np.array([merits[-1] for _, merits in paths])))
        (added, self.merits_), self.voting_ = paths[best], votings[best]
        self.counts_ = np.bincount(added, minlength=len(self.pool_))

    def _has_thresholds(self) -> bool:
        rows = self.validation_
        voted = rows.voted
        return any(
            (first_best(rows.proba[:, m]) != rows.votes[:, m])[voted[:, m]].any() for m in range(len(self.pool_))
        )

    def _search(self, voting: str) -> tuple[Ints, Floats]:
        """The members in the order of adding, up to the best round, and the vote's merit after each."""
        rows, by_error = self.validation_, self.measure == BRIER
        products = error_products(rows, self.y_, voting)
        with_chosen, total, tally = np.zeros(len(products)), 0.0, np.zeros((len(rows), len(self.classes_)))
        best_alone = None if by_error else top_mask(self._member_merits(), SHORTLIST)
        path = []
        for size in range(1, self.rounds + 1):
            report("Adding members", size - 1, self.rounds)
            totals = total + 2 * with_chosen + products.diagonal()
            errors = totals / size**2
            if best_alone is None:
                member = int(first_best(-errors))
                merit = -errors[member]
            else:
                tried = np.flatnonzero(best_alone | top_mask(-errors, SHORTLIST))
                tried = tried[ranking(-errors[tried])]
                votes = np.stack([tally + ballot(rows, member, voting) for member in tried.tolist()]) / size
                merits = self._merits(self._measure.of_votes(self.y_, votes, self._positive))
                member, merit = int(tried[first_best(merits)]), merits.max()
                tally += ballot(rows, member, voting)
            total, with_chosen = totals[member], with_chosen + products[member]
            path.append((member, merit, errors[member]))
        added, merits, errors = map(np.array, zip(*path, strict=True))
        by_lowest_error = ranking(-errors)
        last = by_lowest_error[first_best(merits[by_lowest_error])]
        return added[: last + 1], merits[: last + 1]

    def _weigh(self, rows: Outputs) -> Weighing:
        noun = "squared error" if self.measure == BRIER else self._measure.noun
        first, last = (f"{-m:.3f}" if self.measure == BRIER else self._score_text(m) for m in self.merits_[[0, -1]])
        summary = (
            f"In {words.count(self.counts_.sum(), 'round')} it adds {words.members(self.counts_)}, and the {noun} "
            f"on the validation rows goes from {first} to {last}. The weights are the same everywhere."
        )
        if self.voting_ != self.voting:
            summary += " It counts the members' own votes, which did better than their probabilities."
        shares = np.broadcast_to(self.counts_ / self.counts_.sum(), (len(rows), rows.n_members))
        return Weighing(shares, shares, lambda _: Static(summary, "Weight"), credit=outright, voting=self.voting_)
