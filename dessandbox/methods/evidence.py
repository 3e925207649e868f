"""Why a method weighed the members as it did for one instance. The app has one view for each kind."""

from dataclasses import dataclass, field

import numpy as np

from dessandbox.arrays import TOLERANCE, Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Evidence:
    """Why the members were weighed as they were for one instance. The app draws their competence as bars.

    Parameters
    ----------
    summary : str
        The rule in a sentence or two, with this instance's numbers in it.
    measure : str
        The name of the members' competence, such as "Local accuracy".
    """

    summary: str
    measure: str


@dataclass(frozen=True, eq=False)
class Neighbourhood(Evidence):
    """The validation `rows` that members were judged on, nearest first.

    `right` and `counted` have shape (rows, members); `counted` marks the cells that the rule read.
    `columns` holds further values by member, and `clusters` the cluster of every validation row.
    """

    rows: Ints
    distances: Floats
    right: Bools
    counted: Bools
    row_weights: Floats | None = None
    columns: dict[str, Floats] = field(default_factory=dict)
    clusters: Ints | None = None


@dataclass(frozen=True, eq=False)
class LabelModel(Evidence):
    """A multi-label model's view: members pass a `threshold`, or one of several `candidates` wins.

    `candidates` has shape (candidates, members) and `scores` one value each, named by `score_name`.
    `winner` indexes the best candidate.
    """

    threshold: float | None = None
    candidates: Bools | None = None
    scores: Floats | None = None
    score_name: str = ""
    winner: int = 0

    def best_candidates(self, most: int) -> list[int]:
        """The winner, and then the distinct candidates that come closest to it."""
        assert self.candidates is not None and self.scores is not None
        gaps = np.abs(self.scores - self.scores[self.winner]).astype(float)
        gaps[self.winner] = -1
        distinct: dict[bytes, int] = {}
        for index in np.argsort(gaps, kind="stable").tolist():
            distinct.setdefault(self.candidates[index].tobytes(), index)
            if len(distinct) == most:
                break
        return list(distinct.values())


@dataclass(frozen=True, eq=False)
class WeightParts(Evidence):
    """Each member's weight as the sum of two parts, each of shape (members,).

    `overall` is what it would get on its overall record alone, and `local` what this instance adds or takes away.
    """

    overall: Floats
    local: Floats


@dataclass(frozen=True, eq=False)
class Search(Evidence):
    """A swap search from the members in `start`.

    `near` and `far` weigh each validation row for accuracy and for diversity; `order` lists the rows,
    nearest first. Swap i took out `left[i]` and put in `entered[i]` at step `steps[i]`. `accuracy` and
    `diversity` have one more entry than there are swaps: the first is the start's.
    """

    w: float
    order: Ints
    distances: Floats | None
    near: Floats
    far: Floats
    start: Bools
    steps: Ints
    left: Ints
    entered: Ints
    accuracy: Floats
    diversity: Floats

    @property
    def objective(self) -> Floats:
        return self.w * self.accuracy + (1 - self.w) * self.diversity

    @property
    def broke_tie(self) -> Bools:
        """The swaps that left accuracy as it was."""
        return np.abs(np.diff(self.accuracy)) <= TOLERANCE

    def tied_entrants(self, accuracy: Floats) -> Bools:
        """Those who came in at no cost: each is paired with its own member that left for good, of equal `accuracy`."""
        end = self.members_after(len(self.left))
        gone, tied = list(accuracy[self.start & ~end]), np.zeros_like(end)
        for member in np.flatnonzero(end & ~self.start):
            if equals := [at for at, other in enumerate(gone) if abs(other - accuracy[member]) <= TOLERANCE]:
                tied[member] = True
                del gone[equals[0]]
        return tied

    def members_after(self, n_swaps: int) -> Bools:
        members = self.start.copy()
        for left, entered in zip(self.left[:n_swaps], self.entered[:n_swaps], strict=True):
            members[[left, entered]] = False, True
        return members
