"""The data sets that have a name."""

import os
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
from platformdirs import user_cache_path

from dessandbox.data.dataset import DataError, Dataset
from dessandbox.data.generators import GENERATORS, generate

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Entry:
    """What is known about a real data set without loading it.

    `source` is "bundled", "scikit-learn" or "external". An external set states its `features` and
    `classes`, and can be fetched if it has a `libsvm` address or an `openml` id.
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


CATALOG = {name: Entry(**fields) for name, fields in tomllib.loads((HERE / "catalog.toml").read_text("utf-8")).items()}


def load_dataset(name: str, **settings: Any) -> Dataset:
    """Load a catalog set, or draw from a generator with `rows`, `noise`, `imbalance` and `seed`."""
    if name in GENERATORS:
        return generate(name, **settings)
    if name not in CATALOG:
        raise DataError(f"There is no data set named {name!r}. Choose from {', '.join([*GENERATORS, *CATALOG])}.")
    if settings:
        raise DataError(f"{name} is a real data set and takes no settings; got {', '.join(settings)}.")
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
    return Dataset(table.iloc[:, :-1], table.iloc[:, -1], name, tuple(entry.notes))


def cache_folder() -> Path:
    return user_cache_path("dessandbox")


def find_external(name: str) -> Path | None:
    folders = [Path(folder)] if (folder := os.environ.get("DESSANDBOX_DATA")) else []
    paths = [folder / f"{name}.csv.gz" for folder in (*folders, cache_folder())]
    return next((path for path in paths if path.is_file()), None)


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
        raise DataError(f"{path} is not a whole gzipped CSV file: {error}") from None


def _from_sklearn(name: str) -> pd.DataFrame:
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{name.removesuffix('_diagnostic')}")(as_frame=True)
    return bunch.data.assign(**{"class": bunch.target_names[bunch.target]})
