"""Why a method weighed the members as it did for one instance. The app has one view for each kind."""

from dataclasses import dataclass, field

import numpy as np

from dessandbox.arrays import TOLERANCE, Bools, Floats, Ints
from dessandbox.methods.words import closest, count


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

    @property
    def rows_name(self) -> str:
        """What a legend calls the validation rows that the map marks, if there are any."""
        return ""

    @property
    def source(self) -> str:
        """A sentence on where the evidence comes from, for stepping through a selection."""
        return "This method keeps no evidence but a score for each member."


@dataclass(frozen=True, eq=False)
class Neighbourhood(Evidence):
    """The validation `rows` that members were judged on, nearest first.

    `right` and `counted` have shape (rows, members); `counted` marks the cells that the rule read.
    `columns` holds further values by member, and `clusters` the cluster of every validation row.
    `metric` is the distance that ranks the rows. With `handed_off`, their classes decide and no member is judged.
    """

    rows: Ints
    distances: Floats
    right: Bools
    counted: Bools
    row_weights: Floats | None = None
    columns: dict[str, Floats] = field(default_factory=dict)
    clusters: Ints | None = None
    metric: str = "euclidean"
    handed_off: bool = False

    @property
    def rows_name(self) -> str:
        if self.clusters is not None and not self.handed_off:
            return "Validation rows of its cluster"
        return _rows_name(self.metric, weighted=self.row_weights is not None)

    @property
    def source(self) -> str:
        which = "nearest to this instance" if self.clusters is None else "in this instance's cluster"
        rows = count(len(self.rows), "validation row")
        return f"The method looks up the {rows} {which}. Their classes are known, so it sees who got them right."


@dataclass(frozen=True, eq=False)
class LabelModel(Evidence):
    """The evidence of a multi-label method: members pass a `threshold`, or one of several `candidates` wins.

    `candidates` has shape (candidates, members) and `scores` one value each, named by `score_name`.
    `winner` indexes the best candidate.
    """

    threshold: float | None = None
    candidates: Bools | None = None
    scores: Floats | None = None
    score_name: str = ""
    winner: int = 0

    @property
    def source(self) -> str:
        return "A meta-learner has learned from the validation rows where members are right, and predicts that here."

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

    @property
    def source(self) -> str:
        return "The method has learned from the validation rows how good each member is overall, and where."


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
    metric: str = "euclidean"

    @property
    def rows_name(self) -> str:
        return "" if self.distances is None else _rows_name(self.metric, weighted=_is_uneven(self.near))

    @property
    def source(self) -> str:
        return "The method sees on the validation rows who is right near this instance, and who disagrees with whom."

    @property
    def objective(self) -> Floats:
        return self.w * self.accuracy + (1 - self.w) * self.diversity

    @property
    def broke_tie(self) -> Bools:
        """The swaps that did not change the accuracy."""
        return np.abs(np.diff(self.accuracy)) <= TOLERANCE

    def tied_entrants(self, accuracy: Floats) -> Bools:
        """The members that entered in place of one with equal `accuracy`. Each member that left is matched once."""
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


def _is_uneven(weights: Floats) -> bool:
    """Whether the rows that count differ in weight."""
    counting = weights[weights > 0]
    return len(counting) > 0 and bool(np.ptp(counting))


def _rows_name(metric: str, weighted: bool) -> str:
    return "Validation rows, by weight" if weighted else f"{closest(metric).capitalize()} validation rows"
