"""The data sets that have a name."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from dessandbox.data.dataset import DataError, Dataset
from dessandbox.data.generators import GENERATORS, generate

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Entry:
    """What is known about a real data set without loading it."""

    title: str
    source: str  # "bundled" or "scikit-learn"
    credit: str
    url: str
    licence: str
    notes: list[str]


CATALOG = {
    name: Entry(**fields)
    for name, fields in tomllib.loads((HERE / "catalog.toml").read_text("utf-8")).items()
}


def load_dataset(name: str, **settings: Any) -> Dataset:
    """Load a catalog set, or draw from a generator with `rows`, `noise`, `imbalance` and `seed`."""
    if name in GENERATORS:
        return generate(name, **settings)
    if name not in CATALOG:
        raise DataError(
            f"There is no data set named {name!r}. Choose from {', '.join([*GENERATORS, *CATALOG])}."
        )
    if settings:
        raise DataError(f"{name} is a real data set and takes no settings; got {', '.join(settings)}.")
    entry = CATALOG[name]
    table = (
        _from_sklearn(name) if entry.source == "scikit-learn" else _read(HERE / "bundled" / f"{name}.csv.gz")
    )
    return Dataset(table.iloc[:, :-1], table.iloc[:, -1], name, tuple(entry.notes))


def _read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, keep_default_na=False, na_values=[""])


def _from_sklearn(name: str) -> pd.DataFrame:
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{name.removesuffix('_diagnostic')}")(as_frame=True)
    return bunch.data.assign(**{"class": bunch.target_names[bunch.target]})
