"""The swap search, compiled.

Diversity is a weighted count of the pairs of selected members that disagree on a row. It has two parts, of which
either may be empty:

- A table has each pair's count over all rows. What a swap changes in it takes three look-ups.
- Listed rows are counted one by one. With c[j] selected members giving answer j on a row, a further member that gives j
  disagrees with all but c[j]. So a swap costs one pass over the listed rows.

For distant diversity, the table is the same for all instances, and the k neighbours are listed with the weight -1.
"""

import numpy as np
from numba import njit

from dessandbox.arrays import TOLERANCE, Bools, Floats, Ints
from dessandbox.methods.bits import Words, popcount


@njit(nogil=True, cache=True)
def count_disagreements(bits: Words) -> Floats:
    """On how many rows each pair of members disagrees. `bits[m, b]` has bit b of member m's answers, 64 rows a word."""
    n_members, n_bits, n_words = bits.shape
    table = np.zeros((n_members, n_members))
    differing = np.empty(n_words, np.uint64)
    for first in range(n_members):
        for second in range(first):
            differing[:] = 0
            for bit in range(n_bits):
                for word in range(n_words):
                    differing[word] |= bits[first, bit, word] ^ bits[second, bit, word]
            count = np.uint64(0)
            for word in range(n_words):
                count += popcount(differing[word])
            table[first, second] = table[second, first] = count
    return table


@njit(nogil=True, cache=True, fastmath=True)
def _shift(cells: Ints, tally: Floats, rows: Ints, weights: Floats, out: int, into: int) -> float:
    """The weighted number of disagreeing pairs that a swap would add on the listed rows."""
    total = 0.0
    lists_all = len(rows) == cells.shape[1]
    for place in range(len(rows)):
        row = np.uint32(place) if lists_all else rows[place]  # which saves a look-up in the longest loops
        old, new = cells[out, row], cells[into, row]
        total += weights[place] * (tally[old] - tally[new] - (old != new))
    return total


@njit(nogil=True, cache=True, fastmath=True)
def _disagreeing_pairs(cells: Ints, tally: Floats, rows: Ints, weights: Floats, apart: Floats, inside: Ints) -> float:
    """The weighted number of ordered pairs that disagree among the members `inside`, in both parts."""
    total = 0.0
    for member in inside:
        total += apart[member]
        for place in range(len(rows)):
            total += weights[place] * (len(inside) - tally[cells[member, rows[place]]])
    return total


@njit(nogil=True, cache=True)
def _count(cells: Ints, tally: Floats, rows: Ints, table: Floats, apart: Floats, member: int, sign: float) -> None:
    """Add a member to the `tally` and to `apart`, or with the `sign` -1 take it out of them."""
    for row in rows:
        tally[cells[member, row]] += sign
    for other in range(len(table)):
        apart[other] += sign * table[member, other]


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
    cells: Ints,
    n_answers: int,
    tables: Floats,
    listed: Ints,
    weights: Floats,
    totals: Floats,
    accuracy: Floats,
    chosen: Bools,
    swaps: Ints,
    w: float,
) -> tuple[Ints, Ints, Floats]:
    """Improve `chosen` (instances, members) in place, and return the path that each instance took.

    `cells[m, v]` is v * n_answers + member m's answer on row v. `tables` has one table for all instances or one for
    each, and a table may have the size 0. The `listed` rows and their `weights` have shape (instances, listed rows).
    `totals` has the weight of all rows together, over both parts.

    The path is the number of swaps that were kept; the step, who left and who entered for each of them; and the
    accuracy and diversity at the start and after each. Slots beyond those are not filled.
    """
    n_instances, n_members = chosen.shape
    n_kept = np.zeros(n_instances, np.int64)
    moves = np.empty((n_instances, len(swaps), 3), np.int32)
    values = np.empty((n_instances, len(swaps) + 1, 2))
    n = chosen[:1].sum()
    earlier = _earlier_tries(swaps, n, n_members - n)
    tally = np.zeros(cells.shape[1] * n_answers)  # how many selected members give each answer on each listed row
    for i in range(n_instances):
        table, rows, row_weights = tables[i if len(tables) > 1 else 0], listed[i], weights[i]
        inside, outside = np.flatnonzero(chosen[i]), np.flatnonzero(~chosen[i])
        apart = np.zeros(n_members)  # each member's entries in the table, summed over the selected members
        local = 0.0
        for member in inside:
            _count(cells, tally, rows, table, apart, member, 1.0)
            local += accuracy[i, member]
        local /= n
        per_pair = 1 / (n * (n - 1) * totals[i]) if n > 1 and totals[i] > 0 else 0.0
        distant = per_pair * _disagreeing_pairs(cells, tally, rows, row_weights, apart, inside)
        values[i, 0, 0], values[i, 0, 1] = local, distant

        kept, last_kept = 0, -1
        for step in range(len(swaps)):
            if earlier[step] > last_kept:  # this swap has been refused, and nothing has changed since
                continue
            out, into = inside[swaps[step, 0]], outside[swaps[step, 1]]
            d_local = (accuracy[i, into] - accuracy[i, out]) / n
            if w * d_local + (1 - w) * 2 / n <= 0:  # one swap can add at most 2 / n to diversity
                continue
            shift = _shift(cells, tally, rows, row_weights, out, into)
            if len(table):
                shift += apart[into] - table[out, into] - apart[out]
            d_distant = 2 * per_pair * shift
            if w * d_local + (1 - w) * d_distant > TOLERANCE:
                _count(cells, tally, rows, table, apart, out, -1.0)
                _count(cells, tally, rows, table, apart, into, 1.0)
                inside[swaps[step, 0]], outside[swaps[step, 1]] = into, out
                chosen[i, out], chosen[i, into] = False, True
                local += d_local
                distant += d_distant
                moves[i, kept, 0], moves[i, kept, 1], moves[i, kept, 2] = step, out, into
                kept, last_kept = kept + 1, step
                values[i, kept, 0], values[i, kept, 1] = local, distant
        n_kept[i] = kept
        for row in rows:
            for answer in range(n_answers):
                tally[row * n_answers + answer] = 0
    return n_kept, moves, values
