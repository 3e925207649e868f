"""A file's cells, before anything is known about what they mean."""

import codecs
from dataclasses import dataclass, field

import pyarrow as pa

from dessandbox.arrays import Ints
from dessandbox.data.dataset import DataError
from dessandbox.data.notes import Note

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "space": " "}
# Common encodings, for menus. Any other that Python knows may be given too.
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "gb18030": "Chinese, simplified",
    "big5": "Chinese, traditional",
    "cp932": "Japanese",
    "cp949": "Korean",
    "mac-roman": "Western European, old Mac",
}
DECIMALS = {"point": ".", "comma": ","}


@dataclass(frozen=True)
class FormatOptions:
    """A user's settings for a file's format. None means detect it. A separator is a name or the character."""

    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    sheet: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.separator is not None and len(SEPARATORS.get(self.separator, self.separator)) != 1:
            raise DataError(f"separator must be one character, or {', '.join(SEPARATORS)}; got {self.separator!r}.")
        if self.decimal not in (None, *DECIMALS, *DECIMALS.values()):
            raise DataError(f"decimal must be point or comma; got {self.decimal!r}.")
        if self.encoding is not None and not _is_file_encoding(self.encoding):
            raise DataError(f"There is no encoding named {self.encoding[:40]!r}. Try {', '.join(ENCODINGS)}.")


def _is_file_encoding(name: str) -> bool:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        return False
    return codecs.lookup(name).name not in ("idna", "punycode", "unicode-escape", "raw-unicode-escape")


@dataclass
class Sheet:
    """Columns of text or of typed values. An unnamed column has the name "".

    `target`, `categories` and `ignored` are the positions that the file declares to be such, and `class_is_last`
    is its format's convention. `separator` is set for delimited text, and `sheets` lists those of a workbook.
    Where rows may have been skipped, `positions` has each one's place below the header, from 0.
    """

    names: list[str]
    columns: list[pa.Array]
    notes: list[Note]
    target: int | None = None
    categories: set[int] = field(default_factory=set)
    ignored: set[int] = field(default_factory=set)
    class_is_last: bool = False
    separator: str | None = None
    sheets: list[str] = field(default_factory=list)
    positions: Ints | None = None
