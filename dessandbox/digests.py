"""Digests of a user's code and classifiers. They are the same when a script is run again, so its study can resume."""

import ast
import hashlib
import importlib.util
import inspect
import io
import re
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import BuiltinFunctionType, CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import cloudpickle
import joblib
import numpy as np

from dessandbox.methods.registry import MethodInfo
from dessandbox.methods.rival import Rival, params_of, parts_of

CODE = (type, FunctionType, BuiltinFunctionType, MethodType, ModuleType, CellType, property, classmethod, staticmethod)


class _CodeWriter(cloudpickle.Pickler):
    """Pickles code without its file name, line numbers or notebook cell.

    What can be imported is pickled by its name alone, so it notes the user's own `modules` that are named.
    Without `with_objects`, an object that the code refers to, such as a service's client, counts only by its kind.
    """

    def __init__(self, file: io.BytesIO, with_objects: bool) -> None:
        super().__init__(file)
        self.with_objects = with_objects
        self.modules: set[ModuleType] = set()

    def reducer_override(self, thing: Any) -> Any:
        if module := _own_module_of(thing):
            self.modules.add(module)
        if isinstance(thing, CodeType):
            constants = [sorted(map(repr, one)) if isinstance(one, frozenset) else one for one in thing.co_consts]
            return tuple, ([thing.co_code, constants, thing.co_names],)
        if isinstance(thing, MethodInfo):
            return tuple, ([thing.cls],)
        if hasattr(thing, "cache_info") and hasattr(thing, "__wrapped__"):  # pickled by its name alone
            return tuple, ([thing.__wrapped__],)
        if not self.with_objects and not isinstance(thing, CODE):
            return str, (type(thing).__name__,)
        return super().reducer_override(thing)


def digest_of(entry: Any) -> str:
    """Of a method, recipe, data set or rival that can be pickled."""
    if isinstance(entry, Rival):
        return hashlib.sha256(repr(_settings(entry.classifier)).encode()).hexdigest()
    return _digest(entry, with_objects=True)


def digest_of_own_code(models: Any) -> str:
    """Of the classes and functions in these models that the user wrote. It is empty if there are none."""
    definitions = [part if inspect.isfunction(part) else type(part) for part in parts_of(models)]
    own = [one for one in dict.fromkeys(definitions) if one.__module__ == "__main__" or _own_module_of(one)]
    return _digest(own, with_objects=False) if own else ""


def _digest(thing: Any, with_objects: bool) -> str:
    written = io.BytesIO()
    writer = _CodeWriter(written, with_objects)
    writer.dump(thing)
    digest = hashlib.sha256(re.sub(rb"[0-9a-f]{32}", b"", written.getvalue()))  # classes get random ids
    for module in sorted(_with_their_imports(writer.modules), key=lambda module: module.__name__):
        digest.update(Path(str(module.__file__)).read_bytes())
    return digest.hexdigest()


def _own_module_of(thing: Any) -> ModuleType | None:
    """The module that is or defines `thing`, if the user wrote it. An installed package has a version instead."""
    if not (inspect.ismodule(thing) or inspect.isclass(thing) or inspect.isfunction(thing)):
        return None
    module = inspect.getmodule(thing)
    file = getattr(module, "__file__", None)
    if module is None or file is None:
        return None
    package = module.__name__.partition(".")[0]
    if package in ("__main__", __package__) or package in sys.stdlib_module_names:
        return None
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(Path(file).parts)
    return None if is_installed or not Path(file).is_file() else module


def _with_their_imports(modules: set[ModuleType]) -> set[ModuleType]:
    """These modules, and all of the user's own that they import at their top."""
    found, waiting = set(modules), list(modules)
    while waiting:
        for name in _imported_names(waiting.pop()):
            module = _own_module_of(sys.modules.get(name))
            if module and module not in found:
                found.add(module)
                waiting.append(module)
    return found


def _imported_names(module: ModuleType) -> Iterator[str]:
    """Imports within functions are left out: they load their modules only once the code has run."""
    file = Path(str(module.__file__))
    if file.suffix != ".py":
        return
    for statement in ast.parse(file.read_bytes()).body:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            continue
        for node in ast.walk(statement):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and (module.__package__ or not node.level):
                origin = importlib.util.resolve_name("." * node.level + (node.module or ""), module.__package__)
                yield origin
                yield from (f"{origin}.{alias.name}" for alias in node.names)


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
    return found
