"""Downloading a catalog set from its publisher, when a user asks for it."""

import gzip
import io
import json
from http.client import HTTPException, IncompleteRead
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

import pandas as pd
from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from dessandbox import work
from dessandbox.data.catalog import CATALOG, CatalogEntry, cache_folder, how_to_get
from dessandbox.data.dataset import DataError
from dessandbox.data.reading import limits
from dessandbox.data.reading.formats import read_cells
from dessandbox.data.reading.sheet import FormatOptions
from dessandbox.files import write_atomically

OPENML = "https://www.openml.org/api/v1/json/data/{}"
TIMEOUT = 20.0  # seconds of silence
ATTEMPTS = 3
PAUSE = 1.0  # seconds before the second attempt, and twice that before the third


def fetch_dataset(name: str) -> Path:
    """Download an external set into the user's cache, where `load_dataset` finds it, and return the file's path.

    Raises a `DataError` if three attempts fail, or if the rows, features or class sizes are not the published ones.
    """
    entry = CATALOG.get(name)
    if entry is None or entry.source != "external":
        offered = ", ".join(name for name, entry in CATALOG.items() if entry.fetchable)
        raise DataError(f"{name!r} is not a data set that needs fetching. Choose from {offered}.")
    if not entry.fetchable:
        raise DataError(f"{name} cannot be fetched automatically. {how_to_get(name)}")
    try:
        X, y = _from_libsvm(entry.libsvm, entry.features) if entry.libsvm else _from_openml(entry)
    except (OSError, HTTPException, ValueError, LookupError) as error:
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


def _from_libsvm(url: str, n_features: int) -> tuple[pd.DataFrame, pd.Series]:
    from sklearn.datasets import load_svmlight_file

    X, y = load_svmlight_file(io.BytesIO(_download(url)), n_features=n_features, zero_based=False)
    return pd.DataFrame(X.toarray(), columns=[f"x{i + 1}" for i in range(n_features)]), pd.Series(y)


def _from_openml(entry: CatalogEntry) -> tuple[pd.DataFrame, pd.Series]:
    # scikit-learn's fetch_openml takes no timeout.
    about = json.loads(_download(OPENML.format(entry.openml)))["data_set_description"]
    sheet = read_cells(_download(about["url"]), FormatOptions())
    table = pd.DataFrame({name: cells.to_pandas() for name, cells in zip(sheet.names, sheet.columns, strict=True)})
    y = table.pop(about["default_target_attribute"])
    for key in ("row_id_attribute", "ignore_attribute"):  # each a name or a list of names
        table = table.drop(columns=about.get(key) or [], errors="ignore")
    return table, y.astype(str)


def _download(url: str) -> bytes:
    if not url.startswith(("https://", "http://")):
        raise ValueError(f"{url} is not a web address")
    stop, wait = stop_after_attempt(ATTEMPTS), wait_exponential(PAUSE)
    return Retrying(retry=retry_if_exception(_is_transient), stop=stop, wait=wait, reraise=True)(_get, url)


def _is_transient(error: BaseException) -> bool:
    if isinstance(error, HTTPError):
        return error.code >= 500 or error.code == 429  # the server's own trouble, or too many requests
    return isinstance(error, OSError | HTTPException)


def _get(url: str) -> bytes:
    content = bytearray()
    work.report("Downloading", 0, 1)
    with urlopen(url, timeout=TIMEOUT) as response:
        size = response.length
        while block := response.read1(2**16):
            content += block
            limits.check_bytes(len(content))
            work.report("Downloading", len(content), size or 2 * len(content))
    if size and len(content) < size:
        raise IncompleteRead(bytes(content), size - len(content))
    return bytes(content)
