"""The features of a table: their tidy values, and the columns that turn out to be none."""

import shlex
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency

from dessandbox import work
from dessandbox.arrays import Bools
from dessandbox.data import leaks
from dessandbox.data.dataset import DataError
from dessandbox.data.notes import Note, NoteList, rows_in_words
from dessandbox.data.predictions.right_or_wrong import columns_on_who_was_right
from dessandbox.data.reading import limits
from dessandbox.data.reading.column import VECTOR_KINDS, Column
from dessandbox.data.reading.columns import UNEQUAL_LISTS, listed
from dessandbox.data.reading.fields import Field
from dessandbox.data.reading.identifiers import is_prose
from dessandbox.data.roles import CHOSEN, Roles

CONSTANT = "it is constant"
_KNOWN_LATER = "Leave it out if it is not known at the time of prediction."


@dataclass(frozen=True)
class Features:
    """The tidy features `X`, how each was read (`fields`), and why the other columns are `left_out`."""

    X: pd.DataFrame
    fields: dict[Hashable, Field]
    left_out: dict[Column, str]


def make_features(roles: Roles, y: pd.Series, kept: Bools, rare: list[Any], notes: NoteList) -> Features:
    """The features of the `kept` rows, whose labels are `y`. The rows of the `rare` classes were dropped."""
    values, fields, left_out, width = {}, {}, dict(roles.ignored), 0
    remarks: dict[Column, list[str]] = {}
    declared = {*roles.declared, *(roles.pixels.columns if roles.pixels else ())}
    for done, (column, kind) in enumerate(roles.features.items()):
        work.report("Making the features", done, len(roles.features))
        is_declared = column in declared
        spelled = _with_its_case(column, y, kept) if kind == "category" and not is_declared else column
        field = Field.of(spelled, kind, as_written=is_declared)
        if column.given is not None and kind != "embedding" and field.fits(column.given.dtype):
            cells = column.given.array[kept]
        else:
            cells = field.apply(column)[0].array[kept]
        levels = _levels(pd.Series(cells), kind)
        if is_declared and kind != "category" and not levels:
            raise DataError(f"The column {column.name!r} holds no {kind}s, so its type cannot be {kind}.")
        if levels < 2 and not is_declared:
            left_out[column] = CONSTANT
            continue
        values[column.label], fields[column.label] = cells, field
        width += field.width or (levels if levels > 2 else 1)
        remarks[column] = _remarks_on_reading(spelled, kind, is_declared)
    if width * len(y) > limits.MAX_CELLS and roles.target.given is None:
        raise DataError(
            f"With a column for each category, the table has {width * len(y):,} cells; the limit is "
            f"{limits.MAX_CELLS:,}. Leave out columns with many categories."
        )

    X = pd.DataFrame(values, y.index)
    by_label = {column.label: column for column in remarks}
    vectors = [label for label in X if fields[label].kind in VECTOR_KINDS]
    copies = leaks.copies_of_target(X.drop(columns=vectors), y)
    if roles.predictions:
        saved = pd.DataFrame({column.label: roles.as_written(column).array[kept] for column in roles.predictions})
        classes = np.unique([*y.unique(), *rare])
        copies = columns_on_who_was_right(X.drop(columns=vectors), y, saved, roles.marks, classes) | copies
    for label, why in copies.items():
        column = by_label[label]
        if column not in declared:
            left_out[column] = why
            types = {other.name: kind for other, kind in roles.declared.items()} | {column.name: column.kind}
            notes.add_precaution(note_on_left_out([column], why), column, f"Keep {column.name!r}", {"types": types})
    X = X.drop(columns=[column.label for column in remarks if column in left_out])

    for column, sentences in remarks.items():
        for sentence in sentences if column not in left_out else ():
            notes.add(Note(sentence), column)
    _point_out_leaks(X.drop(columns=vectors), y, by_label, notes)
    if gaps := X.drop(columns=vectors).isna().to_numpy().sum():
        sentence = f"Missing cells: {gaps:,}. A number becomes the training median, and a category gets its own code."
        notes.add(Note(sentence))
    return Features(X, {label: fields[label] for label in X}, left_out)


def note_on_left_out(columns: list[Column], why: str, most: int = 30) -> Note:
    """Says that these columns are no features, and how to keep one."""
    sentence = f"Left out {listed(columns, most)}: {why}."
    if why == CHOSEN:
        return Note(sentence)
    column = columns[0]
    if not column.n_values or why == UNEQUAL_LISTS:
        return Note(sentence, "caution")
    kind = column.kind
    if kind == "ignore" and is_prose(column):
        kind = "text"
    elif kind == "ignore":
        kind = "category" if column.strays.any() else "number"
    reading = {"types": {column.name: kind}}
    flag = shlex.quote(f"{column.name}={kind}")
    which = "one" if len(columns) > 1 else "it"
    return Note(sentence, "caution", f"To keep {which}, set its type to {kind}: reading={reading}, or --type {flag}.")


def _with_its_case(column: Column, y: pd.Series, kept: Bools) -> Column:
    """The column, with upper and lower case kept apart if they mean something, as in the genotypes AA, Aa and aa.

    They do if nothing else tells its values apart, or if two such spellings go with clearly different classes.
    """
    cased = replace(column, keeps_case=True)
    merged_values, values = pd.Series(column.spellings()), pd.Series(cased.spellings())
    if values.nunique() == merged_values.nunique():
        return column
    if merged_values.nunique() == 1:
        return cased
    codes = column.codes[kept]
    rows = pd.DataFrame({"merged": merged_values.array[codes], "value": values.array[codes], "label": y.array})
    for _, same in rows.groupby("merged"):
        counts = pd.crosstab(same.value, same.label.to_numpy())
        counts = counts[counts.sum(axis=1) >= 10]  # a rarer spelling is a typing error
        counts = counts.loc[:, counts.sum() > 0]
        if min(counts.shape) > 1 and chi2_contingency(counts).pvalue < 1e-4:
            return cased
    return column


def _levels(cells: pd.Series, kind: str) -> int:
    """The number of categories, with missing as one. Values of other types are counted only up to two."""
    if kind == "category":
        return cells.nunique() + cells.hasnans
    if kind == "text":
        return min(2, cells[cells != ""].nunique())
    if kind == "embedding":
        vectors = cells.dropna()
        return 1 + any(not np.array_equal(one, vectors.iloc[0]) for one in vectors) if len(vectors) else 0
    return 1 + int(cells.min() != cells.max()) if cells.count() else 0


def _remarks_on_reading(column: Column, kind: str, is_declared: bool) -> list[str]:
    if kind in VECTOR_KINDS:
        return []
    if kind == "category":
        merged = "" if is_declared else column.merged_spellings()
        return [merged] if merged else []
    remarks = []
    if kind == "date" and "%" in column.notation.dates:
        remarks.append(f"Read the dates in {column.name!r} as {column.notation.dates}.")
    if kind == "number" and column.notation.clock:
        remarks.append(f"Read the times in {column.name!r} as hours, so 10:30 is 10.5.")
    unread = (pd.isna(column.read_as(kind)) & ~column.gaps) | np.isinf(column.values)
    if unread.any():
        examples = ", ".join(repr(text[:30]) for text in column.written_at(unread)[:3])
        rows, wanted = rows_in_words(column.counts[unread].sum()), "date" if kind == "date" else "finite number"
        remarks.append(f"In {column.name!r}, {rows} with no {wanted} ({examples}) count as missing.")
    return remarks


def _point_out_leaks(X: pd.DataFrame, y: pd.Series, columns: dict[Hashable, Column], notes: NoteList) -> None:
    sorting = leaks.leaking_columns(X, y)
    for label in sorting:
        column = columns[label]
        sentence = f"{column.name!r} alone gives away the target. {_KNOWN_LATER}"
        if column.n_values < len(y) / 2:
            sentence += " If it names subjects, such as patients, make it the group."
        notes.add(Note(sentence, "caution"), column)
    for label, share in leaks.leaking_gaps(X.drop(columns=sorting), y).items():
        column = columns[label]
        sentence = f"Whether {column.name!r} is filled gives away {share:.1%} of the classes. {_KNOWN_LATER}"
        notes.add(Note(sentence, "caution"), column)
