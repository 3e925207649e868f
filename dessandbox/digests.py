"""Digests of a user's code and classifiers. They are the same when a script is run again, so its study can resume."""

import hashlib
import inspect
import io
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from types import CodeType
from typing import Any

import cloudpickle
import joblib
import numpy as np

from dessandbox.methods.registry import MethodInfo
from dessandbox.methods.rival import Rival, params_of


class _CodeWriter(cloudpickle.Pickler):
    """Pickles code without its file name, line numbers or notebook cell."""

    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, CodeType):
            constants = [sorted(map(repr, one)) if isinstance(one, frozenset) else one for one in thing.co_consts]
            return tuple, ([thing.co_code, constants, thing.co_names],)
        if isinstance(thing, MethodInfo):
            return tuple, ([thing.cls],)
        return super().reducer_override(thing)


def digest_of(entry: Any) -> str:
    """Of a method, recipe, data set or rival that can be pickled."""
    if isinstance(entry, Rival):
        return hashlib.sha256(repr(_settings(entry.classifier)).encode()).hexdigest()
    written = io.BytesIO()
    _CodeWriter(written).dump(entry)
    without_ids = re.sub(rb"[0-9a-f]{32}", b"", written.getvalue())  # classes get random ids
    return hashlib.sha256(without_ids).hexdigest()


def _settings(value: Any) -> Any:
    """A classifier or one of its parameters as plain values. Its own `repr` is cut short, and hides a lambda's code."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list | tuple):
        return [_settings(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(repr(_settings(item)) for item in value)
    if isinstance(value, Mapping):
        return sorted((repr(key), _settings(item)) for key, item in value.items())
    if isinstance(value, np.ndarray):
        return joblib.hash(value)
    if inspect.isclass(value) or inspect.isfunction(value):
        return _code(value)
    if hasattr(value, "get_params"):
        return _code(type(value)), _settings(params_of(value, deep=False))
    if hasattr(value, "rvs") and hasattr(value, "dist"):  # SciPy's distributions hold the global random state
        return value.dist.name, _settings(value.args), _settings(value.kwds)
    return _code(type(value)), digest_of(value)


def _code(definition: Any) -> list[str]:
    """What identifies a function, or a class with its bases."""
    found = []
    for part in getattr(definition, "__mro__", [definition]):
        module = part.__module__ or ""
        package = module.partition(".")[0]
        found.append(f"{module}.{part.__qualname__}")
        if package == "sklearn" or package in sys.stdlib_module_names:  # a study records scikit-learn's version itself
            continue
        found.append(str(getattr(sys.modules.get(package), "__version__", "")))
        found.append(digest_of(part))
        if module != "__main__":  # what can be imported is pickled by its name alone
            with suppress(OSError, TypeError):
                found.append(inspect.getsource(part))
    return found
