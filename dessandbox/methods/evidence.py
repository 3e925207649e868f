"""Why a method weighed the members as it did for one instance. The app has one view for each kind.

Each kind also supplies the steps in which "Step through" shows it.
"""

from dataclasses import dataclass, field

import numpy as np

from dessandbox.arrays import TOLERANCE, Bools, Floats, Ints
from dessandbox.methods.words import closest, count

MAX_MARKED = 100  # validation rows on the map
MAX_LINES = 15  # of the grid of members by neighbours
STATIC = "This method is static: it uses the same members wherever the star is."
SELECTION = ("selection", "boundaries")


@dataclass(frozen=True)
class Step:
    """A few sentences, and the layers that they turn on, by their names in lessons. They speak of the first layer."""

    text: str
    layers: tuple[str, ...] = ()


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
    def walkthrough(self) -> list[Step]:
        """The steps from the question to the selection. A layer that none of them names stays off."""
        return [Step(self._bars, ("competence",)), Step(self.summary, SELECTION)]

    @property
    def _bars(self) -> str:
        return f"Each bar is one member's score: “{self.measure}”."


@dataclass(frozen=True, eq=False)
class Static(Evidence):
    """The evidence of a method that weighs the members alike for every instance."""

    @property
    def walkthrough(self) -> list[Step]:
        return [Step(f"{STATIC} {self._bars}", ("competence",)), Step(self.summary, SELECTION)]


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
    def walkthrough(self) -> list[Step]:
        if not len(self.rows):
            return super().walkthrough
        rows = Step(self._rows, ("neighbours",))
        if self.handed_off:
            return [rows, Step(self.summary)]
        return [rows, Step(self._grid, ("evidence",)), *super().walkthrough]

    @property
    def _rows(self) -> str:
        if self.clusters is not None and not self.handed_off:
            rows = count(len(self.rows), "validation row")
            return f"The method looks up the {rows} in the star's cluster.{_how_many_marked(len(self.rows))}"
        return _looking_up(len(self.rows), self.metric, weighted=self.row_weights is not None)

    @property
    def _grid(self) -> str:
        text = "The classes of these rows are known. Each column is a member, and is green where it gets a row right."
        if not self.counted[:MAX_LINES].all():
            text += " The rule does not count the pale cells."
        if self.columns:
            text += f" The purple cells show its {', '.join(f'“{name}”' for name in self.columns)}."
        return text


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
    def walkthrough(self) -> list[Step]:
        bars = f"A meta-learner has learned from the validation rows where members are right. {self._bars}"
        if self.candidates is None:
            threshold = "" if self.threshold is None else " The dashed line is the threshold."
            return [Step(bars + threshold, ("competence",)), Step(self.summary, SELECTION)]
        sets = (
            f"It judges whole sets of members. Each stripe under the bars is one set, with its "
            f"{self.score_name.lower()}, and the best is on top."
        )
        return [Step(bars, ("competence",)), Step(sets, ("evidence",)), Step(self.summary, SELECTION)]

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
    def walkthrough(self) -> list[Step]:
        if not self.local.any():
            return Static(self.summary, self.measure).walkthrough
        bars = (
            "Each outline is the weight that a member earns on all the validation rows. Each bar is its weight at "
            "the star, after its record on similar rows is counted."
        )
        return [Step(bars, ("competence", "evidence")), Step(self.summary, SELECTION)]


@dataclass(frozen=True, eq=False)
class Turns(Evidence):
    """The `members` that a cascade may ask, in order, and the confidence at which it stops (`threshold`).

    A member's competence is the confidence after its answer, and 0 if it was spared.
    """

    members: Ints
    threshold: float

    @property
    def walkthrough(self) -> list[Step]:
        order = "The cascade may ask these members, from the cheapest at the top to the dearest."
        bars = "Each bar is its confidence after one more answer. It stops once a bar reaches the dashed line."
        return [Step(order, ("evidence",)), Step(bars, ("competence",)), Step(self.summary, SELECTION)]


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
    def walkthrough(self) -> list[Step]:
        search = f"{self._goal} Each stripe of the chart has one member's votes on the validation rows."
        result = Step(self.summary, ("equation",))
        if self.distances is None:
            return [Step(f"{STATIC} {search}", ("evidence", *SELECTION)), result]
        rows = _looking_up(int(np.count_nonzero(self.near)), self.metric, weighted=_is_uneven(self.near))
        return [Step(rows, ("neighbours",)), Step(search, ("evidence", *SELECTION)), result]

    @property
    def _goal(self) -> str:
        near, far = self.near > 0, self.far > 0
        judged = "all the validation rows" if self.distances is None else "those rows"
        if _is_uneven(self.far):
            apart = "most on the rows that are least like the star"
        elif (near == far).all():
            apart = f"on {judged}" if self.w == 0 else "on the same rows"
        else:
            apart = "on all the rows" if far.all() else "on all the other rows"
        goals = [f"are right on {judged}"] * (self.w > 0) + [f"disagree {apart}"] * (self.w < 1)
        return f"It searches for members that {', and '.join(goals)}."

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


def _looking_up(n_rows: int, metric: str, weighted: bool) -> str:
    rows, by_outputs = count(n_rows, "validation row"), metric == "ptm"
    if weighted:
        text = f"The method weighs {rows}, and a row with a larger mark counts more."
    else:
        text = f"The method looks up the {rows} {closest(metric)} to the star."
    if by_outputs:
        text += " It compares rows by the members' probabilities, so similar ones can lie far apart on the map."
    return text + _how_many_marked(n_rows)


def _how_many_marked(n_rows: int) -> str:
    return f" The map marks {MAX_MARKED} of them." if n_rows > MAX_MARKED else ""
