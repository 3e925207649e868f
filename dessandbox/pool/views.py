"""How each member is given its rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from dessandbox.arrays import Floats, Ints
from dessandbox.data.encoding import Encoder
from dessandbox.errors import UserError
from dessandbox.pool.table import Table


@dataclass(frozen=True, eq=False)
class View:
    """How a recipe's member sees a table: some of its `features`, rescaled, or as `sparse` rows."""

    features: Ints | None = None
    offset: Floats | None = None
    factor: Floats | None = None
    sparse: bool = False

    def __call__(self, table: Table, dtype: type = np.float64, rows: Ints | None = None) -> Any:
        X: Any = table.sparse_numbers(dtype) if self.sparse else table.numbers(dtype)
        if rows is not None:
            X = X[rows]
        if self.features is not None:
            X = X[:, self.features].sorted_indices() if self.sparse else X.take(self.features, axis=1)
        return X if self.offset is None or self.factor is None else (X - self.offset) * self.factor

    def plain(self, table: Table) -> "View":
        return self


@dataclass(frozen=True, eq=False)
class Front:
    """The steps of a pipeline before its ensemble. They run once for all of its members."""

    steps: tuple[Any, ...]

    def transform(self, X: Any) -> Any:
        for step in self.steps:
            X = step.transform(X)
        return X


@dataclass(frozen=True, eq=False)
class OwnView:
    """Gives an adopted member its rows as it had them in fitting, gaps and text included.

    Attributes
    ----------
    columns : tuple of str or None
        The names that the model was fitted on.
    positions : ndarray or None
        Where those are in rows without names, if that is known.
    on_arrays : bool
        The model was fitted on rows without names.
    encoder : Encoder or None
        Applied first, for a model that was fitted on encoded rows in a pool that takes raw ones.
    front : Front or None
        A pipeline's steps.
    features : ndarray or None
        The positions that a bagging model drew for this member.
    bare : bool
        The member was fitted on an array, even if its ensemble had a DataFrame.
    """

    columns: tuple[str, ...] | None
    positions: Ints | None = None
    on_arrays: bool = False
    encoder: Encoder | None = None
    front: Front | None = None
    features: Ints | None = None
    bare: bool = False

    def __call__(self, table: Table) -> Any:
        if self.front is None:
            X = self._model_input(table)
        else:
            if self.front not in table.transformed:
                table.transformed[self.front] = self.front.transform(self._model_input(table))
            X = table.transformed[self.front]
        if self.bare and isinstance(X, pd.DataFrame):
            X = X.to_numpy()
        return X if self.features is None else X[:, self.features]

    def plain(self, table: Table) -> View | None:
        """An equivalent `View` of finite numbers, with which a tree can skip its input checks, or None."""
        if self.front is not None or self.encoder is not None:
            return None
        as_it_is = self.columns is None or (self.bare and table.columns in (None, self.columns))
        return View(self.features) if as_it_is and table.is_finite else None

    def _model_input(self, table: Table) -> Any:
        if self.encoder is not None:
            table = Table(self.encoder.transform(table.given, quiet=True))
        if not table.is_tabular:
            return table.given
        if self.columns is None:
            return np.asarray(table.given) if self.on_arrays and table.columns else table.given
        if table.columns:
            return table.aligned(self.columns, None).given.set_axis(self.columns, axis=1)
        if self.positions is None:
            raise UserError("The members were fitted on different named columns, so X must be a DataFrame with those.")
        return table.frame.iloc[:, self.positions].set_axis(self.columns, axis=1)
