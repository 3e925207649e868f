"""Searches for the task loss's minimizer that go beyond the sampled vectors."""

import numpy as np

from dessandbox.arrays import Bools, Floats

MAX_EXHAUSTIVE = 12


def exact_risks(joint: Floats) -> Floats:
    """The task risk of every selection, from the probability of every outcome; both in `all_subsets` order.

    Dynamic programming turns one member's axis at a time from right or wrong into selected or not, and tracks the
    lead of right over wrong selected members. That takes M^2 2^M steps, where a table of all pairs takes 4^M.
    """
    n, size = len(joint), joint.shape[1].bit_length() - 1
    mass = joint[:, :, None]  # the last axis is the lead, centred on 0
    for member in range(size):
        wrong, right = np.moveaxis(mass.reshape(n * 2**member, 2, -1, mass.shape[-1]), 1, 0)
        mass = np.zeros((len(wrong), 2, wrong.shape[1], wrong.shape[2] + 2))
        mass[:, 0, :, 1:-1] = wrong + right
        mass[:, 1, :, :-2] = wrong
        mass[:, 1, :, 2:] += right
    return mass.reshape(n, 2**size, -1)[:, :, : size + 1].sum(axis=2)


def refine(selection: Bools, samples: Bools) -> Bools:
    """Flip one or two members at a time, taking the best such move while the risk on `samples` falls."""
    selection = selection.copy()
    while True:
        lead = 2 * samples[:, selection].sum(axis=1) - selection.sum()
        # A flip moves a sample's lead by 1, so only samples with a lead from -1 to 2 can change sides.
        helps = samples != selection
        losing = helps[(lead == -1) | (lead == 0)].astype(np.float32)
        winning = (~helps[(lead == 1) | (lead == 2)]).astype(np.float32)
        pairs = losing.T @ losing - winning.T @ winning
        np.fill_diagonal(pairs, 0)
        singles = helps[lead == 0].sum(axis=0) - (~helps[lead == 1]).sum(axis=0)
        if max(singles.max(), pairs.max()) <= 0:
            return selection
        flips = [singles.argmax()] if singles.max() >= pairs.max() else list(divmod(pairs.argmax(), len(pairs)))
        selection[flips] ^= True
