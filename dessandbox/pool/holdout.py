"""The pool that a method builds for itself, on a part of the rows that it is fitted on."""

from typing import Any

from sklearn.utils.multiclass import check_classification_targets

from dessandbox.arrays import Ints, Labels
from dessandbox.data.splitting import group_indices, partition
from dessandbox.errors import UserError
from dessandbox.pool.labels import as_labels, checked_labels
from dessandbox.pool.outputs import Outputs
from dessandbox.pool.pool import Pool
from dessandbox.pool.recipes import build_pool, validated
from dessandbox.pool.table import Table

SHARES = (0.75, 0.25)  # of training and validation rows


def build_on_part(
    recipe: str, X: Any, y: Any, groups: Any, size: int | None, seed: int
) -> tuple[Pool, Outputs, Labels, Ints | None]:
    """A recipe's pool, with the outputs, labels and groups of the rows that were held out from it."""
    table = Table(X)
    y = as_labels(checked_labels(y), len(table))
    check_classification_targets(y)
    groups = group_indices(groups, len(y))
    train, val = partition(y, SHARES, seed, groups)
    if not len(val):
        lack = "No class has two rows" if groups is None else "There are too few groups"
        raise UserError(f"{lack}, so no row is left to judge the members on.")
    groups_train, groups_val = (None, None) if groups is None else (groups[train], groups[val])
    table = table.encoded_by(table[train].learn_encoder())
    pool = build_pool(recipe, table[train], y[train], size, seed, groups=groups_train)
    pool, outputs = validated(pool, table[val], y[val], recipe, drop_weak=None)
    return pool, outputs, y[val], groups_val
