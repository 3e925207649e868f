"""What methods with a fixed number of members share: that number, and the swaps that a search tries."""

import math

import numpy as np

from dessandbox.arrays import Ints
from dessandbox.params import Param

N_SELECTED = Param(
    "n_selected",
    "Ensemble size",
    None,
    "How many members to select. Auto is about a third of the pool, and at most 25.",
    low=1,
    app_high=200,
    auto=True,
)
N_STEPS = Param("n_steps", "Search steps", 1000, "How many random swaps to try.", app_high=5000, step=50)


def ensemble_size(n_selected: int | None, pool_size: int) -> int:
    """`n_selected`, up to the pool's size. The default is a third of the pool, rounded up to odd, and at most 25."""
    return min(int(n_selected or min(25, math.ceil(pool_size / 3) | 1)), pool_size)


def draw_swaps(rng: np.random.Generator, n_steps: int, inside: int, outside: int) -> Ints:
    """For each step, a place inside the ensemble and one outside it. A longer list starts with the same swaps."""
    return (rng.random((n_steps if outside else 0, 2)) * [inside, outside]).astype(np.int64)
