"""Finding columns that hold the answer."""

from collections.abc import Hashable
from itertools import islice

import numpy as np
import pandas as pd

from dessandbox.arrays import Ints
from dessandbox.data.reading.limits import MIN_CLASS_SIZE

MIN_ROWS_FOR_COPY = 20  # in fewer rows, a feature may match the classes by chance
MOST_TOLD = 20


def copies_of_target(X: pd.DataFrame, y: pd.Series) -> dict[Hashable, str]:
    """The columns that only repeat the classes, each with the way in which it does."""
    labels = pd.factorize(y)[0]
    found = {name: "it is the target under another spelling" for name, cells in X.items() if is_copy(cells, labels)}
    # A file that was sorted by class, numbered and then shuffled.
    for name in leaking_columns(X.loc[:, [_are_places(cells) for _, cells in X.items()]], y):
        found[name] = "it numbers the rows in the order of their classes"
    return found


def is_copy(cells: pd.Series, labels: Ints) -> bool:
    """Whether the cells match the labels, which are numbered from 0, one to one. A few typing errors are allowed."""
    n_classes = labels.max() + 1
    if cells.iloc[:1000].nunique() > n_classes + 10:
        return False

    def matches(codes: Ints, labels: Ints) -> bool:
        if len(codes) < max(MIN_ROWS_FOR_COPY, len(cells) / 2) or len(np.unique(codes)) != n_classes:
            return False
        return len(np.unique(labels)) == len(np.unique(codes * n_classes + labels)) == n_classes

    codes = pd.factorize(cells)[0]
    rare = np.bincount(codes + 1)[codes + 1] < MIN_CLASS_SIZE
    sound = ~rare if rare.mean() <= 0.01 else np.ones(len(codes), dtype=bool)
    # A gap may stand for one of the classes, or be a cell that nobody filled in.
    return any(matches(codes[rows], labels[rows]) for rows in (sound, sound & (codes >= 0)))


def _are_places(cells: pd.Series) -> bool:
    """Whether they could number the rows of some list: different whole numbers, and no even steps as a dose has."""
    if cells.dtype.kind not in "iuf" or len(cells) < MIN_ROWS_FOR_COPY or not cells.is_unique or cells.hasnans:
        return False
    values = np.sort(cells.to_numpy(dtype=float))
    if not np.isfinite(values).all() or (values != values.round()).any():
        return False
    steps = np.diff(values)
    return bool(steps.min() == 1 or steps.min() < steps.max())


def leaking_columns(X: pd.DataFrame, y: pd.Series) -> list[Hashable]:
    """Columns that, when the rows are sorted by them, leave the classes almost perfectly sorted too."""
    rows = np.random.default_rng(0).permutation(len(y))[:2000]
    labels = pd.factorize(y)[0][rows]
    by_chance = len(rows) * (1 - ((np.bincount(labels) / len(rows)) ** 2).sum())
    found = []
    for name, column in X.iloc[rows].items():
        categorical = column.dtype.kind in "bOU"
        values = pd.factorize(column, sort=not categorical)[0]
        order = np.argsort(values, kind="stable")
        changes = np.diff(labels[order]) != 0
        allowed = (changes & (np.diff(values[order]) != 0)).sum() if categorical else labels.max()
        if changes.sum() - allowed <= 0.04 * by_chance and allowed < len(rows) / 4:
            found.append(name)
    return found[:MOST_TOLD]


def leaking_gaps(X: pd.DataFrame, y: pd.Series) -> dict[Hashable, float]:
    """Columns whose missing values predict the class, each with the accuracy of that prediction."""
    labels, gaps = pd.factorize(y)[0], X.isna()
    baseline, found = np.bincount(labels).max() / len(y), {}
    for name, gap in gaps.loc[:, gaps.any()].items():
        share = sum(np.bincount(labels[rows], minlength=1).max() for rows in (gap.to_numpy(), ~gap.to_numpy())) / len(y)
        if 1 - share <= 0.2 * (1 - baseline):
            found[name] = share
    return dict(islice(found.items(), MOST_TOLD))
