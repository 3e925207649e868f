"""From typed columns to a data set, with an account of every change."""

import shlex
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from dessandbox import work
from dessandbox.arrays import Bools, Ints
from dessandbox.data.dataset import PARTS, DataError, Dataset, Precaution
from dessandbox.data.reading import leaks, limits
from dessandbox.data.reading.column import KINDS, Column
from dessandbox.data.reading.columns import Columns, listed
from dessandbox.data.reading.parts import account, find_parts, read_parts
from dessandbox.data.reading.settings import Reading
from dessandbox.data.reading.target import choose_target, objection


def assemble(table: Columns, name: str, reading: Reading) -> Dataset:
    """The data set that `reading` makes of a file's columns."""
    if isinstance(reading.parts, str):
        column: Column | None = table.find(reading.parts)
        if column in [table.find(given) for given in (reading.target, reading.group) if given]:
            raise DataError(f"{reading.parts!r} cannot name the parts and be the target or the group as well.")
    else:
        # A column that the user gave a type or a role keeps it.
        spoken_for = [table.find(given) for given in (reading.target, reading.group, *dict(reading.types)) if given]
        column = find_parts([column for column in table.columns if column not in (*spoken_for, table.target)])
    data, kept = _assemble(table, name, reading, column)
    if column is None:
        return data
    if reading.parts is False:
        return replace(
            data, notes=(*data.notes, f"Left out {column.name!r}: it names parts, which you chose not to use.")
        )
    parts = read_parts(column)[kept].reset_index(drop=True)
    sizes = ", ".join(f"{(parts == part).sum():,} {part}" for part in PARTS)
    sentence = f"{column.name!r} names the parts ({sizes} rows), and is not a feature."
    notes = [f"{sentence} To split at random, give parts=False, or --no-parts."]
    notes += account(parts, int(column.gaps[column.codes][kept].sum()), data.groups)
    precautions = (*data.precautions, Precaution(sentence, "Split at random", {"parts": False}))
    return replace(data, parts=parts, notes=(*data.notes, *notes), precautions=precautions)


def _assemble(table: Columns, name: str, reading: Reading, set_aside: Column | None) -> tuple[Dataset, Bools]:
    """Also gives the rows of the file that are kept."""
    features = [column for column in table.columns if column is not set_aside]
    target, types = reading.target, dict(reading.types)
    if wrong := [kind for kind in types.values() if kind not in KINDS]:
        raise DataError(f"A column's type must be one of {', '.join(KINDS)}; got {wrong[0]!r}.")
    chosen = {table.find(column): kind for column, kind in types.items()}
    if target is not None:
        label_column, why = table.find(target), "you chose it"
    else:
        label_column, why = choose_target(replace(table, columns=features))
    as_written = chosen.get(label_column) == "category"
    if problem := objection(label_column, as_written):
        raise DataError(f"The target {label_column.name!r} {problem}.")
    notes = [*table.notes, f"The target is {label_column.name!r}, because {why}."]
    precautions: list[Precaution] = []

    y = label_column.labels(as_written)
    others = [column for column in features if column is not label_column]
    if reading.group is None:
        # A column that the user made a feature stays one.
        group = leaks.find_group([column for column in others if chosen.get(column, "ignore") == "ignore"], y)
    else:
        group = None if reading.group is False else table.find(reading.group)
    if group is label_column:
        raise DataError(f"{label_column.name!r} cannot be both the target and the group.")
    groups = None if group is None else _groups(group, reading.group is None, notes, precautions)
    y, kept = _labels(label_column, y, as_written, groups, notes)
    X = _features([column for column in others if column is not group], chosen, kept, notes)
    X = _without_leaks(X, y, table, chosen, notes, precautions)
    if group is None or groups is None:
        notes += [
            f"Values of {column.name!r} repeat. If its rows belong together (a patient, a speaker), make it the "
            "group: a split by row puts near copies on both sides, and flatters local methods."
            for column in [column for column in others if column.is_identifier and leaks.repeats(column)][:3]
        ]
        return Dataset(X, y, name, tuple(notes), None, tuple(precautions)), kept
    return Dataset(X, y, name, tuple(notes), pd.Series(groups[kept], name=group.name), tuple(precautions)), kept


def _groups(column: Column, automatic: bool, notes: list[str], precautions: list[Precaution]) -> Ints:
    groups = leaks.group_codes(column)
    sentence = f"Rows with the same {column.name!r} stay on one side of every split ({groups.max() + 1:,} groups)"
    if automatic:
        sentence += ", since related rows on both sides would inflate the scores."
        precautions.append(Precaution(sentence, "Split by row", {"group": False}))
        notes.append(f"{sentence} To split by row, give group=False, or --no-group.")
    else:
        notes.append(f"{sentence}.")
    if alone := int(column.counts[column.gaps].sum()):
        notes.append(f"Each row without a {column.name!r} is a group of its own ({_rows(alone)}).")
    return groups


def _without_leaks(
    X: pd.DataFrame,
    y: pd.Series,
    table: Columns,
    chosen: Mapping[Column, str],
    notes: list[str],
    precautions: list[Precaution],
) -> pd.DataFrame:
    types = {column.name: kind for column, kind in chosen.items()}
    copies = leaks.copies_of_target(X, y)
    left_out = []
    for name in dict.fromkeys(copies + leaks.giveaways(X, y)):
        values = X[name]
        numbers_rows = values.is_unique and values.dtype == float and (values % 1 == 0).all()
        if name in types or not (name in copies or numbers_rows):
            notes.append(f"{name!r} alone gives away the target. Leave it out if it is known only afterwards.")
            continue
        if name in copies:
            sentence = f"Left out {name!r}: it is the target under another spelling."
        else:
            sentence = f"Left out {name!r}: its whole numbers all differ and follow the classes, as row numbers do."
        keep = {name: table.find(name).kind}
        precautions.append(Precaution(sentence, f"Keep {name!r}", {"types": types | keep}))
        notes.append(f"{sentence} To keep it, give types={keep}, or --type {shlex.quote(f'{name}={keep[name]}')}.")
        left_out.append(name)
    if len(left_out) == X.shape[1]:
        raise DataError(f"No feature is left. {notes[-1]}")
    X = X.drop(columns=left_out)
    categorical = set(X.select_dtypes("category").columns)
    if texts := [column for column in table.columns if column.name in categorical]:
        notes.append(f"Read as categories: {listed(texts)}.")
    return X


def _labels(
    column: Column, y: pd.Series, as_written: bool, groups: Ints | None, notes: list[str]
) -> tuple[pd.Series, Bools]:
    if unlabelled := int(y.isna().sum()):
        marks = sorted(set(column.written[np.unique(column.codes[y.isna()])]) - {"", "?"})
        hint = (
            f" That includes {', '.join(map(repr, marks))}; to keep it as a class, set the target's type to category."
        )
        notes.append(f"Dropped {_rows(unlabelled)} without a label.{hint if marks else ''}")
    if not as_written and isinstance(y.dtype, pd.CategoricalDtype):
        notes += _merges(column)
    units = pd.Series(np.arange(len(y)) if groups is None else groups).groupby(y, observed=True).nunique()
    if len(rare := units.index[units < limits.MIN_CLASS_SIZE]):
        notes.append(
            f"Dropped {_rows(y.isin(rare).sum())} of classes with under {limits.MIN_CLASS_SIZE} "
            f"{'rows' if groups is None else 'groups'}, "
            f"too rare for the training, validation and test parts: {', '.join(map(repr, rare[:10].tolist()))}."
        )
    if len(units) - len(rare) < 2:
        raise DataError(
            f"The target {column.name!r} needs two classes with at least {limits.MIN_CLASS_SIZE} "
            + ("rows each" if groups is None else f"groups each, and the group column has {groups.max() + 1} values")
            + f"; {len(units) - len(rare)} of its classes have that many."
        )
    kept = y.isin(units.index[units >= limits.MIN_CLASS_SIZE]).to_numpy(dtype=bool)
    dtype = "str" if isinstance(y.dtype, pd.CategoricalDtype) else "int64"
    return y[kept].astype(dtype).reset_index(drop=True).rename(column.name), kept


def _features(columns: list[Column], chosen: Mapping[Column, str], kept: Bools, notes: list[str]) -> pd.DataFrame:
    features, left_out = {}, dict[str, list[Column]]()
    width, gaps = 0, 0
    for done, column in enumerate(columns):
        work.report("Making the features", done, len(columns))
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
        if kind == "number":
            notes += _strays(column)
        elif column not in chosen:
            notes += _merges(column)
        features[column.name], width, gaps = values, width + columns_made, gaps + missing
    notes += [f"Left out {listed(group)}: {reason}." for reason, group in left_out.items()]
    if not features:
        raise DataError(" ".join(["No feature is left.", *notes[len(notes) - len(left_out) :]]))
    if width * kept.sum() > limits.MAX_CELLS:
        raise DataError(
            f"With a column for each category, the table has {width * kept.sum():,} cells; the limit is "
            f"{limits.MAX_CELLS:,}. Leave out columns with many categories."
        )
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


def _rows(n: int) -> str:
    return f"{n:,} row{'' if n == 1 else 's'}"
