"""What was learned about a column, so that new rows are read as the data was."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from dessandbox.arrays import Floats
from dessandbox.data.dataset import DataError
from dessandbox.data.reading.column import Column
from dessandbox.data.reading.columns import UNEQUAL_LISTS, read_column, read_frame
from dessandbox.data.reading.numbers import MISSING, Notation
from dessandbox.data.reading.typed import to_arrow
from dessandbox.data.reading.vectors import as_cells, read_vectors


@dataclass(frozen=True, eq=False)
class Field:
    """How to read a column. `levels` maps each known text, other than numbers and dates, to its value or to None.

    If a user's pipeline needs an ignored column to be present, `levels[""]` is the constant that fills it.
    """

    kind: str
    notation: Notation = field(default_factory=Notation)
    levels: dict[str, Any] = field(default_factory=dict)
    dtype: Any = None  # of a category
    width: int = 0  # of an embedding

    @classmethod
    def of(cls, column: Column, kind: str, as_written: bool = False) -> "Field":
        if kind == "text":
            return cls(kind)
        if kind == "embedding":
            return cls(kind, width=_vectors(column).shape[1])
        if kind != "category":
            odd = () if kind == "ignore" or column.texts is None else column.written_at(pd.isna(column.read_as(kind)))
            return cls(kind, column.notation, dict.fromkeys(odd))
        values, given = column.spellings(as_written), column.given
        dtype = pd.CategoricalDtype(sorted({*values} - {None}))
        if column.is_boolean and not as_written:
            return cls(kind, levels={"true": True, "false": False, "1.0": True, "0.0": False}, dtype=np.dtype(bool))
        # A DataFrame's column keeps its type, by which a pipeline may select it.
        if given is not None and (column.declared or pd.api.types.infer_dtype(given) == "boolean"):
            cells = given.astype(object).to_numpy()[np.unique(column.codes, return_index=True)[1]]
            values, dtype = np.where(pd.isna(values), values, cells), given.dtype
        elif given is not None and pd.api.types.is_string_dtype(given.dtype) and not as_written:
            dtype = given.dtype
        # Later keys win: a cell is matched by its text, else its normalised text, else its number (7 for 007).
        ways = (np.where(np.isnan(column.values), column.keys, column.values.astype(str)), column.keys, column.written)
        levels = {key: value for way in ways for key, value in zip(way, values, strict=True)}
        lost = {levels[text] for text in ("None", *MISSING) if text in levels}  # pandas reads these words as gaps
        if len(lost) == 1 and pd.notna(values).all():
            levels[""] = lost.pop()
        return cls(kind, column.notation, levels, dtype)

    def fits(self, dtype: Any) -> bool:
        """Whether cells of this type need no reading."""
        plain = not isinstance(dtype, pd.ArrowDtype) or dtype.kind in "iuf"
        if self.kind in ("ignore", "embedding"):
            return True
        return plain and dtype.kind in {"number": "biufm", "date": "M"}.get(self.kind, "")

    def read(self, cells: pd.Series) -> tuple[pd.Series, list[str]]:
        """The tidy values of cells in any form, and the texts among them that the data did not have."""
        if self.kind == "text":
            return as_texts(cells), []
        if self.dtype is not None and cells.dtype == self.dtype:
            known = cells if self.levels.get("") else cells.dropna()
            if known.isin(self.levels.values()).all():
                return cells, []
        values, unseen = self.apply(read_column("", to_arrow(cells), self.notation)[0])
        return values.set_axis(cells.index), unseen

    def apply(self, column: Column) -> tuple[pd.Series, list[str]]:
        if self.kind == "text":
            return as_texts(pd.Series(column.written[column.codes]) if column.given is None else column.given), []
        if self.kind == "embedding":
            return pd.Series(as_cells(_vectors(column))[column.codes]), []
        if self.kind != "category":
            values = column.read_as(self.kind)
            odd = () if column.texts is None else column.written_at(pd.isna(values) & ~column.gaps)
            return pd.Series(values[column.codes]), [text for text in odd if text not in self.levels]
        texts = (text if text in self.levels else text.strip('"') for text in column.written)  # pandas leaves , "a"
        keys = [text if text in self.levels else key for text, key in zip(texts, column.keys, strict=True)]
        new = ~column.gaps & np.array([key not in self.levels for key in keys], dtype=bool)
        found, dtype = pd.Series([self.levels.get(key) for key in keys], dtype=object), self.dtype
        if dtype.kind != "b":
            found[new] = column.written_at(new)  # a user's own model may know them
        if isinstance(dtype, pd.CategoricalDtype) and new.any():
            dtype = pd.CategoricalDtype(dtype.categories.union(column.written_at(new), sort=False), dtype.ordered)
        elif dtype == np.dtype(bool) and found.isna().any():
            dtype = float
        return found.fillna(np.nan).astype(dtype).iloc[column.codes].reset_index(drop=True), list(
            column.written_at(new)
        )


def as_texts(cells: pd.Series) -> pd.Series:
    """Cells of the type "text". A missing one is the empty text, which every vectorizer takes."""
    return cells.astype("str").fillna("")


def _vectors(column: Column) -> Floats:
    vectors = column.vectors
    if vectors is None and column.texts is not None and column.reason != UNEQUAL_LISTS:
        vectors = read_vectors(column.texts)
    if vectors is None:
        raise DataError(f"The column {column.name!r} cannot be an embedding, which is lists of numbers of one length.")
    return vectors


def learn_fields(rows: pd.DataFrame) -> dict[Hashable, Field]:
    """For rows that are given as features: columns of numbers stay such, and the others are typed as a file's are."""
    number = Field("number")
    others = rows.loc[:, [not number.fits(dtype) for dtype in rows.dtypes]]
    columns = read_frame(others).columns if others.size else []
    return dict.fromkeys(rows, number) | {column.label: Field.of(column, column.kind) for column in columns}
