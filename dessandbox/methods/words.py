"""Small pieces of the sentences that explain a selection."""

from typing import Any

import numpy as np

from dessandbox.arrays import TOLERANCE


def count(n: Any, noun: str, plural: str | None = None) -> str:
    """A number with its noun in the right form.

    >>> count(1, "row"), count(1200, "row"), count(2, "class", "classes")
    ('1 row', '1,200 rows', '2 classes')
    """
    return f"{int(n):,} {noun if n == 1 else plural or noun + 's'}"


def members(weights: Any) -> str:
    """How many members have a weight.

    >>> members([0, 2, 1]), members([True, False]), members([0, 0])
    ('2 members', '1 member', 'no member')
    """
    n = np.count_nonzero(weights)
    return count(n, "member") if n else "no member"


def closest(metric: str) -> str:
    """The word for the rows at the least distance. Under PTM they can lie anywhere on the map.

    >>> closest("euclidean"), closest("ptm")
    ('nearest', 'most similar')
    """
    return "most similar" if metric == "ptm" else "nearest"


def abstaining(n_silent: Any, weights: Any) -> str:
    """A sentence on the selected members that give no answer."""
    n_selected = np.count_nonzero(weights)
    if n_silent == n_selected:
        return "The selected member gives no answer." if n_selected == 1 else "No selected member gives an answer."
    return f"Of the {n_selected} selected, {n_silent} {'gives' if n_silent == 1 else 'give'} no answer."


def tie_note(n_tied: Any) -> str:
    """A sentence to append if several members tie for the one place."""
    return f" {int(n_tied)} members tie, and the first in the pool is taken." if n_tied > 1 else ""


def cut_note(competence: Any, chosen: Any) -> str:
    """A sentence to append if a member that was left out is as good as one that was taken."""
    tied = chosen.any() and (np.abs(competence[~chosen] - competence[chosen].min()) <= TOLERANCE).any()
    return " There is a tie for the last place, which goes to the first in the pool." if tied else ""


def from_numbers(weights: Any, competence: Any, measure: str) -> str:
    """One instance's summary, for a rule that gives none of its own."""
    chosen, competence = np.asarray(weights) > 0, np.asarray(competence, dtype=float)
    summary = f"{measure} runs from {competence.min():.3g} to {competence.max():.3g}."
    if not chosen.any():
        return summary
    low, high = (f"{value:.3g}" for value in (competence[chosen].min(), competence[chosen].max()))
    return f"{summary} The rule selects {members(chosen)}, at {low if low == high else f'{low} to {high}'}."
