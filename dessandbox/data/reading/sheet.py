"""A file's cells, before anything is known about what they mean."""

from dataclasses import dataclass, field

import pyarrow as pa

from dessandbox.data.dataset import DataError

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "space": " "}
DECIMALS = {"point": ".", "comma": ","}


@dataclass(frozen=True)
class Layout:
    """What a user says about a file's form. None is worked out. Marks go by name or as themselves."""

    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        if self.separator is not None and len(SEPARATORS.get(self.separator, self.separator)) != 1:
            raise DataError(f"separator must be one character, or {', '.join(SEPARATORS)}; got {self.separator!r}.")
        if self.decimal not in (None, *DECIMALS, *DECIMALS.values()):
            raise DataError(f"decimal must be point or comma; got {self.decimal!r}.")


@dataclass
class Sheet:
    """Columns of text or of typed values. An unnamed column has the name "".

    `target` and `categories` are the positions that the format declares to be such. `separator` is
    set for delimited text, and `sheets` lists those of a workbook.
    """

    names: list[str]
    columns: list[pa.Array]
    notes: list[str]
    target: int | None = None
    categories: set[int] = field(default_factory=set)
    separator: str | None = None
    sheets: list[str] = field(default_factory=list)
