"""A pool from a user's unfitted models."""

from collections import Counter
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from dessandbox.pool.answers import failure
from dessandbox.pool.models import (
    columns_of,
    is_collection,
    library_of,
    named_models,
    seeded_clone,
    starts_with_vectorizer,
    steps_of,
)
from dessandbox.pool.pool import Pool
from dessandbox.pool.table import Table
from dessandbox.pool.vector_columns import Forms, with_forms
from dessandbox.work import one_blas_thread, parallel_map


def train_pool(models: Any, X: Any, y: Any, seed: int) -> Pool:
    """Fit copies of an ensemble, or of a list or dict of classifiers, on rows as written, and adopt them.

    Few models can take dates or free text, so a model gets those columns only if it cannot be fitted without them.
    An embedding is first offered as columns of numbers, and a model that takes no table gets the texts alone.
    """
    table = X if isinstance(X, Table) else Table(X)
    forms = Forms(table)
    simpler = _simpler_tables(table, forms)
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
        attempts: list[Any] = [*simpler, table.given, *(form(table) for form in forms.texts[:1])]
        if isinstance(table.given, pd.DataFrame) and starts_with_vectorizer(copies[name]):
            attempts = [forms.only_text(name)(table)]
        error = None
        for rows in attempts:
            model = seeded_clone(copies[name], seed)
            try:
                model.fit(rows.copy(), labels)
            except Exception as raised:
                error = raised if rows is table.given or len(attempts) == 1 else error
                continue
            if any(rows is one for one in simpler) and columns_of(model) is None:
                with suppress(AttributeError):  # so that it is asked about the same columns
                    steps_of(model)[0].feature_names_in_ = np.array(rows.columns, dtype=object)
            copies[name] = model
            return
        assert error is not None
        raise failure(name, "be trained", error, table) from error

    with one_blas_thread():
        list(parallel_map(fit, list(copies), "Training the models"))
    fitted = copies if is_collection(models) else next(iter(copies.values()))
    return with_forms(Pool.adopting(fitted, meanings), table)


def _simpler_tables(table: Table, forms: Forms) -> list[pd.DataFrame]:
    """If there are other columns than numbers and categories: those with any embeddings' numbers, and those alone."""
    simpler = [spread(table) for spread in forms.spread[:1]]
    if table.columns is not None and 0 < len(forms.usual) < table.width:
        simpler.append(table.given[forms.usual])
    return simpler


def _needs_indices(model: Any) -> bool:
    """XGBoost takes only the labels 0, 1, ..., also inside a pipeline or a search."""
    parts = model.get_params().values() if hasattr(model, "get_params") else ()
    return any("xgboost" in library_of(part) for part in (model, *parts))
