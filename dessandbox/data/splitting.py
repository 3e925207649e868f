"""Dividing rows into training, validation and test parts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from dessandbox.arrays import Floats, Ints
from dessandbox.data.dataset import DataError, Dataset
from dessandbox.data.encoding import Encoder
from dessandbox.params import SEED, Param

VAL_SHARE = Param(
    "val_share",
    "Validation share",
    0.2,
    "The share of rows on which methods judge the members. Members learn from what is left over.",
    kind=float,
    low=0.01,
    high=0.7,
    step=0.01,
)


@dataclass(frozen=True, eq=False)
class Split:
    """Encoded parts of a data set. Members learn on train, selectors on val, and test only scores.

    Rows keep the index that they have in the data set. `encoder.transform` encodes new rows the same way.
    """

    X_train: pd.DataFrame
    y_train: pd.Series
    X_val: pd.DataFrame
    y_val: pd.Series
    X_test: pd.DataFrame
    y_test: pd.Series
    encoder: Encoder
    groups_val: pd.Series | None = None

    @classmethod
    def from_rows(cls, data: Dataset, train: Ints, val: Ints, test: Ints) -> "Split":
        """Split at the given row positions, learning the encoding from `train` alone."""
        encoder = Encoder(data.X.iloc[train])
        X_train, X_val, X_test = (encoder.transform(data.X.iloc[rows]) for rows in (train, val, test))
        y, groups = data.y, None if data.groups is None else data.groups.iloc[val]
        return cls(X_train, y.iloc[train], X_val, y.iloc[val], X_test, y.iloc[test], encoder, groups)


def split(data: Dataset, seed: int = 0, val_share: float = 0.2, test_share: float = 0.2) -> Split:
    """Split by class, 60/20/20 by default, then impute, encode and scale to [0, 1]."""
    shares = [1 - val_share - test_share, val_share, test_share]
    if min(shares) <= 1e-9:
        raise ValueError(
            f"val_share and test_share must be positive and sum to under 1; got {val_share} and {test_share}."
        )
    if data.y.isna().any():
        raise DataError(f"{data.y.isna().sum()} rows have no label. Drop them before splitting.")
    if data.y.nunique() < 2:
        raise DataError(f"Classification needs at least two classes; the data has {data.y.nunique()}.")
    parts = deal(data.y, shares, SEED.check(seed), data.groups)
    if not all(len(part) for part in parts):
        unit = "rows in each class" if data.groups is None else "groups"
        raise DataError(f"There are too few {unit} to fill the training, validation and test parts.")
    return Split.from_rows(data, *parts)


def subsample(data: Dataset, rows: int, seed: int = 0) -> Dataset:
    """About `rows` rows, stratified and seeded. A rare class keeps enough rows to reach every part."""
    if len(data.y) <= rows:
        return data
    rng = np.random.default_rng(seed)
    share = rows / len(data.y)
    by_class = _rows_by_class(data.y)
    kept = np.sort(np.concatenate([rng.permutation(r)[: max(5, round(share * len(r)))] for r in by_class]))
    note = f"A stratified sample of {len(kept):,} of the {len(data.y):,} rows is used (seed {seed})."
    groups = None if data.groups is None else data.groups.iloc[kept]
    return replace(data, X=data.X.iloc[kept], y=data.y.iloc[kept], groups=groups, notes=(*data.notes, note))


def deal(y: Any, shares: Sequence[float], seed: int, groups: Any = None) -> list[Ints]:
    """Deal row positions into shuffled parts with these shares of each class. Equal shares make folds.

    Without groups, a class reaches every part if it has the rows, and the first parts otherwise.
    """
    rng = np.random.default_rng(seed)
    wanted = np.asarray(shares, dtype=float) / sum(shares)
    part = _deal_rows(y, wanted, rng) if groups is None else _deal_groups(y, groups, wanted, rng)
    return [rng.permutation(np.flatnonzero(part == index)) for index in range(len(wanted))]


def _rows_by_class(y: Any) -> list[Ints]:
    # Classes in order of appearance, so that renaming a class does not move a row.
    codes, labels = pd.factorize(np.asarray(y))
    return [np.flatnonzero(codes == code) for code in range(len(labels))]


def _deal_rows(y: Any, shares: Floats, rng: np.random.Generator) -> Ints:
    part = np.zeros(len(y), dtype=int)
    owed = np.zeros(len(shares))  # rounding carries over, so that the parts' sizes come out right
    for rows in _rows_by_class(y):
        exact = shares * len(rows)
        counts = np.floor(exact + 1e-9).astype(int)
        counts[np.argsort(counts - exact - owed, kind="stable")[: len(rows) - counts.sum()]] += 1
        for empty in np.flatnonzero(counts[: len(rows)] == 0):
            donor = counts.argmax() if counts.max() > 1 else np.flatnonzero(counts)[-1]
            counts[[donor, empty]] += [-1, 1]
        owed += exact - counts
        part[rng.permutation(rows)] = np.repeat(np.arange(len(shares)), counts)
    return part


def _deal_groups(y: Any, groups: Any, shares: Floats, rng: np.random.Generator) -> Ints:
    """Give each group to the part that is least full of the group's classes.

    Largest first would give truer shares, but with few groups also the same split for every seed.
    """
    labels = pd.factorize(np.asarray(y))[0]
    group = pd.factorize(np.asarray(groups), use_na_sentinel=False)[0]
    counts = np.zeros((group.max() + 1, labels.max() + 1))
    np.add.at(counts, (group, labels), 1)
    quota = shares[:, None] * counts.sum(axis=0)
    filled = np.zeros_like(quota)
    part_of = np.zeros(len(counts), dtype=int)
    for index in rng.permutation(len(counts)):
        part_of[index] = ((filled / quota) @ counts[index]).argmin()
        filled[part_of[index]] += counts[index]
    return part_of[group]
