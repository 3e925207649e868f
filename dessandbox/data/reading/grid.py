"""Finding the table in rows of cells, from delimited text or a spreadsheet: titles, the header, ragged rows."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np
import pyarrow as pa

from dessandbox.arrays import Ints
from dessandbox.data.dataset import DataError
from dessandbox.data.notes import Note
from dessandbox.data.reading import limits
from dessandbox.data.reading.column import USUAL_NAMES
from dessandbox.data.reading.numbers import MISSING, read_numbers
from dessandbox.data.reading.sheet import Sheet

Row = tuple[int, list[str]]  # the line's number, and its cells
SAMPLE_ROWS = 200
CELLS_PER_BLOCK = 500_000


def find_table(rows: Iterable[Row], header: bool | None, *, padded: bool = False) -> Sheet:
    """In a spreadsheet (`padded`), a row may stop early; in text, that means that a cell is lost."""
    record_lines: list[int] = []
    filled = _filled_rows(rows, record_lines)
    sample = [(line, [cell.strip() for cell in cells]) for line, cells in islice(filled, SAMPLE_ROWS)]
    if not sample:
        raise DataError("The file is empty.")
    usual_length = most_common(len(cells) for _, cells in sample)
    width = max(_extent(cells) for _, cells in sample if padded or len(cells) == usual_length)
    limits.check_shape(0, width)
    if width < 2:
        raise DataError("Only one column was found, but features and a class are needed. Check the separator.")

    typical = most_common(_n_filled(cells) for _, cells in sample)
    start = 0
    while start < len(sample) - 1 and _is_title(sample[start:], width, typical, padded):
        start += 1
    notes = [Note(f"Skipped the text above the table (up to line {sample[start - 1][0]}).")] if start else []
    body = [cells for _, cells in sample[start + 1 :]]
    if not body:
        raise DataError("The file has only one row, so there is no data to learn from.")
    line, first = sample[start]
    if first[0] == "#" and len(first) > width:  # NumPy writes its header as a comment
        first = first[1:]
    first = [first[0].removeprefix("# "), *first[1:]]
    if _extent(first) > width:
        raise DataError(f"Line {line} has {_extent(first)} cells, but the rows below it have {width}.")
    if len(first) == width - 1 and not padded:  # R leaves the column of row names out of the header
        first, header = ["", *first], True if header is None else header
    first = _fitted(first, width)
    if header is None:
        header = _is_header(first, body)
    if not header:
        notes.append(Note("The file has no header, so columns are named by their number."))
    names = first if header else [""] * width
    rest = chain(sample[start + 1 if header else start :], filled)
    columns, kept_lines = as_columns(rest, names, notes, padded=padded)
    first_record = record_lines.index(line) + bool(header)
    return Sheet(names, columns, notes, positions=np.searchsorted(record_lines, kept_lines) - first_record)


def _filled_rows(rows: Iterable[Row], record_lines: list[int]) -> Iterator[Row]:
    """The rows that hold something. `record_lines` gets the line of every row that has cells, even empty ones."""
    for line, cells in rows:
        is_filled = bool("".join(cells).strip())
        if is_filled or len(cells) > 1:
            record_lines.append(line)
        if is_filled:
            yield line, cells


def most_common(values: Iterable[int]) -> int:
    """The most common value, and the largest of those that tie."""
    counts = Counter(values)
    return max(counts, key=lambda value: (counts[value], value))


def _n_filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _extent(cells: list[str]) -> int:
    return next((len(cells) - back for back, cell in enumerate(reversed(cells)) if cell.strip()), 0)


def _fitted(cells: list[str], width: int) -> list[str]:
    return cells[:width] + [""] * (width - len(cells))


def _is_title(rows: list[Row], width: int, typical: int, padded: bool) -> bool:
    """Whether the first row is a title: a single cell, or an incomplete row of text above the header."""
    cells, *below = (cells for _, cells in rows)
    words = [cell for cell in cells if cell]
    if len(words) == 1 < typical:
        return True
    misfit = not padded and (len(cells) < width or _extent(cells) > width)
    if _is_number(words[0]) or not (misfit or len(words) < typical):
        return False
    full = next((index for index, row in enumerate(below) if _n_filled(row) >= typical - 1), len(below))
    return any(_header_lead(_fitted(row, width), below[full + 2 :]) > 0 for row in below[full : full + 2])


def _is_number(cell: str) -> bool:
    return not np.isnan(read_numbers(pa.array([cell])).values()[0])


def _header_lead(first: list[str], body: list[list[str]]) -> int:
    """The number of columns in which `first` looks like a name, minus those in which it looks like a value."""
    lead = 0
    for position in np.unique(np.linspace(0, len(first) - 1, 60).astype(int)):
        cell = first[position]
        below = [row[position] for row in body if position < len(row) and row[position] not in MISSING]
        if cell in MISSING or not below:
            continue
        own, *numbers = read_numbers(pa.array([cell, *below])).values()
        finite = np.array(numbers)[np.isfinite(numbers)]
        if cell.casefold() in {value.casefold() for value in below}:
            lead -= 1
        elif cell.casefold() in USUAL_NAMES:
            return len(first)
        elif len(finite) > len(below) / 2:
            reach = 3 * (float(finite.max()) - float(finite.min()))
            lead += 1 if np.isnan(own) else -int(float(finite.min()) - reach <= own <= float(finite.max()) + reach)
        elif len(set(below)) <= len(below) / 2:
            lead += 1
    return lead


def _is_header(first: list[str], body: list[list[str]]) -> bool:
    # Columns may be named 0, 1, 2 (as pandas does) or 400, 450, 500.
    numbers = read_numbers(pa.array([cell for cell in first[:-1] if cell], pa.string())).values()
    steps = np.diff(numbers[np.isfinite(numbers)])
    new_last = not any(row[-1].casefold() == first[-1].casefold() for row in body)
    if len(steps) >= 2 and steps[0] > 0 and (steps == steps[0]).all() and (new_last or len(steps) >= 5):
        return True
    lead = _header_lead(first, body)
    if lead == 0:
        raise DataError(
            f"It is unclear whether the first row ({', '.join(map(repr, first[:4]))[:120]}) names the columns "
            "or is data. Say so with the header setting."
        )
    return lead > 0


def _checked(rows: Iterable[Row], names: list[str], padded: bool, notes: list[Note]) -> Iterator[Row]:
    width, kept, remarks = len(names), 0, []
    for line, cells in rows:
        if len(cells) != width:
            if _extent(cells) > width or (len(cells) < width and not padded):
                if len(cells) > 1 or _is_number(cells[0]):
                    cause = "a cell holds an unquoted separator" if len(cells) > width else "the file is cut off"
                    raise DataError(
                        f"Line {line} has {len(cells)} cells, but the table has {width} columns. "
                        f"Correct that line; perhaps {cause}, or a quote is left open."
                    )
                remarks.append(line)
                continue
            cells = _fitted(cells, width)
        if cells == names:
            remarks.append(line)
            continue
        kept += 1
        limits.check_shape(kept, width)
        yield line, cells
    if remarks:
        sentence = f"Skipped {len(remarks)} lines of remarks or repeated headers; the first is line {remarks[0]}."
        notes.append(Note(sentence))


def as_columns(
    rows: Iterable[Row], names: list[str], notes: list[Note], *, padded: bool = False
) -> tuple[list[pa.Array], Ints]:
    """Rows as Arrow columns, and each one's line. They are converted in blocks, as Python strings take more memory."""
    checked = _checked(rows, names, padded, notes)
    blocks: list[list[pa.Array]] = [[] for _ in names]
    lines: list[int] = []
    while block := list(islice(checked, CELLS_PER_BLOCK // len(names))):
        block_lines, block_rows = zip(*block, strict=True)
        lines += block_lines
        for column, cells in zip(blocks, zip(*block_rows, strict=True), strict=True):
            column.append(pa.array(cells, pa.string()))
    return [pa.chunked_array(column, pa.string()).combine_chunks() for column in blocks], np.array(lines)
