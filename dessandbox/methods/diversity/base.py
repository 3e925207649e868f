"""The swap search that the diversity methods share."""

import numpy as np

from dessandbox.arrays import Floats, Ints, ranking, top_mask
from dessandbox.methods import words
from dessandbox.methods.base import Method, param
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

    def _regions(self, rows: Outputs) -> tuple[Floats | None, Floats, Floats]:
        """Distances, and weights for accuracy and for diversity, each (instances, validation rows)."""
        raise NotImplementedError

    def _learn(self) -> None:
        size, n_rows = len(self.pool_), len(self.y_)
        n = self.n_selected_ = ensemble_size(self.n_selected, size)
        self.swaps_ = draw_swaps(self._rng(), self.n_steps, n, size - n)
        self.random_start_ = self._rng().spawn(1)[0].permutation(size) < n
        self._n_answers = len(self.classes_) + self.validation_.has_abstentions  # no answer differs from any class
        cells = self.validation_.votes.T % self._n_answers + self._n_answers * np.arange(n_rows)
        self.cells_ = np.ascontiguousarray(cells, dtype=np.uint32)
        self.right_as_numbers_ = self.right_.astype(float)

    def _needs(self, shape: Shape) -> Needs:
        rows, path = shape.validation_rows, 3 * int(self.n_steps)
        own = Needs(
            held=2.5 * shape.answers + 2 * path,
            per_instance=5 * rows + 6 * shape.members + path,
            per_worker=2 * rows * shape.classes,  # the tally
            cells=shape.members + path,
        )
        return super()._needs(shape) + own

    def _weigh(self, rows: Outputs) -> Weighing:
        from dessandbox.methods.diversity.kernel import swap_search

        distances, near, far = self._regions(rows)
        near, far = _normalised(near), _normalised(far)
        accuracy = near @ self.right_as_numbers_
        if self.start == "random":
            start = np.tile(self.random_start_, (len(rows), 1))
        else:
            start = top_mask(accuracy, self.n_selected_)
        chosen, w = start.copy(), float(self.w)
        twins = _first_twins(accuracy, far)
        moves, values = swap_search(self.cells_, self._n_answers, accuracy, far, chosen, self.swaps_, w, twins)

        def evidence(i: int) -> Search:
            steps = np.flatnonzero(moves[i, :, 0] >= 0)
            local, distant = values[i, [0, *steps]].T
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
                near=near[i],
                far=far[i],
                start=start[i],
                steps=steps,
                left=moves[i, steps, 0],
                entered=moves[i, steps, 1],
                accuracy=local,
                diversity=distant,
                metric=getattr(self, "metric", "euclidean"),
            )

        by_accuracy_alone = w == 1 or not len(self.swaps_)
        return Weighing(chosen, accuracy, evidence, credit=share_last_places if by_accuracy_alone else outright)


def _first_twins(accuracy: Floats, far: Floats) -> Ints:
    """For each instance, the first that has the same search. Most cells of a map share their neighbours with others."""
    first: dict[bytes, int] = {}
    searches = (own.tobytes() + weights.tobytes() for own, weights in zip(accuracy, far, strict=True))
    return np.array([first.setdefault(search, i) for i, search in enumerate(searches)], dtype=np.int64)


def _normalised(weights: Floats) -> Floats:
    total = weights.sum(axis=1, keepdims=True)
    return weights / np.where(total > 0, total, 1)
