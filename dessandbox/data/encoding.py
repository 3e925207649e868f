"""From a table with gaps and categories to numbers in [0, 1]."""

import numpy as np
import pandas as pd

from dessandbox.arrays import Floats
from dessandbox.data.dataset import DataError


class Encoder:
    """Imputation, one-hot coding and scaling, all learned from the training rows given here.

    A missing number becomes the median. A missing category is a category of its own. A column with two
    categories becomes one 0/1 column. Rows outside the training range fall outside [0, 1].
    """

    def __init__(self, train: pd.DataFrame) -> None:
        if train.columns.has_duplicates:
            raise DataError(f"The column name {train.columns[train.columns.duplicated()][0]!r} is repeated.")
        if train.shape[1] == 0:
            raise DataError("The data has no feature columns.")
        self.numeric = train.select_dtypes(["number", "bool"]).columns
        numbers = self._numbers(train)
        numbers[:, np.isnan(numbers).all(axis=0)] = 0
        self.median = np.nanmedian(numbers, axis=0)
        self.low = np.nanmin(numbers, axis=0)
        span = np.nanmax(numbers, axis=0) - self.low
        # A column that never varies in training carries no signal, and its raw scale must not swamp distances.
        self.span = np.where(span > 0, span, np.inf)
        self.categories: dict[str, list[str]] = {}
        for column in train.columns.drop(self.numeric):
            seen = sorted(set(_categories(train[column])))
            self.categories[column] = seen[1:] if len(seen) == 2 else seen
        self.names = _distinct(
            [str(column) for column in self.numeric]
            + [f"{column} = {value}" for column, values in self.categories.items() for value in values]
        )

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        if absent := [column for column in (*self.numeric, *self.categories) if column not in X.columns]:
            raise DataError(f"The rows lack the column {absent[0]!r}.")
        numbers = self._numbers(X)
        blocks = [(np.where(np.isnan(numbers), self.median, numbers) - self.low) / self.span]
        for column, values in self.categories.items():
            blocks.append(pd.Index(values).get_indexer(_categories(X[column]))[:, None] == np.arange(len(values)))
        return pd.DataFrame(np.hstack(blocks), index=X.index, columns=self.names, copy=False)

    def _numbers(self, X: pd.DataFrame) -> Floats:
        numbers = X[self.numeric].to_numpy(dtype=float, na_value=np.nan)
        return np.where(np.isfinite(numbers), numbers, np.nan)


def _categories(column: pd.Series) -> pd.Series:
    return column.astype("str").fillna("(missing)")


def _distinct(names: list[str]) -> list[str]:
    taken: dict[str, None] = {}
    for name in names:
        while name in taken:
            name += "'"
        taken[name] = None
    return list(taken)
