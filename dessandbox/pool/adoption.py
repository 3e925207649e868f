"""Members from models that someone else has fitted."""

import copy
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import NotFittedError

from dessandbox.arrays import Labels
from dessandbox.errors import UserError
from dessandbox.pool.member import Member, OwnView

# An estimator, its name, how it sees the rows, and its classes as the user's labels.
Found = tuple[Any, str, OwnView, Labels]


def adopt(fitted: Any) -> tuple[tuple[Member, ...], Labels, tuple[str, ...] | None, int | None]:
    """The members, classes, column names and number of features of a pool."""
    listed = isinstance(fitted, list | tuple | np.ndarray)
    models = list(fitted) if listed else [fitted]
    if not models:
        raise UserError("A pool needs at least one member; got an empty list.")
    for index, model in enumerate(models):
        _require_fitted(model, f"Member {index} ({_kind(model)})" if listed else _kind(model))
    found = list(map(_as_it_is, models)) if listed else _unpack(fitted)

    kinds = {isinstance(labels[0], str) for *_, labels in found}
    if len(kinds) > 1:
        raise UserError("Some members predict text labels and others numbers. Fit them all on the same labels.")
    classes = np.unique(np.concatenate([labels for *_, labels in found]))
    columns = tuple(dict.fromkeys(name for model in models for name in _columns(model) or ())) or None
    widths = {m.n_features_in_ for m in models if not _columns(m) and hasattr(m, "n_features_in_")}
    widths |= {len(columns)} if columns else set()
    if len(widths) > 1:
        raise UserError(
            f"The members take different numbers of features ({sorted(widths)}), and nothing says which. "
            "Fit them on DataFrames, or put the choice of columns into a Pipeline."
        )

    seen: Counter[str] = Counter()
    repeats = Counter(name for _, name, *_ in found)
    members = []
    for estimator, name, view, labels in found:
        seen[name] += 1
        numbered = f"{name} {seen[name]}" if repeats[name] > 1 else name
        if columns and view.columns:
            view = replace(view, positions=pd.Index(columns).get_indexer(view.columns))
        members.append(Member(numbered, _kind(estimator), estimator, np.searchsorted(classes, labels), view))
    return tuple(members), classes, columns, min(widths, default=None)


def _as_it_is(model: Any) -> Found:
    return model, _kind(model), OwnView(_columns(model)), np.asarray(model.classes_)


def _unpack(model: Any) -> list[Found]:
    from sklearn import ensemble

    steps = getattr(model, "steps", [("", model)])
    last, classes = steps[-1][1], np.asarray(model.classes_)
    view = OwnView(_columns(model), front=model[:-1] if len(steps) > 1 else None)
    if isinstance(last, ensemble.GradientBoostingClassifier):
        # Its trees are regressors, so a member is the model as it stood after each round.
        stages = [copy.copy(last) for _ in last.estimators_]
        for rounds, stage in enumerate(stages, start=1):
            stage.estimators_ = last.estimators_[:rounds]
        return [(stage, "Boosting, round", view, classes) for stage in stages]
    if not hasattr(last, "estimators_") or not type(last).__module__.startswith(("sklearn.ensemble", "imblearn")):
        raise TypeError(
            f"{_kind(last)} does not expose classifiers as members. "
            "Pass a forest, a bagging, boosting or voting model, or a list of fitted classifiers."
        )
    subsets = getattr(last, "estimators_features_", [None] * len(last.estimators_))
    given_names = {id(member): name for name, member in getattr(last, "named_estimators_", {}).items()}
    found = []
    for member, features in zip(last.estimators_, subsets, strict=True):
        # AdaBoost fits its members on the labels; the others fit them on the labels' indices.
        on_labels = isinstance(last, ensemble.AdaBoostClassifier)
        labels = member.classes_ if on_labels else classes[member.classes_.astype(int)]
        own_view = replace(view, features=features, bare=not _columns(member))
        found.append((member, given_names.get(id(member), _kind(member)), own_view, labels))
    return found


def _require_fitted(model: Any, who: str) -> None:
    if not hasattr(model, "predict"):
        raise TypeError(f"{who} is not a classifier: it has no predict method.")
    if not hasattr(model, "classes_"):
        raise NotFittedError(f"{who} is not a fitted classifier: it has no classes_. Fit it first.")


def _columns(model: Any) -> tuple[str, ...] | None:
    return tuple(getattr(model, "feature_names_in_", ())) or None


def _kind(model: Any) -> str:
    last = model.steps[-1][1] if hasattr(model, "steps") else model
    return type(last).__name__.removesuffix("Classifier") or "Classifier"
