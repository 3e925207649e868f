"""Text with a separator between its cells."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice

from dessandbox import work
from dessandbox.data.dataset import DataError
from dessandbox.data.notes import Note
from dessandbox.data.reading import limits
from dessandbox.data.reading.grid import SAMPLE_ROWS, Row, as_columns, find_table, most_common
from dessandbox.data.reading.sheet import SEPARATORS, FormatOptions, Sheet

SAMPLE_CHARACTERS = 20_000
_WORD = re.compile(r'"[^"]*"|\S+')
_ORANGE_TYPE = re.compile(r"[cdst]|continuous|discrete|string|text|time")
LONG_LINE = 5000  # characters
_QUOTED = re.compile(r'"[^"]*"')
_ORANGE_ROLE = re.compile(r"(([cimw]|class|ignore|meta|weight|\w+=\S*)( |$))*")


def read_delimited(text: str, options: FormatOptions) -> Sheet:
    """The table in separated text, which may have Orange's three header rows."""
    separator, quote = _dialect(text, options.separator and SEPARATORS.get(options.separator, options.separator))
    rows = split_rows(text, separator, quote)
    sample = list(islice(rows, SAMPLE_ROWS))
    if options.header is not False and len(sample) > 3 and _is_orange(sample[1][1], sample[2][1]):
        return _read_orange([cells for _, cells in sample[:3]], chain(sample[3:], rows), separator)
    rows = _without_doubled_tabs(sample, rows) if separator == "\t" else chain(sample, rows)
    sheet = find_table(rows, options.header)
    name = next((name for name, mark in SEPARATORS.items() if mark == separator), repr(separator))
    sheet.notes.insert(0, Note(f"Read as {name}-separated text."))
    sheet.separator = separator
    return sheet


def _is_orange(types: list[str], roles: list[str]) -> bool:
    # A type may also be left out, or be a list of the column's values.
    typed = all(_ORANGE_TYPE.fullmatch(kind) or " " in kind or not kind for kind in types)
    if not typed or not all(map(_ORANGE_ROLE.fullmatch, roles)):
        return False
    return "class" in roles or (any(map(_ORANGE_TYPE.fullmatch, types)) and (not roles or "" in roles))


def _read_orange(head: list[list[str]], rows: Iterator[Row], separator: str) -> Sheet:
    names, types, roles = head
    notes = [Note("Read as an Orange table.")]
    columns, _ = as_columns((row for row in rows if "".join(row[1]).strip()), names, notes, padded=True)
    sheet = Sheet(names, columns, notes, separator=separator)
    flags = [set(role.split()) for role in roles[: len(names)]]
    targets = [position for position, flag in enumerate(flags) if flag & {"c", "class"}]
    sheet.target = targets[0] if len(targets) == 1 else None
    sheet.categories = {position for position, kind in enumerate(types) if kind in ("d", "discrete") or " " in kind}
    sheet.ignored = {position for position, flag in enumerate(flags) if flag & {*"imw", "ignore", "meta", "weight"}}
    return sheet


def _without_doubled_tabs(sample: list[Row], rest: Iterator[Row]) -> Iterator[Row]:
    """Drop the empty cells that arise where several tabs are used to align the columns."""
    lengths = [len(cells) for _, cells in sample if any(cells)]
    filled = [sum(map(bool, cells)) for _, cells in sample if any(cells)]
    aligned = len(set(filled)) == 1 and len(set(lengths)) > 1
    width = filled[0] if aligned else most_common(lengths or [0])
    for line, cells in chain(sample, rest):
        doubled = len(cells) > width and sum(map(bool, cells)) == width
        yield line, [cell for cell in cells if cell] if doubled else cells


def split_rows(text: str, separator: str, quote: str = '"') -> Iterator[Row]:
    """Each row's cells, with the number of the line on which it starts."""
    if separator == " ":
        for number, line in enumerate(_lines(text, separator), start=1):
            yield number, [word.strip('"') for word in _WORD.findall(line)]
        return
    reader = csv.reader(_lines(text, separator), delimiter=separator, quotechar=quote, skipinitialspace=True)
    line_number = 1
    try:
        for cells in reader:
            if reader.line_num - line_number > 1 and any(_holds_rows(cell, separator, cells) for cell in cells):
                raise csv.Error("it includes the rows below")
            yield line_number, cells
            line_number = reader.line_num + 1
    except csv.Error as error:
        raise DataError(f"A quote on line {line_number} seems to be left open: {error}.") from None


def _holds_rows(cell: str, separator: str, row: list[str]) -> bool:
    inner = [line.count(separator) for line in cell.split("\n")[1:-1]]
    return len(set(inner)) == 1 and inner[0] >= max(2, len(row) - 1)


def _lines(text: str, separator: str) -> Iterator[str]:
    done = reported = 0
    for line in io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8"):  # StringIO takes four bytes a character
        done += len(line)
        if done - reported > 10**6:
            work.report("Reading rows", reported := done, len(text))
        if len(line) > 10**6:
            limits.check_shape(0, line.count(separator) // 10)
        yield line


def _dialect(text: str, separator: str | None) -> tuple[str, str]:
    lines = [line for line in islice(_lines(text[: 10**6], "\n"), 300) if line.strip()]
    # Each line gets the same room, so that even a very wide table shows several.
    lines = lines[: max(10, SAMPLE_CHARACTERS // max(map(len, lines), default=1))]
    sample = "".join(map(_shortened, lines))
    marks = [separator] if separator else [mark for mark in ",;\t|" if _on_most_lines(mark, lines)]
    if not marks or marks == [" "]:
        return " ", '"'
    if len(marks) == 1 and "'" not in sample:
        return marks[0], '"'
    import clevercsv  # slow to import, and most files do not need it

    dialect = clevercsv.Detector().detect(sample, delimiters=marks)
    if dialect is None:
        return marks[-1], '"'
    return dialect.delimiter or marks[-1], "'" if dialect.quotechar == "'" else '"'


def _shortened(line: str) -> str:
    """The start of a long line. Its quoted texts go first, since a cut within one would leave a quote open."""
    if len(line) < LONG_LINE:
        return line
    return _QUOTED.sub('"text"', line).rstrip("\n")[:LONG_LINE] + "\n"


def _on_most_lines(mark: str, lines: list[str]) -> bool:
    return 2 * sum(mark in line for line in lines) >= len(lines)
