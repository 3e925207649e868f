"""Cross-fitting: each member is fitted on five folds' training rows, and is judged on out-of-fold predictions.

The folds share the scaling of the features, which uses no labels. A built-in recipe draws each member's sample once for
all folds, whereas a plug-in's recipe is called for each fold.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from dessandbox.arrays import Floats, Ints, Labels, first_best
from dessandbox.data.splitting import partition
from dessandbox.errors import UserError
from dessandbox.params import Param
from dessandbox.pool.member import Member, Training
from dessandbox.pool.outputs import Outputs
from dessandbox.pool.pool import Pool, new_id
from dessandbox.pool.table import Table
from dessandbox.work import serial_map

FOLDS = 5
FITTED_ALREADY = "Cross-fitting trains the members itself, so it needs a recipe or unfitted models."
CROSS_FIT = Param(
    "cross_fit",
    "Cross-fit",
    False,
    "Uses the training and validation rows together. Each member is fitted five times, as in cross-validation, and "
    "methods judge it on the rows that each fit left out. A new row gets the mean of the five fits.",
)


@dataclass(frozen=True, eq=False)
class Fit:
    """A member as fitted on the `rows` outside one fold. `places` maps its class indices to the whole pool's."""

    member: Member
    training: Training | None
    places: Ints
    rows: Ints


@dataclass(eq=False)
class FoldedMember(Member):
    """Answers with the mean probabilities of its `fits`. Its `estimator` is that of the first."""

    fits: tuple[Fit, ...] = ()

    def votes(self, table: Table) -> Ints:
        return first_best(self.proba(table, None))

    def proba(self, table: Table, training: Training | None, votes: Ints | None = None) -> Floats:
        total = np.zeros((len(table), len(self.codes)))
        for fit in self.fits:
            total[:, fit.places[fit.member.codes]] += fit.member.proba(table, fit.training)
        return total / len(self.fits)

    def row_usage(self, n_rows: int) -> Floats:
        """The mean over the fits that had the row."""
        total = np.zeros(n_rows)
        for fit in self.fits:
            total[fit.rows] += fit.member.row_usage(len(fit.rows))
        return total / (len(self.fits) - 1)


def cross_fit(
    fit_on: Callable[[Ints], Pool], table: Table, y: Labels, groups: Ints | None, seed: int
) -> tuple[Pool, Outputs]:
    """A pool of five fits of each member, with its out-of-fold outputs for `table`.

    `fit_on` fits the members on the rows at some positions. A group stays within one fold.
    """
    folds = [fold for fold in partition(y, [1] * FOLDS, seed, groups) if len(fold)]
    rests = [np.setdiff1d(np.arange(len(y)), fold) for fold in folds]
    if any(len(np.unique(y[rest])) < 2 for rest in rests):
        raise UserError("Cross-fitting needs two classes outside every fold, and there are too few rows or groups.")
    pools, classes = serial_map(fit_on, rests, "Cross-fitting the pool"), np.unique(y)
    if len(sizes := set(map(len, pools))) > 1:
        raise UserError(f"This pool cannot be cross-fitted: its folds have from {min(sizes)} to {max(sizes)} members.")
    votes = np.empty((len(y), len(pools[0])), dtype=np.int16)
    proba = np.empty((*votes.shape, len(classes)))
    for fold, pool in zip(folds, pools, strict=True):
        unseen = pool.outputs(table[fold]).with_classes(classes)
        votes[fold], proba[fold] = unseen.votes, unseen.proba

    def folded(index: int, first: Member) -> Member:
        fits = (
            Fit(one.members[index], one.training, np.searchsorted(classes, one.classes), rest)
            for one, rest in zip(pools, rests, strict=True)
        )
        return FoldedMember(
            first.name, first.family, first.estimator, np.arange(len(classes)), first.view, fits=(*fits,)
        )

    members = tuple(folded(index, first) for index, first in enumerate(pools[0].members))
    training = pools[0].training and Training(table, np.searchsorted(classes, y), groups)
    pool = replace(
        pools[0], members=members, classes=classes, training=training, cross_fitted=True, ensemble=None, id=new_id()
    )
    return pool, Outputs(table, votes, classes, pool.id, pool._proba, _proba=proba, out_of_fold=True)
