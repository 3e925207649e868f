"""Data files that lie beside a lesson. Unlike an upload, such a file is there for every visitor."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from dessandbox.data.catalog import dataset_titles
from dessandbox.data.dataset import DataError
from dessandbox.data.reading import read_bytes
from dessandbox.data.reading.settings import Reading
from dessandbox.experiment.cached_scene import CachedScene
from dessandbox.experiment.inputs import DataFile
from dessandbox.screens.link import Supplied
from dessandbox.screens.setups import upload_settings

_opened: dict[Path, tuple[tuple[int, int], DataFile]] = {}  # with the time and size that each had


def names_file(data: str) -> bool:
    """Whether a lesson's `data` is meant as a file, and not as the id of a data set."""
    return data not in dataset_titles() and "=" not in data and ("." in data or "/" in data)


def file_settings(folder: Path, name: str, reading: Mapping[str, Any]) -> dict[str, str]:
    """The settings of a link to this file, which is served from now on."""
    path = (folder / name).resolve()
    if not path.is_relative_to(folder.resolve()):
        raise DataError(f"the data file {name!r} must lie inside the lesson's folder.")
    if not path.is_file():
        raise DataError(f"there is no data file {name!r} beside the lesson.")
    stamp = path.stat().st_mtime_ns, path.stat().st_size
    if path not in _opened or _opened[path][0] != stamp:
        _opened[path] = stamp, DataFile.of(path.name, read_bytes(path))
    return upload_settings(replace(_opened[path][1], reading=Reading.of(reading)))


def supplied(settings: Mapping[str, str], hosted: CachedScene | None = None) -> Supplied:
    """What a step's link can name but not carry: its lesson's file, and the `hosted` scene."""
    return Supplied(linked(settings.get("file"), settings.get("digest")), hosted)


def linked(name: str | None, digest: str | None) -> DataFile | None:
    """The lesson's file that a link names, if there is one."""
    for _, file in list(_opened.values()):  # a copy, since another visitor's thread may open a file meanwhile
        if file.name == name and file.short_digest == digest:
            return file
    return None
