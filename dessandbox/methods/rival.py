"""A user's scikit-learn classifier as a rival to the methods."""

import inspect
import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from dessandbox.errors import UserError
from dessandbox.pool.models import final_step, has_classes, library_of, named_models, unfitted_copy
from dessandbox.pool.pool import Pool

# DESlib's name for the fitted members: in the classifier itself, and in a search around it.
POOL_PARAMS = ("pool_classifiers", "estimator__pool_classifiers")
LONGEST_SETTINGS = 30  # letters; longer settings are left out of a name


@dataclass(frozen=True, eq=False)
class Rival:
    """An unfitted copy of a classifier, which is copied again and trained for each split."""

    name: str
    classifier: Any
    version: int = 0  # how often its id was registered before

    @classmethod
    def of(cls, classifier: Any, name: str | None = None, version: int = 0) -> "Rival":
        """Raises a `UserError` for what is no classifier, or would bring along what it has learned elsewhere."""
        if hasattr(classifier, "__sklearn_tags__") and not isinstance(classifier, type):
            name = name or default_name(classifier)
        name = name or type(classifier).__name__
        if not hasattr(classifier, "fit"):
            raise UserError(f"{name!r} is neither a method nor a classifier: it has no fit method.")
        named_models({name: classifier})  # refuses classes and regressors
        if any(params_of(classifier).get(param) is not None for param in POOL_PARAMS):
            raise UserError(f"The rival {name!r} gets the pool of each split. Give it pool_classifiers=None.")
        unfitted = unfitted_copy(classifier)
        if any(isinstance(part, Pool) or has_classes(part) for part in parts_of(unfitted)):
            raise UserError(
                f"The rival {name!r} stays fitted when it is cloned, so it could be scored on rows that it has seen. "
                "Give an unfitted classifier. To score fitted models, make them the pool, on rows that are new to them."
            )
        return cls(name, unfitted, version)

    @property
    def pool_param(self) -> str | None:
        """The parameter by which it takes the pool's members, if it has one."""
        params = params_of(self.classifier)
        return next((param for param in POOL_PARAMS if param in params), None)

    @property
    def description(self) -> str:
        """Its settings, and what it learns from."""
        settings = " ".join(repr(self.classifier).split())
        settings = re.sub(r" at 0x\w+", "", settings)  # a function's address
        if "xgboost" in library_of(final_step(self.classifier)):  # it lists its dozens of unset parameters too
            settings = re.sub(r"\w+=None, ", "", settings)
        if versions := _package_versions(self.classifier):
            settings += f" from {' and '.join(versions)}"
        if self.pool_param:
            return f"{settings}, given the pool and fitted on the validation rows"
        has_own_pool = any(POOL_PARAMS[0] in params_of(part, deep=False) for part in parts_of(self.classifier))
        return f"{settings}, trained on the training and validation rows{', with a pool of its own' * has_own_pool}"


def _package_versions(classifier: Any) -> list[str]:
    """Such as "xgboost 3.0.1", for the packages that its parts come from. A study records scikit-learn's itself."""
    packages = {package for part in parts_of(classifier) if params_of(part, deep=False) for package in library_of(part)}
    modules = {package: sys.modules.get(package) for package in sorted(packages - {"sklearn"})}
    return [
        f"{name} {module.__version__}" for name, module in modules.items() if module and hasattr(module, "__version__")
    ]


def params_of(model: Any, deep: bool = True) -> dict[str, Any]:
    """An estimator's parameters. Anything else has none."""
    is_estimator = hasattr(model, "get_params") and not isinstance(model, type)
    return model.get_params(deep=deep) if is_estimator else {}


def parts_of(thing: Any) -> Iterator[Any]:
    """A model and everything in its parameters, which includes a pipeline's steps and the candidates of a search."""
    yield thing
    if isinstance(thing, list | tuple):
        inner = list(thing)
    elif isinstance(thing, Mapping):
        inner = list(thing.values())
    else:
        inner = list(params_of(thing, deep=False).values())
    for part in inner:
        yield from parts_of(part)


def default_name(classifier: Any) -> str:
    """The class of its last step, with the settings that differ from the defaults if they are short.

    >>> from sklearn.svm import SVC
    >>> default_name(SVC()), default_name(SVC(C=10, kernel="linear"))
    ('SVC', 'SVC (C=10, kernel=linear)')
    """
    model = final_step(unfitted_copy(classifier))
    defaults: dict[str, inspect.Parameter] = {}
    for cls in reversed(type(model).__mro__):  # XGBoost's classes pass most settings on to their base
        defaults |= inspect.signature(cls.__init__).parameters  # type: ignore[misc]
    changed = [
        f"{name}={value}"
        for name, value in params_of(model, deep=False).items()
        if isinstance(value, str | int | float) and name in defaults and repr(value) != repr(defaults[name].default)
    ]
    settings = ", ".join(changed)
    kind = type(model).__name__
    return f"{kind} ({settings})" if 0 < len(settings) <= LONGEST_SETTINGS else kind
