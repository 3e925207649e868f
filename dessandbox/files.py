"""Writing files safely."""

import os
import re
import secrets
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_fixed

from dessandbox.errors import UserError

PATIENCE = 2.0  # seconds to wait for a locked file; a reader or a virus scanner releases it much sooner
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


class FileInUseError(UserError):
    """A file could not be replaced, most likely because another program has it open. It is unchanged."""


def write_atomically(path: Path, content: bytes) -> None:
    """Write so that a reader, or a run after a crash, finds the old file or the new one, and never a part.

    Raises a `FileInUseError` if the old file stays locked, as it does on Windows while Excel has it open.
    """
    # tempfile is not used, since only the owner may read its files, and the result would keep those permissions.
    draft = path.with_name(f".partial-{secrets.token_hex(8)}")
    try:
        append_durably(draft, content)
        locked = retry_if_exception_type(PermissionError)
        try:
            Retrying(retry=locked, stop=stop_after_delay(PATIENCE), wait=wait_fixed(0.05), reraise=True)(
                draft.replace, path
            )
        except PermissionError:
            raise FileInUseError(
                f"{path} cannot be replaced: it is open in another program, such as Excel, or is read-only. "
                "Close it and try again."
            ) from None
    finally:
        draft.unlink(missing_ok=True)


def append_durably(path: Path, content: bytes) -> None:
    """Add to the end of a file, and wait until it is on the disk. After a full disk, the file is as it was."""
    with path.open("ab", buffering=0) as file:
        size, rest = file.tell(), memoryview(content)
        try:
            while rest:
                rest = rest[file.write(rest) :]
            os.fsync(file.fileno())
        except OSError:
            file.truncate(size)
            raise


def to_csv(table: pd.DataFrame) -> str:
    """CSV in which no text can run as a spreadsheet formula: such a cell gets an apostrophe in front."""
    safe = table.copy()
    for position, dtype in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            safe.isetitem(position, table.iloc[:, position].astype(object).map(_as_text))
    return safe.to_csv(index=False, header=[_as_text(str(name)) for name in table.columns], lineterminator="\r\n")


def _as_text(value: Any) -> Any:
    if isinstance(value, np.ndarray):  # an embedding, whose middle NumPy would leave out
        return str(value.tolist())
    risky = isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value)
    return f"'{value}" if risky else value
