"""Keeping copies, and neighbours in time, on one side of every split."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csgraph

from dessandbox.arrays import Ints

EXCESS_COPIES = 0.05  # of the rows
FAR_BEYOND_CHANCE = 0.15  # Cohen's kappa between the classes of neighbours
STRETCH_PER_LAG = 10  # so that few rows of a stretch lie within reach of the next
MIN_STRETCHES = 10


def joined(groups: Ints, others: Ints) -> Ints:
    """Groups in which rows are together if they are in either of these."""
    size = 2 * len(groups)
    links = coo_array((np.ones(len(groups)), (groups, len(groups) + others)), shape=(size, size))
    return pd.factorize(csgraph.connected_components(links, directed=False)[1][groups])[0]


def find_copies(X: pd.DataFrame, labels: Ints, groups: Ints) -> tuple[str, Ints] | None:
    """Identical rows, if more lie in different groups than chance explains. A few discrete columns repeat by chance."""
    X = X.select_dtypes(exclude=["datetime", "datetimetz"])  # a row may be entered again on another day
    if X.empty:
        return None
    copies = pd.factorize(pd.util.hash_pandas_object(X, index=False))[0]
    apart = ~pd.DataFrame({"copy": copies, "group": groups}).duplicated().to_numpy()
    repeats = apart.sum() - copies.max() - 1
    if repeats < EXCESS_COPIES * len(X):
        return None
    rng, labels = np.random.default_rng(0), labels[apart]
    shuffled = {name: cells.array[np.lexsort((rng.random(len(labels)), labels))] for name, cells in X[apart].items()}
    chance = pd.util.hash_pandas_object(pd.DataFrame(shuffled), index=False).duplicated().sum()
    if repeats - chance < max(EXCESS_COPIES * len(X), 3 * np.sqrt(min(chance, len(labels) - chance)), 3):
        return None
    return f"Identical rows ({len(X) - copies.max() - 1:,} are copies of earlier ones)", copies


def find_stretches(times: Mapping[str, pd.Series], labels: Ints, groups: Ints) -> tuple[str, Ints] | None:
    """Stretches of time, if rows of different groups that are near in time share their class far beyond chance."""
    chance = ((np.bincount(labels) / len(labels)) ** 2).sum()
    # Rows of one day come in random order, since the file's own order may go by class.
    shuffled = np.random.default_rng(0).permutation(len(labels))
    for name, time in times.items():
        ranks = time.rank(method="min").to_numpy(dtype=float, na_value=np.nan) - 1
        order = shuffled[np.argsort(ranks[shuffled], kind="stable")][: time.count()]
        y, group, reach = labels[order], groups[order], 0
        for lag in 2 ** np.arange(int(np.log2(max(len(order) / MIN_STRETCHES, 1))) + 1):
            same = (y[lag:] == y[:-lag])[group[lag:] != group[:-lag]]
            excess, most = same.sum() - chance * len(same), (1 - chance) * len(same)
            if excess > max(FAR_BEYOND_CHANCE * most, 5 + 4 * (1 - chance) * np.sqrt(len(same))):
                reach = int(lag)
        # With one run for each class, the dates only follow the order of a sorted file.
        if reach and (np.diff(y) != 0).sum() > labels.max():
            count = max(MIN_STRETCHES, len(order) // (STRETCH_PER_LAG * reach))
            stretches = np.where(np.isnan(ranks), -1 - np.arange(len(ranks)), ranks * count // len(order))
            return f"Rows near in {name!r} share their class, so stretches of time", pd.factorize(stretches)[0]
    return None
