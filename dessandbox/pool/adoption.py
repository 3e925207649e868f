"""Pool members from a user's fitted models."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator

from dessandbox.arrays import Labels
from dessandbox.errors import UserError
from dessandbox.pool.member import Member
from dessandbox.pool.models import (
    columns_of,
    has_classes,
    is_collection,
    kind_of,
    named_models,
    numbered,
    steps_of,
    width_of,
)
from dessandbox.pool.views import Front, OwnView

Columns = tuple[str, ...]


class UnfittedMemberError(UserError, NotFittedError):
    """A model that was handed over as fitted is not."""


@dataclass(frozen=True, eq=False)
class Found:
    """A model that will become a member. `labels` are its estimator's classes as the user's labels."""

    name: str
    estimator: Any
    view: OwnView
    labels: Labels
    source: int = 0
    vote_weight: float | None = None


def is_fitted(models: Any) -> bool:
    """Whether a `Pool`, an ensemble, or a list or dict of classifiers is fitted.

    Raises
    ------
    UserError
        If only some are fitted, or one is not a classifier.
    """
    if isinstance(getattr(models, "members", None), tuple):  # a Pool
        return True
    named = named_models(models)
    fitted = [name for name, model in named if has_classes(model)]
    unfitted = [name for name, model in named if not has_classes(model)]
    if fitted and unfitted:
        raise UserError(
            f"Some models are fitted ({', '.join(fitted[:5])}) and some are not ({', '.join(unfitted[:5])}). "
            "Fit them all, or pass them all unfitted: sklearn.base.clone gives an unfitted copy."
        )
    return bool(fitted)


def adopt(
    fitted: Any, meanings: Mapping[str, Labels] | None = None
) -> tuple[tuple[Member, ...], Labels, Columns | None, int | None]:
    """The members, classes, column names and number of features of a pool.

    `meanings` has the user's labels for the models, by name, that were fitted on their indices.
    """
    named = named_models(fitted)
    found = []
    for source, (name, model) in enumerate(named):
        labels = (meanings or {}).get(name, _classes(name, model))
        if is_collection(fitted):
            found.append(Found(name, model, _view(model), labels, source))
        else:
            found += _unpack(model, labels)

    by_kind = {isinstance(one.labels[0], str): one for one in reversed(found)}
    if len(by_kind) > 1:
        raise UserError(
            f"Some members predict text labels and others numbers: {by_kind[True].name!r} has "
            f"{by_kind[True].labels[:5].tolist()}, and {by_kind[False].name!r} {by_kind[False].labels[:5].tolist()}. "
            "Fit them all on the same labels."
        )
    classes = np.unique(np.concatenate([one.labels for one in found]))

    wanted = _respelled({one.view.columns: None for one in found if one.view.columns})
    widths = {name: width for name, model in named if not columns_of(model) and (width := width_of(model))}
    columns, width, ordered = _layout(list(wanted.values()), widths)
    positions = {own: pd.Index(columns).get_indexer(names) for own, names in wanted.items() if ordered}
    members = []
    for name, one in zip(numbered([one.name for one in found]), found, strict=True):
        view = replace(one.view, positions=positions.get(one.view.columns or ()))
        codes = np.searchsorted(classes, one.labels)
        family = kind_of(one.estimator)
        members.append(Member(name, family, one.estimator, codes, view, vote_weight=one.vote_weight, source=one.source))
    return tuple(members), classes, columns, width


def _classes(name: str, model: Any) -> Labels:
    if not has_classes(model):
        raise UnfittedMemberError(
            f"{name!r} is not a fitted classifier: it has no classes_. Fit it first, or give a method cross_fit=True."
        )
    if np.ndim(model.classes_[0]):
        raise UserError(f"{name!r} predicts several targets at once. Members must predict one label for each row.")
    classes = np.asarray(model.classes_)
    if pd.isna(classes).any() or len(set(classes.tolist())) < len(classes):
        raise UserError(f"The classes_ of {name!r} must be distinct labels; got {classes[:10].tolist()}.")
    return classes if isinstance(classes[0], str) else np.array(classes.tolist())


def _view(model: Any) -> OwnView:
    columns = columns_of(model)
    return OwnView(columns, on_arrays=columns is None and width_of(model) is not None)


def _respelled(lists: Mapping[Columns, None]) -> dict[Columns, Columns]:
    """LightGBM turns spaces in column names into underscores. Restore them where another member has the original."""
    spaced = {name.replace(" ", "_"): name for names in lists for name in names if " " in name}
    return {
        names: tuple(spaced[name] if name in spaced and spaced[name] not in names else name for name in names)
        for names in lists
    }


def _layout(lists: list[Columns], widths: Mapping[str, int]) -> tuple[Columns | None, int | None, bool]:
    """The pool's columns and width, and whether the columns' order is known.

    `lists` are the names that members were fitted on, and `widths` those of the models fitted without names.
    """
    lists = sorted(lists, key=len, reverse=True)
    union = tuple(dict.fromkeys(name for names in lists for name in names))
    ordered = bool(lists) and len(lists[0]) == len(union)
    if not widths:
        return union or None, len(union) or None, ordered
    narrowest, widest = min(widths, key=widths.__getitem__), max(len(union), *widths.values())
    if widths[narrowest] < widest:
        raise UserError(
            f"The members take different numbers of features ({narrowest!r} takes {widths[narrowest]} of {widest}), "
            "and nothing says which. Fit them on DataFrames, or put the choice of columns into a Pipeline."
        )
    if ordered and len(union) == widest:
        return union, widest, True
    return None, widest, False


def _unpack(model: Any, classes: Labels) -> list[Found]:
    from sklearn import ensemble

    *front, last = steps_of(model)
    view = replace(_view(model), front=Front(tuple(front)) if front else None)
    if isinstance(last, ensemble.GradientBoostingClassifier):
        # Its trees are regressors, so a member is the model as it stood after each round.
        stages = [copy.copy(last) for _ in last.estimators_]
        for rounds, stage in enumerate(stages, start=1):
            stage.estimators_ = last.estimators_[:rounds]
        return [Found("Boosting, round", stage, view, classes) for stage in stages]
    is_ensemble = any(cls.__module__.startswith(("sklearn.ensemble", "imblearn")) for cls in type(last).__mro__)
    if not is_ensemble or not hasattr(last, "estimators_"):
        raise UserError(
            f"{kind_of(last)} does not expose classifiers as members, and a pool needs several to select from. "
            "Pass it in a list or dict with other classifiers, or pass a forest, a bagging, AdaBoost or voting model."
        )
    subsets = getattr(last, "estimators_features_", [None] * len(last.estimators_))
    given_names = {id(member): name for name, member in getattr(last, "named_estimators_", {}).items()}
    # Most ensembles fit their members on the labels' indices.
    keeps_labels = isinstance(last, ensemble.AdaBoostClassifier) or getattr(last, "cv", None) == "prefit"
    # AdaBoost has a weight for every round, also after it has stopped early.
    vote_weights = getattr(last, "estimator_weights_", [None] * len(last.estimators_))
    found = []
    for member, features, vote_weight in zip(last.estimators_, subsets, vote_weights, strict=False):
        name, columns = given_names.get(id(member), kind_of(member)), columns_of(member)
        # Voting and stacking hand the rows on as they are. The others make an array of them.
        bare = columns is None and (not given_names or width_of(member) is not None)
        takes_all = features is None or np.array_equal(features, np.arange(last.n_features_in_))
        own_view = replace(view, features=None if takes_all else features, bare=bare)
        if columns and not front:
            own_view = replace(own_view, columns=columns)
        labels = _labels_of_part(name, member, classes, keeps_labels or _is_frozen(member))
        found.append(Found(name, member, own_view, labels, vote_weight=vote_weight))
    return found


def _labels_of_part(name: str, member: Any, classes: Labels, keeps_labels: bool) -> Labels:
    """A member's classes as its ensemble's labels. `keeps_labels` decides where they could be labels or indices."""
    own = np.asarray(member.classes_)
    distinct = set(own.tolist())
    are_labels, are_indices = distinct <= set(classes.tolist()), distinct <= set(range(len(classes)))
    if are_indices and not (are_labels and keeps_labels):
        return classes[own.astype(int)]
    if are_labels:
        return own
    raise UserError(
        f"Member {name!r} has the classes {own[:10].tolist()}, but its ensemble has {classes[:10].tolist()}. "
        "Fit them on the same labels."
    )


def _is_frozen(model: Any) -> bool:
    if isinstance(model, FrozenEstimator):
        return True
    return isinstance(getattr(model, "steps", None), list) and _is_frozen(model.steps[-1][1])
