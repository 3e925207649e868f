"""Loading a study's data sets: those that are given, and those of the stored study that can be found."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from dessandbox.data.catalog import dataset_titles
from dessandbox.data.dataset import DataError, Dataset
from dessandbox.data.reading.settings import Reading
from dessandbox.data.tables import from_table
from dessandbox.experiment.inputs import OwnModels, saved_columns
from dessandbox.experiment.setup import Setup
from dessandbox.experiment.spec import id_of
from dessandbox.studies.results import Results
from dessandbox.studies.study import Inputs, short_data_name


def is_file(source: Any) -> bool:
    """Whether a data set is given as a path."""
    return isinstance(source, Path) or (isinstance(source, str) and id_of(source) not in dataset_titles())


def listed(given: Any) -> list[Any]:
    """Several things, or a single one, as a list."""
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def load_inputs(given: Any, seed: int, reading: Reading, models: OwnModels | None, stored: Results | None) -> Inputs:
    """The `given` data sets, and the `stored` study's catalog sets and generators.

    If none are given, the stored study's files are also looked for in the current folder. A data set that the stored
    study has is read as it was then, unless `reading` has any options.
    """
    data: dict[str, Dataset] = {}
    readings: dict[str, tuple[str, ...]] = {}
    in_memory: list[str] = []

    def add(source: Any, name: str | None = None) -> None:
        stated = _reading_for(name or _name_of(source), reading, stored)
        full = stated.with_predictions(saved_columns(models))
        if name is not None and isinstance(source, str | Path):
            source = source if name == _name_of(source) else replace(_load(source, seed, full)[1], name=name)
        elif name is not None:
            source = _named(name, source, full)
        name, rows = _load(source, seed, full)
        if name in data:
            raise DataError(f"Two data sets are named {name}. Rename one of them.")
        data[name], readings[name] = rows, stated.to_flags()
        if isinstance(source, Dataset):
            in_memory.append(name)

    if isinstance(given, Mapping):
        for key, source in given.items():
            add(source, str(key))
    elif given is not None:
        for source in listed(given):
            add(source)

    loaded = set(map(short_data_name, data))
    for name, facts in stored.datasets.items() if stored and not stored.is_closed else ():
        if short_data_name(name) in loaded or facts.get("in_memory"):
            continue
        if not is_file(name):
            with suppress(DataError):  # the store asks for a missing set if a run needs it
                data[name] = _load(name, seed, Reading.from_flags(facts["reading"]))[1]
        elif given is None and Path(name).is_file():
            add(name)
    return Inputs(data, models, tuple(in_memory), readings)


def _name_of(source: Any) -> str:
    if isinstance(source, Dataset):
        return source.name
    return Path(source).name if is_file(source) else str(source)


def _reading_for(name: str, reading: Reading, stored: Results | None) -> Reading:
    if reading.options or stored is None or name not in stored.datasets:
        return reading
    return Reading.from_flags(stored.datasets[name]["reading"])


def _load(source: Any, seed: int, reading: Reading) -> tuple[str, Dataset]:
    """A data set's name in the study, and its rows."""
    is_read = not source.as_is if isinstance(source, Dataset) else is_file(source)
    setup = Setup(source, seed=seed, reading=reading.options if is_read else None)
    rows = setup.all_rows() if isinstance(source, Dataset) else setup.all_rows().announced()
    if reading.parts is False and not setup.is_drawn:
        rows = replace(rows, parts=None)
    return setup.data_name, rows


def _named(name: str, given: Any, reading: Reading) -> Dataset:
    if isinstance(given, tuple) and len(given) in (2, 3):
        table, labels, *groups = given
        return from_table(table, labels, groups[0] if groups else None, name, reading).announced()
    if not isinstance(given, Dataset):
        raise DataError(
            f"{name} must be a built-in name, a file, a Dataset, or a table and its labels; got {type(given).__name__}."
        )
    return replace(given, name=name)
