"""The cascade, which asks members in turn until it is confident."""

from functools import cache
from itertools import combinations
from weakref import WeakKeyDictionary

import joblib
import numpy as np

from dessandbox.arrays import TOLERANCE, Bools, Floats, Ints, first_best
from dessandbox.data.splitting import partition
from dessandbox.methods import words
from dessandbox.methods.base import VOTING, param
from dessandbox.methods.cost.base import CostMethod, cheapest_as_good
from dessandbox.methods.cost.combining import combined, confidence_of, fit_weights, support_of_proba, support_of_votes
from dessandbox.methods.evidence import Turns
from dessandbox.methods.memory import Needs, Shape
from dessandbox.methods.registry import COST, register
from dessandbox.methods.selection import Weighing
from dessandbox.methods.ties import outright
from dessandbox.params import Param
from dessandbox.pool.outputs import Outputs
from dessandbox.pool.pool import Pool
from dessandbox.work import report

Members = tuple[int, ...]  # in the order of asking
Plan = tuple[Members, float]  # with the confidence at which to stop

FOLDS = 3
MAX_MEMBERS = 6
MAX_CHEAPER = 4  # than the best member; every subset of them is tried
CONFIDENCE = Param(
    "confidence",
    "Confidence",
    None,
    "It stops asking when the answers so far give one class this probability. "
    "By default, cross-validation on the validation rows chooses.",
    kind=float,
    high=1,
    step=0.01,
    auto=True,
    leading=True,
)
TRIED_CONFIDENCES = np.linspace(0, 1, 101).round(2)

# A plan does not depend on the stated confidence, so a slider or a curve needs only one search.
_PLANS: WeakKeyDictionary[Pool, dict[str, Plan | None]] = WeakKeyDictionary()


@register(
    "cascade",
    "Cascade",
    COST,
    reference="After Alpaydin and Kaynak (1998), Cascading classifiers.",
    rule=r"E = \{m_1, \dots, m_t\}, \quad t = \min \{s : \max_y P(y \mid m_1, \dots, m_s) \ge \theta\}",
)
class Cascade(CostMethod):
    """Asks members from the cheapest up, and combines their answers with fitted weights.
    It stops as soon as they give one class enough probability, and spares the other members.

    Members that give only labels raise that probability by agreeing. Cross-validation on the validation rows chooses
    up to six members and the default `confidence`: the cheapest cascade that is as accurate as the best member.
    If that would cost more than the best member, the default is to ask that member alone.

    Attributes
    ----------
    members_ : tuple of int
        The members that it may ask, in order.
    weights_ : list of ndarray
        For each turn, the weights of the members that have answered by then.
    confidence_ : float
        The probability at which it stops.
    """

    voting: str = param(VOTING, default="soft")
    confidence: float | None = param(CONFIDENCE)

    def _needs(self, shape: Shape) -> Needs:
        support = (4 * MAX_MEMBERS + 6) * shape.classes
        held = shape.validation_rows * (support + 3 * 2**MAX_MEMBERS + 4 * len(TRIED_CONFIDENCES)) + shape.answers
        own = Needs(held=held, per_instance=support + 3 * shape.members, cells=support + shape.members)
        return super()._needs(shape) + own

    def _learn(self) -> None:
        super()._learn()
        best = int(self._first_best(self.accuracy_))
        shortlist = self._shortlist(best)
        support = {member: self._support(self.validation_, member, slice(None)) for member in shortlist}
        if plan := self._shared_plan(support, best):
            self.members_, self.confidence_ = plan
        else:
            self.members_ = (best,) if self.confidence is None else shortlist
            self.confidence_ = 1.0
        if self.confidence is not None:
            self.confidence_ = float(self.confidence)
        stacked = np.stack([support[member] for member in self.members_])
        self.weights_ = [fit_weights(stacked[: turn + 1], self.y_) for turn in range(len(stacked))]

    def _support(self, rows: Outputs, member: int, wanted: Ints | slice) -> Floats:
        """Ask one member about the `wanted` rows."""
        if self.voting == "soft":
            return support_of_proba(rows.proba_of(member, wanted))
        return support_of_votes(rows.votes_of(member, wanted), len(self.classes_))

    def _shortlist(self, best: int) -> Members:
        """The best member, and the most promising of the cheaper ones and of the rest."""
        order = self.order_.tolist()
        place = order.index(best)
        best_so_far = dict(zip(order, np.maximum.accumulate(self.accuracy_[order]), strict=True))

        def promise(member: int) -> tuple[bool, float]:
            is_beaten_by_a_cheaper = self.accuracy_[member] < best_so_far[member]
            return is_beaten_by_a_cheaper, -self.accuracy_[member]

        cheaper = sorted(order[:place], key=promise)[:MAX_CHEAPER]
        rest = sorted(order[place:], key=promise)[: MAX_MEMBERS - len(cheaper)]
        return tuple(sorted([*cheaper, *rest], key=order.index))

    def _shared_plan(self, support: dict[int, Floats], best: int) -> Plan | None:
        """The `_validated_plan`, which is kept with the pool under a digest of all that it depends on."""
        answers = (support, self.validation_.votes, self.y_, self.groups_)
        key = joblib.hash((*answers, best, self.relative_costs_, self.seed_))
        plans = _PLANS.setdefault(self.pool_, {})
        if key not in plans:
            plans[key] = self._validated_plan(support, best)
        return plans[key]

    def _validated_plan(self, support: dict[int, Floats], best: int) -> Plan | None:
        """The cheapest members and confidence that are as accurate as the `best` member, if they cost no more."""
        folds = [fold for fold in partition(self.y_, [1] * FOLDS, self.seed_, self.groups_) if len(fold)]
        if len(folds) < 2:
            return None

        @cache
        def held_out(members: Members) -> tuple[Floats, Bools]:
            """For each row, the confidence of these members' combined answer, and whether it is right."""
            stacked = np.stack([support[member] for member in members])
            proba = np.empty(stacked.shape[1:])
            for fold in folds:
                weights = fit_weights(np.delete(stacked, fold, axis=2), np.delete(self.y_, fold))
                proba[:, fold] = combined(weights, stacked[:, :, fold])
            answered = self.validation_.voted[:, members].any(axis=1)
            return confidence_of(proba, stacked), answered & (first_best(proba.T) == self.y_)

        shortlist = tuple(support)
        cheaper, rest = shortlist[: shortlist.index(best)], shortlist[shortlist.index(best) :]
        lineups = [(*some, *rest) for size in range(len(cheaper) + 1) for some in combinations(cheaper, size)]
        accuracies, costs = np.empty((2, len(lineups), len(TRIED_CONFIDENCES)))
        for place, members in enumerate(lineups):
            report("Trying cascades", place, len(lineups))
            turns = [held_out(members[: turn + 1]) for turn in range(len(members))]
            confidence, right = map(np.array, zip(*turns, strict=True))
            accuracies[place], costs[place] = _tried(confidence, right, self.relative_costs_[list(members)])
        target = self.accuracy_[best]
        chosen = np.unravel_index(cheapest_as_good(accuracies.ravel(), costs.ravel(), target), costs.shape)
        members = lineups[chosen[0]]
        # Leaving out every cheaper member is no cascade, and would leave a stated confidence nothing to save.
        skips_all_cheaper = bool(cheaper) and members == rest
        is_dearer = costs[chosen] > self.relative_costs_[best] + TOLERANCE
        if skips_all_cheaper or is_dearer or accuracies[chosen] < target - TOLERANCE:
            return None
        return members, float(TRIED_CONFIDENCES[chosen[1]])

    def _weigh(self, rows: Outputs) -> Weighing:
        n_classes = len(self.classes_)
        support = np.zeros((len(self.members_), n_classes, len(rows)))
        weights, confidences = np.zeros((2, len(rows), rows.n_members))
        proba = np.empty((len(rows), n_classes))
        unsure = np.arange(len(rows))
        for turn, (member, own_weights) in enumerate(zip(self.members_, self.weights_, strict=True)):
            support[turn][:, unsure] = self._support(rows, member, unsure)
            so_far = support[: turn + 1, :, unsure]
            proba[unsure] = combined(own_weights, so_far).T
            weights[unsure[:, None], self.members_[: turn + 1]] = own_weights / own_weights.sum()
            confidence = confidence_of(proba[unsure].T, so_far)
            confidences[unsure, member] = confidence
            unsure = unsure[~_is_enough(confidence, self.confidence_)]
            if not len(unsure):
                break

        def evidence(i: int) -> Turns:
            reached = confidences[i, list(self.members_[: np.count_nonzero(weights[i])])]
            return Turns(self._summary(reached), "Confidence so far", np.array(self.members_), self.confidence_)

        return Weighing(weights, confidences, evidence, credit=outright, proba=proba)

    def _summary(self, reached: Floats) -> str:
        """`reached` is the confidence after each member that was asked."""
        asked = ", then ".join(self.pool_.names[member] for member in self.members_[: len(reached)])
        n_spared = len(self.pool_) - len(reached)
        spared = f" It spares {words.count(n_spared, 'member')}." if n_spared else ""
        if len(self.members_) == 1:
            return f"It asks only {asked}. No cheaper cascade was as accurate on the validation rows.{spared}"
        is_enough = _is_enough(reached, self.confidence_)[-1]
        end = "which is enough" if is_enough else "which falls short, but that was its last turn"
        return f"It asks {asked}, and is {reached[-1]:.1%} sure, {end}.{spared}"


def _is_enough(confidence: Floats, threshold: Floats | float) -> Bools:
    """Without any answer the confidence is 0, which is never enough. Nor is any at a threshold of 1."""
    return (confidence > 0) & (confidence >= threshold - TOLERANCE) & (threshold < 1)


def _tried(confidence: Floats, right: Bools, costs: Floats) -> tuple[Floats, Floats]:
    """The accuracy and the mean cost at each of the `TRIED_CONFIDENCES`. The first two have the shape (turns, rows)."""
    n_turns, n_rows = confidence.shape
    n_right, spent = np.zeros((2, len(TRIED_CONFIDENCES)))
    asked = np.ones((len(TRIED_CONFIDENCES), n_rows), dtype=bool)
    for turn in range(n_turns):
        is_last = turn == n_turns - 1
        stops = asked if is_last else asked & _is_enough(confidence[turn], TRIED_CONFIDENCES[:, None])
        spent += costs[turn] * asked.sum(axis=1, dtype=np.int32)
        n_right += (stops & right[turn]).sum(axis=1, dtype=np.int32)
        asked = asked & ~stops
    return n_right / n_rows, spent / n_rows
