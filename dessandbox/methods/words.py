"""Small pieces of the sentences that explain a selection."""

from typing import Any

import numpy as np


def count(n: Any, noun: str) -> str:
    """ "1 member", "3 members"."""
    return f"{int(n):,} {noun}{'' if n == 1 else 's'}"


def members(weights: Any) -> str:
    return count(np.count_nonzero(weights), "member")


def tie_note(n_tied: Any) -> str:
    return f" {int(n_tied)} members tie, and the first in the pool is taken." if n_tied > 1 else ""


def cut_note(competence: Any, chosen: Any) -> str:
    """Says so if a member that was left out is as good as one that was taken."""
    tied = not chosen.all() and np.isclose(competence[~chosen], competence[chosen].min(), rtol=0, atol=1e-12).any()
    return " There is a tie for the last place, which goes to the first in the pool." if tied else ""
