"""Downloading a catalog set from its publisher, when a user asks for it."""

import gzip
import tempfile
from http.client import HTTPException
from pathlib import Path

import pandas as pd

from dessandbox.data.catalog import CATALOG, Entry, cache_folder, how_to_get
from dessandbox.data.dataset import DataError
from dessandbox.files import write_atomically


def fetch_dataset(name: str) -> Path:
    """Download an external set into the user's cache, if its rows, features and class sizes are right."""
    entry = CATALOG.get(name)
    if entry is None or entry.source != "external":
        offered = ", ".join(name for name, entry in CATALOG.items() if entry.fetchable)
        raise DataError(f"{name!r} is not a data set that needs fetching. Choose from {offered}.")
    if not entry.fetchable:
        raise DataError(f"{name} cannot be fetched automatically. {how_to_get(name)}")
    try:
        with tempfile.TemporaryDirectory() as folder:
            X, y = _download(entry, folder)
    except (OSError, HTTPException, ValueError) as error:
        raise DataError(f"{name} could not be downloaded ({error}). {how_to_get(name)}") from None
    table = X.assign(**{"class": y})
    entry.check(table, f"The download of {name}")
    # Editions spell the classes differently, so they are named by size; equal ones go in sorted order.
    by_size = y.value_counts().sort_index().sort_values(kind="stable").index
    table["class"] = y.map(dict(zip(by_size, sorted(entry.classes, key=entry.classes.__getitem__), strict=True)))
    path = cache_folder() / f"{name}.csv.gz"
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, gzip.compress(table.to_csv(index=False).encode()))
    return path


def _download(entry: Entry, folder: str) -> tuple[pd.DataFrame, pd.Series]:
    from sklearn import datasets

    if entry.libsvm:
        file = datasets.fetch_file(entry.libsvm, folder, "data", n_retries=0)
        X, y = datasets.load_svmlight_file(file, n_features=entry.features, zero_based=False)
        return pd.DataFrame(X.toarray(), columns=[f"x{i + 1}" for i in range(X.shape[1])]), pd.Series(y)
    X, y = datasets.fetch_openml(data_id=entry.openml, data_home=folder, as_frame=True, return_X_y=True, n_retries=1)
    return X, y.astype(str)
