"""Excel and OpenDocument workbooks."""

import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from dessandbox import work
from dessandbox.data.dataset import DataError
from dessandbox.data.notes import Note
from dessandbox.data.reading import limits
from dessandbox.data.reading.grid import Row, find_table
from dessandbox.data.reading.sheet import FormatOptions, Sheet

_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,7})"[^>/]*>')
_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
ROWS_OF_A_TABLE = 30  # a sheet with this many is no cover sheet


def read_workbook(content: bytes, options: FormatOptions) -> Sheet:
    """The chosen sheet, or else the first visible one that holds a table."""
    with _explained():
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    pages = [page for page in book.sheets_metadata if page.typ == SheetTypeEnum.WorkSheet]
    titles = [page.name for page in pages]
    if not titles:
        raise DataError("The workbook has no sheet of cells.")
    if options.sheet is not None and options.sheet not in titles:
        raise DataError(f"There is no sheet named {options.sheet!r}. Choose from {titles}.")
    visible = [page.name for page in pages if page.visible == SheetVisibleEnum.Visible]
    most = -1
    for title in [options.sheet] if options.sheet else visible or titles:
        work.report("Opening the workbook", titles.index(title), len(titles))
        with _explained():
            page = book.get_sheet_by_name(title, load_merged_cells=False)
        n_rows = sum(sum(map(bool, cells)) > 1 for _, cells in islice(_rows(page), 2 * ROWS_OF_A_TABLE))
        if n_rows > most:
            best, most = page, n_rows
        if most >= ROWS_OF_A_TABLE:
            break
    sheet = find_table(_rows(best), options.header, padded=True)
    sheet.sheets = titles
    others = f" The sheet setting picks another of {titles}." if len(titles) > 1 else ""
    sheet.notes.insert(0, Note(f"Read the sheet {best.name!r} of a workbook.{others}"))
    return sheet


def check_extents(archive: zipfile.ZipFile) -> None:
    """Refuse an xlsx file with a far-off cell, since memory is taken for all the empty cells before it."""
    for part in archive.infolist():
        if not (part.filename.startswith("xl/worksheets/") and part.filename.endswith(".xml")):
            continue
        letters, last_row = set[bytes](), 0
        with unzipping():
            stream = archive.open(part)
        for done in range(0, part.file_size, 2**20):
            work.report("Opening the workbook", done, part.file_size)
            with unzipping():
                cells = _FILLED_CELL.findall(stream.read(2**20))
            letters.update(column for column, _ in cells)
            last_row = max([last_row, *(int(row) for _, row in cells[-1:])])
        numbers = (sum((x - ord("A") + 1) * 26**i for i, x in enumerate(column[::-1])) for column in letters)
        if last_row * (width := max(numbers, default=0)) > limits.MAX_CELLS:
            raise DataError(
                f"A sheet reaches row {last_row:,} and column {width:,}, past the limit of {limits.MAX_CELLS:,} "
                "cells. Delete any stray cells far from the table."
            )


@contextmanager
def unzipping() -> Iterator[None]:
    """Turn the many errors of `zipfile` into one that names the cause."""
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError, ValueError) as error:
        raise DataError(f"The zip or xlsx file is damaged, cut off or protected by a password ({error}).") from None


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (CalamineError, OSError) as error:
        raise DataError(f"The workbook is damaged, cut off or protected by a password ({error}).") from None


def _rows(page: CalamineSheet) -> Iterator[Row]:
    if page.end is None:
        return
    for number, values in enumerate(page.iter_rows(), start=1):
        if number % 1000 == 0:
            work.report("Reading rows", number, page.end[0] + 1)
        yield number, [_number(value) if isinstance(value, float) else str(value) for value in values]


def _number(value: float) -> str:
    text = repr(value).removesuffix(".0")
    return f"{text}0" if _LIKE_THOUSANDS.fullmatch(text) else text  # so that 1.234 cannot pass for 1,234
