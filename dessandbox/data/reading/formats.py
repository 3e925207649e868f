"""From a file's bytes to its cells. The format is detected from the content, not from the name."""

import codecs
import gzip
import io
import re
import zipfile
import zlib
from dataclasses import replace
from pathlib import PurePosixPath

import chardet

from dessandbox import work
from dessandbox.data.dataset import DataError
from dessandbox.data.notes import Note
from dessandbox.data.reading import limits, typed
from dessandbox.data.reading.declared import read_declared
from dessandbox.data.reading.delimited import read_delimited
from dessandbox.data.reading.matlab import read_matlab
from dessandbox.data.reading.sheet import FormatOptions, Sheet
from dessandbox.data.reading.workbooks import check_extents, read_workbook, unzipping

SUPPORTED = "Use delimited text, Excel, Parquet, JSON lines, ARFF, KEEL, Orange, LIBSVM or MATLAB."
_DECLARATION = re.compile(r"^[ \t]*@attribute\s", re.I | re.M)
_LIBSVM_LINE = re.compile(r"\s*[+-]?[\d.]+\s+(qid:\d+\s+)?\d+:[^\s,;]+(\s|$)")
_JSON = re.compile(r'\s*(\{\s*"|\[\s*[\[{])')
_STATISTICS = re.compile(rb"(?P<Stata><stata_dta>|[f-s][\x00-\x02]\x01\x00..)|(?P<SPSS>\$FL[23])", re.S)
_NO_TABLE = re.compile(r"\..*|index|(read ?me|licen[cs]e).*|.*\.(names|info|md|pdf|docx?|html?|png|jpe?g)", re.I)


def read_cells(content: bytes, options: FormatOptions, *, in_zip: bool = False) -> Sheet:
    """The table in a file of any supported format."""
    work.report("Opening the file", 0, 1)
    if content.startswith(b"\x1f\x8b"):
        content = _gunzip(content)
    if content.startswith(b"PK\x03\x04"):
        return _read_zip(content, options, in_zip)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        return read_workbook(content, options)
    if content.startswith(b"PAR1"):
        return typed.read_parquet(content)
    if re.match(rb"MATLAB \d\.\d MAT-file", content):
        return read_matlab(content)
    if found := _STATISTICS.match(content):
        raise DataError(f"{found.lastgroup} files cannot be read. Save the table as CSV.")
    if not content.isascii():
        limits.check_bytes(len(content), limits.PEAK_PER_BYTE_BEYOND_ASCII)
    text, encoding = _decode(content, options.encoding)
    sheet = _read_text(text, options)
    if codecs.lookup(encoding).name not in ("utf-8", "utf-8-sig") and not content.isascii():
        sentence = f"The text is read as {encoding}. If letters look wrong, give the encoding setting."
        sheet.notes.insert(1, Note(sentence))
    return sheet


def _decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    if encoding is None:
        era = chardet.EncodingEra.MODERN_WEB  # allowing DOS and Mac code pages makes short tables go wrong
        found = chardet.detect(content, encoding_era=era, max_bytes=len(content) + 1, prefer_superset=True)
        encoding = found["encoding"]
    if encoding is None:
        raise DataError(f"This is a binary file of a kind that cannot be read. {SUPPORTED}")
    try:
        text = content.decode(encoding)
    except UnicodeError:
        raise DataError(f"The file is binary, or not {encoding} text throughout. Check the encoding setting.") from None
    if "\0" in text:
        raise DataError(f"This is a binary file, or text that needs the encoding setting. {SUPPORTED}")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), encoding


def _read_text(text: str, options: FormatOptions) -> Sheet:
    if not text or text.isspace():
        raise DataError("The file is empty.")
    if _JSON.match(text):
        return typed.read_json_lines(text)
    if _DECLARATION.search(text, 0, 10**6):
        return read_declared(text)
    lines = [line for line in text[: 10**5].splitlines()[:50] if line.strip() and not line.startswith("#")]
    if any(map(_LIBSVM_LINE.match, lines)) and all(_LIBSVM_LINE.match(x) or len(x.split()) == 1 for x in lines):
        return typed.read_libsvm(text)
    return read_delimited(text, options)


def _gunzip(content: bytes) -> bytes:
    try:
        with gzip.open(io.BytesIO(content)) as stream:
            limits.check_bytes(stream.seek(limits.MAX_BYTES + 1))  # seeking unpacks, but keeps nothing
        return gzip.decompress(content)
    except (OSError, EOFError, zlib.error) as error:
        raise DataError(f"The gzip file is damaged or cut off ({error}).") from None


def _read_zip(content: bytes, options: FormatOptions, in_zip: bool) -> Sheet:
    """A workbook, which is a zip of its parts, or a zip with a table among its files."""
    with unzipping():
        archive = zipfile.ZipFile(io.BytesIO(content))
    limits.check_bytes(sum(part.file_size for part in archive.infolist()))
    if {"[Content_Types].xml", "content.xml"} & set(archive.namelist()):
        check_extents(archive)
        return read_workbook(content, options)
    if in_zip:
        raise DataError("This zip holds another zip. Unpack it first.")
    files = [part.filename for part in archive.infolist() if not part.is_dir()]
    tables = [name for name in files if not _NO_TABLE.fullmatch(PurePosixPath(name).name)]
    if options.sheet in tables:
        name, options = options.sheet, replace(options, sheet=None)
    elif len(tables) == 1:
        name = tables[0]
    elif tables:
        raise DataError(f"The zip holds several files. Unpack it, or name one with the sheet setting: {tables[:10]}.")
    else:
        raise DataError(f"The zip holds no table. {SUPPORTED}")
    with unzipping(), archive.open(name) as part:
        content = part.read(archive.getinfo(name).file_size + 1)  # never more than was declared and checked
    sheet = read_cells(content, options, in_zip=True)
    sheet.notes.insert(0, Note(f"Took {name!r} from the zip."))
    return sheet
