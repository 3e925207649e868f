"""How each member is given its rows."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from dessandbox.arrays import Floats, Ints
from dessandbox.data.embedding import OwnVectors
from dessandbox.data.encoding import Encoder
from dessandbox.data.reading.fields import as_texts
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
class BareTexts:
    """The texts in one column of a table, as a vectorizer takes them."""

    column: Hashable

    def __call__(self, table: Table) -> Any:
        if not table.is_tabular:
            return table.given
        return as_texts(table.frame[self.column]).astype(object).reset_index(drop=True)


@dataclass(frozen=True, eq=False)
class SpreadEmbeddings:
    """The columns `beside`, and then a column for each number of the embeddings, which have these `widths`."""

    widths: dict[Hashable, int]
    beside: tuple[Hashable, ...]

    def __call__(self, table: Table) -> pd.DataFrame:
        frame = table.frame
        if not all(column in frame for column in self.widths):  # encoded rows have them spread already
            return frame
        parts = [frame[list(self.beside)].rename(columns=str)]
        for column, width in self.widths.items():
            vectors = OwnVectors(column, width)(frame[column])
            parts.append(pd.DataFrame(vectors, frame.index).add_prefix(f"{column}_"))
        return pd.concat(parts, axis=1)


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
    form : BareTexts, SpreadEmbeddings or None
        For a model that takes a table's texts or embeddings, and not the table.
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
    form: BareTexts | SpreadEmbeddings | None = None
    front: Front | None = None
    features: Ints | None = None
    bare: bool = False

    def __call__(self, table: Table) -> Any:
        if (front := self.front) is None:
            X = self._model_input(table)
        else:
            X = table.shared(front, lambda rows: front.transform(self._model_input(rows)))
        if self.bare and isinstance(X, pd.DataFrame):
            X = X.to_numpy()
        return X if self.features is None else X[:, self.features]

    def plain(self, table: Table) -> View | None:
        """An equivalent `View` of finite numbers, with which a tree can skip its input checks, or None."""
        if self.front is not None or self.encoder is not None or self.form is not None:
            return None
        as_it_is = self.columns is None or (self.bare and table.columns in (None, self.columns))
        return View(self.features) if as_it_is and table.is_finite else None

    def _model_input(self, table: Table) -> Any:
        if self.encoder is not None:
            table = Table(self.encoder.transform(table.given, quiet=True))
        if isinstance(self.form, BareTexts):
            return self.form(table)
        if self.form is not None:
            table = Table(self.form(table))
        if not table.is_tabular:
            return table.given
        if self.columns is None:
            return np.asarray(table.given) if self.on_arrays and table.columns else table.given
        if table.columns:
            return table.aligned(self.columns, None).given.set_axis(self.columns, axis=1)
        if self.positions is None:
            raise UserError("The members were fitted on different named columns, so X must be a DataFrame with those.")
        return table.frame.iloc[:, self.positions].set_axis(self.columns, axis=1)
