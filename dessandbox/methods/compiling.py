"""Compiling the Numba kernels ahead of their first use."""

from functools import cache

import numpy as np


@cache
def compile_kernels() -> None:
    """Compile every kernel, or load it from Numba's cache, by calling it on tiny arrays of the types that it gets.

    This takes a few seconds the first time after installing. Any thread may call it.
    """
    from dessandbox.logistic import fit_duels, fit_logistic
    from dessandbox.methods.diversity.kernel import count_disagreements, swap_search
    from dessandbox.methods.multilabel.kernel import frequencies, sample_chain, task_wins

    table = np.ones((4, 4))
    fit_logistic(table, table[0], 1.0, True)
    fit_duels(table, table, 0, 1.0, True)
    samples = sample_chain(table, np.zeros((1, 16, 4)), table)
    task_wins(samples)
    frequencies(samples, 4)
    count_disagreements(samples)
    indices, no_swaps = table.astype(np.uint32), np.empty((0, 2), np.int64)
    swap_search(indices, 2, table[None], indices, table, table[0], table, table > 0, no_swaps, 1.0)
