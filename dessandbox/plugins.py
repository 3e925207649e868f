"""A user's own methods, rivals, recipes and data sets: loading them from a file, and taking them to other processes."""

import hashlib
import importlib.util
import sys
import traceback
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import cloudpickle

from dessandbox.data.catalog import OWN_DATASETS
from dessandbox.digests import digest_of
from dessandbox.errors import UserError
from dessandbox.methods.registry import METHODS, RIVALS
from dessandbox.pool.recipes import RECIPES

Key = tuple[str, str]  # a registry's name, and an id in it

PLUGIN_MODULE = "dessandbox_plugin_"  # how the name of a plug-in's module starts
_REGISTRIES: dict[str, dict[str, Any]] = {"method": METHODS, "rival": RIVALS, "pool": RECIPES, "data": OWN_DATASETS}
_BUILT_IN = {(kind, id) for kind, registry in _REGISTRIES.items() for id in registry}


class Origin(NamedTuple):
    """Where an entry's code is, and a digest that changes with it. Code from a script or notebook has no `file`."""

    file: str
    digest: str


_origins: dict[Key, tuple[Any, Origin]] = {}
_beside_plugins: set[str] = set()  # modules that plug-ins imported from their own folders
_installed: list["Additions"] = []  # only the latest is kept, since a Dask worker serves many commands


def load_plugin(path: str | Path) -> None:
    """Run a Python file that registers methods, rivals, pool recipes or data sets, as `--plugin` does.

    The file runs with your rights, like any script. It may import modules that lie beside it.
    """
    file = Path(path).expanduser().resolve()
    if not file.is_file() or file.suffix != ".py":
        raise UserError(f"The plug-in {path} is not a Python file that exists.")
    for name in _beside_plugins:
        if _lies_in(name, file.parent):
            del sys.modules[name]  # it may have been edited too
    before, known = _own_entries(), set(sys.modules)
    source, module = file.read_bytes(), ModuleType(PLUGIN_MODULE + file.stem)
    module.__file__, sys.modules[module.__name__] = str(file), module
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    importlib.invalidate_caches()
    try:
        exec(compile(source, file, "exec"), vars(module))
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)]
        where = f", line {lines[-1]}" if lines else ""
        raise UserError(f"The plug-in {path} failed{where}: {type(error).__name__}: {error}") from error
    added = {key: entry for key, entry in _own_entries().items() if before.get(key) is not entry}
    if not added:
        advice = "Use ds.register, register_rival, register_recipe or register_dataset."
        raise UserError(f"The plug-in {path} registers nothing. {advice}")

    # A worker may have no such files, so their code travels with the work. An edit to any of them is a new version.
    digest = hashlib.sha256(source)
    cloudpickle.register_pickle_by_value(module)
    for name in sorted(sys.modules.keys() - known):
        if _lies_in(name, file.parent):
            _beside_plugins.add(name)
            cloudpickle.register_pickle_by_value(sys.modules[name])
            digest.update(Path(str(sys.modules[name].__file__)).read_bytes())
    _origins.update({key: (entry, Origin(str(path), digest.hexdigest())) for key, entry in added.items()})


def _lies_in(name: str, folder: Path) -> bool:
    """Whether a module was imported from this folder, and not from an environment somewhere below it."""
    file = getattr(sys.modules.get(name), "__file__", None)
    place = folder.joinpath(*name.split("."))
    return file in (f"{place}.py", str(place / "__init__.py")) and name.partition(".")[0] != __package__


def origin(kind: str, id: str) -> Origin | None:
    """The origin of a user's "method", "rival", "pool" or "data" entry. None if it is built in or not loaded."""
    if (entry := _own_entries().get((kind, id))) is None:
        return None
    loaded, found = _origins.get((kind, id), (None, None))
    if loaded is entry:
        return found
    pickled(entry)  # raises a clear error if the entry cannot be sent to a worker
    return Origin("", digest_of(entry))


def plugin_files() -> list[str]:
    entries = _own_entries()
    return list(dict.fromkeys(found.file for key, (_, found) in _origins.items() if key in entries and found.file))


def has_plugins() -> bool:
    return bool(_own_entries())


def _own_entries() -> dict[Key, Any]:
    every = {(kind, id): entry for kind, registry in _REGISTRIES.items() for id, entry in registry.items()}
    return {key: entry for key, entry in every.items() if key not in _BUILT_IN}


def pickled(thing: Any) -> bytes:
    """A user's objects as bytes for one of our own processes, with any code that it could not import."""
    try:
        return cloudpickle.dumps(thing)
    except Exception as error:
        raise UserError(f"Your models or methods cannot be sent to another process: {error}") from error


@dataclass(frozen=True)
class Additions:
    """Everything that a user has registered in this process, packed for another."""

    content: bytes

    @classmethod
    def here(cls) -> "Additions":
        additions = cls(pickled({key: (entry, origin(*key)) for key, entry in _own_entries().items()}))
        _installed[:] = [additions]
        return additions

    def install(self) -> None:
        if self not in _installed:
            for (kind, id), (entry, found) in cloudpickle.loads(self.content).items():
                _REGISTRIES[kind][id] = entry
                _origins[kind, id] = entry, found
            _installed[:] = [self]
