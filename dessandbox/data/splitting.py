"""Dividing rows into training, validation and test parts."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from dessandbox.arrays import Bools, Floats, Ints, Labels, numbered_groups
from dessandbox.data.dataset import PARTS, DataError, Dataset, UnfinishedDrawingError
from dessandbox.data.display import Display
from dessandbox.data.encoding import Encoder
from dessandbox.data.notes import Note
from dessandbox.data.reading.fields import Field
from dessandbox.errors import UserError
from dessandbox.params import SEED, Param

VAL_SHARE = Param(
    "val_share",
    "Validation share",
    0.2,
    "The share of rows on which methods judge the members. Members are trained on the remaining rows.",
    kind=float,
    low=0.01,
    high=0.98,
    step=0.01,
)
TEST_SHARE = replace(
    VAL_SHARE, name="test_share", label="Test share", help="The share of rows that are used only for scoring."
)


@dataclass(frozen=True, eq=False)
class Split:
    """The three parts of a data set. Members learn on train, methods on val, and test only scores.

    Rows keep the index that they have in the data set.

    Attributes
    ----------
    X_train, X_val, X_test : pandas.DataFrame
        The rows imputed, encoded and scaled, as distances, meta-learners and recipes see them.
    raw_train, raw_val, raw_test : pandas.DataFrame
        The same rows as written, as people and their own models see them.
    y_train, y_val, y_test : pandas.Series
        The labels.
    groups_train, groups_val, groups_test : pandas.Series or None
        Each row's group, which every inner split keeps together.
    unused_train, unused_val, unused_test : pandas.DataFrame
        The columns that have no feature, such as names, for people to look at.
    encoder : Encoder
        Its `transform` encodes new rows in the same way.
    related_test : array of bool
        The test rows that have a row of their group, or a relative, outside the test part.
    frame, positive
        As in `Dataset`.
    """

    X_train: pd.DataFrame
    y_train: pd.Series
    X_val: pd.DataFrame
    y_val: pd.Series
    X_test: pd.DataFrame
    y_test: pd.Series
    encoder: Encoder
    raw_train: pd.DataFrame
    raw_val: pd.DataFrame
    raw_test: pd.DataFrame
    groups_train: pd.Series | None = None
    groups_val: pd.Series | None = None
    groups_test: pd.Series | None = None
    frame: pd.DataFrame | None = None
    positive: Any = None
    unused_train: pd.DataFrame = field(default_factory=pd.DataFrame)
    unused_val: pd.DataFrame = field(default_factory=pd.DataFrame)
    unused_test: pd.DataFrame = field(default_factory=pd.DataFrame)
    related_test: Bools = field(default_factory=lambda: np.zeros(0, dtype=bool))

    @property
    def classes(self) -> Labels:
        """The classes that have rows in any part, sorted."""
        return np.unique(np.concatenate([np.asarray(y.unique()) for y in (self.y_train, self.y_val, self.y_test)]))

    @property
    def display(self) -> Display | None:
        """How a row is shown. A picture's `pixels` takes encoded rows, and a text's `texts` raw ones."""
        return self.encoder.display

    def part(self, name: str) -> tuple[pd.DataFrame, pd.Series]:
        """The raw rows and the labels of "training", "validation" or "test"."""
        parts = (self.raw_train, self.y_train), (self.raw_val, self.y_val), (self.raw_test, self.y_test)
        return parts[PARTS.index(name)]

    def without_training(self) -> "Split":
        """With the training rows among the validation rows, as a cross-fitted pool has them."""
        changes = {}
        for name in ("X", "raw", "y", "groups", "unused"):
            if (train := getattr(self, f"{name}_train")) is not None and len(train):
                changes[f"{name}_train"] = train.iloc[:0]
                changes[f"{name}_val"] = pd.concat([train, getattr(self, f"{name}_val")])
        return replace(self, **changes) if changes else self

    def with_predictions(self, columns: Sequence[Hashable]) -> "Split":
        """The same parts, in which these columns are among the raw rows, and have no features."""
        if set(columns) <= set(self.encoder.unused):
            return self
        X, y, unused = (
            pd.concat([getattr(self, f"{name}_{part}") for part in ("train", "val", "test")])
            for name in ("raw", "y", "unused")
        )
        X = X.assign(**{column: unused[column].array for column in unused if column in columns})
        fields = {**self.encoder.fields, **dict.fromkeys(columns, Field("ignore"))}
        data = Dataset(X, y, fields=fields, written=unused, display=self.display)
        new = self.from_rows(data, *np.split(np.arange(len(y)), np.cumsum([len(self.y_train), len(self.y_val)])))
        unchanged = ("groups_train", "groups_val", "groups_test", "related_test")
        return replace(new, **{name: getattr(self, name) for name in unchanged})

    @classmethod
    def from_rows(cls, data: Dataset, train: Ints, val: Ints, test: Ints) -> "Split":
        """Split at the given row positions. The encoding is learned from `train`, or without any, from `val`."""
        learned_from = data.X.iloc[train if len(train) else val]
        encoder = Encoder(learned_from if data.frame is None else data.frame, data)
        unused = dict(data.X[encoder.unused].items()) | dict({} if data.written is None else data.written.items())
        used = {*encoder.columns, *encoder.texts, *encoder.embeddings}
        unused = {column: cells.array for column, cells in unused.items() if column not in used}
        whole = {"raw": data.X, "y": data.y, "groups": data.groups, "unused": pd.DataFrame(unused, data.X.index)}
        parts: dict[str, Any] = {
            f"{name}_{part}": None if values is None else values.iloc[rows]
            for name, values in whole.items()
            for part, rows in (("train", train), ("val", val), ("test", test))
        }
        parts |= {f"X_{part}": encoder.transform(parts[f"raw_{part}"]) for part in ("train", "val", "test")}
        return cls(
            **parts, encoder=encoder, frame=data.frame, positive=data.positive, related_test=_related(data, test)
        )


def _related(data: Dataset, test: Ints) -> Bools:
    groups = group_indices(data.relatives.groups if data.relatives else data.groups, len(data.y))
    if groups is None:
        return np.zeros(len(test), dtype=bool)
    return np.isin(groups[test], np.delete(groups, test))


def split(data: Dataset, seed: int = 0, val_share: float = 0.2, test_share: float = 0.2) -> Split:
    """Split by class, 60/20/20 by default, then impute, encode and scale to [0, 1].

    Parameters
    ----------
    data : Dataset
        Rows that share a value of its `groups` land in one part. If it names its `parts`, they are kept, and only
        a part that it does not name is taken from the training rows.
    seed : int, default=0
        Decides which rows go where.
    val_share, test_share : float, default=0.2
        The shares of the validation and test rows. The rest are training rows, from which the encoding is learned.

    Returns
    -------
    Split

    Examples
    --------
    >>> from dessandbox import load_dataset
    >>> parts = split(load_dataset("iris"), seed=0)
    >>> len(parts.X_train), len(parts.X_val), len(parts.X_test)
    (90, 30, 30)
    """
    shares = three_shares(val_share, test_share)
    if data.parts is not None:
        return Split.from_rows(data, *_named_parts(data, dict(zip(PARTS, shares, strict=True)), seed))
    return Split.from_rows(data, *_filled_parts(data, shares, seed, "training, validation and test"))


def three_shares(val_share: float, test_share: float) -> list[float]:
    """The shares of the training, validation and test rows."""
    shares = [1 - val_share - test_share, val_share, test_share]
    if min(shares) <= 1e-9:
        raise UserError(
            "val_share and test_share must be positive and sum to under 1, to leave training rows; "
            f"got {val_share:g} and {test_share:g}."
        )
    return shares


def split_unseen(data: Dataset, seed: int = 0, val_share: float = 0.5) -> Split:
    """For models that are fitted already: validation and test rows, and no training rows.

    Rows that the data names as training rows are left out, since the models may have seen them.
    """
    if data.parts is not None:
        val, test = _named_parts(data, {"validation": val_share, "test": 1 - val_share}, seed)
    else:
        val, test = _filled_parts(data, [val_share, 1 - val_share], seed, "validation and test")
    return Split.from_rows(data, val[:0], val, test)


def _named_parts(data: Dataset, shares: dict[str, float], seed: int) -> list[Ints]:
    """The rows that the data names for each part in `shares`. An empty part is split off the first filled one."""
    rows = {part: np.flatnonzero(np.asarray(data.parts) == part) for part in shares}
    if data.frame is not None:
        _check_drawing({part: data.y.iloc[at] for part, at in rows.items()})
    _check_labels(data)
    empty = [part for part in shares if not len(rows[part])]
    if PARTS[0] in empty or len(empty) == len(shares):
        advice = " Use fitted models or mark columns as predictions, or split at random." if PARTS[0] in empty else ""
        raise DataError(f"The data names its parts, but no {' or '.join(empty)} rows.{advice}")
    if empty:
        donor = next(part for part in shares if part not in empty)
        given, sharing = rows[donor], [donor, *empty]
        divided = _filled_parts(rows_of(data, given), [shares[part] for part in sharing], seed, " and ".join(sharing))
        rows |= {part: given[at] for part, at in zip(sharing, divided, strict=True)}
    return list(rows.values())


def _check_drawing(labels: dict[str, pd.Series]) -> None:
    if pd.concat(labels.values()).nunique() < 2:
        raise UnfinishedDrawingError("Paint points of at least two classes.")
    for part, y in labels.items():
        if part == "test" and y.empty:
            raise UnfinishedDrawingError("Paint a few more points: there is no test point yet.")
        if part != "test" and y.nunique() < 2:
            raise UnfinishedDrawingError(f"Paint a few more points: the {part} rows need two classes.")


def _check_labels(data: Dataset) -> None:
    if data.y.isna().any():
        raise DataError(f"There is no label in {data.y.isna().sum()} of the rows. Drop those before splitting.")
    if data.y.nunique() < 2:
        raise DataError(f"Classification needs at least two classes; the data has {data.y.nunique()}.")


def _filled_parts(data: Dataset, shares: Sequence[float], seed: int, names: str) -> list[Ints]:
    _check_labels(data)
    parts = partition(data.y, shares, SEED.check(seed), data.groups)
    if not all(len(part) for part in parts):
        unit = "rows in each class" if data.groups is None else "groups"
        raise DataError(f"There are too few {unit} to fill the {names} parts.")
    return parts


def subsample(data: Dataset, rows: int, seed: int = 0) -> Dataset:
    """About `rows` rows, stratified and seeded. A rare class keeps enough rows to reach every part."""
    if len(data.y) <= rows:
        return data
    rng = np.random.default_rng(seed)
    share = rows / len(data.y)
    by_class = _rows_by_class(data.y)
    if data.parts is not None:
        by_class = [rows[at] for rows in by_class for at in _rows_by_class(data.parts.iloc[rows])]
    kept = np.sort(np.concatenate([rng.permutation(r)[: max(5, round(share * len(r)))] for r in by_class]))
    note = f"A stratified sample of {len(kept):,} of the {len(data.y):,} rows is used (seed {seed})."
    return replace(rows_of(data, kept), notes=(*data.notes, Note(note, "sample")))


def rows_of(data: Dataset, rows: Ints) -> Dataset:
    """The rows at these positions."""
    by_row = {name: getattr(data, name) for name in ("X", "y", "groups", "parts", "written")}
    changes = {name: values.iloc[rows] for name, values in by_row.items() if values is not None}
    if data.relatives is not None:
        changes["relatives"] = replace(data.relatives, groups=data.relatives.groups.iloc[rows])
    return replace(data, **changes)


def partition(y: Any, shares: Sequence[float], seed: int, groups: Any = None) -> list[Ints]:
    """Divide row positions into shuffled parts with these shares of each class. Equal shares make folds.

    Without groups, a class reaches every part if it has the rows, and the first parts otherwise.
    """
    rng = np.random.default_rng(seed)
    wanted = np.asarray(shares, dtype=float) / sum(shares)
    part = _assign_rows(y, wanted, rng) if groups is None else _assign_groups(y, groups, wanted, rng)
    return [rng.permutation(np.flatnonzero(part == index)) for index in range(len(wanted))]


def group_indices(groups: Any, n_rows: int) -> Ints | None:
    """Each row's group as a whole number. A row without a group is a group of its own."""
    if groups is None:
        return None
    if np.shape(groups) != (n_rows,):
        raise UserError(f"groups needs one value for each of the {n_rows} rows; got shape {np.shape(groups)}.")
    return numbered_groups(np.asarray(groups))


def _rows_by_class(y: Any) -> list[Ints]:
    # Classes in order of appearance, so that renaming a class does not move a row.
    codes, labels = pd.factorize(np.asarray(y))
    return [np.flatnonzero(codes == code) for code in range(len(labels))]


def _assign_rows(y: Any, shares: Floats, rng: np.random.Generator) -> Ints:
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


def _assign_groups(y: Any, groups: Any, shares: Floats, rng: np.random.Generator) -> Ints:
    """Give each group to the part that is least full of the group's classes.

    The order is random. Largest first would match the shares better, but with few groups would ignore the seed.
    """
    labels = pd.factorize(np.asarray(y))[0]
    group = group_indices(groups, len(labels))
    assert group is not None
    counts = np.zeros((group.max() + 1, labels.max() + 1))
    np.add.at(counts, (group, labels), 1)
    quota = shares[:, None] * counts.sum(axis=0)
    filled = np.zeros_like(quota)
    part_of = np.zeros(len(counts), dtype=int)
    for index in rng.permutation(len(counts)):
        part_of[index] = ((filled / quota) @ counts[index]).argmin()
        filled[part_of[index]] += counts[index]
    return part_of[group]
