"""From a table with gaps, categories and texts to numbers in [0, 1], and back."""

import re
from collections.abc import Hashable, Mapping, Sequence
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from dessandbox.arrays import Floats, as_pandas
from dessandbox.data.dataset import DataError, Dataset
from dessandbox.data.display import PictureDisplay, TextDisplay
from dessandbox.data.embedding import Embedding, OwnVectors, TextVectors
from dessandbox.data.reading.fields import Field, as_texts, learn_fields
from dessandbox.errors import warn

MISSING = "(missing)"


class Encoder:
    """Imputation, one-hot coding and scaling, all learned from the training rows given here.

    A missing number becomes the median. A missing category is a category of its own. A column with two
    categories becomes one 0/1 column. Rows outside the training range fall outside [0, 1].
    A text becomes a vector, unless the table has an embedding of the user's own to stand for it.
    How cells are read comes from the whole `data`, if that is given. The `ignored` columns get no feature.

    Attributes
    ----------
    names : list of str
        The encoded features: the numeric columns first, then the categories' 0/1 columns, then the vectors' parts.
    inputs : pandas.Index
        The columns of the training rows.
    columns : list
        Those of numbers, dates and categories, which can be axes and be set to a value.
    numeric : pandas.Index
        The columns that hold numbers or dates.
    levels : dict
        For each other column, its categories as text, each with the value that the table has for it.
    texts : list
        The columns of the type "text".
    embeddings : dict
        The `Embedding` of each column that is encoded as a vector.
    display : PictureDisplay, TextDisplay or None
        How the data shows a row.
    unused : list
        The inputs that get no feature, such as identifiers and free text.
    fields : dict
        How each column is read.
    untidy : list
        The columns that `tidy` changes in the data itself. A user's own models get these as written.
    """

    def __init__(self, train: pd.DataFrame, data: Dataset | None = None, ignored: Sequence[Hashable] = ()) -> None:
        if train.columns.has_duplicates:
            raise DataError(f"The column name {train.columns[train.columns.duplicated()][0]!r} is repeated.")
        if train.shape[1] == 0:
            left_out = [note for note in (data.notes if data else ()) if note.kind == "caution"]
            raise DataError(" ".join(["The data has no feature columns.", *left_out]))
        rows, known = (train, {}) if data is None else (data.X, data.fields)
        self.display = None if data is None else data.display
        if isinstance(self.display, TextDisplay):
            known = {**known, self.display.column: Field("text")}
        known = {**known, **dict.fromkeys(ignored, Field("ignore"))}
        self.fields: dict[Hashable, Field] = {**known, **learn_fields(rows.drop(columns=list(known), errors="ignore"))}
        self.fields |= {column: Field("ignore") for column in (data.identifiers if data else ()) if column not in known}
        self.inputs = train.columns
        self.unused = [column for column in train if self.fields[column].kind == "ignore"]
        self.texts = [column for column in train if self.fields[column].kind == "text"]
        own_vectors = [column for column in train if self.fields[column].kind == "embedding"]
        read = self._read(rows.drop(columns=self.texts))
        self.untidy = [column for column, (cells, _) in read.items() if not cells.equals(rows[column])]
        train = self.tidy(train)
        self.embeddings = {c: self._embedding(train[c], rows[c]) for c in own_vectors or self.texts}
        train = train.drop(columns=[*self.unused, *self.texts, *own_vectors])
        self.numeric = train.columns[[self._is_numeric(column) for column in train]]
        self._dates = train.select_dtypes(["datetime", "datetimetz", "timedelta"]).dtypes.to_dict()
        numbers = self._numbers(train)
        numbers[:, np.isnan(numbers).all(axis=0)] = 0
        self.median = np.nanmedian(numbers, axis=0)
        self.low = np.nanmin(numbers, axis=0)
        span = np.nanmax(numbers, axis=0) - self.low
        # A column that never varies in training carries no signal, and its raw scale must not swamp distances.
        self.span = np.where(span > 0, span, np.inf)
        if isinstance(self.display, PictureDisplay):
            self.share_scale(self.display.columns)

        self.names = [str(column) for column in self.numeric]
        self.levels: dict[Hashable, dict[str, Any]] = {}
        self._features: dict[Hashable, dict[str, int]] = {}
        for column in train.columns.drop(self.numeric):
            texts = as_categories(train[column])
            first = ~texts.duplicated().to_numpy()
            self.levels[column] = dict(sorted(zip(texts[first], train[column][first], strict=True)))
            seen = list(self.levels[column])
            coded = seen[1:] if len(seen) == 2 else seen
            self._features[column] = {text: len(self.names) + place for place, text in enumerate(coded)}
            self.names += [f"{column} = {text}" for text in coded]
        self._first_part: dict[Hashable, int] = {}
        for column, embedding in self.embeddings.items():
            self._first_part[column] = len(self.names)
            self.names += [f"{column}[{part}]" for part in range(embedding.width)]
        self.names = _distinct(self.names)
        self.columns: list[Hashable] = [*self.numeric, *self.levels]

    def _embedding(self, train: pd.Series, every: pd.Series) -> Embedding:
        field = self.fields[train.name]
        if field.kind == "text":
            return Embedding(TextVectors(train, as_texts(every)), train)
        return Embedding(OwnVectors(train.name, field.width), train)

    def share_scale(self, columns: Sequence[Hashable]) -> None:
        """Put these numeric columns on one scale, from the least value in any of them to the greatest."""
        places = self.numeric.get_indexer(list(columns))
        if (places < 0).any():
            raise DataError(f"A picture's columns must hold numbers, and {columns[places.argmin()]!r} does not.")
        low, span = self.low[places], self.span[places]
        high = low + np.where(np.isfinite(span), span, 0)
        self.low[places] = low.min()
        self.span[places] = (high.max() - low.min()) or np.inf

    def matched(self, rows: Any) -> pd.DataFrame:
        """The `inputs` among rows in any form: by name, whatever its spaces and case, or else by position."""
        if isinstance(rows, str | PathLike):
            if self.texts and isinstance(rows, str):
                raise DataError("Give a list of texts or a table of rows, even for one text.")
            raise DataError("Give the rows as a table, not as a path. Read the file first, as with pandas.read_csv.")
        if len(self.texts) == 1 and self._are_texts(rows):
            rows = pd.Series(as_pandas(rows)).to_frame(self.texts[0])
        rows = pd.DataFrame([rows] if isinstance(rows, pd.Series) else as_pandas(rows))
        if rows.columns.equals(self.inputs):
            return rows
        nameless = self.inputs.dtype.kind == "i" and not self.inputs.isin(rows.columns).any()
        layouts = [names for names in (self.inputs, list(self.fields)) if len(names) == rows.shape[1]]
        if layouts and (nameless or isinstance(rows.columns, pd.RangeIndex)):
            rows = rows.set_axis(layouts[0], axis=1)
        spelled = {_plain(name): name for name in self.inputs if name not in rows}
        rows = rows.rename(columns={name: spelled.get(_plain(name), name) for name in rows if name not in self.inputs})
        if absent := [column for column in self.inputs if column not in rows and column not in self.unused]:
            raise DataError(f"The rows lack the column {absent[0]!r}.")
        return rows.loc[:, ~rows.columns.duplicated()][[column for column in self.inputs if column in rows]]

    def _are_texts(self, rows: Any) -> bool:
        """Whether these are bare texts. A Series whose index has the text's column is one row instead."""
        rows = as_pandas(rows)
        if isinstance(rows, pd.Series):
            return self.texts[0] not in rows.index or isinstance(self.texts[0], int)
        return is_list_of_texts(rows)

    def tidy(self, rows: Any, quiet: bool = False) -> pd.DataFrame:
        """Rows in any form, read as the data was. Unless `quiet`, one warning names the values that it never had."""
        rows, unseen = self.matched(rows).copy(deep=False), []
        for column, (cells, new) in self._read(rows).items():
            rows[column] = cells
            unseen += [f"{', '.join(repr(text[:40]) for text in new[:5])} in {column!r}"] if new else []
        if unseen and not quiet:
            warn(f"These rows have unseen values, so their predictions are less sure: {'; '.join(unseen)}.")
        return rows

    def _read(self, rows: pd.DataFrame) -> dict[Hashable, tuple[pd.Series, list[str]]]:
        return {c: self.fields[c].read(rows[c]) for c, dtype in rows.dtypes.items() if not self.fields[c].fits(dtype)}

    def _is_numeric(self, column: Hashable) -> bool:
        return self.fields[column].kind != "category" or self.fields[column].dtype == np.dtype(bool)

    def transform(self, X: Any, quiet: bool = False) -> pd.DataFrame:
        """Tidy and encode rows. A category that training lacked gets all zeros."""
        X = self.tidy(X, quiet)
        numbers = self._numbers(X)
        blocks = [(np.where(np.isnan(numbers), self.median, numbers) - self.low) / self.span]
        for column, features in self._features.items():
            places = pd.Index(list(features)).get_indexer(as_categories(X[column]))
            blocks.append(places[:, None] == np.arange(len(features)))
        blocks += [embedding.transform(X[column]) for column, embedding in self.embeddings.items()]
        return pd.DataFrame(np.hstack(blocks), index=X.index, columns=self.names, copy=False)

    def features_of(self, column: Hashable) -> list[int]:
        """The positions of a column's encoded features."""
        if column in self._features:
            return list(self._features[column].values())
        if column in self.embeddings:
            first = self._first_part[column]
            return list(range(first, first + self.embeddings[column].width))
        return [self.numeric.get_loc(column)]

    @property
    def text_features(self) -> dict[int, Hashable]:
        """The texts that are embedded here, and so can be changed, by the position of their first feature."""
        return {self._first_part[column]: column for column in self.texts if column in self.embeddings}

    @property
    def n_plain_features(self) -> int:
        """How many features stand for numbers, dates and categories. They come first."""
        return min(self._first_part.values(), default=len(self.names))

    def encode_value(self, column: Hashable, value: Any) -> dict[int, float]:
        """The features, by position, that stand for one cell. A category goes by its text."""
        if column in self._features:
            return {feature: float(text == value) for text, feature in self._features[column].items()}
        place = self.numeric.get_loc(column)
        number = _seconds(pd.Series([value]))[0] if column in self._dates else value
        return {place: float((number - self.low[place]) / self.span[place])}

    def overwrite(self, rows: pd.DataFrame, features: Mapping[int, Any]) -> pd.DataFrame:
        """Raw `rows` with some encoded features set, each to one value or to a value for every row.

        Only the columns behind those features change. A column of categories takes the nearest one.
        A text is set by giving a string for the feature that `text_features` names.
        """
        typed = {column: features[feature] for feature, column in self.text_features.items() if feature in features}
        features = {feature: value for feature, value in features.items() if feature not in self.text_features}
        encoded = self.transform(rows).to_numpy(copy=True)
        for feature, values in features.items():
            encoded[:, feature] = values
        changed, tidy = rows.copy(), self.tidy(rows)
        for column, text in typed.items():
            changed[column] = pd.Series(text, rows.index, dtype="str")
        for column in self.columns:
            own = self.features_of(column)
            if not features.keys().isdisjoint(own):
                changed[column] = self._decode(column, encoded[:, own], tidy[column].dtype).set_axis(rows.index)
        return changed

    def _decode(self, column: Hashable, encoded: Floats, dtype: Any) -> pd.Series:
        if column in self.levels:
            values = pd.Series(list(self.levels[column].values()), dtype=dtype)
            return values.iloc[(encoded[:, 0] > 0.5).astype(int) if len(values) == 2 else encoded.argmax(axis=1)]
        place = self.numeric.get_loc(column)
        span = self.span[place] if np.isfinite(self.span[place]) else 0.0
        # Scaling there and back leaves 29.999999999999996 for 30, which a member's threshold could notice.
        digits = 11 - int(np.log10(max(span, abs(self.low[place]), 1e-280)))
        numbers = pd.Series((self.low[place] + encoded[:, 0] * span).round(digits))
        if column in self._dates:
            return (_origin(dtype) + pd.to_timedelta(numbers.round(), unit="s")).astype(dtype)
        if pd.api.types.is_bool_dtype(dtype):
            return (numbers > 0.5).astype(dtype)
        whole = pd.api.types.is_integer_dtype(dtype) and (numbers == numbers.round()).all()
        return numbers.astype("int64") if whole else numbers

    def _numbers(self, X: pd.DataFrame) -> Floats:
        table = X[self.numeric]
        for column in self._dates:
            table[column] = _seconds(table[column]) if table[column].dtype.kind in "mM" else table[column]
        numbers = table.to_numpy(dtype=float, na_value=np.nan)
        return np.where(np.isfinite(numbers), numbers, np.nan)


class GapFiller:
    """Fills missing numbers with the medians of the complete rows given here, and does not scale them."""

    def __init__(self, complete: Floats) -> None:
        self._complete = complete

    def transform(self, X: pd.DataFrame) -> Floats:
        try:
            numbers = X.fillna(np.nan).to_numpy(dtype=float, na_value=np.nan)
        except (TypeError, ValueError) as error:
            raise DataError(f"X held numbers only in fitting, and now does not ({error}).") from None
        return np.ascontiguousarray(np.where(np.isfinite(numbers), numbers, np.median(self._complete, axis=0)))


def is_list_of_texts(given: Any) -> bool:
    """Whether it is a list, tuple, array or Series of strings, of which some may be missing."""
    is_flat = isinstance(given, list | tuple) or getattr(given, "ndim", None) == 1
    if not is_flat:
        return False
    cells = given.astype(object) if isinstance(given, pd.Series) else np.fromiter(given, dtype=object)
    return pd.api.types.infer_dtype(cells, skipna=True) == "string"


def as_categories(column: pd.Series) -> pd.Series:
    """Each cell as the text of its category."""
    return column.astype(object).astype("str").fillna(MISSING)


def _plain(name: Hashable) -> str:
    """A column's name, normalised so that the reader's and pandas' names for unnamed or repeated columns match."""
    text = " ".join(str(name).split()).strip('"').casefold()
    text = re.sub(r"^(?:unnamed: )?(\d+)$", lambda found: f"column {int(found[1]) + 1}", text)
    return re.sub(r"\.(\d+)$", lambda found: f" ({int(found[1]) + 1})", text)


def _origin(dtype: Any) -> Any:
    return pd.Timedelta(0) if dtype.kind == "m" else pd.Timestamp(0, tz=getattr(dtype, "tz", None))


def _seconds(dates: pd.Series) -> pd.Series:
    return (dates - _origin(dates.dtype)).dt.total_seconds()


def _distinct(names: list[str]) -> list[str]:
    taken: dict[str, None] = {}
    for name in names:
        while name in taken:
            name += "'"
        taken[name] = None
    return list(taken)
