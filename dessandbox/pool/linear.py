"""The answers of scikit-learn's linear classifiers, computed from their coefficients.

On a few hundred rows, such a model spends nine tenths of a call on checking its input. The formulas here give the same
answers to the last digit. Any other model, and any input but complete numbers, is left to the model's own code.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, Perceptron, SGDClassifier
from sklearn.pipeline import Pipeline
from sklearn.svm import LinearSVC

from dessandbox.arrays import Floats

# Subclasses are left out, since they may answer in another way.
WITH_PROBABILITIES = (LogisticRegression, LinearDiscriminantAnalysis)
LINEAR = (*WITH_PROBABILITIES, Perceptron, SGDClassifier, LinearSVC)
CALLS = ("predict", "predict_proba", "decision_function")


def ask(model: Any, call: str, X: Any) -> Any:
    """What `getattr(model, call)(X)` gives, for one of the `CALLS`."""
    if _is_unchanged(model, (Pipeline,)) and _is_unchanged(model.steps[-1][1], LINEAR):
        *front, model = (step for _, step in model.steps)
        for step in front:
            X = X if step in (None, "passthrough") else step.transform(X)

    has_formula = _is_unchanged(model, WITH_PROBABILITIES if call == "predict_proba" else LINEAR)
    numbers = _plain_numbers(model, X) if has_formula else None
    if numbers is None:
        return getattr(model, call)(X)

    scores = numbers @ model.coef_.T + model.intercept_
    if scores.shape[1] > 1:
        return _of_many_classes(model, call, scores)
    return _of_two_classes(model, call, scores[:, 0])


def _of_many_classes(model: Any, call: str, scores: Floats) -> Any:
    if call == "predict":
        return model.classes_[scores.argmax(axis=1)]
    return softmax(scores, axis=1) if call == "predict_proba" else scores


def _of_two_classes(model: Any, call: str, scores: Floats) -> Any:
    if call == "predict":
        return model.classes_[(scores > 0).astype(int)]
    if call == "predict_proba":
        second = expit(scores)
        return np.column_stack([1 - second, second])
    return scores


def _is_unchanged(model: Any, kinds: tuple[type, ...]) -> bool:
    """Whether it is exactly of one of the `kinds`, and none of its calls was replaced."""
    return type(model) in kinds and vars(model).keys().isdisjoint(CALLS)


def _plain_numbers(model: Any, X: Any) -> Floats | None:
    """The rows as an array, if the model would take them as they are, without an error or a warning."""
    coefficients = getattr(model, "coef_", None)
    if type(coefficients) is not np.ndarray or coefficients.ndim != 2 or len(model.classes_) < 2:
        return None
    names = getattr(model, "feature_names_in_", None)
    if names is not None:
        if not isinstance(X, pd.DataFrame) or X.columns.tolist() != names.tolist():
            return None
        X = X.to_numpy()
    if type(X) is not np.ndarray or X.dtype != np.float64 or X.shape[1:] != coefficients.shape[1:]:
        return None
    return X if np.isfinite(X).all() else None
