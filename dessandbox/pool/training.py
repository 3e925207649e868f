"""A pool from a user's unfitted models."""

from collections import Counter
from contextlib import suppress
from typing import Any

import numpy as np

from dessandbox.data.encoding import Encoder
from dessandbox.data.reading.fields import learn_fields
from dessandbox.pool.answers import failure
from dessandbox.pool.models import columns_of, is_collection, library_of, named_models, seeded_clone, steps_of
from dessandbox.pool.pool import Pool
from dessandbox.pool.table import Table
from dessandbox.work import one_blas_thread, parallel_map


def train_pool(models: Any, X: Any, y: Any, seed: int) -> Pool:
    """Fit copies of an ensemble, or of a list or dict of classifiers, on rows as written, and adopt them.

    Few models can take dates or free text, so a model gets those columns only if it cannot be fitted without them.
    """
    table = X if isinstance(X, Table) else Table(X)
    usual = _usual_columns(table)
    classes, indices = np.unique(y, return_inverse=True)
    copies, earlier = {}, Counter[str]()
    for name, model in named_models(models):
        # With one seed, a model that is listed twice would give the same member twice.
        copies[name] = seeded_clone(model, (seed + earlier[repr(model)]) % 2**32)
        earlier[repr(model)] += 1
    # The others keep the labels, which a setting such as class_weight may name.
    meanings = {name: classes for name, model in copies.items() if _needs_indices(model)}

    def fit(name: str) -> None:
        labels = indices if name in meanings else np.asarray(y)
        if usual:
            with suppress(Exception):  # the next attempt reports it
                model = seeded_clone(copies[name], seed)
                model.fit(table.given[usual], labels)
                if columns_of(model) is None:  # so that it is asked about the same columns
                    steps_of(model)[0].feature_names_in_ = np.array(usual, dtype=object)
                copies[name] = model
                return
        try:
            copies[name].fit(table.given.copy(), labels)
        except Exception as error:
            raise failure(name, "be trained", error, table) from error

    with one_blas_thread():
        list(parallel_map(fit, list(copies), "Training the models"))
    fitted = copies if is_collection(models) else next(iter(copies.values()))
    return Pool.adopting(fitted, meanings)


def _usual_columns(table: Table) -> list[str]:
    """The columns of numbers and categories, if there are others as well."""
    if table.columns is None:
        return []
    fields = table.encoder.fields if isinstance(table.encoder, Encoder) else learn_fields(table.given)
    usual = [column for column in table.columns if fields[column].kind in ("number", "category")]
    return usual if len(usual) < table.width else []


def _needs_indices(model: Any) -> bool:
    """XGBoost takes only the labels 0, 1, ..., also inside a pipeline or a search."""
    parts = model.get_params().values() if hasattr(model, "get_params") else ()
    return any("xgboost" in library_of(part) for part in (model, *parts))
