"""The swap search, compiled.

With c[j] selected members voting for class j on a row, n^2 - sum(c^2) ordered pairs disagree there.
So a swap costs one pass over the validation rows, and no members x members matrix is needed.
"""

import numpy as np
from numba import njit

from dessandbox.arrays import TOLERANCE, Bools, Floats, Ints


@njit(nogil=True, cache=True, fastmath=True)
def _shift(cells: Ints, tally: Floats, far: Floats, out: int, into: int) -> float:
    """Half the weighted number of disagreeing ordered pairs that a swap would add."""
    total = 0.0
    for row in range(len(far)):
        old, new = cells[out, row], cells[into, row]
        total += far[row] * (tally[old] - tally[new] - (old != new))
    return total


@njit(nogil=True, cache=True)
def _earlier_tries(swaps: Ints, n_inside: int, n_outside: int) -> Ints:
    """For each step, the last before it that swaps the same two places, or -1."""
    earlier = np.empty(len(swaps), np.int32)
    latest = np.full((n_inside, n_outside), -1, np.int32)
    for step in range(len(swaps)):
        earlier[step] = latest[swaps[step, 0], swaps[step, 1]]
        latest[swaps[step, 0], swaps[step, 1]] = step
    return earlier


@njit(nogil=True, cache=True)
def swap_search(
    cells: Ints, n_classes: int, accuracy: Floats, far: Floats, chosen: Bools, swaps: Ints, w: float, twins: Ints
) -> tuple[Ints, Floats]:
    """Improve `chosen` (instances, members) in place, and return the path that each instance took.

    `cells[m, v]` is v * n_classes + member m's vote on row v. `far` (instances, rows) sums to 1 or 0.
    The path has a slot for the start and one for each step: who left and entered (-1 where nothing
    changed), and the accuracy and diversity after it. `twins[i]` is the first instance whose search is that of i.
    """
    n_instances, n_members = chosen.shape
    n_rows = cells.shape[1]
    moves = np.full((n_instances, len(swaps) + 1, 2), -1, np.int32)
    values = np.zeros((n_instances, len(swaps) + 1, 2))
    inside, outside = np.empty(n_members, np.int64), np.empty(n_members, np.int64)
    n_selected = chosen[:1].sum()
    earlier = _earlier_tries(swaps, n_selected, n_members - n_selected)
    for i in range(n_instances):
        if twins[i] != i:
            chosen[i], moves[i], values[i] = chosen[twins[i]], moves[twins[i]], values[twins[i]]
            continue
        tally = np.zeros(n_rows * n_classes)
        n, local = 0, 0.0
        for member in range(n_members):
            if chosen[i, member]:
                inside[n] = member
                n += 1
                local += accuracy[i, member]
                for row in range(n_rows):
                    tally[cells[member, row]] += 1
            else:
                outside[member - n] = member
        local /= n
        per_pair = 1 / (n * (n - 1)) if n > 1 else 0.0
        distant = 0.0
        for row in range(n_rows):
            pairs = float(n * n)
            for label in range(n_classes):
                pairs -= tally[row * n_classes + label] ** 2
            distant += far[i, row] * pairs * per_pair
        values[i, 0, 0], values[i, 0, 1] = local, distant

        last_kept = -1
        for step in range(len(swaps)):
            if earlier[step] > last_kept:  # this swap has been refused, and nothing has changed since
                continue
            out, into = inside[swaps[step, 0]], outside[swaps[step, 1]]
            d_local = (accuracy[i, into] - accuracy[i, out]) / n
            if w * d_local + (1 - w) * 2 / n <= 0:  # one swap can add at most 2 / n to diversity
                continue
            d_distant = 2 * per_pair * _shift(cells, tally, far[i], out, into)
            if w * d_local + (1 - w) * d_distant > TOLERANCE:
                for row in range(n_rows):
                    tally[cells[out, row]] -= 1
                    tally[cells[into, row]] += 1
                inside[swaps[step, 0]], outside[swaps[step, 1]] = into, out
                chosen[i, out], chosen[i, into] = False, True
                last_kept = step
                local += d_local
                distant += d_distant
                moves[i, step + 1, 0], moves[i, step + 1, 1] = out, into
                values[i, step + 1, 0], values[i, step + 1, 1] = local, distant
    return moves, values
