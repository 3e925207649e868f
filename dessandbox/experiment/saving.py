"""Does selection save cost, and what may it lose?"""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dessandbox.arrays import Floats
from dessandbox.errors import UserError
from dessandbox.experiment.comparison import central_95, resampled
from dessandbox.experiment.decision import Gain, Scorer, Support
from dessandbox.experiment.frontier import cost_methods, member_outcome, member_scores, random_shares, upper_hull
from dessandbox.experiment.outcome import Outcome
from dessandbox.experiment.spec import Spec, for_measure
from dessandbox.experiment.trial import Trial
from dessandbox.experiment.winner import Winner
from dessandbox.methods.cost.base import cheapest_as_good
from dessandbox.methods.measures import MEASURES, Measure

MOST_LOSS = 0.02
LEAST_SAVING = 0.05  # of the best member's cost; less may be chance
LEAST_ROWS = 3 / MOST_LOSS  # by the rule of three, fewer cannot rule out that loss even if none is observed
NEARLY_AS_GOOD = 0.005  # on the validation rows, the cheaper method wins within this much of the best member


@dataclass(frozen=True, eq=False, repr=False)
class Saving:
    """The router or the cascade beside the best member. Print it for the answer in words.

    Attributes
    ----------
    saves : bool
        Whether it costs less, clearly beats picking members at random for the same cost, and its paired 95% interval
        rules out a loss of over two points.
    method : str
        The one of the two that cross-validation on the validation rows chose.
    cost_share : float
        Its mean cost on the test rows, as a share of the best member's.
    gain, over_random : tuple
        Its lead over the best member and over picking at random, each as `gain`, `low` and `high`.
        Above 0 is better, also for log loss.
    winner : Winner
        What to keep if cost matters, as a fitted scikit-learn classifier: `method` if it saves, or else the best
        member. It calls only the members that it needs.
    """

    method: str
    cost_share: float
    gain: Gain
    over_random: Gain
    measure: str
    _support: Support
    _trial: Trial
    _specs: tuple[Spec, Spec]  # the method's and the best member's

    @property
    def saves(self) -> bool:
        return not self._objection

    @cached_property
    def winner(self) -> Winner:
        method, best = self._specs
        return Winner.of(self._trial, method if self.saves else best)

    @property
    def _objection(self) -> str:
        """Why no saving is claimed, if none is."""
        most_loss = f"{100 * MOST_LOSS:g} points" if MEASURES[self.measure].share else f"{MOST_LOSS:g}"
        if not self.cost_share <= 1 - LEAST_SAVING:
            return "That is too little to count." if self.cost_share < 1 - 1e-9 else "That is no cheaper."
        if self.gain.high < -MOST_LOSS:
            return f"That is a loss of over {most_loss}."
        if self._support.worth < LEAST_ROWS or not self.gain.low >= -MOST_LOSS:
            return f"The {self._support.words} cannot rule out a loss of over {most_loss}."
        if not self.over_random.low > 0:
            return "That is not clearly better than picking members at random for the same cost."
        return ""

    @property
    def headline(self) -> str:
        if self.saves:
            return f"Selection saves cost here. If cost matters, keep the {self._specs[0].id}."
        return "Selection shows no saving in cost here."

    @property
    def details(self) -> str:
        score = _score_in_words(self.gain, MEASURES[self.measure])
        cost = f"{self.cost_share:.0%} as much as" if np.isfinite(self.cost_share) else "more than"
        return f"The {self._specs[0].id} costs {cost} the best member, and {score}. {self._objection}".strip()

    def __repr__(self) -> str:
        return f"{self.headline} {self.details}"


def _score_in_words(gain: Gain, measure: Measure) -> str:
    """The difference from the best member. It and its interval both say how the score itself changes."""
    if np.isnan(gain).any():
        return "has no score on these rows"
    changes = measure.sign * gain.gain, *sorted([measure.sign * gain.low, measure.sign * gain.high])
    change, low, high = (f"{100 * size:+z.1f}" if measure.share else f"{size:+z.3f}" for size in changes)
    interval = f"({low} to {high})"
    if not float(change):
        return f"scores the same {interval}"
    difference = f"{change[1:]}{' points' if measure.share else ''} {'higher' if float(change) > 0 else 'lower'}"
    if measure.sign > 0:
        return f"scores {difference} {interval}"
    return f"its {measure.noun} is {difference} {interval}, which is {'better' if gain.gain > 0 else 'worse'}"


def assess_saving(trial: Trial, measure: str, voting: str | None, run: Scorer, validate: Scorer) -> Saving:
    """Choose between the two methods on the validation rows, and judge that one on the test rows."""
    best = for_measure(Spec("best"), measure, voting)
    candidates = [for_measure(Spec(id), measure, voting) for id in cost_methods(trial)]
    method = _validates_cheapest(candidates, best, validate, measure)
    tested, related = trial, trial.parts.related_test
    if related.any() and not related.all():  # a router would look up such a row's relatives
        tested = trial.on_test_rows(~related)
        run = tested.run
    own, rival = run(method), run(best)
    assert own.cost is not None and rival.cost is not None
    sign, costs = MEASURES[measure].sign, trial.pool.costs
    hull = upper_hull(costs, sign * member_scores(tested, measure))
    outcomes = [own, rival, *(member_outcome(tested, member, measure) for member in hull)]
    scores = sign * np.array([outcome.score(measure) for outcome in outcomes])
    draws = sign * resampled(outcomes, measure)

    def lead(contrast: Floats) -> Gain:
        return Gain(float(contrast @ scores), *np.round(central_95(contrast @ draws), 12).tolist())

    gain = lead(np.array([1, -1, *np.zeros(len(hull))]))
    over_random = lead(np.array([1, 0, *-random_shares(costs[hull], own.cost)]))
    support = _support(own, measure, related.size > 0 and bool(related.all()), tested is not trial)
    cost_share = own.cost / rival.cost if rival.cost else np.inf if own.cost else 1.0
    return Saving(str(method), cost_share, gain, over_random, measure, support, trial, (method, best))


def _support(outcome: Outcome, measure: str, all_related: bool, only_unrelated: bool) -> Support:
    worth, words = Support.of(outcome, measure)
    if all_related:
        return Support(0, f"{words}, which all have relatives in another part,")
    return Support(worth, f"{words} without relatives in another part" if only_unrelated else words)


def _validates_cheapest(specs: list[Spec], best: Spec, validate: Scorer, measure: str) -> Spec:
    def merit(outcome: Outcome) -> float:
        return float(np.nan_to_num(MEASURES[measure].sign * outcome.score(measure), nan=-np.inf))

    with suppress(UserError):  # too few rows to cross-validate
        outcomes = [validate(spec) for spec in specs]
        merits, costs = np.array([merit(one) for one in outcomes]), np.array([one.cost for one in outcomes])
        return specs[cheapest_as_good(merits, costs / (costs.max() or 1), merit(validate(best)) - NEARLY_AS_GOOD)]
    return specs[-1]
