"""Writing files safely."""

import os
import re
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def write_atomically(path: Path, content: bytes) -> None:
    """A reader, or a run after a crash, finds the old file or the new one, and never a part."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".partial-") as folder:
        draft = Path(folder) / path.name
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def to_csv(table: pd.DataFrame) -> str:
    """CSV in which no text can run as a spreadsheet formula: such a cell gets an apostrophe in front."""
    safe = table.copy()
    for position, dtype in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            safe.isetitem(position, table.iloc[:, position].astype(object).map(_as_text))
    return safe.to_csv(index=False, header=[_as_text(str(name)) for name in table.columns], lineterminator="\r\n")


def _as_text(value: Any) -> Any:
    risky = isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value)
    return f"'{value}" if risky else value
