"""Weights over the members, and the vote that follows from them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dessandbox.arrays import TOLERANCE, Bools, Floats, Ints, Labels, chunks, tied_for_best
from dessandbox.errors import UserError
from dessandbox.methods import words
from dessandbox.methods.evidence import Evidence
from dessandbox.methods.ties import CreditRule, share_last_places
from dessandbox.pool.abstentions import NO_VOTE, labels_of
from dessandbox.pool.outputs import MAX_SHARED_CELLS, Outputs


@dataclass(frozen=True, eq=False)
class Weighing:
    """What the hook `Method._weigh` returns for some instances.

    Parameters
    ----------
    weights : array of shape (instances, members)
        How much each member's vote counts; a mask will do. Where all are 0, the whole pool votes.
    competence : array of shape (instances, members)
        The score that the members were judged by. Higher is better.
    evidence : callable, optional
        `evidence(i)` returns the `Evidence` for instance i. By default it is made from the numbers.
    handed_off : boolean array of shape (instances,), optional
        The instances that k-NN answers.
    knn_proba : array of shape (instances, classes), optional
        k-NN's answers.
    credit : callable, optional
        How `Selection.credit` shares ties, from `dessandbox.methods.ties`. The default suits any rule that
        takes the most competent members.
    voting : {"hard", "soft"}, optional
        How the votes are counted, for a method that decides this itself.
    proba : array of shape (instances, classes), optional
        The result, for a method that combines the answers by a rule of its own and not by a vote.
    """

    weights: NDArray[Any]
    competence: NDArray[Any]
    evidence: Callable[[int], Evidence] | None = None
    handed_off: Bools | None = None
    knn_proba: Floats | None = None
    credit: CreditRule = share_last_places
    voting: str | None = None
    proba: Floats | None = None

    def voters(self) -> Bools:
        """Whose answers the vote reads, shape (instances, members)."""
        voters = np.asarray(self.weights) > 0
        voters[~voters.any(axis=1)] = True
        if self.handed_off is not None and self.knn_proba is not None:
            voters[self.handed_off] = False
        return voters


@dataclass(frozen=True, eq=False)
class Selection:
    """The members that were selected for each instance, and the result of their vote.

    Attributes
    ----------
    weights : ndarray of shape (instances, members)
        How much each member's vote counted. 0 means left out.
    competence : ndarray of shape (instances, members)
        The score that the method judged the members by.
    proba : ndarray of shape (instances, classes)
        Each class's share of the vote.
    decided_by : ndarray of shape (instances,)
        "selection", "pool" (nobody qualified, so all weights are 1) or "knn" (handed off, so all are 0).
    classes : ndarray of shape (classes,)
        The labels, in the order of `proba`.
    answered : ndarray of shape (instances,)
        False where every selected member abstains, which saved predictions can. `proba` is then even, and the
        label is "" (among numbers, -1), which counts as wrong.
    asked : boolean ndarray of shape (instances, members)
        Whose answers were read, to choose or to vote. Given rows, `select` calls no other member.
        `asked @ pool.costs` is each instance's cost.
    """

    weights: Floats
    competence: Floats
    proba: Floats
    decided_by: NDArray[np.str_]
    classes: Labels
    answered: Bools
    asked: Bools
    # A rule for each chunk of instances, by the chunk's first row.
    _credit_rules: dict[int, CreditRule] = field(default_factory=lambda: {0: share_last_places}, repr=False)
    _is_vote: bool = field(default=True, repr=False)  # false if the method gave `proba` itself

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def labels(self) -> Labels:
        """The predicted class of each instance."""
        return labels_of(np.where(self.answered, self.proba.argmax(axis=1), NO_VOTE), self.classes)

    @property
    def tied(self) -> Bools:
        """Where the vote was tied, and so went to the first of the tied classes."""
        return self.answered & (tied_for_best(self.proba).sum(axis=1) > 1)

    @property
    def credit(self) -> Floats:
        """The selected members with ties shared, shape (instances, members). It is computed each time it is read.

        It is 1 for a member that was selected without a tie, an equal share for those tied for the last places, and
        otherwise 0. Each row sums to `n_selected`. Use it to count selections: the weights favour the first members.
        """
        chosen = self.weights > 0
        credit = np.empty(chosen.shape)
        ends = [*self._credit_rules, len(self)][1:]
        for (start, rule), end in zip(self._credit_rules.items(), ends, strict=True):
            credit[start:end] = rule(chosen[start:end], self.competence[start:end])
        return np.where((self.decided_by == "selection")[:, None], credit, chosen)

    @property
    def tie_decided(self) -> Bools:
        """Where members tied for the last places, so that their order in the pool decided."""
        return np.abs(self.credit - (self.weights > 0)).max(axis=1) > 1e-9

    @property
    def n_selected(self) -> Ints:
        """How many members vote on each instance."""
        return np.count_nonzero(self.weights, axis=1)

    @property
    def size_counts(self) -> tuple[Ints, Ints]:
        """The distinct ensemble sizes, and the number of instances that got each."""
        return np.unique(self.n_selected[self.decided_by == "selection"], return_counts=True)

    @property
    def mean_selected(self) -> float | None:
        """The mean ensemble size over the instances that selection decided, or None if there are none."""
        counts = self.n_selected[self.decided_by == "selection"]
        return float(counts.mean()) if len(counts) else None


@dataclass(frozen=True, eq=False)
class Explanation:
    """One instance's row of a `Selection`, with the members' `votes` (indices into `classes`) and the evidence."""

    weights: Floats
    competence: Floats
    proba: Floats
    decided_by: str
    label: Any
    tied: bool
    votes: Ints
    classes: Labels
    evidence: Evidence
    credit: Floats
    asked: Bools
    answered: bool = True

    @property
    def selected(self) -> Bools:
        """Which members vote."""
        return self.weights > 0


def class_totals(votes: Ints, weights: NDArray[Any], n_classes: int) -> Floats:
    """The weight that each class gets, shape (instances, classes)."""
    width = n_classes + 1  # the first column collects the abstentions
    cells = votes + (width * np.arange(len(votes))[:, None] - NO_VOTE)
    return np.bincount(cells.ravel(), weights.ravel(), len(votes) * width).reshape(-1, width)[:, 1:].astype(float)


def class_shares(votes: Ints, weights: NDArray[Any], n_classes: int) -> Floats:
    """Each class's share of the votes that were cast, shape (instances, classes)."""
    totals = class_totals(votes, weights, n_classes)
    return _shares(totals, totals.sum(axis=1, keepdims=True))


def _shares(totals: Floats, cast: Floats) -> Floats:
    """The totals divided by the weight that was `cast`. Without any, the shares are even."""
    return np.divide(totals, cast, out=np.full(totals.shape, 1 / totals.shape[1]), where=cast > 0)


def ballots(rows: Outputs, voting: str) -> Floats:
    """What each member adds to the vote, shape (rows, members, classes). One that abstains adds nothing."""
    if voting == "soft":
        return rows.proba * rows.voted[:, :, None] if rows.has_abstentions else rows.proba
    return _hard_ballots(rows.votes, len(rows.classes))


def ballot(rows: Outputs, member: int, voting: str) -> Floats:
    """One member's part of `ballots`, shape (rows, classes)."""
    votes = rows.votes[:, member]
    if voting == "soft":
        return rows.proba[:, member] * (votes != NO_VOTE)[:, None]
    return _hard_ballots(votes, len(rows.classes))


def _hard_ballots(votes: Ints, n_classes: int) -> Floats:
    return np.eye(n_classes + 1, n_classes).take(votes, axis=0)  # NO_VOTE takes the last row, which is all 0


def error_products(rows: Outputs, y: Ints, voting: str) -> Floats:
    """A matrix over the members, G, such that w'Gw is the Brier score of the vote with weights w that sum to 1."""
    size, n_classes = rows.votes.shape[1], len(rows.classes)
    products = np.zeros((size, size))
    for part in chunks(len(y), 2**18 // (size * n_classes)):
        errors = ballots(rows[part], voting) - np.eye(n_classes)[y[part], None]
        flat = errors.transpose(1, 0, 2).reshape(size, -1)
        products += flat @ flat.T
    return products / len(y)


def checked(weighing: Weighing, rows: Outputs, method: str) -> Weighing:
    """Return `weighing`, or raise a `UserError` that names the `method` if its shapes or values are invalid."""
    if not isinstance(weighing, Weighing):
        raise UserError(f"{method}: _weigh must return a Weighing; got {type(weighing).__name__}.")
    weights, competence = np.asarray(weighing.weights), np.asarray(weighing.competence)
    shape = (len(rows), rows.n_members)
    for name, values in (("weights", weights), ("competence", competence)):
        if values.shape != shape:
            raise UserError(f"{method} gave {name} of shape {values.shape}; expected (instances, members) = {shape}.")
        if values.dtype.kind not in "biuf":
            raise UserError(f"{method} gave {name} of type {values.dtype}; expected numbers or booleans.")
        if values.dtype.kind == "f" and np.isnan(values.min()):
            raise UserError(f"{method} gave NaN in its {name}. Look for a division of zero by zero.")
    if weights.dtype.kind != "b" and not 0 <= weights.min() <= weights.max() < np.inf:
        raise UserError(f"{method} gave negative or infinite weights. A weight is a finite number from 0 up.")
    if weighing.proba is not None:
        expected = (len(rows), len(rows.classes))
        if np.shape(weighing.proba) != expected or not np.isfinite(weighing.proba).all():
            raise UserError(f"{method} must give proba as finite numbers of shape (instances, classes) = {expected}.")
    return weighing


def explanations(weighing: Weighing, selection: Selection, votes: Ints) -> Iterator[Explanation]:
    """Each instance of `selection` with its evidence, which also says if the whole pool had to vote."""
    labels, tied, credit = selection.labels, selection.tied, selection.credit
    for i, decided_by in enumerate(selection.decided_by.tolist()):
        weights, competence = selection.weights[i], selection.competence[i]
        if weighing.evidence is None:
            evidence = Evidence(words.from_numbers(weighing.weights[i], competence, "Competence"), "Competence")
        else:
            evidence = weighing.evidence(i)
        if decided_by == "pool":
            note = f"Nobody qualifies, so the whole pool votes: {words.count(len(weights), 'member')}."
            evidence = replace(evidence, summary=f"{evidence.summary} {note}")
        if silent := np.count_nonzero(weights[votes[i] == NO_VOTE]):
            evidence = replace(evidence, summary=f"{evidence.summary} {words.abstaining(silent, weights)}")
        yield Explanation(
            weights=weights,
            competence=competence,
            proba=selection.proba[i],
            decided_by=decided_by,
            label=labels[i],
            tied=bool(tied[i]),
            votes=votes[i],
            classes=selection.classes,
            evidence=evidence,
            credit=credit[i],
            asked=selection.asked[i],
            answered=bool(selection.answered[i]),
        )


def joined(parts: Iterable[Selection], n_instances: int, n_members: int, classes: Labels) -> Selection:
    """One selection from consecutive `parts`, of which only one is held at a time."""
    shape, proba = (n_instances, n_members), np.empty((n_instances, len(classes)))
    decided_by, answered = np.full(n_instances, "selection"), np.empty(n_instances, dtype=bool)
    asked = np.empty(shape, dtype=bool)
    whole = Selection(np.empty(shape), np.empty(shape), proba, decided_by, classes, answered, asked, {})
    start, is_vote = 0, True
    for part in parts:
        for name in ("weights", "competence", "proba", "decided_by", "answered", "asked"):
            getattr(whole, name)[start : start + len(part)] = getattr(part, name)
        whole._credit_rules[start] = part._credit_rules[0]
        start += len(part)
        is_vote = is_vote and part._is_vote
    return replace(whole, _is_vote=is_vote)


def soft_vote(selection: Selection, rows: Outputs) -> Floats:
    """The members' mean probabilities under the weights of a `selection`, also if it used hard voting."""
    if not selection._is_vote:
        return selection.proba
    proba = np.empty_like(selection.proba)
    for part in chunks(len(rows), MAX_SHARED_CELLS // (rows.votes.shape[1] * len(selection.classes))):
        weights, by_knn = selection.weights[part], selection.decided_by[part] == "knn"
        weighing = Weighing(weights, weights, handed_off=by_knn, knn_proba=selection.proba[part])
        proba[part] = vote(weighing, rows[part].with_classes(selection.classes), "soft").proba
    return proba


def vote(weighing: Weighing, rows: Outputs, voting: str, asked: Bools | None = None) -> Selection:
    """Count the votes. Where all weights are 0, the whole pool votes. By default, only the voters were `asked`."""
    weights = np.array(weighing.weights, dtype=float)
    nobody = weights @ np.ones(weights.shape[1]) == 0  # several times as fast as `any` over a short axis
    weights[nobody] = 1
    decided_by = np.where(nobody, "pool", "selection")
    cast, answered = weights, np.ones(len(rows), dtype=bool)
    if rows.has_abstentions:
        cast = weights * rows.voted
        answered = cast.any(axis=1)
    if weighing.proba is not None:
        proba = np.where(answered[:, None], weighing.proba, 1 / len(rows.classes))
    elif (weighing.voting or voting) == "soft":
        proba = _shares(np.einsum("im,imc->ic", cast, rows.proba), cast.sum(axis=1, keepdims=True))
    else:
        proba = class_shares(rows.votes, cast, len(rows.classes))
    if (easy := weighing.handed_off) is not None and weighing.knn_proba is not None:
        weights[easy], proba[easy], decided_by[easy] = 0, weighing.knn_proba[easy], "knn"
        answered[easy] = True
    # Tied shares become equal, so that a plain argmax of predict_proba gives the label too.
    largest = proba.max(axis=1, keepdims=True)
    proba = np.where(proba >= largest - TOLERANCE, largest, proba)
    competence = np.asarray(weighing.competence, dtype=float)
    asked = weights > 0 if asked is None else asked
    rules, is_vote = {0: weighing.credit}, weighing.proba is None
    return Selection(weights, competence, proba, decided_by, rows.classes, answered, asked, rules, is_vote)
