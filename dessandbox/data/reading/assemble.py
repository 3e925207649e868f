"""From typed columns to a data set, with a note on every change."""

import shlex
from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from dessandbox import work
from dessandbox.arrays import Bools, Ints
from dessandbox.data.dataset import PARTS, DataError, Dataset, Precaution
from dessandbox.data.reading import leaks, limits, related
from dessandbox.data.reading.column import KINDS, NO_VALUE, Column
from dessandbox.data.reading.columns import FREE_TEXT, Columns, listed
from dessandbox.data.reading.fields import Field
from dessandbox.data.reading.near_copies import find_near_copies
from dessandbox.data.reading.parts import find_parts, notes_on_parts, read_parts
from dessandbox.data.reading.settings import Reading
from dessandbox.data.reading.target import choose_target, why_not_target

_CHOSEN = "you chose so"


def assemble(
    table: Columns, name: str, reading: Reading, group: Column | None = None, every_class: bool = False
) -> Dataset:
    """The data set that `reading` makes of a table's columns.

    A `group` given here overrides `reading`. With `every_class`, no class is merged or dropped as too rare.
    """
    return _Assembly(table, reading).dataset(name, group, every_class)


class _Assembly:
    def __init__(self, table: Columns, reading: Reading) -> None:
        if wrong := [kind for _, kind in reading.types if kind not in KINDS]:
            raise DataError(f"A column's type must be one of {', '.join(KINDS)}; got {wrong[0]!r}.")
        self.table, self.reading, self.notes = table, reading, list(table.notes)
        self.chosen = {table.find(column): kind for column, kind in reading.types}
        self.predictions = list(dict.fromkeys(map(table.find, reading.predictions)))
        self.precautions: list[Precaution] = []

    def dataset(self, name: str, group: Column | None, every_class: bool) -> Dataset:
        if group is None and self.reading.group:
            group = self.table.find(self.reading.group)
        target, parts_column = self._target_and_parts(group)
        if both := [column for column in self.predictions if column in (target, group, parts_column)]:
            raise DataError(f"{both[0].name!r} cannot hold predictions and be the target, the group or the parts too.")
        as_written = every_class or self.chosen.get(target) == "category"
        y = target.labels(as_written)
        others = [column for column in self.table.columns if column not in (target, parts_column, *self.predictions)]
        with_index = [*others, *self.table.index]
        group = self._group(group, with_index, y)
        groups = np.arange(len(y)) if group is None else leaks.group_codes(group)
        least = 1 if every_class else limits.MIN_CLASS_SIZE
        labelled = y.notna().to_numpy()
        y, kept = _labels(target, y, as_written, None if group is None else groups, least, self.notes)
        if target.given is None:
            y.index = pd.Index(self.table.positions[kept])
        X, fields = self._features([column for column in others if column is not group], kept, y.index)
        X = self._without_leaks(X, y)
        by = self._with_related(X, y, with_index, kept, pd.Series(groups[kept], y.index, name=group and group.name))
        parts = None if parts_column is None else self._parts(parts_column, kept, y.index, by)

        columns = [column for column in self.table.columns if column is not target]
        fields = {c.label: fields[c.label] if c.label in X else Field("ignore") for c in columns}
        plain = {c.label for c in columns if fields[c.label].kind == c.kind == "number" and c.given is None}
        untidy = {c.label: self._as_written(c).array[kept] for c in columns if c.label not in plain}
        written = pd.DataFrame(untidy, y.index + 1 if target.given is None else y.index)
        identifiers = tuple(c.label for c in columns if c.label not in X and c.reason != FREE_TEXT)
        predictions = tuple(column.label for column in self.predictions)
        rare = target.labels(as_written) if target.given is None else target.given
        data = Dataset(X, y, name, tuple(self.notes), by, tuple(self.precautions), parts, as_is=True)
        data = replace(data, predictions=predictions, rare_classes=tuple(rare[labelled & ~kept].unique().tolist()))
        return replace(data, identifiers=identifiers, fields=fields, written=written)

    def _as_written(self, column: Column) -> pd.Series:
        """A column as fitted models get it: a DataFrame's unchanged, and a file's as numbers, booleans or text."""
        if column.given is not None:
            return column.given
        has_codes = self.chosen.get(column) == "category" and column.is_padded
        if not (column.declared or has_codes or column.strays.any()):
            return pd.Series(column.numbers())
        if column.is_boolean:
            return Field.of(column, "category").apply(column)[0]
        # A predicted class may be called "None".
        gaps = np.isin(column.written, NO_VALUE) if column in self.predictions else column.gaps
        texts = pd.Series(column.written).mask(gaps).astype("category" if column.kind == "category" else "str")
        return texts.iloc[column.codes]

    def _add_precaution(self, precaution: Precaution, advice: str) -> None:
        self.precautions.append(precaution)
        self.notes.append(f"{precaution.sentence} {advice}")

    def _split_by(self, rows: str, groups: Ints) -> None:
        sentence = (
            f"{rows} stay on one side of every split ({groups.max() + 1:,} groups), "
            "since related rows on both sides would inflate the scores."
        )
        advice = 'To split by row, give reading={"group": False}, or --no-group.'
        self._add_precaution(Precaution(sentence, "Split by row", {"group": False}), advice)

    def _target_and_parts(self, group: Column | None) -> tuple[Column, Column | None]:
        table, reading = self.table, self.reading
        target, why = None if reading.target is None else table.find(reading.target), "you chose it"
        free = [column for column in table.columns if column not in self.predictions] or table.columns
        if isinstance(reading.parts, str):
            parts_column: Column | None = table.find(reading.parts)
            if parts_column in (target, group):
                raise DataError(f"{reading.parts!r} cannot name the parts and be the target or the group as well.")
        else:  # a column that the user gave a type or a role keeps it
            parts_column = find_parts([c for c in free if c not in (target, group, table.target, *self.chosen)])
        if target is None:
            target, why = choose_target(replace(table, columns=[c for c in free if c is not parts_column]))
        if target is group:
            raise DataError(f"{target.name!r} cannot be both the target and the group.")
        if target.given is None:  # labels given in Python are taken to be classes
            if problem := why_not_target(target, self.chosen.get(target) == "category"):
                raise DataError(f"The target {target.name!r} {problem}.")
            self.notes.append(f"The target is {target.name!r}, because {why}.")
        return target, parts_column

    def _group(self, group: Column | None, others: list[Column], y: pd.Series) -> Column | None:
        if group is not None:
            count = leaks.group_codes(group).max() + 1
            self.notes.append(f"Rows with the same {group.name!r} stay on one side of every split ({count:,} groups).")
        elif self.reading.group is None:
            # A column that the user made a feature stays one.
            free = [column for column in others if self.chosen.get(column, "ignore") == "ignore"]
            group = leaks.find_group(free, y) or leaks.find_hidden_group(free, self.table.unnamed_index, y)
            if group is not None:
                self._split_by(f"Rows with the same {group.name!r}", leaks.group_codes(group))
        if group is None:
            self.notes += [
                f"Values of {column.name!r} repeat. If its rows belong together (a patient, a speaker), make it the "
                "group: a split by row puts near copies on both sides, which inflates local methods' scores."
                for column in [column for column in others if column.is_identifier and leaks.repeats(column)][:3]
            ]
        elif leaks.is_merged(group):
            self.notes.append(f"Each row without a {group.name!r} belongs with the row above, as under merged cells.")
        elif alone := int(group.counts[group.gaps].sum()):
            self.notes.append(f"Each row without a {group.name!r} is a group of its own ({_rows(alone)}).")
        return group

    def _with_related(
        self, X: pd.DataFrame, y: pd.Series, columns: list[Column], kept: Bools, by: pd.Series
    ) -> pd.Series | None:
        """Merge the groups `by` that share duplicate rows or a stretch of time. An unnamed `by` means no groups."""
        times = {c: pd.Series(time[kept]) for c in columns if (time := related.time_of(c)) is not None}
        series = [c.codes[kept] for c in columns if c.kind == "category" or (c.is_identifier and leaks.repeats(c))]
        undated = X.drop(columns=[c.label for c in times], errors="ignore")  # a row may be entered again another day
        unsure = {c.name: pd.Series(c.numbers()[kept]) for c in columns if related.may_be_time(c)}
        n_values = pd.Series({c.label: c.n_values for c in columns if c.label in undated}, dtype=int)
        guards: dict[str, Any] = {
            "copies": partial(related.find_copies, undated),
            "near copies": partial(find_near_copies, undated, n_values),
            "time": partial(related.find_stretches, {c.name: time for c, time in times.items()}, unsure, series[:20]),
        }
        labels = pd.factorize(y)[0]
        for name, find in guards.items() if self.reading.group is not False else ():
            rows, groups = "", pd.factorize(by)[0]
            for rows, found in find(labels, groups):
                if leaks.can_split(labels, joined := related.joined(groups, found)):
                    self._split_by(rows, joined)
                    by = pd.Series(joined, y.index, name=f"{by.name} and {name}" if by.name else name)
                    break
            else:
                self.notes += [f"Scores may be inflated. {rows} would make too few groups to split."] if rows else []
        return None if by.name is None else by

    def _parts(self, column: Column, kept: Bools, index: pd.Index, groups: pd.Series | None) -> pd.Series | None:
        if self.reading.parts is False:
            self.notes.append(f"{column.name!r} names parts, which you chose not to use, and is not a feature.")
            return None
        parts = read_parts(column)[kept].set_axis(index)
        sizes = ", ".join(f"{(parts == part).sum():,} {part}" for part in PARTS)
        sentence = f"{column.name!r} names the parts ({sizes} rows), and is not a feature."
        advice = 'To split at random, give reading={"parts": False}, or --no-parts.'
        self._add_precaution(Precaution(sentence, "Split at random", {"parts": False}), advice)
        self.notes += notes_on_parts(parts, int(column.gaps[column.codes][kept].sum()), groups)
        return parts

    def _features(
        self, columns: list[Column], kept: Bools, index: pd.Index
    ) -> tuple[pd.DataFrame, dict[Hashable, Field]]:
        features, fields, left_out, width = {}, {}, dict[str, list[Column]](), 0
        for done, column in enumerate(columns):
            work.report("Making the features", done, len(columns))
            kind, chosen = self.chosen.get(column, column.kind), column in self.chosen
            if kind == "ignore":
                left_out.setdefault(_CHOSEN if chosen else column.reason, []).append(column)
                continue
            field = fields[column.label] = Field.of(column, kind, as_written=chosen)
            is_tidy = column.given is not None and field.fits(column.given.dtype)
            values = (column.given if is_tidy and column.given is not None else field.apply(column)[0]).array[kept]
            levels = _levels(pd.Series(values), kind)
            if chosen and kind != "category" and not levels:
                raise DataError(f"The column {column.name!r} holds no {kind}s, so its type cannot be {kind}.")
            if levels < 2 and not chosen:
                left_out.setdefault("it is constant", []).append(column)
                continue
            self.notes += (
                _notes_on_unread(column, kind) if kind != "category" else [] if chosen else _notes_on_merged(column)
            )
            features[column.label], width = values, width + (levels if levels > 2 else 1)
        told = [f"Left out {listed(group, 30)}: {why}.{_advice(group, why)}" for why, group in left_out.items()]
        self.notes += told
        if self.predictions:
            self.notes.append(f"Read as predictions, and not as features: {listed(self.predictions, 30)}.")
        # A user's own models may read a DataFrame's text.
        elif not features and not (FREE_TEXT in left_out and columns[0].given is not None):
            raise DataError(" ".join(["No feature is left.", *told]))
        if width * kept.sum() > limits.MAX_CELLS and columns[0].given is None:
            raise DataError(
                f"With a column for each category, the table has {width * kept.sum():,} cells; the limit is "
                f"{limits.MAX_CELLS:,}. Leave out columns with many categories."
            )
        X = pd.DataFrame(features, index)
        if gaps := X.isna().to_numpy().sum():
            self.notes.append(
                f"Missing cells: {gaps:,}. A number becomes the training median, and a category gets its own code."
            )
        return X, fields

    def _without_leaks(self, X: pd.DataFrame, y: pd.Series) -> pd.DataFrame:
        columns = {column.label: column for column in self.table.columns}
        copies, left_out = leaks.copies_of_target(X, y), []
        later = "Leave it out if it is not known at the time of prediction."
        for label in dict.fromkeys(copies + leaks.leaking_columns(X, y)):
            column, values = columns[label], X[label]
            numbers_rows = values.is_unique and values.dtype.kind in "iuf" and (values % 1 == 0).all()
            if column in self.chosen or not (label in copies or numbers_rows or column.kind == "date"):
                self.notes.append(f"{column.name!r} alone gives away the target. {later}")
                continue
            what = "its whole numbers all differ and" if numbers_rows else "its dates"
            why = "it is the target under another spelling"
            why = why if label in copies else f"{what} follow the classes, as row numbers do"
            undo = {"types": {other.name: kind for other, kind in self.chosen.items()} | {column.name: column.kind}}
            precaution = Precaution(f"Left out {column.name!r}: {why}.", f"Keep {column.name!r}", undo)
            self._add_precaution(precaution, _advice([column], why).strip())
            left_out.append(label)
        if left_out and len(left_out) == X.shape[1] and not self.predictions:
            raise DataError(f"No feature is left. {self.notes[-1]}")
        X = X.drop(columns=left_out)
        for label, share in list(leaks.leaking_gaps(X, y).items())[:20]:
            self.notes.append(
                f"Whether {columns[label].name!r} is filled gives away {share:.1%} of the classes. {later}"
            )
        if texts := [
            columns[label] for label in X if self.chosen.get(columns[label], columns[label].kind) == "category"
        ]:
            self.notes.append(f"Read as categories: {listed(texts)}.")
        return X


def _levels(cells: pd.Series, kind: str) -> int:
    """The number of categories, with missing as one. Distinct numbers and dates are counted only up to two."""
    if kind == "category":
        return cells.nunique() + cells.hasnans
    return 1 + int(cells.min() != cells.max()) if cells.count() else 0


def _advice(columns: list[Column], why: str) -> str:
    if why in (_CHOSEN, "it is empty"):
        return ""
    column, which = columns[0], "one" if columns[1:] else "it"
    kind = column.kind if column.kind != "ignore" else "category" if column.strays.any() else "number"
    flag = shlex.quote(f"{column.name}={kind}")
    return f" To keep {which}, set its type to {kind}: reading={ {'types': {column.name: kind}} }, or --type {flag}."


def _labels(
    column: Column, y: pd.Series, as_written: bool, groups: Ints | None, least: int, notes: list[str]
) -> tuple[pd.Series, Bools]:
    if unlabelled := int(y.isna().sum()):
        marks = sorted(set(column.written_at(np.unique(column.codes[y.isna()]))) - {"", "?"})
        hint = (
            f" That includes {', '.join(map(repr, marks))}; to keep it as a class, set the target's type to category."
        )
        notes.append(f"Dropped {_rows(unlabelled)} without a label.{hint if marks else ''}")
    if not as_written and isinstance(y.dtype, pd.CategoricalDtype):
        notes += _notes_on_merged(column)
    units = pd.Series(np.arange(len(y)) if groups is None else groups).groupby(y, observed=True).nunique()
    if len(rare := units.index[units < least]):
        notes.append(
            f"Dropped {_rows(y.isin(rare).sum())} of classes with under {least} "
            f"{'rows' if groups is None else 'groups'}, "
            f"too rare for the training, validation and test parts: {', '.join(map(repr, rare[:10].tolist()))}."
        )
    if len(units) - len(rare) < 2:
        raise DataError(
            f"The target {column.name!r} needs two classes with at least {least} "
            + ("rows each" if groups is None else f"groups each, and the group column has {groups.max() + 1} values")
            + f"; {len(units) - len(rare)} of its classes have that many."
            + (
                " To take every spelling as a class, set its type to category."
                if column.n_values < len(column.written) or _notes_on_merged(column)
                else ""
            )
        )
    kept = y.isin(units.index[units >= least]).to_numpy(dtype=bool)
    if column.given is None:
        dtype = "str" if isinstance(y.dtype, pd.CategoricalDtype) else "int64"
        return y[kept].astype(dtype).reset_index(drop=True).rename(column.name), kept
    # Each class keeps the user's own value for it. Of merged spellings that is the clean one, or else the most common.
    rows = np.flatnonzero(kept)
    is_clean = column.given.to_numpy(object, na_value=None)[rows] == y.to_numpy(object)[rows]
    classes, common = pd.factorize(y[kept])[0], column.counts[column.codes[rows]]
    usual = pd.Series(common + len(y) * is_clean, rows).groupby(classes).idxmax().to_numpy()
    return column.given.iloc[usual[classes]].set_axis(column.given.index[kept]), kept


def _notes_on_unread(column: Column, kind: str) -> list[str]:
    form = column.notation.dates
    notes = [f"Read the dates in {column.name!r} as {form}."] if kind == "date" and "%" in form else []
    if (odd := (pd.isna(column.read_as(kind)) & ~column.gaps) | np.isinf(column.values)).any():
        examples = ", ".join(repr(text[:30]) for text in column.written_at(odd)[:3])
        what = f"{_rows(column.counts[odd].sum())} with no {'date' if kind == 'date' else 'finite number'}"
        notes.append(f"In {column.name!r}, {what} ({examples}) count as missing.")
    return notes


def _notes_on_merged(column: Column) -> list[str]:
    pairs = [(a, b) for a, b in zip(column.written, column.spellings(), strict=True) if b is not None and a != b]
    examples = ", ".join(f"{a[:30]!r} as {b[:30]!r}" for a, b in pairs[:3])
    return [f"In {column.name!r}, merged spellings of the same value: {examples}."] if pairs else []


def _rows(n: int) -> str:
    return f"{n:,} row{'' if n == 1 else 's'}"
