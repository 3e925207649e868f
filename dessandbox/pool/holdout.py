"""The pool that a method builds for itself, from the rows that it is fitted on."""

from typing import Any

from sklearn.utils.multiclass import check_classification_targets

from dessandbox.arrays import Ints, Labels
from dessandbox.data.splitting import group_indices, partition
from dessandbox.errors import UserError
from dessandbox.pool.adoption import is_fitted
from dessandbox.pool.building import build_pool, cross_fit_models, cross_fit_recipe, validated
from dessandbox.pool.crossfit import FITTED_ALREADY
from dessandbox.pool.labels import as_labels, checked_labels
from dessandbox.pool.outputs import Outputs
from dessandbox.pool.pool import Pool
from dessandbox.pool.recipes import find_recipe
from dessandbox.pool.table import Table

SHARES = (0.75, 0.25)  # of training and validation rows


def build_for_method(
    source: Any, X: Any, y: Any, groups: Any, size: int | None, seed: int, cross_fit: bool | None
) -> tuple[Pool, Outputs, Labels, Ints | None]:
    """A pool from a recipe or unfitted models, with the outputs, labels and groups of the rows to judge it on."""
    table = Table(X)
    y = as_labels(checked_labels(y), len(table))
    check_classification_targets(y)
    groups = group_indices(groups, len(y))
    if not isinstance(source, str):
        if is_fitted(source):
            raise UserError(FITTED_ALREADY)
        return *cross_fit_models(source, table, y, groups, seed), y, groups
    if find_recipe(source).cross_fits if cross_fit is None else cross_fit:
        pool, outputs = cross_fit_recipe(source, table.encoded_by(table.learn_encoder()), y, size, seed, groups=groups)
        return *validated(pool, outputs, y, source, drop_weak=None), y, groups
    train, val = partition(y, SHARES, seed, groups)
    if not len(val):
        lack = "No class has two rows" if groups is None else "There are too few groups"
        raise UserError(f"{lack}, so no row is left to judge the members on.")
    groups_train, groups_val = (None, None) if groups is None else (groups[train], groups[val])
    table = table.encoded_by(table[train].learn_encoder())
    pool = build_pool(source, table[train], y[train], size, seed, groups=groups_train)
    pool, outputs = validated(pool, table[val], y[val], source, drop_weak=None)
    return pool, outputs, y[val], groups_val
