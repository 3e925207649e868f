"""Rows as a user gave them, in the forms that members and methods need."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import check_array

from dessandbox.arrays import Floats
from dessandbox.errors import UserError


class Table:
    """A DataFrame or an array. It becomes numbers only on demand, so pipelines can take text and gaps."""

    def __init__(self, X: Any) -> None:
        if not isinstance(X, pd.DataFrame):
            X = check_array(X, dtype=None, ensure_all_finite=False)
        elif X.empty:
            raise UserError(f"X needs at least one row and one column; got shape {X.shape}.")
        self.given = X
        self._numbers: dict[type, NDArray[Any]] = {}

    def __len__(self) -> int:
        return len(self.given)

    def __getitem__(self, rows: Any) -> "Table":
        return Table(self.given.iloc[rows] if isinstance(self.given, pd.DataFrame) else self.given[rows])

    @property
    def width(self) -> int:
        return self.given.shape[1]

    @property
    def columns(self) -> tuple[str, ...] | None:
        """The column names, if they are all text, as in scikit-learn."""
        names = tuple(getattr(self.given, "columns", ()))
        return names if names and all(isinstance(name, str) for name in names) else None

    @property
    def is_finite(self) -> bool:
        try:
            self.numbers(np.float32)
        except ValueError:
            return False
        return True

    def numbers(self, dtype: type = np.float64) -> Floats:
        if dtype not in self._numbers:
            advice = "dessandbox.split imputes and encodes a data set."
            try:
                numbers: Floats = np.ascontiguousarray(self.given, dtype=dtype)
            except (TypeError, ValueError) as error:
                raise UserError(f"X must hold numbers only ({error}). {advice}") from None
            if not np.isfinite(numbers).all():
                raise UserError(f"X holds NaN or infinite values. {advice}")
            self._numbers[dtype] = numbers
        return self._numbers[dtype]

    def aligned(self, columns: Sequence[str] | None, width: int | None) -> "Table":
        """These rows with the expected columns: by name if both sides have names, else by position."""
        own = self.columns
        if own and columns is not None and own != tuple(columns):
            if absent := sorted(set(columns) - set(own)):
                raise UserError(f"X lacks columns that were there in fitting: {', '.join(absent[:5])}.")
            return Table(self.given[list(columns)])
        if width is not None and self.width != width:
            raise UserError(f"X has {self.width} features, but {width} are expected.")
        return self
