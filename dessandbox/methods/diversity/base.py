"""The swap search that the diversity methods share."""

from functools import cache
from typing import ClassVar, NamedTuple

import numpy as np

from dessandbox.arrays import Floats, Ints, ranking, top_mask
from dessandbox.methods import words
from dessandbox.methods.base import Method, param
from dessandbox.methods.diversity.weights import RowWeights, even_table
from dessandbox.methods.evidence import Search
from dessandbox.methods.memory import Needs, Shape
from dessandbox.methods.selection import Weighing
from dessandbox.methods.sizes import N_SELECTED, N_STEPS, draw_swaps, ensemble_size
from dessandbox.methods.ties import outright, share_last_places
from dessandbox.params import Param
from dessandbox.pool.outputs import Outputs

W = Param(
    "w",
    "Weight on accuracy (w)",
    0.9,
    "At 1 only accuracy counts, and at 0 only diversity. The paper uses 0.9.",
    high=1,
    step=0.05,
    leading=True,
)
START = Param(
    "start",
    "Start",
    "accurate",
    "The search begins with the most accurate members, as in the paper, or with random ones.",
    choices=("accurate", "random"),
)
MAX_MEMBERS_PER_ROW = 8  # with more, a table of all pairs is far larger than the votes, and saves little
NO_TABLES = np.empty((1, 0, 0))


class Regions(NamedTuple):
    """The validation rows that count for accuracy and for diversity, and each member's accuracy on the former."""

    near: RowWeights
    far: RowWeights
    accuracy: Floats


class Disagreement(NamedTuple):
    """The two parts in which the kernel counts disagreement: `tables` of pairs, and `listed` rows with `weights`."""

    tables: Floats
    listed: Ints
    weights: Floats


class SearchMethod(Method):
    """Maximises w * accuracy + (1 - w) * diversity. A subclass gives the validation rows' weights for both.

    Attributes
    ----------
    n_selected_ : int
        The ensemble size used.
    swaps_ : ndarray of shape (steps, 2)
        The swaps that every instance tries: a place inside the ensemble and one outside it.
    """

    w: float = param(W)
    n_selected: int | None = param(N_SELECTED)
    n_steps: int = param(N_STEPS)
    start: str = param(START)
    _uses_kernels = True
    _counts_unlisted_rows: ClassVar[bool] = True  # whether diversity gives a weight to the rows that are not listed

    def _regions(self, rows: Outputs) -> Regions:
        raise NotImplementedError

    def _distances(self, rows: Outputs) -> Floats | None:
        """The distance to every validation row, for an explanation. It is None if the method measures none."""
        return None

    def _learn(self) -> None:
        size, n_rows = len(self.pool_), len(self.y_)
        n = self.n_selected_ = ensemble_size(self.n_selected, size)
        self.swaps_ = draw_swaps(self._rng(), self.n_steps, n, size - n)
        self.random_start_ = self._rng().spawn(1)[0].permutation(size) < n
        self._n_answers = len(self.classes_) + self.validation_.has_abstentions
        # No answer becomes 0, and so differs from every class.
        self._answers = np.ascontiguousarray(self.validation_.votes.T) + self.validation_.has_abstentions
        self._cells = self._answers.astype(np.uint32)
        self._cells += self._n_answers * np.arange(n_rows, dtype=np.uint32)
        self._table = even_table(self._answers) if self._shares_a_table(size, n_rows) else None

    def _shares_a_table(self, n_members: int, n_rows: int) -> bool:
        return self._counts_unlisted_rows and n_members <= MAX_MEMBERS_PER_ROW * n_rows

    def _needs(self, shape: Shape) -> Needs:
        rows, members, path = shape.validation_rows, shape.members, 4 * int(self.n_steps)
        own = Needs(
            held=1.5 * shape.answers + path,
            per_instance=8 * members + path,
            per_worker=rows * (shape.classes + 1),  # the tally
            cells=members + path // 2,
        )
        if self._shares_a_table(members, rows):
            own += Needs(held=members**2)
        elif self._counts_unlisted_rows:
            own += Needs(per_instance=3 * rows, cells=rows)
        return super()._needs(shape) + own

    def _disagreement(self, far: RowWeights) -> Disagreement:
        """Only rows whose weight differs from that in the table need to be counted for each swap."""
        if not far.others:
            return Disagreement(NO_TABLES, far.listed, far.weights)
        if self._table is None:
            return self._disagreement(RowWeights.of_each(far.in_full()))
        return Disagreement(self._table[None], far.listed, far.weights - 1)

    def _weigh(self, rows: Outputs) -> Weighing:
        from dessandbox.methods.diversity.kernel import swap_search

        near, far, accuracy = self._regions(rows)
        distinct, search_of = _distinct_searches(accuracy, far)
        if self.start == "random":
            start = np.tile(self.random_start_, (len(distinct), 1))
        else:
            start = top_mask(accuracy[distinct], self.n_selected_)
        chosen, w, distinct_far = start.copy(), float(self.w), far[distinct]
        tables, listed, weights = self._disagreement(distinct_far)
        n_kept, moves, values = swap_search(
            self._cells,
            self._n_answers,
            tables,
            np.ascontiguousarray(listed, dtype=np.uint32),
            np.ascontiguousarray(weights),
            distinct_far.totals,
            accuracy[distinct],
            chosen,
            self.swaps_,
            w,
        )
        all_distances = cache(lambda: self._distances(rows))

        def evidence(i: int) -> Search:
            search, distances = search_of[i], all_distances()
            steps, left, entered = moves[search, : n_kept[search]].T.copy()
            local, distant = values[search, : n_kept[search] + 1].T.copy()
            begin = words.count(self.n_selected_, "random member" if self.start == "random" else "most accurate member")
            summary = (
                f"From the {begin}, the search kept {len(steps)} of "
                f"{words.count(len(self.swaps_), 'swap')}. The objective is {w:.2f} × {local[-1]:.3f} (accuracy) + "
                f"{1 - w:.2f} × {distant[-1]:.3f} (diversity) = {w * local[-1] + (1 - w) * distant[-1]:.3f}."
            )
            return Search(
                summary,
                "Validation accuracy" if distances is None else "Local accuracy",
                w=w,
                order=np.arange(len(self.y_)) if distances is None else ranking(-distances[i]),
                distances=None if distances is None else distances[i],
                near=near.shares(i),
                far=far.shares(i),
                start=start[search],
                steps=steps + 1,
                left=left,
                entered=entered,
                accuracy=local,
                diversity=distant,
                metric=getattr(self, "metric", "euclidean"),
            )

        by_accuracy_alone = w == 1 or not len(self.swaps_)
        credit = share_last_places if by_accuracy_alone else outright
        return Weighing(chosen[search_of], accuracy, evidence, credit=credit)


def _distinct_searches(accuracy: Floats, far: RowWeights) -> tuple[Ints, Ints]:
    """One instance for each distinct search, and each instance's place among those.

    Most cells of a map share their neighbours with others.
    """
    places: dict[bytes, int] = {}
    search_of = np.empty(len(accuracy), dtype=int)
    for i, own in enumerate(accuracy):
        # Either the listed rows are the same for all instances, or their weights are.
        rows = far.weights[i] if far.lists_all else far.listed[i]
        search_of[i] = places.setdefault(own.tobytes() + rows.tobytes(), len(places))
    return np.unique(search_of, return_index=True)[1], search_of
