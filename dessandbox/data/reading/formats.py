"""From a file's bytes to its cells. The content tells the format, not the name."""

import codecs
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice
from typing import Any

import chardet
import pyarrow as pa

from dessandbox.data.dataset import DataError
from dessandbox.data.reading import limits
from dessandbox.data.reading.declared import read_declared
from dessandbox.data.reading.delimited import read_delimited
from dessandbox.data.reading.grid import Row, find_table
from dessandbox.data.reading.sheet import Layout, Sheet

SUPPORTED = "Use delimited text, xlsx, Parquet, ARFF, KEEL or LIBSVM."
_DECLARATION = re.compile(r"^[ \t]*@attribute\s", re.I | re.M)
_LIBSVM_LINE = re.compile(r"\s*[+-]?[\d.]+\s+(qid:\d+\s+)?\d+:[^\s,;]+(\s|$)")


def read_cells(content: bytes, layout: Layout) -> Sheet:
    if content.startswith(b"\x1f\x8b"):
        content = _gunzip(content)
    if content.startswith(b"PK\x03\x04"):
        return _read_xlsx(content, layout)
    if content.startswith(b"PAR1"):
        return _read_parquet(content)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise DataError("This is an old or password-protected Excel file. Save it as plain xlsx or CSV.")
    text, encoding = _decode(content, layout.encoding)
    sheet = _read_text(text, layout)
    if codecs.lookup(encoding).name not in ("ascii", "utf-8", "utf-8-sig") and not content.isascii():
        sheet.notes.insert(1, f"The text is read as {encoding}. If letters look wrong, give the encoding setting.")
    return sheet


def _decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    if encoding is None:
        era = chardet.EncodingEra.MODERN_WEB  # with DOS and Mac code pages as rivals, more short tables go wrong
        encoding = chardet.detect(content, encoding_era=era, max_bytes=len(content) + 1, prefer_superset=True)[
            "encoding"
        ]
    if encoding is None:
        raise DataError(f"This is a binary file of a kind that cannot be read. {SUPPORTED}")
    try:
        text = content.decode(encoding)
    except UnicodeError:
        raise DataError(f"The file is binary, or not {encoding} text throughout. Check the encoding setting.") from None
    if "\0" in text:
        raise DataError(f"This is a binary file, or text that needs the encoding setting. {SUPPORTED}")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), encoding


def _read_text(text: str, layout: Layout) -> Sheet:
    if not text.strip():
        raise DataError("The file is empty.")
    if _DECLARATION.search(text, 0, 10**6):
        return read_declared(text)
    lines = [line for line in text[: 10**5].splitlines()[:50] if line.strip() and not line.startswith("#")]
    if any(map(_LIBSVM_LINE.match, lines)) and all(_LIBSVM_LINE.match(x) or len(x.split()) == 1 for x in lines):
        return _read_libsvm(text)
    return read_delimited(text, layout)


def _gunzip(content: bytes) -> bytes:
    try:
        with gzip.open(io.BytesIO(content)) as stream:
            limits.check_bytes(stream.seek(limits.MAX_BYTES + 1))  # seeking unpacks, but keeps nothing
        return gzip.decompress(content)
    except (OSError, EOFError, zlib.error) as error:
        raise DataError(f"The gzip file is damaged or cut off ({error}).") from None


def _read_xlsx(content: bytes, layout: Layout) -> Sheet:
    import openpyxl

    try:
        limits.check_bytes(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist()))
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        titles = [page.title for page in book.worksheets]
        if layout.sheet is not None and layout.sheet not in titles:
            raise DataError(f"There is no sheet named {layout.sheet!r}. Choose from {titles}.")
        title = layout.sheet or max(titles, key=lambda title: _table_likeness(book[title]))
        sheet = find_table(_xlsx_rows(book[title]), layout.header, padded=True)
    except DataError:
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged workbook
        raise DataError(f"This is a damaged xlsx file, or another kind of zip file ({error}). {SUPPORTED}") from None
    sheet.sheets = titles
    others = f" The sheet setting picks another of {titles}." if len(titles) > 1 else ""
    sheet.notes.insert(0, f"Read the sheet {title!r} of an xlsx file.{others}")
    return sheet


def _table_likeness(page: Any) -> tuple[bool, int]:
    """Ranks a visible sheet with many rows of several cells first, so that a cover sheet is passed over."""
    rows = islice(_xlsx_rows(page), 60)
    return page.sheet_state == "visible", min(30, sum(sum(map(bool, cells)) > 1 for _, cells in rows))


def _xlsx_rows(page: Any) -> Iterator[Row]:
    page.reset_dimensions()  # some programs write wrong ones
    seen = 0
    for number, values in enumerate(page.iter_rows(values_only=True), start=1):
        seen += len(values) or 1
        if seen > limits.MAX_CELLS or number > 2 * limits.MAX_ROWS:
            limits.check_shape(number, -(-seen // number))
        yield number, [_xlsx_text(value) for value in values]


def _xlsx_text(value: Any) -> str:
    if isinstance(value, float) and re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", repr(value)):
        return f"{value}0"  # so that it cannot pass for thousands
    return "" if value is None else str(value)


def _read_parquet(content: bytes) -> Sheet:
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(io.BytesIO(content))
        meta, schema = file.metadata, file.schema_arrow
        limits.check_shape(meta.num_rows, len(schema))
        limits.check_bytes(sum(meta.row_group(index).total_byte_size for index in range(meta.num_row_groups)))
        index = (schema.pandas_metadata or {}).get("index_columns", [])
        skipped = [f.name for f in schema if pa.types.is_nested(f.type) or "binary" in str(f.type)]
        names = [name for name in schema.names if name not in skipped]
        # Text stays a dictionary: one long value, repeated, would otherwise unpack to any size.
        table = parquet.ParquetFile(io.BytesIO(content), read_dictionary=names).read(names).unify_dictionaries()
        columns = [column.combine_chunks() for column in table.columns]
        table.validate(full=True)
    except DataError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise DataError(f"The Parquet file is damaged or cut off ({error}).") from None
    notes = ["Read as Parquet.", *(f"Left out {name!r}: it holds lists or bytes." for name in skipped)]
    # pandas stores its index last, where the class is expected.
    order = sorted(range(len(columns)), key=lambda position: table.column_names[position] not in index)
    names = ["" if name.startswith("__index_level_") else name for name in table.column_names]
    return Sheet([names[position] for position in order], [columns[position] for position in order], notes)


def _read_libsvm(text: str) -> Sheet:
    from sklearn.datasets import load_svmlight_file

    try:
        X, y = load_svmlight_file(io.BytesIO(text.encode()))
    except OverflowError:
        raise DataError(f"The LIBSVM file has an index far past the limit of {limits.MAX_COLUMNS:,} columns.") from None
    except ValueError as error:
        raise DataError(f"The LIBSVM file is damaged or cut off ({error}).") from None
    limits.check_shape(X.shape[0], X.shape[1] + 1)
    names = ["class", *(f"x{index + 1}" for index in range(X.shape[1]))]
    return Sheet(names, [pa.array(y), *map(pa.array, X.toarray(order="F").T)], ["Read as LIBSVM."], target=0)
