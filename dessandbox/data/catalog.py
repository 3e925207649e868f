"""The data sets that have a name."""

import os
import re
import tomllib
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd
from platformdirs import user_cache_path

from dessandbox.data.dataset import DataError, Dataset
from dessandbox.data.display import PictureDisplay
from dessandbox.data.drawing import DRAWN, DRAWN_TITLE, POINTS, Drawing
from dessandbox.data.generators import GENERATORS, generate
from dessandbox.data.notes import Note
from dessandbox.data.reading.settings import Reading
from dessandbox.data.tables import from_dataset, from_table
from dessandbox.errors import ReadingWarning

HERE = Path(__file__).parent

Loader = Callable[[], Dataset | tuple[Any, Any]]


@dataclass(frozen=True)
class CatalogEntry:
    """What is known about a real data set without loading it.

    `source` is "bundled", "scikit-learn" or "external". An external set states its `features` and
    `classes`, and can be fetched if it has a `libsvm` address or an `openml` id. With the height and width of a
    `picture`, its features are the pixels. A set with texts or saved predictions has the `reading` that declares them.
    `costs` and `colour_by` are as in `Dataset`.
    """

    title: str
    source: str
    credit: str
    url: str
    licence: str
    notes: list[str]
    features: int = 0
    classes: dict[str, int] = field(default_factory=dict)
    libsvm: str | None = None
    openml: int | None = None
    picture: tuple[int, int] | None = None
    reading: dict[str, Any] = field(default_factory=dict)
    costs: dict[str, float] = field(default_factory=dict)
    colour_by: str | None = None

    @property
    def fetchable(self) -> bool:
        return bool(self.libsvm or self.openml)

    def check(self, table: pd.DataFrame, what: str) -> None:
        """Raise unless `table`, with its class last, has the published shape and class sizes."""
        expected = sum(self.classes.values()), self.features, sorted(self.classes.values())
        found = len(table), table.shape[1] - 1, sorted(table.iloc[:, -1].value_counts().tolist())
        if found != expected:
            shape = "{} rows, {} features and classes of {}"
            raise DataError(f"{what} has {shape.format(*found)[:200]}, but should have {shape.format(*expected)}.")


CATALOG = {
    name: CatalogEntry(**fields) for name, fields in tomllib.loads((HERE / "catalog.toml").read_text("utf-8")).items()
}


@dataclass(frozen=True)
class OwnDataset:
    title: str
    function: Loader

    def load(self, name: str) -> Dataset:
        with warnings.catch_warnings(action="ignore", category=ReadingWarning):  # its notes say the same
            loaded = self.function()
        if isinstance(loaded, Dataset):
            return replace(loaded if loaded.as_is else from_dataset(loaded, Reading()), name=name)
        if not (isinstance(loaded, tuple) and len(loaded) == 2):
            raise DataError(f"The function for {name} must return a Dataset or (X, y); got {type(loaded).__name__}.")
        return from_table(loaded[0], loaded[1], None, name)


OWN_DATASETS: dict[str, OwnDataset] = {}


def register_dataset(name: str, title: str | None = None) -> Callable[[Loader], Loader]:
    """Give a name to a function that returns a `Dataset` or `(X, y)`, for the app, links and the commands.

    ::

        @ds.register_dataset("clinic", "Our clinic's patients")
        def clinic():
            return ds.read_dataset("clinic.csv", target="outcome", group="patient")
    """
    if not isinstance(name, str) or not re.fullmatch(r"[\w-]+", name):
        raise DataError('A data set needs a name of letters, digits, - and _, as in register_dataset("mine").')
    if name in (*GENERATORS, *CATALOG, DRAWN, "upload", "own"):
        raise DataError(f"The name {name!r} is taken. Register your data set under another.")

    def add(function: Loader) -> Loader:
        OWN_DATASETS[name] = OwnDataset(title or name, function)
        return function

    return add


def dataset_titles() -> dict[str, str]:
    """Every data set that has a name, with its title."""
    flat = {name: generator.title for name, generator in GENERATORS.items()} | {DRAWN: DRAWN_TITLE}
    return flat | {name: entry.title for entries in (CATALOG, OWN_DATASETS) for name, entry in entries.items()}


def load_dataset(name: str, **settings: Any) -> Dataset:
    """Load a catalog set, or draw from a generator with `rows`, `noise`, `imbalance` and `seed`.

    "drawn" takes the `points` of a drawing.

    >>> load_dataset("moons", rows=100).class_counts
    {'A': 50, 'B': 50}
    """
    if name in GENERATORS:
        return generate(name, **settings)
    if name == DRAWN and settings.keys() <= {POINTS.name}:
        return Drawing.parse(POINTS.check(settings.get(POINTS.name, ""))).dataset()
    if name not in dataset_titles():
        raise DataError(f"There is no data set named {name!r}. Choose from {', '.join(dataset_titles())}.")
    if settings:
        raise DataError(f"{name} is a real data set and takes no settings; got {', '.join(settings)}.")
    if name in OWN_DATASETS:
        return OWN_DATASETS[name].load(name)
    entry = CATALOG[name]
    if entry.source == "scikit-learn":
        table = _from_sklearn(name)
    elif entry.source == "bundled":
        table = _read(HERE / "bundled" / f"{name}.csv.gz")
    elif path := find_external(name):
        table = _read(path)
        entry.check(table, str(path))
    else:
        raise DataError(f"{name} does not ship with DES Sandbox. {how_to_get(name)}")
    X, y, notes = table.iloc[:, :-1], table.iloc[:, -1], tuple(map(Note, entry.notes))
    if entry.reading:
        read = from_table(X, y, None, name, Reading.of(entry.reading))
        return replace(read, notes=notes, precautions=(), costs=dict(entry.costs), colour_by=entry.colour_by)
    display = PictureDisplay(tuple(X), entry.picture) if entry.picture else None
    return Dataset(X, y, name, notes, as_is=True, display=display)


def saved_predictions(name: str) -> tuple[str, ...]:
    """The predictions that ship with a data set. Most have none."""
    return tuple(CATALOG[name].reading.get("predictions", ())) if name in CATALOG else ()


def cache_folder() -> Path:
    return user_cache_path("dessandbox")


def find_external(name: str) -> Path | None:
    return _external_files().get(f"{name}.csv.gz")


def _external_files() -> dict[str, Path]:
    own = [Path(folder)] if (folder := os.environ.get("DESSANDBOX_DATA")) else []
    return {path.name: path for folder in (cache_folder(), *own) for path in folder.glob("*.csv.gz")}


def not_fetched() -> set[str]:
    """The sets of the catalog that we do not ship, and that are not on this machine yet."""
    files = _external_files()
    return {name for name, entry in CATALOG.items() if entry.source == "external" and f"{name}.csv.gz" not in files}


def how_to_get(name: str) -> str:
    entry = CATALOG[name]
    start = f"Run `dessandbox fetch {name}` while online, or get" if entry.fetchable else "Get"
    return (
        f"{start} it from {entry.url} and save it as {name}.csv.gz (a header, then {entry.features} features "
        f"and the class) in {cache_folder()} or in the folder named by DESSANDBOX_DATA."
    )


def _read(path: Path) -> pd.DataFrame:
    try:
        return pd.read_csv(path, keep_default_na=False, na_values=[""])
    except (OSError, EOFError, ValueError) as error:
        raise DataError(f"{path} is damaged, or is not a gzipped CSV file: {error}") from None


def _from_sklearn(name: str) -> pd.DataFrame:
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{name.removesuffix('_diagnostic')}")(as_frame=True)
    return bunch.data.assign(**{"class": bunch.target_names[bunch.target]})
