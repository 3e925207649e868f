"""Members that read their answers from columns of saved predictions."""

import re
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from dessandbox.arrays import Bools, Floats, Ints, Labels, plain_labels
from dessandbox.data.reading.column import Column
from dessandbox.data.reading.columns import read_column
from dessandbox.data.reading.numbers import Readings
from dessandbox.errors import UserError
from dessandbox.pool.member import Member
from dessandbox.pool.views import OwnView

# For each member, its column of labels, or the column of each class's probability.
Sources = Mapping[str, Hashable | Mapping[Any, Hashable]]

ROUNDING, MAX_ROUNDING = 0.005, 0.05  # the error allowed in a probability with two decimals, and in a row's sum
NOISE = 1e-5  # single-precision error, which is not corrected
POSITIVE = ("1.0", "true", "yes")  # of two classes, the one that a probability is for, if its column names none


@dataclass(frozen=True, eq=False)
class SavedLabels:
    """A classifier that reads its predictions from the `columns`. Its `classes_` are indices into `labels`."""

    name: str
    columns: tuple[Hashable, ...]
    labels: Labels
    classes_: Ints

    def predict(self, rows: Any) -> Ints:
        cells = self._cells(rows, self.columns[0])
        found = positions(cells, self.labels)
        if (found < 0).any():
            row = int(found.argmin())
            value = cells.iloc[row : row + 1].tolist()[0]
            cause = f"{value!r} is none of the classes {self.labels[:10].tolist()}."
            if isinstance(value, float) and value % 1:
                cause += f" For a probability, give its class: { {self.labels.tolist()[-1]: cells.name} }."
            raise self._error(cells, row, cause)
        return found

    def _cells(self, rows: Any, column: Hashable) -> pd.Series:
        if not isinstance(rows, pd.DataFrame) or column not in rows:
            raise UserError(f"Member {self.name!r} reads the column {column!r}, which these rows lack.")
        return rows[column]

    def _error(self, cells: pd.Series, row: int, cause: str) -> UserError:
        if gaps_in([cells.iloc[row]])[0] and cells.iloc[row] not in (np.inf, -np.inf):
            cause = "the cell is empty. Fill the gap, or drop the row."
        return UserError(f"Member {self.name!r}, row {cells.index[row]}, column {cells.name!r}: {cause}")


@dataclass(frozen=True, eq=False)
class SavedProbabilities(SavedLabels):
    """Its `columns` are in the order of `classes_`. With two classes, one may be None: it gets 1 - p."""

    def predict(self, rows: Any) -> Ints:
        return self.classes_[self.predict_proba(rows).argmax(axis=1)]

    def predict_proba(self, rows: Any) -> Floats:
        read = [column for column in self.columns if column is not None]
        proba = np.column_stack([self._probabilities(self._cells(rows, column)) for column in read])
        if len(read) < len(self.columns):
            return np.insert(proba, self.columns.index(None), 1 - proba[:, 0], axis=1)
        sums = proba.sum(axis=1, keepdims=True)
        if (wrong := np.abs(sums - 1) > min(ROUNDING * len(read), MAX_ROUNDING) + NOISE).any():
            raise UserError(
                f"Member {self.name!r}, row {rows.index[wrong.argmax()]}: the probabilities in "
                f"{', '.join(map(repr, read[:10]))} sum to {sums[wrong][0]:.4g}, and not to 1. "
                "A member needs one column for each class."
            )
        return proba / np.where(np.abs(sums - 1) > NOISE, sums, 1)

    def _probabilities(self, cells: pd.Series) -> Floats:
        values = _numbers(cells)
        if (wrong := ~((values >= -NOISE) & (values <= 1 + NOISE))).any():
            row = int(wrong.argmax())
            cause = f"{values[row]:g} is not between 0 and 1. Turn logits or percentages into probabilities first."
            raise self._error(cells, row, f"{cells.iloc[row]!r} is no number." if np.isnan(values[row]) else cause)
        return values.clip(0, 1)


def columns_in(sources: Sources) -> tuple[Hashable, ...]:
    """Every column that the members read."""
    each = (source.values() if isinstance(source, Mapping) else [source] for source in sources.values())
    return tuple(dict.fromkeys(column for columns in each for column in columns))


def saved_members(sources: Sources, labels: Labels) -> tuple[tuple[Member, ...], Labels]:
    """The members and their classes. A member with a column for each of the `labels` may add further classes."""
    by_class = {name: source for name, source in sources.items() if isinstance(source, Mapping) and len(labels)}
    for keys in (pd.Series(list(source)) for source in by_class.values()):
        found = positions(keys, labels)
        if len(set(found) - {-1}) == len(labels) and isinstance(keys[0], str) == isinstance(labels[0], str):
            labels = np.union1d(labels, keys[found < 0]) if (found < 0).any() else labels
    members = []
    for name, source in sources.items():
        reader = SavedLabels(name, columns_in({name: source}), labels, np.arange(len(labels)))
        reader = _probability_reader(name, by_class[name], labels) if name in by_class else reader
        family = "Saved probabilities" if isinstance(source, Mapping) else "Saved labels"
        members.append(Member(name, family, reader, reader.classes_, OwnView(None)))
    return tuple(members), labels


def _probability_reader(name: str, source: Mapping[Any, Hashable], labels: Labels) -> SavedProbabilities:
    found = positions(pd.Series(list(source), dtype=object), labels)
    columns: dict[int, Hashable] = dict(zip(found.tolist(), source.values(), strict=True))
    if len(columns) == 1 and len(labels) == 2:
        columns[1 - found[0]] = None
    if (found < 0).any() or len(columns) < max(2, len(source)):
        raise UserError(
            f"Member {name!r} has probabilities for {list(source)[:10]}, but the classes are {labels[:10].tolist()}. "
            "It needs one column for each class. With two classes, one column will do."
        )
    return SavedProbabilities(name, tuple(columns[code] for code in sorted(columns)), labels, np.sort([*columns]))


def labels_in(sources: Sources, rows: pd.DataFrame) -> pd.Series:
    """The labels that the members predict, which serve as the classes when the true labels are not known."""
    said = (list(one) if isinstance(one, Mapping) else rows.get(one, []) for one in sources.values())
    labels = plain_labels(pd.Series([label for some in said for label in some]).dropna())
    if labels.nunique() < 2:
        raise UserError("These rows do not show the pool's classes. Give them: Pool.from_columns(..., classes=[...]).")
    return labels


def sources_by_name(rows: pd.DataFrame, labels: Labels) -> Sources:
    """The members in these columns. Probabilities go by the class in their names, as in net_yes and net_no."""
    groups: dict[str, dict[Any, Hashable]] = {}
    for column, cells in rows.items():
        if (named := _class_in(str(column), labels)) and np.isfinite(_numbers(cells)).mean() > 0.5:
            groups.setdefault(named[0], {}).setdefault(named[1], column)
    # Among model0, model1 and model2, the digits number the models.
    loose = {re.sub(r"[\W_]*\d+$", "", str(c)) for c in rows if not any(c in one.values() for one in groups.values())}
    groups = {name: group for name, group in groups.items() if name in rows or name not in loose}
    sources: dict[str, Any] = {}
    for column in rows:
        name, group = next(((name, group) for name, group in groups.items() if column in group.values()), ("", {}))
        cells = [rows[one] for one in group.values()] or [rows[column]]
        values = np.column_stack([_numbers(one) for one in cells])
        # Whole numbers are labels, unless they are a full tree's probabilities: one 1 in each row.
        is_one_hot = len(group) > 1 and (values.sum(axis=1) == 1).mean() > 0.99
        if not is_one_hot and not (values[np.isfinite(values)] % 1).any():
            sources[str(column)] = column
        elif group:
            sources[name if name and name not in rows else str(cells[0].name)] = group
        elif len(labels) == 2 and _keys(labels)[1] in POSITIVE:
            sources[str(column)] = {labels.tolist()[1]: column}
        else:
            raise UserError(
                f"The column {column!r} holds no labels. If it holds probabilities, put their class in its name: "
                f"'{column}_{labels[0]}' if they are for {labels[0]}, '{column}_{labels[-1]}' if for {labels[-1]}."
            )
    return sources


def describe(sources: Sources) -> str:
    """A sentence on how the columns were grouped into members, for a user who only listed them."""
    each = (
        f"{name}, with "
        + " and ".join(f"P({label}) in {column!r}" for label, column in list(source.items())[:3])
        + (" and so on" if len(source) > 3 else "")
        if isinstance(source, Mapping)
        else f"{name}, with labels"
        for name, source in list(sources.items())[:10]
    )
    return f"The members are {'; '.join(each)}{'; and more' if len(sources) > 10 else ''}."


def _class_in(name: str, labels: Labels) -> tuple[str, Any] | None:
    """Split a name such as net_yes into the rest and a class. If several match, the last and longest is taken."""
    found = []
    for label in labels.tolist():
        words = r"[\W_]*".join(map(re.escape, re.split(r"[\s_.]+", str(label))))
        before = r"(?<![^\W_])" if str(label)[:1].isalpha() else r"(?<!\d)"  # p0 and p1
        for match in re.finditer(rf"{before}{words}(?![^\W_])", name, re.IGNORECASE):
            rest = (name[: match.start()] + name[match.end() :]).strip(" _.:=-()[]")
            found.append((match.end(), len(match[0]), rest, label))
    return max(found)[2:] if found else None


def positions(cells: pd.Series, labels: Labels) -> Ints:
    """Each cell's position among the `labels`, or -1. Spellings that the reader merges, such as Yes and yes, match."""
    codes, distinct = pd.factorize(cells.to_numpy())
    exact = {label: place for place, label in enumerate(labels.tolist())}
    found = [exact.get(value, -1) for value in distinct.tolist()]
    if -1 in found:
        alike = {key: place for place, key in enumerate(_keys(labels))}
        found = [alike.get(key, -1) if at < 0 else at for at, key in zip(found, _keys(distinct), strict=True)]
    return np.array([*found, -1])[codes]


def gaps_in(values: Iterable[Any]) -> Bools:
    """Mark the values that the reader takes as missing."""
    column = _read_as_text("" if pd.isna(value) else value for value in values)[0]
    return column.gaps[column.codes]


def _read_as_text(values: Iterable[Any]) -> tuple[Column, Readings | None]:
    """The values as the reader would take them from a file."""
    return read_column("", pa.array(list(map(str, values)), pa.string()))


def _keys(values: Iterable[Any]) -> list[str]:
    column = _read_as_text(values)[0]
    keys = np.where(np.isnan(column.values), column.keys, column.values.astype(str))  # 007 may come as 7
    return keys[column.codes].tolist()


def _numbers(cells: pd.Series) -> Floats:
    """The cells as numbers, with NaN where a cell is not a number."""
    if cells.dtype.kind in "biuf":
        return cells.to_numpy(float, na_value=np.nan)
    column, readings = _read_as_text(cells)
    assert readings is not None
    return readings.values(comma=readings.lead_of_comma > 0)[column.codes]
