"""Keeping copies, and neighbours in time, on one side of every split."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csgraph
from sklearn.tree import DecisionTreeClassifier

from dessandbox.arrays import Ints
from dessandbox.data.reading.column import Column
from dessandbox.data.reading.columns import TIMES
from dessandbox.data.reading.leaks import repeats
from dessandbox.data.reading.numbers import read_unix_times

EXCESS_COPIES = 0.05  # of the rows
FAR_BEYOND_CHANCE = 0.15  # Cohen's kappa between the classes of neighbours
STRETCH_PER_LAG = 10  # a stretch is this many times the correlated lag, so that few rows are near its ends
MIN_STRETCHES = 10
TREND_STEPS = 5  # enough to follow how the class changes with a duration
IN_ORDER = 0.85  # the share of steps that go one way; days and months start again now and then
_MOMENT_NAME = re.compile(r"\b(date|datetime|timestamp)\b")  # numbers such as 20240131
_TIME_NAME = re.compile(r"\b(time|year|quarter|month|week|day|hour|minute|second|period|step|frame|elapsed)s?\b|^ts?$")
row_hashes = partial(pd.util.hash_pandas_object, index=False)


def joined(groups: Ints, others: Ints) -> Ints:
    """Merge two groupings: rows that are together in either one end up together."""
    return pd.factorize(components(groups, len(groups) + others, 2 * len(groups))[groups])[0]


def components(first: Ints, second: Ints, size: int) -> Ints:
    """The connected component of each of `size` nodes, given the two ends of every edge."""
    edges = coo_array((np.ones(len(first)), (first, second)), shape=(size, size))
    return csgraph.connected_components(edges, directed=False)[1]


def find_copies(X: pd.DataFrame, labels: Ints, groups: Ints) -> Iterator[tuple[str, Ints]]:
    """Identical rows, if more lie in different groups than chance explains. A few discrete columns repeat by chance."""
    # The first few columns usually show that there are too few copies, which saves hashing the rest.
    if X.empty or row_hashes(_rounded(X.iloc[:, :10])).duplicated().sum() < EXCESS_COPIES * len(X):
        return
    X = _rounded(X)
    copies = pd.factorize(row_hashes(X))[0]
    apart = ~pd.DataFrame({"copy": copies, "group": groups}).duplicated().to_numpy()
    repeated = apart.sum() - copies.max() - 1
    if repeated < EXCESS_COPIES * len(X):
        return
    rng, labels = np.random.default_rng(0), labels[apart]
    shuffled = {name: cells.array[np.lexsort((rng.random(len(labels)), labels))] for name, cells in X[apart].items()}
    chance = row_hashes(pd.DataFrame(shuffled)).duplicated().sum()
    if repeated - chance >= max(EXCESS_COPIES * len(X), 3 * np.sqrt(min(chance, len(labels) - chance)), 3):
        yield f"Identical rows ({len(X) - copies.max() - 1:,} are copies of earlier ones)", copies


def _rounded(X: pd.DataFrame) -> pd.DataFrame:
    """In single precision, since a copy may have lost its last digits on the way."""
    with np.errstate(over="ignore"):
        return X.astype(dict.fromkeys(X.select_dtypes("float64"), "float32"))


def may_be_time(column: Column) -> bool:
    """Whether it holds Unix times, or numbers that are named as a time or a duration is."""
    if column.strays.any() or column.n_values < MIN_STRETCHES:
        return False
    numbers = column.values[~column.gaps]
    # The first few rule out nearly every column, which saves converting the rest.
    is_unix = all(pd.notna(read_unix_times(some)).all() for some in (numbers[:10], numbers))
    return is_unix or bool(_TIME_NAME.search(column.words))


def time_of(column: Column) -> Any:
    """Each row's place in time, or None if the column does not tell it."""
    if column.notation.dates:
        return column.read_as("date")[column.codes]
    named = _TIME_NAME.search(column.words) or column.reason == TIMES or may_be_time(column)
    if not column.strays.any() and (_MOMENT_NAME.search(column.words) or (named and column.is_identifier)):
        return column.numbers()
    if not (named or _MOMENT_NAME.search(column.words)) or column.n_values < MIN_STRETCHES:
        return None
    # The column could also be a duration, so it counts as time only if the rows are sorted by it.
    steps = np.nan_to_num(np.diff(column.codes if column.strays.any() else column.numbers()))
    in_order = max((steps > 0).sum(), (steps < 0).sum()) >= IN_ORDER * np.count_nonzero(steps)
    if in_order and not (column.strays.any() or repeats(column)):
        return column.numbers()
    return np.cumsum([0, *(steps != 0)]) if in_order else None


def find_stretches(
    times: dict[str, pd.Series], unsure: dict[str, pd.Series], series: list[Ints], labels: Ints, groups: Ints
) -> Iterator[tuple[str, Ints]]:
    """Groupings by ever shorter stretches of time, if rows that are near in time share their class far beyond chance.

    A table may hold several series, one for each shop or machine. Each of `series` is a column that may name them.
    Each of `unsure` may be a duration, so it counts only for what a trend of the classes does not explain.
    """
    # Rows of one day come in random order, since the file's own order may go by class.
    shuffled = np.random.default_rng(0).permutation(len(labels))
    keys = (np.zeros_like(labels), *series)
    for place, (name, time) in enumerate([*times.items(), *unsure.items()]):
        ranks = time.rank(method="min").to_numpy(dtype=float, na_value=np.nan) - 1
        order = shuffled[np.argsort(ranks[shuffled], kind="stable")][: time.count()]
        # With one run for each class, the dates only follow the order of a sorted file.
        if np.count_nonzero(np.diff(labels[order])) <= labels.max():
            continue
        if place >= len(times):
            tree = DecisionTreeClassifier(max_leaf_nodes=TREND_STEPS, random_state=0)
            steps = tree.fit(ranks[order, None], labels[order]).apply(ranks[order, None])
            if not any(_reach(labels[order], groups[order], key[order] * 2 * TREND_STEPS + steps) for key in keys):
                continue
        if reach := max(_reach(labels[order], groups[order], key[order]) for key in keys):
            for count in max(MIN_STRETCHES, len(order) // (STRETCH_PER_LAG * reach)) * np.array([1, 2, 4]):
                stretches = np.where(np.isnan(ranks), -1 - np.arange(len(ranks)), ranks * count // len(order))
                yield f"Rows near in {name!r} share their class, so stretches of time", pd.factorize(stretches)[0]


def _reach(labels: Ints, groups: Ints, series: Ints) -> int:
    """How many rows apart, in order of time, rows of one series and of different groups still share their class."""
    order, sizes = np.argsort(series, kind="stable"), np.bincount(series)
    labels, groups, series = labels[order], groups[order], series[order]
    cells = series.astype(np.int64) * (labels.max() + 1) + labels
    differing = 1 - np.bincount(series, np.bincount(cells)[cells])[series] / sizes[series] ** 2  # by chance
    n_series, reach = np.count_nonzero(sizes), 0
    for lag in 2 ** np.arange(int(np.log2(max(len(order) / n_series / MIN_STRETCHES, 1))) + 1):
        pairs = (series[lag:] == series[:-lag]) & (groups[lag:] != groups[:-lag])
        expected = differing[lag:][pairs]
        excess = expected.sum() - (labels[lag:] != labels[:-lag])[pairs].sum()
        if excess > max(FAR_BEYOND_CHANCE * expected.sum(), 5 + 4 * np.linalg.norm(expected)):
            reach = int(lag * n_series)
    return reach
