"""A user's own file and models. A link can refer to them, but does not contain them."""

import hashlib
import re
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn import config_context

from dessandbox.arrays import Labels
from dessandbox.data.assembly import assemble
from dessandbox.data.dataset import PARTS, DataError, Dataset
from dessandbox.data.predictions.cells import positions
from dessandbox.data.predictions.members import read_members
from dessandbox.data.predictions.source import Source
from dessandbox.data.reading import read_bytes, read_table
from dessandbox.data.reading.columns import Columns
from dessandbox.data.reading.fields import Field
from dessandbox.data.reading.settings import Reading
from dessandbox.experiment.cache import Cache
from dessandbox.pool.adoption import is_fitted
from dessandbox.pool.models import final_step, is_collection, named_models, picked_columns, settings_of
from dessandbox.pool.pool import Pool
from dessandbox.pool.spellings import merge_spellings

OWN = "own"  # stands for a user's own data or models in links and studies
FROM_FILE = "from-file"  # the pool of the columns that a file's reading marks as predictions
OWN_DATA_NAME = "Your data"

# It must hold both the columns and the data set of the largest file that the app reads, or each would push the other
# out on every visit to the Data page. The columns' texts are not counted; they take about the size of the file.
FILE_CACHE = Cache(250 * 10**6)


@dataclass(frozen=True)
class DataFile:
    """A file's bytes and how to read them. It is compared by the digest of all its bytes."""

    path: str
    digest: str
    content: bytes = field(compare=False, repr=False)
    reading: Reading = field(default_factory=Reading)

    @classmethod
    def of(cls, path: str, content: bytes) -> "DataFile":
        return cls(path, hashlib.sha256(content).hexdigest(), content)

    @classmethod
    def open(cls, path: str | Path, reading: Reading) -> "DataFile":
        return replace(cls.of(str(path), read_bytes(path)), reading=reading)

    @property
    def name(self) -> str:
        return Path(self.path).name

    @property
    def short_digest(self) -> str:
        """Enough to tell whether a file is the one that a link was made on."""
        return self.digest[:16]

    def but(self, **options: Any) -> "DataFile":
        return replace(self, reading=self.reading.but(**options))

    def columns(self) -> Columns:
        options = self.reading.format_options
        return FILE_CACHE.get((self.digest, options), lambda: read_table(self.content, options))

    def dataset(self) -> Dataset:
        key = self.digest, self.name, self.reading
        return FILE_CACHE.get(key, lambda: assemble(self.columns(), self.name, self.reading))


class OwnModels:
    """A `Pool`, an ensemble, or a list or dict of models. Two are equal if they hold the very same objects."""

    name = OWN

    def __init__(self, models: Any) -> None:
        self.fitted = is_fitted(models)
        self.models = models.copy() if isinstance(models, list | dict) else models

    @property
    def size(self) -> int:
        """How many members they are or will make, as far as can be told before fitting."""
        if self.fitted or is_collection(self.models):
            return len(Pool.from_fitted(self.models) if self.fitted else self.models)
        ensemble = final_step(self.models)
        return getattr(ensemble, "n_estimators", None) or len(getattr(ensemble, "estimators", [ensemble]))

    @property
    def digest(self) -> str:
        """A digest of the models' settings, or if fitted of their content. It is the same in every process."""
        if isinstance(self.models, Pool) and self.models.has_costs:
            return joblib.hash((self.models.members, self.models._costs))
        if self.fitted:
            return joblib.hash(getattr(self.models, "members", self.models))
        with config_context(print_changed_only=False):
            settings = [(name, type(model), settings_of(model)) for name, model in named_models(self.models)]
            return hashlib.sha256(re.sub(r" at 0x\w+", "", repr(settings)).encode()).hexdigest()

    @property
    def saved_columns(self) -> tuple[Hashable, ...]:
        return self.models.saved_columns if isinstance(self.models, Pool) else ()

    def models_for(self, data: Dataset) -> Any:
        """The models, with the data's classes if they are fitted. All rows of saved predictions are checked."""
        if not self.saved_columns:
            return merge_spellings(Pool.from_fitted(self.models), data.classes) if self.fitted else self.models
        rows, y = _predicted_rows(data, self.saved_columns)
        return Pool.from_fitted(self.models).for_rows(rows, y, _known_labels(data))

    def rows(self, data: Dataset) -> Dataset:
        """The data set with the columns that these models get as its `X`.

        Fitted models get theirs as written. Unfitted ones get the tidy features and the free text. If a pipeline
        selects an identifier column, even just to drop it, that column is present but constant.
        """
        if self.saved_columns:
            return _with_predictions(data, self.saved_columns)
        written = {} if data.written is None else dict(data.written.items())
        fields, order = dict(data.fields), list(dict.fromkeys([*data.fields, *data.X]))
        spare = [column for column in order if column in data.identifiers or _is_ignored(fields.get(column))]
        columns = {column: cells for column, cells in data.X.items() if column not in spare}
        if self.fitted:
            pool, every = Pool.from_fitted(self.models), dict(data.X.items()) | written
            names = {name.replace(" ", "_") for name in pool.columns or ()}  # as LightGBM remembers them
            needed = [column for column in spare if not names or str(column).replace(" ", "_") in names]
            if not names and pool.n_features == len(columns):
                needed = []
            columns = {column: every[column] for column in (*columns, *needed)}
            data = _spelled_as(merge_spellings(pool, data.classes).classes, data)
        else:
            asked = [key for _, model in named_models(self.models) for key in picked_columns(model)]
            by_position = any(not isinstance(key, str) for key in asked)
            for column in spare:
                cells = written[column] if column in written else data.X[column]
                if column not in data.identifiers:
                    columns[column] = cells
                elif by_position or column in asked:
                    value = next(iter(cells.dropna()), np.nan)
                    columns[column], fields[column] = pd.Series(value, cells.index), Field("ignore", levels={"": value})
        X = pd.DataFrame({column: columns[column].array for column in order if column in columns}, data.X.index)
        return replace(data, X=X, fields=fields)

    def _key(self) -> tuple[Any, ...]:
        if isinstance(self.models, dict):
            return tuple((name, id(model)) for name, model in self.models.items())
        return tuple(map(id, self.models if isinstance(self.models, list | tuple) else [self.models]))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, OwnModels) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        return f"<your own {'fitted' if self.fitted else 'unfitted'} models>"


class FromFile(OwnModels):
    """The members in the columns that were read as predictions. It has no state of its own."""

    name = digest = FROM_FILE

    def __init__(self) -> None:
        self.fitted, self.models = True, FROM_FILE

    def models_for(self, data: Dataset) -> Pool:
        if not data.predictions:
            raise DataError(f"No column of {data.name} is marked as predictions. Name them with --predictions.")
        return OwnModels(Pool.of_marks(data.marks)).models_for(data).with_costs(data.costs)

    def rows(self, data: Dataset) -> Dataset:
        return _with_predictions(data, data.predictions)

    def _key(self) -> tuple[Any, ...]:
        return (FROM_FILE,)


def members_in(data: Dataset) -> list[Source]:
    """How the pool "from-file" reads the marked columns. A member that it would refuse has a `problem`."""
    return read_members(*_predicted_rows(data, data.predictions), _known_labels(data), data.marks)


def _predicted_rows(data: Dataset, columns: tuple[Hashable, ...]) -> tuple[pd.DataFrame, pd.Series]:
    """These columns and the labels, without any rows that are named as training rows, which no member is asked."""
    is_used = np.ones(len(data.y), dtype=bool) if data.parts is None else (data.parts != PARTS[0]).to_numpy()
    if not is_used.any():
        raise DataError("The data names its parts, but no validation or test rows.")
    return _columns(data, columns)[is_used], data.y[is_used]


def _spelled_as(classes: Labels, data: Dataset) -> Dataset:
    """The data with its labels as fitted models know them, such as True where a file has the text TRUE."""
    found = positions(pd.Series(data.classes), classes)
    if set(data.classes.tolist()) <= set(classes.tolist()) or -1 in found or len(set(found)) < len(found):
        return data
    y = pd.Series(classes[positions(data.y, classes)], data.y.index, name=data.y.name)
    return replace(data, y=y, declared_classes=())


def _known_labels(data: Dataset) -> Labels:
    return np.unique([*data.classes, *data.rare_classes]) if data.rare_classes else data.classes


def _columns(data: Dataset, columns: tuple[Hashable, ...]) -> pd.DataFrame:
    """These columns as written, with the user's own row numbers as the index."""
    written = data.X if data.written is None else data.written
    every = dict(data.X.items()) | dict(written.items())
    if absent := [column for column in columns if column not in every]:
        raise DataError(f"The pool reads the column {absent[0]!r}, which {data.name} lacks.")
    return pd.DataFrame({column: every[column].array for column in columns}, written.index)


def _with_predictions(data: Dataset, columns: tuple[Hashable, ...]) -> Dataset:
    saved = _columns(data, columns).set_axis(data.X.index)
    X = pd.concat([data.X.drop(columns=saved.columns, errors="ignore"), saved], axis=1)
    fields = {**data.fields, **dict.fromkeys(columns, Field("ignore"))}
    return replace(data, X=X, fields=fields, predictions=tuple(dict.fromkeys([*data.predictions, *columns])))


def saved_columns(pool: object) -> tuple[Hashable, ...]:
    """The columns that the reader must take as predictions for this pool, in any of its forms."""
    return pool.saved_columns if isinstance(pool, Pool | OwnModels) else ()


def are_fitted(pool: object) -> bool:
    """Whether a setup's pool is models that are fitted already, and so needs no training rows."""
    return isinstance(pool, OwnModels) and pool.fitted


def _is_ignored(found: Field | None) -> bool:
    return found is not None and found.kind == "ignore"
