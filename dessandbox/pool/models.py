"""Inspecting a user's models: their names, steps, columns and sizes."""

import copy
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import numpy as np
from sklearn.base import OneToOneFeatureMixin, clone, is_regressor
from sklearn.frozen import FrozenEstimator

from dessandbox.errors import UserError

BOOSTING_LIBRARIES = {"lightgbm", "xgboost", "catboost"}


def is_collection(models: Any) -> bool:
    """Whether these are members one by one, and not a single ensemble."""
    return isinstance(models, Mapping | list | tuple | np.ndarray)


def is_ensemble(model: Any) -> bool:
    """Whether a model, fitted or not, has parts that would become the members if it were a pool by itself."""
    last = final_step(model)
    if hasattr(last, "param_grid") or hasattr(last, "param_distributions"):  # a search that is not fitted yet
        return is_ensemble(last.estimator)
    from_library = any(cls.__module__.startswith(("sklearn.ensemble", "imblearn")) for cls in type(last).__mro__)
    return from_library and (hasattr(last, "n_estimators") or hasattr(last, "estimators"))


def named_models(models: Any) -> list[tuple[str, Any]]:
    """Each classifier that was handed over, named by its key in a dict or else by its kind."""
    if isinstance(models, Mapping):
        named = [(str(name), model) for name, model in models.items()]
    elif is_collection(models):
        named = [item if _is_named_pair(item) else (kind_of(item), item) for item in models]
    else:
        named = [(kind_of(models), models)]
    if not named:
        raise UserError("A pool needs at least one member; got none.")
    named = list(zip(numbered([name for name, _ in named]), [model for _, model in named], strict=True))
    for name, model in named:
        if isinstance(model, type):
            raise UserError(f"{model.__name__} is a class. Pass a model made from it: {model.__name__}().")
        if isinstance(model, str | Mapping):
            raise UserError(f"{name!r} is not a classifier. For columns of saved predictions, use Pool.from_columns.")
        if not hasattr(model, "predict") and not hasattr(model, "final_estimator"):  # stacking gains it in fitting
            raise UserError(f"{name!r} is not a classifier: it has no predict method.")
        if hasattr(model, "__sklearn_tags__") and _is_regressor(model):
            raise UserError(f"{name!r} is a regressor, and regression is not supported. Members must be classifiers.")
    return named


def numbered(names: list[str]) -> list[str]:
    """The names, with a number on those that repeat."""
    repeated = {name for name in set(names) if names.count(name) > 1}
    taken, counts, result = set(names), dict.fromkeys(repeated, 0), []
    for name in names:
        distinct = name
        while name in repeated and distinct in taken:
            counts[name] += 1
            distinct = f"{name} {counts[name]}"
        taken.add(distinct)
        result.append(distinct)
    return result


def has_classes(model: Any) -> bool:
    """Whether a classifier is fitted. Before that, CatBoost's classes_ are there but empty."""
    classes = getattr(model, "classes_", None)
    return classes is not None and len(classes) > 0


def unwrapped(model: Any) -> Any:
    """The model inside a fitted search or a FrozenEstimator."""
    if isinstance(model, FrozenEstimator):
        return unwrapped(model.estimator)
    return unwrapped(model.best_estimator_) if hasattr(model, "best_estimator_") else model


def steps_of(model: Any) -> list[Any]:
    """The steps that a row passes through at prediction. That leaves out imbalanced-learn's samplers."""
    model = unwrapped(model)
    if not isinstance(getattr(model, "steps", None), list):
        return [model]
    *front, last = (step for _, step in model.steps)
    return [step for step in front if hasattr(step, "transform")] + steps_of(last)


def final_step(model: Any) -> Any:
    return steps_of(model)[-1]


def starts_with_vectorizer(model: Any) -> bool:
    """Whether its first step is one of scikit-learn's for texts, or a union of such."""
    model = unwrapped(model)
    if isinstance(getattr(model, "steps", None), list):
        return starts_with_vectorizer(model.steps[0][1])
    if hasattr(model, "transformer_list"):
        return all(starts_with_vectorizer(part) for _, part in model.transformer_list)
    return type(model).__module__ == "sklearn.feature_extraction.text" and hasattr(model, "analyzer")


def kind_of(model: Any) -> str:
    return type(final_step(model)).__name__.removesuffix("Classifier") or "Classifier"


def library_of(model: Any) -> set[str]:
    """The packages that a model's class and its bases come from."""
    return {cls.__module__.partition(".")[0] for cls in type(model).__mro__}


def is_made_of_trees(model: Any) -> bool:
    """Whether a fitted model only compares single columns with thresholds, so that its regions are rectangles."""
    *front, last = steps_of(model)
    if not all(map(_keeps_columns_apart, front)):
        return False
    is_boosted_trees = kind_of(last).endswith("GradientBoosting") or library_of(last) & BOOSTING_LIBRARIES
    if hasattr(last, "tree_") or is_boosted_trees:
        return True
    parts = getattr(last, "estimators_", [])
    return len(parts) > 0 and all(map(is_made_of_trees, parts))


def _keeps_columns_apart(step: Any) -> bool:
    """Scalers and imputers do, but a projection, for example, does not."""
    if hasattr(step, "transformers_"):
        return all(_keeps_columns_apart(part) for _, part, _ in step.transformers_)
    if hasattr(step, "steps"):
        return all(_keeps_columns_apart(part) for _, part in step.steps)
    if isinstance(step, str):  # "drop" or "passthrough"
        return True
    if kind_of(step) == "FunctionTransformer":  # as which a ColumnTransformer keeps "passthrough"
        return step.func is None
    return kind_of(step) == "SimpleImputer" or (
        isinstance(step, OneToOneFeatureMixin) and kind_of(step) != "Normalizer"
    )


def columns_of(model: Any) -> tuple[str, ...] | None:
    """The column names that a model was fitted on, if it had any."""
    first = steps_of(model)[0]
    names = getattr(model, "feature_names_in_", None)
    if names is None:
        names = getattr(first, "feature_names_" if "catboost" in library_of(first) else "feature_names_in_", None)
    if names is None:
        return None
    columns = tuple(map(str, names))
    if library_of(first) & BOOSTING_LIBRARIES:
        made_up = all(name in (str(place), f"Column_{place}") for place, name in enumerate(columns))
        return None if made_up else columns
    return columns or None


def width_of(model: Any) -> int | None:
    """The number of features that a model was fitted on, if it says. CatBoost may say 0."""
    return getattr(model, "n_features_in_", None) or None


def training_size(model: Any) -> tuple[int, int]:
    """About how many rows a tree, a k-NN or an SVM was fitted on, and a tree's leaves. Either is 0 if it is unknown."""
    last = final_step(model)
    if hasattr(last, "tree_"):  # a bootstrap sample comes as weights, and boosting's weights sum to 1
        return int(max(last.tree_.weighted_n_node_samples[0], last.tree_.n_node_samples[0])), last.tree_.n_leaves
    if len(parts := getattr(last, "estimators_", [])):
        return training_size(parts[0, 0] if isinstance(parts, np.ndarray) else parts[0])
    return getattr(last, "n_samples_fit_", None) or getattr(last, "shape_fit_", [0])[0], 0


def settings_of(model: Any) -> dict[str, Any]:
    return model.get_params() if hasattr(model, "get_params") else vars(model)


def picked_columns(model: Any) -> Iterator[Hashable]:
    """The names and positions that a model's ColumnTransformers pick columns by."""
    for part in (model, *settings_of(model).values()):
        for *_, keys in getattr(part, "transformers", ()):
            if not callable(keys):
                yield from np.ravel(keys).tolist()


def unfitted_copy(model: Any) -> Any:
    """As scikit-learn's `clone`, so a FrozenEstimator is returned as it is."""
    try:
        return clone(model, safe=False)
    except RuntimeError:  # CatBoost copies its list of cat_features, which clone reports as an error
        return copy.deepcopy(model)


def seeded_clone(model: Any, seed: int) -> Any:
    """An unfitted copy in which every random_state that was left unset is `seed`."""
    twin = unfitted_copy(model)
    params = twin.get_params() if hasattr(twin, "get_params") else {}
    unset = [name for name, value in params.items() if name.split("__")[-1] == "random_state" and value is None]
    if unset:
        twin.set_params(**dict.fromkeys(unset, seed))
    return twin


def _is_named_pair(item: Any) -> bool:
    """scikit-learn's voting and stacking models list their members as (name, model)."""
    return isinstance(item, tuple) and len(item) == 2 and isinstance(item[0], str)


def _is_regressor(model: Any) -> bool:
    try:
        return is_regressor(model)
    except AttributeError:  # a class with one of scikit-learn's mixins, but not its base, has no tags
        return False
