"""Every method's `predict` with cheap members, beside an earlier release.

Run: python -m benchmarks.beside_release CHECKOUT [METHOD ...]

Each version has a process with one thread. They take turns, and are timed by processor time. A ratio under 1 means
that this version is faster. A star marks a case in which the two give different labels.
"""

import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from typing import Any

import numpy as np

from benchmarks.timing import best_time

POOLS = ("bagged-trees", "bagged-perceptrons")
ROWS = (1, 3000)
TURNS, ENOUGH_SECONDS = 5, 0.5


def use_version(folder: str) -> None:
    """The package is imported only after this, and so from the folder."""
    sys.path.insert(0, folder)


def method_ids() -> list[str]:
    import dessandbox as ds

    return list(ds.METHODS)


@cache
def _pool(recipe: str) -> tuple[Any, Any]:
    import dessandbox as ds

    parts = ds.split(ds.load_dataset("segment"), val_share=0.1)
    return parts, ds.build_pool(recipe, parts.X_train, parts.y_train, size=30)


@cache
def _method(recipe: str, id: str) -> Any:
    import dessandbox as ds

    parts, pool = _pool(recipe)
    return ds.make_method(id, pool).fit(parts.X_val, parts.y_val)


def measure(recipe: str, id: str, n_rows: int) -> tuple[float, Any]:
    """The seconds that `predict` takes, and its labels."""
    import dessandbox as ds

    with ds.workers(1):
        method, test = _method(recipe, id), _pool(recipe)[0].X_test
        rows = test.iloc[np.arange(n_rows) % len(test)]
        labels = []
        seconds = best_time(lambda: labels.append(method.predict(rows)), 5 if n_rows == 1 else 1, time.process_time)
    return seconds, labels[0]


def ratio(versions: list[ProcessPoolExecutor], *case: Any) -> str:
    timings = []
    for _ in range(TURNS):
        (new, labels), (old, old_labels) = (version.submit(measure, *case).result() for version in versions)
        timings.append((new, old))
        if np.sum(timings) > ENOUGH_SECONDS:
            break
    new, old = np.min(timings, axis=0)
    return f"{new / old:6.2f}{' ' if np.array_equal(labels, old_labels) else '*'}"


if __name__ == "__main__":
    checkout, *ids = sys.argv[1:]
    versions = [ProcessPoolExecutor(1, get_context("spawn"), use_version, (folder,)) for folder in (".", checkout)]
    cases = [(recipe, n_rows) for recipe in POOLS for n_rows in ROWS]
    print("Time as a share of the release's, for", "; ".join(f"{recipe}, {n_rows} rows" for recipe, n_rows in cases))
    for id in ids or versions[1].submit(method_ids).result():
        print(f"{id:20}", *(ratio(versions, recipe, id, n_rows) for recipe, n_rows in cases), flush=True)
    for version in versions:
        version.shutdown()
