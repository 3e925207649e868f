"""The file that `grade` writes. A teacher adds her own marks to it, so it is replaced only while it is unchanged."""

import hashlib
from pathlib import Path

import pandas as pd

from dessandbox.errors import UserError
from dessandbox.files import to_csv, write_atomically


def check_replaceable(out: Path) -> None:
    """Raise a `UserError` unless the file is missing, or is just as `write_marks` left it."""
    if not out.exists():
        return
    record = _record_of(out)
    if not (out.is_file() and record.is_file() and record.read_bytes() == _digest(out.read_bytes())):
        raise UserError(f"{out} exists, and has been edited or was not written by this command. Give another name.")


def write_marks(out: Path, marks: pd.DataFrame) -> None:
    """Write the marks as CSV, and beside them a hidden file with their digest."""
    check_replaceable(out)  # it may have been edited while the marking ran
    content = to_csv(marks).encode("utf-8-sig")
    write_atomically(out, content)
    write_atomically(_record_of(out), _digest(content))


def _record_of(out: Path) -> Path:
    return out.parent / f".{out.name}.sha256"


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()
