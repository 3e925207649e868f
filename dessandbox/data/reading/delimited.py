"""Text with a separator between its cells."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

import clevercsv

from dessandbox.data.dataset import DataError
from dessandbox.data.reading import limits
from dessandbox.data.reading.grid import Row, find_table
from dessandbox.data.reading.sheet import SEPARATORS, Layout, Sheet

SAMPLE_CHARACTERS = 20_000
_WORD = re.compile(r'"[^"]*"|\S+')


def read_delimited(text: str, layout: Layout) -> Sheet:
    separator, quote = _dialect(text, layout.separator and SEPARATORS.get(layout.separator, layout.separator))
    sheet = find_table(split_rows(text, separator, quote), layout.header)
    name = next((name for name, mark in SEPARATORS.items() if mark == separator), repr(separator))
    sheet.notes.insert(0, f"Read as {name}-separated text.")
    sheet.separator = separator
    return sheet


def split_rows(text: str, separator: str, quote: str = '"') -> Iterator[Row]:
    if separator == " ":
        for number, line in enumerate(_lines(text, separator), start=1):
            yield number, [word.strip('"') for word in _WORD.findall(line)]
        return
    reader = csv.reader(_lines(text, separator), delimiter=separator, quotechar=quote, skipinitialspace=True)
    line_number = 1
    try:
        for cells in reader:
            if reader.line_num - line_number > 1 and any(_holds_rows(cell, separator, cells) for cell in cells):
                raise csv.Error("it swallows the rows below")
            yield line_number, cells
            line_number = reader.line_num + 1
    except csv.Error as error:
        raise DataError(f"A quote on line {line_number} seems to be left open: {error}.") from None


def _holds_rows(cell: str, separator: str, row: list[str]) -> bool:
    inner = [line.count(separator) for line in cell.split("\n")[1:-1]]
    return len(set(inner)) == 1 and inner[0] >= max(2, len(row) - 1)


def _lines(text: str, separator: str) -> Iterator[str]:
    for line in io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8"):  # StringIO takes four bytes a character
        if len(line) > 10**6:
            limits.check_shape(0, line.count(separator) // 10)
        yield line


def _dialect(text: str, separator: str | None) -> tuple[str, str]:
    lines = [line for line in islice(_lines(text[: 10**6], "\n"), 300) if line.strip()]
    # Each line gets the same room, so that even a very wide table shows several.
    lines = lines[: max(10, SAMPLE_CHARACTERS // max(map(len, lines), default=1))]
    sample = "".join(line if len(line) < 5000 else line[:5000] + "\n" for line in lines)
    marks = [separator] if separator else [mark for mark in ",;\t|" if _on_most_lines(mark, lines)]
    if not marks or marks == [" "]:
        return " ", '"'
    dialect = clevercsv.Detector().detect(sample, delimiters=marks) if len(marks) > 1 or "'" in sample else None
    return (dialect and dialect.delimiter) or marks[-1], "'" if dialect and dialect.quotechar == "'" else '"'


def _on_most_lines(mark: str, lines: list[str]) -> bool:
    return 2 * sum(mark in line for line in lines) >= len(lines)
