"""Working out what each column of a sheet is."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dessandbox import work
from dessandbox.arrays import Ints
from dessandbox.data.dataset import DataError
from dessandbox.data.notes import Note
from dessandbox.data.reading.column import NO_VALUE, Column
from dessandbox.data.reading.identifiers import FREE_TEXT, why_identifier
from dessandbox.data.reading.numbers import (
    Notation,
    Readings,
    date_format,
    is_date,
    is_missing,
    read_hours,
    read_numbers,
)
from dessandbox.data.reading.sheet import DECIMALS, FormatOptions, Sheet
from dessandbox.data.reading.typed import to_arrow
from dessandbox.data.reading.vectors import holds_number_lists, in_brief, read_vectors

_GAPS_AMONG_NUMBERS = (".", "-", "--", "–", "na", "n.a.")
UNEQUAL_LISTS = "its lists differ in length"


@dataclass(frozen=True)
class Columns:
    """A file's `columns`, with the `target` that its format declares, and `notes` on the reading so far.

    A DataFrame's `index` is never a feature, but may tell which rows are related.
    """

    columns: list[Column]
    target: Column | None
    notes: list[Note]
    sheets: list[str]
    positions: Ints  # of the rows in the file, from 0
    class_is_last: bool = False
    index: tuple[Column, ...] = ()

    def find(self, name: str | int) -> Column:
        """By name, whatever its case, or by number from 1."""
        wanted = str(name).strip()
        found = [c for c in self.columns if c.name == wanted]
        found = found or [c for c in self.columns if c.name.casefold() == wanted.casefold()]
        found = found or [c for number, c in enumerate(self.columns, start=1) if str(number) == wanted]
        if not found:
            raise DataError(f"There is no column {wanted!r}. The columns are {listed(self.columns, 15)}.")
        return found[0]

    def preview(self) -> pd.DataFrame:
        """The first rows and columns, as the file has them."""
        return pd.DataFrame({c.name: c.written_at(c.codes[:10]) for c in self.columns[:50]})


def listed(columns: list[Column], most: int = 6) -> str:
    """The first few names, for a message."""
    more = f" and {len(columns) - most:,} more" if len(columns) > most else ""
    return ", ".join(repr(column.name) for column in columns[:most]) + more


def read_frame(frame: pd.DataFrame, options: FormatOptions | None = None) -> Columns:
    """A DataFrame's typed columns. A Categorical counts as declared."""
    if frame.columns.has_duplicates:
        raise DataError(f"The column name {frame.columns[frame.columns.duplicated()][0]!r} is repeated.")
    given = [cells for _, cells in frame.items()]
    declared = {place for place, cells in enumerate(given) if isinstance(cells.dtype, pd.CategoricalDtype)}
    names = [str(name) or "unnamed 0" for name in frame]
    table = read_columns(
        Sheet(names, [*map(to_arrow, given)], [], None, declared, separator=","), options or FormatOptions()
    )
    for column, cells in zip(table.columns, given, strict=True):
        column.given = cells
    return table


def read_columns(sheet: Sheet, options: FormatOptions) -> Columns:
    """Give each column of `sheet` a distinct name, its values and a type."""
    if not sheet.columns or not len(sheet.columns[0]):
        raise DataError("The table has no rows of data.")
    notes = list(sheet.notes)
    names = _distinct_names(sheet.names, notes)
    read = work.serial_map(lambda at: read_column(names[at], sheet.columns[at]), range(len(names)), "Reading columns")
    for position, (column, _) in enumerate(read):
        if position in sheet.categories:
            column.declared, column.gaps = True, np.isin(column.written, NO_VALUE)
    numeric = [(column, readings) for column, readings in read if readings and _mostly_numbers(column)]
    _settle_decimals(numeric, options, sheet.separator, notes)
    columns, has_header = [column for column, _ in read], any(sheet.names)
    for position, column in enumerate(columns):
        work.report("Working out the columns' types", position, len(columns))
        _classify(column, is_unnamed_first=position == 0 and has_header and not sheet.names[0])
        if position in sheet.ignored:
            column.kind, column.reason = "ignore", "the file marks it as no feature"
    kept = [column for column, name in zip(columns, sheet.names, strict=True) if name or not column.gaps.all()]
    if not kept:
        raise DataError("The file has no values.")
    target = None if sheet.target is None else columns[sheet.target]
    positions = np.arange(len(sheet.columns[0])) if sheet.positions is None else sheet.positions
    return Columns(kept, target, notes, sheet.sheets, positions, sheet.class_is_last)


def _distinct_names(given: list[str], notes: list[Note]) -> list[str]:
    tidied = [" ".join(name.split()) or f"column {number}" for number, name in enumerate(given, start=1)]
    taken, seen, names = set(tidied), dict.fromkeys(tidied, 0), []
    for name in tidied:
        seen[name] += 1
        unique = name if seen[name] == 1 else f"{name} ({seen[name]})"
        while unique != name and unique in taken:
            unique += "'"
        taken.add(unique)
        names.append(unique)
    if repeated := [repr(name) for name, count in seen.items() if count > 1]:
        notes.append(Note(f"Numbered the repeats of the column name {', '.join(repeated[:6])}."))
    return names


def read_column(name: str, cells: pa.Array, known: Notation | None = None) -> tuple[Column, Readings | None]:
    """New rows are read in the notation that is `known` from the data."""
    if pa.types.is_dictionary(cells.type):
        codes = cells.indices.cast(pa.int64()).fill_null(len(cells.dictionary)).to_numpy()
        used, codes = np.unique(codes, return_inverse=True)
        cells = pa.concat_arrays([cells.dictionary, pa.nulls(1, cells.dictionary.type)]).take(used)
        column, readings = read_column(name, cells, known)
        column.codes = column.codes[codes]
        return column, readings
    if holds_number_lists(cells.type):
        return _column_of_lists(name, cells), None
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type) or pa.types.is_decimal(cells.type):
        numbers = cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        codes, values = pd.factorize(numbers, use_na_sentinel=False)
        return Column(name, codes.astype(np.int32), values, ~np.isfinite(values)), None
    encoded = pc.utf8_trim_whitespace(cells.cast(pa.string()).fill_null("")).dictionary_encode()
    distinct = encoded.dictionary
    readings = read_numbers(distinct, known.unit if known else "")
    notation = known or Notation(unit=readings.unit)
    values = read_hours(distinct.to_numpy(zero_copy_only=False)) if notation.clock else readings.values(notation.comma)
    gaps = is_missing(distinct) | np.isinf(values)
    column = Column(name, encoded.indices.to_numpy(), values, gaps, distinct, notation=notation)
    if np.isfinite(column.values).any() and np.isin(column.written_at(column.strays), _GAPS_AMONG_NUMBERS).all():
        column.gaps = gaps | column.strays
    return column, readings


def _column_of_lists(name: str, cells: pa.Array) -> Column:
    """Every row counts as a distinct cell, and is written only in brief."""
    lists = [np.empty(0) if cell is None else cell for cell in cells.to_numpy(zero_copy_only=False)]
    gaps = np.array([len(cell) == 0 for cell in lists])
    texts = pa.array([in_brief(cell) if len(cell) else "" for cell in lists], pa.string())
    column = Column(name, np.arange(len(cells)), np.full(len(cells), np.nan), gaps, texts, vectors=read_vectors(cells))
    column.kind, column.reason = ("ignore", UNEQUAL_LISTS) if column.vectors is None else ("embedding", "")
    return column


def _mostly_numbers(column: Column) -> bool:
    counts, strays = column.counts, column.strays
    numeric = ~strays & ~column.gaps
    n_strays, n_numbers = counts[strays].sum(), counts[numeric].sum()
    if column.declared or (n_strays and n_strays >= n_numbers and numeric.sum() <= 10):
        return False
    if numeric.sum() <= 10:
        return n_strays <= 2  # a word that keeps coming among a few numbers is a level, such as "5more"
    return bool(n_strays <= n_numbers / 9 or strays.sum() <= 3)


def _settle_decimals(
    numeric: list[tuple[Column, Readings]], options: FormatOptions, separator: str | None, notes: list[Note]
) -> None:
    """Decide what 1,234 means: by the setting, the rest of the column, the rest of the file, or the separator."""
    leads = [readings.lead_of_comma for _, readings in numeric]
    in_file = sum(leads) if min(leads, default=0) * max(leads, default=0) >= 0 else 0
    with_commas = []
    for (column, readings), own in zip(numeric, leads, strict=True):
        lead, doubtful = own or in_file, column.written_at(readings.ambiguous)
        if options.decimal:
            lead = 1 if DECIMALS.get(options.decimal, options.decimal) == "," else -1
        elif len(doubtful):
            pointed = "." in doubtful[0]
            # One stray "2,5" must not turn a whole column of 6.911s into thousands.
            slight = pointed and lead > 0 and max(lead, in_file) < min(5, len(doubtful) / 5)
            if slight or (not lead and (separator == ";" or (not pointed and separator != ","))):
                raise DataError(
                    f"In the column {column.name!r}, {doubtful[0]!r} could have a decimal or a thousands separator, "
                    "and the rest of the file does not settle it. Say which with the decimal setting: point or comma."
                )
        if lead > 0:
            column.values, column.notation = readings.values(comma=True), column.notation._replace(comma=True)
        if len(doubtful) and ("." if lead > 0 else ",") in doubtful[0]:
            notes.append(Note(f"Read a thousands separator in {column.name!r}, as in {doubtful[0]!r}."))
        if own > 0 or (lead > 0 and len(doubtful) and "," in doubtful[0]):
            with_commas.append(column)
    if with_commas:
        notes.append(Note(f"Read decimal commas in {listed(with_commas)}."))


def _classify(column: Column, is_unnamed_first: bool) -> None:
    if not column.n_values:
        column.kind, column.reason = "ignore", "it is empty"
        return
    if column.kind != "number":  # lists, which have their type already
        return
    column.kind = "number" if _mostly_numbers(column) else "category"
    if column.kind == "category":
        texts = column.written_at(~column.gaps)
        if is_date(pa.array(texts[:500])).mean() > 0.8:
            if form := date_format(texts):
                column.kind, column.notation = "date", Notation(dates=form)
                return
            hours = read_hours(column.written)
            if not column.declared and np.isfinite(hours[~column.gaps]).mean() > 0.8:
                column.kind, column.notation, column.values = "number", Notation(clock=True), hours
                return
    if reason := why_identifier(column, is_unnamed_first):
        column.vectors = read_vectors(column.texts) if reason == FREE_TEXT else None
        if column.vectors is None:
            column.kind, column.reason, column.is_identifier = "ignore", reason, True
        else:
            column.kind = "embedding"
