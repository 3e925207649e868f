"""Matching a user's labels with a pool's classes."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import column_or_1d

from dessandbox.arrays import Labels, as_pandas, plain_labels
from dessandbox.errors import UserError

CLEARLY_BETTER = 0.1  # in balanced accuracy
RECODING = (
    "Fit the members on the labels in y. XGBoost and the loose estimators_ of a forest know only the indices 0, 1, "
    "..., so give y as indices, or pass the forest itself. cross_val_predict turns y into indices when it is asked "
    "for probabilities, so there the pool must be fitted on indices too."
)


def in_own_type(y: Any) -> Any:
    """Labels in a plain NumPy type. scikit-learn would turn nullable labels into floats, and refuse intervals."""
    y = as_pandas(y)
    is_column = isinstance(y, pd.Series | pd.api.extensions.ExtensionArray)
    return np.asarray(plain_labels(pd.Series(y))) if is_column else y


def checked_labels(y: Any) -> Labels:
    is_plain = type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind != "c"
    labels = y if is_plain else column_or_1d(y, warn=True)
    if pd.isna(labels).any():
        raise UserError(f"{pd.isna(labels).sum()} labels in y are missing. Drop those rows first.")
    return labels


def as_labels(y: Any, n_rows: int) -> Labels:
    labels = np.asarray(y).ravel()
    if len(labels) != n_rows:
        raise UserError(f"X has {n_rows} rows, but y has {len(labels)} labels.")
    return labels


def check_coding(who: str, classes: Labels, said: Labels, y: Labels) -> None:
    """Refuse members whose `classes` are another coding of the labels in `y`. `said` is (rows, members).

    A member may never have seen a class, and `y` may lack one. So where each side has a label that the other lacks,
    the votes decide: the codings differ if translating them makes the members clearly better.
    """
    own, labels = set(classes.tolist()), set(y.tolist())
    if own <= labels or labels <= own or len({isinstance(label, str) for label in labels}) > 1:
        return
    as_said = _balanced_accuracy(said, y, {label: label for label in labels})
    for coding in _codings(sorted(own), sorted(labels)):
        if _balanced_accuracy(said, y, coding) > as_said + CLEARLY_BETTER:
            raise UserError(
                f"{who} predicts the classes {sorted(own)[:10]}, but y has the labels {sorted(labels)[:10]}. {RECODING}"
            )


def _codings(own: list[Any], labels: list[Any]) -> Iterator[dict[Any, Any]]:
    """The likely maps from labels to classes: by rank, and by an offset, which holds even if y lacks a class."""
    if len(own) == len(labels):
        yield dict(zip(labels, own, strict=True))
    if not isinstance(own[0], str) and not isinstance(labels[0], str):
        for offset in {own[0] - labels[0], own[-1] - labels[-1]}:
            yield {label: label + offset for label in labels}


def _balanced_accuracy(said: Labels, y: Labels, coding: dict[Any, Any]) -> float:
    return float(np.mean([np.mean(said[y == label] == code) for label, code in coding.items()]))
