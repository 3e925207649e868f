"""From typed columns to a data set, with an account of every change."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from dessandbox.arrays import Bools, Ints
from dessandbox.data.dataset import DataError, Dataset
from dessandbox.data.reading import limits
from dessandbox.data.reading.column import KINDS, Column
from dessandbox.data.reading.columns import Columns, listed
from dessandbox.data.reading.settings import Reading
from dessandbox.data.reading.target import choose_target, objection

PARTS = 3  # a class must reach the training, validation and test rows


def assemble(table: Columns, name: str, reading: Reading) -> Dataset:
    target, group, types = reading.target, reading.group, dict(reading.types)
    if wrong := [kind for kind in types.values() if kind not in KINDS]:
        raise DataError(f"A column's type must be one of {', '.join(KINDS)}; got {wrong[0]!r}.")
    chosen = {table.find(column): kind for column, kind in types.items()}
    label_column, why = (table.find(target), "you chose it") if target is not None else choose_target(table)
    group_column = None if group is None else table.find(group)
    if group_column is label_column:
        raise DataError(f"{label_column.name!r} cannot be both the target and the group.")
    as_written = chosen.get(label_column) == "category"
    if problem := objection(label_column, as_written):
        raise DataError(f"The target {label_column.name!r} {problem}.")

    notes = [*table.notes, f"The target is {label_column.name!r}, because {why}."]
    groups = None if group_column is None else _groups(group_column, notes)
    y, kept = _labels(label_column, as_written, groups, notes)
    others = [column for column in table.columns if column not in (label_column, group_column)]
    X = _features(others, chosen, kept, notes)
    for leak in _leaks(X, y):
        values = X[leak]
        if table.find(leak) not in chosen and values.is_unique and values.dtype == float and (values % 1 == 0).all():
            X = X.drop(columns=leak)
            notes.append(f"Left out {leak!r}: its whole numbers all differ and follow the classes, as row numbers do.")
        else:
            notes.append(f"{leak!r} alone gives away the target. Leave it out if it is known only afterwards.")
    if groups is None:
        notes += [
            f"Values of {column.name!r} repeat. If its rows belong together (a patient, a speaker), make it the "
            "group: a split by row puts near copies on both sides, and flatters local methods."
            for column in _repeating_identifiers(others)[:3]
        ]
    return Dataset(X, y, name, tuple(notes), None if groups is None else pd.Series(groups[kept], name=group))


def _repeating_identifiers(columns: list[Column]) -> list[Column]:
    return [c for c in columns if c.is_identifier and c.counts[~c.gaps].mean() > 1.05]


def _groups(column: Column, notes: list[str]) -> Ints:
    codes, distinct = pd.factorize(column.labels())
    notes.append(f"Rows with the same {column.name!r} stay on one side of every split ({len(distinct):,} groups).")
    if alone := int((codes < 0).sum()):
        notes.append(f"{_rows(alone)} without a group count as a group each.")
        codes[codes < 0] = len(distinct) + np.arange(alone)
    return codes


def _labels(column: Column, as_written: bool, groups: Ints | None, notes: list[str]) -> tuple[pd.Series, Bools]:
    y = column.labels(as_written)
    if unlabelled := int(y.isna().sum()):
        marks = sorted(set(column.written[np.unique(column.codes[y.isna()])]) - {"", "?"})
        hint = (
            f" That includes {', '.join(map(repr, marks))}; to keep it as a class, set the target's type to category."
        )
        notes.append(f"Dropped {_rows(unlabelled)} without a label.{hint if marks else ''}")
    if not as_written and isinstance(y.dtype, pd.CategoricalDtype):
        notes += _merges(column)
    units = pd.Series(np.arange(len(y)) if groups is None else groups).groupby(y, observed=True).nunique()
    if len(rare := units.index[units < PARTS]):
        notes.append(
            f"Dropped {_rows(y.isin(rare).sum())} of classes with under {PARTS} "
            f"{'rows' if groups is None else 'groups'}, "
            f"too rare for the training, validation and test parts: {', '.join(map(repr, rare[:10].tolist()))}."
        )
    if len(units) - len(rare) < 2:
        raise DataError(
            f"The target {column.name!r} needs two classes with at least {PARTS} "
            + ("rows each" if groups is None else f"groups each, and the group column has {groups.max() + 1} values")
            + f"; {len(units) - len(rare)} of its classes have that many."
        )
    kept = y.isin(units.index[units >= PARTS]).to_numpy(dtype=bool)
    dtype = "str" if isinstance(y.dtype, pd.CategoricalDtype) else "int64"
    return y[kept].astype(dtype).reset_index(drop=True).rename(column.name), kept


def _features(columns: list[Column], chosen: Mapping[Column, str], kept: Bools, notes: list[str]) -> pd.DataFrame:
    features, left_out = {}, dict[str, list[Column]]()
    width, gaps = 0, 0
    for column in columns:
        kind = chosen.get(column, column.kind)
        if kind == "ignore":
            left_out.setdefault("you chose so" if column in chosen else column.reason, []).append(column)
            continue
        if kind == "number":
            values = column.numbers()[kept]
            if np.isnan(values).all() and column in chosen:
                raise DataError(f"The column {column.name!r} holds no numbers, so its type cannot be number.")
            missing, varies, columns_made = (np.isnan(values).sum(), np.fmin.reduce(values) < np.fmax.reduce(values), 1)
        else:
            values = column.categories(as_written=column in chosen).array[kept].remove_unused_categories()
            levels = len(np.unique(values.codes))
            missing, varies, columns_made = values.isna().sum(), levels > 1, levels if levels > 2 else 1
        if not varies and column not in chosen:
            left_out.setdefault("it is constant", []).append(column)
            continue
        notes += _strays(column) if kind == "number" else [] if column in chosen else _merges(column)
        features[column.name], width, gaps = values, width + columns_made, gaps + missing
    notes += [f"Left out {listed(group)}: {reason}." for reason, group in left_out.items()]
    if not features:
        raise DataError(" ".join(["No feature is left.", *notes[len(notes) - len(left_out) :]]))
    if width * kept.sum() > limits.MAX_CELLS:
        raise DataError(
            f"With a column for each category, the table has {width * kept.sum():,} cells; the limit is "
            f"{limits.MAX_CELLS:,}. Leave out columns with many categories."
        )
    if texts := [column for column in columns if isinstance(features.get(column.name), pd.Categorical)]:
        notes.append(f"Read as categories: {listed(texts)}.")
    if gaps:
        notes.append(
            f"Missing cells: {gaps:,}. A number becomes the training median, and a category gets its own code."
        )
    return pd.DataFrame(features)


def _strays(column: Column) -> list[str]:
    odd = column.strays | np.isinf(column.values)
    if not odd.any():
        return []
    examples = ", ".join(repr(text[:30]) for text in column.written[odd][:3])
    return [
        f"In {column.name!r}, {_rows(column.counts[odd].sum())} with no finite number ({examples}) count as missing."
    ]


def _merges(column: Column) -> list[str]:
    pairs = [(a, b) for a, b in zip(column.written, column.spellings(), strict=True) if b is not None and a != b]
    examples = ", ".join(f"{a[:30]!r} as {b[:30]!r}" for a, b in pairs[:3])
    return [f"In {column.name!r}, merged spellings of the same value: {examples}."] if pairs else []


def _leaks(X: pd.DataFrame, y: pd.Series) -> list[str]:
    """Columns that, when the rows are sorted by them, leave the classes almost perfectly sorted too."""
    rows = np.random.default_rng(0).permutation(len(y))[:2000]
    labels = pd.factorize(y)[0][rows]
    by_chance = len(rows) * (1 - ((np.bincount(labels) / len(rows)) ** 2).sum())
    found = []
    for name, column in X.iloc[rows].items():
        categorical = isinstance(column.dtype, pd.CategoricalDtype)
        values = (column.cat.codes if categorical else column).to_numpy()
        order = np.argsort(values, kind="stable")
        changes = np.diff(labels[order]) != 0
        allowed = (changes & (np.diff(values[order]) != 0)).sum() if categorical else labels.max()
        if changes.sum() - allowed <= 0.04 * by_chance and allowed < len(rows) / 4:
            found.append(name)
    return found[:20]


def _rows(n: int) -> str:
    return f"{n:,} row{'' if n == 1 else 's'}"
