"""Rows as a user gave them, and the numbers that distances, meta-learners and recipes read."""

import copy
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import _safe_indexing, check_array, indexable

from dessandbox.arrays import Floats, Ints, are_numbers, as_pandas
from dessandbox.data.dataset import Dataset
from dessandbox.data.display import TextDisplay
from dessandbox.data.encoding import Encoder, GapFiller, is_list_of_texts
from dessandbox.data.predictions.cells import SavedCells
from dessandbox.errors import ReadingWarning, UserError, warn

WITHOUT_FEATURES = (
    "These methods need only the outputs of your own models: knop, gate, greedy, ensemble, best, best-n, "
    'best-ensemble, div-acc, cascade, and any method with a metric, given metric="ptm".'
)
NO_FEATURES = (
    "Dicts, bytes and sparse rows have no features for a distance, a meta-learner or a recipe. "
    f"{WITHOUT_FEATURES} For the others, turn the rows into a dense table first."
)


class Table:
    """A DataFrame, an array, sparse rows or a list of documents, kept as `given`.

    `numbers` are the rows after the `encoder`. Without one, the rows must be complete numbers already.
    Columns of `predictions` are no part of them.
    """

    def __init__(self, X: Any) -> None:
        self.given = _checked(as_pandas(X))
        self._names = _column_names(self.given)
        self.encoder: Encoder | GapFiller | None = None
        self.predictions: tuple[Hashable, ...] = ()
        self.transformed: dict[object, Any] = {}  # other forms of the rows, which members share
        self._numbers: dict[type, NDArray[Any]] = {}

    def __len__(self) -> int:
        return self.given.shape[0]

    def __copy__(self) -> "Table":
        twin = object.__new__(type(self))  # several times as fast as the default, which goes through pickling
        vars(twin).update(vars(self))
        return twin

    def __getitem__(self, rows: Any) -> "Table":
        part = copy.copy(self)
        part.given = self.given.iloc[rows] if isinstance(self.given, pd.DataFrame) else self.given[rows]
        part.transformed = {}
        vars(part).pop("saved_cells", None)
        part._numbers = {}
        if np.float64 in self._numbers:
            part._numbers[np.float64] = np.ascontiguousarray(self._numbers[np.float64][rows])
        return part

    @property
    def width(self) -> int:
        """The number of columns. Documents count as one."""
        return self.given.shape[1] if self.given.ndim == 2 else 1

    @property
    def columns(self) -> tuple[str, ...] | None:
        """The column names, if they are all text, as in scikit-learn."""
        return self._names

    @property
    def is_tabular(self) -> bool:
        return self.given.ndim == 2 and not sparse.issparse(self.given)

    @property
    def is_finite(self) -> bool:
        try:
            self.numbers()
        except UserError:
            return False
        return True

    @property
    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.given.toarray() if sparse.issparse(self.given) else self.given).infer_objects()

    @cached_property
    def saved_cells(self) -> SavedCells:
        """The rows, for members with saved predictions to read."""
        return SavedCells.of(self.given)

    @property
    def _features(self) -> Any:
        return self.given.take(self._feature_places, axis=1) if self.predictions else self.given

    @property
    def _feature_places(self) -> list[int]:
        names = self.columns or self.given.columns.tolist()
        return [place for place, name in enumerate(names) if name not in self.predictions]

    def with_predictions(self, columns: tuple[Hashable, ...]) -> "Table":
        """The same rows, whose numbers leave out these columns."""
        if columns == self.predictions or not columns or not isinstance(self.given, pd.DataFrame):
            return self
        table = copy.copy(self)
        table.predictions = columns
        if not isinstance(self.encoder, Encoder) or not set(columns).isdisjoint(self.encoder.columns):
            table.encoder, table._numbers = None, {}
        return table

    def numbers(self, dtype: type = np.float64) -> Floats:
        if dtype not in self._numbers:
            if not self.is_tabular and self.encoder is None:
                raise UserError(NO_FEATURES)
            advice = "The pool was built on complete numbers. dessandbox.split imputes and encodes a data set."
            try:
                numbers: Floats = np.ascontiguousarray(self._unchecked_numbers(), dtype=dtype)
            except (TypeError, ValueError) as error:
                raise UserError(f"X must hold numbers only ({error}). {advice}") from None
            if not np.isfinite(numbers).all():
                raise UserError(f"X holds NaN or infinite values. {advice}")
            self._numbers[dtype] = numbers
        if not self._numbers[dtype].shape[1]:
            raise UserError(
                f"Every column holds free text or predictions, so there are no features. {WITHOUT_FEATURES} "
                "For the others, give a column of texts the type text."
            )
        return self._numbers[dtype]

    def _unchecked_numbers(self) -> Any:
        if np.float64 in self._numbers:
            return self._numbers[np.float64]
        if self.predictions and self.saved_cells.as_array is not None:
            return self.saved_cells.as_array[:, self._feature_places]
        features = self._features
        return features.to_numpy() if isinstance(features, pd.DataFrame) else features

    def sparse_numbers(self, dtype: type) -> Any:
        if dtype not in self.transformed:
            self.transformed[dtype] = sparse.csr_array(self.numbers(), dtype=dtype)
        return self.transformed[dtype]

    def shared(self, key: object, transform: Callable[["Table"], Any]) -> Any:
        """A form of the rows that several members read, made once."""
        if key not in self.transformed:
            self.transformed[key] = transform(self)
        return self.transformed[key]

    def learn_encoder(self) -> Encoder | GapFiller | None:
        """An encoder for rows like these. It leaves complete numbers as they are, and is None for sparse rows."""
        if self.encoder is None and is_list_of_texts(self.given):
            return Encoder(self.frame, Dataset(self.frame, np.zeros(len(self)), display=TextDisplay(0)))
        if self.encoder is not None or not self.is_tabular:
            return self.encoder
        return GapFiller(self.numbers()) if self.is_finite else Encoder(self.frame, ignored=self.predictions)

    def encoded_by(self, encoder: Encoder | GapFiller | None) -> "Table":
        """The same rows, with the numbers that `encoder` makes of them."""
        table = copy.copy(self)
        table.transformed = {}
        if encoder is not self.encoder:
            table.encoder = encoder
            table._numbers = {} if encoder is None else {np.float64: self._encode(encoder)}
        return table

    def _encode(self, encoder: Encoder | GapFiller) -> Floats:
        if isinstance(encoder, GapFiller):
            is_ready = self.encoder is None and self.is_finite
            return self.numbers() if is_ready else encoder.transform(Table(self._features).frame)
        frame = self.given if isinstance(self.given, pd.DataFrame) else self.frame
        return np.ascontiguousarray(encoder.transform(frame, quiet=True), dtype=float)

    def aligned(self, columns: Sequence[str] | None, width: int | None) -> "Table":
        """These rows with the expected columns: by name if both sides have names, else by position."""
        own = self.columns
        if own and columns is not None and own != tuple(columns):
            # LightGBM remembers a name with underscores for its spaces.
            known = {name.replace(" ", "_"): name for name in own} | {name: name for name in own}
            if absent := sorted(set(columns) - set(known)):
                raise UserError(f"X lacks columns that were there in fitting: {', '.join(absent[:5])}.")
            return Table(self.given[[known[name] for name in columns]])
        if width is not None and self.width != width:
            raise UserError(f"X has {self.width} features, but {width} are expected.")
        return self


class TablePart(Table):
    """The rows of a table that one member is asked about.

    Only the form that the member reads is copied. Checks and conversions are made once, on the whole table.
    """

    def __init__(self, whole: Table, rows: Ints) -> None:
        self._whole, self._rows = whole, rows
        self.encoder, self.predictions = whole.encoder, whole.predictions

    def __len__(self) -> int:
        return len(self._rows)

    @cached_property
    def given(self) -> Any:
        whole = self._whole.given
        return whole[self._rows] if sparse.issparse(whole) else whole.take(self._rows, axis=0)

    @property
    def columns(self) -> tuple[str, ...] | None:
        return self._whole.columns

    @property
    def is_finite(self) -> bool:
        return self._whole.is_finite

    def numbers(self, dtype: type = np.float64) -> Floats:
        return self._whole.numbers(dtype).take(self._rows, axis=0)

    def sparse_numbers(self, dtype: type) -> Any:
        return self._whole.sparse_numbers(dtype)[self._rows]

    def shared(self, key: object, transform: Callable[[Table], Any]) -> Any:
        (whole,) = indexable(self._whole.shared(key, transform))
        return _safe_indexing(whole, self._rows)


def raw_table(encoder: Encoder, raw: Any) -> Table:
    """New rows in the form that a user's models were fitted on. Their `numbers` use the split's encoding."""
    written = encoder.matched(raw)
    rows = encoder.tidy(written)
    for column in encoder.untidy:
        rows[column] = written[column]
    for column in encoder.unused:
        if blank := encoder.fields[column].levels:
            rows[column] = blank[""]
    return Table(rows[[column for column in encoder.inputs if column in rows]]).encoded_by(encoder)


def warn_of_unused(encoder: Encoder, predictions: Sequence[Hashable] = ()) -> None:
    """Warn of columns that are not encoded. For a file, the reader's notes name them instead."""
    if names := ", ".join(repr(column) for column in encoder.unused if column not in predictions):
        message = f"Distances and recipes leave out {names}: identifiers, free text or times."
        warn(f'{message} To keep a column, convert it with astype("category"), or give texts alone.', ReadingWarning)


def is_documents(X: Any) -> bool:
    """Whether each row is one text or dict, as a vectorizer takes it."""
    flat = isinstance(X, list | tuple) or getattr(X, "ndim", None) == 1
    return flat and isinstance(next(iter(X), None), str | bytes | dict)


def _column_names(given: Any) -> tuple[str, ...] | None:
    names = tuple(given.columns.tolist()) if isinstance(given, pd.DataFrame) else ()
    return names if names and all(isinstance(name, str) for name in names) else None


def _checked(X: Any) -> Any:
    if isinstance(X, pd.DataFrame):
        if X.empty:
            raise UserError(f"X needs at least one row and one column; got shape {X.shape}.")
        return X
    if type(X) is np.ndarray and X.ndim == 2 and X.size and are_numbers(X):
        return X  # as `check_array` would, at a fraction of its time
    if is_documents(X):
        return np.fromiter(X, dtype=object)
    try:
        rows = check_array(X, accept_sparse="csr", dtype=None, ensure_all_finite=False)
    except ValueError as error:
        raise UserError(str(error)) from None
    # NumPy would turn the numbers in a list into text, if there is text beside them.
    return np.array(X, dtype=object) if rows.dtype.kind == "U" else rows
