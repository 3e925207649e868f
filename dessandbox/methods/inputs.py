"""Checking the pool, rows and labels that a method is given, in fitting and afterwards."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from dessandbox.arrays import Ints, Labels, as_pandas
from dessandbox.data.encoding import Encoder, is_list_of_texts
from dessandbox.data.splitting import group_indices
from dessandbox.errors import LoneMemberWarning, UserError
from dessandbox.pool.building import validated
from dessandbox.pool.holdout import build_for_method
from dessandbox.pool.labels import checked_labels
from dessandbox.pool.outputs import Outputs, encode
from dessandbox.pool.pool import LONE_MEMBER, Pool
from dessandbox.pool.table import NO_FEATURES, Table, is_documents
from dessandbox.pool.vector_columns import with_forms

# The pool, its outputs for the validation rows, and those rows' labels and groups.
Validation = tuple[Pool, Outputs, Labels, Ints | None]

OWN_TRAINING_ROWS = (
    "These are mostly the pool's own training rows, on which its members look better than "
    "they are. Fit the method on validation rows that the pool has not seen."
)


def with_built_pool(method: BaseEstimator, X: Any, y: Any, groups: Any) -> Validation:
    """Build the method's pool from a recipe or from unfitted models, and note the columns of `X` on the method."""
    is_for_recipe = isinstance(method.pool, str) and not is_list_of_texts(X)
    if is_for_recipe:
        if is_documents(X):
            raise UserError(NO_FEATURES)
        X, y = validate_data(method, X, y, ensure_min_samples=2, **_recipe_options(X))
    pool, outputs, y, groups = build_for_method(
        method.pool, X, y, groups, method.pool_size, method.seed_, method.cross_fit
    )
    if not is_for_recipe:
        _note_columns(method, outputs.table)
    return pool, outputs, y, groups


def with_fitted_pool(method: BaseEstimator, X: Any, y: Any, groups: Any) -> Validation:
    """Ask the method's fitted pool about the validation rows `X`, and note their columns on the method."""
    y = checked_labels(y)
    pool = Pool.from_fitted(method.pool)
    if isinstance(X, pd.DataFrame):
        table = Table(X)
        pool = with_forms(pool, table)
        X = table if pool.saved_columns else X  # so that its columns are read once, to check them and to vote
    pool, outputs = validated(pool, X, y, recipe=None, drop_weak=False)
    if LONE_MEMBER in pool.notes:
        warnings.warn(str(LONE_MEMBER), LoneMemberWarning, stacklevel=3)
    _note_columns(method, outputs.table)
    if not outputs.out_of_fold and pool.trained_on(outputs.table):
        if pool.cross_fitted:
            raise UserError("This cross-fitted pool learned from these rows. Pass its out-of-fold outputs: trial.val.")
        warnings.warn(OWN_TRAINING_ROWS, UserWarning, stacklevel=3)
    return pool, outputs, y, group_indices(groups, len(y))


def indexed_labels(y: Labels, pool_classes: Labels, n_rows: int) -> tuple[Labels, Ints]:
    """The classes of the pool and of `y` together, and each label's index among them."""
    codes = encode(y, pool_classes, n_rows)
    is_unknown = codes < 0
    if not is_unknown.any():
        return pool_classes, codes
    classes = np.union1d(pool_classes, y[is_unknown])
    return classes, encode(y, classes, n_rows)


def checked_rows(method: BaseEstimator, X: Any) -> Outputs | Table:
    """New rows, or the pool's outputs for them, with the columns that the method was fitted on."""
    if isinstance(X, Table):  # a `Winner` has put the rows into that form already
        return X
    if isinstance(X, Outputs):
        return _checked_outputs(method, X)
    X = as_pandas(X)
    if isinstance(method.encoder_, Encoder) and isinstance(X, pd.DataFrame):
        return _checked_for_encoder(method.encoder_, method.pool_, X)
    if isinstance(method.pool, str) and not is_list_of_texts(X):
        return _checked_for_recipe(method, X)
    return _checked_for_members(method, X)


def _checked_outputs(method: BaseEstimator, given: Outputs) -> Outputs:
    outputs = method.pool_.outputs(given)
    if isinstance(method.encoder_, Encoder) and outputs.table.encoder is method.encoder_:
        return outputs
    table = outputs.table.aligned(_fitted_columns(method), method.n_features_in_)
    if table is outputs.table:
        return outputs
    if method.pool_.columns is None:  # the members matched the columns by position
        raise UserError("These outputs are for other columns, or another order, than the method was fitted on.")
    return outputs.with_table(table)


def _checked_for_encoder(encoder: Encoder, pool: Pool, X: pd.DataFrame) -> Table:
    tidy = encoder.tidy(X)  # which warns of unseen values, once
    if pool.encoder is encoder:
        return Table(tidy.reindex(columns=encoder.inputs))
    return Table(encoder.matched(X))


def _checked_for_recipe(method: BaseEstimator, X: Any) -> Table:
    columns = _fitted_columns(method)
    if isinstance(X, pd.DataFrame) and columns is not None and set(columns) <= set(X.columns):
        X = X[columns]
    return Table(validate_data(method, X, reset=False, **_recipe_options(X)))


def _checked_for_members(method: BaseEstimator, X: Any) -> Table:
    """A column of saved predictions may be absent, since it is missed only if its member is asked."""
    columns = _fitted_columns(method)
    absent = []
    if hasattr(X, "columns"):
        absent = [name for name in method.pool_.saved_columns if name not in X.columns]
    if absent and columns is not None:
        columns = [name for name in columns if name not in absent]
    return Table(X).aligned(columns, method.n_features_in_ - len(absent))


def _note_columns(method: BaseEstimator, table: Table) -> None:
    method.n_features_in_ = table.width
    vars(method).pop("feature_names_in_", None)
    if columns := table.columns:
        method.feature_names_in_ = np.array(columns, dtype=object)


def _fitted_columns(method: BaseEstimator) -> Any:
    return getattr(method, "feature_names_in_", None)


def _recipe_options(X: Any) -> dict[str, Any]:
    """Arguments for `validate_data` that allow missing values, and text in a DataFrame, as a recipe does."""
    return {"skip_check_array": isinstance(X, pd.DataFrame), "ensure_all_finite": "allow-nan"}
