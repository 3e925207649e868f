"""Checks on what a member answers. A user's model may not follow scikit-learn's interface."""

from typing import Any

import numpy as np
import pandas as pd

from dessandbox.arrays import Floats, Ints, Labels, are_numbers, places_among
from dessandbox.data.encoding import is_list_of_texts
from dessandbox.data.reading.identifiers import are_prose
from dessandbox.errors import UserError
from dessandbox.pool.table import Table

SUM_TOLERANCE = 1e-3  # boosting libraries and networks work in single precision
MIN_ROWS_TO_JUDGE = 5
CLEAR_GAP = 0.2  # in probability; a weak model's calibrated probabilities can disagree slightly with its votes


def label_positions(name: str, answer: Any, classes: Labels, n_rows: int) -> Ints:
    """The position in `classes` of each label that a member's `predict` gave."""
    labels = np.asarray(answer)
    if labels.shape not in ((n_rows,), (n_rows, 1)):
        raise UserError(
            f"Member {name!r} must predict one label for each of {n_rows} rows, but gave shape {labels.shape}."
        )
    labels = labels.ravel()
    if are_numbers(labels, classes):
        positions = places_among(labels, classes)
    else:
        # CatBoost answers "True" for the class True.
        known = {key: place for place, label in enumerate(classes.tolist()) for key in (str(label), label)}
        positions = np.array([known.get(label, -1) for label in labels.tolist()])
    unknown = positions < 0
    if unknown.any():
        label = labels[unknown].tolist()[0]
        message = f"Member {name!r} predicts {label!r}, which is not among its classes_ {classes[:10].tolist()}."
        if isinstance(label, float) and 0 < label < 1:
            message += " That looks like a probability: predict must give labels, and predict_proba probabilities."
        raise UserError(message)
    return positions


def checked_scores(name: str, method: str, answer: Any, shape: tuple[int, int]) -> Floats:
    """What `predict_proba` or `decision_function` gave, as numbers of this shape."""
    scores = np.asarray(answer)
    if scores.ndim == 1:
        scores = scores[:, None]
    if scores.shape != shape:
        raise UserError(
            f"The {method} of member {name!r} gave shape {np.shape(answer)}, but its classes_ call for {shape}."
        )
    if scores.dtype.kind not in "biuf" or not np.isfinite(scores).all():
        raise UserError(f"The {method} of member {name!r} gave NaN or other values that are not finite numbers.")
    return scores.astype(float, copy=False)


def check_probabilities(name: str, proba: Floats, voted: Ints | None) -> None:
    """Raise a `UserError` if these are not probabilities, or not in the order of the classes that `voted` indexes."""
    sums = proba @ np.ones(proba.shape[1])  # several times as fast as a sum over a short axis
    if proba.min() < -SUM_TOLERANCE or np.abs(sums - 1).max() > SUM_TOLERANCE:
        raise UserError(f"The predict_proba of member {name!r} gave rows that are negative or do not sum to 1.")
    if voted is None:
        return
    # A tuned threshold can vote against the likeliest class, but the rows that get a class still score higher for it.
    for position in set(voted[proba.argmax(axis=1) != voted].tolist()):
        inside, outside = proba[voted == position, position], proba[voted != position, position]
        if min(len(inside), len(outside)) >= MIN_ROWS_TO_JUDGE and inside.mean() < outside.mean() - CLEAR_GAP:
            raise UserError(
                f"The predict_proba of member {name!r} contradicts its predict. "
                "Its columns must be in the order of its classes_."
            )


def failure(name: str, doing: str, error: Exception, table: Table) -> UserError:
    """The error for a user's model that raised on these rows, with advice if they hold text or missing values."""
    cause = str(error).strip().partition("\n")[0][:300]
    message = f"Member {name!r} could not {doing} ({type(error).__name__}: {cause})."
    if _holds_only_prose(table):
        message += (
            " Your own models get the texts as written. If that is the cause, put a TfidfVectorizer first: "
            "make_pipeline(TfidfVectorizer(), model)."
        )
    elif table.is_tabular:
        frame = table.frame
        text = frame.select_dtypes(exclude=["number", "bool"]).columns
        gaps = frame.columns[frame.isna().any()]
        found = [f"{what} in {_listed(names)}" for what, names in (("text", text), ("gaps", gaps)) if len(names)]
        if found:
            message += (
                f" Your own models get the rows as written, with {' and '.join(found)}. If that is the cause, put the "
                'model in a Pipeline after a ColumnTransformer with OneHotEncoder(handle_unknown="ignore") for text '
                "and SimpleImputer for gaps. Free text needs a TfidfVectorizer."
            )
    return UserError(message)


def _holds_only_prose(table: Table) -> bool:
    if table.width > 1:
        return False
    cells = table.frame.iloc[:100, 0]
    return is_list_of_texts(cells) and are_prose(cells.dropna())


def _listed(names: pd.Index) -> str:
    shown = ", ".join(map(repr, names[:3]))
    return f"{shown} and {len(names) - 3} more" if len(names) > 3 else shown
